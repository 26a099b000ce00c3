"""Recovers base results for test files that the base's own run did not report."""

from contextlib import suppress
from dataclasses import replace

from stories.checks.jobs import ProjectFault
from stories.checks.reports import Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.trees import Tree

MAX_FILES = 10
MAX_REVISIONS_PER_FILE = 3


def complete_base_report(submission: Submission, runs: SuiteRuns, base_commit: str) -> None:
    """Add to `runs.before` what it needs to tell an old failure from a regression.

    The base's run may have stopped before it reached a file. Or the file does not load at the base,
    because it imports code that a story has yet to write; an earlier revision of it then does.
    """
    files = _find_unreported_files(submission, runs)
    with suppress(ProjectFault):
        for file in files:
            report = Report()
            if not runs.before.error_in(file):
                report = runs.suite.run_files(
                    submission.base, [file], timeout_seconds=runs.timeout_seconds
                )
            if file not in report.files():
                report = _run_earlier_revision(runs, file, base_commit)
            _merge_results(runs, report, file)


def _find_unreported_files(submission: Submission, runs: SuiteRuns) -> list[str]:
    before, bound_keys = runs.before, runs.find_bound_keys()
    reported_files = before.files() if before.finished else set()
    files = {
        key.file
        for report in filter(None, (runs.after, runs.original))
        for key, test in report.tests.items()
        if not test.passed and key not in before.tests and key not in bound_keys
    }
    return sorted(file for file in files - reported_files if file in submission.base)[:MAX_FILES]


def _run_earlier_revision(runs: SuiteRuns, file: str, base_commit: str) -> Report:
    base = runs.suite.lab.base
    limit = f"--max-count={MAX_REVISIONS_PER_FILE + 1}"
    for commit in base.mirror.words("rev-list", limit, base_commit, "--", file)[1:]:
        tree = base.taking(Tree.at(base.mirror, commit, beside=base), file.__eq__)
        report = runs.suite.run_files(tree, [file], timeout_seconds=runs.timeout_seconds)
        if file in report.files():
            return report
    return Report()


def _merge_results(runs: SuiteRuns, report: Report, file: str) -> None:
    bound_keys = {key for path, name in runs.suite.bound for key in report.named(path, name)}
    recovered = {
        key: test
        for key, test in report.tests.items()
        if key.file == file and key not in bound_keys
    }
    runs.before = replace(runs.before, tests=recovered | runs.before.tests)
