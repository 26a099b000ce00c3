"""The run that the gate requires for a covered tree that no story's own run has tested."""

import hashlib
from typing import Any

from django.conf import settings

from loopsite.ledger.encoding import canonical_json
from loopsite.ledger.log import Log
from stories import criteria, repositories
from stories.landing import rechecks
from stories.landing.changes import open_project_merger
from stories.landing.coverage import Coverage, CoverageFinder
from stories.landing.models import Recheck
from stories.models import Project, State, Story


def find_coverage(project: Project, commit: str) -> Coverage:
    """Compare `commit` with the current head of the target branch. Call it outside any lock."""
    repositories.require_target_branch(project)
    head = repositories.resolve(project)
    with repositories.refusing(), open_project_merger(project) as merger:
        return CoverageFinder(project, merger, head).find(commit)


def is_current(coverage: Coverage) -> bool:
    """Return False if a story of `coverage` was reopened after it was computed."""
    rounds = {story.id: story.round for story in coverage.stories}
    verified = Story.objects.filter(id__in=rounds, state=State.VERIFIED)
    return dict(verified.values_list("id", "round")) == rounds


def get_run(project: Project, coverage: Coverage) -> Recheck | None:
    fingerprint = _compute_fingerprint(project, coverage)
    return Recheck.objects.filter(commit_sha=coverage.commit, fingerprint=fingerprint).first()


def start_run(log: Log, project: Project, coverage: Coverage) -> Recheck:
    """Return the run of `coverage`, which is enqueued unless it exists."""
    return get_run(project, coverage) or rechecks.create_recheck(
        log,
        coverage.stories[-1],
        Recheck.Purpose.REBASE,
        coverage.commit,
        base=coverage.base,
        fingerprint=_compute_fingerprint(project, coverage),
        criterion_ids={str(s.id): _select_criteria(s, coverage) for s in coverage.stories},
    )


def _select_criteria(story: Story, coverage: Coverage) -> list[str]:
    """A story that is built on `story` may rewrite its code, but may not break its tests."""
    bindings = criteria.machine_bindings(story.acceptance_criteria)
    if (overwritten := coverage.overwritten_paths.get(story)) is None:
        return list(bindings)
    return [
        criterion_id
        for criterion_id, binding in bindings.items()
        if binding["type"] == "test" and binding["path"] not in overwritten
    ]


def _compute_fingerprint(project: Project, coverage: Coverage) -> str:
    """Hash every input of the run, so that a result never counts for other stories or settings."""
    inputs: list[Any] = [project.repo_url, project.target_branch, project.runners, settings.SANDBOX]
    inputs += [coverage.tree, sorted(f"{story.id} {story.round}" for story in coverage.stories)]
    return hashlib.sha256(canonical_json(inputs).encode()).hexdigest()
