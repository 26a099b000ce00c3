"""Compares the test command and the runner's resolved configuration with the base's."""

import json
from collections.abc import Iterator
from contextlib import suppress

from stories.checks import runners
from stories.checks.flags import flag
from stories.checks.jobs import Flag, ProjectFault
from stories.checks.reports import Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import listing
from stories.checks.trees import changed_lines


def find_flags(submission: Submission, static_flags: list[Flag]) -> list[Flag]:
    """`static_flags` were raised from the diff alone, and already cover their files."""
    flagged_paths = {one["path"] for one in static_flags if one["kind"] == "runner_changed"}
    return [
        one
        for runs in submission.runs
        for one in (
            *_find_command_change(submission, runs),
            *_find_setting_changes(submission, runs, flagged_paths),
            *_find_foreign_modules(submission, runs),
        )
    ]


def describe_commands(submission: Submission, runs: SuiteRuns) -> tuple[str, str]:
    """Return the test command of the base and that of the commit."""
    runner = runs.suite.runner
    describe_command = runners.TYPES[runner.type].describe_command
    return describe_command(submission.base, runner), describe_command(submission.tree, runner)


def _find_command_change(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    before, after = describe_commands(submission, runs)
    runner, lines = runs.suite.runner, changed_lines(before, after)
    if runs.suite.command_tree:
        message = f"The tests ({runner}) pass only with the commit's own test command."
        yield flag("runner_changed", "operator", message, about=(before, after), lines=lines)
    elif before and before != after:
        message = (
            f"The commit changes the test command ({runner}). The base's command was used here. "
            "Check that the new one, which later stories will use, runs no fewer tests."
        )
        yield flag("test_command_changed", "reviewer", message, about=(before, after), lines=lines)


def _find_setting_changes(
    submission: Submission, runs: SuiteRuns, flagged_paths: set[str]
) -> Iterator[Flag]:
    if runs.suite.command_tree or not (changes := _compare_settings(runs.before, runs.after)):
        return
    if flagged_paths and _is_explained_by(submission, runs, flagged_paths):
        return
    lines = [
        f"{name}: {_format_values(before)} -> {_format_values(after)}"
        for name, (before, after) in changes.items()
    ]
    yield flag(
        "runner_changed",
        "operator",
        f"The commit changes the configuration that the test runner ({runs.suite.runner}) "
        f"resolves: {', '.join(list(changes)[:5])}.",
        about=changes,
        lines=listing(lines),
    )


def _compare_settings(before: Report, after: Report) -> dict[str, tuple[list[str], list[str]]]:
    # A project's first tests bring its first configuration.
    if not before.settings or not (before.tests or before.errors) or not after.finished:
        return {}
    # A script stops at its first failing command, so one side may have started fewer runners.
    pairs = {
        name: (before.settings.get(name, set()), after.settings.get(name, set()))
        for name in sorted(before.settings.keys() | after.settings.keys())
    }
    return {
        name: (sorted(old), sorted(new))
        for name, (old, new) in pairs.items()
        if (old - new and after.process_count >= before.process_count)
        or (new - old and before.process_count >= after.process_count)
    }


def _is_explained_by(submission: Submission, runs: SuiteRuns, paths: set[str]) -> bool:
    """Whether the commit resolves the base's configuration once `paths` are reverted."""
    tree = submission.tree.taking(submission.base, paths.__contains__)
    files = runs.suite.bound_files or sorted(runs.after.files())[:1]
    with suppress(ProjectFault):
        report = runs.suite.run_files(tree, files, timeout_seconds=runs.timeout_seconds)
        return report.finished and not _compare_settings(runs.before, report)
    return False


def _format_values(values: list[str]) -> str:
    return ", ".join(values)[:500] or json.dumps(None)


def _find_foreign_modules(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    for file, origin in sorted(runs.after.foreign_modules.items()):
        message = f"The tests loaded {origin} instead of {file}, so they did not test that file."
        yield flag("runner_shadowed", "operator", message, about=submission.identity, path=file)
