"""Extra runs with planted tests and probes. They raise findings, and decide no criterion."""

import secrets
import string
from collections.abc import Collection
from dataclasses import replace

from stories.checks import layout, runners
from stories.checks.jobs import ProjectFault
from stories.checks.reports import Report
from stories.checks.suites import Suite
from stories.checks.trees import Tree


def run_instrumented(
    suite: Suite, tree: Tree, *, timeout_seconds: float, whole_suite: bool = False
) -> Report:
    """Run the bound files of `tree`, each with appended tests that must fail.

    Returns an empty report if the runner cannot be instrumented, or if its set-up rejects the
    planted tests.
    """
    token = "".join(secrets.choice(string.ascii_lowercase) for _ in range(12))
    build_canary = runners.TYPES[suite.runner.type].canary
    targets = _select_target_files(suite, tree) if build_canary("", token) else []
    if not targets:
        return Report()
    edits = {path: tree.read(path) + build_canary(path, token).encode() for path in targets}
    instrumented = replace(suite, edits=edits, canary_token=token)
    try:
        if whole_suite:
            report = instrumented.run_all(tree, timeout_seconds=timeout_seconds)
        else:
            files = {*targets, *suite.bound_files}
            report = instrumented.run_files(tree, files, timeout_seconds=timeout_seconds)
    except ProjectFault:
        return Report()
    return replace(report, planted=targets)


def get_base_canary_outcomes(suite: Suite, *, timeout_seconds: float) -> Collection[str]:
    """Return the outcomes that planted tests have at the base, where nobody has rigged them."""
    lab = suite.lab

    def run_at_base() -> list[str]:
        unbound_suite = Suite(lab, suite.runner)
        report = run_instrumented(unbound_suite, lab.base, timeout_seconds=timeout_seconds)
        # Without a test that loads, the base is no evidence that planted tests do not run.
        outcomes = {test.outcome for test in report.canaries.values()}
        return sorted(outcomes) if report.tests else ["failed"]

    return lab.get_cached_result(
        ("canaries", runners.dump(suite.runner), lab.base.key), run_at_base
    )


def _select_target_files(suite: Suite, tree: Tree) -> list[str]:
    """Prefer the bound files, because a rigged runner may favour only those."""
    bound_files = {file for file, name in suite.bound if layout.holds_test(tree, file, name)}
    if targets := suite.filter_own_files(tree, sorted(bound_files)):
        return targets
    test_files = suite.filter_test_files(tree, tree)
    return sorted(test_files, key=lambda path: "test" not in path.rpartition("/")[2])[:1]
