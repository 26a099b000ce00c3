"""Vitest."""

import posixpath
import re
from functools import partial

from stories.checks.runners import javascript, node_commands, node_reports
from stories.checks.runners.base import Invocation, RunnerType


def build_command(invocation: Invocation) -> list[str]:
    return node_commands.build_command(invocation, ["vitest", "run"])


def canary(path: str, word: str) -> str:
    imports = (
        f"\n;\n// @ts-ignore\nimport {{ test as t{word}, expect as e{word} }} from 'vitest';\n"
    )
    return imports + javascript.expect_canary(word, f"t{word}", f"e{word}")


def settings(path: str, source: str) -> str:
    name = posixpath.basename(path)
    if re.fullmatch(r"vitest\.(.+\.)?(config|workspace|projects)(\..+)?\.\w+", name):
        return javascript.normalised(source)
    if not re.fullmatch(r"vite\.config\.\w+", name):
        return ""
    # The rest of Vite's configuration is the product's, but for what can rewrite a test.
    source = javascript.normalised(source)
    starts = re.finditer(r"\b(test'?\s*:|transform\b|load\b|resolveId\b)", source)
    return "\n".join(_block(source, start.start()) for start in list(starts)[:20])


def _block(source: str, start: int) -> str:
    depth = 0
    for brace in re.finditer(r"[{}]", source[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            return source[start : start + brace.end()]
    return source[start:]


TYPE = RunnerType(
    language="node",
    command=build_command,
    describe_command=node_commands.describe_command,
    detect=partial(javascript.detect_runner, "vitest"),
    canary=canary,
    settings=settings,
    report=node_reports.read_report,
)
