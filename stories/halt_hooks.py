"""Extends the deadlines that no key could renew or meet while the tenant was halted."""

from datetime import timedelta

from django.db.models import F

from loopsite.database import rows
from loopsite.ledger.log import Log
from stories import capabilities
from stories.models import Story


def extend_story_leases(log: Log, halt_duration: timedelta) -> None:
    for field in ("lease_expires_at", "review_lease_expires_at"):
        leased = Story.objects.filter(tenant=log.tenant).exclude(**{field: None})
        leased.update(**{field: F(field) + halt_duration})


def extend_capabilities(log: Log, halt_duration: timedelta) -> None:
    for story in Story.objects.filter(tenant=log.tenant, capability_expires_at__isnull=False):
        capabilities.extend_expiry(log, story, halt_duration)
        rows.update(story, "capability", "capability_expires_at")


LEASE_EXTENDERS = [extend_story_leases, extend_capabilities]
