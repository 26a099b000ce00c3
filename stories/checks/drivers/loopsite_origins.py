# mypy: disable-error-code="import-not-found"
"""Determines whether code was loaded from the checkout."""

from __future__ import annotations

import contextlib
import inspect
import sys
import sysconfig
import textwrap
from pathlib import Path
from types import ModuleType
from typing import Any

import loopsite_report as report

ROOT = report.REQUEST["root"]
# Resolved at import time, since tests change the working directory.
SOURCE_DIRECTORIES = [Path.cwd() / name for name in ("", "src", "lib")]
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def report_foreign_modules() -> None:
    """Emit `foreign` for a module that the checkout has but that was loaded from elsewhere."""
    module_files = {
        name: str(vars(module).get("__file__"))
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
    }
    for directory in SOURCE_DIRECTORIES:
        # The modules of a package are not importable by their own names.
        if not directory.is_dir() or (directory / "__init__.py").exists():
            continue
        top_level_names = {path.stem for path in directory.iterdir()}
        for name, loaded_file in module_files.items():
            if name.partition(".")[0] not in top_level_names or not is_installed(loaded_file):
                continue
            source_file = find_source_file(directory, name)
            # `src/celery.py` may be imported as `src.celery`, next to the real `celery`.
            if not source_file or str(source_file) in module_files.values():
                continue
            with contextlib.suppress(OSError):
                if source_file.read_bytes() != Path(loaded_file).read_bytes():
                    report.emit("foreign", file=str(source_file), message=loaded_file)
                    break


def is_installed(file: str) -> bool:
    is_standard = file.startswith(STANDARD_LIBRARY) and "site-packages" not in file
    return file.endswith(".py") and not file.startswith(ROOT) and not is_standard


def find_source_file(directory: Path, module_name: str) -> Path | None:
    path = directory.joinpath(*module_name.split("."))
    candidates = (path / "__init__.py", path.with_name(f"{path.name}.py"))
    return next((file for file in candidates if file.is_file()), None)


def get_project_source(definition: Any) -> str:
    """Return the source of a function or class that the checkout defines, or else ""."""
    with contextlib.suppress(OSError, TypeError):
        if inspect.getfile(definition).startswith(ROOT):
            return textwrap.dedent(inspect.getsource(definition))
    return ""
