"""Edits that break a commit's product code and leave it syntactically valid."""

import ast
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath

from scripts.replay.changes import FileChange
from scripts.replay.criteria import find_bound_line

ATTEMPTS_PER_STRATEGY = 2

_PYTHON_MUTATIONS = (
    (r"^(\s*(?:el)?if) (.+):$", r"\1 not (\2):"),
    (r" == ", " != "),
    (r"^(\s*return) (?!None)[^#]*[^(\[{,\\\s]$", r"\1 None"),
    (r"^(class \w+)\(\w*(?:Error|Exception)\):", r"\1(BaseException):"),
)
_SCRIPT_MUTATIONS = (
    (r" === ", " !== "),
    (r" !== ", " === "),
    (r"\bif \(!(?=\w)", "if ("),
    (r"\bif \((?=[\w.]+[()])", "if (!"),
    (r"\breturn true\b", "return false"),
    (r"\breturn (?=[\w(`'\"<])(?!true|false|void|null|undefined)", "return void "),
)


def generate_mutants(
    sources: Mapping[str, str], test_text: str, changes: Sequence[FileChange], seed: str
) -> Iterator[dict[str, str]]:
    """Yield new contents for some of `sources`, by path, from the smallest edit to the largest.

    The line that a `code` binding may name is kept, so that only a test can reject a mutant.
    """
    bound_line = find_bound_line(changes)
    added = {(change.path, line) for change in changes for line in change.list_added_lines()}
    lines = {path: source.split("\n") for path, source in sources.items()}
    edits = [
        (path, index, mutated)
        for path in sorted(lines)
        for index, line in enumerate(lines[path])
        if (mutated := _mutate_line(path, line)) and (path, line.strip()) != bound_line
    ]
    random.Random(seed).shuffle(edits)
    # A file whose name is in the tests is more likely to be covered by them.
    is_named = {path: PurePosixPath(path).stem in test_text for path in sources}
    edits.sort(key=lambda edit: not is_named[edit[0]])

    def apply_edits(selected: Sequence[tuple[str, int, str]]) -> dict[str, str]:
        edited = {path: list(lines[path]) for path in {path for path, _, _ in selected}}
        for path, index, mutated in selected:
            edited[path][index] = mutated
        contents = {path: "\n".join(new_lines) for path, new_lines in edited.items()}
        return {path: content for path, content in contents.items() if _is_valid(path, content)}

    in_change = [e for e in edits if (e[0], lines[e[0]][e[1]].strip()) in added]
    strategies = (
        ([edit] for edit in in_change),
        ([edit] for edit in edits if edit not in in_change),
        ([e for e in edits if e[0] == path] for path in dict.fromkeys(e[0] for e in edits)),
        [edits],
    )
    for selections in strategies:
        yield from islice(filter(None, map(apply_edits, selections)), ATTEMPTS_PER_STRATEGY)
    if sources:
        yield {path: _append_exception(path, source) for path, source in sources.items()}


def _append_exception(path: str, source: str) -> str:
    statement = "raise RuntimeError" if path.endswith(".py") else "throw new Error();"
    return f"{source}\n{statement}\n"


def _mutate_line(path: str, line: str) -> str | None:
    if line.lstrip().startswith(("#", "//", "*", "/*")) or "TYPE_CHECKING" in line:
        return None
    for pattern, replacement in _PYTHON_MUTATIONS if path.endswith(".py") else _SCRIPT_MUTATIONS:
        if (mutated := re.sub(pattern, replacement, line, count=1)) != line:
            return mutated
    return None


def _is_valid(path: str, content: str) -> bool:
    try:
        return not path.endswith(".py") or bool(ast.parse(content))
    except SyntaxError, ValueError:
        return False
