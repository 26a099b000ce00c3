"""Every test of that name in that file ran, and reported a pass of its own."""

import difflib
from typing import Any

from stories.checks import fields
from stories.checks.bindings.base import Binding, BindingType, Outcome
from stories.checks.reports import Key, Report
from stories.checks.text import listing
from stories.checks.trees import Tree

_VERBS = {
    "failed": "failed",
    "skipped": "was skipped",
    "deselected": "was deselected",
    "expected to fail": "is marked as expected to fail",
}


def read(raw: Binding) -> dict[str, Any]:
    path = fields.file(raw.get("path"), "path", example="tests/test_cart.py")
    if "::" in path:
        raise ValueError('"path" names only the file. Put what follows "::" in "test_name".')
    name = fields.text(raw.get("test_name"), "test_name", example="test_total")
    return {"path": path, "test_name": name.strip().removeprefix(f"{path}::")}


def judge(report: Report, tree: Tree, binding: Binding, base: Report | None = None) -> Outcome:
    """With a `base` report, a case may be skipped if another passes, unless it failed there."""
    path, name = binding["path"], binding["test_name"]
    if path not in tree:
        return Outcome(False, f"{path} is not in the commit.")
    if not (tests := report.named(path, name)):
        return Outcome(False, f"{path}::{name} did not run. {_why_missing(report, path, name)}")
    may_skip = base is not None and report.passes(path, name)
    if problems := [
        f"{key} {_VERBS[test.outcome]}.\n{test.message}".strip()
        for key, test in tests.items()
        if not test.passed and not (may_skip and _was_not_failing(base, key))
    ]:
        return Outcome(False, listing(problems, 3))
    if not report.finished:
        # Other cases of the same test may never have had their turn.
        return Outcome(False, report.why_unfinished())
    return Outcome(True, listing([f"{key} {test.outcome}" for key, test in tests.items()]))


def _was_not_failing(base: Report | None, key: Key) -> bool:
    base_test = base and base.tests.get(key)
    return not base_test or base_test.outcome in ("passed", "skipped")


def _why_missing(report: Report, path: str, name: str) -> str:
    if error := report.error_in(path) or report.get_skip_reason(path):
        return f"Its file was skipped or could not be loaded:\n{error}"
    if not report.finished:
        return report.why_unfinished()
    names = sorted({key.names[-1] for key in report.tests if key.file in (path, "")})
    if closest := difflib.get_close_matches(name, names[:2000], n=3, cutoff=0):
        return f"The file has no test of that name. The closest: {', '.join(closest)}."
    return "The runner found no tests in that file."


TYPE = BindingType(fields=("path", "test_name"), read=read)
