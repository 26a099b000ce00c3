"""Detects that a commit no longer contains a verified story's change."""

from dataclasses import dataclass

from stories.checks.merges import TreeMerger
from stories.landing import selectors
from stories.landing.changes import VerifiedChange, filter_available, load_verified_changes
from stories.models import Story

MAX_LATER_STORIES = 200


@dataclass(frozen=True)
class Revert:
    # False if only some of the change's files were reverted.
    is_complete: bool


def find_revert(merger: TreeMerger, verified: VerifiedChange, commit: str) -> Revert | None:
    """Return the revert of `verified` in `commit`, unless a review or an operator accepted it."""
    paths = reverted = merger.find_reverted_paths(verified.change, commit)
    if not paths:
        return None
    story = verified.story
    landing = selectors.landing_of(story) if story.landed_at else None
    if landing and merger.mirror.has(landing.commit_sha):
        paths -= merger.find_reverted_paths(verified.change, landing.commit_sha)
    for later in _load_later_changes(merger, story) if paths else ():
        if not paths.isdisjoint(merger.get_changed_paths(later.change)):
            before, after = (merger.find_reverted_paths(verified.change, c) for c in later.change)
            if after - before and _is_carried(merger, later, commit):
                paths -= after - before
    if not paths:
        return None
    return Revert(is_complete=reverted == merger.get_changed_paths(verified.change))


def _load_later_changes(merger: TreeMerger, story: Story) -> list[VerifiedChange]:
    later = Story.objects.filter(project=story.project_id, verified_at__gt=story.verified_at)
    newest = later.order_by("-verified_at")[:MAX_LATER_STORIES]
    return filter_available(merger, load_verified_changes(newest))


def _is_carried(merger: TreeMerger, verified: VerifiedChange, commit: str) -> bool:
    return (
        verified.story.landed_at is not None
        or merger.mirror.is_ancestor(verified.change.commit, commit)
        or merger.contains_change(verified.change, commit)
    )
