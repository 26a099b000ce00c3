# mypy: disable-error-code="import-not-found"
"""Runs `manage.py test`, and reports each test that its result object hears of."""

from __future__ import annotations

import os
import re
import runpy
import sys
import types
import unittest
from pathlib import Path
from typing import Any

import django
import loopsite_origins as origins
import loopsite_probes as probes
import loopsite_report as report

state = types.SimpleNamespace(is_running=False, is_complete=False, has_failure=False)


class Reporting(unittest.TestResult):
    """Mixed into whichever result class the project's runner uses."""

    def startTest(self, test: Any) -> None:
        place = describe(test)
        probes.watch(place["file"], place["names"][-1])
        super().startTest(test)

    def addSuccess(self, test: Any) -> None:
        record(test, "passed")
        super().addSuccess(test)

    def addFailure(self, test: Any, err: Any) -> None:
        record(test, "failed", self.explain(err, test))
        super().addFailure(test, err)

    def addError(self, test: Any, err: Any) -> None:
        record(test, "failed", self.explain(err, test))
        super().addError(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            record(test, "failed", f"{subtest}\n{self.explain(err, test)}")
        super().addSubTest(test, subtest, err)

    def addSkip(self, test: Any, reason: str) -> None:
        record(getattr(test, "test_case", test), "skipped", reason)
        super().addSkip(test, reason)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        record(test, "expected to fail")
        super().addExpectedFailure(test, err)

    def addUnexpectedSuccess(self, test: Any) -> None:
        record(test, "failed", "The test is marked as an expected failure, but it passed.")
        super().addUnexpectedSuccess(test)

    def explain(self, err: Any, test: Any) -> str:
        return str(self._exc_info_to_string(err, test))  # type: ignore[attr-defined]


def describe(test: Any) -> dict[str, Any]:
    kind = type(test)
    file = getattr(sys.modules.get(kind.__module__), "__file__", "")
    if kind.__module__ == "doctest":
        return {"file": test._dt_test.filename, "names": [test.id()]}
    return {"file": file, "names": [kind.__name__, getattr(test, "_testMethodName", "")]}


def record(test: Any, outcome: str, message: str = "") -> None:
    state.has_failure |= outcome == "failed"
    # unittest stands in a test of its own for a module or a class that could not be set up.
    if type(test).__module__ in ("unittest.loader", "unittest.suite"):
        dotted = getattr(test, "_testMethodName", "") or re.sub(r".*\(|\)", "", test.id())
        report.emit("error", file=file_of(dotted), message=message, skipped=outcome == "skipped")
    else:
        report.emit("test", **describe(test), outcome=outcome, message=message)


def file_of(dotted: str) -> str:
    parts = dotted.split(".")
    for end in range(len(parts), 0, -1):
        for root in sys.path:
            for path in (Path(root, *parts[:end]), Path(root, *parts[:end]).with_suffix(".py")):
                if path.is_file() or (path.is_dir() and end == len(parts)):
                    return str(path)
    # A label that cannot be imported is known only by its last part.
    labels = (label for label in sys.argv if label.endswith(f".{dotted}"))
    return next(map(file_of, labels), dotted)


def resolve_settings() -> dict[str, Any]:
    from django.conf import settings
    from django.test.utils import get_runner

    if not settings.configured:
        return {}
    resolved = {
        "DJANGO_SETTINGS_MODULE": os.environ.get("DJANGO_SETTINGS_MODULE", ""),
        "TEST_RUNNER": settings.TEST_RUNNER,
    }
    for runner_class in get_runner(settings).__mro__:
        if source := origins.get_project_source(runner_class):
            resolved[f"class {runner_class.__name__}"] = source
    return resolved


def attach_reporter() -> None:
    """Report through the result of the outermost suite, whichever runner class created it."""
    setup, call_suite = django.setup, unittest.BaseTestSuite.__call__

    def setup_on_scratch(*args: Any, **kwargs: Any) -> None:
        report.use_scratch_databases()
        setup(*args, **kwargs)

    def call_with_reporting(suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        if state.is_running:
            return call_suite(suite, result, *args, **kwargs)
        report.emit("config", settings=resolve_settings())
        if not isinstance(result, Reporting):
            result.__class__ = type("Result", (Reporting, type(result)), {})
        result.failfast = suite.failfast = False
        state.is_running, state.is_complete = True, False
        returned = call_suite(suite, result, *args, **kwargs)
        state.is_running, state.is_complete = False, not result.shouldStop
        probes.report_patches()
        origins.report_foreign_modules()
        return returned

    report.replace(django, setup=setup_on_scratch)
    report.replace(unittest.BaseTestSuite, __call__=call_with_reporting)


def run_entry_point(arguments: list[str]) -> None:
    """Run `arguments` as `python` would: a script, or `-m` and a module, then their arguments."""
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path.insert(0, str(Path.cwd()))
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        script = Path.cwd() / arguments[0]
        sys.argv = arguments
        sys.path[:0] = dict.fromkeys([str(script.parent), str(Path.cwd())])
        runpy.run_path(str(script), run_name="__main__")


def main() -> None:
    report.emit("start")
    attach_reporter()
    if probes.IS_INSTRUMENTED:
        probes.probe_unittest()
    failure = ""
    try:
        run_entry_point(sys.argv[1:])
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            failure = f"No test failed, but the test command raised {error!r}."
        raise
    finally:
        if state.is_complete:
            if failure and not state.has_failure:
                report.emit("unhandled", file="", message=failure)
            report.emit("end")


if __name__ == "__main__":
    main()
