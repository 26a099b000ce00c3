"""Binds a review or rejection that omits `commit_sha` to the commit that its caller was shown."""

from datetime import datetime

from django.utils import timezone

from loopsite.database import locks, rows
from loopsite.ledger.models import Entry
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import transitions
from stories.models import CommitView, State, Story


class CommitNotShownError(Refusal):
    """The caller was not shown the reported commit. `view` is what it was shown, if anything."""

    def __init__(self, story: Story, view: CommitView | None) -> None:
        shown = (
            f"you were shown {view.commit_sha or 'the work'} of round {view.round}"
            if view
            else "you have not read the story since it was handed in again"
        )
        super().__init__(
            409,
            "stale_commit",
            f"Story {story.number} is at {story.commit_sha or 'new work'} in round {story.round}, "
            f"but {shown}. Nothing was recorded.",
            "Read the story again (next_review, or GET the story), and review its current commit.",
            context={"commit_sha": story.commit_sha},
            page="verify-story",
        )
        self.view = view


def record_review_start(actor: Actor, story: Story, now: datetime) -> None:
    """Record that `actor` has begun to review the reported commit of `story`."""
    _insert_view(actor, story, now, is_pinned=True)


def record_read(actor: Actor, story: Story) -> None:
    """Record that `actor` has read `story`, unless it is still reviewing an earlier commit."""
    if story.state != State.REPORTED_DONE or actor.agent_id in (None, story.holder_id):
        return
    view = _find_view(actor, story)
    is_pinned = bool(view and view.is_pinned)
    if view and (_is_own(view, actor) if _is_current(view, story) else is_pinned):
        return
    with locks.write_transaction():
        _insert_view(actor, story, timezone.now(), is_pinned=is_pinned)


def require_shown(actor: Actor, story: Story, commit_sha: str | None) -> None:
    """Raise unless `commit_sha`, or else the commit that `actor` was shown, is the reported one."""
    transitions.require_commit(story, commit_sha)
    # The first round has one reported commit, so its reporter needs no query.
    is_first_reporter = story.round == 1 and story.reported_by_agent_id == actor.agent_id
    if commit_sha or actor.operator_id or is_first_reporter:
        return
    view = _find_view(actor, story)
    if not (_is_current(view, story) if view else _has_one_candidate(actor, story)):
        raise CommitNotShownError(story, view)


def unpin_view(view: CommitView) -> None:
    """Let the next read replace `view`, since its owner has been told that it is stale."""
    with locks.write_transaction():
        CommitView.objects.filter(id=view.id).update(is_pinned=False)


def delete_views(actor: Actor, story: Story) -> None:
    """Delete the views of this session of `actor`, which has rejected what it was shown."""
    CommitView.objects.filter(story=story, key=actor.key_id, session=actor.session).delete()


def _insert_view(actor: Actor, story: Story, now: datetime, *, is_pinned: bool) -> None:
    assert actor.agent_id
    assert actor.key_id
    view = CommitView(
        tenant_id=story.tenant_id,
        story=story,
        agent_id=actor.agent_id,
        key_id=actor.key_id,
        session=actor.session,
        round=story.round,
        commit_sha=story.commit_sha,
        is_pinned=is_pinned,
        inserted_at=now,
    )
    rows.insert(view)


def _find_view(actor: Actor, story: Story) -> CommitView | None:
    """Return the latest view of this session, or else of any session of the actor's agents."""
    agent_ids = {identity.agent_id for identity in actor.identities}
    views = [v for v in rows.select(CommitView, story_id=story.id) if v.agent_id in agent_ids]
    return max(views, key=lambda v: (_is_own(v, actor), v.round, v.inserted_at), default=None)


def _is_own(view: CommitView, actor: Actor) -> bool:
    key_ids = {identity.key_id for identity in actor.identities}
    return view.key_id in key_ids and view.session == actor.session


def _is_current(view: CommitView, story: Story) -> bool:
    is_same_commit = bool(view.commit_sha) and view.commit_sha == story.commit_sha
    return is_same_commit or view.round == story.round


def _has_one_candidate(actor: Actor, story: Story) -> bool:
    """Return True if nothing else was handed in since `actor` last rejected `story`, or ever."""
    actions = ("review_requested", "reported", "rejected")
    entries = Entry.objects.filter(entity_id=story.id, action__in=actions)
    for entry in entries.order_by("-position"):
        if entry.action == "rejected":
            if entry.content["actor"].get("agent_id") == str(actor.agent_id):
                break
            continue
        commit_sha, round = (entry.content["new_state"][name] for name in ("commit_sha", "round"))
        if not (commit_sha == story.commit_sha if commit_sha else round == story.round):
            return False
    return True
