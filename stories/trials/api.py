from typing import TypedDict
from uuid import UUID

from loopsite.api.routing import Routes
from loopsite.tenants.actors import Actor
from stories.trials import services, shapes

routes = Routes("preflight")


class PreflightResponse(TypedDict):
    preflight: shapes.Preflight | None


@routes.post("projects/<uuid:project_id>/preflight", status=202)
def request_preflight(actor: Actor, project_id: UUID) -> PreflightResponse:
    """Starts a run of every unverified story's bindings at the target branch's head."""
    return {"preflight": shapes.serialize_preflight(services.request_preflight(actor, project_id))}


@routes.get("projects/<uuid:project_id>/preflight")
def get_preflight(actor: Actor, project_id: UUID) -> PreflightResponse:
    """The project's latest preflight, or null if none was requested."""
    trial = services.get_preflight(actor, project_id)
    return {"preflight": shapes.serialize_preflight(trial) if trial else None}
