"""The secret URL at which CI queries a project's gate, and can do nothing else.

CI runs the implementer's code, so an API key stored there would give the implementer a second root.
"""

from uuid import UUID, uuid4

from django.core.signing import Signer
from django.utils.crypto import constant_time_compare

from loopsite import links, refusals
from loopsite.ledger.log import writing
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from stories.models import Project
from stories.receipts.models import GateNonce


def get_gate_url(actor: Actor, project_id: UUID) -> str:
    actor.require_role(Role.USER, to="get the gate's address")
    return _build_url(access.get(actor, Project, project_id))


def rotate_gate_url(actor: Actor, project_id: UUID) -> str:
    """Invalidate the project's gate URL and return the new one. Allowed during a halt."""
    actor.require_role(Role.USER, to="replace the gate's address")
    with writing(actor, even_if_halted=True) as log:
        project = access.get(actor, Project, project_id)
        GateNonce.objects.update_or_create(
            tenant=log.tenant, project=project, defaults={"value": uuid4()}
        )
        log.append("project", project.id, "gate_url_rotated", project_id=project.id)
        return _build_url(project)


def authenticate_project(project_id: UUID, token: str) -> Project:
    """Return the project, with its tenant, if `token` is the one in its current gate URL."""
    project = Project.objects.select_related("tenant").filter(id=project_id).first()
    if project is None or not constant_time_compare(token, _compute_token(project)):
        raise refusals.not_found("gate")
    return project


def _build_url(project: Project) -> str:
    return f"{links.site_url()}/api/v1/gate/{project.id}/{_compute_token(project)}"


def _compute_token(project: Project) -> str:
    nonce = GateNonce.objects.filter(project=project).values_list("value", flat=True).first()
    return Signer(salt="gate").signature(f"{project.id} {nonce or project.id}")
