"""A workspace's folders: shared between processes, built once, and cleaned when not in use.

Each entry is `<workspace>/<kind>/<key>`. Whoever uses one holds a shared lock on it, and the
cleaner removes only what it can lock for itself.
"""

import fcntl
import json
import os
import secrets
import shutil
import stat
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import cast

from stories.checks.jobs import Cancelled

# In the order they are given up. A mirror goes last: it may hold commits whose branch is gone.
KINDS = (("downloads",), ("results", "builds", "environments", "services"), ("mirrors",))


@contextmanager
def using(entry: Path, stop: Event | None = None) -> Iterator[Path]:
    with _lock(entry, "use", fcntl.LOCK_SH, stop):
        try:
            yield entry
        finally:
            with suppress(FileNotFoundError):
                os.utime(entry)


@contextmanager
def writing(entry: Path, stop: Event | None = None) -> Iterator[None]:
    with _lock(entry, "write", fcntl.LOCK_EX, stop):
        yield


def build_once(entry: Path, build: Callable[[Path], object], stop: Event | None = None) -> None:
    """Fill the folder unless that was done. A build that died half-way is begun again."""
    if is_built(entry):
        return
    with writing(entry, stop):
        if is_built(entry):
            return
        remove(entry)
        entry.mkdir(parents=True)
        try:
            build(entry)
        except BaseException:
            remove(entry)
            raise
        (entry / "ready").touch()


def is_built(entry: Path) -> bool:
    return (entry / "ready").exists()


def get_or_compute[T](
    root: Path,
    key: str,
    compute: Callable[[], T],
    *,
    is_cacheable: Callable[[T], bool] = lambda value: True,
    stop: Event | None = None,
) -> T:
    """Return the JSON value that is cached under `key`. Concurrent callers compute it once."""
    with using(root / "results" / key, stop) as entry:
        if not is_built(entry):
            with writing(entry, stop):
                if not is_built(entry):
                    value = compute()
                    if not is_cacheable(value):
                        return value
                    entry.mkdir(parents=True, exist_ok=True)
                    (entry / "value").write_text(json.dumps(value))
                    (entry / "ready").touch()
        return cast(T, json.loads((entry / "value").read_text()))


@contextmanager
def scratch(root: Path) -> Iterator[Path]:
    with using(root / "scratch" / secrets.token_hex(16)) as folder:
        folder.mkdir(parents=True, mode=0o700)
        try:
            yield folder
        finally:
            remove(folder)


def clean(root: Path, max_bytes: int) -> None:
    """Remove what dead workers left, then the least recently used entries until the rest fits."""
    for abandoned in root.glob("*/scratch/*"):
        _evict(abandoned)
    entries = []
    for rank, kinds in enumerate(KINDS):
        for entry in (path for kind in kinds for path in root.glob(f"*/{kind}/*")):
            with suppress(FileNotFoundError):
                entries.append((rank, entry.stat().st_mtime, size(entry), entry))
    total = sum(entry_size for _, _, entry_size, _ in entries)
    for _, _, entry_size, entry in sorted(entries):
        if total > max_bytes and _evict(entry):
            total -= entry_size


def size(folder: Path) -> int:
    total, pending = 0, [str(folder)]
    while pending:
        # Files come and go while a run is measured.
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    return total


def remove(path: Path) -> None:
    """Remove whatever project code left, however deep and whatever its permissions."""
    with suppress(OSError, RecursionError):
        shutil.rmtree(path) if stat.S_ISDIR(path.lstat().st_mode) else path.unlink()
    if os.path.lexists(path):
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], capture_output=True, check=False)


def _evict(entry: Path) -> bool:
    with _lock_file(entry, "use").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        remove(entry / "ready")
        remove(entry)
        return True


@contextmanager
def _lock(entry: Path, purpose: str, mode: int, stop: Event | None) -> Iterator[None]:
    with _lock_file(entry, purpose).open("a") as file:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, mode | fcntl.LOCK_NB)
                break
            if stop and stop.is_set():
                raise Cancelled
            time.sleep(0.01)
        yield


def _lock_file(entry: Path, purpose: str) -> Path:
    # A lock file can never be removed safely, so entries share a bounded number of them.
    folder = entry.parent.parent / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{entry.parent.name}-{entry.name[:3]}.{purpose}"
