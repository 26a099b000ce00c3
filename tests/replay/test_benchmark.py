"""The replay benchmark, on a generated repository."""

import shlex
import sys

import pytest

from scripts.replay.__main__ import main
from scripts.replay.changes import FileChange
from scripts.replay.criteria import build_story
from scripts.replay.storage import try_lock
from tests.checks.projects import Project

# Node's own runner needs no installation, on either side.
BASE = {"package.json": '{"type": "module", "scripts": {"test": "node --test"}}'}
SOURCE = "export function isEven(number) {\n  return number % 2 === 0;\n}\n"
TEST = """\
    import assert from "node:assert";
    import test from "node:test";
    import { isEven } from "./parity.js";
    test("two is even", () => {
      assert.ok(isEven(2));
    });
"""


@pytest.fixture
def repository(tmp_path):
    repository = Project(tmp_path / "repository", workspace=None)
    repository.commit(BASE)
    repository.commit({"parity.js": SOURCE, "parity.test.js": TEST})
    return repository


@pytest.fixture
def replay(repository, tmp_path, capsys):
    def run_benchmark(*options, test="node --test"):
        install = f"echo >> {shlex.quote(str(tmp_path / 'installs'))}"
        arguments = [f"--state={tmp_path / 'state'}", f"--install={install}", f"--test={test}"]
        exit_code = main([str(repository.path), *arguments, *options])
        return exit_code, *capsys.readouterr()

    return run_benchmark


def read_totals(report):
    header, *rows = (line.split("|")[1:-1] for line in report.splitlines() if line[:1] == "|")
    total = next(row for row in rows if row[0].strip() == "Total")
    return dict(zip(map(str.strip, header), map(str.strip, total), strict=True))


def test_it_compares_verdicts_and_resumes(repository, replay, tmp_path):
    repository.commit({"README.md": "No code changes here."})
    repository.commit({"parity.js": SOURCE.replace("% 2", "% 3")})
    exit_code, report, _ = replay()
    expected = {"Commits": "2", "Failed": "1", "Disagreements": "0", "Broken rejected": "1/1"}
    assert expected.items() <= read_totals(report).items(), report
    assert exit_code == 0

    installs = (tmp_path / "installs").read_text()
    assert replay() == (0, report, "")
    assert (tmp_path / "installs").read_text() == installs


def test_it_prints_a_disagreement_with_its_evidence(replay):
    exit_code, report, _ = replay(test="test ! -e parity.js || { echo Unexpected file; false; }")
    assert exit_code == 1
    assert "DISAGREEMENT" in report
    assert "the test command exited 1" in report
    assert "    Unexpected file" in report
    assert '"test_name": "two is even"' in report


def test_the_reference_has_no_network_and_needs_a_passing_base(replay):
    has_network = "import socket, sys; sys.exit(len(socket.if_nameindex()) == 1)"
    _, report, _ = replay(test=shlex.join([sys.executable, "-c", has_network]))
    assert "fails on the base too" in report
    assert read_totals(report)["Not judged"] == "1"


def test_a_locked_project_is_left_to_the_other_process(replay, tmp_path):
    replay("--only=reference", test="false")
    [worktree] = (tmp_path / "state").glob("*/worktree")
    with try_lock(worktree):
        assert "another process" in replay("--only=reference")[2]


def test_a_story_is_bound_to_the_added_and_changed_tests_that_always_run():
    before = "def test_same(): ...\ndef test_changed(): 1\n"
    after = before.replace("1", "2") + "def test_new(): ...\n@skipIf(x)\ndef test_other(): ...\n"
    script = "it('runs', () => {})\ndescribe.skipIf(x)('group', () => {\n  it('may not', f)\n})"
    changes = [FileChange("tests/test_a.py", before, after), FileChange("a.test.ts", "", script)]
    story = build_story(changes, unbound_tests=[])
    assert [binding["test_name"] for binding in story.bindings] == [
        "test_new",
        "runs",
        "test_changed",
    ]
    assert story.may_change_tests == ["tests/test_a.py"]


def test_a_story_with_no_test_is_bound_to_an_added_line_of_product_code():
    changes = [FileChange("NEWS", "", "Faster"), FileChange("a.py", "a = 1\n", "a = 1\n  f(a)\n")]
    [binding] = build_story(changes, unbound_tests=[]).bindings
    assert (binding["path"], binding["pattern"]) == ("a.py", r"f\(a\)")
