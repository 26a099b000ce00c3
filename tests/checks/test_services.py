"""The servers that a runner's `services` start in the sandbox."""

import shutil

import pytest

from stories.checks.jobs import CheckError
from tests.checks.projects import command, statuses


def build_runners(*services):
    return [{"type": "junit", "command": "true", "services": list(services)}]


def test_each_step_gets_an_empty_redis(project):
    increments = [
        command(f'test "$(redis-cli {args} incr count)" = 1') for args in ("", "-u $REDIS_URL")
    ]
    results = project.check({"a": ""}, *increments, runners=build_runners("redis"))
    assert statuses(results) == ["pass", "pass"]


def test_redis_and_postgres_run_together(project):
    both = command("redis-cli ping && pg_isready")
    results = project.check({"a": ""}, both, runners=build_runners("postgres", "redis"))
    assert statuses(results) == ["pass"]


def test_missing_redis_is_an_error(project, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if "-server" in name else which(name))
    with pytest.raises(CheckError, match="apt-get install redis-server"):
        project.check({"a": ""}, command("true"), runners=build_runners("redis"))
