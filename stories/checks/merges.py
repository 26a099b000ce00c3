"""Three-way merges of git trees, computed in a mirror without a working tree."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from stories.checks import caches
from stories.checks.git import Mirror
from stories.checks.jobs import CheckError
from stories.checks.processes import MEGABYTE
from stories.checks.text import decode, excerpt

MIN_GIT_VERSION = (2, 38)
MAX_MERGE_OUTPUT_BYTES = 64 * MEGABYTE

_IDENTITY = {
    f"GIT_{role}_{field}": "loopsite"
    for role in ("AUTHOR", "COMMITTER")
    for field in ("NAME", "EMAIL")
}
# Without --ignore-submodules=none, a committed .gitmodules can hide a submodule entry.
_DIFF_TREE = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none")


class Change(NamedTuple):
    """The difference from the commit `base` to the commit `commit`."""

    base: str
    commit: str

    def invert(self) -> Change:
        return Change(self.commit, self.base)


class MergeResult(NamedTuple):
    # If `is_clean` is false, this tree contains conflict markers.
    tree: str
    is_clean: bool = True
    conflicted_paths: frozenset[str] = frozenset()


class TreeMerger:
    """Merges and compares trees. A `tree` parameter accepts the id of a tree or of a commit."""

    def __init__(self, mirror: Mirror, environment: dict[str, str]) -> None:
        self.mirror = mirror
        self._environment = environment
        self._trees: dict[str, str] = {}
        self._synthetic_commits: dict[tuple[str, ...], str] = {}
        self._merges: dict[tuple[str, str], MergeResult] = {}
        self._changed_paths: dict[Change, frozenset[str]] = {}

    def get_tree(self, tree: str) -> str:
        if tree not in self._trees:
            self.mirror.fetch_missing_objects(tree)
            tree_id = self._read_id("rev-parse", "--verify", f"{tree}^{{tree}}")
            self._trees |= {tree: tree_id, tree_id: tree_id}
        return self._trees[tree]

    def apply_change(self, change: Change, tree: str) -> MergeResult:
        """Merge `change.commit` into `tree`, with `change.base` as the merge base."""
        base, current, incoming = map(self.get_tree, (change.base, tree, change.commit))
        if current == base:
            return MergeResult(incoming)
        if incoming in (base, current):
            return MergeResult(current)
        # `merge-tree --merge-base` needs git 2.40. Two children of one root commit are equivalent.
        root = self._create_commit(base)
        return self._merge(self._create_commit(current, root), self._create_commit(incoming, root))

    def contains_change(self, change: Change, tree: str) -> bool:
        """Return True if applying `change` to `tree` merges cleanly and modifies nothing."""
        return self.apply_change(change, tree) == MergeResult(self.get_tree(tree))

    def merge_commits(self, commits: Sequence[str]) -> str | None:
        """Return the commit that `git merge` creates from `commits`, or None on a conflict."""
        for commit in commits:
            self.mirror.fetch_missing_objects(commit)
        merged = commits[0]
        for commit in commits[1:]:
            result = self._merge(merged, commit)
            if not result.is_clean:
                return None
            merged = self._create_commit(result.tree, merged, commit)
        return merged

    def find_reverted_paths(self, change: Change, tree: str) -> frozenset[str]:
        """Return the paths of `change` that contain no part of it in `tree`.

        A path whose changed lines were later edited, or that was renamed, is not reverted.
        """
        paths = self.get_changed_paths(change)
        if paths.isdisjoint(self.diff_trees(change.commit, tree)):
            return frozenset()
        undone = self.apply_change(change.invert(), tree)
        remaining = self.diff_trees(tree, undone.tree) | undone.conflicted_paths
        # A renamed file is in `remaining` under its new path.
        return paths - remaining if len(remaining) < len(paths) else frozenset()

    def diff_trees(self, tree: str, other_tree: str) -> frozenset[str]:
        """Return the paths whose content, type or mode differs."""
        output = self._read(*_DIFF_TREE, "--name-only", tree, other_tree)
        return frozenset(map(os.fsdecode, output.split(b"\0")[:-1]))

    def get_changed_paths(self, change: Change) -> frozenset[str]:
        if change not in self._changed_paths:
            self._changed_paths[change] = self.diff_trees(*change)
        return self._changed_paths[change]

    def load_changes(self, changes: Iterable[Change]) -> set[Change]:
        """Cache the changed paths of `changes`, and return those that the mirror has."""
        requested = set(changes)
        if missing := requested - self._changed_paths.keys():
            self._load_changed_paths(missing)
        return requested & self._changed_paths.keys()

    def _load_changed_paths(self, changes: set[Change]) -> None:
        ids = "".join(f"{commit}\n" for change in changes for commit in change).encode()
        listed = self._read("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=ids)
        lines = set(listed.decode().splitlines())
        available = [c for c in changes if {f"commit {c.base}", f"commit {c.commit}"} <= lines]
        pairs = "".join(f"{change.commit} {change.base}\n" for change in available).encode()
        output = self._read(*_DIFF_TREE, "--stdin", "--always", "--raw", stdin=pairs)
        # For each pair: the commit id, then a ":<modes, ids and status>" field before each path.
        fields = iter(output.split(b"\0")[:-1])
        groups: list[list[str]] = []
        for field in fields:
            if field.startswith(b":"):
                groups[-1].append(os.fsdecode(next(fields)))
            else:
                groups.append([])
        self._changed_paths.update(zip(available, map(frozenset, groups), strict=True))

    @cached_property
    def _merge_environment(self) -> dict[str, str]:
        # Some git versions read attributes from a bare repository's HEAD. A committed
        # `merge=union` must not turn a conflict into a clean merge.
        empty_tree = self._read_id("mktree")
        return self._environment | {"GIT_ATTR_SOURCE": empty_tree, "GIT_ATTR_NOSYSTEM": "1"}

    def _merge(self, commit: str, other_commit: str) -> MergeResult:
        if (commit, other_commit) in self._merges:
            return self._merges[commit, other_commit]
        options = ("--write-tree", "-z", "--name-only", "--no-messages")
        process = self.mirror.attempt(
            *("merge-tree", *options, "--allow-unrelated-histories", commit, other_commit),
            stdin=b"",
            max_output=MAX_MERGE_OUTPUT_BYTES,
            **self._merge_environment,
        )
        if process.exceeded or process.code not in (0, 1) or not process.output:
            cause = process.exceeded or excerpt(decode(process.errors), 600)
            version = ".".join(map(str, MIN_GIT_VERSION))
            raise CheckError(f"git merge-tree failed (it needs git {version} or later): {cause}")
        tree, *paths = map(os.fsdecode, process.output.split(b"\0")[:-1])
        self._trees[tree] = tree
        self._merges[commit, other_commit] = MergeResult(tree, process.ok, frozenset(paths))
        return self._merges[commit, other_commit]

    def _create_commit(self, tree: str, *parents: str) -> str:
        key = (tree, *parents)
        if key not in self._synthetic_commits:
            options = [option for parent in parents for option in ("-p", parent)]
            self._synthetic_commits[key] = self._read_id("commit-tree", tree, "-m", "-", *options)
            self._trees[self._synthetic_commits[key]] = tree
        return self._synthetic_commits[key]

    def _read_id(self, *arguments: str) -> str:
        return self._read(*arguments).decode().strip()

    def _read(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self.mirror.read(*arguments, stdin=stdin, **self._environment)


@contextmanager
def open_merger(mirror: Mirror) -> Iterator[TreeMerger]:
    """Yield a merger whose new objects go to a temporary directory, not into `mirror`."""
    with caches.scratch(mirror.workspace.root) as object_directory:
        (object_directory / "info").mkdir()
        (object_directory / "info/alternates").write_text(f"{mirror.path / 'objects'}\n")
        environment = {**_IDENTITY, "GIT_OBJECT_DIRECTORY": str(object_directory)}
        yield TreeMerger(mirror, environment)
