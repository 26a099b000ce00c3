"""Operators and their passkeys. Every change here asks for a passkey there and then."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.urls import reverse

from loopsite.dashboard import cells, pages, registry
from loopsite.dashboard.actions import PasskeyAction
from loopsite.dashboard.registry import Link, Request
from loopsite.dashboard.tables import TenantAdmin
from loopsite.identity.models import Operator, Passkey
from loopsite.identity.services import operators, passkeys
from loopsite.tenants.actors import Actor

RECOVERIES_SHOWN = 3


class Invite(PasskeyAction[None]):
    slug, label, icon, tone = "invite", "Invite an operator", "person_add", "primary"
    explanation = "You get a link to pass on. Every operator can do all that you can."
    submit_label = "Confirm with your passkey"

    email = forms.EmailField(max_length=254)

    def challenge(self) -> Mapping[str, Any]:
        return operators.invitation_challenge(self.actor, self.cleaned_data["email"])

    def run(self) -> HttpResponse:
        email, assertion = self.cleaned_data["email"], self.cleaned_data["assertion"]
        return pages.show(
            self.request,
            "dashboard/secret.html",
            "The invitation",
            secret=operators.invite_operator(self.actor, email, assertion),
            explanation=f"Send this link to {email}, and to nobody else.",
            next_url=reverse("admin:identity_operator_changelist"),
        )


class Remove(PasskeyAction[Operator]):
    slug, label, tone = "remove", "Remove", "danger"
    explanation = "Revoke this operator's passkeys, and every user key that they have seen?"

    @classmethod
    def applies(cls, row: Operator) -> bool:
        return operators.has_access(row)

    def challenge(self) -> Mapping[str, Any]:
        return operators.removal_challenge(self.actor, self.row.id)

    def run(self) -> HttpResponse:
        operators.remove_operator(self.actor, self.row.id, self.cleaned_data["assertion"])
        return pages.done(self.request, f"Removed {self.row}.")


class AddPasskey(PasskeyAction[None]):
    slug, label, icon, tone = "new", "Add a passkey", "add", "primary"
    explanation = (
        "You are asked twice: first for a passkey that you have, then to make the new one."
    )

    name = forms.CharField(max_length=255, help_text="Where it lives, such as your phone.")
    credential = forms.JSONField(widget=forms.HiddenInput, required=False)

    def challenge(self) -> Mapping[str, Any]:
        return passkeys.addition_challenge(self.actor)

    def ceremony_options(self, step: str) -> Mapping[str, Any]:
        if step != "create":
            return self.challenge()
        sent = self.cleaned_data
        return passkeys.begin_addition(self.actor, sent["assertion"], sent["name"])

    def run(self) -> HttpResponse:
        passkey = passkeys.finish_addition(self.actor, self.cleaned_data["credential"] or {})
        url = reverse("admin:identity_passkey_changelist")
        return pages.done(self.request, f"Added {passkey}.", url)


class RevokePasskey(PasskeyAction[Passkey]):
    slug, label, tone = "revoke", "Revoke", "danger"
    explanation = (
        "Revoke this passkey? Its sessions end. If it is its operator's last passkey, the operator "
        "is removed and their user keys are revoked too."
    )

    @classmethod
    def applies(cls, row: Passkey) -> bool:
        return not row.revoked_at

    def challenge(self) -> Mapping[str, Any]:
        return operators.revocation_challenge(self.actor, self.row.id)

    def run(self) -> HttpResponse:
        operators.revoke_passkey(self.actor, self.row.id, self.cleaned_data["assertion"])
        if operators.has_access(self.row.operator):
            return pages.done(self.request, f"Revoked {self.row}.")
        return pages.done(self.request, f"Revoked {self.row}, and removed {self.row.operator}.")


@admin.register(Operator)
class OperatorAdmin(TenantAdmin[Operator]):
    route = "operators"
    link = Link("Set-up", 1, "Operators", "group")
    summary = "The people who can sign in here."
    list_display = ("email", "name", "status", "last_login", "inserted_at")
    facts = list_display[1:]
    list_actions = (Invite,)
    row_actions = (Remove,)

    def rows(self, actor: Actor) -> QuerySet[Operator]:
        live = Count("passkeys", filter=Q(passkeys__revoked_at=None))
        return super().rows(actor).annotate(live_passkeys=live)

    def status(self, operator: Any) -> str:
        if operator.live_passkeys:
            return cells.badge("active")
        if operators.has_access(operator):
            return cells.badge("warning", "No passkey, but a live user key")
        return cells.badge("removed")


@admin.register(Passkey)
class PasskeyAdmin(TenantAdmin[Passkey]):
    route = "passkeys"
    link = Link("Set-up", 2, "Passkeys", "passkey")
    summary = "Keep two, so that losing a device does not lock you out."
    list_display = ("__str__", "operator", "kept_in", "status", "last_used", "inserted_at")
    list_select_related = ("operator",)
    facts = list_display[1:]
    list_actions = (AddPasskey,)
    row_actions = (RevokePasskey,)

    def kept_in(self, passkey: Passkey) -> str:
        return "A file" if passkey.is_software else "A device or password manager"

    def status(self, passkey: Passkey) -> str:
        return cells.badge("revoked" if passkey.revoked_at else "live")

    def last_used(self, passkey: Passkey) -> str:
        return cells.ago(passkey.last_used_at)


@registry.panel("banner", 2, "identity/recoveries.html")
def recoveries(request: Request) -> dict[str, Any] | None:
    entries = list(operators.recent_recoveries(request.actor)[:RECOVERIES_SHOWN])
    return {"entries": entries} if entries else None
