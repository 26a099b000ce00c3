"""One-time links with which to become an operator."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from loopsite import links, refusals
from loopsite.identity import tokens
from loopsite.identity.models import Passkey, Ticket
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role
from loopsite.tenants.models import Tenant

LIFETIME = timedelta(hours=24)
RECOVERY_ACTION = "recovery_invitation_issued"


@dataclass(frozen=True)
class OpenInvitation:
    # The first 128 bits of the token's digest, from which the token cannot be recovered.
    id: UUID
    # None if the invitation creates a tenant.
    tenant_id: UUID | None
    # Both are None if it was issued on the command line. It then accepts any address.
    email: str | None
    invited_by: str | None
    expires_at: datetime


def invite(tenant: Tenant | None = None) -> str:
    """A token with which to found a tenant, or to become an operator of the one given."""
    if tenant is None:
        return tokens.issue_ticket(Ticket.Purpose.INVITATION, LIFETIME, tenant_id=None)
    with writing(Actor.host(tenant.id)) as log:
        log.append("tenant", tenant.id, RECOVERY_ACTION)
        return tokens.issue_ticket(Ticket.Purpose.INVITATION, LIFETIME, tenant_id=str(tenant.id))


def invite_colleague(inviter: Actor, email: str) -> str:
    """A token for that address alone, which lasts no longer than the inviter's passkey."""
    return tokens.issue_ticket(
        Ticket.Purpose.INVITATION,
        LIFETIME,
        tenant_id=str(inviter.tenant_id),
        email=email,
        passkey_id=str(inviter.passkey_id),
    )


def link(token: str) -> str:
    return f"{links.site_url()}/signup?token={token}"


def invited_tenant(token: str) -> Tenant | None:
    """The tenant that the token leads into, or None if it is for founding one."""
    if not token and settings.OPEN_SIGNUP:
        return None
    invitation = _required(tokens.read_ticket(Ticket.Purpose.INVITATION, tokens.digest(token)))
    return Tenant.objects.filter(pk=invitation["tenant_id"]).first()


def check_address(token: str, email: str) -> None:
    invitation = tokens.read_ticket(Ticket.Purpose.INVITATION, tokens.digest(token)) or {}
    if invitation.get("email", email).lower() != email.lower():
        raise refusals.invalid("email", "The invitation is for another address")


def spend(token_digest: str) -> str | None:
    """Returns the id of the passkey that invited, or None if the host did."""
    invitation = _required(tokens.spend_ticket(Ticket.Purpose.INVITATION, token_digest))
    return invitation.get("passkey_id")


def list_open(tenant_id: UUID | None) -> list[OpenInvitation]:
    """Return the usable invitations, oldest first. A `tenant_id` of None selects all of them."""
    tickets = (
        _filter_tickets(tenant_id).filter(expires_at__gt=timezone.now()).order_by("expires_at")
    )
    inviter_ids = {ticket.payload.get("passkey_id") for ticket in tickets} - {None}
    inviters = Passkey.objects.filter(id__in=inviter_ids, revoked_at=None).select_related(
        "operator"
    )
    inviter_names = {None: None} | {str(passkey.id): str(passkey.operator) for passkey in inviters}
    return [
        OpenInvitation(
            id=UUID(ticket.digest[:32]),
            tenant_id=ticket.payload["tenant_id"] and UUID(ticket.payload["tenant_id"]),
            email=ticket.payload.get("email"),
            invited_by=inviter_names[ticket.payload.get("passkey_id")],
            expires_at=ticket.expires_at,
        )
        for ticket in tickets
        if ticket.payload.get("passkey_id") in inviter_names
    ]


def list_for_tenant(actor: Actor) -> list[OpenInvitation]:
    actor.require_role(Role.USER, to="list invitations")
    return list_open(actor.tenant_id)


def get_for_tenant(actor: Actor, invitation_id: UUID) -> OpenInvitation:
    actor.require_role(Role.USER, to="manage invitations")
    return _get_open(invitation_id, actor.tenant_id)


def withdraw_from_tenant(actor: Actor, invitation_id: UUID) -> OpenInvitation:
    """Needs no assertion and works during a halt, because it only removes access."""
    with writing(actor, even_if_halted=True) as log:
        invitation = get_for_tenant(actor, invitation_id)
        _withdraw(log, invitation, "requested")
        return invitation


def withdraw_as_host(invitation_id: UUID, tenant_id: UUID | None) -> None:
    invitation = _get_open(invitation_id, tenant_id)
    if invitation.tenant_id is None:
        _delete_ticket(invitation)
        return
    with writing(Actor.host(invitation.tenant_id)) as log:
        _withdraw(log, _get_open(invitation_id, log.tenant.id), "requested")


def withdraw_after_joining(log: Log, email: str) -> None:
    for invitation in list_open(log.tenant.id):
        if invitation.email and invitation.email.lower() == email.lower():
            _withdraw(log, invitation, "joined")


def withdraw_after_removal(log: Log, email: str) -> None:
    """Includes the invitations that accept any address: the removed operator may have one."""
    for invitation in list_open(log.tenant.id):
        if invitation.email is None or invitation.email.lower() == email.lower():
            _withdraw(log, invitation, "operator_removed")


def _get_open(invitation_id: UUID, tenant_id: UUID | None) -> OpenInvitation:
    for invitation in list_open(tenant_id):
        if invitation.id == invitation_id:
            return invitation
    raise refusals.not_found("open invitation")


def _withdraw(log: Log, invitation: OpenInvitation, reason: str) -> None:
    _delete_ticket(invitation)
    metadata = {"invitation_id": invitation.id, "email": invitation.email, "reason": reason}
    log.append("tenant", log.tenant.id, "invitation_withdrawn", metadata=metadata)


def _delete_ticket(invitation: OpenInvitation) -> None:
    _filter_tickets(invitation.tenant_id).filter(digest__startswith=invitation.id.hex).delete()


def _filter_tickets(tenant_id: UUID | None) -> QuerySet[Ticket]:
    tickets = Ticket.objects.filter(purpose=Ticket.Purpose.INVITATION)
    return tickets.filter(payload__tenant_id=str(tenant_id)) if tenant_id else tickets


def _required(invitation: dict[str, Any] | None) -> dict[str, Any]:
    inviter = invitation and invitation.get("passkey_id")
    is_withdrawn = inviter and not Passkey.objects.filter(id=inviter, revoked_at=None).exists()
    if invitation is None or is_withdrawn:
        raise Refusal(
            403,
            "invitation_required",
            "Signing up needs an invitation, and this one is missing, used, withdrawn or expired.",
            "Ask the host to run `loopsite invite`.",
            page="operators",
        )
    return invitation
