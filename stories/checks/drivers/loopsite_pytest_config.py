# mypy: disable-error-code="import-not-found"
"""Extracts the part of pytest's resolved configuration that can change a test's outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import loopsite_origins as origins

DECIDING_HOOKS = ("pytest_runtest", "pytest_pyfunc", "pytest_collection_", "pytest_pycollect")
# These change what pytest prints or how strictly it reads its configuration.
IGNORED_KEYS = re.compile(
    r"markers|minversion|required_plugins|console_output_style|cache_dir|strict_(config|markers)"
    r"|(junit|log_cli|log_file|verbosity|truncation_limit|faulthandler)(_.*)?"
)
IGNORED_OPTIONS = re.compile(
    r"-[qvlx]+|-r\w+|--(verbose|quiet|showlocals|no-header|exitfirst|strict-(config|markers))"
    r"|(-r|--(tb|color|durations|durations-min|maxfail|cov-report|junit-?xml))[= ]\S*"
)
# Values that select what the runner would use anyway.
REDUNDANT_VALUES = {"pythonpath": (".", "src"), "testpaths": ("tests",)}


def resolve_settings(config: Any) -> dict[str, Any]:
    """Return the options that the active configuration file sets, and the deciding plugins."""
    settings = {}
    # pytest 9 deprecates `inicfg`.
    for key in config._inicfg if hasattr(config, "_inicfg") else config.inicfg:
        if IGNORED_KEYS.fullmatch(key) or key not in config._parser._inidict:
            continue
        value = serialize_value(config.getini(key))
        if key == "addopts":
            options = re.split(r" (?=-)", " ".join(value))
            value = [
                option for option in options if option and not IGNORED_OPTIONS.fullmatch(option)
            ]
        elif key in REDUNDANT_VALUES and set(value) <= set(REDUNDANT_VALUES[key]):
            continue
        if value not in ([], "", None):
            settings[key] = value
    distributions = {
        id(plugin): distribution.project_name
        for plugin, distribution in config.pluginmanager.list_plugin_distinfo()
    }
    for name, implementation in list_deciding_hooks(config):
        function = implementation.function
        if distribution_name := distributions.get(id(implementation.plugin)):
            settings[f"plugin {distribution_name}"] = True
        # Which conftest.py files are loaded by now depends on the selected test files.
        is_conftest = str(implementation.plugin_name).endswith("conftest.py")
        if not is_conftest and (source := origins.get_project_source(function)):
            settings[f"hook {function.__module__}.{name}"] = source
    return settings


def list_deciding_hooks(config: Any) -> Iterator[tuple[str, Any]]:
    for name, hook in vars(config.pluginmanager.hook).items():
        if name.startswith(DECIDING_HOOKS):
            yield from ((name, implementation) for implementation in hook.get_hookimpls())


def serialize_value(value: Any) -> Any:
    """Convert `value` to JSON data, with paths relative to the working directory."""
    if isinstance(value, (list, tuple)):
        return [serialize_value(item) for item in value]
    if value is None or isinstance(value, (bool, int, float)):
        return value
    return str(value).replace(f"{Path.cwd()}/", "").replace(str(Path.cwd()), ".")
