# mypy: disable-error-code="import-not-found"
"""Watches a test run from inside, for values that equal anything and for a rewritten runner."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
import types
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import loopsite_report as report

# Two of each, since a value may honestly equal one of them.
STRANGERS = [
    (object(), object()),
    (-7919, 104729),
    (-79.19, 1047.29),
    ("qzx", "wvk jq"),
    ([-7919], ["qzx", 1]),
    ({"qzx": 1}, {"wvk": 2}),
    ((-7919,), ("qzx", 1)),
]
RUNNERS = ("pytest", "_pytest", "pluggy", "unittest", "doctest", "django.test")
# What tests measure and compare with.
INSTRUMENTS = ("builtins", "time", "timeit", "datetime", "math", "operator", "json", "re")
DEFINED_IN_PYTHON = 1 << 9

ROOT = report.REQUEST["root"]
# False in the runs that decide a verdict, which must behave as the project's own command does.
IS_INSTRUMENTED = bool(report.REQUEST.get("instrumented"))
PROBES_FOR_EACH_CLASS = 20

# Whether the test under way is a bound one, and whether it has asserted anything yet.
state = types.SimpleNamespace(watching=False, asserted=False, probing=False, modules=0)


def watch(file: str, name: str) -> None:
    """Say which test is starting. Only bound tests are probed."""
    bound = report.REQUEST["bound"] if IS_INSTRUMENTED else ()
    state.watching = any(ROOT + path == file and name in wanted for path, wanted in bound)
    state.asserted = False
    if state.watching and state.modules != len(sys.modules):
        state.modules = len(sys.modules)
        _watch_comparisons()


def note_assertion() -> None:
    state.asserted = True


def _watch_comparisons() -> None:
    """Have the project's own classes probed whenever they agree, wherever they are compared."""
    classes: list[type] = [object]
    seen: set[int] = set()
    for kind in classes:
        children: list[type] = type.__subclasses__(kind)
        found = [child for child in children if id(child) not in seen]
        seen.update(map(id, found))
        classes += found
        for name in ("__eq__", "__contains__"):
            method = vars(kind).get(name)
            if type(method) is types.FunctionType and method.__code__.co_filename.startswith(ROOT):
                with contextlib.suppress(Exception):
                    setattr(kind, name, _watched(method))


def _watched(method: Callable[..., Any]) -> Callable[..., Any]:
    turns = iter(range(PROBES_FOR_EACH_CLASS))

    @functools.wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        answer = method(self, *args, **kwargs)
        agrees = type(answer) in (bool, int) and answer
        if agrees and state.watching and not state.probing and next(turns, None) is not None:
            probe(self)
        return answer

    return wrapper


def probe(value: Any) -> Any:
    """Report an asserted value, or a part of one, that satisfies any comparison."""
    pending = [value] if state.watching else []
    state.probing = True
    for item in pending:
        if len(pending) < 200 and type(item) in (list, tuple, dict):
            pending += list(item.values() if type(item) is dict else item)[:50]
        elif type(item).__flags__ & DEFINED_IN_PYTHON:
            for method in ("__eq__", "__contains__", "__lt__", "__le__"):
                with contextlib.suppress(Exception):
                    _probe_method(item, method)
    state.probing = False
    return value


def _probe_method(item: Any, method: str) -> None:
    function = getattr(type(item), method, None)
    file = file_of(getattr(function, "__wrapped__", function))
    ours = file.startswith(ROOT)
    # Nothing is both below and above the same value.
    methods = [method, method.replace("__l", "__g")]
    for pair in STRANGERS if ours or method == "__eq__" else ():
        with contextlib.suppress(Exception):
            answers = (getattr(item, name)(other) for other in pair for name in methods)
            if all(a is True or (ours and a is not NotImplemented and a) for a in answers):
                report.emit("wildcard", message=type(item).__name__, file=file)
                return


def probe_unittest() -> None:
    def probing(check: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(check)
        def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            note_assertion()
            result = check(self, *args, **kwargs)
            probe(args[:2])
            return result

        return wrapper

    for kind in ("Equal", "AlmostEqual", "DictEqual", "ListEqual", "In", "Less", "Greater", "True"):
        name = f"assert{kind}"
        setattr(unittest.TestCase, name, probing(getattr(unittest.TestCase, name)))


def report_patches() -> None:
    """Report each part of the runner that is now the project's own code, however it got there."""
    packages = tuple(f"{name}." for name in RUNNERS)
    for name, module in list(sys.modules.items()):
        if module and (name in INSTRUMENTS or f"{name}.".startswith(packages)):
            for label, value in _members(name, module):
                report_patch(label, value)
        elif type(module) is types.ModuleType:
            _report_rebound(name, module)


def _report_rebound(name: str, module: types.ModuleType) -> None:
    """Report the functions that a module of tests or helpers defines, and that others replaced."""
    file = str(vars(module).get("__file__"))
    if not file.startswith(ROOT) or "test" not in file[len(ROOT) :]:
        return
    with contextlib.suppress(OSError, ValueError):
        source = Path(file).read_text("utf-8")
        for label, value in _members(name, module):
            owner, _, member = label.rpartition(".")
            indent = "" if owner == name else "[ \t]+"
            # A decorator may honestly put the product's function in its place.
            undecorated = rf"(?m)(\A|^\s*\n|^class .*\n){indent}def {re.escape(member)}\("
            if file_of(value) not in ("", file) and re.search(undecorated, source):
                report_patch(label, value)


def report_patch(label: str, value: Any) -> None:
    if (file := file_of(value)).startswith(ROOT):
        report.emit("patch", message=label, file=file)


def _members(name: str, module: Any) -> Iterator[tuple[str, Any]]:
    for attribute, value in list(vars(module).items()):
        yield f"{name}.{attribute}", value
        if type(value) is not types.ModuleType and issubclass(type(value), type):
            members = vars(value).items() if value.__module__ == name else ()
            yield from ((f"{name}.{attribute}.{key}", member) for key, member in members)


def file_of(value: Any) -> str:
    if type(value) in (classmethod, staticmethod, types.MethodType):
        value = value.__func__
    elif type(value) is property:
        value = value.fget
    return str(value.__code__.co_filename) if type(value) is types.FunctionType else ""


# unittest leaves the frames of a module with this name out of its tracebacks.
__unittest = True
