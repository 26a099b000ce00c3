"""Node's built-in runner, `node --test`."""

import re

from stories.checks import layout
from stories.checks.runners import javascript, node_commands, node_reports
from stories.checks.runners.base import Invocation, Runner, RunnerType
from stories.checks.trees import Tree, join, relative

_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")


def build_command(invocation: Invocation) -> list[str]:
    directory = invocation.runner.folder
    files = invocation.files or [
        f"./{relative(path, directory)}" for path in _list_test_files(invocation.tree, directory)
    ]
    return node_commands.build_command(invocation, ["node", "--test", *files] if files else [])


def detect_runner(tree: Tree, directory: str) -> Runner | None:
    directory = javascript.find_runner_directory(tree, directory)
    is_used = join(directory, "package.json") in tree or _list_test_files(tree, directory)
    return Runner(type="node", folder=directory) if is_used else None


def _list_test_files(tree: Tree, directory: str) -> list[str]:
    """With no operands, Node misses `tests/`, and runs helpers as tests."""
    files = [p for p in tree.under(directory) if layout.is_test_file(p) and _SOURCE.search(p)]
    tree.load(files)
    return [path for path in files if "node:test" in tree.text(path)]


def canary(path: str, word: str) -> str:
    # getBuiltinModule works in both kinds of module, where import and require each work in one.
    checks = ("equal", "strictEqual", "deepEqual", "deepStrictEqual", "ok")
    calls = [f"{module}.{check}(0, 2)" for module in ("a", "a.strict") for check in checks]
    tests = " ".join(f"test('{word} {n}', () => {{ {call}; }});" for n, call in enumerate(calls))
    # On one line, since @ts-ignore covers only the next.
    return (
        "\n;\n// @ts-ignore\nif (process.getBuiltinModule) { "
        "const { test } = process.getBuiltinModule('node:test'); "
        f"const a = process.getBuiltinModule('node:assert'); {tests} }}\n"
    )


TYPE = RunnerType(
    language="node",
    command=build_command,
    describe_command=node_commands.describe_command,
    detect=detect_runner,
    canary=canary,
    report=node_reports.read_report,
)
