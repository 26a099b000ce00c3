from typing import Any
from uuid import UUID

import pydantic_core
from django.http import HttpResponseBase
from django.urls import reverse

from loopsite.dashboard import cells, exports, pages, registry
from loopsite.dashboard.actions import Action
from loopsite.dashboard.registry import Request
from loopsite.tenants import access
from stories.models import Project, State, Story
from stories.receipts import gate_urls, selectors


@registry.page("stories/<uuid:story_id>/receipt.json", "receipt")
def receipt(request: Request, story_id: UUID) -> HttpResponseBase:
    envelope = pydantic_core.to_json(selectors.receipt(request.actor, story_id))
    return exports.download("receipt.json", "application/json", [envelope])


@registry.panel("stories/side", 1, "receipts/receipt.html")
def offer_receipt(request: Request, story: Story) -> dict[str, Any] | None:
    return {"story": story} if story.state == State.VERIFIED else None


class RotateGateUrl(Action[Project]):
    label, icon = "Replace", "autorenew"
    explanation = "Replace the gate's address? CI jobs fail until you give them the new one."

    def run(self) -> HttpResponseBase:
        gate_urls.rotate_gate_url(self.actor, self.row.id)
        message = "The gate has a new address. Update LOOPSITE_GATE in CI."
        return pages.done(self.request, message, cells.url(self.row))


@registry.page("projects/<uuid:project_id>/rotate-gate/", "rotate_gate_url")
def rotate_gate_url(request: Request, project_id: UUID) -> HttpResponseBase:
    project = access.get(request.actor, Project, project_id)
    return RotateGateUrl(request, project).respond((project.name, cells.url(project)))


@registry.panel("projects/row", 5, "receipts/gate_url.html")
def build_gate_panel(request: Request, project: Project) -> dict[str, Any]:
    return {
        "gate_url": gate_urls.get_gate_url(request.actor, project.id),
        "button": RotateGateUrl.button(reverse("admin:rotate_gate_url", args=[project.id])),
    }
