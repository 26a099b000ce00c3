from uuid import UUID

from loopsite import paging
from loopsite.api.routing import Routes
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories import commit_views
from stories.models import Story
from stories.verification import selectors, shapes
from stories.verification.models import Run

routes = Routes("verification")


@routes.get("stories/<uuid:story_id>/verification_runs")
def list_runs(actor: Actor, story_id: UUID, query: paging.PageQuery) -> paging.Page[shapes.Run]:
    """The server's own runs of a story's criteria, newest first."""
    return paging.by_page(selectors.runs_of(access.get(actor, Story, story_id)), query, shapes.run)


@routes.get("verification_runs/<uuid:run_id>")
def get_run(actor: Actor, run_id: UUID) -> paging.Data[shapes.Run]:
    """One run, with its results and flags."""
    return {"data": shapes.run(access.get(actor, Run, run_id))}


@routes.get("stories/<uuid:story_id>/acceptance_criteria")
def list_criteria(actor: Actor, story_id: UUID) -> paging.Data[list[shapes.Criterion]]:
    """A story's criteria and bindings, with what the latest run made of each."""
    story = access.get(actor, Story, story_id)
    commit_views.record_read(actor, story)
    return {"data": shapes.criteria_of(story, selectors.latest_verdict(story))}
