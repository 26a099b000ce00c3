"""Nobody approves their own work. Whoever made a key has seen it, so a lineage counts as one."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet

from loopsite.database import rows
from loopsite.ledger.log import Log
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import transitions
from stories.models import Claim, Story, Submission, SubmittedChange
from stories.models.custody import Act


class SelfApproval(Refusal):
    def __init__(self, story: Story, step: str, cause: str) -> None:
        super().__init__(
            409,
            f"self_{step}_blocked",
            f"{cause} story {story.number}, so you may not {step} it.",
            "Leave this step to an agent whose key an operator made separately.",
            page="dispatch-lineage",
        )
        self.story = story


def act_of(log: Log, actor: Actor) -> dict[str, Any]:
    """The fields by which a Claim or a Review names who made it."""
    return {
        "tenant_id": actor.tenant_id,
        "agent_id": actor.agent_id,
        "key_id": actor.key_id,
        "root_id": actor.root_id,
        "actor": actor.describe(),
        "inserted_at": log.now,
    }


def claims_on(story: Story) -> list[Claim]:
    return rows.select(Claim, story_id=story.id)


def list_implementers(story: Story) -> list[Act]:
    """Return the claims on `story`, and other stories' submissions of a commit under review."""
    implementers: list[Act] = [*claims_on(story)]
    if story.commit_sha:
        overlapping = find_overlapping_submissions(story.id, story.commit_sha)
        implementers += overlapping.filter(tenant=story.tenant_id).exclude(story_id=story.id)
    return implementers


def find_overlapping_submissions(
    story_id: UUID | OuterRef, commit_sha: str | OuterRef
) -> QuerySet[Submission]:
    """Return the submissions that share a change with that of `commit_sha` on `story_id`."""
    changes = SubmittedChange.objects.filter(
        submission__story_id=story_id, submission__commit_sha=commit_sha
    )
    return Submission.objects.filter(changes__change_id__in=changes.values("change_id")).distinct()


def require_other_agent(actor: Actor, story: Story, claims: Sequence[Act], step: str) -> None:
    agents = {identity.agent_id for identity in actor.identities}
    if own := next((claim for claim in claims if claim.agent_id in agents), None):
        raise SelfApproval(story, step, f"You {_describe_act(own)}")


def require_independent(log: Log, story: Story, claims: Sequence[Act], step: str) -> bool:
    """Another agent and another root. True if it passed only as a sibling dispatch."""
    require_other_agent(log.actor, story, claims, step)
    kin = [(me, c) for me in log.actor.identities for c in claims if c.root_id == me.root_id]
    allows_siblings = log.tenant.settings["allow_sibling_review"]
    if kin and not (allows_siblings and all(_are_siblings(me, claim) for me, claim in kin)):
        raise SelfApproval(story, step, f"A key of your own lineage {_describe_act(kin[0][1])}")
    return bool(kin)


def is_holder(actor: Actor, story: Story) -> bool:
    """The same agent under the same root, so that a rotated or re-dispatched key carries on."""
    if not story.holder_id or (actor.agent_id, actor.root_id) != (
        story.holder_id,
        story.holder_root_id,
    ):
        return False
    if actor.key_id == story.holder_key_id or not actor.dispatch_id:
        return True
    return all(claim.key_id != actor.key_id for claim in claims_on(story))


def require_holder(actor: Actor, story: Story, step: str, claim_epoch: int | None = None) -> None:
    if is_holder(actor, story) and claim_epoch in (None, story.round):
        return
    if not story.holder_id:
        raise transitions.wrong_state(story, step)
    if any(claim.agent_id == actor.agent_id for claim in claims_on(story)):
        message = f"Your claim on story {story.number} has ended, and it has been taken again."
    else:
        message = f"Story {story.number} is not assigned to you."
    raise Refusal(403, "not_assignee", message, "Stop, and take another story.", page="stories")


def _describe_act(act: Act) -> str:
    return "claimed" if isinstance(act, Claim) else "handed in a commit that is now part of"


def _are_siblings(actor: Actor, claim: Act) -> bool:
    """Two dispatches, of which neither made the other."""
    theirs = [UUID(key_id) for key_id in claim.actor["lineage"]]
    both_dispatched = actor.dispatch_id is not None and len(theirs) > 1
    return both_dispatched and actor.key_id not in theirs and claim.key_id not in actor.lineage
