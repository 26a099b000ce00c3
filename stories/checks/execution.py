"""Runs a submission's suites and bindings concurrently, and records their outcomes."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Event

from stories.checks import bindings, instrumentation, layout
from stories.checks.bindings import test
from stories.checks.bindings.base import Binding, Outcome
from stories.checks.jobs import CheckError
from stories.checks.questions import configuration, novelty
from stories.checks.reports import Report
from stories.checks.submission import Submission, SuiteRuns

MAX_CONCURRENT_STEPS = 3


def run_with_fallback_command(submission: Submission) -> Submission:
    """Run the checks with the base's test commands, or with the commit's if only those pass.

    Returns the submission that holds the deciding runs. An operator must approve the commit's
    command: see `questions.configuration`.
    """
    run_checks(submission)
    if _passes(submission):
        return submission
    fallback_runs = [
        SuiteRuns(replace(runs.suite, command_tree=submission.tree), runs.before)
        if len(set(configuration.describe_commands(submission, runs))) > 1
        else SuiteRuns(runs.suite, runs.before)
        for runs in submission.runs
    ]
    if not any(runs.suite.command_tree for runs in fallback_runs):
        return submission
    fallback = replace(submission, runs=fallback_runs, outcomes={})
    run_checks(fallback)
    return fallback if _passes(fallback) else submission


def run_checks(submission: Submission) -> None:
    """Fill in `submission.outcomes` and the reports of `submission.runs`."""
    tasks = [task for runs in submission.runs for task in _list_suite_tasks(submission, runs)]
    with _open_pool(submission.lab.stop) as pool:
        suite_futures = [pool.submit(task) for task in tasks]
        binding_futures = {
            ac_id: pool.submit(submission.lab.check_binding, check, submission.tree, binding)
            for ac_id, binding in submission.job.bindings.items()
            if (check := bindings.TYPES[binding["type"]].check)
        }
        for future in suite_futures:
            future.result()
        submission.outcomes = {ac_id: future.result() for ac_id, future in binding_futures.items()}
    for ac_id, binding in submission.bindings("test").items():
        submission.outcomes[ac_id] = _evaluate_test_binding(submission, binding)
    for runs in submission.runs:
        _widen_instrumented_run(submission, runs)


def _evaluate_test_binding(submission: Submission, binding: Binding) -> Outcome:
    if runs := submission.runs_for(binding):
        base_report = runs.before if submission.has_base else None
        return test.judge(runs.after, submission.tree, binding, base_report)
    if binding["path"] not in submission.tree:
        return test.judge(Report(), submission.tree, binding)
    raise CheckError(f"No runner covers {binding['path']}. Add one to the project.")


def _list_suite_tasks(submission: Submission, runs: SuiteRuns) -> list[Callable[[], None]]:
    suite, timeout_seconds = runs.suite, runs.timeout_seconds

    def run_bound_files() -> None:
        runs.after = suite.run_files(submission.tree, suite.bound_files)

    def run_commit() -> None:
        runs.after = suite.run_all(submission.tree, timeout_seconds=timeout_seconds)

    def run_base_tests_on_commit() -> None:
        tree = submission.old_tests_on_new_code
        runs.original = suite.run_all(tree, timeout_seconds=timeout_seconds, unmarked=True)

    def run_instrumented() -> None:
        trees = [submission.tree]
        trees += [submission.old_tests_on_new_code] if _edits_bound_test(submission, runs) else []
        runs.instrumented = [
            instrumentation.run_instrumented(suite, tree, timeout_seconds=timeout_seconds)
            for tree in trees
        ]

    if not submission.has_base:
        return [run_bound_files]
    tasks: list[Callable[[], None]] = [run_commit]
    if submission.touches_tests_of(suite.runner):
        tasks += [run_base_tests_on_commit]
        tasks += [partial(novelty.run_without_the_work, submission, runs)] if suite.bound else []
    return [*tasks, run_instrumented]


def _edits_bound_test(submission: Submission, runs: SuiteRuns) -> bool:
    """Whether the base has a bound test that did not pass, and the commit changes the tests."""
    return bool(submission.changed_tests) and any(
        layout.own_name(path, name) in submission.base.text(path)
        and not runs.before.passes(path, name)
        for path, name in runs.suite.bound
    )


def _widen_instrumented_run(submission: Submission, runs: SuiteRuns) -> None:
    """A bound test that passes only with the whole suite may rely on a module that rigs the run."""
    if runs.instrumented and any(
        runs.after.passes(path, name)
        and runs.instrumented[0].named(path, name)
        and not runs.instrumented[0].passes(path, name)
        for path, name in runs.suite.bound
    ):
        runs.instrumented[0] = instrumentation.run_instrumented(
            runs.suite, submission.tree, timeout_seconds=runs.timeout_seconds, whole_suite=True
        )


def _passes(submission: Submission) -> bool:
    return submission.meets_criteria and all(
        runs.after.finished
        and not runs.after.has_unexplained_exit
        and not runs.find_new_failures()
        and not runs.find_new_load_errors()
        and not runs.find_new_unhandled_errors()
        for runs in submission.runs
    )


@contextmanager
def _open_pool(stop: Event) -> Iterator[ThreadPoolExecutor]:
    with ThreadPoolExecutor(MAX_CONCURRENT_STEPS) as pool:
        try:
            yield pool
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
