"""Stopping a tenant's keys from writing: on proof against its log, or at its operator's word."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from loopsite import conventions
from loopsite.database import rows
from loopsite.ledger.log import Log, writing
from loopsite.ledger.models import Halt
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role


def open_halts(tenant_id: UUID) -> QuerySet[Halt]:
    return Halt.objects.filter(tenant_id=tenant_id, cleared_at=None).order_by("inserted_at")


def halt_by_operator(actor: Actor, reason: str) -> Halt:
    actor.require_role(Role.USER, to="halt the tenant")
    return _halt(actor, Halt.Cause.OPERATOR, reason, {})


def halt_on_proof(
    tenant_id: UUID, cause: Halt.Cause, reason: str, evidence: Mapping[str, Any]
) -> Halt:
    return _halt(Actor.server(tenant_id), cause, reason, evidence)


def lift(log: Log) -> None:
    """Clear every open halt, and extend the tenant's leases by the time since the first began.

    The caller has verified a fresh assertion from the log's actor.
    """
    halt_duration = max(log.now - (log.tenant.halted_at or log.now), timedelta())
    for extend_leases in conventions.collect("halt_hooks", "LEASE_EXTENDERS"):
        extend_leases(log, halt_duration)
    for halt in open_halts(log.tenant.id):
        halt.cleared_at, halt.cleared_by = log.now, log.actor.passkey_id
        halt.cleared_size, halt.cleared_peaks = log.tip.size, log.tip.peaks
        halt.cleared_hash = log.tip.last_hash
        halt.save()
    log.tenant.halted_at = None
    rows.update(log.tenant, "halted_at")
    metadata = {"lease_extension_seconds": int(halt_duration.total_seconds())}
    log.append("tenant", log.tenant.id, "halt_cleared", metadata=metadata)


def _halt(actor: Actor, cause: Halt.Cause, reason: str, evidence: Mapping[str, Any]) -> Halt:
    def stop(log: Log) -> Halt:
        log.tenant.halted_at = log.tenant.halted_at or log.now
        rows.update(log.tenant, "halted_at")
        return Halt.objects.create(tenant=log.tenant, cause=cause, reason=reason, evidence=evidence)

    try:
        with writing(actor, even_if_halted=True) as log:
            halt = open_halts(actor.tenant_id).filter(cause=cause, reason=reason).first()
            if halt is None:
                halt = stop(log)
                why = {"cause": cause, "reason": reason, "evidence": evidence}
                log.append("tenant", actor.tenant_id, "halted", metadata=why)
            return halt
    except Refusal as refusal:
        if refusal.code != "log_damaged":
            raise
    # A log too damaged to take the entry is all the more reason to stop.
    with writing(actor, even_if_halted=True) as log:
        return stop(log)
