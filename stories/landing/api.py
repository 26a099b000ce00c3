from uuid import UUID

from loopsite.api.routing import Reply, Routes
from loopsite.inputs import validate
from loopsite.paging import Data
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.inputs import steps
from stories.landing import services, shapes
from stories.models import Story

routes = Routes("landing")


@routes.get("stories/<uuid:story_id>/landing")
def get_landing(actor: Actor, story_id: UUID) -> Data[shapes.Landing | None]:
    """Where a verified story's work is on the target branch, and whether it holds there."""
    return {"data": shapes.landing_of(access.get(actor, Story, story_id))}


@routes.post("stories/<uuid:story_id>/landing", status=202)
def declare_landing(actor: Actor, story_id: UUID) -> Data[shapes.Recheck]:
    """Says that a story was merged with changes. Its criteria are run at the target's head."""
    return {"data": shapes.recheck(services.declare_landed(actor, story_id))}


@routes.post("projects/<uuid:project_id>/commits/<str:sha>/recheck", other_statuses=(202,))
def recheck_commit(actor: Actor, project_id: UUID, sha: str) -> Reply[Data[list[shapes.Recheck]]]:
    """Runs a commit that merges or rebases verified work. Answers 202 until that is done."""
    commit = validate(steps.OfCommit, {"commit_sha": sha}).commit_sha
    found = services.recheck_commit(actor, project_id, str(commit))
    is_done = all(recheck.finished_at for recheck in found)
    return Reply({"data": [shapes.recheck(row) for row in found]}, 200 if is_done else 202)
