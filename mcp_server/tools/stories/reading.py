"""Looking at stories."""

from typing import Annotated
from uuid import UUID

from django.db.models import QuerySet
from pydantic import Field

from loopsite import paging
from loopsite.inputs import validate
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from mcp_server.toolkit import Toolkit, Wait
from mcp_server.tools.stories import answers
from mcp_server.tools.stories.answers import Answer, Listing, WaitSeconds
from stories import commit_views, selectors
from stories.cost.selectors import totals_by_story
from stories.models import Story
from stories.verification import selectors as run_selectors
from stories.verification import shapes as run_shapes

toolkit = Toolkit()

Limit = Annotated[int, Field(ge=1)]
Offset = Annotated[int, Field(ge=0)]
MAX_LISTED = 100
NOT_AGENTS = [Role.ORCHESTRATOR, Role.USER, Role.VERIFIER, Role.REVIEWER]


@toolkit.tool(read_only=True)
def get_story(actor: Actor, story_id: UUID, wait_seconds: WaitSeconds = 0) -> Wait[Answer]:
    """A story with its criteria, last failure and latest run. Can wait for the run's verdict."""
    commit_views.record_read(actor, access.get(actor, Story, story_id))
    return answers.after_verdict(actor, story_id, wait_seconds, in_full=True)


@toolkit.tool(read_only=True, roles=NOT_AGENTS)
def get_acceptance_criteria(actor: Actor, story_id: UUID) -> Listing:
    """Each criterion, with what the latest verdict made of it."""
    story = access.get(actor, Story, story_id)
    commit_views.record_read(actor, story)
    found = run_shapes.criteria_of(story, run_selectors.latest_verdict(story))
    return {"data": [answers.given(**criterion) for criterion in found], "total": len(found)}


@toolkit.tool(read_only=True, roles=NOT_AGENTS)
def list_stories(
    actor: Actor,
    project_id: UUID | None = None,
    epic_id: UUID | None = None,
    agent_status: selectors.AgentStatus | None = None,
    verified_status: selectors.VerifiedStatus | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
    include_token_totals: bool = False,
) -> Listing:
    """Stories in brief, in order of number."""
    found = selectors.stories(
        actor,
        project_id=project_id,
        epic_id=epic_id,
        agent_status=agent_status,
        verified_status=verified_status,
    )
    listing = _listing(found, limit, offset)
    if include_token_totals:
        totals = totals_by_story(story["id"] for story in listing["data"])
        for story in listing["data"]:
            story["token_totals"] = totals[story["id"]]
    return listing


@toolkit.tool(read_only=True, roles=[Role.ORCHESTRATOR, Role.AGENT, Role.USER])
def list_ready_stories(actor: Actor, project_id: UUID | None = None, limit: Limit = 20) -> Listing:
    """Pending stories that wait for nothing."""
    return _listing(selectors.ready(actor, project_id=project_id), limit, 0)


def _listing(found: QuerySet[Story], limit: int, offset: int) -> Listing:
    query = validate(paging.OffsetQuery, {"limit": limit, "offset": offset})
    page = paging.by_offset(found, query, answers.in_brief, most=MAX_LISTED)
    return {"data": page["data"], "total": page["meta"]["total_count"]}
