"""Writing a snapshot to disk, as plain files or as a git repository in a sandbox."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from stories.checks.git import ATTRIBUTE_OVERRIDES, OBJECT_FORMATS, Mirror, write_git_directory
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.sandbox import Box
from stories.checks.snapshots import GITLINK, Entry, LfsEntry, Snapshot, SnapshotLoader, Submodule
from stories.checks.text import decode

_USER_NAME, _USER_EMAIL = "Sandbox", "sandbox@localhost"
_USER_CONFIG = f"[user]\nname = {_USER_NAME}\nemail = {_USER_EMAIL}\n"
# The index is written outside the sandbox, where the files have another owner.
_REPOSITORY_CONFIG = f"[core]\nbare = false\ncheckStat = minimal\n[gc]\nauto = 0\n{_USER_CONFIG}"


def export_files(loader: SnapshotLoader, entries: Mapping[str, Entry], directory: Path) -> None:
    directory.mkdir()
    _write_files(loader, entries, directory, Path(f"{directory}.index"))


def create_checkout(loader: SnapshotLoader, snapshot: Snapshot, box: Box, name: str) -> Path:
    """Write `snapshot` to the directory `name` of `box`, with a `.git` there and in each submodule.

    Each `.git` reads the objects of its mirror through a read-only mount, so none is copied.
    """
    root = box.folder / name
    root.mkdir()
    # For repositories that the project's tests create themselves.
    (box.folder / "home/.gitconfig").write_text(_USER_CONFIG)
    repositories = {"": Submodule(snapshot.commit, loader.mirror)}
    repositories |= {f"{p}/": s for p, s in sorted(snapshot.submodules.items()) if s.mirror}
    gitlinks = {p: Entry(GITLINK, s.commit, 0) for p, s in snapshot.submodules.items()}
    groups: dict[str, dict[str, Entry]] = {prefix: {} for prefix in repositories}
    for path, entry in (gitlinks | snapshot.entries).items():
        prefix = next(prefix for prefix in reversed(repositories) if path.startswith(prefix))
        groups[prefix][path.removeprefix(prefix)] = entry
    for index, (prefix, (commit, mirror)) in enumerate(repositories.items()):
        directory = root / prefix
        if not mirror or directory.resolve() != root.resolve() / prefix or not directory.is_dir():
            raise ProjectFault(f"The submodule {prefix} conflicts with a file of the commit.")
        git_directory = directory / ".git"
        write_git_directory(git_directory, OBJECT_FORMATS[len(commit)], _REPOSITORY_CONFIG)
        _write_files(loader, groups[prefix], directory, git_directory / "index")
        _write_history(loader, mirror, commit, git_directory)
        objects = box.mount(mirror.path / "objects", f"git-objects/{name}/{index}")
        (git_directory / "objects/info/alternates").write_text(f"{objects}\n")
    return root


def _write_files(
    loader: SnapshotLoader, entries: Mapping[str, Entry], directory: Path, index_path: Path
) -> None:
    # Not `git archive`, which lets a commit leave files out with export-ignore.
    mirror, env = loader.mirror, loader.get_git_variables()
    env |= {"GIT_INDEX_FILE": str(index_path), "GIT_WORK_TREE": str(directory)}
    index = "".join(f"{entry.mode} {entry.sha}\t{path}\0" for path, entry in entries.items())
    mirror.read("update-index", "-z", "--index-info", stdin=os.fsencode(index), **env)
    result = mirror.attempt("checkout-index", "--all", "--index", stdin=b"", max_output=1000, **env)
    if not result.ok:
        cause = decode(result.errors)[:500]
        error = CheckError if "space" in cause or result.exceeded else ProjectFault
        raise error(f"The commit's files cannot be checked out: {cause}")
    if lfs_paths := [path for path, entry in entries.items() if isinstance(entry, LfsEntry)]:
        # This fails for a path that git did not accept, and keeps `git status` clean.
        paths = os.fsencode("".join(f"{path}\0" for path in lfs_paths))
        mirror.read("update-index", "--skip-worktree", "-z", "--stdin", stdin=paths, **env)
        for path in lfs_paths:
            shutil.copyfile(loader.lfs_files[entries[path].sha], directory / path)


def _write_history(
    loader: SnapshotLoader, mirror: Mirror, commit: str, git_directory: Path
) -> None:
    """Point `main` at `commit`, or at a new child of it if the index holds another tree."""
    alternates = loader.get_git_variables()["GIT_ALTERNATE_OBJECT_DIRECTORIES"]
    env = {
        "GIT_INDEX_FILE": str(git_directory / "index"),
        "GIT_OBJECT_DIRECTORY": str(git_directory / "objects"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{loader.mirror.path}/objects":{alternates}',
    }
    head = commit
    tree = mirror.read("write-tree", stdin=b"", **env).decode().strip()
    committed_tree, timestamp = mirror.words("log", "-1", "--format=%T %ct", commit)
    if tree != committed_tree:
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": _USER_NAME, f"GIT_{role}_EMAIL": _USER_EMAIL}
            env[f"GIT_{role}_DATE"] = f"@{timestamp} +0000"
        output = mirror.read("commit-tree", tree, "-p", commit, stdin=b"Check out\n", **env)
        head = output.decode().strip()
    (git_directory / "refs/heads/main").write_text(f"{head}\n")
    tags = ("for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)", "refs/tags")
    (git_directory / "packed-refs").write_bytes(mirror.read(*tags))
    (git_directory / "info/attributes").write_text(ATTRIBUTE_OVERRIDES)
    if (mirror.path / "shallow").exists():
        shutil.copyfile(mirror.path / "shallow", git_directory / "shallow")
