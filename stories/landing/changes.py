"""The reviewed change of each verified story: from its run's base to its commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db.models import F, QuerySet

from stories import repositories
from stories.checks.git import open_mirror
from stories.checks.merges import Change, TreeMerger, open_merger
from stories.models import Project, State, Story
from stories.verification.models import Run


@dataclass(frozen=True)
class VerifiedChange:
    story: Story
    change: Change
    # False if an earlier release verified a manual-only story without running the test suite.
    was_tested: bool


def load_verified_changes(stories: QuerySet[Story]) -> list[VerifiedChange]:
    """Return the changes of `stories` in order of verification.

    A story is omitted if it is not verified, was backfilled, or has no commit that the server read.
    """
    runs = Run.objects.filter(
        story__in=stories,
        story__state=State.VERIFIED,
        round=F("story__round"),
        purpose=Run.Purpose.REPORT,
    )
    runs = runs.exclude(base="").exclude(commit_sha="").select_related("story")
    return [
        VerifiedChange(run.story, Change(run.base, run.commit_sha), was_tested=bool(run.sandbox))
        for run in runs.defer("criteria", "results", "flags").order_by("story__verified_at")
    ]


def filter_available(merger: TreeMerger, changes: list[VerifiedChange]) -> list[VerifiedChange]:
    """Return the `changes` whose commits are in the mirror."""
    available = merger.load_changes(verified.change for verified in changes)
    return [verified for verified in changes if verified.change in available]


@contextmanager
def open_project_merger(project: Project) -> Iterator[TreeMerger]:
    workspace, repository = repositories.workspace(project.tenant_id), repositories.of(project)
    with open_mirror(workspace, repository) as mirror, open_merger(mirror) as merger:
        yield merger
