"""A sandbox's file system, and the bubblewrap command line that creates it."""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from loopsite.work.sandbox import files

LAUNCHER = Path(__file__).with_name("launcher.py")
# Read-only, for the story, the MCP configuration and git's hooks.
RUNTIME_DIRECTORY = Path("/run/loopsite")
SYSTEM_PATHS = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/etc/resolv.conf"),
    *("/opt", "/sys", "/nix/store", "/gnu/store"),
)
NAMESPACE_OPTIONS = (
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--die-with-parent", "--new-session"),
)
# The kernel lets user id 0 write /proc/sys without any capability, so the agent must not keep it.
# Bubblewrap covers parts of /proc for root, which would stop a nested sandbox from mounting its
# own, so /proc is mounted again.
DROP_ROOT_COMMAND = (
    *("unshare", "--mount-proc", "--"),
    *("setpriv", f"--reuid={files.NOBODY_ID}", f"--regid={files.NOBODY_ID}", "--clear-groups"),
    *("--inh-caps=-all", "--bounding-set=-all", "--"),
)


@dataclass(frozen=True)
class Mount:
    source: Path
    is_writable: bool = False


@dataclass
class FileSystem:
    """An empty, writable root directory, with selected host paths mounted read-only on it.

    Its files are stored under `directory`. Nothing in `hidden_directories` can be exposed.
    """

    directory: Path
    hidden_directories: Collection[Path]
    _exposed_paths: set[Path] = field(default_factory=set)
    _private_directories: set[Path] = field(default_factory=set)
    _symlinks: dict[Path, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.expose(map(Path, SYSTEM_PATHS))
        self._private_directories.update(self.hidden_directories)

    def expose(self, paths: Iterable[Path]) -> None:
        """Mount each of `paths` that exists read-only, at its own path."""
        for path in paths:
            if os.access(path, os.R_OK):
                real_path = self._resolve(path)
                is_data = real_path.is_dir() or real_path.is_file()
                if is_data and not files.is_inside(real_path, self.hidden_directories):
                    self._exposed_paths.add(real_path)

    def create_directory(self, path: Path) -> Path:
        """Create a private, writable directory at `path`, and return where the host stores it."""
        real_path = self._resolve(path)
        self._private_directories.add(real_path)
        host_path = self._get_host_path(real_path)
        host_path.mkdir(parents=True, exist_ok=True)
        return host_path

    def create_file(self, path: Path, content: bytes) -> Path:
        """Create a private file at `path`, and return where the host stores it."""
        host_path = self._get_host_path(self._resolve(path.parent) / path.name)
        host_path.parent.mkdir(parents=True, exist_ok=True)
        host_path.write_bytes(content)
        return host_path

    def has_mount_inside(self, directory: Path) -> bool:
        paths = (*self._exposed_paths, *self._private_directories, *self._symlinks)
        return any(path.is_relative_to(directory) for path in paths)

    def build_command(
        self, mounts: Mapping[Path, Mount], working_directory: Path, *options: str
    ) -> list[str]:
        """Return the prefix that runs a command in this file system, with `mounts` added."""
        root = self._get_host_path(Path("/"))
        root.mkdir(parents=True, exist_ok=True)
        self._get_host_path(working_directory).mkdir(parents=True, exist_ok=True)
        arguments = ["--bind", str(root), "/", *self._build_mount_arguments(mounts)]
        files.chown_to_agent(self.directory)
        return [
            *(sys.executable, "-I", "-S", str(LAUNCHER), shutil.which("bwrap") or "bwrap"),
            *NAMESPACE_OPTIONS,
            *(["--cap-add", "ALL"] if files.is_root() else ["--unshare-user"]),
            *arguments,
            *("--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm"),
            *("--chdir", str(working_directory), *options, "--"),
            *(DROP_ROOT_COMMAND if files.is_root() else ()),
        ]

    def _build_mount_arguments(self, added_mounts: Mapping[Path, Mount]) -> list[str]:
        mounts = {Path("/"): Mount(self._get_host_path(Path("/")), is_writable=True)}

        def find_mount_point(path: Path) -> Path:
            return next(parent for parent in (path, *path.parents) if parent in mounts)

        def is_exposed(path: Path) -> bool:
            return not mounts[find_mount_point(path)].is_writable

        def get_source(path: Path) -> Path:
            mount_point = find_mount_point(path)
            return mounts[mount_point].source / path.relative_to(mount_point)

        paths = {*self._exposed_paths, *self._private_directories, *added_mounts}
        for path in sorted(paths):
            if not is_exposed(path):
                # Bubblewrap would create the parents with mode 0700.
                self._get_host_path(path.parent).mkdir(parents=True, exist_ok=True)
            if path in added_mounts:
                mounts[path] = added_mounts[path]
            elif find_mount_point(path) in added_mounts:
                continue
            elif path not in self._private_directories:
                if not is_exposed(path):
                    mounts[path] = Mount(self.get_readable_source(path))
            elif is_exposed(path) and get_source(path).is_dir():
                mounts[path] = Mount(self._get_host_path(path), is_writable=True)
                mounts[path].source.mkdir(parents=True, exist_ok=True)
        # A read-only mount does not prevent `connect`.
        for path in list_bound_sockets():
            if is_exposed(path) and get_source(path) == path:
                mounts[path] = Mount(Path(os.devnull))
        for link, target in self._symlinks.items():
            host_path = self._get_host_path(link)
            if not is_exposed(link) and not host_path.exists(follow_symlinks=False):
                host_path.parent.mkdir(parents=True, exist_ok=True)
                host_path.symlink_to(target)
        del mounts[Path("/")]
        return [
            argument
            for path, mount in mounts.items()
            for argument in (
                "--bind" if mount.is_writable else "--ro-bind",
                str(mount.source),
                str(path),
            )
        ]

    def _get_host_path(self, real_path: Path) -> Path:
        return self.directory / "root" / real_path.relative_to("/")

    def get_readable_source(self, path: Path) -> Path:
        """Return `path`, or a copy of it if the agent runs as a user who may not read it."""
        if not files.is_root() or path.stat().st_mode & stat.S_IROTH:
            return path
        copy_path = self.directory / "copies" / path.relative_to("/")
        copy_path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            files.copy_tree(path, copy_path, self.hidden_directories)
        else:
            shutil.copy(path, copy_path)
        return copy_path

    def _resolve(self, path: Path) -> Path:
        """Return the real path of `path`, and record each symlink that leads to it."""
        real_path = Path("/")
        for part in path.absolute().parts[1:]:
            real_path = real_path.parent if part == ".." else real_path / part
            if real_path.is_symlink() and real_path.exists():
                target = self._symlinks[real_path] = real_path.readlink()
                real_path = self._resolve(real_path.parent / target)
        return real_path


def list_bound_sockets() -> set[Path]:
    lines = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
    addresses = {line.split(maxsplit=7)[-1] for line in lines}
    paths = {Path(address) for address in addresses if address.startswith("/")}
    return {path.resolve() for path in paths if path.is_socket()}
