"""Extends the item leases that no worker could renew while the tenant was halted."""

from datetime import timedelta

from django.db.models import F

from arrays.models import Seat
from loopsite.ledger.log import Log


def extend_item_leases(log: Log, halt_duration: timedelta) -> None:
    leased = Seat.objects.filter(job__tenant=log.tenant, has_lease=True)
    leased.update(leased_until=F("leased_until") + halt_duration)


LEASE_EXTENDERS = [extend_item_leases]
