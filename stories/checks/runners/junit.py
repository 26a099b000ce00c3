"""Any other runner: the operator's command, which writes JUnit XML to $JUNIT_XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from stories.checks.reports import Event
from stories.checks.runners.base import Invocation, Runner, RunnerType
from stories.checks.sandbox import Box
from stories.checks.trees import Tree, join

MAX_REPORT_FILES = 5000


def command(invocation: Invocation) -> list[str]:
    box, runner = invocation.sandbox, invocation.runner
    return ["env", f"JUNIT_XML={box.path('out/junit')}", "sh", "-c", runner.command]


def report(box: Box, runner: Runner, tree: Tree) -> Iterator[Event]:
    from defusedxml import ElementTree

    # Maven and Gradle write a folder of reports.
    several = sorted((box.folder / "out/junit").glob("*.xml"))[:MAX_REPORT_FILES]
    names = [f"out/junit/{path.name}" for path in several] or ["out/junit"]
    modules = {
        path.rpartition(".")[0].rpartition("/")[2]: path for path in tree.under(runner.folder)
    }
    for name in names:
        try:
            cases = ElementTree.fromstring(box.read(name)).iter("testcase")
        except ParseError, ValueError, LookupError:
            return
        yield from (_event(case, _file(case, box, runner, tree, modules)) for case in cases)
    yield {"event": "end"}


def _file(case: Element, box: Box, runner: Runner, tree: Tree, modules: dict[str, str]) -> str:
    """Empty where the report does not say, as for Go and Rust: the test's name then decides."""
    group = case.get("classname", "")
    for given in (case.get("file", ""), group):
        path = join(runner.folder, given).removeprefix(f"{box.path('project')}/")
        if path in tree:
            return path
    parts = re.split(r"[.$]", group)
    for end in range(len(parts), 1, -1):
        path = modules.get(parts[end - 1], "")
        if f"/{path.rpartition('.')[0]}".endswith("/" + "/".join(parts[:end])):
            return path
    return ""


def _event(case: Element, file: str) -> Event:
    problems = [child for child in case if child.tag in ("failure", "error")]
    skips = case.findall("skipped")
    unrun = skips or case.get("status") in ("notrun", "disabled", "skipped")
    name, parameters = re.findall(r"(?s)^(.[^\[(/]*|)(.*)", case.get("name", ""))[0]
    return {
        "event": "test",
        "file": file,
        "names": [*filter(None, [case.get("classname")]), *name.strip().split("::")],
        "case": name[len(name.rstrip()) :] + parameters,
        "outcome": "failed" if problems else "skipped" if unrun else "passed",
        "message": "\n".join(f"{p.get('message', '')}\n{p.text or ''}" for p in problems + skips),
        "retried": any(child.tag.startswith("flaky") for child in case),
    }


TYPE = RunnerType(language="", command=command, report=report)
