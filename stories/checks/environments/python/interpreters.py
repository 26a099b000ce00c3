"""Finds the server's Python interpreters, and selects those that a project can use."""

import json
import os
import platform
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import uv
from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from stories.checks import processes
from stories.checks.environments.python.packages import list_ancestors
from stories.checks.jobs import CheckError
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree, join

# The drivers need it.
MIN_MINOR_VERSION = 8


@dataclass(frozen=True)
class Interpreter:
    path: Path
    version: str

    @property
    def minor_version(self) -> int:
        return int(self.version.split(".")[1])

    def satisfies(self, specifier: str) -> bool:
        """An invalid `specifier` excludes no version."""
        with suppress(InvalidSpecifier):
            return SpecifierSet(specifier).contains(self.version, prereleases=True)
        return True

    def matches_marker(self, marker: Marker | None, names: Iterable[str] = ()) -> bool:
        """Evaluate `marker` for this interpreter, with `names` as the extras and groups."""
        names = frozenset(names)
        environment: dict[str, str | frozenset[str]] = {
            "python_version": f"3.{self.minor_version}",
            "python_full_version": self.version,
            "implementation_version": self.version,
            "extras": names,
            "dependency_groups": names,
        }
        with suppress(UndefinedComparison, UndefinedEnvironmentName):
            return marker is None or any(
                marker.evaluate(environment | {"extra": extra}) for extra in ("", *names)
            )
        return False


def get_server_interpreter() -> Interpreter:
    path = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}").resolve()
    return Interpreter(path, platform.python_version())


@dataclass(frozen=True, kw_only=True)
class Preference:
    """What the runner and the project say about the Python version."""

    requires_python: str
    # The runner's `python`, which overrides the rest.
    runner_version: str
    # From .python-version or the like. Used if it is installed.
    pinned_version: str
    # The newest minor version that the lock file has wheels for, or 0.
    locked_minor_version: int

    def iterate_candidates(self) -> Iterator[Interpreter]:
        """Yield the usable interpreters, best first. Others are searched for only if needed."""
        server = get_server_interpreter()
        specifier = f"=={self.runner_version}.*" if self.runner_version else self.requires_python
        pinned = "" if self.runner_version else self.pinned_version
        # The versions in an old lock file, of pytest too, may not run on a newer Python.
        target = min(self.locked_minor_version or server.minor_version, server.minor_version)
        target = int(pinned.partition(".")[2]) if pinned else target
        is_server_best = server.satisfies(specifier) and (
            self.runner_version or target == server.minor_version
        )
        if is_server_best:
            yield server
            if self.runner_version:
                return
        candidates = _list_interpreters(specifier)
        candidates.sort(key=lambda c: (abs(c.minor_version - target), c.minor_version))
        if candidates[0].minor_version != target and pinned:
            yield from replace(self, pinned_version="").iterate_candidates()
        elif self.runner_version or pinned:
            yield from (c for c in candidates[:1] if not is_server_best)
        else:
            yield from (c for c in candidates if not (is_server_best and c == server))


def read_preference(runner: Runner, base: Tree, requires_python: str, lock_path: str) -> Preference:
    wheel_tags = re.findall(rb"-cp3(\d{1,2})-cp3", base.read(lock_path))
    return Preference(
        requires_python=requires_python,
        runner_version=runner.python,
        pinned_version=_read_pinned_version(base, runner.folder),
        locked_minor_version=max(map(int, wheel_tags), default=0),
    )


def _read_pinned_version(tree: Tree, directory: str) -> str:
    for ancestor in list_ancestors(directory):
        for name, pattern in (
            (".python-version", r"(?m)^(?:c?python[-@]?)?(3\.\d{1,2})"),
            ("Pipfile", r"""python_(?:full_)?version *= *["'](3\.\d{1,2})"""),
            (".tool-versions", r"(?m)^python +(3\.\d{1,2})"),
        ):
            if match := re.search(pattern, tree.text(join(ancestor, name))):
                return match[1]
    return ""


def _list_interpreters(specifier: str) -> list[Interpreter]:
    """Return one interpreter for each minor version that satisfies `specifier`."""
    for _ in range(2):
        interpreters = [*reversed(_list_other_interpreters()), get_server_interpreter()]
        if by_version := {i.minor_version: i for i in interpreters if i.satisfies(specifier)}:
            return list(by_version.values())
        # The administrator may have installed one since the last search.
        _list_other_interpreters.cache_clear()
    raise CheckError(
        f"The project needs Python {specifier}, which the server does not have. "
        f"Install it, for example with `uv python install '{specifier}'`."
    )


@cache
def _list_other_interpreters() -> list[Interpreter]:
    """Return the CPython interpreters that uv finds, newest first."""
    result = processes.run(
        [uv.find_uv_bin(), "python", "list", "--only-installed", "--output-format=json"],
        env={**os.environ, "PATH": os.pathsep.join(map(str, _iterate_search_directories()))},
        cwd=Path("/"),
        seconds=60,
    )
    return [
        Interpreter(Path("/", item["path"]).resolve(), item["version"])
        for item in (json.loads(result.output) if result.ok else [])
        if (item["implementation"], item["variant"]) == ("cpython", "default")
        and item["version_parts"]["minor"] >= MIN_MINOR_VERSION
    ]


def _iterate_search_directories() -> Iterator[Path]:
    """Replace the shims of pyenv, asdf and mise, which cannot run in the sandbox, by versions."""
    for directory in map(Path, os.get_exec_path()):
        if directory.name == "shims":
            yield from sorted(directory.parent.glob("versions/3.*/bin"))
            yield from sorted(directory.parent.glob("installs/python/3.*/bin"))
        else:
            yield directory
    yield from sorted(Path(sys.base_prefix).parent.glob("3.*/bin"))
