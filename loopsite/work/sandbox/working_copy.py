"""A private copy of the user's work tree, with a git directory of its own.

The agent never writes the user's work tree, whose files git, clients and editors execute.
"""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from loopsite.work.sandbox import files
from loopsite.work.sandbox.mounts import RUNTIME_DIRECTORY
from loopsite.work.sandbox.repository import Repository, run_git

OBJECTS_DIRECTORY = RUNTIME_DIRECTORY / "objects"
EXPORT_FIFO = RUNTIME_DIRECTORY / "export"
# Relative to the work tree: the bare repository that the agent sees as the project's remote.
REMOTE_PROXY = Path(".git/remote.git")
MAX_SCANNED_BYTES = 10 * 2**20

# These describe the layout of the user's git directory, or need a key that the agent lacks.
OMITTED_CONFIG = re.compile(
    r"core\.(bare|fsmonitor|hookspath|repositoryformatversion|worktree)"
    r"|(extensions|include|includeif|maintenance)\..*|(commit|push|tag)\.gpgsign"
)
CONFIG_OVERRIDES = f"""\
[core]
hooksPath = {RUNTIME_DIRECTORY}/hooks
[commit]
gpgSign = false
[tag]
gpgSign = false
"""
# Reading the FIFO blocks until `work` has exported the branches, and yields its error messages.
EXPORT_COMMAND = f"if [ -p {EXPORT_FIFO} ]; then cat {EXPORT_FIFO} >&2; fi"
REFERENCE_TRANSACTION_HOOK = f"""\
if [ "$1" = committed ] && grep -qE ' (HEAD$|refs/heads/)'; then {EXPORT_COMMAND}; fi"""


