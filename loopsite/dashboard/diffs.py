"""A git diff as highlighted rows of a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from pathlib import PurePosixPath

from django.utils.safestring import SafeString
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType

MAX_LINES = 1500
# Lexers are slow, and some far slower on a long line. Past these, lines are only red or green.
MAX_COLOURED_LINES = 500
MAX_COLOURED_WIDTH = 300
MAX_WIDTH = 2000

# The author of a commit names its files, and so must not have the pick of every obscure lexer.
ALIASES = {"h": "c", "kt": "kotlin", "mjs": "js", "cjs": "js", "yml": "yaml"}
COLOURED = {
    *ALIASES,
    "c",
    "cpp",
    "cs",
    "css",
    "ex",
    "exs",
    "go",
    "html",
    "ini",
    "java",
    "js",
    "json",
}
COLOURED |= {"jsx", "php", "py", "rb", "rs", "sh", "sql", "swift", "toml", "ts", "tsx", "yaml"}

HUNK = re.compile(r"@@ -([0-9]{1,9})\S* \+([0-9]{1,9})")
# Characters that hide or reorder the text around them.
INVISIBLE = re.compile("[\0-\x08\x0b-\x1f\x7f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]")
ROW_CLASSES = {"+": "added", "-": "removed", " ": ""}
TOKEN_CLASSES = {
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.String: "s",
    Token.Number: "n",
    Token.Name.Function: "f",
    Token.Name.Class: "f",
    Token.Name.Decorator: "f",
    Token.Name.Tag: "f",
}


@dataclass
class File:
    path: str
    # What git says of it besides its lines: new, renamed, binary, a changed mode.
    notes: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    rows: SafeString = field(default_factory=SafeString)
    lines_left_out: int = 0


def render(diff: str) -> list[File]:
    """Every file is listed, even those whose lines there is no room for.

    MAX_LINES is shared among the files, shortest first, so that a long one displaces no other.
    """
    files, shown = _parse(diff), 0
    for index, file in enumerate(sorted(files, key=lambda file: len(file.lines))):
        kept = file.lines[: (MAX_LINES - shown) // (len(files) - index)]
        shown += len(kept)
        lexer = _lexer(file.path) if shown <= MAX_COLOURED_LINES else None
        file.rows = SafeString("".join(_rows(kept, lexer)))
        file.lines_left_out = len(file.lines) - len(kept)
    return files


def _parse(diff: str) -> list[File]:
    files: list[File] = []
    # Not splitlines, which would let a form feed in the code start a line of its own.
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            files.append(File(_new_path(line.removeprefix("diff --git "))))
        elif files and line:
            file = files[-1]
            if file.lines or line.startswith("@@"):
                file.lines.append(line)
                file.added += line[0] == "+"
                file.removed += line[0] == "-"
            elif not line.startswith(("index ", "--- ", "+++ ", "similarity ")):
                file.notes.append(line.replace("file mode 100644", "file"))
    return files


def _new_path(both: str) -> str:
    """From `a/old b/new`. Either may hold spaces, but unless renamed they are equally long."""
    half = len(both) // 2
    old, new = both[:half].strip('"'), both[half + 1 :].strip('"')
    return new[2:] if old[2:] == new[2:] else both.rpartition(" b/")[2]


def _rows(lines: list[str], lexer: Lexer | None) -> Iterator[str]:
    old = new = 0
    for line in lines:
        sign = line[0]
        if hunk := HUNK.match(line):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
        if sign not in ROW_CLASSES:
            yield f'<tr class="hunk"><td></td><td></td><td>{_plain(line[:MAX_WIDTH])}</td></tr>'
            continue
        old, new = old + (sign != "+"), new + (sign != "-")
        yield (
            f'<tr class="{ROW_CLASSES[sign]}"><td>{"" if sign == "+" else old}</td>'
            f"<td>{'' if sign == '-' else new}</td><td>{_code(line[1:], lexer)}</td></tr>"
        )


def _code(text: str, lexer: Lexer | None) -> str:
    text = text.removesuffix("\r")
    if len(text) > MAX_WIDTH:
        return f"{_plain(text[:MAX_WIDTH])}<mark>{len(text) - MAX_WIDTH:,} more characters</mark>"
    if lexer is None or len(text) > MAX_COLOURED_WIDTH or INVISIBLE.search(text):
        return _plain(text)
    return "".join(
        f'<span class="{name}">{escape(part)}</span>' if (name := _class(kind)) else escape(part)
        for kind, part in lexer.get_tokens(text)
    ).replace("\n", "")


def _plain(text: str) -> str:
    return INVISIBLE.sub(lambda found: f"<mark>U+{ord(found[0]):04X}</mark>", escape(text))


@lru_cache(maxsize=256)
def _class(kind: _TokenType) -> str:
    return next(
        (name for family, name in TOKEN_CLASSES.items() if kind[: len(family)] == family), ""
    )


def _lexer(path: str) -> Lexer | None:
    suffix = PurePosixPath(path).suffix[1:]
    return get_lexer_by_name(ALIASES.get(suffix, suffix)) if suffix in COLOURED else None
