from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from loopsite.identity import selectors
from loopsite.identity.services import invitations
from loopsite.management.base import DatabaseCommand
from loopsite.tenants.models import Tenant


class Command(DatabaseCommand):
    help = "Prints a one-time link with which to found a tenant, or to join one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--tenant", metavar="SLUG", help="add an operator's passkey to this tenant (logged)"
        )
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--list", action="store_true", help="list the open invitations instead")
        mode.add_argument("--withdraw", metavar="ID", type=UUID, help="invalidate an invitation")

    def handle(self, *args: Any, **options: Any) -> str:
        tenant = selectors.tenant_named(options["tenant"]) if options["tenant"] else None
        tenant_id = tenant.id if tenant else None
        if options["list"]:
            return _format_invitations(invitations.list_open(tenant_id))
        if options["withdraw"]:
            invitations.withdraw_as_host(options["withdraw"], tenant_id)
            return f"Withdrew invitation {options['withdraw']}."
        return invitations.link(invitations.invite(tenant))


def _format_invitations(open_invitations: list[invitations.OpenInvitation]) -> str:
    slugs: dict[UUID | None, str] = dict(Tenant.objects.values_list("id", "slug"))
    lines = [
        f"{invitation.id}  expires {invitation.expires_at:%F %H:%M} UTC  "
        f"{slugs.get(invitation.tenant_id, '(new tenant)')}  {invitation.email or '(any address)'}"
        for invitation in open_invitations
    ]
    return "\n".join(lines) or "There are no open invitations."
