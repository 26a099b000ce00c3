"""Runs a preflight: each suite once, and each distinct binding once."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from threading import Event

from stories.checks import bindings, choosing, repositories, runners
from stories.checks.background import supervise
from stories.checks.bindings import command
from stories.checks.bindings.base import Binding
from stories.checks.git import open_mirror
from stories.checks.jobs import Cancelled, CheckError, Job
from stories.checks.lab import Lab
from stories.checks.preflight.diagnosis import FailureAnalyzer
from stories.checks.preflight.results import BindingResult, PreflightResults
from stories.checks.preflight.suite_checks import (
    SETUP_FIX,
    TIMEOUT_FIX,
    SuiteCheck,
    build_result,
    run_suite,
)
from stories.checks.progress import ProgressCallback
from stories.checks.runners.base import Runner
from stories.checks.submission import Submission
from stories.checks.suites import has_tests
from stories.checks.text import digest
from stories.checks.trees import Tree

# What pytest collects, itself or through a plugin.
_PYTEST_SUFFIXES = (".py", ".txt", ".rst", ".md", ".ipynb", ".yaml", ".yml")
# For each binding type: evidence that the check did not reach the project's code, and the fix.
_FIXES_BY_EVIDENCE = {
    "command": {"The command was stopped": TIMEOUT_FIX},
    "route": {" gave no routes.": SETUP_FIX},
    "migration": {" migrations could not be applied.": SETUP_FIX},
}
# The same for evidence that detection found nothing, which is normal in a new project.
_DETECTION_FIXES_BY_EVIDENCE = {
    "route": {
        " application was found.": (
            'Set the runner\'s "app" or "routes_command", unless a story adds the application.'
        )
    },
    "migration": {
        " migrations were found.": (
            'Set the runner\'s "migrations", unless a story adds the first migration.'
        )
    },
}


def fetch_head(job: Job) -> str:
    """Fetch the target branch and return its head. Ignores `job.commit`."""
    job.on_progress("Fetching the target branch")
    return supervise(job, lambda *_: repositories.resolve(job.workspace, job.repository))


def run_preflight(job: Job) -> PreflightResults:
    """Evaluate `job.bindings` at `job.commit`."""
    try:
        return supervise(job, lambda stop, on_progress: _run_checks(job, stop, on_progress))
    except OSError as error:
        raise CheckError(f"Disk error on the server: {error}. Check its free space.") from error


def _run_checks(job: Job, stop: Event, on_progress: ProgressCallback) -> PreflightResults:
    digests = {key: digest(dict(binding)) for key, binding in job.bindings.items()}
    distinct_bindings = {digests[key]: binding for key, binding in job.bindings.items()}
    with open_mirror(job.workspace, job.repository, stop) as mirror:
        tree = Tree.at(mirror, job.commit, approved=job.approved)
        lab = Lab(job.workspace, _select_runners(job, tree), tree, stop, on_progress)
        analyzer = FailureAnalyzer(tree, {b["path"] for b in job.bindings.values() if "path" in b})
        suite_checks = {}
        for suite in choosing.suites_of(Submission(job, lab, tree)):
            on_progress(f"Running the suite ({suite.runner})")
            suite_checks[str(suite.runner)] = run_suite(suite, analyzer)
        is_new_project = not any(has_tests(tree, runner) for runner in lab.runners)
        results = {}
        for index, (key, binding) in enumerate(distinct_bindings.items(), 1):
            if stop.is_set():
                raise Cancelled
            if binding["type"] == "test":
                results[key] = _evaluate_test(lab, suite_checks, binding, is_new_project)
            else:
                on_progress(f"Checking binding {index} of {len(distinct_bindings)}")
                results[key] = _get_cached_result(lab, analyzer, binding, is_new_project)
        suites = [check.summarize() for check in suite_checks.values()]
    return PreflightResults(suites, {key: results[value] for key, value in digests.items()})


def _select_runners(job: Job, tree: Tree) -> list[Runner]:
    """Detection runs for each uncovered binding, so pass one per directory and language."""
    samples = {
        f"{runners.language_of(binding['path'])}:{posixpath.dirname(binding['path'])}": binding
        for binding in job.bindings.values()
        if binding["type"] == "test"
    }
    return choosing.runners_for(replace(job, bindings=samples), tree, tree)


def _evaluate_test(
    lab: Lab, suite_checks: Mapping[str, SuiteCheck], binding: Binding, is_new_project: bool
) -> BindingResult:
    path = binding["path"]
    if runner := runners.for_path(lab.runners, path):
        check = suite_checks[str(runner)]
        # pytest is also assigned the files of languages that have no runner.
        is_supported = runner.type != "pytest" or path.endswith(_PYTEST_SUFFIXES)
        if is_supported or path in check.report.files():
            return check.evaluate_binding(binding)
    if is_new_project and path not in lab.base and runners.language_of(path):
        # The runner is detected in the commit that adds the project's first test.
        return build_result(passed=False, evidence=f"{path} is not in the commit.")
    fix = "Add a runner for that file to the project, or correct the binding's path."
    return build_result(passed=False, evidence=f"No runner covers {path}.", fix=fix)


def _get_cached_result(
    lab: Lab, analyzer: FailureAnalyzer, binding: Binding, is_new_project: bool
) -> BindingResult:
    return lab.get_cached_result(
        ("preflight", dict(binding), [runners.dump(one) for one in lab.runners], lab.base.key),
        lambda: _run_binding(lab, analyzer, binding, is_new_project),
        is_cacheable=lambda result: result["status"] != "cannot_run",
    )


def _run_binding(
    lab: Lab, analyzer: FailureAnalyzer, binding: Binding, is_new_project: bool
) -> BindingResult:
    binding_type, runner = binding["type"], command.select_runners(lab, lab.base, binding)[0]
    if not (check := bindings.TYPES[binding_type].check):
        raise ValueError(f"A binding of type {binding_type} cannot be run.")
    try:
        passed, evidence = lab.check_binding(check, lab.base, binding)
    except CheckError as error:
        # The errors of a `code` binding name their own fix.
        default_fix = str(error) if binding_type == "code" else SETUP_FIX
        fix = analyzer.find_fix(str(error), runner) or default_fix
        return build_result(passed=False, evidence=str(error), fix=fix)
    if passed or binding_type == "code":
        return build_result(passed=passed, evidence=evidence)
    fixes = _FIXES_BY_EVIDENCE.get(binding_type, {})
    if not is_new_project:
        fixes = fixes | _DETECTION_FIXES_BY_EVIDENCE.get(binding_type, {})
    fix = analyzer.find_fix(evidence, runner) or next(
        (fix for text, fix in fixes.items() if text in evidence), ""
    )
    note = analyzer.describe_assumption(evidence)
    return build_result(passed=False, evidence=evidence, fix=fix, note=note)
