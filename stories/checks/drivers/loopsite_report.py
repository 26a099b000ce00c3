"""What the Python drivers share. They run in the project's environment, on Python 3.8 and newer."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

_FOLDER = Path(os.environ["CHECK_FOLDER"])
REQUEST = json.loads((_FOLDER / "request").read_text())

# Taken now, since tests replace open, json and the file system.
_report = os.open(_FOLDER / "report", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
_write, _encode = os.write, json.JSONEncoder().encode
_POSTGRES = {"HOST": os.environ.get("PGHOST"), "PORT": os.environ.get("PGPORT")}
# What the installer had to leave out, which may be why a file cannot be imported.
_INSTALL_NOTES = os.environ.get("CHECK_INSTALL_NOTES")


def emit(event: str, **details: Any) -> None:
    if _INSTALL_NOTES and re.search(r"ImportError|NotFoundError", str(details.get("message"))):
        details["message"] += f"\n{_INSTALL_NOTES}"
    _write(_report, (_encode({"event": event, **details}) + "\n").encode())


def replace(owner: Any, **attributes: Any) -> None:
    for name, value in attributes.items():
        setattr(owner, name, value)


def scratch_file() -> str:
    return str(Path(tempfile.mkdtemp(), "db.sqlite3"))


def use_scratch_databases(*, empty: bool = False) -> None:
    """Point Django, if it is set up, at the private PostgreSQL, whatever its settings name."""
    settings = getattr(sys.modules.get("django.conf"), "settings", None)
    for database in settings.DATABASES.values() if settings and settings.configured else ():
        engine = database.get("ENGINE", "")
        if "postg" in engine and _POSTGRES["HOST"]:
            database.update(_POSTGRES, USER="postgres")
            database.get("OPTIONS", {}).pop("sslmode", None)
            database.update({"NAME": "postgres"} if empty else {})
        elif empty and "postg" not in engine:
            database.update(ENGINE="django.db.backends.sqlite3", NAME=scratch_file(), OPTIONS={})
