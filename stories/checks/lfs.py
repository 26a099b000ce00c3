"""Git LFS: which files are pointers, and their content, stored beside a mirror."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from stories.checks import caches, remotes
from stories.checks.git import FETCH_SECONDS, OBJECT_FORMATS, Mirror, git, write_git_directory
from stories.checks.jobs import CheckError
from stories.checks.text import decode, excerpt

POINTER_SIZES = range(120, 1024)

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*"
)


class Pointer(NamedTuple):
    oid: str
    size: int

    def get_path(self, git_directory: Path) -> Path:
        return git_directory / "lfs/objects" / self.oid[:2] / self.oid[2:4] / self.oid


def parse_pointer(content: bytes) -> Pointer | None:
    match = _POINTER.fullmatch(content)
    return Pointer(match[1].decode(), int(match[2])) if match else None


def filter_tracked(mirror: Mirror, commit: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that have the attribute `filter=lfs` at `commit`."""
    # The mirror's own attributes switch every filter off.
    with caches.scratch(mirror.workspace.root) as directory:
        env = _create_view(mirror, commit, directory)
        git("read-tree", commit, env=env, stop=mirror.stop)
        query = os.fsencode("".join(f"{path}\0" for path in paths))
        result = git("check-attr", "--cached", "--stdin", "-z", "filter", env=env, stdin=query)
    if not result.ok:
        raise CheckError(f"git check-attr failed: {excerpt(decode(result.errors), 600)}")
    fields = os.fsdecode(result.output).split("\0")[:-1]
    return [path for path, value in zip(fields[::3], fields[2::3], strict=True) if value == "lfs"]


def fetch_objects(mirror: Mirror, commit: str, pointers: Collection[Pointer], url: str) -> str:
    """Store the content of `pointers` in `mirror`, and return why any of it may be absent.

    `url` is the LFS endpoint, or empty for the repository's default one.
    """
    if not (absent := [p for p in pointers if not p.get_path(mirror.path).exists()]):
        return ""
    with caches.writing(mirror.path, mirror.stop):
        if source := remotes.find_git_directory(mirror.repository):
            for pointer in absent:
                _copy_object(pointer, source, mirror.path)
            return f"{mirror.repository.url} lacks the LFS object. Run `git lfs fetch --all` there."
        return _download_objects(mirror, commit, url)


def _copy_object(pointer: Pointer, source: Path, destination: Path) -> None:
    source_file, stored = pointer.get_path(source), pointer.get_path(destination)
    if not source_file.is_file() or source_file.stat().st_size != pointer.size:
        return
    stored.parent.mkdir(parents=True, exist_ok=True)
    temporary = shutil.copyfile(source_file, stored.with_suffix(".tmp"))
    with temporary.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == pointer.oid:
            temporary.rename(stored)
    temporary.unlink(missing_ok=True)


def _download_objects(mirror: Mirror, commit: str, url: str) -> str:
    if not shutil.which("git-lfs"):
        return "The server has no git-lfs. Run `sudo apt-get install git-lfs`."
    with (
        caches.scratch(mirror.workspace.root) as directory,
        remotes.access(mirror.workspace, mirror.repository, fetching=True) as (_, env),
    ):
        settings = [f"remote.origin.url={mirror.repository.url}", f"lfs.storage={mirror.path}/lfs"]
        settings += ["lfs.transfer.maxretries=2", *([f"lfs.url={url}"] if url else [])]
        result = git(
            *(argument for setting in settings for argument in ("-c", setting)),
            *("lfs", "fetch", "origin", commit),
            # The view has no HEAD or index, so git-lfs reads no `.lfsconfig` of the commit's.
            env=env | _create_view(mirror, commit, directory),
            seconds=FETCH_SECONDS,
            stop=mirror.stop,
        )
    cause = result.exceeded or excerpt(decode(result.errors), 400)
    return f"`git lfs fetch` failed: {remotes.hide_credential(mirror.repository, cause)}"


def _create_view(mirror: Mirror, commit: str, directory: Path) -> dict[str, str]:
    """Create a repository with only the objects of `mirror`, and return git's variables for it."""
    write_git_directory(directory / "git", OBJECT_FORMATS[len(commit)], "[core]\nbare = true\n")
    (directory / "git/objects/info/alternates").write_text(f"{mirror.path}/objects\n")
    return {"GIT_DIR": str(directory / "git")}
