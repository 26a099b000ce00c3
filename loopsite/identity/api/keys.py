from datetime import datetime
from typing import TypedDict
from uuid import UUID

from loopsite.api.routing import Routes
from loopsite.identity import inputs, shapes
from loopsite.identity.models import ApiKey
from loopsite.identity.services import keys
from loopsite.inputs import Input
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role

routes = Routes("keys")


class KeysQuery(Input):
    include_revoked: bool = False


class NewKeyAnswer(TypedDict):
    api_key: shapes.KeyWithSecret


class KeyAnswer(TypedDict):
    api_key: shapes.Key


class KeysAnswer(TypedDict):
    api_keys: list[shapes.Key]


class RotationAnswer(TypedDict):
    new_key: shapes.KeyWithSecret
    old_key_expires_at: datetime | None


@routes.post("api_keys", status=201)
def create_key(actor: Actor, body: inputs.NewKey) -> NewKeyAnswer:
    """Makes a key, which is the root of a new lineage. Its secret is shown this once."""
    return {"api_key": shapes.issued_key(keys.create_key(actor, body))}


@routes.get("api_keys")
def list_keys(actor: Actor, query: KeysQuery) -> KeysAnswer:
    """The keys that operators made."""
    actor.require_role(Role.USER, to="list keys")
    roots = access.visible(actor, ApiKey).filter(parent=None).order_by("inserted_at")
    if not query.include_revoked:
        roots = roots.filter(revoked_at=None)
    return {"api_keys": [shapes.key(key) for key in roots]}


@routes.delete("api_keys/<uuid:key_id>")
def revoke_key(actor: Actor, key_id: UUID) -> KeyAnswer:
    """Revokes a key, the keys that it replaced, and everything that they dispatched."""
    return {"api_key": shapes.key(keys.revoke_key(actor, key_id))}


@routes.post("api_keys/<uuid:key_id>/rotate", status=201)
def rotate_key(actor: Actor, key_id: UUID, body: inputs.Rotation) -> RotationAnswer:
    """Replaces a key. The old one works on until its grace period ends."""
    new, old = keys.rotate_key(actor, key_id, body)
    return {"new_key": shapes.issued_key(new), "old_key_expires_at": old.expires_at}
