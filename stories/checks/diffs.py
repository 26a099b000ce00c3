"""The diff that a reviewer reads. Nothing in a commit can keep a source file out of it."""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath

from pygments.lexers import get_all_lexers

from stories.checks import lfs
from stories.checks.git import Mirror, open_mirror
from stories.checks.jobs import CheckError, Repository, UnknownRevision, Workspace
from stories.checks.processes import MEGABYTE
from stories.checks.text import decode, printable

MAX_DIFF_BYTES = 500_000
MAX_PATCH_BYTES = 32 * MEGABYTE
# The number of bytes in which git looks for a NUL.
SAMPLE_BYTES = 8000
MIN_TEXT_RATIO = 0.7
# Pygments has lexers for these patterns, but they usually name compiled files.
AMBIGUOUS_PATTERNS = {"*.mo", "*.[1-9]", "*.bc", "*.pack"}

_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_BINARY_NOTE = re.compile(r"^Binary files ", re.MULTILINE)
_NON_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufffd]")
# A shebang, or at least 32 characters of complete lines.
_TEXT_PREFIX = re.compile(rb"#!|(?!%PDF)[\t\n\r -~]{32,}\n")


@dataclass(frozen=True)
class ChangedFile:
    # The old and the new path of a renamed file, or else one path.
    paths: Sequence[str]
    # The file's blobs before and after the commit, where it exists.
    blob_ids: Sequence[str]


def read_diff(workspace: Workspace, repository: Repository, base: str, commit: str) -> str:
    """Return the patch from `base` to `commit`, with only real binary files summarised."""
    with open_mirror(workspace, repository) as mirror:
        if not mirror.obtain(base, commit):
            raise UnknownRevision(f"The repository lacks {base[:64]!r} or {commit[:64]!r}.")
        mirror.fetch_missing_objects(base)
        mirror.fetch_missing_objects(commit)
        patches = _read_patches(mirror, base, commit)
        return "".join(_truncate_patches(list(patches), MAX_DIFF_BYTES))


def truncate_diff(diff: str, max_length: int) -> str:
    """Shorten the longest files of `diff`, so that one file cannot displace the others."""
    return "".join(_truncate_patches(_FILE_START.split(diff), max_length))


def _truncate_patches(patches: Sequence[str], max_length: int) -> Iterator[str]:
    """Share `max_length` among `patches`. Each keeps at least its first line, which names it."""
    length = _find_length_cap([len(patch) for patch in patches], max_length)
    for patch in patches:
        if len(patch) <= length:
            yield patch
        else:
            end = max(length, patch.index("\n"))
            yield f"{patch[:end].removesuffix('\n')}\n[The rest of this file is left out.]\n"


def _find_length_cap(lengths: Sequence[int], max_total: int) -> int:
    """Return the largest cap on `lengths` that keeps their sum within `max_total`."""
    remaining = max_total
    for index, length in enumerate(sorted(lengths)):
        if length > (cap := remaining // (len(lengths) - index)):
            return cap
        remaining -= length
    return max_total


def _read_patches(mirror: Mirror, base: str, commit: str) -> Iterator[str]:
    command = ("diff-tree", "-p", "-M", base, commit)
    result = mirror.attempt(*command, max_output=MAX_PATCH_BYTES)
    # A change of file type has two sections with the same header.
    sections = groupby(_FILE_START.split(_decode_patch(result.output))[1:], _get_first_line)
    patches = ["".join(group) for _, group in sections]
    complete_count = len(patches) if result.ok else len(patches) - 1
    for index, file in enumerate(_list_changed_files(mirror, base, commit)):
        patch = patches[index] if index < complete_count else _read_patch(mirror, command, file)
        if _BINARY_NOTE.search(patch) and _is_source_file(mirror, file):
            patch = _read_patch(mirror, (*command, "--text"), file)
        if "\n+oid sha256:" in patch:
            patch += _read_lfs_hunk(mirror, commit, file)
        yield patch[: MAX_DIFF_BYTES + 1]


def _read_patch(mirror: Mirror, command: Sequence[str], file: ChangedFile) -> str:
    # A character takes up to four bytes, so output that is cut here is also marked as truncated.
    result = mirror.attempt(*command, "--", *file.paths, max_output=4 * MAX_DIFF_BYTES)
    if not result.output:
        raise CheckError(f"git diff-tree printed no patch for {file.paths[-1]!r}.")
    return _decode_patch(result.output)


def _read_lfs_hunk(mirror: Mirror, commit: str, file: ChangedFile) -> str:
    """Return the content of a source file that is stored in LFS, since its patch is a pointer."""
    blob = mirror.attempt("cat-file", "blob", file.blob_ids[-1], max_output=SAMPLE_BYTES)
    if not (pointer := lfs.parse_pointer(blob.output)):
        return ""
    has_source_name = _has_source_name(file)
    if has_source_name and pointer.size <= MAX_PATCH_BYTES:
        lfs.fetch_objects(mirror, commit, [pointer], "")
    path = pointer.get_path(mirror.path)
    if not path.exists():
        return "[The LFS content of this file was not fetched.]\n" if has_source_name else ""
    with path.open("rb") as stream:
        content = stream.read(4 * MAX_DIFF_BYTES)
    if not (has_source_name or _is_text(content[:SAMPLE_BYTES])):
        return ""
    lines = _decode_patch(content).removesuffix("\n").split("\n")
    return f"@@ -0,0 +1,{len(lines)} @@ LFS content\n" + "".join(f"+{line}\n" for line in lines)


def _list_changed_files(mirror: Mirror, base: str, commit: str) -> Iterator[ChangedFile]:
    listing = mirror.read("diff-tree", "-r", "-M", "-z", base, commit)
    fields = iter(listing.decode(errors="surrogateescape").split("\0")[:-1])
    for record in fields:
        _, _, *object_ids, status = record.split()
        paths = [next(fields) for _ in range(2 if status.startswith("R") else 1)]
        yield ChangedFile(paths, [object_id for object_id in object_ids if object_id.strip("0")])


def _is_source_file(mirror: Mirror, file: ChangedFile) -> bool:
    """Return True if the file's name, or its old or new content, is that of a text file."""
    if _has_source_name(file):
        return True
    blobs = (mirror.attempt("cat-file", "blob", b, max_output=SAMPLE_BYTES) for b in file.blob_ids)
    return any(_is_text(blob.output[:SAMPLE_BYTES]) for blob in blobs)


def _has_source_name(file: ChangedFile) -> bool:
    return any(_compile_source_names().match(PurePosixPath(path).name) for path in file.paths)


def _is_text(sample: bytes) -> bool:
    text = decode(sample)
    text_length = len(_NON_TEXT.sub("", text))
    is_mostly_text = text_length > MIN_TEXT_RATIO * len(text) and not sample.startswith(b"%PDF")
    return is_mostly_text or bool(_TEXT_PREFIX.match(sample))


@cache
def _compile_source_names() -> re.Pattern[str]:
    patterns = {pattern for _, _, names, _ in get_all_lexers(plugins=False) for pattern in names}
    return re.compile("|".join(map(fnmatch.translate, patterns - AMBIGUOUS_PATTERNS)))


def _decode_patch(output: bytes) -> str:
    return printable(decode(output))


def _get_first_line(text: str) -> str:
    return text.partition("\n")[0]
