"""Periodic progress messages for steps that take more than a few seconds."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

PROGRESS_INTERVAL_SECONDS = 5

type ProgressCallback = Callable[[str], None]


@contextmanager
def track_progress(on_progress: ProgressCallback, describe: Callable[[], str]) -> Iterator[None]:
    """Send `describe()` and the elapsed time to `on_progress` until the block exits."""
    started, exited = time.monotonic(), Event()

    def send_messages() -> None:
        while not exited.wait(PROGRESS_INTERVAL_SECONDS):
            on_progress(f"{describe()}, {time.monotonic() - started:.0f} s")

    thread = Thread(target=send_messages, daemon=True)
    thread.start()
    try:
        yield
    finally:
        exited.set()
        thread.join()
