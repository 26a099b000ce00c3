"""Rechecks the caller's credential before it issues another one."""

from loopsite.identity import ceremonies
from loopsite.identity.models import ApiKey, Passkey
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor


def require_unrevoked(actor: Actor) -> None:
    """Call under the tenant lock: a revocation may have committed since `actor` authenticated."""
    if actor.key_id and not ApiKey.objects.filter(id=actor.key_id, revoked_at=None).exists():
        message = "The API key was revoked during this request."
        raise Refusal(401, "key_revoked", message, "Get a new key from an operator.")
    if (
        actor.passkey_id
        and not Passkey.objects.filter(id=actor.passkey_id, revoked_at=None).exists()
    ):
        raise ceremonies.failed("that passkey has just been revoked")
