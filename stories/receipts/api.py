from typing import TypedDict
from uuid import UUID

from loopsite.api.routing import Reply, Routes
from loopsite.paging import Data
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.models import Project
from stories.receipts import gate, gate_urls, selectors

routes = Routes("receipts")

GATE = "gate/<uuid:project_id>/<str:token>/<str:commit_sha>"


class Gate(TypedDict):
    url: str


@routes.get("stories/<uuid:story_id>/receipt")
def get_receipt(actor: Actor, story_id: UUID) -> selectors.Envelope:
    """A verified story's signed in-toto statement, in a DSSE envelope, for `loopsite audit`."""
    return selectors.receipt(actor, story_id)


@routes.get("projects/<uuid:project_id>/commits/<str:commit_sha>")
def ask_about_commit(actor: Actor, project_id: UUID, commit_sha: str) -> Data[gate.Answer]:
    """Whether this commit adds only verified work to the target branch, and its run passed."""
    project = access.get(actor, Project, project_id, join="tenant")
    return {"data": gate.check_commit(project, commit_sha)[0]}


@routes.get("projects/<uuid:project_id>/gate")
def get_gate(actor: Actor, project_id: UUID) -> Data[Gate]:
    """An address at which CI can ask about commits without holding a key."""
    return {"data": {"url": gate_urls.get_gate_url(actor, project_id)}}


@routes.post("projects/<uuid:project_id>/gate/rotate")
def rotate_gate(actor: Actor, project_id: UUID) -> Data[Gate]:
    """Replaces the gate's address. The previous address stops working immediately."""
    return {"data": {"url": gate_urls.rotate_gate_url(actor, project_id)}}


@routes.get(GATE)
def ask_at_gate(project_id: UUID, token: str, commit_sha: str) -> Data[gate.Answer]:
    """Whether this commit adds only verified work to the target branch, asked with no key."""
    project = gate_urls.authenticate_project(project_id, token)
    return {"data": gate.check_commit(project, commit_sha)[0]}


@routes.post(GATE, other_statuses=(202,))
def recheck_at_gate(project_id: UUID, token: str, commit_sha: str) -> Reply[Data[gate.Answer]]:
    """The same, but a merged or rebased commit is run first. 202 until that is done."""
    project = gate_urls.authenticate_project(project_id, token)
    answer, is_running = gate.check_commit(project, commit_sha, start_run=True)
    return Reply({"data": answer}, 202 if is_running else 200)
