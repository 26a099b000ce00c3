from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from loopsite import clients
from loopsite.dashboard import cells, filters, pages, registry
from loopsite.dashboard.actions import Action
from loopsite.dashboard.registry import Link, Request
from loopsite.dashboard.tables import TenantAdmin
from loopsite.identity import inputs
from loopsite.identity.models import ApiKey
from loopsite.identity.services import keys
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role

DISPATCHES_SHOWN = 100
ROLES = {
    Role.AGENT: "Agent: claims and implements stories",
    Role.REVIEWER: "Reviewer: reports on and reviews others' work",
    Role.ORCHESTRATOR: "Orchestrator: plans, dispatches and verifies",
    Role.VERIFIER: "Verifier: is drawn at random to verify",
    Role.USER: "User: for your own scripts, never for an agent",
}
STARTERS = {"implementer": Role.AGENT, "reviewer": Role.REVIEWER, "orchestrator": Role.ORCHESTRATOR}


class NewKey(Action[None]):
    slug, label, icon, tone = "new", "New key", "add", "primary"
    explanation = "Each key starts a lineage, and no lineage can review its own work."
    submit_label = "Issue the key"

    name = forms.CharField(help_text="How the board and the log will name whoever uses it.")
    role = forms.ChoiceField(choices=ROLES)
    days = forms.IntegerField(
        label="Days until it expires",
        required=False,
        min_value=1,
        max_value=3650,
        help_text="Leave this empty for a key that lasts until you revoke it.",
    )

    def run(self) -> HttpResponse:
        days = self.cleaned_data["days"]
        new = self.as_input(inputs.NewKey, expires_at=days and timezone.now() + timedelta(days))
        return show_once(self.request, [keys.create_key(self.actor, new)])


@registry.action("keys/starters/", "starter_keys")
class StarterKeys(Action[None]):
    slug, label, icon, tone = "starters", "Issue three keys", "key", "primary"

    def run(self) -> HttpResponse:
        wanted = [inputs.NewKey(name=name, role=role) for name, role in STARTERS.items()]
        return show_once(self.request, [keys.create_key(self.actor, new) for new in wanted], "/")


class Rotate(Action[ApiKey]):
    slug, label, icon = "rotate", "Rotate", "autorenew"
    explanation = "The new key keeps this one's agent and lineage."

    grace_period_hours = forms.IntegerField(
        label="Hours for which the old key works on", initial=24
    )

    @classmethod
    def applies(cls, row: ApiKey) -> bool:
        return row.is_live and not row.parent_id and not row.replaced_by_id

    def run(self) -> HttpResponse:
        new, _ = keys.rotate_key(self.actor, self.row.id, self.as_input(inputs.Rotation))
        return show_once(self.request, [new])


class Revoke(Action[ApiKey]):
    slug, label, tone = "revoke", "Revoke", "danger"
    explanation = (
        "Revoke this key, any key that it replaced, and everything that they dispatched? "
        "This takes effect immediately and cannot be undone."
    )

    @classmethod
    def applies(cls, row: ApiKey) -> bool:
        return row.is_live

    def run(self) -> HttpResponse:
        keys.revoke_key(self.actor, self.row.id)
        return pages.done(self.request, f"Revoked {self.row}.")


def statuses() -> dict[str, Q]:
    expired, revoked = Q(expires_at__lte=timezone.now()), Q(revoked_at__isnull=False)
    return {"Live": ~expired & ~revoked, "Expired": expired & ~revoked, "Revoked": revoked}


