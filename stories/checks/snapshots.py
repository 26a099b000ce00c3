"""Loading a commit's files from the mirror, with its submodules and its LFS content."""

import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from stories.checks import lfs, submodules
from stories.checks.flags import flag
from stories.checks.git import Mirror, read_head
from stories.checks.jobs import CheckError, Flag, ProjectFault
from stories.checks.network import without_passwords
from stories.checks.processes import MEGABYTE

MAX_FILES = 200_000
MAX_TREE_BYTES = 2000 * MEGABYTE
MAX_READ_BYTES = 20 * MEGABYTE
MAX_SUBMODULES = 200
LINK, GITLINK = "120000", "160000"


class Entry(NamedTuple):
    mode: str
    sha: str
    size: int


class LfsEntry(Entry):
    """A file whose `sha` is that of its LFS pointer, and whose `size` is that of its content."""


class Submodule(NamedTuple):
    commit: str
    # None if it was not fetched. Its directory is then empty.
    mirror: Mirror | None = None


class MissingContent(NamedTuple):
    """A submodule or an LFS file that could not be fetched."""

    # The submodule's commit, or the pointer's blob.
    object_id: str
    error: CheckError


@dataclass(frozen=True)
class Snapshot:
    commit: str
    entries: dict[str, Entry] = field(default_factory=dict)
    submodules: dict[str, Submodule] = field(default_factory=dict)
    missing: dict[str, MissingContent] = field(default_factory=dict)
    # The submodule and LFS URLs that were allowed, and a flag for each one that needs approval.
    sources: set[str] = field(default_factory=set)
    source_flags: list[Flag] = field(default_factory=list)


