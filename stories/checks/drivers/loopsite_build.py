"""Calls one PEP 517 or PEP 660 hook of the package in the working directory."""

from __future__ import annotations

import functools
import importlib
import json
import sys
from pathlib import Path
from typing import Any


def call_hook(output_directory: str, action: str, kind: str, name: str, *paths: str) -> Any:
    sys.path[:0] = [str(Path(path).resolve()) for path in paths]
    module_name, _, attributes = name.partition(":")
    module = importlib.import_module(module_name)
    backend = functools.reduce(getattr, filter(None, attributes.split(".")), module)
    if not hasattr(backend, f"build_{kind}"):
        kind = "wheel"
    if action == "build":
        return {"wheel": getattr(backend, f"build_{kind}")(output_directory)}
    get_requires = getattr(backend, f"get_requires_for_build_{kind}", list)
    return {"requires": list(get_requires())}


if __name__ == "__main__":
    arguments = json.loads(sys.argv.pop())
    Path(arguments[0], "backend").write_text(json.dumps(call_hook(*arguments)))
