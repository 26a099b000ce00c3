from functools import partial
from typing import NotRequired, TypedDict, cast
from uuid import UUID

from loopsite import paging
from loopsite.api.routing import Routes
from loopsite.database import rows
from loopsite.inputs import Input
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories import commit_views, next_actions, selectors
from stories.cost.selectors import totals_by_story
from stories.cost.shapes import Totals
from stories.inputs import plans
from stories.models import Story, StoryDependency
from stories.orchestration.selectors import artifacts_of
from stories.orchestration.shapes import Artifact
from stories.services import planning
from stories.shapes import plans as plan_shapes
from stories.shapes import stories as shapes
from stories.verification import runs
from stories.verification import shapes as run_shapes

MAX_PAGE = 500

routes = Routes("stories")
_fetch_briefly = partial(rows.fetch, only=shapes.READY_FIELDS)


class Statuses(Input):
    agent_status: selectors.AgentStatus | None = None
    verified_status: selectors.VerifiedStatus | None = None


class EpicStoriesQuery(Statuses, paging.PageQuery):
    pass


class StoriesQuery(Statuses, paging.OffsetQuery):
    project_id: UUID | None = None
    epic_id: UUID | None = None
    include_token_totals: bool = False


class ProjectReadyQuery(paging.PageQuery):
    page_size: paging.Size = 100
    limit: paging.Size | None = None
    epic_id: UUID | None = None


class ReadyQuery(ProjectReadyQuery):
    project_id: UUID | None = None


class BlockedQuery(paging.PageQuery):
    page_size: paging.Size = 100
    project_id: UUID | None = None


class StoryAnswer(TypedDict):
    story: shapes.Story


class ListedStory(shapes.Story):
    token_totals: NotRequired[Totals]


class StoryInFull(shapes.Story):
    dependencies: list[plan_shapes.StoryDependency]
    artifacts: list[Artifact]
    latest_verification: run_shapes.Run | None
    iteration_count: int
    project_mission: str | None


class StoryInFullAnswer(TypedDict):
    story: StoryInFull
    next_actions: list[next_actions.NextAction]


class Blocked(TypedDict):
    story: shapes.Ready
    blocking_dependencies: list[plan_shapes.Brief]


@routes.get("stories/<uuid:story_id>")
def get_story(actor: Actor, story_id: UUID) -> StoryInFullAnswer:
    """A story, with its criteria, its last failure and what can happen to it next."""
    story = access.get(actor, Story, story_id, join="project")
    commit_views.record_read(actor, story)
    edges = rows.select(StoryDependency, story_id=story.id)
    run = runs.deciding_run(story) if story.round else None
    shaped: StoryInFull = {
        **shapes.story(story),
        "dependencies": [plan_shapes.story_dependency(edge) for edge in edges],
        "artifacts": artifacts_of(story),
        "latest_verification": run_shapes.run(run) if run else None,
        "iteration_count": story.round,
        "project_mission": story.project.mission or None,
    }
    return {"story": shaped, "next_actions": next_actions.of(story)}


@routes.get("stories")
def list_stories(actor: Actor, query: StoriesQuery) -> paging.Slice[ListedStory]:
    """Stories in order of number. With no project named, those of every active project."""
    filters = query.model_dump(exclude={"limit", "offset", "include_token_totals"})
    found = selectors.stories(actor, **filters)
    page = paging.by_offset(found, query, shapes.story, load=rows.fetch)
    listed = cast(paging.Slice[ListedStory], page)
    if query.include_token_totals:
        totals = totals_by_story(story["id"] for story in listed["data"])
        for story in listed["data"]:
            story["token_totals"] = totals[story["id"]]
    return listed


@routes.get("epics/<uuid:epic_id>/stories")
def list_epic_stories(
    actor: Actor, epic_id: UUID, query: EpicStoriesQuery
) -> paging.Page[shapes.Story]:
    """An epic's stories."""
    statuses = query.model_dump(include=set(Statuses.model_fields))
    return paging.by_page(
        selectors.stories(actor, epic_id=epic_id, **statuses), query, shapes.story
    )


@routes.get("stories/ready")
def list_ready_stories(actor: Actor, query: ReadyQuery) -> paging.Page[shapes.Ready]:
    """Pending stories that wait for nothing."""
    return _ready(actor, query.project_id, query)


@routes.get("projects/<uuid:project_id>/stories/ready")
def list_ready_project_stories(
    actor: Actor, project_id: UUID, query: ProjectReadyQuery
) -> paging.Page[shapes.Ready]:
    """One project's pending stories that wait for nothing."""
    return _ready(actor, project_id, query)


@routes.get("stories/blocked")
def list_blocked_stories(actor: Actor, query: BlockedQuery) -> paging.Page[Blocked]:
    """Stories that wait for others, and for which."""
    found = selectors.blocked(actor, project_id=query.project_id)
    page = paging.by_page(found, query, lambda story: story, most=MAX_PAGE)
    blockers = selectors.blockers_of(page["data"])
    data: list[Blocked] = [
        {
            "story": shapes.ready(story),
            "blocking_dependencies": [plan_shapes.brief(one) for one in blockers[story.id]],
        }
        for story in page["data"]
    ]
    return {"data": data, "meta": page["meta"]}


@routes.post("epics/<uuid:epic_id>/stories", status=201)
def create_story(actor: Actor, epic_id: UUID, body: plans.NewStory) -> StoryAnswer:
    """Makes a story in an epic."""
    return {"story": shapes.story(planning.create_story(actor, epic_id, body))}


@routes.post("projects/<uuid:project_id>/stories", status=201)
def create_project_story(
    actor: Actor, project_id: UUID, body: plans.NewProjectStory
) -> StoryAnswer:
    """Makes a story in the epic that has `epic_number`."""
    return {"story": shapes.story(planning.create_story_in_project(actor, project_id, body))}


@routes.patch("stories/<uuid:story_id>")
def update_story(actor: Actor, story_id: UUID, body: plans.StoryChanges) -> StoryAnswer:
    """Changes a story. New criteria send it back to pending."""
    return {"story": shapes.story(planning.update_story(actor, story_id, body))}


@routes.delete("stories/<uuid:story_id>", status=204)
def delete_story(actor: Actor, story_id: UUID) -> None:
    """Deletes a story that is not verified."""
    planning.delete_story(actor, story_id)


def _ready(
    actor: Actor, project_id: UUID | None, query: ProjectReadyQuery
) -> paging.Page[shapes.Ready]:
    found = selectors.ready(actor, project_id=project_id, epic_id=query.epic_id)
    # loopctl's own client sends the page's size as `limit`.
    query.page_size = query.limit or query.page_size
    return paging.by_page(found, query, shapes.ready, most=MAX_PAGE, load=_fetch_briefly)
