"""Answers CI's question of whether a commit may be merged."""

import re
from collections.abc import Iterable, Sequence
from typing import TypedDict
from uuid import UUID

from loopsite import links, refusals
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories.checks.text import printable
from stories.landing import merge_runs, services
from stories.landing.coverage import Coverage
from stories.landing.models import Recheck
from stories.models import Project, State, Story

FULL_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
MAX_FILES_LISTED = 100
MAX_FILES_IN_REASON = 5


class VerifiedStory(TypedDict):
    id: UUID
    number: str
    verified_commit_sha: str
    backfilled: bool
    receipt_url: str


class Answer(TypedDict):
    commit_sha: str
    verified: bool
    reason: str
    stories: list[VerifiedStory]
    uncovered_files: list[str]


def check_commit(
    project: Project, commit_sha: str, *, start_run: bool = False
) -> tuple[Answer, bool]:
    """Return the gate's response, and whether a run that it depends on is unfinished.

    With `start_run`, a missing run is started, and an unknown commit or an unreachable repository
    raises an error. Without it, they give `verified: false`.
    """
    commit = commit_sha.lower()
    if not FULL_COMMIT.fullmatch(commit):
        raise refusals.invalid("commit_sha", "Give the full id, as `git rev-parse HEAD` prints it")
    if project.tenant.halted_at:
        return _build_response(commit, "The tenant is halted."), False
    if not project.repo_url:
        reason = "The project has no repository, so the server has read no commit of it."
        return _build_response(commit, reason), False
    try:
        coverage = merge_runs.find_coverage(project, commit)
    except Refusal as error:
        if start_run:
            raise
        return _build_response(commit, error.message), False
    if not coverage.changes:
        return _explain_uncovered(project, coverage), False
    if not coverage.was_tested:
        if start_run:
            run = services.start_merge_run(Actor.server(project.tenant_id), project, coverage)
        else:
            run = merge_runs.get_run(project, coverage)
        if run is None or run.status != Recheck.Status.PASS:
            return _build_response(commit, _describe_run(run)), bool(run and not run.finished_at)
    if not merge_runs.is_current(coverage):
        return _build_response(commit, "A story of this commit has been reopened."), False
    return _build_response(commit, _describe_states(coverage.stories), coverage.stories), False


def _explain_uncovered(project: Project, coverage: Coverage) -> Answer:
    stories = list(project.stories.filter(commit_sha=coverage.commit))
    backfilled = [story for story in stories if story.is_backfilled]
    # A backfill reviews no change, so it counts only for a commit that is on the target branch.
    if backfilled and coverage.is_on_target:
        return _build_response(coverage.commit, _describe_states(backfilled), backfilled)
    paths = [printable(path) for path in sorted(coverage.uncovered_paths)]
    reason = _describe_states(stories) or "No story of this project stands at that commit."
    if paths and all(story.state == State.VERIFIED for story in stories):
        suffix = " and other files" if len(paths) > MAX_FILES_IN_REASON else ""
        reason += f" No review covers {', '.join(paths[:MAX_FILES_IN_REASON])}{suffix}."
    return _build_response(coverage.commit, reason, uncovered_files=paths[:MAX_FILES_LISTED])


def _describe_run(run: Recheck | None) -> str:
    if run is None:
        return "Reviews cover this commit, but it has not been run. POST to the gate to run it."
    if run.status == Recheck.Status.FAIL:
        return f"The run of this commit failed. {run.reason}"
    return f"The run of this commit has not finished. {run.reason}".strip()


def _describe_states(stories: Iterable[Story]) -> str:
    ordered = sorted(stories, key=lambda story: story.sort_key)
    return " ".join(f"Story {story.number} is {story.state}." for story in ordered)


def _build_response(
    commit: str, reason: str, stories: Sequence[Story] = (), uncovered_files: Sequence[str] = ()
) -> Answer:
    return {
        "commit_sha": commit,
        "verified": bool(stories),
        "reason": reason,
        "stories": [_serialize_story(s) for s in sorted(stories, key=lambda s: s.sort_key)],
        "uncovered_files": list(uncovered_files),
    }


def _serialize_story(story: Story) -> VerifiedStory:
    return {
        "id": story.id,
        "number": story.number,
        "verified_commit_sha": story.commit_sha,
        "backfilled": story.is_backfilled,
        "receipt_url": f"{links.site_url()}/api/v1/stories/{story.id}/receipt",
    }
