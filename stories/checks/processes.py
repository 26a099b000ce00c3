"""Running a program that may hang, flood its output, or be called off."""

import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from stories.checks.jobs import Cancelled, CheckError

TICK = 0.05
MEGABYTE = 1024 * 1024


@dataclass(frozen=True)
class Finished:
    code: int
    output: bytes
    errors: bytes = b""
    # The limit that ended it, as in "it ran for more than 60 seconds".
    exceeded: str = ""

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.exceeded

    @property
    def was_killed(self) -> bool:
        """Whether SIGKILL or SIGTERM ended it, other than for a limit. A shell adds 128."""
        signal_number = -self.code if self.code < 0 else self.code - 128
        return signal_number in (signal.SIGKILL, signal.SIGTERM) and not self.exceeded


def run(
    argv: Sequence[str],
    *,
    env: Mapping[str, str],
    seconds: float,
    stop: Event | None = None,
    stdin: bytes = b"",
    cwd: Path | None = None,
    max_output: int = 256 * MEGABYTE,
    merge_errors: bool = False,
    pass_fds: Sequence[int] = (),
    watch: Callable[[], str] = lambda: "",
) -> Finished:
    """Run to the end or to a limit, and leave nothing of its process group behind."""
    with ExitStack() as stack:
        source, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        source.write(stdin)
        source.seek(0)
        try:
            process = subprocess.Popen(
                argv,
                env=env,
                cwd=cwd,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else errors,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise CheckError(
                f"Cannot start {argv[0]}: {error.strerror}. Install it on the server."
            ) from error
        with process:
            try:
                output, exceeded = _follow(process, seconds, max_output, stop, watch)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        errors.seek(0)
        return Finished(process.returncode, output, errors.read(MEGABYTE), exceeded)


def _follow(
    process: subprocess.Popen[bytes],
    seconds: float,
    max_output: int,
    stop: Event | None,
    watch: Callable[[], str],
) -> tuple[bytes, str]:
    assert process.stdout
    output = bytearray()
    started = looked = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            if selector.select(TICK):
                chunk = os.read(process.stdout.fileno(), MEGABYTE)
                output += chunk
                if not chunk and _ends_soon(process):
                    return bytes(output), ""
            elif process.poll() is not None and not selector.select(0):
                return bytes(output), ""
            if stop and stop.is_set():
                raise Cancelled
            if len(output) > max_output:
                return bytes(output), f"it printed more than {max_output // MEGABYTE} MB"
            if (now := time.monotonic()) - started > seconds:
                return bytes(output), f"it ran for more than {seconds:.0f} seconds"
            if now - looked >= TICK:
                if exceeded := watch():
                    return bytes(output), exceeded
                looked = time.monotonic()


def _ends_soon(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(TICK)
    return process.returncode is not None
