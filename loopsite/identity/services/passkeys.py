"""Adding and revoking passkeys. A session alone is not enough for either."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from loopsite.identity import approvals, ceremonies
from loopsite.identity.models import Passkey
from loopsite.identity.services.credentials import require_unrevoked
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor


def live_passkeys(actor: Actor) -> QuerySet[Passkey]:
    return access.visible(actor, Passkey).filter(revoked_at=None)


def addition_challenge(actor: Actor) -> dict[str, Any]:
    return approvals.challenge(actor, _addition(actor))


def begin_addition(actor: Actor, assertion: object, name: str) -> dict[str, Any]:
    """Options for `navigator.credentials.create`, for another passkey of the caller's own."""
    act = _addition(actor)
    with approvals.approved(actor, act, assertion) as log:
        if log.actor.operator_id != actor.operator_id:
            raise ceremonies.failed("that passkey is another operator's")
        own = live_passkeys(actor).filter(operator=actor.operator_id)
        return ceremonies.registration_options(act, actor.label, excluding=own, name=name)


def finish_addition(actor: Actor, credential: Mapping[str, Any]) -> Passkey:
    passkey, begun = ceremonies.verify_registration(credential, _addition(actor))
    assert actor.operator_id
    with writing(actor) as log:
        require_unrevoked(actor)
        passkey.tenant_id, passkey.operator_id = actor.tenant_id, actor.operator_id
        passkey.name = begun["name"]
        passkey.save()
        log_addition(log, passkey, "created")
        return passkey


def revoke(log: Log, passkeys: QuerySet[Passkey]) -> None:
    for passkey in passkeys:
        passkey.revoked_at = log.now
        passkey.save(update_fields=["revoked_at"])
        log.append("passkey", passkey.id, "revoked")
    if not live_passkeys(log.actor).exists():
        raise Refusal(
            409,
            "last_passkey",
            "That would leave the tenant with no passkey, and nobody could sign in.",
            "Add another passkey first.",
            page="operators",
        )


def log_addition(log: Log, passkey: Passkey, action: str, **metadata: object) -> None:
    new = {
        "operator_id": passkey.operator_id,
        "name": passkey.name,
        "software": passkey.is_software,
    }
    log.append("passkey", passkey.id, action, new=new, metadata=metadata)


def _addition(actor: Actor) -> str:
    actor.require_operator(to="add a passkey")
    return f"add a passkey in the session of {actor.passkey_id}"
