"""A project to replay: its settings, its clone and the paths of its results."""

import hashlib
import os
import subprocess
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_IDENTITY = ("-c", "user.name=Replay", "-c", "user.email=replay@localhost")
_CODE_FILES = [f"*.{end}" for end in ("py", "pyx", "[jt]s", "[jt]sx", "[cm][jt]s")]


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str
    state_directory: Path
    repository: str
    install: str
    test: str
    commits: int = 10
    # False leaves out commits that change no Python or JavaScript, such as version updates.
    all_commits: bool = False
    timeout_seconds: int = 1800
    # For git and for the `install` and `test` commands.
    env: dict[str, str] = field(default_factory=dict)
    # Globs of `path::name` for tests that `test` skips or does not collect.
    unbound_tests: list[str] = field(default_factory=list)
    # Used only with --with-runners.
    runners: list[dict[str, Any]] = field(default_factory=list)

    @property
    def clone(self) -> Path:
        """The repository that Loopsite reads. It also holds the broken commits."""
        return self.state_directory / self.name / "clone"

    @property
    def worktree(self) -> Path:
        return self.state_directory / self.name / "worktree"

    def get_result_path(self, kind: str, commit: str) -> Path:
        """Results are stored by the commands too, so editing a command discards them."""
        commands = repr((self.install, self.test, self.env)).encode()
        key = hashlib.sha256(commands).hexdigest()[:8]
        return self.state_directory / self.name / f"results-{key}" / kind / f"{commit}.json"

    def run_git(self, *args: str, cwd: Path | None = None) -> str:
        result = subprocess.run(
            ["git", *_IDENTITY, "-c", f"core.hooksPath={os.devnull}", *args],
            cwd=cwd or self.clone,
            env=os.environ | self.env,
            capture_output=True,
            check=True,
        )
        return os.fsdecode(result.stdout)

    def create_clone(self) -> None:
        """Clone once, so that the same commits are replayed however the repository moves."""
        if not self.clone.exists():
            self.clone.parent.mkdir(parents=True, exist_ok=True)
            temporary = self.clone.with_name(f"clone-{os.getpid()}")
            self.run_git(
                "clone", "--no-checkout", "--", self.repository, str(temporary), cwd=Path()
            )
            temporary.rename(self.clone)
        if not self.worktree.exists():
            self.run_git("worktree", "add", "--force", "--detach", str(self.worktree))

    def list_commits(self) -> list[tuple[str, str]]:
        """The latest commits of the default branch, newest first, each with its first parent."""
        if not self.clone.exists():
            return []
        options = ("--first-parent", "--min-parents=1", f"-{self.commits}", "--format=%H %P", "-s")
        log = self.run_git("log", *options, "--", *([] if self.all_commits else _CODE_FILES))
        return [(commit, parent) for commit, parent, *_ in map(str.split, log.splitlines())]


def load_projects(path: Path, state_directory: Path) -> list[Project]:
    """Read a TOML file with one table for each project, named after it."""
    return [
        Project(name=name, state_directory=state_directory, **settings)
        for name, settings in tomllib.loads(path.read_text()).items()
    ]
