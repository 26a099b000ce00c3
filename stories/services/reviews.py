"""What others do with work that was handed in: report, review, verify and reject."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from loopsite import refusals
from loopsite.database import rows
from loopsite.ledger.log import Log
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role
from stories import (
    capabilities,
    commit_views,
    criteria,
    repositories,
    separation,
    submissions,
    transitions,
)
from stories.cost.usage import add_usage
from stories.inputs import steps
from stories.models import Review, State, Story
from stories.orchestration.services import add_artifact
from stories.verification import judging, runs, verdicts
from stories.verification.models import Run

REVIEWERS = (Role.REVIEWER, Role.ORCHESTRATOR, Role.AGENT)
VERIFIERS = (Role.VERIFIER, Role.ORCHESTRATOR)
REJECTERS = (Role.REVIEWER, *VERIFIERS)


def report(actor: Actor, story_id: UUID, report: steps.Report) -> tuple[Story, Run]:
    """Takes in the commit, and starts the server's run of it."""
    get_commit = partial(_get_commit_to_report, actor)
    with submissions.lock_after_recording(
        actor, story_id, get_commit, needs_head=_pins_the_head
    ) as (log, story):
        story.commit_sha = story.commit_sha or get_commit(story)
        separation.require_independent(log, story, separation.list_implementers(story), "report")
        actor.require_role(*REVIEWERS, to="report")
        transitions.require_possible(story, story.report)
        if not story.commit_sha and criteria.machine_bindings(story.acceptance_criteria):
            raise repositories.unreachable(story.project.repo_error or "No commit is pinned.")
        transitions.require_commit(story, report.commit_sha)
        run = runs.start(log, story, Run.Purpose.REPORT, story.commit_sha)
        transitions.change(
            log,
            story,
            "reported",
            story.report,
            details={"run_id": run.id, **report.account()},
            commit_sha=story.commit_sha,
            reported_done_at=log.now,
            reported_by_agent_id=actor.agent_id,
            lease_expires_at=None,
            rejected_at=None,
        )
        commit_views.record_review_start(actor, story, log.now)
        if report.artifact:
            add_artifact(log, story, report.artifact)
        if report.token_usage:
            add_usage(log, story, report.token_usage)
        return story, run


def complete_review(actor: Actor, story_id: UUID, completed: steps.CompletedReview) -> Review:
    """It may be sent again, to acknowledge flags that the run has raised since."""
    with _lock_for_decision(actor, story_id) as (log, story):
        claims = separation.list_implementers(story)
        by_sibling = separation.require_independent(log, story, claims, "review")
        actor.require_role(*REVIEWERS, to="review")
        if story.state != State.REPORTED_DONE:
            raise transitions.wrong_state(story, "review-complete", status=422)
        commit_views.require_shown(actor, story, completed.commit_sha)
        if submissions.get_unread_commit(actor, story):
            raise repositories.unreachable(
                f"Cannot read the history of {story.commit_sha} to check that none of it is yours."
            )
        run = _run_of(story)
        review = _record_review(log, story, run, completed, by_sibling)
        first = {} if story.reviewed_at else capabilities.draw_verifier(log, story, claims)
        details = completed.given() | {
            "review_id": review.id,
            "drawn": first.get("verifier_root_id"),
        }
        fields = first | transitions.NO_REVIEW_LEASE
        transitions.change(
            log, story, "review_completed", details=details, reviewed_at=log.now, **fields
        )
        if run.status == Run.Status.NEEDS_REVIEW and run.flags:
            verdicts.take_acknowledgements(run)
            rows.update(run, *judging.JUDGED_FIELDS)
        verdicts.settle(log, run)
        return review


def verify(actor: Actor, story_id: UUID, verification: steps.Verification) -> tuple[Story, Run]:
    """Verifies now if the run has passed, and otherwise as soon as it and any sign-off have."""
    with _lock_for_decision(actor, story_id) as (log, story):
        separation.require_other_agent(actor, story, separation.list_implementers(story), "verify")
        actor.require_role(*VERIFIERS, to="verify")
        transitions.require_possible(story, story.verify)
        transitions.require_commit(story, verification.commit_sha)
        run = _run_of(story)
        if verification.result != "pass":
            reason = verification.summary or f"The verifier's result was {verification.result}."
            _reject_shown_commit(log, story, reason, verification)
        elif not story.verify_request or verification.cap_id:
            _request_verification(log, story, verification)
            verdicts.settle(log, run)
        return story, run


