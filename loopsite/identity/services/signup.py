"""Becoming an operator: of a new tenant, or by invitation of one that exists."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from django.db import IntegrityError

from loopsite import refusals
from loopsite.database import locks
from loopsite.identity import ceremonies, inputs, tokens
from loopsite.identity.models import Operator, Passkey
from loopsite.identity.services import invitations, keys, passkeys
from loopsite.ledger import heads
from loopsite.ledger.log import writing
from loopsite.ledger.models import Tip
from loopsite.tenants import signing
from loopsite.tenants.actors import Role
from loopsite.tenants.models import Tenant

ACT = "sign up"
RECOVERED_ACTION = "added_by_recovery"
SLUG_TAKEN = "Another tenant has that slug"


@dataclass(frozen=True)
class SignedUp:
    passkey: Passkey
    user_key: keys.IssuedKey


def begin(form: inputs.Signup) -> dict[str, Any]:
    tenant = invitations.invited_tenant(form.token)
    invitations.check_address(form.token, form.email)
    if tenant is None and form.slug is None:
        raise refusals.invalid("slug", "Field required")
    if tenant is None and Tenant.objects.filter(slug=form.slug).exists():
        raise refusals.invalid("slug", SLUG_TAKEN)
    return ceremonies.registration_options(
        ACT,
        form.email,
        form=form.model_dump(exclude={"token"}),
        invitation=form.token and tokens.digest(form.token),
        tenant_id=tenant and str(tenant.id),
    )


def finish(credential: Mapping[str, Any]) -> SignedUp:
    passkey, begun = ceremonies.verify_registration(credential, ACT)
    form = inputs.Signup(**begun["form"])
    with locks.write_transaction():
        is_founding = not begun["tenant_id"]
        passkey.tenant_id = _create_tenant(form).id if is_founding else UUID(begun["tenant_id"])
        passkey.operator, _ = Operator.objects.get_or_create(
            tenant_id=passkey.tenant_id, email=form.email.lower(), defaults={"name": form.name}
        )
        passkey.save()
        with writing(passkey.as_actor()) as log:
            # Withdrawal takes the tenant lock before the ticket's row lock, so this must too.
            invited_by = invitations.spend(begun["invitation"]) if begun["invitation"] else None
            if is_founding:
                log.append("tenant", log.tenant.id, "created", new={"slug": form.slug})
            action = "created" if is_founding or invited_by else RECOVERED_ACTION
            passkeys.log_addition(log, passkey, action, invited_by=invited_by)
            invitations.withdraw_after_joining(log, form.email)
            user_key = keys.issue_root(log, inputs.NewKey(name=form.email, role=Role.USER))
    heads.sign_head(passkey.tenant_id)
    return SignedUp(passkey, user_key)


def _create_tenant(form: inputs.Signup) -> Tenant:
    key = signing.new_key(uuid4())
    try:
        tenant = Tenant.objects.create(
            id=key.tenant_id,
            name=form.name,
            slug=str(form.slug),
            email=form.email,
            signing_key_id=key.id,
        )
    except IntegrityError:
        raise refusals.invalid("slug", SLUG_TAKEN) from None
    key.save()
    Tip.objects.create(tenant=tenant)
    return tenant
