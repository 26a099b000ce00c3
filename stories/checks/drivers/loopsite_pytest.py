# mypy: disable-error-code="import-not-found"
"""Starts pytest, and as its plugin reports each test."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import sys
from pathlib import Path
from typing import Any

import loopsite_origins as origins
import loopsite_probes as probes
import loopsite_pytest_config as pytest_config
import loopsite_report as report
import pytest
from _pytest.assertion.rewrite import AssertionRewriter
from loopsite_report import emit

IDENTITY = (ast.Is, ast.IsNot)
STANDARD_OUTCOMES = ("passed", "failed", "skipped")
# Any other exit code is an interruption, an internal error or a usage error.
COMPLETED_EXIT_CODES = (0, 1, 5)

# The node ids of the tests that this process has set up more than once.
retried_node_ids: set[str] = set()
reporters: list[Reporter] = []


class Reporter:
    def __init__(self, config: Any) -> None:
        self.root = Path(str(config.rootdir))
        self.phases: dict[str, list[Any]] = {}
        self.retried: set[str] = set()
        self.has_failure = False
        self.is_complete = False

    def describe(self, nodeid: str) -> dict[str, Any]:
        file, _, rest = nodeid.partition("::")
        name, bracket, case = rest.partition("[")
        return {"file": str(self.root / file), "names": name.split("::"), "case": bracket + case}

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            file = self.describe(report.nodeid)["file"]
            self.has_failure |= report.failed
            emit("error", file=file, message=explanation(report), skipped=report.skipped)

    def pytest_deselected(self, items: list[Any]) -> None:
        for item in items:
            emit("test", **self.describe(item.nodeid), outcome="deselected")

    def pytest_runtest_logreport(self, report: Any) -> None:
        phases = self.phases.setdefault(report.nodeid, [])
        if getattr(report, "loopsite_retried", False):
            self.retried.add(report.nodeid)
        # Retry plugins give a failed attempt an outcome of their own, such as "rerun".
        if report.outcome not in STANDARD_OUTCOMES:
            self.retried.add(report.nodeid)
            return
        self.has_failure |= report.failed
        phases.append(report)
        if report.when == "teardown" or (report.failed and report.when not in ("setup", "call")):
            outcome, message = conclude(self.phases.pop(report.nodeid))
            details = {
                "outcome": outcome,
                "message": message,
                "retried": report.nodeid in self.retried,
            }
            if outcome:
                emit("test", **self.describe(report.nodeid), **details)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self.is_complete = exitstatus in COMPLETED_EXIT_CODES
        if is_coverage_too_low(session.config):
            self.has_failure = True
            emit("unhandled", file="", message="Coverage is below the project's fail-under value.")


def is_coverage_too_low(config: Any) -> bool:
    plugin = config.pluginmanager.getplugin("_cov")
    total = getattr(plugin, "cov_total", None)
    if total is None or not plugin.options.cov_fail_under:
        return False
    from coverage.results import should_fail_under

    precision = getattr(plugin.options, "cov_precision", None) or 0
    return bool(should_fail_under(total, plugin.options.cov_fail_under, precision))


def conclude(phases: list[Any]) -> tuple[str, str]:
    for phase in phases:
        if phase.failed:
            return "failed", explanation(phase)
    for phase in phases:
        if hasattr(phase, "wasxfail"):
            return "expected to fail", phase.wasxfail
        if phase.skipped:
            return "skipped", explanation(phase)
    return ("passed" if any(phase.when == "call" for phase in phases) else ""), ""


def explanation(phase: Any) -> str:
    reason = phase.longrepr
    return str(reason[2] if isinstance(reason, tuple) else reason)[-20_000:]


def pytest_addoption(parser: Any) -> None:
    parser.addoption(
        "--partial-suite", action="store_true", help="Disable the coverage threshold for this run."
    )


@pytest.hookimpl(trylast=True)
def pytest_configure(config: Any) -> None:
    report.use_scratch_databases()
    if probes.IS_INSTRUMENTED:
        probes.probe_unittest()
        probe_assertions()
    coverage_plugin = config.pluginmanager.getplugin("_cov")
    if coverage_plugin and config.getoption("partial_suite"):
        coverage_plugin.options.cov_fail_under = 0
    # Under xdist the controller receives every worker's reports.
    if not hasattr(config, "workerinput"):
        emit("config", settings=pytest_config.resolve_settings(config))
        reporters.append(Reporter(config))
        config.pluginmanager.register(reporters[-1])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: Any) -> None:
    # Every retry plugin sets the item up again, including those that hide the failed attempt.
    if getattr(item, "loopsite_was_set_up", False):
        retried_node_ids.add(item.nodeid)
    item.loopsite_was_set_up = True
    probes.watch(str(item.fspath), item.name.partition("[")[0])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: Any) -> None:
    # xdist sends a report's attributes to the controller.
    if report.nodeid in retried_node_ids:
        report.loopsite_retried = True


def pytest_runtest_teardown(item: Any) -> None:
    if probes.state.watching and item.config.getoption("assertmode") == "rewrite":
        name = item.name.partition("[")[0]
        emit("bound", file=str(item.fspath), message=name, asserted=probes.state.asserted)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, name: str) -> Any:
    # A module may parametrize all its functions, and the planted one takes no parameters.
    if probes.IS_INSTRUMENTED and name == report.REQUEST["planted"]:
        return pytest.Function.from_parent(collector, name=name)
    return None


def pytest_sessionfinish(session: Any) -> None:
    probes.report_patches()
    origins.report_foreign_modules()
    for name, implementation in pytest_config.list_deciding_hooks(session.config):
        probes.report_patch(f"pytest's hook {name}", implementation.function)


def probe_assertions() -> None:
    """Have a bound file's asserts say that they ran, and pass what they compare to the probe."""
    files = {report.REQUEST["root"] + path for path, _ in report.REQUEST["bound"]}
    rewrite, rewrite_assert = AssertionRewriter.visit_Compare, AssertionRewriter.visit_Assert
    setattr(builtins, "@asserted", probes.note_assertion)
    setattr(builtins, "@probe", probes.probe)

    def visit(self: Any, node: ast.Compare) -> Any:
        first = len(self.statements)
        result = rewrite(self, node)
        for statement in self.statements[first:] if str(self.module_path) in files else ():
            compare = getattr(statement, "value", None)
            if isinstance(compare, ast.Compare) and not isinstance(compare.ops[0], IDENTITY):
                compare.left, compare.comparators[0] = (
                    ast.Call(ast.Name("@probe", ast.Load()), [side], [])
                    for side in (compare.left, compare.comparators[0])
                )
        return result

    def visit_assert(self: Any, node: ast.Assert) -> Any:
        statements = rewrite_assert(self, node)
        if str(self.module_path) not in files:
            return statements
        note = ast.Expr(ast.Call(ast.Name("@asserted", ast.Load()), [], []))
        return [ast.fix_missing_locations(ast.copy_location(note, node)), *statements]

    report.replace(AssertionRewriter, visit_Compare=visit, visit_Assert=visit_assert)


