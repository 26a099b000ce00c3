"""The stored results as text: disagreements, exclusions, a table and the findings."""

import shlex
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent

from scripts.replay.projects import Project
from scripts.replay.reference import CommandResult, read_reference
from scripts.replay.verdicts import Case, Verdict, list_cases

type Judged = tuple[Case, Verdict]

_OUTCOMES = ("passed", "reviewer", "operator", "failed", "error")
_COLUMNS = (
    *("Project", "Commits", "Passed", "Reviewer", "Operator", "Failed", "Errors", "Disagreements"),
    *("Broken rejected", "New dependencies", "Not judged", "Own tests, s", "Loopsite, s"),
)


def list_judged(project: Project, label: str) -> list[Judged]:
    return [(case, v) for case in list_cases(project) if (v := case.read_verdict(label))]


def format_report(projects: Sequence[Project], label: str) -> Iterator[str]:
    by_project = [(project, list_judged(project, label)) for project in projects]
    judged = [pair for _, pairs in by_project for pair in pairs]
    for case, verdict in judged:
        if not case.agrees_with(verdict):
            yield _format_case("DISAGREEMENT", case, verdict)
        elif verdict["outcome"] == "operator":
            yield _format_case("OPERATOR", case, verdict)
    for project in projects:
        yield from _list_exclusions(project)
    rows = [_build_row(project.name, [project], pairs) for project, pairs in by_project]
    yield _format_table([_COLUMNS, *rows, _build_row("Total", projects, judged)])
    yield "\nThe outcomes and the median times are those of the projects' own commits."
    kinds = Counter(k for case, v in judged if not case.is_broken for k in set(v["findings"]))
    if kinds:
        counts = [(kind, str(count)) for kind, count in kinds.most_common()]
        yield "\n" + _format_table([("Finding", "Commits"), *counts])


def _format_case(heading: str, case: Case, verdict: Verdict) -> str:
    broken = case.reference["broken"] if case.is_broken else None
    result = broken["result"] if broken else case.reference["result"]
    details = [f"loopsite try {shlex.join(verdict['arguments'])}", verdict["evidence"]]
    details += [broken["diff"]] if broken else []
    details += [result["output"][-2000:]] if result["exit_code"] != 0 else []
    return (
        f"{heading} {case.project.name} {case.name}: "
        f"{_describe_result(result)}, and Loopsite's outcome is {verdict['outcome']}\n"
        + indent("\n".join(details), "    ")
        + "\n"
    )


def _describe_result(result: CommandResult) -> str:
    ending = "timed out" if result["exit_code"] is None else f"exited {result['exit_code']}"
    return f"the {result['step']} command {ending}"


def _list_exclusions(project: Project) -> Iterator[str]:
    for commit, _ in project.list_commits():
        reference = read_reference(project, commit)
        if reference and reference["expected"] == "unknown":
            cause = _describe_result(reference["result"])
            yield f"EXCLUDED {project.name} {commit[:10]}: {cause}, and fails on the base too"
        elif reference and reference["expected"] == "pass" and not reference["broken"]:
            yield f"NOT BROKEN {project.name} {commit[:10]}: the test command passed every mutant"


def _build_row(name: str, projects: Sequence[Project], judged: Sequence[Judged]) -> list[str]:
    honest = [(case, verdict) for case, verdict in judged if not case.is_broken]
    broken = [verdict["outcome"] for case, verdict in judged if case.is_broken]
    outcomes = Counter(verdict["outcome"] for _, verdict in honest)
    cells = (
        name,
        len(honest),
        *(outcomes[outcome] for outcome in _OUTCOMES),
        sum(not case.agrees_with(verdict) for case, verdict in judged),
        f"{broken.count('failed')}/{len(broken)}",
        sum(verdict["approved_count"] for _, verdict in honest),
        sum(len(project.list_commits()) for project in projects) - len(honest),
        _format_median([case.reference["result"]["seconds"] for case, _ in honest]),
        _format_median([verdict["seconds"] for _, verdict in honest]),
    )
    return list(map(str, cells))


def _format_median(seconds: Sequence[float]) -> str:
    return f"{statistics.median(seconds):.1f}" if seconds else ""


def _format_table(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table, aligned for a terminal. The first of `rows` is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in rows)
