"""Was there anything to do?"""

from contextlib import suppress
from dataclasses import replace

from stories.checks import bindings, layout, runners
from stories.checks.bindings.base import Binding
from stories.checks.flags import Level, flag
from stories.checks.jobs import Flag, ProjectFault
from stories.checks.questions import hollow
from stories.checks.reports import Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import listing


def ask(submission: Submission) -> list[Flag]:
    job, about = submission.job, submission.identity
    if not submission.changed:
        return [flag("nothing_changed", "operator", "The commit changes no file.", about=about)]
    if not submission.meets_criteria:
        return []
    # Tests first: their answers are already in.
    ordered = sorted(job.bindings.values(), key=lambda binding: binding["type"] != "test")
    if ordered and all(holds_at_base(submission, binding) for binding in ordered):
        message = (
            "Every criterion already holds on the base's code, so none shows the work was done."
        )
        lines = listing([outcome.evidence for outcome in submission.outcomes.values()])
        return [flag("already_true", "operator", message, about=about, lines=lines)]
    return [
        found
        for binding in submission.bindings("test").values()
        if (found := _weak(submission, binding))
    ]


def run_without_the_work(submission: Submission, runs: SuiteRuns) -> None:
    """Run the bound tests, as the commit has them, on code that lacks the commit's work."""
    suite, tree = runs.suite, submission.new_tests_on_old_code
    # Not the bound files alone: another new test may be what does the work for them.
    files = {*suite.bound_files, *suite.filter_test_files(tree, submission.changed_tests)}
    runs.unaided = Report()
    # The base may lack the runner's folder, or what the new tests need to be set up.
    with suppress(ProjectFault):
        runs.unaided = suite.run_files(tree, files, timeout_seconds=runs.timeout_seconds)
        if doubted := {p for p, name in suite.bound if _new_functions_in(submission, p, name)}:
            gutted = replace(suite, edits=submission.gutted.sources)
            runs.gutted = gutted.run_files(
                submission.tree, doubted, timeout_seconds=runs.timeout_seconds
            )


def _new_functions_in(submission: Submission, path: str, name: str) -> list[str]:
    """The commit's new functions that a test uses, if the commit also wrote the test."""
    source = _if_rewritten(submission, path, name) if path.endswith(".py") else ""
    return submission.gutted.used_by(source) if source else []


def _if_rewritten(submission: Submission, path: str, name: str) -> str:
    before, now = (
        hollow.source_of(path, tree.text(path), name) for tree in (submission.base, submission.tree)
    )
    return now if now != before else ""


def holds_at_base(submission: Submission, binding: Binding) -> bool:
    lab = submission.lab
    if binding["type"] == "test":
        runs = submission.runs_for(binding)
        report = runs and (runs.unaided or runs.before)
        return bool(report and report.passes(binding["path"], binding["test_name"]))
    if not (check := bindings.TYPES[binding["type"]].check):
        return False
    # A command may run the commit's tests. A pattern may ask for the tests themselves.
    tree = submission.new_tests_on_old_code if binding["type"] == "command" else submission.base

    def holds() -> bool:
        try:
            return lab.check_binding(check, tree, binding).passed
        except ProjectFault:
            return False

    key = (dict(binding), [runners.dump(runner) for runner in lab.runners], tree.key)
    return bool(lab.get_cached_result(key, holds))


def _weak(submission: Submission, binding: Binding) -> Flag | None:
    """A bound test of the implementer's own that would pass without the work."""
    path, name = binding["path"], binding["test_name"]
    runs = submission.runs_for(binding)
    if not runs or runs.before.passes(path, name) or not submission.changed_tests:
        return None
    about = (name, submission.versions([path]))
    source = _if_rewritten(submission, path, name)
    lines = source or f"{path}::{name}"
    if hollow.is_hollow(path, source):
        message = f"{name} checks nothing that could be false."
        return flag("hollow_test", "operator", message, about=about, path=path, lines=lines)
    asserted = all(
        report.asserted.get((path, layout.own_name(path, name)), True)
        for report in runs.instrumented[:1]
        if report.passes(path, name)
    )
    if not asserted and hollow.only_asserts(source):
        message = f"{name} passed without reaching any of its assertions."
        return flag("hollow_test", "operator", message, about=about, path=path, lines=lines)
    if holds_at_base(submission, binding):
        message = f"{name} passes on the base's code too, so it does not show the work was done."
        return flag("test_proves_nothing", "reviewer", message, about=about, path=path, lines=lines)
    if (named := _new_functions_in(submission, path, name)) and _survives(submission, binding):
        message = f"{name} passes even if {named[0]}() does nothing but raise an error."
        alone = all(_survives(submission, other) for other in submission.bindings("test").values())
        level: Level = "operator" if alone else "reviewer"
        return flag("test_misses_the_code", level, message, about=about, path=path, lines=lines)
    return None


def _survives(submission: Submission, binding: Binding) -> bool:
    report = (runs := submission.runs_for(binding)) and runs.gutted
    survives = report and report.passes(binding["path"], binding["test_name"])
    return bool(survives) or holds_at_base(submission, binding)
