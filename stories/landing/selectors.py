from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet

from loopsite.tenants.actors import Actor
from stories import selectors as story_selectors
from stories.landing.models import Recheck
from stories.models import Project, Story
from stories.verification import runs

UNLANDED = {"verified_at__isnull": False, "landed_at": None}


def unlanded(project_id: UUID) -> QuerySet[Story]:
    return Story.objects.filter(project=project_id, **UNLANDED)


def list_tracked(project_id: UUID) -> QuerySet[Story]:
    """Return the verified stories that were seen on the target branch, and may be reverted."""
    stories = Story.objects.filter(project=project_id, verified_at__isnull=False)
    return stories.filter(Exists(landings().filter(story=OuterRef("id"))))


def unseen(stories: QuerySet[Story]) -> QuerySet[Story]:
    """Those whose work has not been seen on the target branch."""
    return stories.filter(~Exists(landings().filter(story=OuterRef("id"))))


def to_merge(actor: Actor) -> QuerySet[Story]:
    return unseen(story_selectors.stories(actor).filter(**UNLANDED)).exclude(project__repo_url="")


def base_of(story: Story) -> str:
    """Where a verified story's own work begins."""
    run = runs.deciding_run(story)
    return (run.base if run else "") or story.commit_sha


def landings() -> QuerySet[Recheck]:
    """Reopening a story starts a new round, in which no earlier landing counts."""
    current = Recheck.objects.filter(purpose=Recheck.Purpose.LANDING, round=F("story__round"))
    return current.order_by("inserted_at")


def landing_of(story: Story) -> Recheck | None:
    """The latest look at the story's work on the target branch."""
    return landings().filter(story=story).last()


def no_longer_holding(actor: Actor) -> QuerySet[Recheck]:
    """For each story that was merged and fails its criteria there, the latest failure."""
    failures = landings().filter(status=Recheck.Status.FAIL)
    later = failures.filter(story=OuterRef("story"), inserted_at__gt=OuterRef("inserted_at"))
    still = failures.filter(~Exists(later), tenant=actor.tenant_id, story__landed_at=None)
    return still.filter(story__project__status=Project.Status.ACTIVE).select_related(
        "story__project"
    )
