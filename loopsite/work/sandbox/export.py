"""Exporting an agent's commits from its working copy to the user's repository and its remote.

Only objects and branch names leave the sandbox. Git reads the agent's git directory in a second
sandbox, so that nothing that the agent configured runs outside one.
"""

import os
import re
import shlex
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from loopsite.work.sandbox.repository import GitError, Repository, parse_refs
from loopsite.work.sandbox.working_copy import REMOTE_PROXY, WorkingCopy

# Under these, the user's repository records the value that an export last gave each branch.
EXPORTED_PREFIX = "refs/loopsite/exported/"
PUSHED_PREFIX = "refs/loopsite/pushed/"
BRANCH_PREFIX = "refs/heads/"
MAX_BRANCH_COUNT = 100
# Git would read such a branch name in place of a commit id, another ref or an option.
AMBIGUOUS_NAME = re.compile(r"[0-9a-fA-F]{7,}|([A-Z_]+_)?HEAD|@|-.*|(refs|heads|tags|remotes)/.*")


@dataclass
class BranchExporter:
    working_copy: WorkingCopy
    # The prefix that runs a command in a sandbox that holds the working copy.
    sandbox_command: Sequence[str]
    protected_branches: Collection[str]
    _seen_refs: dict[Path, dict[str, str]] = field(default_factory=dict)
    _exported_names: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        sources = [Path(".git"), *([REMOTE_PROXY] if self.working_copy.remote else [])]
        self._seen_refs = {source: self._list_agent_refs(source) for source in sources}

    @property
    def repository(self) -> Repository:
        return self.working_copy.repository

    def export(self) -> list[str]:
        """Export the refs that changed since the last call, and return the error messages."""
        try:
            return [message for source in self._seen_refs for message in self._export(source)]
        except GitError as error:
            return [f"The commits were not exported: {error}"]

    def _export(self, source: Path) -> Iterator[str]:
        refs = self._list_agent_refs(source)
        seen_refs = self._seen_refs[source]
        changes = {ref: commit for ref, commit in refs.items() if seen_refs.get(ref) != commit}
        if not changes:
            return
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        self._run_transport(
            "fetch", source, *options, "--no-auto-gc", "--stdin", stdin="\n".join(changes.values())
        )
        self._seen_refs[source] = refs
        changes.pop("HEAD", None)
        for ref, commit in changes.items():
            name = ref.removeprefix(BRANCH_PREFIX)
            try:
                self._validate_name(name)
                if source == REMOTE_PROXY:
                    self._push_branch(name, commit)
                else:
                    self._update_branch(name, commit)
                self._exported_names.add(name)
            except GitError as error:
                yield f"Branch {name} was not exported: {error}"

    def _validate_name(self, name: str) -> None:
        if any(f"{name}/".startswith(f"{branch}/") for branch in self.protected_branches):
            raise GitError("it is the project's target branch. Commit on a new branch.")
        if AMBIGUOUS_NAME.fullmatch(name) or name.split("/")[0] in self.repository.list_remotes():
            raise GitError("git could mistake its name for another revision. Rename it.")
        if len(self._exported_names | {name}) > MAX_BRANCH_COUNT:
            raise GitError(f"one agent may export at most {MAX_BRANCH_COUNT} branches.")

    def _update_branch(self, name: str, commit: str) -> None:
        """Create the branch, or move it if an export set its current value."""
        refs, ref = self.repository.list_refs(), BRANCH_PREFIX + name
        current_commit = refs.get(ref)
        if current_commit:
            is_available = current_commit == refs.get(EXPORTED_PREFIX + name)
        else:
            remote_refs = [f"refs/remotes/{r}/{name}" for r in self.repository.list_remotes()]
            is_taken = bool(refs.keys() & {f"refs/tags/{name}", *remote_refs})
            is_available = not is_taken or PUSHED_PREFIX + name in refs
        if not is_available:
            raise GitError("that name belongs to the user. Commit on a new branch.")
        if f"branch {ref}" in self.repository.run("worktree", "list", "--porcelain").splitlines():
            raise GitError("the user has it checked out. Commit on a new branch.")
        expected_commit = current_commit or "0" * len(commit)
        commands = (
            f"update {ref} {commit} {expected_commit}\nupdate {EXPORTED_PREFIX}{name} {commit}\n"
        )
        self.repository.run("update-ref", "-m", "loopsite work", "--stdin", stdin=commands)

    def _push_branch(self, name: str, commit: str) -> None:
        """Create the branch on the remote, or move it if an export set its current value."""
        ref, remote = BRANCH_PREFIX + name, str(self.working_copy.remote)
        current_commit = parse_refs(self.repository.run("ls-remote", remote, ref)).get(ref, "")
        if current_commit not in ("", self.repository.list_refs().get(PUSHED_PREFIX + name)):
            raise GitError(f"that name belongs to another user of {remote}. Push a new branch.")
        self.repository.run(
            *("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"),
            *(f"--force-with-lease={ref}:{current_commit}", "--", remote, f"{commit}:{ref}"),
        )
        self.repository.run("update-ref", PUSHED_PREFIX + name, commit)

    def _list_agent_refs(self, source: Path) -> dict[str, str]:
        try:
            refs = parse_refs(self._run_transport("ls-remote", source))
        except ValueError:
            raise GitError("a ref in the working copy has an invalid name.") from None
        return {ref: refs[ref] for ref in refs if ref == "HEAD" or ref.startswith(BRANCH_PREFIX)}

    def _run_transport(self, command: str, source: Path, *options: str, stdin: str = "") -> str:
        upload_pack = shlex.join([*self.sandbox_command, "git", "upload-pack"])
        return self.repository.run(
            *("-c", "fetch.fsckObjects=true", "-c", "protocol.version=2"),
            *("-c", "protocol.file.allow=always", command, f"--upload-pack={upload_pack}"),
            *options,
            self.repository.work_tree / source,
            stdin=stdin,
        )


@contextmanager
def serve_exports(exporter: BranchExporter, fifo_path: Path) -> Iterator[None]:
    """Run an export whenever a git hook opens `fifo_path`, and write it the error messages."""
    is_stopping, lock = threading.Event(), threading.Lock()

    def replace_fifo() -> None:
        new_path = fifo_path.with_suffix(".new")
        os.mkfifo(new_path)
        new_path.chmod(0o644)
        new_path.replace(fifo_path)

    def serve() -> None:
        while not is_stopping.is_set():
            with suppress(BrokenPipeError), fifo_path.open("wb") as fifo:
                with lock:
                    if is_stopping.is_set():
                        return
                    # A hook that starts during this export must wait for the next one.
                    replace_fifo()
                fifo.writelines(os.fsencode(f"loopsite: {line}\n") for line in exporter.export())

    replace_fifo()
    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        with lock:
            is_stopping.set()
            # A reader unblocks the thread's `open`.
            reader_fd = os.open(fifo_path, os.O_RDONLY | os.O_NONBLOCK)
        thread.join()
        os.close(reader_fd)
