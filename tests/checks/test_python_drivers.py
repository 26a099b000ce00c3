"""The events that the pytest and Django drivers emit, and their exit codes."""

from dataclasses import dataclass
from threading import Event

import pytest

from stories.checks import runners
from stories.checks.git import Mirror
from stories.checks.lab import Lab
from stories.checks.runners.base import Invocation, Runner
from stories.checks.trees import Tree
from tests.checks import test_django as django_project

PLUGINS = {"requirements.txt": "pytest-cov\npytest-xdist\nsyrupy\nsix\n"}
PASSING_TEST = {"tests/test_a.py": "def test_a():\n    assert True\n"}
RETRIED_TEST = """
import pytest
{imports}
attempts = []

@{decorator}
def test_retried():
    attempts.append(1)
    assert len(attempts) > 1

@{decorator}
def test_stable():
    pass
"""


@dataclass
class DriverRun:
    succeeded: bool
    events: list

    def select_events(self, kind):
        return [event for event in self.events if event["event"] == kind]

    def get_test_field(self, field):
        return {event["names"][-1]: event[field] for event in self.select_events("test")}


def run_driver(project, contents, *, files=(), **runner_settings):
    """Run the runner's command without instrumentation on a commit of `contents`."""
    commit = project.commit(contents)
    runner = Runner(**{"type": "pytest"} | runner_settings)
    kind = runners.TYPES[runner.type]
    tree = Tree.at(Mirror(project.workspace, project.repository, project.path / ".git"), commit)
    with Lab(project.workspace, [runner], tree, Event()).step(runner, tree) as step:
        request = {
            "root": f"{step.box.path('project')}/",
            "bound": [["tests/test_a.py", "test_a"]],
            "instrumented": False,
            "ignore_expected_failures": False,
        }
        invocation = Invocation(
            sandbox=step.box, runner=runner, tree=tree, command_tree=tree, files=files
        )
        result = step.run(kind.command(invocation), request=request)
        run = DriverRun(result.ok, list(kind.report(step.box, runner, tree)))
    assert len(run.select_events("start")) == len(run.select_events("end")) == 1, result.output
    return run


@pytest.mark.parametrize(
    ("plugin", "imports", "decorator", "args"),
    [
        ("pytest-retry", "", "pytest.mark.flaky(retries=2)", []),
        ("pytest-rerunfailures", "", "pytest.mark.flaky(reruns=2)", []),
        ("flaky pytest-xdist", "from flaky import flaky", "flaky", ["-n1"]),
    ],
)
def test_a_retry_is_reported(project, plugin, imports, decorator, args):
    contents = {"tests/test_a.py": RETRIED_TEST.format(imports=imports, decorator=decorator)}
    run = run_driver(project, contents, install=plugin.split(), args=args)
    assert run.get_test_field("outcome") == {"test_retried": "passed", "test_stable": "passed"}
    assert run.get_test_field("retried") == {"test_retried": True, "test_stable": False}


def test_the_configuration_is_that_of_the_file_that_pytest_chose(project):
    def resolve_settings(contents):
        [event] = run_driver(project, PASSING_TEST | contents).select_events("config")
        return event["settings"]

    pyproject = """
        [tool.pytest.ini_options]
        addopts = "-ra --tb short -p no:doctest"
        filterwarnings = ["error"]
        markers = ["slow"]
        pythonpath = ["lib"]
    """
    assert resolve_settings({"pyproject.toml": pyproject}) == {
        "addopts": ["-p no:doctest"],
        "filterwarnings": ["error"],
        "pythonpath": ["lib"],
    }
    assert resolve_settings({"pytest.toml": ""}) == {}


def test_a_coverage_threshold_applies_only_to_the_whole_suite(project):
    contents = PLUGINS | PASSING_TEST | {"unused.py": "value = 1\n"}
    contents["pytest.ini"] = "[pytest]\naddopts = --cov=. --cov-fail-under=100\n"
    run = run_driver(project, contents)
    assert not run.succeeded
    assert "fail-under" in run.select_events("unhandled")[0]["message"]
    assert run_driver(project, {}, files=["tests/test_a.py"]).succeeded


def test_a_plain_run_compares_each_value_once(project):
    snapshots = "# serializer version: 1\n# name: test_a\n  1\n# ---\n"
    contents = PLUGINS | {
        "tests/test_a.py": "def test_a(snapshot):\n    assert 1 == snapshot\n",
        "tests/__snapshots__/test_a.ambr": snapshots,
    }
    assert run_driver(project, contents).succeeded
    # syrupy fails the session for a snapshot that no test uses.
    run = run_driver(project, PASSING_TEST)
    assert run.get_test_field("outcome") == {"test_a": "passed"}
    assert not run.succeeded
    assert run.select_events("unhandled")


def test_an_installed_copy_of_a_project_module_is_reported(project):
    contents = PLUGINS | {
        "lib/six.py": "",
        "tests/test_a.py": "import six\n\ndef test_a():\n    assert six.PY3\n",
    }
    [event] = run_driver(project, contents).select_events("foreign")
    assert event["file"].endswith("project/lib/six.py")
    assert event["message"].endswith("site-packages/six.py")


def test_django_reports_failures_from_parallel_workers(project):
    contents = django_project.BASE | {
        "orders/test_more.py": django_project.TESTS.replace("def test_", "def test_more_"),
        # Each worker imports manage.py.
        "manage.py": django_project.BASE["manage.py"].replace(
            "execute_from_command_line(", "if __name__ == '__main__': execute_from_command_line("
        ),
    }
    files = ["orders/tests.py", "orders/test_more.py"]
    run = run_driver(project, contents, type="django", args=["--parallel"], files=files)
    assert run.get_test_field("outcome") == {
        "test_total": "passed",
        "test_paid": "failed",
        "test_more_total": "passed",
        "test_more_paid": "failed",
    }
    assert run.select_events("config")[0]["settings"]["TEST_RUNNER"].endswith("DiscoverRunner")


def test_pytest_runs_with_the_arguments_and_variables_of_tox(project):
    tox_ini = """
        [testenv]
        setenv =
            DATA = {toxinidir}/data
            SCRATCH = {envtmpdir}
        commands = coverage run -m pytest --basetemp={envtmpdir} -m "not slow" {posargs:checks}
    """
    test = """
        import os, pytest

        def test_variables():
            assert os.environ["DATA"].endswith("/project/data") and "SCRATCH" not in os.environ

        @pytest.mark.slow
        def test_slow(): ...
    """
    run = run_driver(project, PASSING_TEST | {"tox.ini": tox_ini, "checks/test_b.py": test})
    assert run.get_test_field("outcome") == {"test_variables": "passed", "test_slow": "deselected"}


def test_django_runs_without_manage_py(project):
    tox_ini = "[testenv]\ncommands = python -m django test --settings config.settings orders\n"
    contents = django_project.BASE | {"manage.py": None, "tox.ini": tox_ini}
    run = run_driver(project, contents, type="django")
    assert run.get_test_field("outcome") == {"test_total": "passed", "test_paid": "failed"}