def reject(
    actor: Actor, story_id: UUID, rejection: steps.Rejection, *, claim_epoch: int | None = None
) -> Story:
    """Reject the reported commit. With `claim_epoch`, only if the story is still in that round."""
    with _lock_for_decision(actor, story_id) as (log, story):
        if not actor.operator_id:
            separation.require_other_agent(
                actor, story, separation.list_implementers(story), "verify"
            )
            actor.require_role(*REJECTERS, to="reject")
        transitions.require_possible(story, story.reject)
        transitions.require_round(story, claim_epoch)
        _reject_shown_commit(log, story, rejection.reason, rejection)
        return story


@contextmanager
def _lock_for_decision(actor: Actor, story_id: UUID) -> Iterator[tuple[Log, Story]]:
    """Lock the story. If the actor's view is stale, unpin it after the rollback."""
    get_commit = partial(submissions.get_unread_commit, actor)
    try:
        with submissions.lock_after_recording(actor, story_id, get_commit) as locked:
            yield locked
    except commit_views.CommitNotShownError as error:
        if error.view:
            commit_views.unpin_view(error.view)
        raise


def _reject_shown_commit(log: Log, story: Story, reason: str, findings: steps.Findings) -> None:
    commit_views.require_shown(log.actor, story, findings.commit_sha)
    commit_views.delete_views(log.actor, story)
    transitions.reject(log, story, reason, **_findings(findings))


def _get_commit_to_report(actor: Actor, story: Story) -> str:
    """Return the commit that `report` would pin, or "" if it would be refused or pin none."""
    if story.state != State.IMPLEMENTING or actor.role not in REVIEWERS:
        return ""
    if _pins_the_head(story) and not story.project.repo_error:
        return story.project.head
    return story.commit_sha


def _pins_the_head(story: Story) -> bool:
    """Work that was handed in with no commit named is taken to be on the target branch."""
    return bool(story.project.repo_url) and not story.commit_sha


def _run_of(story: Story) -> Run:
    run = runs.deciding_run(story)
    assert run, "A story is reported together with its run."
    return run


def _record_review(
    log: Log, story: Story, run: Run, completed: steps.CompletedReview, by_sibling: bool
) -> Review:
    if completed.fixes_count + completed.disproved_count < completed.findings_count:
        problem = "Every finding must be fixed or disproved. If one stands, reject the story"
        raise refusals.invalid("fixes_count", problem)
    raised = [flag["id"] for flag in run.flags]
    if run.has_verdict and (unknown := set(completed.acknowledged) - set(raised)):
        problem = f"The run has no flag {min(unknown)}. It has: {', '.join(raised) or 'none'}"
        raise refusals.invalid("acknowledged", problem)
    kept = {"review_type", "findings_count", "fixes_count", "disproved_count", "summary"}
    review = Review(
        story=story,
        round=story.round,
        commit_sha=story.commit_sha,
        terms_digest=story.terms_digest,
        by_sibling=by_sibling,
        acknowledged=completed.acknowledged,
        completed_at=log.now,
        **{name: getattr(completed, name) for name in kept},
        **separation.act_of(log, log.actor),
    )
    rows.insert(review)
    return review


def _request_verification(log: Log, story: Story, verification: steps.Verification) -> None:
    if not story.reviewed_at:
        raise Refusal(
            422,
            "review_required",
            f"Story {story.number} has no review of the commit that was reported.",
            "An independent reviewer must call review-complete first.",
            page="verify-story",
        )
    capability = capabilities.usable(log, story, "verify_cap", verification.cap_id)
    said = {"summary": verification.summary, **_findings(verification)}
    transitions.change(
        log,
        story,
        "verify_requested",
        details=said | {"cap_id": capability["cap_id"]},
        verify_request={"actor": log.actor.describe(), "summary": verification.summary},
        **capabilities.NONE,
    )


def _findings(given: steps.Findings) -> dict[str, Any]:
    kept = ("review_type", "findings", "result")
    return {name: value for name, value in given.given().items() if name in kept}
