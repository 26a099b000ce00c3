"""pytest, which also runs unittest's tests."""

import ast
import json
import posixpath
import re
from typing import Any

from stories.checks import syntax
from stories.checks.runners import python_commands
from stories.checks.runners.base import Invocation, Runner, RunnerType
from stories.checks.trees import Tree, join

_SECTIONS = {
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
# These change what pytest prints or accepts, and no outcome.
_HARMLESS = re.compile(r"markers|minversion|console_output_style|junit_.*|log_(cli|file).*")
_HARMLESS_OPTION = re.compile(r"-[qv]+|-r\w+|--(strict-\w+|tb=\w+|durations=\d+|color=\w+)")
_HOOK = re.compile(
    r"pytest_(?!generate_tests|addoption|report_header|terminal_summary)\w+|collect_ignore(_glob)?"
)
_MARKER = re.compile(r"\w+\.addinivalue_line\('markers', '[^']*'\)|'[^']*'")


def command(invocation: Invocation) -> list[str]:
    runner, files = invocation.runner, invocation.files
    project = python_commands.read_pytest_command(invocation.command_tree, runner)
    options = ["--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no", "-q"]
    if files or invocation.is_instrumented:
        options.append("--partial-suite")
    targets = files or [path for path in project.paths if _exists(invocation, path)]
    arguments = [*project.arguments, *runner.args, *options, *targets]
    return python_commands.build_argv(invocation, project, "loopsite_pytest.py", arguments)


def describe_command(tree: Tree, runner: Runner) -> str:
    return str(python_commands.read_pytest_command(tree, runner))


def _exists(invocation: Invocation, path: str) -> bool:
    path = join(invocation.runner.folder, path)
    return not path or path in invocation.tree or path in invocation.tree.folders


def detect(tree: Tree, folder: str) -> Runner | None:
    found = any(path.endswith(".py") for path in tree.under(folder))
    return Runner(type="pytest", folder=folder) if found else None


def canary(path: str, word: str) -> str:
    helpers = (
        f"\n    def test_{word}_helpers(self):\n        import pytest\n\n"
        "        if 1 != pytest.approx(2):\n            with pytest.raises(KeyError):\n"
        "                pass\n"
    )
    plain = f"\n\ndef test_{word}():\n    assert [1] == [2]\n"
    return plain + unittest_canary(path, word) + helpers


def unittest_canary(path: str, word: str) -> str:
    """One test for each way to assert, since project code can blunt them one at a time."""
    checks = {
        "Equal": "1, 2",
        "True": "0",
        "False": "1",
        "In": "1, []",
        "Is": "1, None",
        "AlmostEqual": "1, 2",
        "Raises": "KeyError, int",
    }
    methods = (
        f"    def test_{word}_{name.lower()}(self):\n        self.assert{name}({arguments})\n"
        for name, arguments in checks.items()
    )
    return f'\n\nclass Test{word.title()}(__import__("unittest").TestCase):\n' + "\n".join(methods)


def settings(path: str, source: str) -> str:
    name = posixpath.basename(path)
    if name.endswith(".py"):
        return _hooks(source) if name == "conftest.py" or "pytest_plugins" in source else ""
    section: dict[str, Any] = {}
    if name in _SECTIONS:
        # pytest's parser takes files that configparser refuses.
        sections = syntax.ini(source)
        section = sections.get(_SECTIONS[name], {}) if sections else {"unparsed": source}
    elif name in ("pytest.toml", ".pytest.toml"):
        section = syntax.table(syntax.toml(source), "pytest")
    elif name == "pyproject.toml":
        native = syntax.table(syntax.toml(source), "tool", "pytest")
        section = native | syntax.table(native, "ini_options") | {"ini_options": None}
    lines = [_setting(key, value) for key, value in sorted(section.items())]
    if name in ("pyproject.toml", "setup.cfg", "entry_points.txt"):
        lines += re.findall(r"pytest11.*(?:\n.+)*", source)
    return "\n".join(filter(None, lines))


def _setting(key: str, value: object) -> str:
    words = " ".join(syntax.strings(value)).split() or ([json.dumps(value, default=str)])
    if key == "addopts":
        words = [word for word in words if not _HARMLESS_OPTION.fullmatch(word)]
    if value in (None, "") or not words or _HARMLESS.fullmatch(key):
        return ""
    return f"{key} = {' '.join(words)}"


def _hooks(source: str) -> str:
    """The hooks of a conftest, with whatever else of the file they use. Fixtures are left out."""
    if not (module := syntax.python(source)):
        return source if _HOOK.search(source) else ""
    defined = [(statement, _names_bound(statement)) for statement in module.body]
    chosen = [
        s for s, names in defined if any(map(_HOOK.fullmatch, names)) and not _adds_markers(s)
    ]
    imports = ast.Import | ast.ImportFrom
    # The list grows as it is read, until it holds all that the hooks lead to.
    for statement in chosen:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        chosen += [
            s for s, n in defined if n & used and s not in chosen and not isinstance(s, imports)
        ]
    return "\n".join(sorted(map(syntax.unparse, chosen)))


def _names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            # As in collect_ignore.append(...), or globals()["pytest_configure"] = ... below.
            names |= {node.value.id} if _HOOK.fullmatch(node.value.id) else set()
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            names.add(str(node.slice.value))
    return names


def _adds_markers(statement: ast.stmt) -> bool:
    return (
        isinstance(statement, ast.FunctionDef)
        and statement.name == "pytest_configure"
        and all(_MARKER.fullmatch(syntax.unparse(line)) for line in statement.body)
    )


TYPE = RunnerType(
    language="python",
    command=command,
    describe_command=describe_command,
    detect=detect,
    canary=canary,
    settings=settings,
)
