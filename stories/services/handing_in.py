"""What the holder does with a commit: has it checked, and hands it in."""

from uuid import UUID

from loopsite import refusals
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from stories import repositories, separation, submissions, transitions
from stories.checks.git import FULL_SHA
from stories.inputs import steps
from stories.models import State, Story
from stories.turns import changing
from stories.verification import runs
from stories.verification.models import Run


def request_review(actor: Actor, story_id: UUID, work: steps.HandIn) -> Story:
    """Pins the commit, if one is named. The lease rests while the story waits for a reviewer."""
    actor.require_role(Role.AGENT, to="request a review")
    commit = ""
    if work.commit_sha or work.branch:
        commit = _resolve(actor, story_id, work, "request-review")
    commit_range = _read_commit_range(actor, story_id, commit)
    with changing(actor, story_id) as (log, story):
        _require_held(actor, story, work, "request-review")
        submissions.record_submission(log, commit_range)
        transitions.change(
            log,
            story,
            "review_requested",
            details=work.account() | _describe_unread_commit(work, commit),
            commit_sha=commit or story.commit_sha,
            review_requested_at=log.now,
            lease_expires_at=None,
        )
        return story


def check(actor: Actor, story_id: UUID, work: steps.Revision) -> Run:
    """The same run that `report` would start, which decides nothing."""
    actor.require_role(Role.AGENT, to="check a commit")
    commit = _resolve(actor, story_id, work, "check")
    commit_range = _read_commit_range(actor, story_id, commit)
    with changing(actor, story_id) as (log, story):
        _require_held(actor, story, work, "check")
        submissions.record_submission(log, commit_range)
        run = runs.start(log, story, Run.Purpose.CHECK, commit)
        details = {"run_id": run.id, "commit_sha": commit}
        transitions.change(
            log, story, "check_requested", details=details, **transitions.renewal(log, story)
        )
        return run


def _describe_unread_commit(work: steps.Revision, commit: str) -> dict[str, str]:
    return {"unread_commit_sha": work.commit_sha} if work.commit_sha and not commit else {}


def _require_held(actor: Actor, story: Story, work: steps.Revision, step: str) -> None:
    separation.require_holder(actor, story, step, work.claim_epoch)
    if story.state != State.IMPLEMENTING:
        raise transitions.wrong_state(story, step)


def _read_commit_range(actor: Actor, story_id: UUID, commit: str) -> submissions.CommitRange | None:
    if not commit:
        return None
    return submissions.read_commit_range(access.get(actor, Story, story_id, join="project"), commit)


def _resolve(actor: Actor, story_id: UUID, work: steps.Revision, step: str) -> str:
    """It reads the repository, so it precedes the lock."""
    story = access.get(actor, Story, story_id, join="project")
    _require_held(actor, story, work, step)
    if not story.project.repo_url:
        if work.branch and not work.commit_sha:
            raise refusals.invalid("branch", "The project has no repository to find it in")
        # The server cannot read `work.commit_sha`, so it must not pin or attest it.
        return ""
    try:
        return repositories.resolve(story.project, commit=work.commit_sha, branch=work.branch)
    except Refusal as refusal:
        # A run looks a full id up by itself, and waits for the repository to come back.
        if refusal.code == "repository_unreachable" and FULL_SHA.fullmatch(work.commit_sha or ""):
            return str(work.commit_sha)
        raise
