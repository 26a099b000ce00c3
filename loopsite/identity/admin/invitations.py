"""Open invitations, listed below the operators."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse

from loopsite.dashboard import pages, registry
from loopsite.dashboard.actions import Action
from loopsite.dashboard.registry import Request
from loopsite.identity.services import invitations


class WithdrawInvitation(Action[UUID]):
    label, tone = "Withdraw", "danger"
    explanation = "Withdraw this invitation? Its link stops working immediately."

    def run(self) -> HttpResponse:
        invitations.withdraw_from_tenant(self.actor, self.row)
        return pages.done(self.request, "The invitation is withdrawn.")


@registry.page("operators/invitations/<uuid:invitation_id>/withdraw/", "withdraw_invitation")
def withdraw_invitation(request: Request, invitation_id: UUID) -> HttpResponseBase:
    invitations.get_for_tenant(request.actor, invitation_id)
    parent = ("Operators", reverse("admin:identity_operator_changelist"))
    return WithdrawInvitation(request, invitation_id).respond(parent)


@registry.panel("operators/after", 1, "identity/invitations.html")
def build_invitations_panel(request: Request) -> dict[str, Any] | None:
    rows = [
        (each, WithdrawInvitation.button(reverse("admin:withdraw_invitation", args=[each.id])))
        for each in invitations.list_for_tenant(request.actor)
    ]
    return {"rows": rows} if rows else None
