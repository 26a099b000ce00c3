"""Runs a suite once, and derives its summary and the result of each `test` binding."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from stories.checks import environment_errors, layout, marks
from stories.checks.bindings import test
from stories.checks.bindings.base import Binding
from stories.checks.jobs import CheckError
from stories.checks.preflight.diagnosis import FailureAnalyzer
from stories.checks.preflight.results import BindingResult, SuiteResult
from stories.checks.reports import OUTCOMES, Report, Test
from stories.checks.suites import Suite
from stories.checks.text import count, excerpt, listing

MAX_EVIDENCE_CHARACTERS = 1500

SETUP_FIX = (
    "Fix the cause that the output shows, in the project or with the runner's "
    '"setup", "env", "install" or "install_commands".'
)
TIMEOUT_FIX = 'Raise the runner\'s "timeout", or narrow the suite with its "args".'
ALREADY_TRUE_FIX = (
    "It cannot show that the story was implemented. Bind the criterion to something that fails "
    "now, unless it is meant to guard existing behavior."
)


def build_result(*, passed: bool, evidence: str, fix: str = "", note: str = "") -> BindingResult:
    """A `fix` means that the binding cannot run. A `note` qualifies an expected failure."""
    evidence = excerpt(evidence, MAX_EVIDENCE_CHARACTERS)
    if passed:
        return BindingResult(status="already_true", evidence=evidence, fix=ALREADY_TRUE_FIX)
    if fix:
        return BindingResult(status="cannot_run", evidence=evidence, fix=fix)
    return BindingResult(status="fails_as_expected", evidence=evidence, fix=note)


@dataclass(frozen=True)
class SuiteCheck:
    suite: Suite
    analyzer: FailureAnalyzer
    report: Report
    # Why no test of the suite can give a verdict, and the fix. Both are empty if tests can.
    error: str = ""
    fix: str = ""

    def evaluate_binding(self, binding: Binding) -> BindingResult:
        path, name = binding["path"], binding["test_name"]
        if self.fix:
            return build_result(passed=False, evidence=self.error, fix=self.fix)
        passed, evidence = test.judge(self.report, self.suite.lab.base, binding, self.report)
        fix = "" if passed else self._find_binding_fix(path, name)
        note = self.analyzer.describe_assumption(evidence)
        return build_result(passed=passed, evidence=evidence, fix=fix, note=note)

    def summarize(self) -> SuiteResult:
        report = self.report
        if self.fix:
            return self._build_summary("cannot_run", "cannot run", self.error, self.fix)
        counter = Counter(result.outcome for result in report.tests.values())
        outcome_counts = [(outcome, counter[outcome]) for outcome in OUTCOMES if counter[outcome]]
        parts = [f"{number} {outcome}" for outcome, number in outcome_counts]
        parts += [f"{count(len(report.errors), 'file')} not loaded"] if report.errors else []
        parts += [] if report.finished else ["stopped by a bound test file that cannot be loaded"]
        summary = f"{', '.join(parts) or 'no tests yet'} in {report.seconds:.1f} s"
        outputs = {str(key): report.tests[key].message for key in report.failures()} | report.errors
        names_by_fix = defaultdict(list)
        for name, output in outputs.items():
            if fix := self.analyzer.find_fix(output, self.suite.runner):
                names_by_fix[fix].append(name)
        if not names_by_fix:
            return self._build_summary("ok", summary)
        names = [name for group in names_by_fix.values() for name in group]
        summary += f", with {count(len(names), 'failure')} caused by the environment"
        return self._build_summary("incomplete", summary, listing(names), listing([*names_by_fix]))

    def _build_summary(
        self,
        status: Literal["ok", "incomplete", "cannot_run"],
        summary: str,
        evidence: str = "",
        fix: str = "",
    ) -> SuiteResult:
        runner, evidence = str(self.suite.runner), excerpt(evidence)
        return SuiteResult(
            runner=runner, status=status, summary=summary, evidence=evidence, fix=fix
        )

    def _find_binding_fix(self, path: str, name: str) -> str:
        report = self.report
        if not report.finished and not _names_file(report.output, [path]):
            return (
                "Another bound test file cannot be loaded, which stops the whole suite. Import "
                "the unwritten code inside its tests, or make this story depend on that one."
            )
        if tests := report.named(path, name):
            fixes = (self._find_test_fix(path, name, one) for one in tests.values())
            # A skipped case does not count if another case runs.
            if any(one.outcome == "failed" for one in tests.values()):
                outputs = (one.message for one in tests.values() if one.outcome == "failed")
                fixes = (self.analyzer.find_fix(output, self.suite.runner) for output in outputs)
            return next(filter(None, fixes), "")
        if not (error := report.error_in(path) or report.get_skip_reason(path)):
            return ""
        # An error in a directory, such as in its conftest.py, is not about this story's code.
        default_fix = "" if path in report.errors | report.skipped_files else SETUP_FIX
        return self.analyzer.find_fix(error, self.suite.runner) or default_fix

    def _find_test_fix(self, path: str, name: str, result: Test) -> str:
        if result.outcome == "deselected":
            return "The project's settings deselect it. Select it with the runner's \"args\"."
        if result.outcome != "skipped":
            return self.analyzer.find_fix(result.message, self.suite.runner)
        source = self.suite.lab.base.text(path)
        if marks.remove(path, source, [layout.own_name(path, name)]) != source:
            # The implementer removes an unconditional skip marker.
            return ""
        if diagnosis := environment_errors.diagnose_skip(result.message):
            return diagnosis.message
        return (
            "A condition skips the test in the sandbox, and a skipped test does not pass. Meet the "
            'condition with the runner\'s "env", "install" or "services", or bind another test.'
        )


def run_suite(suite: Suite, analyzer: FailureAnalyzer) -> SuiteCheck:
    try:
        report = suite.get_base_report()
    except CheckError as error:
        fix = analyzer.find_fix(str(error), suite.runner) or SETUP_FIX
        return SuiteCheck(suite, analyzer, Report(), str(error), fix)
    return SuiteCheck(suite, analyzer, report, *_diagnose_suite(suite, analyzer, report))


def _diagnose_suite(suite: Suite, analyzer: FailureAnalyzer, report: Report) -> tuple[str, str]:
    """Return why the suite can give no verdict and the fix, or two empty strings."""
    if report.foreign_modules:
        file, loaded_path = min(report.foreign_modules.items())
        return f"The tests loaded {loaded_path} instead of {file}.", (
            "Remove that package from the runner's \"install\", or put the project's directory "
            'first on the path in the runner\'s "env".'
        )
    if report.exceeded:
        return report.why_unfinished(), TIMEOUT_FIX
    if report.was_killed:
        return report.why_unfinished(), "Check the server's memory and its kernel log."
    if not report.finished:
        fix = analyzer.find_fix(report.output, suite.runner)
        # A bound test that imports unwritten code stops Mocha, or a compiler, at load time.
        if not fix and not report.tests and _names_file(report.output, suite.bound_files):
            return "", ""
        return report.why_unfinished(), fix or SETUP_FIX
    if report.errors and not report.tests and report.errors.keys().isdisjoint(suite.bound_files):
        error = next(iter(report.errors.values()))
        fix = analyzer.find_fix(error, suite.runner)
        # A file that imports unwritten code belongs to a story that is not imported yet.
        if fix or not all(map(layout.is_test_file, report.errors)):
            return f"No test could be loaded.\n{error}", fix or SETUP_FIX
    return "", ""


def _names_file(output: str, paths: Iterable[str]) -> bool:
    return any(posixpath.basename(path) in output for path in paths)
