"""The tenant's signed leave to take one step, once.

A story has one live capability at most, and holds it in its own row. So a capability is minted
and spent by the very statement that moves the story, and the log keeps its history.
"""

import secrets
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict
from uuid import UUID

from loopsite.database import rows
from loopsite.identity.models import ApiKey
from loopsite.ledger.encoding import base64url, canonical_json, from_base64url
from loopsite.ledger.log import Log
from loopsite.refusals import Refusal
from loopsite.tenants import signing
from loopsite.tenants.actors import Role
from stories.models import Story
from stories.models.custody import Act

LIFETIME = timedelta(hours=1)
# With no drawn verifier to replace, a shorter life would only fill the log with renewals.
OPEN_LIFETIME = timedelta(hours=24)
# The story's fields when it has none.
NONE = {"capability": None, "capability_expires_at": None}

Type = Literal["start_cap", "verify_cap"]


class Capability(TypedDict):
    cap_id: str
    typ: Type
    story_id: str
    round: int
    commit_sha: str
    terms_digest: str
    # The holder's root. Empty for a verify_cap that any eligible caller may use.
    issued_to_lineage: list[str]
    issued_at: str
    expires_at: str
    nonce: str
    signing_key_id: str
    signature: str


def mint(log: Log, story: Story, typ: Type, holder: UUID | None, *, round: int) -> dict[str, Any]:
    """The story's fields that make this its capability."""
    expires_at = log.now + (LIFETIME if holder else OPEN_LIFETIME)
    capability: Capability = {
        "cap_id": str(uuid.uuid4()),
        "typ": typ,
        "story_id": str(story.id),
        "round": round,
        "commit_sha": story.commit_sha,
        "terms_digest": story.terms_digest,
        "issued_to_lineage": [str(holder)] if holder else [],
        "issued_at": f"{log.now:%FT%T.%fZ}",
        "expires_at": f"{expires_at:%FT%T.%fZ}",
        "nonce": secrets.token_urlsafe(16),
        "signing_key_id": str(log.tenant.signing_key_id),
        "signature": "",
    }
    capability["signature"] = base64url(signing.sign(log.tenant, _signed_bytes(capability)))
    return {"capability": capability, "capability_expires_at": expires_at}


def extend_expiry(log: Log, story: Story, duration: timedelta) -> None:
    """Re-sign the story's capability with a later expiry and the same `cap_id`. Does not save."""
    capability: Capability | None = story.capability
    if capability is None or not _has_valid_signature(capability):
        return
    story.capability_expires_at = datetime.fromisoformat(capability["expires_at"]) + duration
    capability["expires_at"] = f"{story.capability_expires_at:%FT%T.%fZ}"
    capability["signing_key_id"] = str(log.tenant.signing_key_id)
    capability["signature"] = base64url(signing.sign(log.tenant, _signed_bytes(capability)))


def draw_verifier(log: Log, story: Story, claims: Sequence[Act]) -> dict[str, Any]:
    """The story's fields that give its verify_cap to a verifier, or to any eligible caller."""
    implementers = {claim.agent_id for claim in claims}
    verifiers = rows.select(ApiKey, tenant_id=story.tenant_id, role=Role.VERIFIER)
    roots = {key.root_id for key in verifiers if key.is_live and key.agent_id not in implementers}
    # One that let its turn pass is drawn again only if there is no other.
    candidates = list(roots - {story.verifier_root_id} or roots)
    drawn = secrets.choice(candidates) if candidates else None
    return mint(log, story, "verify_cap", drawn, round=story.round) | {"verifier_root_id": drawn}


def usable(log: Log, story: Story, typ: Type, presented: str | None = None) -> Capability:
    """The story's capability, if the caller may spend it. To spend it, save the story with NONE."""
    capability: Capability | None = story.capability
    if capability is None or presented not in (None, capability["cap_id"]):
        raise _rejected("is wrong, used or from an earlier round", "Leave it out, or recover-cap.")
    if capability["issued_to_lineage"] not in ([], [str(log.actor.root_id)]):
        raise _rejected("was issued to another key", "Leave this story to the drawn verifier.")
    if datetime.fromisoformat(capability["expires_at"]) <= log.now:
        again = "Call recover-cap." if typ == "start_cap" else "Try again in a minute."
        raise _rejected("has expired", again)
    # It is checked against the story as it stands, so that its signature binds it to that.
    as_now = capability.copy()
    as_now.update({"typ": typ, "story_id": str(story.id), "round": story.round})
    as_now.update({"commit_sha": story.commit_sha, "terms_digest": story.terms_digest})
    if not _has_valid_signature(as_now):
        raise _rejected("was not issued for this step of this work", "Call recover-cap.")
    return capability


def _has_valid_signature(capability: Capability) -> bool:
    key_id, signature = UUID(capability["signing_key_id"]), from_base64url(capability["signature"])
    return signing.is_signed_by(key_id, _signed_bytes(capability), signature)


def _signed_bytes(capability: Capability) -> bytes:
    fields = {name: value for name, value in capability.items() if name != "signature"}
    return f"loopsite capability\n{canonical_json(fields)}".encode()


def _rejected(fault: str, next_step: str) -> Refusal:
    message = f"The capability {fault}."
    return Refusal(403, "cap_rejected", message, next_step, page="capability-tokens")
