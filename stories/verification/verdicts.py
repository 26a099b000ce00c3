"""What a run means for its story. `_make_verified` is the only way in which one is verified."""

from typing import Any

from django.db.models import Q

from loopsite.database import rows
from loopsite.ledger.log import Log
from loopsite.tenants.actors import Actor
from stories import capabilities, readiness, transitions
from stories.models import Hold, State, Story
from stories.models.stories import UNCLAIMED
from stories.verification import judging, reassessment, receipt_facts
from stories.verification.models import Run


def settle(log: Log, run: Run) -> None:
    """Moves the story as far as the run, its reviews and its sign-offs allow. Safe to repeat."""
    if not is_deciding(run) or run.status not in (Run.Status.PASS, Run.Status.FAIL):
        return
    story, server = run.story, Actor.server(run.tenant_id)
    if log.tenant.halted_at:
        # The sweep comes back to it when the halt is cleared.
        run.due_at = log.now
        rows.update(run, "due_at")
    elif run.status == Run.Status.FAIL and run.purpose == Run.Purpose.BACKFILL:
        details = judging.why_failed(run)
        transitions.change(log, story, "backfill_failed", details=details, by=server, hold="")
    elif run.status == Run.Status.FAIL:
        transitions.reject(log, story, by=server, **judging.why_failed(run))
    elif run.purpose == Run.Purpose.BACKFILL:
        _make_verified(log, story, run)
    elif _is_ready_to_verify(run):
        reassessment.reassess_run(log, run)
        if _is_ready_to_verify(run):
            _make_verified(log, story, run)


def is_deciding(run: Run) -> bool:
    """Whether the story still stands where it stood when this run was asked for."""
    story = run.story
    if (run.round, run.terms_digest) != (story.round, story.terms_digest):
        return False
    if run.purpose == Run.Purpose.BACKFILL:
        return story.state in UNCLAIMED and story.hold == Hold.BACKFILL_REQUESTED
    return run.purpose == Run.Purpose.REPORT and story.state == State.REPORTED_DONE


def take_acknowledgements(run: Run) -> None:
    """Judges the run again, in memory, in the light of this round's reviews."""
    if run.status == Run.Status.NEEDS_REVIEW and run.purpose == Run.Purpose.REPORT:
        acknowledged = reassessment.list_acknowledged_flag_ids(reassessment.list_valid_reviews(run))
        judging.clear(run, acknowledged, by="reviewer")
        judging.rejudge(run)


def _is_ready_to_verify(run: Run) -> bool:
    story = run.story
    is_requested = story.verify_request or story.project.auto_verify
    return bool(run.status == Run.Status.PASS and story.reviewed_at and is_requested)


def _make_verified(log: Log, story: Story, run: Run) -> None:
    is_backfill = run.purpose == Run.Purpose.BACKFILL
    fields: dict[str, Any] = {"verified_at": log.now, "last_failure": None, **capabilities.NONE}
    # There is nothing to merge if it was on the target branch already, or has no commit.
    if is_backfill or not run.commit_sha:
        fields["landed_at"] = log.now
    if is_backfill:
        request = {name: value for name, value in (run.request or {}).items() if name != "actor"}
        backfill = request | {"backfilled_at": log.now.isoformat()}
        fields = transitions.END_OF_ROUND | fields | {"is_backfilled": True, "hold": ""}
        fields |= {"commit_sha": run.commit_sha, "reported_done_at": log.now}
        fields["metadata"] = story.metadata | {"backfill": backfill}
    transitions.change(
        log,
        story,
        "verified",
        story.backfill if is_backfill else story.verify,
        details=receipt_facts.build_receipt_facts(run),
        by=Actor.server(story.tenant_id),
        **fields,
    )
    readiness.refresh_dependents(story)
    if not Story.objects.filter(~Q(state=State.VERIFIED), epic=story.epic_id).exists():
        server = Actor.server(story.tenant_id)
        log.append("epic", story.epic_id, "completed", project_id=story.project_id, actor=server)
