"""A worker's hold on a row of due work. It is short, so that a dead worker's is soon free."""

import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.db.models import F, Model, QuerySet
from django.utils import timezone

from loopsite.database import locks

LENGTH = timedelta(seconds=30)
RENEW_EVERY_SECONDS = 10

# A model with `status`, `attempts`, `due_at`, and the relation that `take` is given.


class Lease[Work: Model]:
    def __init__(self, row: Work, ours: QuerySet[Work]) -> None:
        self.row = row
        self._ours = ours
        self._renewed = time.monotonic()

    @classmethod
    def take(
        cls, model: type[Work], row_id: UUID, *, related: str = "story__project", **fields: Any
    ) -> Lease[Work] | None:
        """None unless the row was pending, so a message that comes twice does nothing."""
        rows: QuerySet[Any] = model._default_manager.filter(pk=row_id).select_related(related)
        running = {"status": "running", "attempts": F("attempts") + 1, **fields}
        with locks.write_transaction():
            if not rows.filter(status="pending").update(due_at=timezone.now() + LENGTH, **running):
                return None
            row = rows.get()
        return cls(row, rows.filter(status="running", attempts=row.attempts))

    def reload(self) -> Work | None:
        """The row as it is now, unless it has been called off or given to another worker."""
        return self._ours.first()

    def update(self, **fields: Any) -> bool:
        """Renews the lease as well, unless `fields` say when the row is next due."""
        self._renewed = time.monotonic()
        with locks.write_transaction():
            return bool(self._ours.update(**{"due_at": timezone.now() + LENGTH} | fields))

    def is_lost(self) -> bool:
        try:
            if time.monotonic() - self._renewed < RENEW_EVERY_SECONDS:
                return not self._ours.exists()
            return not self.update()
        except DatabaseError:
            # The work may as well go on while the database is away.
            close_old_connections()
            return False
