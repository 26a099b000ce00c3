"""Reading projects, epics and stories. Each function sees only the actor's tenant."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from loopsite.tenants.models import Tenant
from stories import readiness, separation
from stories.models import Claim, Epic, EpicDependency, Project, State, Story, StoryDependency
from stories.models.stories import HANDED_IN, IN_PROGRESS, PARKED, UNCLAIMED

AgentStatus = Literal["pending", "contracted", "assigned", "implementing", "reported_done"]
VerifiedStatus = Literal["unverified", "verified", "rejected"]

IN_ORDER = ("project_id", "sort_key", "number")
BY_VERIFIED_STATUS = {
    "verified": Q(state=State.VERIFIED),
    "rejected": Q(rejected_at__isnull=False),
    "unverified": Q(rejected_at=None) & ~Q(state=State.VERIFIED),
}


def epics_with_counts(project: Project) -> QuerySet[Epic]:
    verified = Count("stories", filter=Q(stories__state=State.VERIFIED))
    epics = project.epics.annotate(story_count=Count("stories"), verified_count=verified)
    return epics.order_by("position", "number")


def stories(
    actor: Actor,
    *,
    project_id: UUID | None = None,
    epic_id: UUID | None = None,
    agent_status: AgentStatus | None = None,
    verified_status: VerifiedStatus | None = None,
) -> QuerySet[Story]:
    """With no project or epic named, those of every active project."""
    if project_id:
        found = Story.objects.filter(project=access.get(actor, Project, project_id).id)
    elif epic_id:
        found = Story.objects.filter(project=access.get(actor, Epic, epic_id).project_id)
    else:
        active = access.visible(actor, Project).filter(status=Project.Status.ACTIVE)
        found = Story.objects.filter(project__in=list(active.values_list("id", flat=True)))
    if epic_id:
        found = found.filter(epic=epic_id)
    if agent_status:
        is_done = agent_status == "reported_done"
        found = found.filter(state__in=HANDED_IN if is_done else [agent_status])
    if verified_status:
        found = found.filter(BY_VERIFIED_STATUS[verified_status])
    return found.order_by(*IN_ORDER)


def ready(
    actor: Actor, *, project_id: UUID | None = None, epic_id: UUID | None = None
) -> QuerySet[Story]:
    found = stories(actor, project_id=project_id, epic_id=epic_id)
    # `__in`, since SQLite cannot walk an index by the `NOT is_blocked` that `=False` becomes.
    return found.filter(state=State.PENDING, is_blocked__in=[False], hold="")


def blocked(actor: Actor, *, project_id: UUID | None = None) -> QuerySet[Story]:
    return stories(actor, project_id=project_id).filter(state__in=UNCLAIMED, is_blocked=True)


def blockers_of(waiting: Sequence[Story]) -> dict[UUID, list[Story]]:
    """What each story still waits for, in a few queries however many there are."""
    named = StoryDependency.objects.filter(story__in=waiting)
    epic_edges = EpicDependency.objects.filter(epic__in={story.epic_id for story in waiting})
    needed = Q(id__in=named.values("depends_on")) | Q(epic__in=epic_edges.values("depends_on"))
    # Keyed both by a story's id and by its epic's.
    unfinished: defaultdict[UUID, list[Story]] = defaultdict(list)
    for project in Project.objects.filter(id__in={story.project_id for story in waiting}):
        for story in readiness.unfinished(project).filter(needed, project=project):
            unfinished[story.id].append(story)
            unfinished[story.epic_id].append(story)
    waits: defaultdict[UUID, set[Story]] = defaultdict(set)
    edges = [
        *named.values_list("story", "depends_on"),
        *epic_edges.values_list("epic", "depends_on"),
    ]
    for source, target in edges:
        waits[source].update(unfinished[target])
    return {
        story.id: sorted(waits[story.id] | waits[story.epic_id], key=lambda one: one.sort_key)
        for story in waiting
    }


def parked(actor: Actor) -> QuerySet[Story]:
    """Escalated, or rejected too often: only an operator puts these back in play."""
    return stories(actor).filter(state__in=[State.PENDING, State.REJECTED], hold__in=PARKED)


def to_implement(actor: Actor, *, project_id: UUID | None = None) -> QuerySet[Story]:
    """What this agent could take now: the ready stories, and those contracted but not claimed."""
    return _in_scope(actor, project_id).filter(state__in=UNCLAIMED, is_blocked=False, hold="")


def in_hand(actor: Actor) -> QuerySet[Story]:
    """What this agent has claimed, and not yet handed in."""
    mine = _in_scope(actor, None).filter(holder=actor.agent_id, holder_root_id=actor.root_id)
    return mine.filter(state__in=IN_PROGRESS, review_requested_at=None)


def to_review(actor: Actor, *, project_id: UUID | None = None) -> QuerySet[Story]:
    """Handed in and not yet reviewed, except the actor's own work and other agents' leases."""
    handed_in = Q(state=State.IMPLEMENTING, review_requested_at__isnull=False)
    unreviewed = handed_in | Q(state=State.REPORTED_DONE, reviewed_at=None)
    own = Q(agent__in=[one.agent_id for one in actor.identities])
    if not (actor.dispatch_id and _allows_siblings(actor)):
        own |= Q(root_id__in=[one.root_id for one in actor.identities])
    leased = Q(review_lease_expires_at__gt=timezone.now()) & ~Q(reviewer_agent_id=actor.agent_id)
    return _in_scope(actor, project_id).filter(unreviewed, ~leased, ~_implemented(own))


def to_verify(actor: Actor, *, project_id: UUID | None = None) -> QuerySet[Story]:
    """Reviewed, and waiting for a `verify` that this actor may give."""
    mine = Q(verifier_root_id=None) | Q(verifier_root_id=actor.root_id)
    own = Q(agent__in=[one.agent_id for one in actor.identities])
    waiting = _in_scope(actor, project_id).filter(
        mine, ~_implemented(own), state=State.REPORTED_DONE
    )
    return waiting.exclude(capability_expires_at=None).exclude(project__auto_verify=True)


def _in_scope(actor: Actor, project_id: UUID | None) -> QuerySet[Story]:
    found = stories(actor, project_id=project_id)
    return found.filter(id=actor.story_id) if actor.story_id else found


def _implemented(by: Q) -> Q:
    """Match stories that `by` claimed, or whose commits `by` handed in on any story."""
    submissions = separation.find_overlapping_submissions(
        OuterRef(OuterRef("id")), OuterRef(OuterRef("commit_sha"))
    )
    claims = Claim.objects.filter(story=OuterRef("id"))
    return Q(Exists(claims.filter(by))) | Q(Exists(submissions.filter(by)))


def _allows_siblings(actor: Actor) -> bool:
    return bool(Tenant.objects.get(id=actor.tenant_id).settings["allow_sibling_review"])
