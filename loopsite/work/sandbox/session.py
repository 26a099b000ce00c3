"""Setting up a sandbox for one agent, running the agent in it, and removing it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from loopsite.refusals import Refusal
from loopsite.work.processes import AgentProcess, Invocation
from loopsite.work.sandbox import files, toolchains, user_settings
from loopsite.work.sandbox.export import BranchExporter, serve_exports
from loopsite.work.sandbox.mounts import RUNTIME_DIRECTORY, FileSystem, Mount
from loopsite.work.sandbox.repository import GitError, Repository
from loopsite.work.sandbox.working_copy import EXPORT_FIFO, OBJECTS_DIRECTORY, WorkingCopy

CREDENTIAL_SYNC_SECONDS = 0.2
# Each names a socket or a directory that the sandbox does not have.
SESSION_VARIABLES = (
    *("DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "GPG_AGENT_INFO", "SSH_AGENT_PID", "SSH_AUTH_SOCK"),
    *("STY", "TMPDIR", "TMUX", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"),
)


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """What the sandboxes of one `work` process have in common."""

    directory: Path
    repository: Repository | None
    hidden_directories: Sequence[Path]
    exposed_paths: Sequence[Path]
    exports_commits: bool
    report_error: Callable[[str], None]

    @contextmanager
    def start(self, invocation: Invocation) -> Iterator[AgentProcess]:
        with ExitStack() as stack:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.directory)))
            runtime_directory = directory / "runtime"
            runtime_directory.mkdir()
            command, environment = invocation.write_files(runtime_directory, RUNTIME_DIRECTORY)
            file_system = self._create_file_system(directory / "agent", command)
            credential_files = user_settings.copy_settings(file_system, invocation.api_key, stack)
            mounts = {RUNTIME_DIRECTORY: Mount(runtime_directory)}
            if self.repository:
                working_copy = self._create_working_copy(self.repository, directory, invocation)
                mounts |= self._mount_working_copy(working_copy, file_system, runtime_directory)
                if self.exports_commits:
                    exporter = self._create_exporter(working_copy, mounts, invocation)
                    stack.callback(self._export_remaining_commits, exporter)
                    stack.enter_context(
                        serve_exports(exporter, runtime_directory / EXPORT_FIFO.name)
                    )
            files.chown_to_agent(runtime_directory)
            mounts = self._mount_caches(file_system, mounts) | mounts
            stack.enter_context(_synchronize_credentials(credential_files))
            status_file = stack.enter_context(tempfile.TemporaryFile())
            prefix = file_system.build_command(
                mounts, Path.cwd(), "--json-status-fd", str(status_file.fileno())
            )
            process = SandboxedProcess(
                [*prefix, *command],
                stdin=stack.enter_context((runtime_directory / "prompt.md").open("rb")),
                stdout=stack.enter_context(_relay_output()),
                environment={n: environment[n] for n in environment.keys() - SESSION_VARIABLES},
                status_file=status_file,
            )
            stack.callback(process.stop)
            yield process

    def _create_file_system(self, directory: Path, command: Sequence[str]) -> FileSystem:
        file_system = FileSystem(directory, self.hidden_directories)
        # The last of these holds the sandboxes of other `work` processes.
        for path in (Path("/tmp"), Path("/var/tmp"), self.directory.parent):
            file_system.create_directory(path)
        programs = [Path(shutil.which(command[0]) or command[0]).absolute()]
        if self.repository:
            programs += self.repository.work_tree.glob("*/bin/python")
        file_system.expose([*self.exposed_paths, *toolchains.find_toolchain_paths(programs)])
        values = {value for argument in command for value in (argument, argument.split("=")[-1])}
        file_system.expose(Path(value) for value in values if os.path.isfile(value))  # noqa: PTH113
        return file_system

    def _create_working_copy(
        self, repository: Repository, directory: Path, invocation: Invocation
    ) -> WorkingCopy:
        if remote := repository.find_project_remote(invocation.repo_url):
            try:
                repository.run("fetch", "--quiet", "--no-write-fetch-head", "--", remote)
            except GitError as error:
                self.report_error(f"The agent gets the last fetched state of {remote}: {error}")
        working_copy = WorkingCopy(repository, directory / "working-copy", remote)
        working_copy.create([*self.hidden_directories, self.directory.parent], invocation.api_key)
        return working_copy

    def _mount_working_copy(
        self, working_copy: WorkingCopy, file_system: FileSystem, runtime_directory: Path
    ) -> dict[Path, Mount]:
        repository = working_copy.repository
        file_system.expose(working_copy.list_host_dependencies())
        working_copy.write_hooks(runtime_directory / "hooks")
        (runtime_directory / OBJECTS_DIRECTORY.name).mkdir()
        objects_directory = file_system.get_readable_source(repository.common_directory / "objects")
        return {
            repository.work_tree: Mount(working_copy.directory, is_writable=True),
            OBJECTS_DIRECTORY: Mount(objects_directory),
        }

    def _create_exporter(
        self, working_copy: WorkingCopy, mounts: Mapping[Path, Mount], invocation: Invocation
    ) -> BranchExporter:
        file_system = FileSystem(
            working_copy.directory.with_name("export"), self.hidden_directories
        )
        file_system.expose(toolchains.find_toolchain_paths([]))
        file_system.expose(working_copy.list_host_dependencies())
        options = ["--unshare-net", "--remount-ro", "/", "--clearenv"]
        options += ["--setenv", "PATH", os.pathsep.join(os.get_exec_path())]
        options += ["--setenv", "GIT_PROTOCOL", "version=2"]
        command = file_system.build_command(mounts, Path("/"), *options)
        return BranchExporter(working_copy, command, invocation.protected_branches)

    def _export_remaining_commits(self, exporter: BranchExporter) -> None:
        """Export the commits of a tool that runs no git hooks."""
        for message in exporter.export():
            self.report_error(message)

    def _mount_caches(
        self, file_system: FileSystem, other_mounts: Mapping[Path, Mount]
    ) -> dict[Path, Mount]:
        mounts = {}
        for name in toolchains.CACHE_DIRECTORIES:
            path, source = (Path.home() / name).resolve(), self.directory / "caches" / name
            # An earlier agent could have left a symlink at a mount point inside the cache.
            if file_system.has_mount_inside(path) or any(
                other.is_relative_to(path) for other in other_mounts
            ):
                continue
            if not source.exists():
                source.mkdir(parents=True)
                files.chown_to_agent(source)
            mounts[path] = Mount(source, is_writable=True)
        return mounts


class SandboxedProcess(AgentProcess):
    """Bubblewrap, whose exit ends every process in the sandbox."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        stdin: IO[bytes],
        stdout: int,
        environment: Mapping[str, str],
        status_file: IO[bytes],
    ) -> None:
        self._status_fd = status_file.fileno()
        super().__init__(
            command, stdin=stdin, stdout=stdout, environment=environment, fds=[self._status_fd]
        )

    def terminate(self) -> None:
        """Signal the agent's process group. Signalling bubblewrap would kill the agent at once."""
        if self.popen.poll() is None:
            with suppress(ValueError, ProcessLookupError):
                status = os.pread(self._status_fd, 4096, 0).split(b"\n")[0]
                os.killpg(json.loads(status)["child-pid"], signal.SIGTERM)


