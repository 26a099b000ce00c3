"""The base of a run, where the diff under review and the change that the gate applies start."""

from dataclasses import replace
from functools import partial
from threading import Event

from django.db.models import Q

from loopsite.ledger.models import Entry
from stories import criteria, repositories
from stories.checks import background
from stories.checks.git import open_mirror, read_head
from stories.checks.jobs import Job, UnknownRevision
from stories.checks.repositories import find_base
from stories.landing import prerequisites, selectors, stacks
from stories.models import State, Story
from stories.verification.models import Run


def find_run_base(run: Run) -> str:
    """Return the base of `run`, which is computed from the repository if `run` is unfinished."""
    if run.finished_at:
        return run.base
    story = run.story
    with repositories.refusing():
        job = Job(
            workspace=repositories.workspace(story.tenant_id),
            repository=repositories.of(story.project),
            commit=run.commit_sha,
            start_from=story.start_from or None,
            bindings=criteria.machine_bindings(story.acceptance_criteria),
        )
        job = resolve_start(job)
        stack = read_stack(story, job, list_required(story, job))
        return stack.base or _find_target_base(job)


def resolve_start(job: Job) -> Job:
    """Set `start_from` if the story was claimed before the server could read its repository."""
    if job.start_from is not None:
        return job
    fork_point = background.supervise(job, lambda stop, _: _find_fork_point(job, stop))
    return replace(job, start_from=fork_point)


def list_required(story: Story, job: Job) -> list[Story]:
    """Return the verified prerequisites whose changes `job.commit` must contain."""
    required = prerequisites.list_verified(story)
    if not job.bindings and job.commit in (job.start_from, story.project.head):
        # A manual story that has no commit of its own cannot merge anything. Its dependents
        # require its unmerged prerequisites instead.
        return [one for one in required if one.landed_at or selectors.landing_of(one)]
    return required


def read_stack(story: Story, job: Job, required: list[Story]) -> stacks.Stack:
    needed = {one.commit_sha for one in prerequisites.filter_unmerged(story, required)}
    verified = _list_unlanded_commits(story)
    if not (needed or verified):
        return stacks.Stack()
    read = partial(stacks.read, job, needed=needed, verified=verified)
    return background.supervise(job, lambda stop, _: read(stop))


def _list_unlanded_commits(story: Story) -> set[str]:
    """Return the project's commits that were verified and unlanded when `story` was reported.

    A review may precede the run, so no later verification, landing or reopening may move the base.
    """
    if story.state != State.REPORTED_DONE:
        return set(selectors.unlanded(story.project_id).values_list("commit_sha", flat=True))
    reported_at = story.reported_done_at
    unlanded = Story.objects.filter(
        Q(landed_at=None) | Q(landed_at__gt=reported_at),
        project=story.project_id,
        verified_at__lte=reported_at,
    )
    reopenings = Entry.objects.filter(
        tenant=story.tenant_id,
        entity_type="story",
        action="reopened",
        project_id=story.project_id,
        inserted_at__gt=reported_at,
    )
    reopened = {entry.content["old_state"]["commit_sha"] for entry in reopenings}
    return reopened.union(unlanded.values_list("commit_sha", flat=True))


def _find_fork_point(job: Job, stop: Event) -> str:
    _, head = read_head(job.workspace, job.repository, stop)
    with open_mirror(job.workspace, job.repository, stop) as mirror:
        mirror.obtain(head, job.commit)
        return mirror.attempt("merge-base", head, job.commit).output.decode().strip() or head


def _find_target_base(job: Job) -> str:
    assert job.start_from
    _, head = read_head(job.workspace, job.repository)
    with open_mirror(job.workspace, job.repository) as mirror:
        if not mirror.obtain(job.commit, job.start_from, head):
            raise UnknownRevision(f"The repository lacks {job.commit} or {job.start_from}.")
        return find_base(mirror, commit=job.commit, start_from=job.start_from, head=head)
