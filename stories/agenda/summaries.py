"""What became of a project's stories while its operator was away."""

from datetime import datetime
from typing import TypedDict
from uuid import UUID

from django.db.models import Count, QuerySet

from loopsite.ledger.models import Entry
from loopsite.tenants.actors import Actor
from stories.agenda import attention, selectors
from stories.agenda.merge_plans import plan_merges
from stories.cost import selectors as cost
from stories.cost.shapes import Totals
from stories.models import Project, State, Story


class Named(TypedDict):
    id: UUID
    number: str
    title: str


class Verified(Named):
    commit_sha: str | None
    landed: bool


class Rejection(Named):
    reason: str
    by: str
    verified_since: bool


class GivenBack(Named):
    times: int


class Summary(TypedDict):
    project: str
    repo_problem: str | None
    story_count: int
    verified_count: int
    verified: list[Verified]
    rejected: list[Rejection]
    # Still to do, after an agent took them and then died or let go.
    given_back: list[GivenBack]
    waits_for_you: list[attention.Item]
    # How many stories wait for each thing.
    waiting: dict[str, int]
    # The fewest commits that bring in all the verified work.
    to_merge: list[str]
    spend: Totals


def of(actor: Actor, project: Project, since: datetime) -> Summary:
    verified = project.stories.filter(state=State.VERIFIED)
    lately = verified.filter(verified_at__gte=since).order_by("sort_key")
    entries = Entry.objects.filter(
        tenant=project.tenant_id, inserted_at__gte=since, project_id=project.id
    )
    merge_plan = plan_merges(actor, project)
    return {
        "project": project.slug,
        "repo_problem": _repo_problem(project) or merge_plan.error,
        "story_count": project.stories.count(),
        "verified_count": verified.count(),
        "verified": [
            {
                **_named(story),
                "commit_sha": story.commit_sha or None,
                "landed": bool(story.landed_at),
            }
            for story in lately.only("number", "title", "commit_sha", "landed_at", "project")
        ],
        "rejected": _rejections(project, entries.filter(action="rejected")),
        "given_back": _given_back(project, entries),
        "waits_for_you": attention.items(actor, project, merge_plan),
        "waiting": selectors.waiting(actor, project),
        "to_merge": merge_plan.commits,
        "spend": cost.totals(
            cost.usage(actor, project_id=project.id).filter(inserted_at__gte=since)
        ),
    }


def _named(story: Story) -> Named:
    return {"id": story.id, "number": story.number, "title": story.title}


def _repo_problem(project: Project) -> str | None:
    if project.proposed_repo_url:
        return f"The repository {project.proposed_repo_url} waits for your approval."
    return project.repo_error or None


def _rejections(project: Project, entries: QuerySet[Entry]) -> list[Rejection]:
    stories = project.stories.filter(id__in=entries.values("entity_id")).in_bulk()
    return [
        {
            **_named(story),
            "reason": entry.content["metadata"]["reason"],
            "by": entry.content["actor"]["label"],
            "verified_since": story.state == State.VERIFIED,
        }
        for entry in entries.order_by("position")
        if (story := stories.get(entry.entity_id))
    ]


def _given_back(project: Project, entries: QuerySet[Entry]) -> list[GivenBack]:
    releases = entries.filter(action__in=["unclaimed", "lease_lapsed"])
    times = dict(releases.values_list("entity_id").annotate(Count("id")).order_by())
    still = selectors.unfinished(project).filter(id__in=releases.values("entity_id"))
    return [
        {**_named(story), "times": times.get(story.id, 1)} for story in still.order_by("sort_key")
    ]
