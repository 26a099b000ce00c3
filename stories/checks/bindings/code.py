"""A regular expression matches in a file, starting in code and not in a comment."""

import json
import re
import signal
import sys
import warnings
from typing import TYPE_CHECKING, Any

from stories.checks import fields, processes
from stories.checks.bindings.base import Binding, BindingType, Outcome
from stories.checks.jobs import CheckError
from stories.checks.sandbox import DRIVERS
from stories.checks.text import decode
from stories.checks.trees import MAX_READ_BYTES, Tree

if TYPE_CHECKING:
    from stories.checks.lab import Lab

MATCH_CPU_SECONDS = 10


def read(raw: Binding) -> dict[str, Any]:
    binding: dict[str, Any] = {
        "path": fields.file(raw.get("path"), "path", example="shop/cart.py"),
        "pattern": fields.text(raw.get("pattern"), "pattern", example="def total"),
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(binding["pattern"])
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(
            f'"pattern" is not a regular expression: {error}. '
            "Put a backslash before any of ( ) [ ] . * + ? that is meant literally."
        ) from None
    if "line_range" in raw:
        binding["line_range"] = _line_range(raw["line_range"])
    if not isinstance(raw.get("anywhere", False), bool):
        raise ValueError('"anywhere" must be true or false.')
    return binding | ({"anywhere": True} if raw.get("anywhere") else {})


def _line_range(given: object) -> list[int]:
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    found = re.fullmatch(r" *([0-9]{1,9}) *(?:(?:[-,:]|\.\.) *([0-9]{1,9}) *)?", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise ValueError('"line_range" must be a first and a last line, such as [10, 40].')
    return [int(found[1]), int(found[2] or found[1])]


def check(lab: Lab, tree: Tree, binding: Binding) -> Outcome:
    path = binding["path"]
    if not (target := tree.resolve(path)):
        problem = "is a link that leads to no file in" if path in tree else "is not a file in"
        return Outcome(False, f"{path} {problem} the commit.")
    if tree.entries[target].size > MAX_READ_BYTES:
        return Outcome(
            False, f"{path} is larger than {MAX_READ_BYTES >> 20} MB, too large to search."
        )
    source = tree.text(path)
    done = processes.run(
        [sys.executable, "-P", "-W", "ignore", str(DRIVERS / "match_code.py")],
        env={},
        stdin=json.dumps([dict(binding), source, MATCH_CPU_SECONDS]).encode(),
        seconds=lab.workspace.limits.seconds,
        stop=lab.stop,
    )
    if done.code == -signal.SIGPROF:
        raise CheckError(
            f"The search of {path} used more than {MATCH_CPU_SECONDS} seconds of CPU time. "
            f"Simplify the binding's `pattern`: {binding['pattern'][:200]}"
        )
    if done.exceeded:
        raise CheckError(
            f"Finding the comments of {path} was stopped: {done.exceeded}. "
            "Set the binding's `anywhere` to search comments too."
        )
    if not done.ok:
        raise CheckError(f"The search of {path} failed: {decode(done.errors)[-500:]}")
    found, lines = json.loads(done.output), source.split("\n")
    if number := found.get("line"):
        return Outcome(True, f"{path}:{number}: {lines[number - 1].strip()[:300]}")
    if number := found.get("comment"):
        quoted = f"{path}:{number}: {lines[number - 1].strip()[:300]}"
        return Outcome(False, f"The pattern matches only in a comment or docstring.\n{quoted}")
    place = "lines {} to {} of ".format(*binding["line_range"]) if "line_range" in binding else ""
    return Outcome(False, f"Nothing in {place}{path} matches {binding['pattern']}")


TYPE = BindingType(fields=("path", "pattern", "line_range", "anywhere"), read=read, check=check)
