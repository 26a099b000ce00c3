"""Selects the verified commits that `status` advises merging, by the gate's rule."""

from dataclasses import dataclass, field

from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import repositories
from stories.checks.git import Mirror
from stories.checks.jobs import UnknownRevision
from stories.checks.text import printable
from stories.landing import selectors as landing
from stories.landing.changes import open_project_merger
from stories.landing.coverage import CoverageFinder
from stories.models import Project, Story

MAX_FILES_NAMED = 5


@dataclass
class MergePlan:
    # The fewest commits that contain all the verified work that can be merged.
    commits: list[str] = field(default_factory=list)
    # Stories whose commit the gate refuses, each with the reason.
    refused: dict[Story, str] = field(default_factory=dict)
    # Why the repository could not be read.
    error: str | None = None


def plan_merges(actor: Actor, project: Project) -> MergePlan:
    stories = list(landing.to_merge(actor).filter(project=project).order_by("-verified_at"))
    if not stories:
        return MergePlan()
    try:
        head = repositories.resolve(project)
        with repositories.refusing(), open_project_merger(project) as merger:
            return _build_plan(CoverageFinder(project, merger, head), merger.mirror, stories)
    except Refusal as error:
        return MergePlan(error=error.message)


def _build_plan(finder: CoverageFinder, mirror: Mirror, newest_first: list[Story]) -> MergePlan:
    plan, included = MergePlan(), set[Story]()
    for story in newest_first:
        # A commit that resolved a merge conflict contains a story without applying its change.
        if story in included or any(mirror.is_ancestor(story.commit_sha, c) for c in plan.commits):
            continue
        try:
            coverage = finder.find(story.commit_sha)
        except UnknownRevision as error:
            plan.refused[story] = str(error)
            continue
        if coverage.changes:
            included.update(coverage.stories)
            carried = {other.commit_sha for other in coverage.stories}
            plan.commits = [story.commit_sha, *(c for c in plan.commits if c not in carried)]
        else:
            paths = printable(", ".join(sorted(coverage.uncovered_paths)[:MAX_FILES_NAMED]))
            plan.refused[story] = (
                f"Its commit contains changes that no verified story covers: {paths}. "
                "Verify that work, or reopen this story."
            )
    return plan
