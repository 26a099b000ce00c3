"""From a raw API key to the actor that it stands for."""

from collections.abc import Mapping, MutableMapping
from datetime import timedelta
from typing import Any

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from loopsite.database import locks, rows
from loopsite.identity import rate_limits, tokens
from loopsite.identity.models import Agent, ApiKey
from loopsite.ledger import witnesses
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor

# Noting every use would put a write on every read.
USE_NOTED_EVERY = timedelta(minutes=5)


def authenticate(raw_key: str) -> ApiKey:
    """The live key, with its tenant loaded."""
    if not raw_key:
        raise _unauthorized("key_required", "This call needs an API key.")
    key = rows.first(ApiKey, join="tenant", digest=tokens.digest(raw_key))
    if key is None:
        raise _unauthorized("key_unknown", "That API key is not known here.")
    if key.revoked_at:
        raise _unauthorized("key_revoked", "That API key has been revoked.")
    if not key.is_live:
        raise _unauthorized("key_expired", "That API key has expired.")
    _note_use(key)
    return key


def bearer_token(header: str) -> str:
    scheme, _, token = header.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def admit(
    meta: Mapping[str, Any], headers: MutableMapping[str, str], *, checks_witness: bool = True
) -> Actor:
    """The caller of an HTTP request, from its `META`. Adds to the answer's `headers`."""
    try:
        key = authenticate(bearer_token(meta.get("HTTP_AUTHORIZATION", "")))
    except Refusal:
        # Counted only after it fails, so that bad keys cannot block a valid key at that address.
        rate_limits.enforce_address_limit(meta, headers)
        raise
    headers["X-Loopctl-Current-STH"] = key.tenant.witness_value
    rate_limits.enforce_key_limit(key.id, headers)
    if checks_witness:
        witnesses.check_header(key.tenant, meta.get("HTTP_X_LOOPCTL_LAST_KNOWN_STH", ""))
    return key.as_actor()


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        assert request.parser_context
        view = request.parser_context["view"]
        return None, admit(request.META, view.headers, checks_witness=view.route.checks_witness)


def _note_use(key: ApiKey) -> None:
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > USE_NOTED_EVERY:
        with locks.write_transaction():
            ApiKey.objects.filter(id=key.id).update(last_used_at=now)
            Agent.objects.filter(keys=key).update(last_seen_at=now)


def _unauthorized(code: str, message: str) -> Refusal:
    return Refusal(
        401,
        code,
        message,
        "Get a key from the operator. Send it as `Authorization: Bearer lc_...`, or give it to "
        "run_mcp in LOOPCTL_API_KEY.",
        page="agent-bootstrap",
    )
