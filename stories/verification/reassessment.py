"""Removes from an open story whatever rested on a revoked key or a withdrawn approval."""

from typing import Any

from loopsite.database import rows
from loopsite.identity import provenance
from loopsite.ledger.log import Log
from loopsite.tenants.actors import Actor
from stories import capabilities, separation, transitions
from stories.models import Review, State, Story
from stories.verification import judging, runs
from stories.verification.models import Run


def list_valid_reviews(run: Run) -> list[Review]:
    """Return the reviews of the round of `run`, except those from a revoked key's lineage."""
    reviews = rows.select(Review, story_id=run.story_id, round=run.round)
    key_ids = {key_id for review in reviews for key_id in review.actor["lineage"]}
    distrusted = provenance.find_distrusted_key_ids(key_ids)
    return [review for review in reviews if distrusted.isdisjoint(review.actor["lineage"])]


def list_acknowledged_flag_ids(reviews: list[Review]) -> set[str]:
    return {flag_id for review in reviews for flag_id in review.acknowledged}


def reassess_run(log: Log, run: Run) -> None:
    """Void any review, verify request or cleared flag of `run` that no longer counts."""
    story, server = run.story, Actor.server(run.tenant_id)
    reviews = list_valid_reviews(run)
    if story.reviewed_at and not reviews:
        transitions.change(
            log,
            story,
            "review_voided",
            details={"reason": "The reviewer's key was revoked."},
            by=server,
            reviewed_at=None,
            verifier_root_id=None,
            verify_request=None,
            **capabilities.NONE,
        )
    elif story.verify_request and _is_from_revoked_key(story.verify_request):
        drawn = capabilities.draw_verifier(log, story, separation.claims_on(story))
        details = {"reason": "The verifier's key was revoked.", "drawn": drawn["verifier_root_id"]}
        transitions.change(
            log, story, "verify_voided", details=details, by=server, verify_request=None, **drawn
        )
    if run.flags and run.status in (Run.Status.PASS, Run.Status.NEEDS_REVIEW):
        _reopen_flags(log, run, list_acknowledged_flag_ids(reviews))


def _is_from_revoked_key(verify_request: dict[str, Any]) -> bool:
    return bool(provenance.find_distrusted_key_ids(verify_request["actor"]["lineage"]))


def _reopen_flags(log: Log, run: Run, acknowledged: set[str]) -> None:
    supported = {"operator": judging.approved_flags(run), "reviewer": acknowledged}
    reopened = [
        flag
        for flag in run.flags
        if flag["cleared_by"] and flag["id"] not in supported[flag["cleared_by"]]
    ]
    for flag in reopened:
        flag["cleared_by"] = ""
    if reopened or run.status == Run.Status.NEEDS_REVIEW:
        judging.clear(run, acknowledged, by="reviewer")
        judging.rejudge(run)
    if reopened:
        details = {"run_id": run.id, "flags": [flag["id"] for flag in reopened]}
        server = Actor.server(run.tenant_id)
        transitions.change(log, run.story, "flags_reopened", details=details, by=server)
    rows.update(run, "status", "awaits", "flags")


def reassess_reported_stories(log: Log, **story_filter: object) -> None:
    """Reassess the tenant's reported stories that match `story_filter`."""
    reported = Story.objects.filter(tenant=log.tenant, state=State.REPORTED_DONE, **story_filter)
    for story in reported:
        if run := runs.deciding_run(story):
            reassess_run(log, run)
