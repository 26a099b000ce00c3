"""Jest."""

import json
import posixpath
import re
from functools import partial

from stories.checks import syntax
from stories.checks.runners import javascript, node_commands, node_reports
from stories.checks.runners.base import Invocation, RunnerType


def build_command(invocation: Invocation) -> list[str]:
    return node_commands.build_command(invocation, ["jest", "--forceExit"])


def canary(path: str, word: str) -> str:
    return "\n;\n" + javascript.expect_canary(word, "globalThis.test?.", "globalThis.expect")


def settings(path: str, source: str) -> str:
    name = posixpath.basename(path)
    if name == "package.json":
        section = syntax.json_object(source).get("jest")
        return json.dumps(section, indent=1, sort_keys=True) if section else ""
    # Jest passes every test file through Babel.
    ours = re.fullmatch(r"(jest([.-].+)?\.config(\..+)?|babel\.config)\.\w+|\.babelrc.*", name)
    return javascript.normalised(source) if ours else ""


TYPE = RunnerType(
    language="node",
    command=build_command,
    describe_command=node_commands.describe_command,
    detect=partial(javascript.detect_runner, "jest"),
    canary=canary,
    settings=settings,
    report=node_reports.read_report,
)
