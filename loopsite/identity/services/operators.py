"""Bringing other people into a tenant, and showing them out."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from loopsite.identity import approvals
from loopsite.identity.models import ApiKey, Operator, Passkey
from loopsite.identity.services import invitations, keys, passkeys, signup
from loopsite.ledger import restores
from loopsite.ledger.log import Log
from loopsite.ledger.models import Entry
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role

RECOVERIES_SHOWN_FOR = timedelta(days=7)


def invitation_challenge(actor: Actor, email: str) -> dict[str, Any]:
    return approvals.challenge(actor, f"invite {email}")


def invite_operator(actor: Actor, email: str, assertion: object) -> str:
    """Returns a one-time link, for the inviter to pass on."""
    with approvals.approved(actor, f"invite {email}", assertion) as log:
        # Whoever holds the link could otherwise act under that colleague's name.
        if passkeys.live_passkeys(actor).filter(operator__email=email.lower()).exists():
            raise Refusal(
                409,
                "already_an_operator",
                f"{email} is an operator already.",
                "If their passkey is lost, revoke it and then invite them.",
                page="operators",
            )
        log.append("tenant", actor.tenant_id, "operator_invited", new={"email": email})
        return invitations.link(invitations.invite_colleague(log.actor, email))


def removal_challenge(actor: Actor, operator_id: UUID) -> dict[str, Any]:
    return approvals.challenge(actor, f"remove operator {operator_id}")


def remove_operator(actor: Actor, operator_id: UUID, assertion: object) -> None:
    with approvals.approved(actor, f"remove operator {operator_id}", assertion) as log:
        _revoke_access(log, access.get(actor, Operator, operator_id))


def revocation_challenge(actor: Actor, passkey_id: UUID) -> dict[str, Any]:
    return approvals.challenge(actor, f"revoke passkey {passkey_id}")


def revoke_passkey(actor: Actor, passkey_id: UUID, assertion: object) -> None:
    """Revoke the passkey and end its sessions. Remove its operator if they have no other."""
    with approvals.approved(actor, f"revoke passkey {passkey_id}", assertion) as log:
        passkey = access.get(actor, Passkey, passkey_id)
        if _is_last_passkey(passkey):
            _revoke_access(log, passkey.operator)
        else:
            passkeys.revoke(log, passkeys.live_passkeys(actor).filter(id=passkey.id))


def _is_last_passkey(passkey: Passkey) -> bool:
    return list(passkey.operator.passkeys.filter(revoked_at=None)) == [passkey]


def has_access(operator: Operator) -> bool:
    """Return True if the operator has a live passkey, or a live `user` key that they created."""
    return operator.passkeys.filter(revoked_at=None).exists() or any(
        key.is_live for key in _list_user_keys(operator)
    )


def recent_recoveries(actor: Actor) -> QuerySet[Entry]:
    """What the host has lately done without any operator's approval, newest first."""
    ever = Entry.objects.filter(
        tenant_id=actor.tenant_id,
        entity_type__in=["tenant", "passkey"],
        action__in=[invitations.RECOVERY_ACTION, signup.RECOVERED_ACTION, restores.ACTION],
    )
    # As one query, SQLite would walk all of the week's entries on every page.
    since = timezone.now() - RECOVERIES_SHOWN_FOR
    return Entry.objects.filter(id__in=ever, inserted_at__gt=since).order_by("-position")


def _revoke_access(log: Log, operator: Operator) -> None:
    passkeys.revoke(log, operator.passkeys.filter(revoked_at=None))
    for key in _list_user_keys(operator):
        # An earlier iteration may have revoked it as the predecessor of another key.
        key.refresh_from_db(fields=["revoked_at"])
        keys.revoke_with_descendants(log, key)
    invitations.withdraw_after_removal(log, operator.email)
    log.append("operator", operator.id, "removed")


def _list_user_keys(operator: Operator) -> list[ApiKey]:
    """Return the `user` keys that the operator created, directly or through other such keys."""
    user_keys = ApiKey.objects.filter(tenant=operator.tenant_id, role=Role.USER).in_bulk()
    creations = Entry.objects.filter(entity_id__in=user_keys, action="created").order_by("position")
    creator_ids = {operator.id}
    for key_id, creator_id in creations.values_list("entity_id", "actor_id"):
        if creator_id in creator_ids:
            creator_ids.add(key_id)
    return [key for key in user_keys.values() if key.id in creator_ids]
