"""Loopsite's verdict on each commit and on its broken copy, from `loopsite try`."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict

from scripts.replay.changes import list_changes
from scripts.replay.criteria import Story, build_story
from scripts.replay.projects import Project
from scripts.replay.reference import Reference, read_reference
from scripts.replay.storage import read_result, try_lock, write_result

ROOT = Path(__file__).parents[2]

type Outcome = Literal["passed", "reviewer", "operator", "failed", "error"]


class Verdict(TypedDict):
    outcome: Outcome
    # The kinds of the findings, besides the approved `new_dependency` ones.
    findings: list[str]
    approved_count: int
    seconds: float
    evidence: str
    arguments: list[str]


@dataclass(frozen=True)
class Case:
    """A commit to judge: one of the project's own, or the broken copy of `original_commit`."""

    project: Project
    commit: str
    original_commit: str
    base: str
    reference: Reference

    @property
    def is_broken(self) -> bool:
        return self.commit != self.original_commit

    @property
    def name(self) -> str:
        return self.original_commit[:10] + (" (broken)" if self.is_broken else "")

    def get_verdict_path(self, label: str) -> Path:
        return self.project.get_result_path(f"verdicts/{label}", self.commit)

    def read_verdict(self, label: str) -> Verdict | None:
        verdict: Verdict | None = read_result(self.get_verdict_path(label))
        return verdict

    def agrees_with(self, verdict: Verdict) -> bool:
        if self.is_broken or self.reference["expected"] == "fail":
            return verdict["outcome"] == "failed"
        return verdict["outcome"] not in ("failed", "error")


def list_cases(project: Project) -> Iterator[Case]:
    """The cases whose expected verdict is known, oldest first."""
    for commit, base in reversed(project.list_commits()):
        reference = read_reference(project, commit)
        if reference and reference["expected"] != "unknown":
            yield Case(project, commit, commit, base, reference)
            if broken := reference["broken"]:
                yield Case(project, broken["commit"], commit, base, reference)


def run_verdicts(project: Project, label: str, *, retry: bool, with_runners: bool) -> Iterator[str]:
    """Judge the cases that have no verdict under `label`, and yield a line of progress for each.

    With `retry`, also judge again those that disagreed or went to an operator.
    """
    for case in list_cases(project):
        with try_lock(case.get_verdict_path(label)) as is_locked:
            stored = case.read_verdict(label)
            is_settled = stored and case.agrees_with(stored) and stored["outcome"] != "operator"
            if not is_locked or is_settled or (stored and not retry):
                continue
            changes = list_changes(project, case.base, case.original_commit)
            story = build_story(changes, project.unbound_tests)
            verdict = _judge_case(case, story, with_runners=with_runners)
            write_result(case.get_verdict_path(label), verdict)
        disagreement = "" if case.agrees_with(verdict) else ", a disagreement"
        yield f"{case.name} {verdict['outcome']} in {verdict['seconds']:.0f} s{disagreement}"


def _judge_case(case: Case, story: Story, *, with_runners: bool) -> Verdict:
    project = case.project
    arguments = [str(project.clone), f"--commit={case.commit}", f"--base={case.base}"]
    arguments += [f"--binding={json.dumps(binding)}" for binding in story.bindings]
    arguments += [f"--may-change-tests={path}" for path in story.may_change_tests]
    if with_runners and project.runners:
        arguments.append(f"--runners={json.dumps(project.runners)}")
    approved: set[str] = set()
    while True:
        started = time.monotonic()
        approvals = [f"--approve={flag_id}" for flag_id in sorted(approved)]
        process = subprocess.run(
            [sys.executable, ROOT / "manage.py", "try", "--json", *arguments, *approvals],
            env={"LOOPSITE_HOME": str(project.state_directory / ".home")} | os.environ,
            capture_output=True,
            text=True,
            check=False,
        )
        response = json.loads(process.stdout) if process.stdout else None
        flags = response["flags"] if response else []
        new_dependencies = {flag["id"] for flag in flags if flag["kind"] == "new_dependency"}
        if new_dependencies <= approved:
            return Verdict(
                outcome=_classify_verdict(response) if response else "error",
                findings=[f"{flag['kind']} ({flag['level']})" for flag in flags],
                approved_count=len(approved),
                seconds=time.monotonic() - started,
                evidence=_format_evidence(response) if response else process.stderr.strip(),
                arguments=[*arguments, *approvals],
            )
        approved |= new_dependencies


def _classify_verdict(response: dict[str, Any]) -> Outcome:
    if response["status"] != "needs_review":
        return "passed" if response["status"] == "pass" else "failed"
    return (
        "reviewer" if {flag["level"] for flag in response["flags"]} == {"reviewer"} else "operator"
    )


def _format_evidence(response: dict[str, Any]) -> str:
    parts = [
        f"{r['status']}: {r['evidence']}" for r in response["results"] if r["status"] != "pass"
    ]
    parts += [
        f"{f['kind']} ({f['level']}): {f['message']}\n{f['lines']}" for f in response["flags"]
    ]
    return "\n".join(part.strip() for part in parts) or "Every criterion passed, with no finding."
