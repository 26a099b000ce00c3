"""The kinds of test runner. To add one, write its module and name it in TYPES."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from stories.checks import fields
from stories.checks.runners import django, jest, junit, mocha, node, pytest, vitest
from stories.checks.runners.base import Runner, RunnerType
from stories.checks.trees import is_within

# In the order of detection: the first of a language to claim a folder has it.
TYPES: dict[str, RunnerType] = {
    "django": django.TYPE,
    "pytest": pytest.TYPE,
    "vitest": vitest.TYPE,
    "jest": jest.TYPE,
    "mocha": mocha.TYPE,
    "node": node.TYPE,
    "junit": junit.TYPE,
}
SERVICES = ("postgres", "redis")
MAX_RUNNERS = 20
MAX_TIMEOUT = 4 * 3600

_TEXTS = {
    "python": "3.12",
    "command": "gotestsum --junitfile $JUNIT_XML",
    "app": "shop.main:app",
    "routes_command": "bin/list-routes",
}
_LISTS = {
    "setup": "npm run build",
    "services": "postgres",
    "args": "--ignore=tests/slow",
    "install": "pytest-django",
    "install_commands": "npx prisma generate",
    "test_files": "checks/*",
}
_FOLDERS = {"folder": "backend", "migrations": "db/migrations"}
_FIELDS = ("type", *_FOLDERS, "env", *_LISTS, *_TEXTS, "timeout")


def validate(raw: object) -> list[dict[str, Any]]:
    """A project's runners in their normal form, or ValueError that says how to mend them."""
    if not isinstance(raw, list) or len(raw) > MAX_RUNNERS:
        raise ValueError(
            f'Runners must be a list of up to {MAX_RUNNERS}, such as [{{"type": "pytest"}}].'
        )
    runners = []
    for number, item in enumerate(raw, 1):
        try:
            runners.append(dump(_read(item)))
        except ValueError as error:
            raise ValueError(f"Runner {number}: {error}") from None
    places = [(runner["type"], runner["folder"]) for runner in runners]
    if len(set(places)) < len(places):
        raise ValueError("Two runners have the same type and folder. Remove one.")
    return runners


def load(runners: Iterable[Mapping[str, Any]]) -> list[Runner]:
    return [Runner(**runner) for runner in validate([dict(runner) for runner in runners])]


def dump(runner: Runner) -> dict[str, Any]:
    values = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(runner).items()}
    return {name: value for name, value in values.items() if value or name == "folder"}


def language_of(path: str) -> str:
    if path.endswith(".py"):
        return "python"
    return "node" if re.search(r"\.[cm]?[jt]sx?$", path) else ""


def is_same_place(one: Runner, other: Runner) -> bool:
    return (one.folder, TYPES[one.type].language) == (other.folder, TYPES[other.type].language)


def for_path(runners: Iterable[Runner], path: str) -> Runner | None:
    """The runner of that file's language whose folder is closest to it."""
    language = language_of(path)
    around = [runner for runner in runners if is_within(path, runner.folder)]
    able = [r for r in around if TYPES[r.type].language in (language, "")]
    # pytest also collects doctests and other files that are not Python.
    able = able or [r for r in around if r.type == "pytest" and not language]
    return max(able, key=lambda r: (len(r.folder), TYPES[r.type].language), default=None)


def _read(raw: object) -> Runner:
    if (
        not isinstance(raw, dict)
        or not isinstance(raw.get("type"), str)
        or raw["type"] not in TYPES
    ):
        raise ValueError(f'It must be an object whose "type" is one of: {", ".join(TYPES)}.')
    fields.refuse_unknown(raw, _FIELDS, subject="A runner")
    given = {name: value for name, value in raw.items() if value not in (None, "")}
    values: dict[str, Any] = {"type": raw["type"], "env": _env(given.get("env", {}))}
    for examples, read in (
        (_TEXTS, fields.text),
        (_LISTS, fields.texts),
        (_FOLDERS, fields.folder),
    ):
        values |= {n: read(given[n], n, example=e) for n, e in examples.items() if n in given}
    timeout = given.get("timeout", 0)
    if type(timeout) is not int or not 0 <= timeout <= MAX_TIMEOUT:
        raise ValueError(f'"timeout" must be a whole number of seconds, up to {MAX_TIMEOUT}.')
    runner = Runner(**values, timeout=timeout)
    if not set(runner.services) <= set(SERVICES):
        raise ValueError(f'"services" may hold only: {", ".join(SERVICES)}.')
    if runner.python and not re.fullmatch(r"3\.\d+(\.\d+)?", runner.python):
        raise ValueError('"python" must be a version, such as "3.12".')
    if (runner.type == "junit") != bool(runner.command):
        raise ValueError(
            'A junit runner, and no other, has a "command". It writes its report to $JUNIT_XML.'
        )
    return runner


def _env(raw: object) -> dict[str, str]:
    if not isinstance(raw, dict) or len(raw) > 100:
        raise ValueError('"env" must be an object of up to 100 variables, such as {"DEBUG": "1"}.')
    for name in raw:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", str(name)):
            raise ValueError(f'"env" has {str(name)[:50]!r}, which is not the name of a variable.')
    return {
        name: "" if value == "" else fields.text(value, f"env.{name}", example="1", limit=4000)
        for name, value in raw.items()
    }
