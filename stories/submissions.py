"""Records who handed in each commit, so that nobody reviews their own commit on another story."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from loopsite.ledger.log import Log
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories import repositories
from stories.checks import commit_ranges
from stories.checks.git import Mirror, open_mirror
from stories.checks.jobs import CheckError
from stories.checks.repositories import find_base
from stories.models import State, Story, Submission, SubmittedChange
from stories.turns import changing

MAX_COMMITS = 10_000


@dataclass(frozen=True)
class CommitRange:
    """What `commit_sha` adds to the target branch and to verified work, in one round of a story."""

    story: Story
    commit_sha: str
    # The id and the patch id of each commit, and the patch id of their squash.
    change_ids: frozenset[str]
    # False if the repository was unreadable, so that only `commit_sha` itself is known.
    is_complete: bool


def read_commit_range(story: Story, commit_sha: str) -> CommitRange | None:
    """Read the repository, which must not happen under the tenant's lock."""
    if not story.project.repo_url:
        return None
    try:
        workspace = repositories.workspace(story.tenant_id)
        with open_mirror(workspace, repositories.of(story.project)) as mirror:
            change_ids = _read_change_ids(mirror, story, commit_sha)
    except CheckError:
        return CommitRange(story, commit_sha, frozenset([commit_sha]), is_complete=False)
    return CommitRange(story, commit_sha, change_ids, is_complete=True)


def record_submission(log: Log, commit_range: CommitRange | None) -> None:
    """Attribute `commit_range` to each key that claimed its story in that round."""
    if commit_range is None:
        return
    story = commit_range.story
    for claim in story.claims.filter(round=story.round):
        submission, _ = Submission.objects.get_or_create(
            story_id=story.id,
            commit_sha=commit_range.commit_sha,
            round=claim.round,
            key_id=claim.key_id,
            is_complete=commit_range.is_complete,
            defaults={n: getattr(claim, n) for n in ("tenant_id", "agent_id", "root_id", "actor")},
        )
        changes = [
            SubmittedChange(tenant=log.tenant, submission=submission, change_id=change_id)
            for change_id in commit_range.change_ids
        ]
        SubmittedChange.objects.bulk_create(changes, ignore_conflicts=True, batch_size=1000)


@contextmanager
def lock_after_recording(
    actor: Actor,
    story_id: UUID,
    get_commit: Callable[[Story], str],
    *,
    needs_head: Callable[[Story], bool] | None = None,
) -> Iterator[tuple[Log, Story]]:
    """Lock the story, having first recorded the range of the commit that `get_commit` returns.

    The range has its own transaction, so that it is kept if the caller is then refused.
    """
    with changing(actor, story_id, needs_head=needs_head) as (log, story):
        if not (commit_sha := story.project.repo_url and get_commit(story)):
            yield log, story
            return
    commit_range = read_commit_range(story, commit_sha)
    with changing(actor, story_id) as (log, _):
        record_submission(log, commit_range)
    with changing(actor, story_id) as locked:
        yield locked


def get_unread_commit(actor: Actor, story: Story) -> str:
    """Return the reported commit if its range is unknown and could hold work of `actor`."""
    if story.state != State.REPORTED_DONE or not (story.commit_sha and story.project.repo_url):
        return ""
    recorded = Submission.objects.filter(story_id=story.id, commit_sha=story.commit_sha)
    own = Q(agent__in=[one.agent_id for one in actor.identities])
    own |= Q(root_id__in=[one.root_id for one in actor.identities])
    is_unread = not recorded.filter(is_complete=True).exists()
    return story.commit_sha if is_unread and Submission.objects.filter(own).exists() else ""


def _read_change_ids(mirror: Mirror, story: Story, commit_sha: str) -> frozenset[str]:
    head = story.project.head or story.start_from
    start_from = story.start_from or head
    if not mirror.obtain(commit_sha, start_from):
        raise CheckError(f"The repository has no commit {commit_sha}.")
    head = head if mirror.obtain(head) else start_from
    fork_point = find_base(mirror, commit=commit_sha, start_from=start_from, head=head)
    excluded = [start_from, fork_point]
    commits = commit_ranges.list_commits(mirror, commit_sha, excluded, MAX_COMMITS + 1)
    if len(commits) > MAX_COMMITS:
        raise Refusal(
            422,
            "too_many_commits",
            f"Commit {commit_sha} adds more than {MAX_COMMITS:,} commits to {start_from}.",
            "Build on start_from, and squash the commits if there are still too many.",
            page="verify-story",
        )
    # Verified work beneath the commit is in the base of the diff, and so is not under review.
    stories = Story.objects.filter(project=story.project_id, commit_sha__in=commits)
    verified = stories.filter(state=State.VERIFIED).exclude(commit_sha=commit_sha)
    if verified_commits := list(verified.values_list("commit_sha", flat=True)):
        excluded += verified_commits
        commits = commit_ranges.list_commits(mirror, commit_sha, excluded, MAX_COMMITS)
    return frozenset([*commits, *commit_ranges.list_patch_ids(mirror, commits, fork_point)])
