"""A reviewer's two calls, and a verifier's one."""

from uuid import UUID

from django.db.models import Case, When

from loopsite.inputs import JSONObject, validate
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from mcp_server.toolkit import Toolkit, Wait
from mcp_server.tools.stories import answers
from mcp_server.tools.stories.answers import USUAL_WAIT, Answer, WaitSeconds
from stories import selectors, transitions
from stories.checks import diffs
from stories.inputs import steps
from stories.landing import bases
from stories.models import State, Story
from stories.services import bulk, leases, review_leases, reviews
from stories.verification import runs
from stories.verification import selectors as run_selectors

toolkit = Toolkit()

REVIEWERS = [Role.REVIEWER, Role.ORCHESTRATOR]
MAX_DIFF = 30_000
# Reviewers that start together compete for the same first stories.
CANDIDATES = 20
NO_LONGER_AVAILABLE = ("review_in_progress", "invalid_transition", "self_report_blocked")


class ForReview(Answer, total=False):
    diff: str


@toolkit.tool(roles=REVIEWERS)
def next_review(
    actor: Actor, story_id: UUID | None = None, wait_seconds: WaitSeconds = USUAL_WAIT
) -> Wait[ForReview]:
    """Reports a story that was handed in (by default the next), waits for the server's run, and
    gives its criteria, results, flags and diff."""
    story = (
        _claim_review(actor, access.get(actor, Story, story_id), is_lease_required=False)
        if story_id
        else _claim_next_review(actor)
    )
    if story is None:
        return Wait.none({"next": "Nothing waits for your review. Stop, or ask again later."})
    wait = answers.after_verdict(actor, story.id, wait_seconds, in_full=True)
    return Wait(wait.seconds, wait.is_over, lambda: _with_diff(actor, wait.answer(), story.round))


@toolkit.tool(roles=REVIEWERS)
def report_story(
    actor: Actor,
    story_id: UUID,
    artifact_type: str = "",
    artifact_path: str = "",
    token_usage: JSONObject | None = None,
) -> Answer:
    """Takes in another's work and starts the server's run, as next_review does."""
    artifact = answers.given(artifact_type=artifact_type, path=artifact_path)
    report = validate(steps.Report, answers.given(artifact=artifact, token_usage=token_usage))
    return answers.about(*reviews.report(actor, story_id, report))


@toolkit.tool(roles=REVIEWERS, omit=["completed_at", "tool_call_count", "cot_length_tokens"])
def review_complete(actor: Actor, story_id: UUID, body: steps.CompletedReview) -> Answer:
    """Approves the commit. Every finding must be fixed or disproved: otherwise reject_story."""
    story = reviews.complete_review(actor, story_id, body).story
    return answers.about(story, runs.deciding_run(story))


@toolkit.tool(roles=reviews.REJECTERS, omit=["findings", "review_type"])
def reject_story(actor: Actor, story_id: UUID, body: steps.Rejection) -> Answer:
    """Sends the work back. The next implementer is shown your reason."""
    return answers.about(reviews.reject(actor, story_id, body))


@toolkit.tool(roles=reviews.VERIFIERS, omit=["findings"])
def verify_story(
    actor: Actor,
    body: steps.Verification,
    story_id: UUID | None = None,
    wait_seconds: WaitSeconds = USUAL_WAIT,
) -> Wait[Answer]:
    """Verifies a reviewed story (by default the next) if the server's run passes, and waits for
    that."""
    story_id = story_id or selectors.to_verify(actor).values_list("id", flat=True).first()
    if story_id is None:
        return Wait.none({"next": "Nothing waits for you to verify. Stop, or ask again later."})
    reviews.verify(actor, story_id, body)
    return answers.after_verdict(actor, story_id, wait_seconds)


@toolkit.tool(roles=reviews.VERIFIERS)
def verify_all_in_epic(actor: Actor, epic_id: UUID, body: steps.EpicVerification) -> answers.Facts:
    """Calls verify_story on each of an epic's reported stories."""
    return dict(bulk.verify_epic(actor, epic_id, body))


@toolkit.tool(roles=[Role.VERIFIER])
def recover_cap(
    actor: Actor, story_id: UUID, body: steps.Recovery, lineage: list[str] | None = None
) -> answers.Facts:
    """Your capability for a story. No tool needs it, and `lineage` is ignored."""
    return {"data": leases.recover_capability(actor, story_id, body)}


def _claim_next_review(actor: Actor) -> Story | None:
    """Lease a story: first one that `actor` holds or reported, last one that another reported."""
    priority = Case(
        When(reviewer_agent_id=actor.agent_id, then=0),
        When(state=State.REPORTED_DONE, reported_by_agent_id=actor.agent_id, then=1),
        When(state=State.IMPLEMENTING, then=2),
        default=3,
    )
    first_refusal = None
    for story in selectors.to_review(actor).order_by(priority, "review_requested_at")[:CANDIDATES]:
        try:
            return _claim_review(actor, story, is_lease_required=True)
        except Refusal as refusal:
            if refusal.status != 409:
                raise
            if refusal.code not in NO_LONGER_AVAILABLE:
                first_refusal = first_refusal or refusal
    if first_refusal:
        raise first_refusal
    return None


def _claim_review(actor: Actor, story: Story, *, is_lease_required: bool) -> Story:
    if story.state != State.REPORTED_DONE:
        _report_unless_done(actor, story)
    claim = steps.ReviewClaim()
    return review_leases.claim_review(actor, story.id, claim, is_lease_required=is_lease_required)


def _report_unless_done(actor: Actor, story: Story) -> None:
    # `report` would allow it, and take in whatever is on the target branch.
    if not story.review_requested_at:
        raise transitions.wrong_state(story, "a review before it is handed in")
    try:
        reviews.report(actor, story.id, steps.Report())
    except Refusal as refusal:
        # Another reviewer may have reported it a moment ago.
        is_reported = access.get(actor, Story, story.id).state == State.REPORTED_DONE
        if not (refusal.code == "invalid_transition" and is_reported):
            raise


def _with_diff(actor: Actor, answer: Answer, leased_round: int) -> ForReview:
    story = access.get(actor, Story, answer["story"]["id"], join="project")
    run = runs.deciding_run(story)
    if run is None or story.state != State.REPORTED_DONE or story.round != leased_round:
        over = "This one needs no review any more. Call next_review again."
        return {**answer, "next": over, "diff": ""}
    try:
        run.base = bases.find_run_base(run)
        diff = run_selectors.diff_of(run)
    except Refusal as refusal:
        diff = f"[It cannot be shown: {refusal.message}]"
    if len(diff) > MAX_DIFF:
        command = f"git diff --text {run.base} {run.commit_sha}"
        diff = f"{diffs.truncate_diff(diff, MAX_DIFF)}[Cut short. Run: {command}]"
    return {**answer, "diff": diff}
