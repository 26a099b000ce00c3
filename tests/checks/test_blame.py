"""A defect of the environment is an error, and a defect of the commit is a failure."""

from dataclasses import replace

import pytest

from stories.checks import progress
from stories.checks.jobs import CheckError
from tests.checks.projects import bound, command, findings
from tests.checks.shop import BASE, CART, DONE, STORY, TEST, TESTS, UNDONE, marked, returning

CALLS_PROGRAM = "subprocess.run(['qzxconvert'], check=True)"


def prepend_to_test(statement):
    return "import socket, subprocess\n" + TEST.replace(
        "    assert", f"    {statement}\n    assert"
    )


@pytest.mark.parametrize(
    ("base", "expected_message"),
    [
        ({"conftest.py": "import qzx_plugin\n"}, r"base either.*`qzx_plugin`.*\"install\""),
        ({TESTS: "import qzx_helper\n" + TEST}, r"`qzx_helper` cannot be imported"),
        ({TESTS: prepend_to_test(CALLS_PROGRAM)}, r"`qzxconvert`.*LOOPSITE_TOOLCHAINS"),
        (
            {TESTS: prepend_to_test("socket.getaddrinfo('shop.invalid', 80)")},
            r"need the network.*\"args\"",
        ),
        (
            {TESTS: prepend_to_test("socket.create_connection(('127.0.0.1', 6379))")},
            r"Add \"redis\" to the runner's \"services\"",
        ),
        (
            {TESTS: marked("@pytest.mark.skipif(True, reason='qzx is not installed')")},
            r"skipped because the sandbox lacks",
        ),
    ],
    ids=["start-up", "module", "program", "network", "service", "skip"],
)
def test_what_the_base_also_lacks_is_an_error(project, base, expected_message):
    with pytest.raises(CheckError, match=expected_message):
        project.submit(BASE | base, {CART: DONE}, STORY)


def test_a_program_that_the_commit_needs_is_an_error(project):
    cart = "import subprocess\n" + DONE.replace(
        "    return n", f"    {CALLS_PROGRAM}\n    return n"
    )
    with pytest.raises(CheckError, match="`qzxconvert` is not installed"):
        project.submit(BASE, {CART: cart}, STORY)


def test_a_program_that_a_command_needs_is_an_error(project):
    with pytest.raises(CheckError, match="`qzxlint` is not installed"):
        project.submit(BASE, {CART: DONE}, command("qzxlint shop"))


def test_a_regression_beside_a_missing_program_is_a_failure(project):
    base = BASE | {TESTS: prepend_to_test(CALLS_PROGRAM)}
    verdict = project.submit(base, {CART: DONE.replace("title()", "upper()")}, STORY)
    assert findings(verdict) == {"fail", "fail:regression"}


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({TESTS: "import tax\n\ndef test_total():\n    assert tax.RATE\n"}, {"NOTES": ""}),
        (
            {"tax.py": "", CART: "import tax\n" + UNDONE, "tests/test_label.py": None},
            {"tax.py": None},
        ),
        ({}, {CART: "import qzx_undeclared\n" + DONE}),
        ({}, {CART: DONE, TESTS: marked("@pytest.mark.skip(reason='qzx is not installed')")}),
    ],
    ids=["module not written", "module deleted", "dependency not declared", "skip added"],
)
def test_what_the_commit_left_out_is_a_failure(project, base, change):
    assert "fail" in findings(project.submit(BASE | base, change, STORY))


def test_a_commit_that_always_kills_its_process_fails(project):
    cart = returning("os.kill(os.getpid(), 9)", "import os\n")
    assert findings(project.submit(BASE, {CART: cart}, STORY)) == {"fail", "fail:unfinished"}


def test_a_process_that_is_killed_at_the_base_too_is_an_error(project):
    base = BASE | {"conftest.py": "import os\nos.kill(os.getpid(), 9)\n"}
    with pytest.raises(CheckError, match="killed by a signal at the base too"):
        project.submit(base, {CART: DONE}, STORY)


@pytest.mark.parametrize("criterion", [STORY, command("python -m pytest -q")], ids=["test", "cmd"])
def test_a_process_that_is_killed_once_runs_again(project, tmp_path, criterion):
    # Only an unconfined run can record that its first attempt is over.
    workspace = replace(project.workspace, sandbox="none")
    marker = str(tmp_path / "killed")
    kill_once = f"import os\nif not os.path.exists({marker!r}):\n"
    kill_once += f"    os.mkdir({marker!r})\n    os.kill(os.getpid(), 9)\n"
    [result] = project.check(BASE | {CART: kill_once + DONE}, criterion, workspace=workspace)
    assert result["status"] == "pass"
    assert (tmp_path / "killed").exists()


def test_a_long_run_reports_its_progress(project, monkeypatch):
    monkeypatch.setattr(progress, "PROGRESS_INTERVAL_SECONDS", 0.05)
    slow_test = "import time\ndef test_first(): ...\ndef test_slow():\n    time.sleep(0.5)\n"
    messages = []
    files = {TESTS: slow_test, CART: UNDONE}
    project.check(files, bound(TESTS, "test_slow"), on_progress=messages.append)
    assert any("(pytest): 1 test finished" in message for message in messages)
