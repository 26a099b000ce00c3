"""Executes a preflight under a lease, in a worker or in the `preflight` command."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError

from stories import criteria, repositories
from stories.checks.bindings.base import Binding
from stories.checks.jobs import Cancelled, CheckError, Job, UnknownRevision
from stories.checks.preflight.execution import fetch_head, run_preflight
from stories.checks.text import excerpt
from stories.models import Project
from stories.models.stories import State
from stories.trials.models import Trial
from stories.trials.shapes import STATUS_LABELS, PreflightCriterion
from stories.verification.leasing import Lease

MIN_PROGRESS_INTERVAL_SECONDS = 1
MAX_LABEL_CHARACTERS = 300

_LABEL_FORMATS = {
    "test": "{path}::{test_name}",
    "code": "{path} matches {pattern}",
    "route": "{method} {path}",
    "migration": "{table}.{column}",
    "command": "{run}",
}

logger = logging.getLogger(__name__)


def execute_preflight(
    trial_id: UUID, on_progress: Callable[[str], None] = lambda message: None
) -> None:
    if (lease := Lease.take(Trial, trial_id, related="project")) is None:
        return
    try:
        fields = _run_checks(lease, _build_progress_callback(lease, on_progress))
    except Cancelled:
        return
    except (CheckError, UnknownRevision) as error:
        fields = {"status": Trial.Status.ERROR, "outcome": excerpt(str(error))}
    except DatabaseError:
        # The lease expires, and the scheduler enqueues the preflight again.
        raise
    except Exception:
        logger.exception("Preflight %s failed", trial_id)
        message = "Internal server error. Ask the administrator to check the server log."
        fields = {"status": Trial.Status.ERROR, "outcome": message}
    lease.update(**fields, progress="", due_at=None)


def _build_progress_callback(
    lease: Lease[Trial], on_progress: Callable[[str], None]
) -> Callable[[str], None]:
    """Thousands of bindings may finish in seconds, so their counter is rate-limited."""
    last_sent_at = 0.0

    def send_progress(message: str) -> None:
        nonlocal last_sent_at
        is_recent = time.monotonic() - last_sent_at < MIN_PROGRESS_INTERVAL_SECONDS
        if not (is_recent and message.startswith("Checking binding")):
            last_sent_at = time.monotonic()
            lease.update(progress=message[:255])
            on_progress(message)

    return send_progress


def _run_checks(lease: Lease[Trial], on_progress: Callable[[str], None]) -> dict[str, Any]:
    """Return the fields of the finished row."""
    project = lease.row.project
    entries = list(_list_criteria(project))
    try:
        job = Job(
            workspace=repositories.workspace(project.tenant_id),
            repository=repositories.of(project),
            commit="",
            start_from=None,
            bindings={str(index): binding for index, (_, binding) in enumerate(entries)},
            runners=project.runners or None,
            is_cancelled=lease.is_lost,
            on_progress=on_progress,
        )
        commit = fetch_head(job)
    finally:
        # After the fetch, which may outlast the lease and therefore renews it.
        repositories.refresh(project, detect=True)
    preflight = run_preflight(replace(job, commit=commit))
    results = [
        {**criterion, **preflight.bindings[str(index)]}
        for index, (criterion, _) in enumerate(entries)
    ]
    summaries = [f"{suite['runner']}: {suite['summary']}." for suite in preflight.suites]
    return {
        "status": Trial.Status.DONE,
        "outcome": "\n".join(summaries)
        or "No test suite was found. Code and command bindings need none.",
        "commit_sha": commit,
        "suites": preflight.suites,
        "results": sorted(results, key=lambda result: [*STATUS_LABELS].index(result["status"])),
    }


def _list_criteria(project: Project) -> Iterator[tuple[PreflightCriterion, Binding]]:
    stories = project.stories.exclude(state=State.VERIFIED).order_by("sort_key", "number")
    for story_id, number, story_criteria in stories.values_list(
        "id", "number", "acceptance_criteria"
    ):
        for ac_id, binding in criteria.machine_bindings(story_criteria).items():
            label = _LABEL_FORMATS[binding["type"]].format_map(binding)
            criterion = PreflightCriterion(
                story_id=str(story_id),
                story_number=number,
                ac_id=ac_id,
                type=binding["type"],
                binding=label[:MAX_LABEL_CHARACTERS],
            )
            yield criterion, binding
