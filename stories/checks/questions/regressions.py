"""Finds tests and test commands that fail at the commit, and were not seen to fail at the base."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from stories.checks import blame
from stories.checks.flags import Level, flag
from stories.checks.jobs import Flag
from stories.checks.reports import Key, Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import count, listing

# Fewer tests than this may all be waiting for stories that are still to come.
MIN_TESTS_FOR_UNUSABLE_SUITE = 10


def find_flags(submission: Submission) -> list[Flag]:
    flags = [one for runs in submission.runs for one in _find_suite_flags(submission, runs)]
    return [*flags, *_find_bound_test_flags(submission)]


def group_by_file(keys: Iterable[Key]) -> Iterator[tuple[str, list[Key]]]:
    return ((file, list(group)) for file, group in groupby(sorted(keys), lambda key: key.file))


def describe_tests(report: Report, keys: list[Key]) -> str:
    def describe_test(key: Key) -> str:
        if test := report.tests.get(key):
            return f"{key}: {test.outcome}\n{test.message}".strip()
        return f"{key}: did not run\n{report.error_in(key.file)}".strip()

    return listing([describe_test(key) for key in keys[:2]] + [str(key) for key in keys[2:]])


def find_lost_tests(before: Report, after: Report) -> list[Key]:
    """Return tests that passed and are not reported. Cases that only have new ids are not lost."""
    passing = Counter(key[:2] for key, test in after.tests.items() if test.passed)
    passed = Counter(key[:2] for key, test in before.tests.items() if test.passed)
    return [
        key
        for key, test in before.tests.items()
        if test.passed and key not in after.tests and passing[key[:2]] < passed[key[:2]]
    ]


def _find_suite_flags(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    before, after, runner = runs.before, runs.after, runs.suite.runner
    if not after.finished:
        yield _build_unfinished_flag(submission, runs)
        return
    has_results = after.errors or len(after.tests) >= MIN_TESTS_FOR_UNUSABLE_SUITE
    if has_results and not (before.has_pass or after.has_pass) and submission.meets_criteria:
        message = f"No test ({runner}) passes here or at the base. The runner may need set-up."
        lines = describe_tests(after, list(after.tests)) or listing([*after.errors.values()], 2)
        yield flag("suite_unusable", "reviewer", message, about=runner, lines=lines)
    yield from _find_test_flags(submission, runs)
    yield from _find_load_error_flags(submission, runs)
    yield from _find_command_flags(submission, runs)


def _find_test_flags(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    before, after, bound_keys = runs.before, runs.after, runs.find_bound_keys()
    failed = [
        key for key in runs.find_new_failures() if key not in bound_keys or before.passed(key)
    ]
    unsteady: list[Key] = []
    # A second run can only help a commit that has nothing else against it.
    if failed and submission.meets_criteria:
        failed, unsteady = _confirm_failures(submission, runs, failed)
    unsteady += [
        key
        for key, test in after.tests.items()
        if test.passed and test.retried and key not in bound_keys and not before.was_retried(key)
    ]
    # A case whose id changed is identified by its function, if all of that function's cases passed.
    passing_functions = before.get_passing_functions()
    regressions = {key for key in failed if before.passed(key) or key[:2] in passing_functions}
    unloaded = [
        key
        for key, test in before.tests.items()
        if test.passed and key not in after.tests and after.error_in(key.file)
    ]
    unproven = {
        key for key in failed if not _was_reported(submission, runs, key.file)
    } - regressions
    added = set(failed) - regressions - unproven
    groups: list[tuple[str, Level, str, Iterable[Key]]] = [
        ("regression", "fail", "passed at the base and not now", [*regressions, *unloaded]),
        ("unsteady_test", "reviewer", "failed once and then passed", unsteady),
        ("new_test_fails", _get_new_failure_level(runs), "came with the commit and failed", added),
        ("unproven_failure", "reviewer", "failed, and could not be run at the base", unproven),
    ]
    for kind, level, description, keys in groups:
        for file, file_keys in group_by_file(keys):
            message = (
                f"{count(len(file_keys), 'test')} in {file or runs.suite.runner} {description}."
            )
            lines = describe_tests(after, file_keys)
            yield flag(kind, level, message, about=submission.identity, path=file, lines=lines)


def _was_reported(submission: Submission, runs: SuiteRuns, file: str) -> bool:
    """Whether the base report lists every test that the base has in `file`."""
    before = runs.before
    if file and file not in submission.base:
        return True
    return before.finished and file in before.files() and not before.error_in(file)


def _get_new_failure_level(runs: SuiteRuns) -> Level:
    """A suite that already fails may hold tests that were written ahead of their stories."""
    before, bound_files = runs.before, runs.suite.bound_files
    has_old_failures = set(before.failures()) - runs.find_bound_keys() or (
        before.errors.keys() - set(bound_files)
    )
    return "reviewer" if has_old_failures else "fail"


def _find_load_error_flags(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    """A file that had a passing test is a regression, and a bound file fails its criterion."""
    covered_files = {key.file for key in runs.before.tests if runs.before.passed(key)}
    for file in runs.find_new_load_errors():
        if file in runs.suite.bound_files and not submission.meets_criteria:
            continue
        if file in covered_files and file not in runs.after.files():
            continue
        yield flag(
            "new_test_fails",
            "fail" if file in covered_files else _get_new_failure_level(runs),
            f"{file or runs.suite.runner} fails outside its tests, and did not at the base.",
            about=submission.identity,
            path=file,
            lines=runs.after.errors[file],
        )


def _find_command_flags(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    """Find failures of the test command that belong to no test."""
    before, after, runner = runs.before, runs.after, runs.suite.runner
    unhandled_errors = runs.find_new_unhandled_errors()
    if not submission.meets_criteria or not (unhandled_errors or after.has_unexplained_exit):
        return
    lines = listing(unhandled_errors, 3) or after.output
    if not unhandled_errors and before.has_unexplained_exit:
        message = (
            f"The test command ({runner}) exits with {after.exit_code} although no test fails, "
            "as it does at the base. Check that the cause is the same."
        )
        yield flag("suite_unusable", "reviewer", message, about=runner, lines=lines)
        return
    second_run = runs.suite.run_all(submission.tree, timeout_seconds=runs.timeout_seconds)
    if (
        second_run.finished
        and not second_run.unhandled_errors
        and not second_run.has_unexplained_exit
    ):
        message = f"The test command ({runner}) failed once and then passed."
        yield flag("unsteady_test", "reviewer", message, about=submission.identity, lines=lines)
    else:
        message = f"The test command ({runner}) exits with {after.exit_code}, outside any test."
        yield flag("test_command_fails", "fail", message, about=submission.identity, lines=lines)


def _build_unfinished_flag(submission: Submission, runs: SuiteRuns) -> Flag:
    before, after, runner = runs.before, runs.after, runs.suite.runner
    lines = after.why_unfinished()
    if (
        before.finished
        or find_lost_tests(before, after)
        or any(map(before.passed, after.failures()))
    ):
        message = f"The tests ({runner}) no longer run to their end."
        return flag("unfinished", "fail", message, about=submission.identity, lines=lines)
    message = f"The tests ({runner}) finish neither here nor at the base, so a break may not show."
    if diagnosis := blame.diagnose_unfinished_run(submission, runs):
        message = f"{message} {diagnosis.message}"
    return flag("suite_unusable", "reviewer", message, about=runner, lines=lines)


def _confirm_failures(
    submission: Submission, runs: SuiteRuns, failed: list[Key]
) -> tuple[list[Key], list[Key]]:
    """Return the confirmed and the intermittent failures, without those that the base has now."""
    suite, files, timeout_seconds = runs.suite, {key.file for key in failed}, runs.timeout_seconds
    rerun = suite.run_files(submission.tree, files, timeout_seconds=timeout_seconds)
    if all(map(rerun.passed, failed)):
        # Passing in isolation proves little: another test may be what breaks them.
        rerun = suite.run_all(submission.tree, timeout_seconds=timeout_seconds)
        return [k for k in failed if not rerun.passed(k)], [k for k in failed if rerun.passed(k)]
    # The base report may be days old, and some tests depend on the date.
    stale = {key for key in failed if runs.before.passed(key)}
    files = {key.file for key in stale}
    stale &= set(
        suite.run_files(submission.base, files, timeout_seconds=timeout_seconds).failures()
    )
    if stale:
        stale &= set(suite.run_all(submission.base, timeout_seconds=timeout_seconds).failures())
    return [key for key in failed if key not in stale], []


def _find_bound_test_flags(submission: Submission) -> Iterator[Flag]:
    for ac_id, binding in submission.bindings("test").items():
        runs, (passed, evidence) = submission.runs_for(binding), submission.outcomes[ac_id]
        if not runs or not passed:
            continue
        path, name, about = binding["path"], binding["test_name"], (submission.identity, ac_id)
        tests = runs.after.named(path, name)
        if ac_id in submission.job.failed_before or any(test.retried for test in tests.values()):
            message = f"{name} failed and then passed on this same commit."
            yield flag("flaky", "operator", message, about=about, path=path, lines=evidence)
        if skipped := [key for key, test in tests.items() if not test.passed]:
            message = f"{name} passes, but skips {count(len(skipped), 'case')}. Check the reason."
            lines = describe_tests(runs.after, skipped)
            yield flag("test_skipped", "reviewer", message, about=about, path=path, lines=lines)
