"""The user's git repository, in which `work` was started."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

GIT_TIMEOUT_SECONDS = 900


class GitError(OSError):
    pass


def run_git(directory: Path, *arguments: str | Path, stdin: str = "", check: bool = True) -> str:
    """Return git's output. No hook runs. Never pass a `directory` that an agent could write."""
    try:
        result = subprocess.run(
            ["git", "-C", directory, "-c", f"core.hooksPath={os.devnull}", *arguments],
            input=os.fsencode(stdin),
            capture_output=True,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            timeout=GIT_TIMEOUT_SECONDS,
            start_new_session=True,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git timed out after {GIT_TIMEOUT_SECONDS} s") from None
    if check and result.returncode:
        raise GitError(f"git failed: {os.fsdecode(result.stderr).strip()}")
    return os.fsdecode(result.stdout).removesuffix("\n")


def parse_refs(listing: str) -> dict[str, str]:
    """Map ref names to object ids, from the output of `show-ref` or `ls-remote`."""
    return {name: object_id for object_id, name in map(str.split, listing.splitlines())}


@dataclass(frozen=True)
class Repository:
    work_tree: Path
    git_directory: Path
    # Differs from `git_directory` in a linked worktree.
    common_directory: Path

    @classmethod
    def discover(cls, directory: Path) -> Self | None:
        """Return the repository whose work tree holds `directory`, if there is one."""
        if not any((parent / ".git").exists() for parent in (directory, *directory.parents)):
            return None
        options = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        paths = run_git(directory, "rev-parse", *options).splitlines()
        return cls(*(Path(path).resolve() for path in paths))

    def run(self, *arguments: str | Path, stdin: str = "", check: bool = True) -> str:
        return run_git(self.work_tree, *arguments, stdin=stdin, check=check)

    def list_refs(self) -> dict[str, str]:
        return parse_refs(self.run("show-ref", check=False))

    def list_remotes(self) -> list[str]:
        return self.run("remote").split()

    def list_config(self) -> list[tuple[str, str]]:
        """Return the entries of the user's and the repository's files, with includes resolved."""
        fields = self.run("config", "--list", "--show-scope", "--null").split("\0")[:-1]
        entries = [
            entry.partition("\n")
            for scope, entry in zip(fields[::2], fields[1::2], strict=True)
            if scope not in ("system", "command")
        ]
        return [(key, value if separator else "true") for key, separator, value in entries]

    def find_project_remote(self, repo_url: str) -> str | None:
        """Return the remote that leads to `repo_url`, or None if this is that repository."""
        local_path = Path(repo_url.removeprefix("file://")).resolve()
        if self.common_directory in (local_path, local_path / ".git"):
            return None
        remotes = self.list_remotes()
        matches = (name for name in remotes if self.run("remote", "get-url", name) == repo_url)
        return next(matches, "origin" if "origin" in remotes else None)
