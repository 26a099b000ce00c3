"""Noticing that a verified story's work has reached the target branch, or was reverted there."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from loopsite.database import locks
from loopsite.host.queues import Queue, nudge
from loopsite.ledger.log import writing
from loopsite.tenants.actors import Actor
from stories import criteria, repositories
from stories.checks.git import open_mirror
from stories.checks.jobs import CheckError, UnknownRevision
from stories.checks.merges import TreeMerger
from stories.checks.repositories import find_landing
from stories.landing import changes, rechecks, reverts, selectors
from stories.landing.coverage import RECENT_LANDING_AGE
from stories.landing.models import Recheck, Watch
from stories.models import Project, State, Story

PAUSE = timedelta(seconds=30)
# A merge often follows a verdict closely, and a local repository is cheap to look at.
SHORT_PAUSE = timedelta(seconds=4)
FRESH_VERDICT = timedelta(minutes=10)
# A look that has not reported back by then is asked for again.
LEASE = timedelta(minutes=1)
# So that a long backlog never keeps a worker from the runs that agents wait for.
SEARCHED_AT_ONCE = 50
DEEPEST_STACK = 5000


def announce() -> None:
    """Enqueue a poll of each project whose verified work may land or be reverted."""
    now = timezone.now()
    stories = Story.objects.filter(project=OuterRef("id"))
    merged = stories.filter(state=State.VERIFIED, is_backfilled=False).exclude(commit_sha="")
    landed_recently = Exists(merged.filter(landed_at__gt=now - RECENT_LANDING_AGE))
    may_be_reverted = Q(watch__isnull=False) & (~Q(watch__head=F("head")) | landed_recently)
    needs_poll = Exists(stories.filter(**selectors.UNLANDED)) | may_be_reverted
    active = Project.objects.filter(status=Project.Status.ACTIVE, tenant__halted_at=None)
    due = active.filter(needs_poll).exclude(repo_url="").exclude(watch__due_at__gt=now)
    for project_id in due.values_list("id", flat=True):
        with locks.write_transaction():
            Watch.objects.update_or_create(project_id=project_id, defaults={"due_at": now + LEASE})
            nudge(Queue.VERIFICATION, "landing.look", project_id)


def look(project_id: UUID) -> None:
    project = Project.objects.get(id=project_id)
    repositories.refresh(project)
    watch = Watch.objects.filter(project=project).first() or Watch(project=project)
    if not project.repo_error:
        # The repository may go away at any moment. The next look will tell.
        with suppress(CheckError):
            if watch.head != project.head:
                _update_landings(project, previous_head=watch.head)
                watch.head, watch.absent = project.head, []
            watch.absent += _search(project, except_for=set(watch.absent))
    watch.due_at = timezone.now() + _pause(project)
    with locks.write_transaction():
        watch.save()


def _pause(project: Project) -> timedelta:
    fresh = selectors.unlanded(project.id).filter(verified_at__gt=timezone.now() - FRESH_VERDICT)
    return SHORT_PAUSE if repositories.is_local(project) and fresh.exists() else PAUSE


def _update_landings(project: Project, *, previous_head: str) -> None:
    """Recheck, at the new head, each failed landing and each story that the head reverts."""
    unlanded = selectors.landings().filter(story__project=project, story__landed_at=None)
    latest = {recheck.story: recheck for recheck in unlanded.select_related("story")}
    failed = {story for story, recheck in latest.items() if recheck.status == Recheck.Status.FAIL}
    if tracked := changes.load_verified_changes(selectors.list_tracked(project.id)):
        with changes.open_project_merger(project) as merger:
            if not merger.mirror.obtain(project.head):
                raise CheckError("The target branch moved while it was being read.")
            has_previous = bool(previous_head) and merger.mirror.has(previous_head)
            moved_paths = merger.diff_trees(previous_head, project.head) if has_previous else None
            for verified in changes.filter_available(merger, tracked):
                paths = merger.get_changed_paths(verified.change)
                is_affected = moved_paths is None or verified.story in failed or paths & moved_paths
                if is_affected and _record_revert(merger, verified, project.head):
                    failed.discard(verified.story)
    for story in failed:
        _record(story, project.head)


def _record_revert(merger: TreeMerger, verified: changes.VerifiedChange, head: str) -> bool:
    """If `head` reverts `verified`, start a landing recheck there and return True."""
    if (revert := reverts.find_revert(merger, verified, head)) is None:
        return False
    # After a partial revert, the story's bindings decide whether it still holds.
    if revert.is_complete or not criteria.machine_bindings(verified.story.acceptance_criteria):
        extent = "Its change" if revert.is_complete else "Part of its change"
        _record(verified.story, head, failure=f"{extent} was reverted on the target branch.")
    else:
        _record(verified.story, head)
    return True


def _search(project: Project, *, except_for: set[str]) -> list[str]:
    """Records what has landed, and answers with the commits that have not."""
    unseen = selectors.unseen(selectors.unlanded(project.id)).order_by("verified_at")
    # A branch that has not moved since the claim cannot hold the work, unless there was none.
    possible = unseen.filter(~Q(start_from=project.head) | Q(commit_sha=project.head))
    listed = possible.values_list("id", "commit_sha")
    batch = [story_id for story_id, commit in listed if commit not in except_for]
    absent = []
    for story in unseen.filter(id__in=batch[:SEARCHED_AT_ONCE]):
        base = selectors.base_of(story)
        if not (landing := _find(project, base, story.commit_sha)):
            absent.append(story.commit_sha)
            continue
        _record_landing(project, story, landing)
        # In a squashed stack, later stories have written over the patches of earlier ones.
        if base != story.start_from and _find(project, story.start_from, story.commit_sha):
            for beneath in unseen.filter(commit_sha__in=_commits_of(project, story)):
                _record_landing(project, beneath, landing)
    return absent


def _find(project: Project, base: str, commit: str) -> str | None:
    place, repository = repositories.workspace(project.tenant_id), repositories.of(project)
    try:
        return find_landing(place, repository, base=base, commit=commit, head=project.head)
    except UnknownRevision:
        return None


def _commits_of(project: Project, story: Story) -> list[str]:
    with open_mirror(repositories.workspace(project.tenant_id), repositories.of(project)) as mirror:
        span = f"{story.start_from}..{story.commit_sha}"
        return mirror.words("rev-list", f"--max-count={DEEPEST_STACK}", span)


def _record_landing(project: Project, story: Story, landing: str) -> None:
    """Record `landing`, unless the merge dropped the change or a later commit reverted it."""
    with changes.open_project_merger(project) as merger:
        own_change = changes.load_verified_changes(Story.objects.filter(id=story.id))
        for verified in changes.filter_available(merger, own_change):
            if _record_revert(merger, verified, project.head):
                return
    _record(story, landing)


def _record(story: Story, commit: str, *, failure: str = "") -> None:
    with writing(Actor.server(story.tenant_id)) as log:
        unchanged = Story.objects.filter(id=story.id, round=story.round, state=State.VERIFIED)
        if current := unchanged.first():
            rechecks.start_landing(log, current, commit, failure=failure)
