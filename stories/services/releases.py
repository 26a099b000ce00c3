"""Letting go of a story, taking it away, and an operator's ways of putting it back in play."""

from uuid import UUID

from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role
from stories import readiness, separation, transitions
from stories.inputs import steps
from stories.models import Hold, State, Story
from stories.models.stories import HANDED_IN, IN_PROGRESS
from stories.turns import changing
from stories.verification import approvals, reassessment


def unclaim(actor: Actor, story_id: UUID, holder: steps.ByHolder) -> Story:
    actor.require_role(Role.AGENT, to="unclaim")
    with changing(actor, story_id) as (log, story):
        if story.state == State.CONTRACTED:
            message = f"Nobody has claimed story {story.number}."
            raise Refusal(403, "not_assignee", message, "Its contract lapses by itself.")
        separation.require_holder(actor, story, "unclaim", holder.claim_epoch)
        if story.state not in IN_PROGRESS:
            raise transitions.wrong_state(story, "unclaim")
        transitions.release(log, story, "unclaimed")
        return story


def force_unclaim(actor: Actor, story_id: UUID) -> Story:
    if not actor.operator_id:
        actor.require_role(Role.ORCHESTRATOR, to="force-unclaim")
    with changing(actor, story_id) as (log, story):
        if story.state == State.REPORTED_DONE and not actor.operator_id:
            # It counts as a rejection, or it would be a way to dodge verdicts for ever.
            transitions.release(log, story, "force_unclaimed", rejections=story.rejections + 1)
            transitions.park_if_rejected_too_often(log, story, "It was withdrawn unjudged.")
        elif story.state == State.VERIFIED:
            raise transitions.wrong_state(story, "force-unclaim")
        elif story.state != State.PENDING:
            transitions.release(log, story, "force_unclaimed")
        return story


def escalate(actor: Actor, story_id: UUID, escalation: steps.Escalation) -> Story:
    """The story cannot be done as written, so it waits for an operator."""
    actor.require_role(Role.AGENT, Role.ORCHESTRATOR, to="escalate")
    with changing(actor, story_id) as (log, story):
        if story.is_parked:
            return story
        if story.state in HANDED_IN or story.hold == Hold.BACKFILL_REQUESTED:
            raise transitions.wrong_state(story, "escalate")
        if story.state in IN_PROGRESS and actor.role == Role.AGENT:
            separation.require_holder(actor, story, "escalate", escalation.claim_epoch)
        reason = escalation.reason
        transitions.release(
            log,
            story,
            "escalated",
            details={"reason": reason},
            hold=Hold.ESCALATED,
            hold_reason=reason,
        )
        return story


def unpark(actor: Actor, story_id: UUID, *, note: str = "") -> Story:
    """Gives a parked story back to the agents, who are shown the note."""
    actor.require_operator(to="unpark a story")
    with changing(actor, story_id) as (log, story):
        if not story.is_parked:
            raise transitions.wrong_state(story, "unpark")
        failure = story.last_failure
        if note:
            failure = {"reason": story.hold_reason, **(failure or {}), "operator_note": note}
        transitions.release(
            log,
            story,
            "unparked",
            details={"note": note},
            hold="",
            hold_reason="",
            rejections=0,
            last_failure=failure,
        )
        return story


def reopen(actor: Actor, story_id: UUID, *, reason: str) -> Story:
    actor.require_operator(to="reopen a verified story")
    with changing(actor, story_id) as (log, story):
        transitions.require_possible(story, story.reopen)
        withdrawn_flag_ids = approvals.withdraw_approvals(log, story)
        transitions.change(
            log,
            story,
            "reopened",
            story.reopen,
            details={"reason": reason, "withdrawn_flags": withdrawn_flag_ids},
            **transitions.END_OF_ROUND,
            # So that nothing which counted before can count again.
            round=story.round + 1,
            start_from="",
            verified_at=None,
            landed_at=None,
            is_backfilled=False,
            rejections=0,
            last_failure={"reason": f"An operator reopened it: {reason}"},
        )
        readiness.refresh_dependents(story)
        if withdrawn_flag_ids:
            reassessment.reassess_reported_stories(log, project=story.project_id)
        return story
