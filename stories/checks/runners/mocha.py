"""Mocha."""

import json
import posixpath
from functools import partial

from stories.checks import syntax
from stories.checks.runners import javascript, node_commands, node_reports
from stories.checks.runners.base import Invocation, RunnerType


def build_command(invocation: Invocation) -> list[str]:
    return node_commands.build_command(invocation, ["mocha", "--exit"])


def canary(path: str, word: str) -> str:
    return f"\n;\n// @ts-ignore\nglobalThis.it?.('{word}', () => {{ throw new Error(); }});\n"


def settings(path: str, source: str) -> str:
    name = posixpath.basename(path)
    if name == "package.json":
        section = syntax.json_object(source).get("mocha")
        return json.dumps(section, indent=1, sort_keys=True) if section else ""
    return javascript.normalised(source) if name.startswith(".mocharc") else ""


TYPE = RunnerType(
    language="node",
    command=build_command,
    describe_command=node_commands.describe_command,
    detect=partial(javascript.detect_runner, "mocha"),
    canary=canary,
    settings=settings,
    report=node_reports.read_report,
)
