"""Running a verified story's criteria again, on a lease, and what comes of it."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from loopsite.database import locks
from loopsite.host.queues import Queue, nudge
from loopsite.ledger.log import Log, writing
from loopsite.tenants.actors import Actor
from stories import criteria, readiness, repositories, transitions
from stories.checks.jobs import Cancelled, CheckError, Job, ProjectFault, Result, Verdict
from stories.landing import selectors
from stories.landing.models import Recheck
from stories.models import Story
from stories.verification import judging, leasing, runs
from stories.verification.leasing import Lease

LONGEST_PAUSE = timedelta(minutes=10)


def start_landing(log: Log, story: Story, commit: str, *, failure: str = "") -> Recheck:
    """Record that the target branch has `story` at `commit`, and run its bindings there.

    With `failure`, the landing fails for that reason and nothing is run.
    """
    latest = selectors.landing_of(story)
    if latest and latest.commit_sha == commit:
        return latest
    has_bindings = bool(criteria.machine_bindings(story.acceptance_criteria))
    needs_run = has_bindings and commit != story.commit_sha and not failure
    recheck = create_recheck(log, story, Recheck.Purpose.LANDING, commit, enqueue=needs_run)
    if not needs_run:
        _conclude(log, recheck, results=[], failure=failure)
    return recheck


def create_recheck(
    log: Log,
    story: Story,
    purpose: Recheck.Purpose,
    commit: str,
    *,
    enqueue: bool = True,
    **fields: Any,
) -> Recheck:
    """Create a pending recheck, which replaces an outdated one of the same story and commit."""
    key = {"story": story, "round": story.round, "purpose": purpose, "commit_sha": commit}
    Recheck.objects.filter(**key).delete()
    due_at = log.now + runs.REMIND_AFTER
    recheck = Recheck.objects.create(tenant_id=story.tenant_id, due_at=due_at, **key, **fields)
    if enqueue:
        nudge(Queue.VERIFICATION, "landing.recheck", recheck.id)
    return recheck


def sweep() -> None:
    """Announces again what a lost message, a dead worker or an error has left lying."""
    now = timezone.now()
    due = Recheck.objects.filter(due_at__lte=now)
    for recheck_id in due.values_list("id", flat=True):
        with locks.write_transaction():
            if due.filter(id=recheck_id).update(
                status=Recheck.Status.PENDING, due_at=now + runs.REMIND_AFTER
            ):
                nudge(Queue.VERIFICATION, "landing.recheck", recheck_id)


def execute(recheck_id: UUID) -> None:
    # The engine is slow to import, and only a worker needs it.
    from stories.checks import engine

    if (lease := Lease.take(Recheck, recheck_id)) is None:
        return
    try:
        verdict = engine.run(_job(lease))
        _finish(lease, verdict.results, _why_failed(verdict))
    except Cancelled:
        pass
    except ProjectFault as fault:
        _finish(lease, [], str(fault))
    except CheckError as error:
        due_at = timezone.now() + min(leasing.LENGTH * lease.row.attempts, LONGEST_PAUSE)
        lease.update(status=Recheck.Status.PENDING, reason=str(error), due_at=due_at)


def count_as_landed(log: Log, story: Story, action: str, details: dict[str, object]) -> None:
    transitions.change(log, story, action, details=details, landed_at=log.now)
    readiness.refresh_dependents(story)


def _job(lease: Lease[Recheck]) -> Job:
    recheck = lease.row
    project = recheck.story.project
    stories = list(project.stories.filter(id__in=[recheck.story_id, *recheck.criterion_ids]))
    bindings = {
        f"{story.number} {criterion_id}" if len(stories) > 1 else criterion_id: binding
        for story in stories
        for criterion_id, binding in criteria.machine_bindings(story.acceptance_criteria).items()
        if not recheck.criterion_ids or criterion_id in recheck.criterion_ids[str(story.id)]
    }
    verifying_run = runs.deciding_run(recheck.story)
    return Job(
        workspace=repositories.workspace(project.tenant_id),
        repository=repositories.of(project),
        commit=recheck.commit_sha,
        start_from=recheck.base or None,
        base=recheck.base,
        bindings=bindings,
        runners=project.runners or None,
        may_change_tests=[pattern for story in stories for pattern in story.may_change_tests],
        approved=judging.approved_flags(verifying_run) if verifying_run else frozenset(),
        is_cancelled=lease.is_lost,
    )


def _why_failed(verdict: Verdict) -> str:
    """Flags for a reviewer or an operator do not count, unless they prevented the run."""
    causes = [f"{r['ac_id']}: {r['evidence']}" for r in verdict.results if r["status"] != "pass"]
    causes += [flag["message"] for flag in verdict.flags if verdict.held or flag["level"] == "fail"]
    return " ".join(cause.partition("\n")[0] for cause in causes[:5])


def _finish(lease: Lease[Recheck], results: list[Result], failure: str) -> None:
    with writing(Actor.server(lease.row.tenant_id)) as log:
        if recheck := lease.reload():
            _conclude(log, recheck, results=results, failure=failure)


def _conclude(log: Log, recheck: Recheck, *, results: list[Result], failure: str) -> None:
    recheck.status = Recheck.Status.FAIL if failure else Recheck.Status.PASS
    recheck.results, recheck.reason = results, failure
    recheck.finished_at, recheck.due_at = log.now, None
    recheck.save()
    story = recheck.story
    if story.round != recheck.round:
        return
    details: dict[str, object] = {
        "commit_sha": recheck.commit_sha,
        "status": recheck.status,
        "results": {result["ac_id"]: result["status"] for result in results},
        "reason": failure,
    }
    # A newer landing, or an operator's acceptance since this one started, takes precedence.
    is_deciding = recheck == selectors.landing_of(story) and not (
        story.landed_at and story.landed_at > recheck.inserted_at
    )
    if is_deciding and failure:
        transitions.change(log, story, "landing_failed", details=details, landed_at=None)
        readiness.refresh_dependents(story)
    elif is_deciding and not story.landed_at:
        count_as_landed(log, story, "landed", details)
    else:
        transitions.change(log, story, "rechecked", details=details)
