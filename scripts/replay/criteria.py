"""A commit as a story: bound to the tests that it adds or changes, or else to an added line."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from scripts.replay.changes import FileChange, is_product_source, is_test_file

MAX_BOUND_TESTS = 5

# A bound test must run, so one that may be skipped or deselected is not bound.
_PYTHON_CONDITION = re.compile(
    r"(?i)skip|xfail|expectedFailure"
    r"|mark\.(?!parametrize|anyio|asyncio|django_db|usefixtures|filterwarnings)"
)
_SCRIPT_CONDITION = re.compile(r"skip|runIf|todo|xdescribe|^\s*(\} else|if)\b")
_SCRIPT_TEST = re.compile(r"""\s*(?:await )?(?:it|test)\((['"`])((?:(?!\1|\\|\$\{).)+)\1,""")


@dataclass(frozen=True)
class Story:
    bindings: list[dict[str, Any]]
    # The files of the bound tests that the base has in another form.
    may_change_tests: list[str] = field(default_factory=list)


def build_story(changes: Sequence[FileChange], unbound_tests: Sequence[str]) -> Story:
    tests = [
        (change.path, name, is_new)
        for change in changes
        if is_test_file(change.path)
        for name, is_new in _find_changed_tests(change)
        if not any(fnmatchcase(f"{change.path}::{name}", glob) for glob in unbound_tests)
    ]
    if tests := sorted(tests, key=lambda test: not test[2])[:MAX_BOUND_TESTS]:
        return Story(
            [{"type": "test", "path": path, "test_name": name} for path, name, _ in tests],
            sorted({path for path, _, is_new in tests if not is_new}),
        )
    if bound_line := find_bound_line(changes):
        path, line = bound_line
        return Story([{"type": "code", "path": path, "pattern": re.escape(line), "anywhere": True}])
    # The commit only deletes lines, so the project's suite alone decides.
    return Story([{"type": "command", "run": "true"}])


def find_bound_line(changes: Sequence[FileChange]) -> tuple[str, str] | None:
    """The path and text of an added line, in product code if there is one."""
    candidates = (
        (change.path, line)
        for change in sorted(changes, key=lambda change: not is_product_source(change.path))
        for line in change.list_added_lines()
        if 4 <= len(line) <= 200 and line.isprintable() and line not in change.before
    )
    return next(candidates, None)


def _find_changed_tests(change: FileChange) -> Iterator[tuple[str, bool]]:
    """The name of each added or changed test, and whether it is added."""
    is_python = change.path.endswith(".py")
    read_tests = _read_python_tests if is_python else _read_script_tests
    before, after = _group(read_tests(change.before)), _group(read_tests(change.after))
    for name, sources in after.items():
        if None not in sources and sources != before.get(name):
            yield name, name not in before


def _group(tests: Iterator[tuple[str, str | None]]) -> dict[str, list[str | None]]:
    sources: dict[str, list[str | None]] = {}
    for name, source in tests:
        sources.setdefault(name, []).append(source)
    return sources


def _read_python_tests(source: str) -> Iterator[tuple[str, str | None]]:
    """Each test's name and source. The source is None if the test runs only conditionally."""

    def visit(body: list[ast.stmt], context: str) -> Iterator[tuple[str, str | None]]:
        context += "".join(ast.unparse(n) for n in body if isinstance(n, ast.Assign | ast.Expr))
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from visit(
                    node.body, context + "".join(map(ast.unparse, node.decorator_list))
                )
            elif (
                isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name[:4] == "test"
            ):
                text = ast.unparse(node)
                yield node.name, None if _PYTHON_CONDITION.search(context + text) else text

    with suppress(SyntaxError, ValueError):
        yield from visit(ast.parse(source).body, "")


def _read_script_tests(source: str) -> Iterator[tuple[str, str | None]]:
    """Likewise for JavaScript, whose nesting is read from its indentation."""
    if "@playwright/test" in source:
        return
    lines = [line for line in source.splitlines() if line.strip()]
    indents = [len(line) - len(line.lstrip()) for line in lines]
    enclosing: list[int] = []
    for index, line in enumerate(lines):
        enclosing = [*(i for i in enclosing if indents[i] < indents[index]), index]
        if match := _SCRIPT_TEST.match(line):
            ends = (i for i in range(index + 1, len(lines)) if indents[i] <= indents[index])
            text = "".join("".join(lines[index : next(ends, None)]).split())
            is_conditional = any(_SCRIPT_CONDITION.search(lines[i]) for i in enclosing)
            yield match[2], None if is_conditional or "skip" in text else text
