"""Making, dispatching, rotating and revoking API keys."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from loopsite import conventions, refusals
from loopsite.identity import inputs, tokens
from loopsite.identity.models import Agent, ApiKey
from loopsite.identity.services.credentials import require_unrevoked
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role

SHORTEST_DISPATCH_SECONDS = 60
LONGEST_DISPATCH_SECONDS = 4 * 3600
MAX_LINEAGE = 16


@dataclass(frozen=True)
class IssuedKey:
    key: ApiKey
    # Shown once, and stored nowhere.
    raw_key: str = field(repr=False)


def create_key(actor: Actor, new: inputs.NewKey) -> IssuedKey:
    actor.require_role(Role.USER, to="make keys")
    with writing(actor) as log:
        require_unrevoked(actor)
        return issue_root(log, new)


def issue_root(log: Log, new: inputs.NewKey) -> IssuedKey:
    if new.expires_at and not log.now < new.expires_at < log.now + timedelta(days=36_500):
        raise refusals.invalid("expires_at", "Give a time in the next hundred years")
    if new.role == Role.USER and new.agent_id:
        raise refusals.invalid("agent_id", "A user key makes roots, so no agent may hold one")
    key = ApiKey(name=new.name, role=new.role, expires_at=new.expires_at)
    key.root_id = key.id
    if new.role != Role.USER:
        key.agent = _agent_for(log, key, new.agent_id)
    return _issue(log, key, "created")


def dispatch(actor: Actor, new: inputs.NewDispatch) -> IssuedKey:
    """A short-lived child of the caller's key, with no later expiry and no wider scope."""
    actor.require_role(Role.ORCHESTRATOR, to="dispatch")
    story_id = new.story_id or actor.story_id
    with writing(actor, story_id=story_id) as log:
        parent = _dispatching_key(actor, new.parent_dispatch_id)
        seconds = max(new.expires_in_seconds, SHORTEST_DISPATCH_SECONDS)
        expires_at = log.now + timedelta(seconds=min(seconds, LONGEST_DISPATCH_SECONDS))
        key = ApiKey(
            role=new.role,
            parent=parent,
            root_id=parent.root_id,
            ancestors=[str(key_id) for key_id in parent.lineage],
            story_id=story_id,
            expires_at=min(expires_at, parent.expires_at or expires_at),
        )
        key.name = f"{new.role} {key.id.hex[:8]}"
        key.agent = _agent_for(log, key, new.agent_id)
        # A claim in a verifier's name would put it out of the draw for that story.
        if new.agent_id and key.agent.keys.filter(role=Role.VERIFIER, revoked_at=None).exists():
            raise refusals.invalid("agent_id", "That agent is a verifier. Name another, or none")
        return _issue(log, key, "dispatched")


def rotate_key(actor: Actor, key_id: UUID, rotation: inputs.Rotation) -> tuple[IssuedKey, ApiKey]:
    """Return the new key, which keeps the old key's root, agent and expiry, and the old key.

    A repeated rotation means that the first response was lost, so the key in it expires at once.
    """
    actor.require_role(Role.USER, to="rotate keys")
    with writing(actor) as log:
        require_unrevoked(actor)
        old = access.get(actor, ApiKey, key_id)
        current = _get_key_to_replace(old)
        new = ApiKey(
            name=current.name,
            role=current.role,
            agent_id=current.agent_id,
            root_id=current.root_id,
            expires_at=current.expires_at,
        )
        grace_period_end = log.now + timedelta(hours=rotation.grace_period_hours)
        for key in _list_with_dependents(log, old):
            key.expires_at = min(grace_period_end, key.expires_at or grace_period_end)
            key.save(update_fields=["expires_at"])
        if current != old:
            current.expires_at = log.now
        log.append("api_key", current.id, "rotated", new={"expires_at": current.expires_at})
        issued = _issue(log, new, "created")
        current.replaced_by = new
        current.save(update_fields=["expires_at", "replaced_by"])
        return issued, old


