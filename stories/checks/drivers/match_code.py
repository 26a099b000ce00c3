"""Matches a pattern in a process of its own, which SIGPROF ends if the pattern takes too long."""

import ast
import bisect
import io
import itertools
import json
import re
import signal
import sys
import tokenize
from collections.abc import Iterator
from typing import Any

type Span = tuple[int, int]

# Pygments needs a minute for 10 MB. Larger scripts are bundles or data, and get a simpler scanner.
MAX_LEXED_SCRIPT_LENGTH = 200_000
_SCRIPT_TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
      | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+'
      # A slash starts a regular expression only where an operand is expected.
      | (?:[=(,:;!&|?+*%\[>-]|\breturn|\bcase) \s*+
        /(?![/*]) (?:[^/\\\[\n] | \\. | \[(?:[^\]\\\n]|\\.)*+\])++ /
      | (?P<delimiter> [`{}] )""",
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)?", re.DOTALL)


def python_comments(source: str, starts: list[int]) -> Iterator[Span]:
    lines = source.split("\n")

    def offset(line: int, utf8_column: int) -> int:
        return starts[line - 1] + len(lines[line - 1].encode()[:utf8_column].decode())

    # A string that stands alone is a docstring, or a comment by another name.
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Expr(ast.Constant(str() | bytes()) | ast.JoinedStr()):
                end = offset(node.end_lineno or 0, node.end_col_offset or 0)
                yield offset(node.lineno, node.col_offset), end
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            start = starts[token.start[0] - 1] + token.start[1]
            yield start, start + len(token.string)


def scan_script_comments(source: str) -> Iterator[Span]:
    """The comments of JavaScript or TypeScript."""
    position = 0
    open_braces: list[str] = []
    while token := _SCRIPT_TOKEN.search(source, position):
        position, delimiter = token.end(), token["delimiter"]
        if token["comment"]:
            yield token.span()
        elif delimiter == "{":
            open_braces.append("{")
        elif delimiter == "`" or (delimiter and open_braces and open_braces.pop() == "${"):
            template = _TEMPLATE_TEXT.match(source, position)
            assert template
            position = template.end()
            open_braces += ["${"] if template[1] == "${" else []


def lexed_comments(path: str, source: str) -> Iterator[Span]:
    from pygments.lexers import find_lexer_class_for_filename

    if path.endswith((".md", ".markdown", ".html", ".vue", ".svelte")):
        hidden = r"(?s)<!--.*?-->|\{#.*?#\}|\{% *comment.*?endcomment *%\}"
        yield from (found.span() for found in re.finditer(hidden, source))
    name = re.sub(r"\.[cm]([jt]s)$", r".\1", path)
    name = re.sub(r"\.(vue|svelte)$", ".html", re.sub(r"(^|/)\.env[^/]*$", "env.sh", name))
    if lexer := find_lexer_class_for_filename(name, source):
        prose = re.compile(r"Token\.(Comment(?!\.(Preproc|Hashbang))|Literal\.String\.Doc)")
        for start, kind, text in lexer().get_tokens_unprocessed(source + "\n"):
            if prose.match(str(kind)):
                yield start, start + len(text)


def comments(path: str, source: str, starts: list[int]) -> list[Span]:
    if len(source) > MAX_LEXED_SCRIPT_LENGTH and re.search(r"\.[cm]?[jt]s$", path):
        return list(scan_script_comments(source))
    try:
        if path.endswith((".py", ".pyi")):
            return sorted(python_comments(source, starts))
    except SyntaxError, ValueError, RecursionError, tokenize.TokenError:
        pass  # Written for a newer Python, perhaps. The lexer is more forgiving.
    return sorted(lexed_comments(path, source))


def search(binding: dict[str, Any], source: str, cpu_seconds: float) -> dict[str, int]:
    """The line of the first match that counts, or else of one that is in a comment."""
    starts = [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
    first, last = binding.get("line_range") or (1, len(starts))
    position, end = (starts[min(line, len(starts) - 1)] for line in (first - 1, last))
    pattern = re.compile(binding["pattern"], re.MULTILINE)
    found: dict[str, int] = {}
    spans = None
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    while position <= min(end, len(source)) and (match := pattern.search(source, position, end)):
        start = match.end() - len(match[0].lstrip()) if match[0].strip() else match.start()
        if spans is None:
            # `cpu_seconds` limits the pattern, not the lexer.
            signal.setitimer(signal.ITIMER_PROF, 0)
            spans = [] if binding.get("anywhere") else comments(binding["path"], source, starts)
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        line, index = bisect.bisect(starts, start), bisect.bisect(spans, (start, sys.maxsize))
        if not index or start >= spans[index - 1][1]:
            return {"line": line}
        found.setdefault("comment", line)
        position = spans[index - 1][1]
    return found


if __name__ == "__main__":
    print(json.dumps(search(*json.load(sys.stdin))))