@admin.register(ApiKey)
class KeyAdmin(TenantAdmin[ApiKey]):
    route = "keys"
    link = Link("Custody", 2, "Keys", "key")
    summary = "The keys that operators have issued. What they dispatch hangs below them."
    listed = Q(parent=None)
    list_display = ("name", "kind", "starts_with", "status", "expires", "last_used", "inserted_at")
    list_filter = (
        filters.by_field("Role", "role", Role.choices),
        filters.by_condition("Status", statuses),
    )
    search_fields = ("name", "prefix")
    facts = (
        "status",
        "kind",
        "starts_with",
        "agent",
        "parent",
        "replacement",
        "last_used",
        "expires",
        "activity",
        "inserted_at",
    )
    list_actions = (NewKey,)
    row_actions = (Rotate, Revoke)

    @admin.display(description="role", ordering="role")
    def kind(self, key: ApiKey) -> str:
        return key.get_role_display()

    def starts_with(self, key: ApiKey) -> str:
        return cells.code(key.prefix)

    def status(self, key: ApiKey) -> str:
        return status(key)

    @admin.display(ordering="last_used_at")
    def last_used(self, key: ApiKey) -> str:
        return cells.ago(key.last_used_at)

    def activity(self, key: ApiKey) -> str:
        log = reverse("admin:ledger_entry_changelist")
        return format_html('<a href="{}?q=by:{}">In the log</a>', log, key.id)

    @admin.display(description="replaced by")
    def replacement(self, key: ApiKey) -> str:
        if key.replaced_by is None:
            return cells.NOTHING
        url, prefix = cells.url(key.replaced_by), cells.code(key.replaced_by.prefix)
        return format_html('<a href="{}">{}</a>', url, prefix)

    def expires(self, key: ApiKey) -> str:
        return cells.ago(key.expires_at) if key.expires_at else "Never"


@registry.panel("keys/after", 1, "identity/tree.html")
def build_tenant_tree(request: Request) -> dict[str, Any] | None:
    live_keys = ApiKey.objects.live(timezone.now()).filter(tenant=request.tenant)
    dispatches = live_keys.exclude(parent=None).order_by("inserted_at")
    return _build_tree(request.actor, list(dispatches[:DISPATCHES_SHOWN]))


@registry.panel("keys/row", 1, "identity/tree.html")
def build_key_tree(request: Request, key: ApiKey) -> dict[str, Any] | None:
    """Show the dispatches that revoking `key` revokes, and no others."""
    dispatches = [each for each in keys.list_dependents(key, timezone.now()) if each.parent_id]
    return _build_tree(request.actor, dispatches[:DISPATCHES_SHOWN], min_depth=len(key.ancestors))


def status(key: ApiKey) -> str:
    if key.is_live and key.replaced_by_id:
        return cells.badge("warning", "Replaced")
    return cells.badge("live" if key.is_live else "revoked" if key.revoked_at else "expired")


def show_once(
    request: Request, issued: Sequence[keys.IssuedKey], next_url: str = ""
) -> HttpResponse:
    return pages.show(
        request,
        "identity/issued.html",
        "Your new key" if len(issued) == 1 else "Your new keys",
        keys=[(each, _configurations(each)) for each in issued],
        next_url=next_url or reverse("admin:identity_apikey_changelist"),
    )


def _configurations(issued: keys.IssuedKey) -> list[clients.Configuration]:
    if issued.key.role == Role.USER:
        return []
    server = clients.over_http(issued.raw_key)
    return [clients.configuration(client, server) for client in clients.CLIENTS]


def _build_tree(
    actor: Actor, dispatches: list[ApiKey], min_depth: int = 0
) -> dict[str, Any] | None:
    """Return the template context for `dispatches` and their ancestors from `min_depth` down."""
    if not dispatches:
        return None
    key_ids = {key_id for key in dispatches for key_id in key.lineage[min_depth:]}
    tree_keys = access.visible(actor, ApiKey).filter(id__in=key_ids)
    return {
        "branches": [
            (key, key.ancestors[min_depth:], Revoke.button(f"{cells.url(key)}{Revoke.slug}/"))
            for key in sorted(tree_keys, key=lambda key: key.lineage)
        ],
        "is_cut": len(dispatches) == DISPATCHES_SHOWN,
    }