@dataclass(frozen=True)
class WorkingCopy:
    repository: Repository
    # On the host. The agent sees it at `repository.work_tree`.
    directory: Path
    remote: str | None

    def create(self, hidden_directories: Collection[Path], api_key: str) -> None:
        git_files = [self.repository.work_tree / ".git", *self._list_nested_worktrees()]
        files.copy_tree(
            self.repository.work_tree, self.directory, [*hidden_directories, *git_files]
        )
        self._replace_untracked_keys(api_key)
        refs = self.repository.list_refs()
        self._create_git_directory(refs)
        self._copy_submodule_repositories()
        if self.remote:
            self._create_remote_proxy(refs)
        for alternates in self.directory.glob(".git/**/objects/info/alternates"):
            if alternates.read_text() == f"{self.repository.common_directory}/objects\n":
                alternates.write_text(f"{OBJECTS_DIRECTORY}\n")
        files.chown_to_agent(self.directory)

    def write_hooks(self, hooks_directory: Path) -> None:
        """Write the hook that exports commits, and a wrapper for each of the user's hooks."""
        configured = dict(self.repository.list_config()).get("core.hookspath")
        work_tree = self.repository.work_tree
        agent_directory = work_tree / Path(configured or ".git/hooks").expanduser()
        user_directory = agent_directory if configured else self.directory / ".git/hooks"
        scripts = {
            hook.name: f'exec {shlex.quote(str(agent_directory / hook.name))} "$@"'
            for hook in user_directory.glob("*")
            if hook.is_file() and os.access(hook, os.X_OK)
        }
        hooks_directory.mkdir()
        for name, script in (
            scripts | {"reference-transaction": REFERENCE_TRANSACTION_HOOK}
        ).items():
            _write_script(hooks_directory / name, script)

    def list_host_dependencies(self) -> Iterator[Path]:
        """Yield the paths outside the copy that git reads: borrowed objects, and global hooks."""
        for line in self.repository.run("count-objects", "--verbose").splitlines():
            if line.startswith("alternate: "):
                yield Path(line.removeprefix("alternate: "))
        config = dict(self.repository.list_config())
        for key in ("core.hookspath", "core.excludesfile", "core.attributesfile"):
            if config.get(key):
                yield self.repository.work_tree / Path(config[key]).expanduser()

    def _list_nested_worktrees(self) -> list[Path]:
        lines = self.repository.run("worktree", "list", "--porcelain").splitlines()
        return [Path(line.split(" ", 1)[1]) for line in lines if line.startswith("worktree ")]

    def _replace_untracked_keys(self, api_key: str) -> None:
        """Cover untracked files, and the top level of untracked directories such as `.cursor`."""
        names = self.repository.run("ls-files", "--others", "--directory", "-z").split("\0")[:-1]
        for name in names:
            entry = self.directory / name
            for path in entry.glob("*") if name.endswith("/") else [entry]:
                is_regular = path.is_file(follow_symlinks=False)
                if is_regular and path.stat().st_size <= MAX_SCANNED_BYTES:
                    content = path.read_bytes()
                    if (replaced := files.replace_api_keys(content, api_key)) != content:
                        path.unlink()
                        path.write_bytes(replaced)

    def _initialize(self, git_directory: Path, refs: Mapping[str, str]) -> None:
        """Create a bare repository that borrows the user's objects."""
        common_directory = self.repository.common_directory
        object_format = self.repository.run("rev-parse", "--show-object-format")
        options = ("--quiet", "--bare", "--template=", f"--object-format={object_format}")
        run_git(self.directory, "init", *options, git_directory)
        (git_directory / "objects/info/alternates").write_text(f"{common_directory}/objects\n")
        if (common_directory / "shallow").exists():
            shutil.copy(common_directory / "shallow", git_directory)
        commands = "".join(f"create {name} {object_id}\n" for name, object_id in refs.items())
        run_git(git_directory, "--git-dir=.", "update-ref", "--stdin", stdin=commands)

    def _create_git_directory(self, refs: Mapping[str, str]) -> None:
        repository, git_directory = self.repository, self.directory / ".git"
        prefixes = ("refs/heads/", "refs/remotes/", "refs/tags/")
        self._initialize(git_directory, {n: refs[n] for n in refs if n.startswith(prefixes)})
        if branch := repository.run("symbolic-ref", "--quiet", "HEAD", check=False):
            run_git(git_directory, "--git-dir=.", "symbolic-ref", "HEAD", branch)
        else:
            commit = repository.run("rev-parse", "HEAD")
            run_git(git_directory, "--git-dir=.", "update-ref", "--no-deref", "HEAD", commit)
        for name in ("hooks", "info"):
            if (repository.common_directory / name).is_dir():
                files.copy_tree(repository.common_directory / name, git_directory / name, ())
        for pattern in ("index", "sharedindex.*"):
            for path in repository.git_directory.glob(pattern):
                shutil.copy2(path, git_directory)
        replaced_keys = (f"remote.{self.remote}.url", f"remote.{self.remote}.pushurl")
        entries = [
            (key, value)
            for key, value in repository.list_config()
            if not OMITTED_CONFIG.fullmatch(key) and key not in replaced_keys
        ]
        if self.remote:
            entries.append((replaced_keys[0], str(repository.work_tree / REMOTE_PROXY)))
        entries += [("core.bare", "false"), ("extensions.worktreeConfig", "true")]
        with (git_directory / "config").open("ab") as config:
            config.writelines(os.fsencode(_format_config_entry(*entry)) for entry in entries)
        # This file takes precedence, so a hook manager that sets `core.hooksPath` changes nothing.
        (git_directory / "config.worktree").write_text(CONFIG_OVERRIDES)

    def _copy_submodule_repositories(self) -> None:
        """Replace each submodule's `.git` file, which points into the user's git directory."""
        script = r'printf "%s\0" "$displaypath"'
        listing = self.repository.run("submodule", "--quiet", "foreach", "--recursive", script)
        for name in listing.split("\0")[:-1]:
            git_path = self.directory / name / ".git"
            if git_path.is_file():
                source = run_git(
                    self.repository.work_tree / name, "rev-parse", "--absolute-git-dir"
                )
                git_path.unlink()
                files.copy_tree(Path(source), git_path, ())
                unset = ("config", "--file", git_path / "config", "--unset", "core.worktree")
                run_git(self.repository.work_tree, *unset, check=False)

    def _create_remote_proxy(self, refs: Mapping[str, str]) -> None:
        prefix = f"refs/remotes/{self.remote}/"
        branches = {
            name.replace(prefix, "refs/heads/", 1): object_id
            for name, object_id in refs.items()
            if name.startswith(prefix) and name != f"{prefix}HEAD"
        }
        git_directory = self.directory / REMOTE_PROXY
        self._initialize(git_directory, branches)
        with (git_directory / "config").open("a") as config:
            config.write(_format_config_entry("core.hooksPath", "hooks"))
        (git_directory / "hooks").mkdir()
        _write_script(git_directory / "hooks/post-receive", EXPORT_COMMAND)


def _write_script(path: Path, script: str) -> None:
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def _format_config_entry(key: str, value: str) -> str:
    def quote(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'

    section, _, remainder = key.partition(".")
    subsection, _, name = remainder.rpartition(".")
    header = f"{section} {quote(subsection)}" if subsection else section
    return f"[{header}]\n{name} = {quote(value)}\n"
