"""Changing a story and saying so in the log, inside a service's transaction."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django_fsm import can_proceed

from loopsite.database import rows
from loopsite.ledger.log import Log
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import capabilities, next_actions
from stories.models import Hold, State, Story
from stories.verification import cancellation

MAX_REJECTIONS = 3

type Transition = Callable[[], None]

NO_REVIEW_LEASE: dict[str, Any] = {"reviewer_agent_id": None, "review_lease_expires_at": None}
END_OF_ROUND: dict[str, Any] = {
    "commit_sha": "",
    **dict.fromkeys(["holder_id", "holder_root_id", "holder_key_id", "lease_expires_at"]),
    **dict.fromkeys(["reported_by_agent_id", "verifier_root_id", "verify_request"]),
    **dict.fromkeys(["assigned_at", "review_requested_at", "reported_done_at", "reviewed_at"]),
    **NO_REVIEW_LEASE,
    **capabilities.NONE,
}


def change(
    log: Log,
    story: Story,
    action: str,
    transition: Transition | None = None,
    *,
    details: Mapping[str, Any] | None = None,
    by: Actor | None = None,
    **fields: Any,
) -> None:
    """Takes the transition, if any, saves the fields, and logs it all as one entry."""
    old = _standing(story)
    if transition:
        transition()
    for name, value in fields.items():
        setattr(story, name, value)
    rows.update(story, "updated_at", *fields, *(["state"] if transition else []))
    new = _standing(story) | {"epic_id": story.epic_id, "agent_id": story.holder_id}
    log.append(
        "story",
        story.id,
        action,
        project_id=story.project_id,
        old=old,
        new=new,
        metadata=details,
        actor=by,
    )


def release(
    log: Log,
    story: Story,
    action: str,
    *,
    details: Mapping[str, Any] | None = None,
    by: Actor | None = None,
    **fields: Any,
) -> None:
    """Ends the round, and puts the story back among the pending ones."""
    cancellation.cancel_open_runs(story, because="the story went back to pending")
    transition = None if story.state == State.PENDING else story.release
    hold = {"hold": ""} if story.hold == Hold.BACKFILL_REQUESTED else {}
    change(log, story, action, transition, details=details, by=by, **END_OF_ROUND | hold | fields)


def reject(
    log: Log, story: Story, reason: str, *, by: Actor | None = None, **evidence: Any
) -> None:
    """`evidence` is kept with the reason, for the next implementer to read."""
    failure = {"reason": reason, "round": story.round, "commit_sha": story.commit_sha, **evidence}
    cancellation.cancel_open_runs(story, because="the story was rejected")
    change(
        log,
        story,
        "rejected",
        story.reject,
        details=failure,
        by=by,
        rejected_at=log.now,
        rejections=story.rejections + 1,
        last_failure=failure,
        **NO_REVIEW_LEASE,
        **capabilities.NONE,
    )
    if log.tenant.settings["auto_reset_on_rejection"]:
        release(log, story, "auto_reset", by=Actor.server(story.tenant_id))
    park_if_rejected_too_often(log, story, reason)


def park_if_rejected_too_often(log: Log, story: Story, reason: str) -> None:
    if story.rejections >= MAX_REJECTIONS:
        server = Actor.server(story.tenant_id)
        why = f"Rejected {story.rejections} times. The last time: {reason}"
        hold = Hold.REJECTED_TOO_OFTEN
        change(log, story, "parked", details={"reason": why}, by=server, hold=hold, hold_reason=why)


def lease_end(log: Log) -> datetime:
    return log.now + timedelta(seconds=log.tenant.settings["lease_seconds"])


def renewal(log: Log, story: Story) -> dict[str, Any]:
    """The fields that renew the holder's lease, unless it rests while others have the story."""
    return {"lease_expires_at": lease_end(log)} if story.lease_expires_at else {}


def require_possible(story: Story, transition: Transition) -> None:
    if not can_proceed(transition):
        raise wrong_state(story, transition.__name__)


def require_commit(story: Story, named: str | None) -> None:
    # A project with no repository pins no commit, whichever commit its callers name.
    if named and not story.commit_sha.startswith(named) and story.project.repo_url:
        raise Refusal(
            409,
            "stale_commit",
            f"The commit that was handed in is {story.commit_sha or 'unknown'}, not {named}.",
            "Look at that commit, and name it instead.",
            context={"commit_sha": story.commit_sha},
            page="verify-story",
        )


def require_round(story: Story, claim_epoch: int | None) -> None:
    if claim_epoch not in (None, story.round):
        raise Refusal(
            409,
            "stale_commit",
            f"Story {story.number} was handed in again: it is in round {story.round}, "
            f"not {claim_epoch}.",
            "Read the story again, and review its current commit.",
            context={"commit_sha": story.commit_sha},
            page="verify-story",
        )


def wrong_state(story: Story, attempted: str, *, status: int = 409) -> Refusal:
    """Says where things stand, for a caller that is late or is repeating itself."""
    message = f"Story {story.number} is {story.state}, which does not allow {attempted}."
    context: dict[str, Any] = {
        "current_agent_status": story.agent_status,
        "current_verified_status": story.verified_status,
        "attempted_action": attempted,
        "assigned_agent_id": story.holder_id if story.assigned_at else None,
    }
    if story.rejected_at:
        message += f" It was rejected: {(story.last_failure or {})['reason'].rstrip('.')}."
        context["last_failure"] = story.last_failure
    next_step = next_actions.in_words(story)
    return Refusal(
        status, "invalid_transition", message, next_step, context=context, page="verify-story"
    )


def _standing(story: Story) -> dict[str, Any]:
    return {
        "state": story.state,
        "agent_status": story.agent_status,
        "verified_status": story.verified_status,
        "round": story.round,
        "commit_sha": story.commit_sha,
    }
