"""A worker's side of a run."""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.utils import timezone

from loopsite.database import rows
from loopsite.ledger.log import writing
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import criteria, repositories
from stories.checks import engine
from stories.checks.jobs import Cancelled, CheckError, Job, Verdict
from stories.landing import stacked_runs
from stories.models import Story
from stories.models.stories import IN_PROGRESS
from stories.verification import judging, runs, verdicts
from stories.verification.leasing import Lease
from stories.verification.models import Run

FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=10)
# A check decides nothing, and its implementer can ask again.
MAX_CHECK_ATTEMPTS = 3
# With these no test ran, so none can be said to have failed.
NEVER_RAN = {"unknown_commit", "wrong_base", "cannot_be_set_up"}

logger = logging.getLogger(__name__)


def execute(run_id: UUID) -> None:
    if (lease := Lease.take(Run, run_id, started_at=timezone.now())) is None:
        return
    run = lease.row
    try:
        job = _job(lease)
        _finish(lease, job, stacked_runs.run(run.story, job))
    except Cancelled:
        pass
    except (CheckError, Refusal) as error:
        _fail_to_run(lease, str(error))
    except DatabaseError:
        # The lease will run out, and the sweep will hand the run to a worker again.
        raise
    except Exception:
        logger.exception("Run %s met a fault", run.id)
        _fail_to_run(lease, "The server met a fault of its own. Its host can find it in the log.")


def prepare(story_id: UUID) -> None:
    """Builds the environment and runs the base's tests while the agent codes."""
    claimed = Story.objects.filter(id=story_id, state__in=IN_PROGRESS).exclude(start_from="")
    if story := claimed.select_related("project").first():
        # Whatever goes wrong here goes wrong again in the run, which reports it.
        with suppress(CheckError, Refusal):
            engine.prepare(_job_for(story, stacked_runs.likely_base(story)))


def _job(lease: Lease[Run]) -> Job:
    run = lease.row
    # The operator may have changed the runners since the run was asked for.
    run.fingerprint = runs.fingerprint(run)
    failures = run.story.runs.filter(fingerprint=run.fingerprint, status=Run.Status.FAIL)
    return _job_for(
        run.story,
        run.commit_sha,
        approved=judging.approved_flags(run),
        failed_before=frozenset(
            result["ac_id"]
            for earlier in failures
            if not any(flag["kind"] in NEVER_RAN for flag in earlier.flags)
            for result in earlier.results
            if result["status"] == "fail"
        ),
        is_cancelled=lease.is_lost,
        on_progress=lambda step: lease.update(progress=step[:255]),
    )


def _job_for(story: Story, commit: str, **options: Any) -> Job:
    return Job(
        workspace=repositories.workspace(story.tenant_id),
        repository=repositories.of(story.project),
        commit=commit,
        start_from=story.start_from or None,
        bindings=criteria.machine_bindings(story.acceptance_criteria),
        runners=story.project.runners or None,
        may_change_tests=story.may_change_tests,
        **options,
    )


def _finish(lease: Lease[Run], job: Job, verdict: Verdict) -> None:
    if unanswered := set(job.bindings) - {result["ac_id"] for result in verdict.results}:
        raise CheckError(f"The checks gave no result for {', '.join(sorted(unanswered))}.")
    with writing(Actor.server(lease.row.tenant_id)) as log:
        if (run := lease.reload()) is None:
            return
        run.base, run.is_held, run.sandbox = verdict.base, verdict.held, job.workspace.sandbox
        run.fingerprint, run.error, run.progress, run.due_at = lease.row.fingerprint, "", "", None
        flags = [*verdict.flags, *verdict.approved_flags]
        judging.record(run, log.now, results=verdict.results, flags=flags)
        verdicts.take_acknowledgements(run)
        run.save()
        log.append(
            "story",
            run.story_id,
            "run_finished",
            project_id=run.story.project_id,
            metadata={
                **{n: getattr(run, n) for n in ("purpose", "status", "commit_sha", "sandbox")},
                "run_id": run.id,
                "results": {result["ac_id"]: result["status"] for result in run.results},
                "flags": [flag["id"] for flag in run.flags],
            },
        )
        verdicts.settle(log, run)


def _fail_to_run(lease: Lease[Run], cause: str) -> None:
    with writing(Actor.server(lease.row.tenant_id)) as log:
        if (run := lease.reload()) is None:
            return
        if run.error != cause:
            details = {"run_id": run.id, "error": cause}
            project_id = run.story.project_id
            log.append("story", run.story_id, "run_error", project_id=project_id, metadata=details)
        gives_up = run.purpose == Run.Purpose.CHECK and run.attempts >= MAX_CHECK_ATTEMPTS
        pause = min(FIRST_PAUSE * 2 ** min(run.attempts - 1, 10), LONGEST_PAUSE)
        run.status, run.error, run.progress = Run.Status.ERROR, cause, ""
        run.due_at = None if gives_up else log.now + pause
        rows.update(run, "status", "error", "progress", "due_at")
