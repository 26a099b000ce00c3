"""Loopsite: stories count as verified only when the server has re-run their criteria."""

from loopsite import import_path

__version__ = "0.1.0"

# Every entry point imports this package first, so no other module has been loaded yet.
import_path.exclude_working_directory()
