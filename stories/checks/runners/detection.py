"""Working out a project's runners from its files."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from stories.checks import environments, layout
from stories.checks.runners import MAX_RUNNERS, TYPES, language_of
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree, is_within, join

_MARKERS = {
    "python": (
        "pyproject.toml",
        "setup.py",
        "manage.py",
        "requirements.txt",
        "pytest.ini",
        "Pipfile",
    ),
    "node": ("package.json",),
}
_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(\..+|docs?|examples?|samples?|demos?|benchmarks?|templates?|vendor|node_modules"
    r"|third_party|tests?|testing|fixtures|website|playground|e2e|.*\{\{.*)(/|$)"
)
_POSTGRES_DRIVERS = {"psycopg", "psycopg2", "psycopg2-binary", "psycopg-binary", "asyncpg", "pg"}
_REDIS_CLIENTS = {
    *("redis", "valkey", "aioredis", "django-redis", "channels-redis", "rq", "django-rq", "arq"),
    *("ioredis", "bull", "bullmq"),
}
_REDIS_FAKES = {"fakeredis", "ioredis-mock", "redis-mock"}
MAX_SEARCHED_FILES = 500


def detect(tree: Tree) -> list[Runner]:
    tree = tree.without_submodules()
    found = [
        runner
        for language in _MARKERS
        for folder in _folders(tree, language)
        if (runner := _runner_in(tree, folder, language))
    ]
    # Several packages of a workspace may share its root's runner.
    unique = list({(runner.type, runner.folder): runner for runner in found}.values())
    return [_with_services(tree, runner) for runner in unique[:MAX_RUNNERS]]


def _folders(tree: Tree, language: str) -> list[str]:
    """The folders that are projects. One inside another counts if it has tests of its own."""
    marked = {
        posixpath.dirname(path)
        for path in tree
        if posixpath.basename(path) in _MARKERS[language] and path.count("/") <= 3
    }
    marked = {folder for folder in marked if not _NOT_THE_PRODUCT.search(folder)}
    tests = [path for path in tree if language_of(path) == language and layout.is_test_file(path)]
    owners = {max((f for f in marked if is_within(t, f)), key=len, default="") for t in tests}
    if language == "node" and "" in marked and not all(_names_runner(tree, f) for f in owners):
        # The root's runner covers packages that have none of their own.
        owners = {folder if _names_runner(tree, folder) else "" for folder in owners}
    outermost = {f for f in marked if not any(is_within(f, other) for other in marked - {f})}
    alone = {f for f in outermost if not any(is_within(owner, f) for owner in owners)}
    return sorted(owners | alone) or [""]


def _names_runner(tree: Tree, folder: str) -> bool:
    return bool(re.search(r"vitest|jest|mocha|--test", tree.text(join(folder, "package.json"))))


def _runner_in(tree: Tree, folder: str, language: str) -> Runner | None:
    kinds = (kind for kind in TYPES.values() if kind.language == language)
    return next(filter(None, (kind.detect(tree, folder) for kind in kinds)), None)


def _with_services(tree: Tree, runner: Runner) -> Runner:
    names = environments.installed_names(tree, runner)
    services = []
    # A project that falls back to SQLite needs no server.
    if names & _POSTGRES_DRIVERS and not _is_mentioned("sqlite", tree, runner, _is_settings_file):
        services.append("postgres")
    uses_redis = names & _REDIS_CLIENTS and not names & _REDIS_FAKES
    if uses_redis and _is_mentioned("redis", tree, runner, _configures_tests):
        services.append("redis")
    return replace(runner, services=services) if services else runner


def _is_mentioned(word: str, tree: Tree, runner: Runner, select: Callable[[str], bool]) -> bool:
    paths = list(filter(select, tree.under(runner.folder)))[:MAX_SEARCHED_FILES]
    tree.load(paths)
    return any(word in tree.text(path).lower() for path in paths)


def _is_settings_file(path: str) -> bool:
    return bool(re.search(r"settings.*\.py$", path))


def _configures_tests(path: str) -> bool:
    is_test_support = bool(re.search(r"(^|/)(conftest\.py|tests?/__init__\.py)$", path))
    return _is_settings_file(path) or is_test_support or layout.is_test_file(path)
