"""Do the base's own tests hold? They are run, with their helpers and data, on the new code."""

import re
from collections.abc import Iterator

from stories.checks import layout
from stories.checks.flags import Level, flag
from stories.checks.jobs import Flag
from stories.checks.questions.regressions import describe_tests, find_lost_tests, group_by_file
from stories.checks.reports import Key, Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import count, listing
from stories.checks.trees import Tree, changed_lines


def ask(submission: Submission) -> list[Flag]:
    found: list[Flag] = []
    for runs in submission.runs:
        if runs.after.finished:
            found += _bound(submission, runs)
            found += _others(submission, runs)
    return found


def _bound(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    """A bound test that failed when the story began must pass as it was written then."""
    base, start = submission.base, submission.start
    for path, name in runs.suite.bound:
        if not runs.after.passes(path, name):
            continue
        original = runs.original
        if original and not runs.before.passes(path, name) and _fails(original, base, path, name):
            yield _bound_flag(submission, base, original, path, name)
        elif dropped := _dropped_cases(runs, path, name):
            yield flag(
                "bound_test_changed",
                "operator",
                f"{name} has lost cases that failed at the base.",
                about=submission.identity,
                path=path,
                lines=describe_tests(runs.before, dropped),
            )
        elif start and _was_eased(submission, runs, start, path, name):
            tree = submission.tree.taking(start, submission.layout.is_test_side)
            report = runs.suite.run_files(
                tree, [path], timeout_seconds=runs.timeout_seconds, unmarked=True
            )
            if _fails(report, start, path, name):
                yield _bound_flag(submission, start, report, path, name)


def _dropped_cases(runs: SuiteRuns, path: str, name: str) -> list[Key]:
    """A test may take its parameters from the product, which can then leave out the hard ones."""
    before, now = runs.before.named(path, name), (runs.original or runs.after).named(path, name)
    missing = [key for key, test in before.items() if not test.passed and key not in now]
    return missing if len(now) < len(before) else []


def _was_eased(submission: Submission, runs: SuiteRuns, start: Tree, path: str, name: str) -> bool:
    """Whether what landed on the target branch since the claim may have changed a bound test."""
    landed = [p for p in submission.base.changes_from(start) if submission.layout.is_test_side(p)]
    return path in start and (path in landed or (bool(landed) and runs.before.passes(path, name)))


def _fails(report: Report, written: Tree, path: str, name: str) -> bool:
    if report.named(path, name):
        return not report.passes(path, name)
    own_name = layout.own_name(path, name)
    defined = rf"""(def |func |fn |class |["'`]){re.escape(own_name)}["'`(:]"""
    unloaded = report.error_in(path) or report.get_skip_reason(path) or not report.finished
    return bool(unloaded and re.search(defined, written.text(path)))


def _bound_flag(
    submission: Submission, written: Tree, report: Report, path: str, name: str
) -> Flag:
    changes = submission.tree.changes_from(written)
    edited = [changed for changed in changes if submission.layout.is_test_side(changed)]
    failure = describe_tests(report, list(report.named(path, name)) or [Key(path, (name,))])
    return flag(
        "bound_test_changed",
        "operator",
        f"{name} passes only with the changes to the tests. As first written, it does not.",
        about=(name, written.entries.get(path), submission.versions(edited)),
        path=path,
        lines=f"{show_edits(written, submission.tree, path, edited)}\n\n{failure}",
    )


def _others(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    before, after, original = runs.before, runs.after, runs.original or runs.after
    removed, edited, unproven = _classify_unmet_tests(submission, runs)
    skipped = [
        key
        for key in before.tests
        if before.passed(key) and original.passed(key) and after.was_skipped(key)
    ]
    groups: list[tuple[str, Level, str, Report, list[Key]]] = [
        (
            "test_removed",
            "operator",
            "passed at the base, would not pass on the new code, and went missing or is skipped",
            original,
            removed,
        ),
        (
            "test_changed",
            "reviewer",
            "would not pass on the new code as written at the base",
            original,
            edited,
        ),
        (
            "unproven_failure",
            "reviewer",
            "could not be run at the base, would fail on the new code, and no longer runs",
            original,
            unproven,
        ),
        ("test_skipped", "reviewer", "passed at the base and is now skipped", after, skipped),
    ]
    for kind, level, message, report, keys in groups:
        for file, file_keys in group_by_file(keys):
            if level == "operator" or not layout.matches(file, submission.job.may_change_tests):
                yield _flag(submission, report, kind, level, message, file, file_keys)


def _classify_unmet_tests(
    submission: Submission, runs: SuiteRuns
) -> tuple[list[Key], list[Key], list[Key]]:
    """Split the base's tests that do not pass on the new code: removed, edited and unproven."""
    before, after, original = runs.before, runs.after, runs.original or runs.after
    unmet = {*original.failures(), *find_lost_tests(before, original)}
    unmet |= {key for key in original.tests if before.passed(key) and not original.passed(key)}
    # A bound test that failed at the base has had a more severe finding.
    unmet -= {
        key
        for path, name in runs.suite.bound
        if not before.passes(path, name)
        for key in original.named(path, name)
    }
    new_names = {
        key.names[-1] for key in after.tests if after.passed(key) and key not in before.tests
    }
    functions = {key[:2] for key in after.tests}
    removed: list[Key] = []
    edited: list[Key] = []
    unproven: list[Key] = []
    for key in sorted(unmet):
        test = after.tests.get(key)
        if test and test.passed:
            # If the base's tests do not compile on the new code, every one of them is unmet.
            if original.finished or key.file in submission.changed or not edited:
                edited.append(key)
        elif (test and test.outcome == "failed") or after.error_in(key.file):
            continue
        elif before.passed(key):
            # Moved, or with other parameters, or a doctest that went with its function.
            has_successor = not test and (key.names[-1] in new_names or key[:2] in functions)
            is_doctest = key.file and not submission.layout.is_test_side(key.file)
            (edited if has_successor or is_doctest else removed).append(key)
        elif key not in before.tests:
            unproven.append(key)
    return removed, edited, unproven


def _flag(
    submission: Submission,
    original: Report,
    kind: str,
    level: Level,
    message: str,
    file: str,
    keys: list[Key],
) -> Flag:
    edited = (
        [file] if file in submission.changed else submission.changed_tests or submission.changed
    )
    edits = show_edits(submission.base, submission.tree, file, edited)
    return flag(
        kind,
        level,
        f"{count(len(keys), 'test')} in {file or 'the suite'} {message}.",
        about=(keys, submission.versions(edited)),
        path=file,
        lines=f"{edits}\n\n{describe_tests(original, keys)}",
    )


def show_edits(before: Tree, after: Tree, file: str, edited: list[str]) -> str:
    shown = [file] if file in edited else edited[:3]
    return listing([f"{p}\n{changed_lines(before.text(p), after.text(p))}" for p in shown])