@contextmanager
def _relay_output() -> Iterator[int]:
    """Yield a pipe to stderr, so that the agent holds no descriptor of a terminal or a log file.

    On exit, wait for the end of the pipe, which follows the exit of the sandbox's processes.
    """
    read_fd, write_fd = os.pipe()
    if files.is_root():
        os.fchown(write_fd, files.NOBODY_ID, files.NOBODY_ID)

    def relay() -> None:
        while chunk := os.read(read_fd, 2**16):
            with suppress(OSError):
                sys.stderr.buffer.write(chunk)
                sys.stderr.buffer.flush()

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield write_fd
    finally:
        os.close(write_fd)
        thread.join()
        os.close(read_fd)


@contextmanager
def _synchronize_credentials(
    credential_files: Sequence[user_settings.CredentialFile],
) -> Iterator[None]:
    stop_event = threading.Event()

    def synchronize() -> None:
        is_stopping = False
        while not is_stopping:
            is_stopping = stop_event.wait(CREDENTIAL_SYNC_SECONDS)
            for credential_file in credential_files:
                credential_file.synchronize()

    thread = threading.Thread(target=synchronize, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop_event.set()
        thread.join()


@contextmanager
def open_sandbox(
    *,
    data_directory: Path,
    exposed_paths: Sequence[Path],
    exports_commits: bool,
    report_error: Callable[[str], None],
) -> Iterator[Sandbox]:
    """Raise `sandbox_unavailable` unless a sandbox can start in the current directory."""
    # /tmp is often in memory, and a working copy can be large.
    parent_directory = Path(os.environ.get("TMPDIR") or "/var/tmp").resolve()
    with ExitStack() as stack:
        try:
            repository = Repository.discover(Path.cwd())
            directory = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="loopsite-work-", dir=parent_directory)
            )
        except OSError as error:
            raise _build_error(str(error), "Correct that, or start in another directory.") from None
        if repository and Path.home().resolve().is_relative_to(repository.work_tree):
            cause = f"the work tree {repository.work_tree} holds the home directory"
            raise _build_error(cause, "Start `work` in the project's repository.")
        hidden_directories = [data_directory, Path(directory)]
        _require_bubblewrap(FileSystem(Path(directory, "probe"), hidden_directories))
        yield Sandbox(
            directory=Path(directory),
            repository=repository,
            hidden_directories=hidden_directories,
            exposed_paths=exposed_paths,
            exports_commits=exports_commits,
            report_error=report_error,
        )


def _require_bubblewrap(file_system: FileSystem) -> None:
    if not shutil.which("bwrap"):
        raise _build_error("bwrap is not on PATH", "On Linux, install the bubblewrap package.")
    file_system.expose(toolchains.find_toolchain_paths([]))
    command = [*file_system.build_command({}, Path("/")), "true"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise _build_error(result.stderr.strip(), "Run `loopsite doctor` for the fix.")


def _build_error(cause: str, next_step: str) -> Refusal:
    return Refusal(
        500,
        "sandbox_unavailable",
        f"The agent sandbox cannot start: {cause}.",
        f"{next_step} LOOPSITE_SANDBOX=none starts agents unconfined.",
    )
