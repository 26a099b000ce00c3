from typing import Literal, TypedDict, cast
from uuid import UUID

from loopsite import links
from loopsite.api.routing import Reply, Routes
from loopsite.paging import Data
from loopsite.tenants.actors import Actor
from stories import next_actions
from stories.capabilities import Capability
from stories.inputs import steps
from stories.landing import prerequisites
from stories.landing.shapes import Unmerged
from stories.models import State, Story
from stories.services import backfills, claims, handing_in, leases, releases, review_leases, reviews
from stories.shapes import stories as shapes
from stories.verification import shapes as run_shapes

STORY = "stories/<uuid:story_id>"

routes = Routes("lifecycle")


class Step(TypedDict):
    story: shapes.Story
    next_actions: list[next_actions.NextAction]


class Claimed(Step):
    start_from: str | None
    unmerged_prerequisites: list[Unmerged]
    capability: Capability


class Reported(Step):
    run_id: UUID


class Checking(Data[run_shapes.Run]):
    run_id: UUID
    next_actions: list[next_actions.NextAction]


class Reviewed(Step):
    review_record: shapes.Review
    capability: Capability | None


class Advice(TypedDict):
    description: str
    learn_more: str


class Verified(Reported):
    status: Literal["verified", "rejected", "verification_pending"]
    next_action: Advice


@routes.post(f"{STORY}/contract")
def contract_story(actor: Actor, story_id: UUID, body: steps.Contract) -> Step:
    """Freezes the criteria. An agent echoes the story's title and the number of its criteria."""
    return _step(claims.contract(actor, story_id, body))


@routes.post(f"{STORY}/claim")
def claim_story(actor: Actor, story_id: UUID) -> Claimed:
    """Gives a contracted story to exactly one agent, with the commit to build on."""
    story = claims.claim(actor, story_id)
    return {
        **_step(story),
        "start_from": story.start_from or None,
        "unmerged_prerequisites": prerequisites.for_claim(story),
        "capability": cast(Capability, story.capability),
    }


@routes.post(f"{STORY}/start-work")
@routes.post(f"{STORY}/start")
def start_story(actor: Actor, story_id: UUID, body: steps.Start) -> Step:
    """Spends the start capability."""
    return _step(claims.start(actor, story_id, body))


@routes.post(f"{STORY}/check", status=202)
def check_commit(actor: Actor, story_id: UUID, body: steps.Revision) -> Checking:
    """Has the server make the run that `report` would, before the commit is handed in."""
    run = handing_in.check(actor, story_id, body)
    return {
        "data": run_shapes.run(run),
        "run_id": run.id,
        "next_actions": next_actions.of(run.story),
    }


@routes.post(f"{STORY}/request-review")
def request_review(actor: Actor, story_id: UUID, body: steps.HandIn) -> Step:
    """Hands in a commit or a branch. With neither, `report` pins the target branch's head."""
    return _step(handing_in.request_review(actor, story_id, body))


@routes.post(f"{STORY}/report-done")
@routes.post(f"{STORY}/report")
def report_story(actor: Actor, story_id: UUID, body: steps.Report) -> Reported:
    """Takes in another lineage's work, and starts the server's run of it."""
    story, run = reviews.report(actor, story_id, body)
    return {**_step(story), "run_id": run.id}


@routes.post(f"{STORY}/claim-review")
def claim_review(actor: Actor, story_id: UUID, body: steps.ReviewClaim) -> Step:
    """Takes or renews the review lease, which keeps the story out of other reviewers' queues."""
    return _step(review_leases.claim_review(actor, story_id, body))


@routes.post(f"{STORY}/unclaim-review")
def unclaim_review(actor: Actor, story_id: UUID) -> Step:
    """Releases the caller's review lease."""
    return _step(review_leases.unclaim_review(actor, story_id))


@routes.post(f"{STORY}/review-complete", status=201)
def complete_review(actor: Actor, story_id: UUID, body: steps.CompletedReview) -> Reviewed:
    """Records a review of the reported commit. Send it again to acknowledge a run's flags."""
    review = reviews.complete_review(actor, story_id, body)
    return {
        **_step(review.story),
        "review_record": shapes.review(review),
        "capability": review.story.capability,
    }


@routes.post(f"{STORY}/verify", other_statuses=(202,))
def verify_story(actor: Actor, story_id: UUID, body: steps.Verification) -> Reply[Verified]:
    """Answers 200 if that decided the story, and 202 if its run or a sign-off is still to come."""
    story, run = reviews.verify(actor, story_id, body)
    is_pending = story.state == State.REPORTED_DONE
    decided: Literal["verified", "rejected"] = "rejected" if story.rejected_at else "verified"
    answer: Verified = {
        **_step(story),
        "status": "verification_pending" if is_pending else decided,
        "run_id": run.id,
        "next_action": {
            "description": next_actions.in_words(story),
            "learn_more": links.wiki_url("verify-story"),
        },
    }
    return Reply(answer, 202 if is_pending else 200)


@routes.post(f"{STORY}/reject")
def reject_story(actor: Actor, story_id: UUID, body: steps.Rejection) -> Step:
    """Sends reported work back, with a reason that the next implementer is shown."""
    return _step(reviews.reject(actor, story_id, body))


@routes.post(f"{STORY}/renew-claim")
def renew_claim(actor: Actor, story_id: UUID, body: steps.ByHolder) -> Step:
    """Extends the holder's lease on a contract or a claim."""
    return _step(leases.renew(actor, story_id, body))


@routes.post(f"{STORY}/recover-cap", status=201)
def recover_capability(actor: Actor, story_id: UUID, body: steps.Recovery) -> Data[Capability]:
    """The caller's capability, for one that has lost it."""
    return {"data": leases.recover_capability(actor, story_id, body)}


@routes.post(f"{STORY}/unclaim")
def unclaim_story(actor: Actor, story_id: UUID, body: steps.ByHolder) -> Step:
    """Gives a story back."""
    return _step(releases.unclaim(actor, story_id, body))


@routes.post(f"{STORY}/force-unclaim")
def force_unclaim_story(actor: Actor, story_id: UUID) -> Step:
    """Takes a story that is not verified away from its holder."""
    return _step(releases.force_unclaim(actor, story_id))


@routes.post(f"{STORY}/escalate")
def escalate_story(actor: Actor, story_id: UUID, body: steps.Escalation) -> Step:
    """Says that a story cannot be done as written, which parks it for an operator."""
    return _step(releases.escalate(actor, story_id, body))


@routes.post(f"{STORY}/backfill")
def request_backfill(actor: Actor, story_id: UUID, body: steps.Backfill) -> Step:
    """Asks an operator to accept a story that was done before anyone claimed it."""
    return _step(backfills.request_backfill(actor, story_id, body))


def _step(story: Story) -> Step:
    return {"story": shapes.story(story), "next_actions": next_actions.of(story)}
