"""A preflight as the API, the command and the dashboard present it."""

from collections import Counter
from datetime import datetime
from typing import TypedDict
from uuid import UUID

from stories.checks.preflight.results import BindingResult, SuiteResult
from stories.trials.models import Trial

# In the order in which results are listed.
STATUS_LABELS = {
    "cannot_run": "cannot run",
    "already_true": "already true",
    "fails_as_expected": "fails as expected",
}


class PreflightCriterion(TypedDict):
    story_id: str
    story_number: str
    ac_id: str
    type: str
    binding: str


class PreflightResult(PreflightCriterion, BindingResult):
    pass


class Preflight(TypedDict):
    id: UUID
    project_id: UUID
    status: str
    progress: str
    requested_at: datetime
    commit_sha: str | None
    # Whether it is done, and every suite and binding can run.
    can_run: bool
    # The error message, or one line for each suite.
    summary: str
    # The number of results of each status.
    counts: dict[str, int]
    suites: list[SuiteResult]
    results: list[PreflightResult]


def serialize_preflight(trial: Trial) -> Preflight:
    counts = Counter(result["status"] for result in trial.results)
    return {
        "id": trial.id,
        "project_id": trial.project_id,
        "status": trial.status,
        "progress": trial.progress,
        "requested_at": trial.inserted_at,
        "commit_sha": trial.commit_sha or None,
        "can_run": trial.status == Trial.Status.DONE
        and all(one["status"] != "cannot_run" for one in (*trial.suites, *trial.results)),
        "summary": trial.outcome,
        "counts": {status: counts[status] for status in STATUS_LABELS},
        "suites": trial.suites,
        "results": trial.results,
    }


def describe_counts(preflight: Preflight) -> str:
    counts = preflight["counts"].items()
    return ", ".join(f"{STATUS_LABELS[status]}: {count:,}" for status, count in counts)
