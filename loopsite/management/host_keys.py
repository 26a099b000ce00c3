"""Keys for agents, made by whoever runs commands in the server's home. The log says so."""

from datetime import datetime

from loopsite.identity import inputs, selectors
from loopsite.identity.models import ApiKey
from loopsite.identity.services import keys
from loopsite.inputs import validate
from loopsite.ledger.log import writing
from loopsite.tenants.actors import Actor, Role

# A user key makes roots, so no agent is given one.
ROLES = [role.value for role in Role if role != Role.USER]


def issue(
    tenant_slug: str | None, name: str, role: str, expires_at: datetime | None = None
) -> keys.IssuedKey:
    new = validate(inputs.NewKey, {"name": name, "role": role, "expires_at": expires_at})
    with writing(Actor.host(selectors.tenant_named(tenant_slug).id)) as log:
        return keys.issue_root(log, new)


def revoke(key: ApiKey) -> None:
    """Retire `key`. Unlike revocation by an operator or another key, this voids no review."""
    with writing(Actor.host(key.tenant_id)) as log:
        keys.revoke_with_descendants(log, ApiKey.objects.get(id=key.id))