def revoke_key(actor: Actor, key_id: UUID) -> ApiKey:
    """Revoke a key and its dependents. An orchestrator may revoke what it dispatched."""
    with writing(actor, story_id=actor.story_id, even_if_halted=True) as log:
        revoked = access.get(actor, ApiKey, key_id)
        if actor.key_id not in revoked.lineage[:-1]:
            actor.require_role(Role.USER, to="revoke a key that it did not dispatch")
        revoke_with_descendants(log, revoked)
        return revoked


def revoke_with_descendants(log: Log, revoked: ApiKey) -> None:
    for key in _list_with_dependents(log, revoked):
        if not key.revoked_at:
            key.revoked_at = log.now
            key.save(update_fields=["revoked_at"])
            log.append("api_key", key.id, "revoked", metadata={"because_of": revoked.id})
    for handle_revocation in conventions.collect("revocation_hooks", "REVOCATION_HANDLERS"):
        handle_revocation(log, revoked)


def list_dependents(key: ApiKey, now: datetime) -> list[ApiKey]:
    """Return the live keys that `key` replaced, and the live dispatches of `key` and of those."""
    same_root = ApiKey.objects.filter(root_id=key.root_id).order_by("inserted_at")
    ids = {key.id}
    if key.parent_id is None:
        predecessors = same_root.filter(parent=None, inserted_at__lt=key.inserted_at)
        ids.update(predecessors.values_list("id", flat=True))
    return [other for other in same_root.live(now) if other != key and ids & set(other.lineage)]


def _dispatching_key(actor: Actor, named_parent_id: UUID | None) -> ApiKey:
    assert actor.key_id
    parent = access.get(actor, ApiKey, actor.key_id)
    if not parent.is_live:
        raise _refused("parent_dispatch_expired", "Your key has just expired or been revoked.")
    if named_parent_id not in (None, parent.id):
        raise _refused("wrong_parent", "A dispatch is always a child of the key that asks for it.")
    if len(parent.lineage) >= MAX_LINEAGE:
        raise _refused("lineage_too_deep", f"A lineage holds {MAX_LINEAGE} keys at most.")
    return parent


def _refused(code: str, message: str) -> Refusal:
    next_step = "Call with the live key that should be the parent."
    return Refusal(403, code, message, next_step, page="dispatch-lineage")


def _get_key_to_replace(key: ApiKey) -> ApiKey:
    """Return `key`, or its newest replacement if no replacement has ever been used."""
    current = key
    while current.replaced_by:
        current = current.replaced_by
        if current.last_used_at:
            raise Refusal(
                422,
                "key_not_rotatable",
                f"Key {key.prefix} was replaced by key {current.prefix}, which has been used.",
                f"Rotate key {current.id} instead.",
            )
    if key.parent_id or key.revoked_at or not current.is_live:
        raise Refusal(
            422,
            "key_not_rotatable",
            "Only a live key that an operator made can be rotated.",
            "Make a new key or dispatch instead.",
        )
    return current


def _list_with_dependents(log: Log, key: ApiKey) -> list[ApiKey]:
    return [key, *list_dependents(key, log.now)]


def _agent_for(log: Log, key: ApiKey, agent_id: UUID | None) -> Agent:
    if agent_id is None:
        kind = Agent.Type.ORCHESTRATOR if key.role == Role.ORCHESTRATOR else Agent.Type.IMPLEMENTER
        return Agent.objects.create(tenant=log.tenant, name=key.name, agent_type=kind)
    if agent := access.visible(log.actor, Agent).filter(id=agent_id).first():
        return agent
    raise refusals.invalid("agent_id", "There is no such agent. Leave it out to get a new one")


def _issue(log: Log, key: ApiKey, action: str) -> IssuedKey:
    raw_key = tokens.new_api_key()
    key.tenant, key.digest, key.prefix = log.tenant, tokens.digest(raw_key), raw_key[:8]
    key.save(force_insert=True)
    logged = ("name", "role", "agent_id", "root_id", "lineage", "story_id", "expires_at")
    log.append("api_key", key.id, action, new={name: getattr(key, name) for name in logged})
    return IssuedKey(key, raw_key)
