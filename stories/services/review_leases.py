"""Review leases, which keep a reported story out of other reviewers' queues for a limited time."""

from uuid import UUID

from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import commit_views, separation, transitions
from stories.inputs import steps
from stories.models import State, Story
from stories.services.reviews import REVIEWERS
from stories.turns import changing


def claim_review(
    actor: Actor, story_id: UUID, claim: steps.ReviewClaim, *, is_lease_required: bool = True
) -> Story:
    """Take or renew the review lease, and bind the actor's next decision to the reported commit.

    If `is_lease_required` is false, another agent's lease is left in place and is no error.
    """
    with changing(actor, story_id) as (log, story):
        separation.require_independent(log, story, separation.list_implementers(story), "review")
        actor.require_role(*REVIEWERS, to="review")
        if story.state != State.REPORTED_DONE:
            raise transitions.wrong_state(story, "claim-review")
        transitions.require_commit(story, claim.commit_sha)
        transitions.require_round(story, claim.claim_epoch)
        expires_at = story.review_lease_expires_at
        is_own = story.reviewer_agent_id == actor.agent_id
        if is_own or expires_at is None or expires_at <= log.now:
            transitions.change(
                log,
                story,
                "lease_renewed" if is_own else "review_claimed",
                reviewer_agent_id=actor.agent_id,
                review_lease_expires_at=transitions.lease_end(log),
            )
        elif is_lease_required:
            raise Refusal(
                409,
                "review_in_progress",
                f"Another agent holds the review lease of story {story.number} "
                f"until {expires_at:%FT%TZ}.",
                "Review another story.",
                page="verify-story",
            )
        commit_views.record_review_start(actor, story, log.now)
        return story


def unclaim_review(actor: Actor, story_id: UUID) -> Story:
    """Release the review lease, if `actor` holds it."""
    actor.require_role(*REVIEWERS, to="review")
    with changing(actor, story_id) as (log, story):
        if story.reviewer_agent_id == actor.agent_id:
            transitions.change(log, story, "review_unclaimed", **transitions.NO_REVIEW_LEASE)
        return story
