"""The files of a commit, or a mix of two commits' files, read from the mirror."""

import difflib
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from stories.checks import checkouts
from stories.checks.git import Mirror
from stories.checks.sandbox import Box
from stories.checks.snapshots import LINK as LINK
from stories.checks.snapshots import MAX_READ_BYTES as MAX_READ_BYTES
from stories.checks.snapshots import Entry as Entry
from stories.checks.snapshots import Snapshot, SnapshotLoader
from stories.checks.text import decode, digest, listing


class Tree:
    """Files by path. Those of submodules are included, and LFS files have their content."""

    def __init__(self, loader: SnapshotLoader, snapshot: Snapshot):
        self.loader = loader
        self.snapshot = snapshot
        self.mirror = loader.mirror
        self.entries = snapshot.entries

    @classmethod
    def at(
        cls,
        mirror: Mirror,
        commit: str,
        *,
        beside: Tree | None = None,
        approved: frozenset[str] = frozenset(),
    ) -> Tree:
        """The tree of `commit`. To mix or compare two, load the base first and pass it as `beside`.

        `approved` holds flag ids, which may allow sources that the base does not name.
        """
        loader = beside.loader if beside else SnapshotLoader(mirror, approved)
        return cls(loader, loader.load_snapshot(commit))

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    @cached_property
    def key(self) -> str:
        return digest(self.entries)

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(folder for path in self for folder in parents(path))

    def under(self, folder: str) -> list[str]:
        return [path for path in self if is_within(path, folder)]

    def load(self, paths: Iterable[str]) -> None:
        """Read many files with one call of git."""
        self.loader.load_blobs(self.entries[path] for path in paths if path in self)

    def read(self, path: str) -> bytes:
        """Empty for a file that is missing, too large, or a link that leaves the tree."""
        target = self.resolve(path)
        return self._blob(target) if target else b""

    def text(self, path: str) -> str:
        return decode(self.read(path))

    def resolve(self, path: str) -> str | None:
        """The file that a path names once links are followed, if it is in the tree."""
        for _ in range(20):
            links = (
                p for p in [*parents(path), path] if p in self and self.entries[p].mode == LINK
            )
            if (link := next(links, None)) is None:
                return path if path in self else None
            target = os.fsdecode(self._blob(link)) + path[len(link) :]
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
        return None

    def changes_from(self, other: Tree) -> list[str]:
        paths = self.entries.keys() | other.entries.keys()
        return sorted(path for path in paths if self.entries.get(path) != other.entries.get(path))

    def taking(self, other: Tree, chosen: Callable[[str], bool]) -> Tree:
        """This tree with the chosen paths as the other has them, or lacks them."""
        taken = {path: entry for path, entry in other.entries.items() if chosen(path)}
        folders = {folder for path in taken for folder in parents(path)}
        kept = {
            path: entry
            for path, entry in self.entries.items()
            if not chosen(path) and path not in folders and taken.keys().isdisjoint(parents(path))
        }
        entries = dict(sorted((kept | taken).items()))
        submodules = {
            path: submodule
            for tree in (self, other)
            for path, submodule in tree.snapshot.submodules.items()
            if chosen(path) == (tree is other) and entries.keys().isdisjoint([*parents(path), path])
        }
        return Tree(self.loader, replace(self.snapshot, entries=entries, submodules=submodules))

    def without_submodules(self) -> Tree:
        """The project's own files."""
        prefixes = tuple(f"{path}/" for path in self.snapshot.submodules)
        entries = {path: e for path, e in self.entries.items() if not path.startswith(prefixes)}
        return Tree(self.loader, replace(self.snapshot, entries=entries, submodules={}))

    def check_out(self, directory: Path) -> None:
        """Write the files to `directory`, which must not exist, without a `.git`."""
        checkouts.export_files(self.loader, self.entries, directory)

    def check_out_repository(self, box: Box, name: str = "project") -> Path:
        """Write the files and a `.git` to the directory `name` of `box`, and return its path."""
        return checkouts.create_checkout(self.loader, self.snapshot, box, name)

    def _blob(self, path: str) -> bytes:
        return self.loader.read_blob(self.entries[path])


def parents(path: str) -> list[str]:
    """The folders that hold a path, outermost first, without the root."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def changed_lines(before: str, after: str) -> str:
    old, new = before.splitlines()[:5000], after.splitlines()[:5000]
    return listing(list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:], 40)