class SnapshotLoader:
    """Loads the commits of one run, the base first, and reads their files.

    A URL in a commit is used only if the base names it or an operator has approved it. A base
    that is not on the target branch counts as its merge base with that branch.
    """

    def __init__(self, mirror: Mirror, approved: frozenset[str]):
        self.mirror = mirror
        self.approved = approved
        # The stored content of each LFS pointer, by the pointer's blob id.
        self.lfs_files: dict[str, Path] = {}
        self._base = ""
        self._trusted_sources: set[str] | None = None
        self._submodule_mirrors: dict[tuple[str, str], Mirror | CheckError] = {}
        self._blobs: dict[str, bytes] = {}

    def load_snapshot(self, commit: str, *, is_trusted: bool = False) -> Snapshot:
        self._base = self._base or commit
        snapshot = Snapshot(commit)
        origin = _Origin(self.mirror, self.mirror.repository.url, commit, "", is_trusted)
        self._add_repository(snapshot, origin)
        return snapshot

    def get_git_variables(self) -> dict[str, str]:
        """Variables that let git, run in the project's mirror, read the submodules' objects."""
        paths = {m.path for m in self._submodule_mirrors.values() if isinstance(m, Mirror)}
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": ":".join(f'"{p}/objects"' for p in paths)}

    def load_blobs(self, entries: Iterable[Entry]) -> None:
        """Read the `entries` of up to MAX_READ_BYTES into memory, in few calls of git."""
        pending = [
            entry
            for entry in set(entries)
            if entry.size <= MAX_READ_BYTES
            and entry.sha not in self._blobs
            and not isinstance(entry, LfsEntry)
        ]
        while pending:
            batch, batch_bytes = [], 0
            while pending and batch_bytes < 100 * MEGABYTE:
                batch.append(pending.pop())
                batch_bytes += batch[-1].size
            query = "".join(f"{entry.sha}\n" for entry in batch).encode()
            output = self.mirror.read(
                "cat-file", "--batch", stdin=query, **self.get_git_variables()
            )
            offset = 0
            for entry in batch:
                offset = output.index(b"\n", offset) + 1
                self._blobs[entry.sha] = output[offset : offset + entry.size]
                offset += entry.size + 1

    def read_blob(self, entry: Entry) -> bytes:
        """The content of `entry`. Empty if it is larger than MAX_READ_BYTES."""
        if entry.size > MAX_READ_BYTES:
            return b""
        if isinstance(entry, LfsEntry):
            return self.lfs_files[entry.sha].read_bytes()
        self.load_blobs([entry])
        return self._blobs[entry.sha]

    def _add_repository(self, snapshot: Snapshot, origin: _Origin) -> None:
        entries, gitlinks = _list_tree(origin.mirror, origin.commit)
        snapshot.entries.update({origin.prefix + path: e for path, e in entries.items()})
        if len(snapshot.entries) > MAX_FILES or _sum_sizes(snapshot) > MAX_TREE_BYTES:
            raise ProjectFault(
                f"The commit has more than {MAX_FILES} files or {MAX_TREE_BYTES // MEGABYTE} MB."
            )
        self._add_lfs_content(snapshot, origin, entries)
        declarations = {}
        if gitlinks and ".gitmodules" in entries:
            declarations = submodules.read_declarations(origin.mirror, entries[".gitmodules"].sha)
        for path, commit in gitlinks.items():
            snapshot.submodules[origin.prefix + path] = Submodule(commit)
            if len(snapshot.submodules) > MAX_SUBMODULES:
                raise ProjectFault(f"The commit has more than {MAX_SUBMODULES} submodules.")
            if path in declarations:
                self._add_submodule(snapshot, origin, path, declarations[path], commit)

    def _add_submodule(
        self,
        snapshot: Snapshot,
        parent: _Origin,
        path: str,
        declaration: submodules.Declaration,
        commit: str,
    ) -> None:
        url = submodules.resolve_url(parent.url, declaration.url)
        if not self._admit_source(snapshot, parent, url, ".gitmodules"):
            return
        if (url, commit) not in self._submodule_mirrors:
            try:
                self._submodule_mirrors[url, commit] = submodules.open_submodule_mirror(
                    self.mirror, parent.mirror, path, declaration._replace(url=url), commit
                )
            except CheckError as error:
                self._submodule_mirrors[url, commit] = error
        mirror, full_path = self._submodule_mirrors[url, commit], parent.prefix + path
        if isinstance(mirror, CheckError):
            snapshot.missing[full_path] = MissingContent(commit, mirror)
        else:
            snapshot.submodules[full_path] = Submodule(commit, mirror)
            origin = _Origin(mirror, url, commit, f"{full_path}/", parent.is_trusted)
            self._add_repository(snapshot, origin)

    def _add_lfs_content(
        self, snapshot: Snapshot, origin: _Origin, entries: Mapping[str, Entry]
    ) -> None:
        endpoint = ""
        if ".lfsconfig" in entries:
            config = submodules.read_config_blob(origin.mirror, entries[".lfsconfig"].sha)
            endpoint = config.get("lfs.url", "")
        if not endpoint.startswith(("https://", "http://")):
            endpoint = ""
        elif not self._admit_source(snapshot, origin, endpoint, ".lfsconfig"):
            return
        if not (pointers := self._find_lfs_pointers(origin, entries)):
            return
        if _sum_sizes(snapshot) + sum(p.size for p in pointers.values()) > MAX_TREE_BYTES:
            cause = f"With its LFS content the commit exceeds {MAX_TREE_BYTES // MEGABYTE} MB."
            stored = {}
        else:
            cause = lfs.fetch_objects(origin.mirror, origin.commit, pointers.values(), endpoint)
            stored = {path: p.get_path(origin.mirror.path) for path, p in pointers.items()}
        for path, pointer in pointers.items():
            mode, sha, _ = entries[path]
            if path in stored and stored[path].exists():
                self.lfs_files[sha] = stored[path]
                snapshot.entries[origin.prefix + path] = LfsEntry(mode, sha, pointer.size)
            else:
                snapshot.missing[origin.prefix + path] = MissingContent(sha, CheckError(cause))

    def _find_lfs_pointers(
        self, origin: _Origin, entries: Mapping[str, Entry]
    ) -> dict[str, lfs.Pointer]:
        attributes = [e for p, e in entries.items() if posixpath.basename(p) == ".gitattributes"]
        self.load_blobs(attributes)
        if not any(b"filter=lfs" in self.read_blob(entry) for entry in attributes):
            return {}
        small = [p for p, e in entries.items() if e.size in lfs.POINTER_SIZES and e.mode != LINK]
        tracked = lfs.filter_tracked(origin.mirror, origin.commit, small)
        self.load_blobs(entries[path] for path in tracked)
        parsed = {path: lfs.parse_pointer(self.read_blob(entries[path])) for path in tracked}
        return {path: pointer for path, pointer in parsed.items() if pointer}

    def _admit_source(self, snapshot: Snapshot, origin: _Origin, url: str, file_name: str) -> bool:
        """Record `url` in `snapshot` as allowed or as flagged, and return whether it is allowed."""
        path = origin.prefix + file_name
        message = without_passwords(f"{path} brings in a new source: {url}")
        finding = flag("new_dependency", "operator", message, about=("git", url), path=path)
        if not origin.is_trusted and url not in self._get_trusted_sources():
            snapshot.source_flags.append(finding)
            if finding["id"] not in self.approved:
                return False
        snapshot.sources.add(url)
        return True

    def _get_trusted_sources(self) -> set[str]:
        if self._trusted_sources is None:
            mirror = self.mirror
            _, head = read_head(mirror.workspace, mirror.repository, mirror.stop)
            mirror.obtain(head)
            merge_base = mirror.attempt("merge-base", self._base, head).output.decode().strip()
            self._trusted_sources = (
                self.load_snapshot(merge_base, is_trusted=True).sources if merge_base else set()
            )
        return self._trusted_sources


class _Origin(NamedTuple):
    """The commit of the project or of a submodule, and the path `prefix` of its files."""

    mirror: Mirror
    url: str
    commit: str
    prefix: str
    is_trusted: bool


def _list_tree(mirror: Mirror, commit: str) -> tuple[dict[str, Entry], dict[str, str]]:
    """The files of `commit`, and the commit of each of its submodules, by path."""
    if not mirror.fetch_missing_objects(commit):
        raise CheckError(
            f"{mirror.repository.url} is a partial clone that lacks files of the commit {commit}. "
            f"Run `git archive {commit} >/dev/null` there to download them."
        )
    entries, gitlinks = {}, {}
    for line in mirror.read("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        details, _, path = os.fsdecode(line).partition("\t")
        mode, _, sha, size = details.split()
        if mode == GITLINK:
            gitlinks[path] = sha
        # Python would run committed bytecode in place of the source that was reviewed.
        elif "__pycache__" not in path.split("/"):
            entries[path] = Entry(mode, sha, int(size))
    for path in gitlinks:
        if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
            raise ProjectFault(f"The commit has a submodule at the invalid path {path!r}.")
    return entries, gitlinks


def _sum_sizes(snapshot: Snapshot) -> int:
    return sum(entry.size for entry in snapshot.entries.values())
