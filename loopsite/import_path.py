"""Keeps the working directory out of `sys.path`.

Commands are started inside users' projects, where an agent can write a file such as `mcp.py`.
`python -m` and a relative `PYTHONPATH` add that directory at start-up, and Celery adds it later.
"""

# ruff: noqa: PTH120, PTH121 (pathlib could itself be imported from the working directory)
# Only modules that the interpreter has already loaded may be imported here.
import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import SupportsIndex

PACKAGE_ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
LIBRARY_DIRECTORIES = [os.path.dirname(os.__file__), *site.getsitepackages()]


class ImportPath(list[str]):
    """A `sys.path` that ignores a request to insert the working directory."""

    def insert(self, index: SupportsIndex, entry: str) -> None:
        if not _is_untrusted_entry(entry):
            super().insert(index, entry)


def exclude_working_directory() -> None:
    sys.path = ImportPath(entry for entry in sys.path if not _is_untrusted_entry(entry))


def _is_untrusted_entry(entry: str) -> bool:
    """True if `entry` is the working directory, unless Loopsite or Python is installed there."""
    if not _is_working_directory(entry or os.curdir):
        return False
    return not any(map(_is_working_directory, [PACKAGE_ROOT, *LIBRARY_DIRECTORIES]))


def _is_working_directory(path: str) -> bool:
    try:
        return os.path.samefile(path, os.curdir)
    except OSError:
        return False
