"""The verified work that a story needs, and that its `start_from` does not have."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from loopsite.database import rows
from stories import criteria, repositories
from stories.checks.git import open_mirror
from stories.checks.jobs import CheckError
from stories.landing import selectors, shapes
from stories.landing.models import Recheck
from stories.models import EpicDependency, State, Story, StoryDependency


def for_claim(story: Story) -> list[shapes.Unmerged]:
    """What the implementer must merge before it begins."""
    found = unmerged(story)
    # A merge takes a while to be noticed. A local repository costs no network, so ask it now.
    if any(_may_be_in(story.start_from, one) for one in found) and repositories.is_local(
        story.project
    ):
        found = _not_in_start(story, found)
    return [shapes.unmerged(one) for one in found]


def unmerged(story: Story) -> list[Story]:
    """The prerequisites that had not landed when `start_from` was fixed, oldest first."""
    return filter_unmerged(story, list_verified(story)) if story.start_from else []


def list_verified(story: Story) -> list[Story]:
    """Return the verified prerequisites of `story` that have a commit, oldest first."""
    verified = [p for p in _prerequisites(story) if p.state == State.VERIFIED and p.commit_sha]
    return sorted(verified, key=lambda one: (one.verified_at, one.sort_key))


def filter_unmerged(story: Story, verified: list[Story]) -> list[Story]:
    since = _first_claimed(story) if any(one.landed_at for one in verified) else None
    return [
        one
        for one in verified
        if one.commit_sha != story.start_from
        and not (one.landed_at and since and one.landed_at <= since)
    ]


def _prerequisites(story: Story) -> set[Story]:
    """Look past a prerequisite with no bindings, whose commit may lack its own prerequisites."""
    found: set[Story] = set()
    pending = [story]
    while pending:
        new = set(_direct(pending.pop())) - found
        found |= new
        pending += [one for one in new if not criteria.machine_bindings(one.acceptance_criteria)]
    return found


def _direct(story: Story) -> Iterator[Story]:
    for edge in rows.select(StoryDependency, join="depends_on", story_id=story.id):
        yield edge.depends_on
    for epic_edge in rows.select(EpicDependency, epic_id=story.epic_id):
        yield from rows.select(Story, epic_id=epic_edge.depends_on_id)


def _first_claimed(story: Story) -> datetime | None:
    if story.round == 1:
        return story.assigned_at
    return story.claims.order_by("inserted_at").values_list("inserted_at", flat=True).first()


def _may_be_in(start_from: str, prerequisite: Story) -> bool:
    return prerequisite.start_from != start_from


def _not_in_start(story: Story, found: list[Story]) -> list[Story]:
    place = repositories.workspace(story.tenant_id)
    with suppress(CheckError), open_mirror(place, repositories.of(story.project)) as mirror:
        if mirror.obtain(story.start_from):
            failed = selectors.landings().filter(story__in=found, status=Recheck.Status.FAIL)
            reverted = set(failed.filter(story__landed_at=None).values_list("story", flat=True))
            return [
                one
                for one in found
                if one.id in reverted or not mirror.is_ancestor(one.commit_sha, story.start_from)
            ]
    return found
