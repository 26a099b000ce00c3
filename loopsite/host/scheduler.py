"""Calls every app's chores at their intervals. Each must be safe to run twice at once."""

import logging
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from django.db import Error as DatabaseError
from django.db import close_old_connections

from loopsite import conventions
from loopsite.host import heartbeats

# A chore that is due this rarely may be slow, and must not hold up the signing of heads.
SLOW_CHORE_SECONDS = 30

logger = logging.getLogger(__name__)


def get_periodic_tasks() -> dict[Callable[[], object], int]:
    """Maps each app's periodic tasks to their intervals in seconds."""
    return dict(conventions.collect("chores", "CHORES"))


def run() -> NoReturn:
    chores = get_periodic_tasks()
    slow = {chore: every for chore, every in chores.items() if every >= SLOW_CHORE_SECONDS}
    threading.Thread(target=_repeat, args=[slow], daemon=True).start()
    heartbeats.keep_beating(heartbeats.SCHEDULER)
    _repeat({chore: every for chore, every in chores.items() if chore not in slow})


def _repeat(intervals: dict[Callable[[], object], int]) -> NoReturn:
    due = dict.fromkeys(intervals, time.monotonic())
    while True:
        chore = min(due, key=due.__getitem__)
        time.sleep(max(0, due[chore] - time.monotonic()))
        try:
            chore()
        except (DatabaseError, OSError) as error:
            logger.warning("%s could not use the database or the disk: %s", chore.__name__, error)
        except Exception:
            logger.exception("%s failed", chore.__name__)
        close_old_connections()
        due[chore] = time.monotonic() + intervals[chore]