def report_exit(exit_code: int, message: str) -> None:
    """Emit `end` if the session completed, and `unhandled` if no report explains `exit_code`."""
    # pytest imports this file a second time, as the plugin.
    for reporter in getattr(sys.modules.get("loopsite_pytest"), "reporters", [])[:1]:
        if reporter.is_complete:
            if exit_code not in (0, 5) and not reporter.has_failure:
                emit("unhandled", file="", message=message)
            emit("end")


def main() -> int:
    emit("start")
    # As `python -m pytest` does, but only now that pytest itself is loaded.
    sys.path.insert(0, str(Path.cwd()))
    unmarked = ["--runxfail"] if report.REQUEST["ignore_expected_failures"] else []
    options = ["-p", "loopsite_pytest", *unmarked, *sys.argv[1:]]
    # Tests that parse the command line expect it as bare as in their own runs.
    sys.argv[:] = [str(Path(pytest.__file__).with_name("__main__.py"))]
    # Otherwise multiprocessing would import this driver in each process that a test spawns.
    sys.modules["__main__"].__spec__ = importlib.util.find_spec("pytest.__main__")
    try:
        exit_code = int(pytest.main(options))
    except Exception as error:
        # With `filterwarnings = error`, pytest raises unraisable exceptions during its cleanup.
        report_exit(1, f"pytest raised {error!r} after the last test.")
        raise
    report_exit(exit_code, f"No test failed, but a plugin set pytest's exit code to {exit_code}.")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
