"""Running a project's code in bubblewrap, where it sees the system's programs and little else."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from stories.checks import caches, network, processes
from stories.checks.jobs import CheckError, Workspace
from stories.checks.limits import Watchdog, require_room
from stories.checks.processes import MEGABYTE, Finished
from stories.checks.text import decode, excerpt

DRIVERS = Path(__file__).parent / "drivers"
MAX_REPORT_BYTES = 100 * MEGABYTE

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
# Named one by one: /etc also holds secrets, which a server that runs as root could read.
_ETC = re.compile(
    r"alternatives|ld\.so\..*|localtime|timezone|os-release|mime\.types|protocols|services"
    r"|fonts|ca-certificates|crypto-policies|java-.*|maven|python3.*|debian_version"
)
_TRUST = ("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust")
_RESOLVER = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/pki/tls/certs")
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
)
_IDENTITY = {
    "passwd": "sandbox:x:1000:1000::/sandbox/home:/bin/sh\n",
    "group": "sandbox:x:1000:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}


@dataclass
class Box:
    """One sandbox: a throw-away folder, and what else is put within its sight."""

    workspace: Workspace
    folder: Path
    stop: Event | None = None
    env: dict[str, str] = field(default_factory=dict)
    programs: list[str] = field(default_factory=list)
    online: bool = False
    _mounts: list[str] = field(default_factory=list)
    _exposed: list[Path] = field(default_factory=list)

    @property
    def confined(self) -> bool:
        return self.workspace.sandbox != "none"

    def path(self, name: str = "") -> str:
        """Where a file of the box's own folder is, as the code inside sees it."""
        return str(Path("/sandbox" if self.confined else self.folder, name))

    def driver(self, name: str) -> str:
        return str(Path("/sandbox/drivers" if self.confined else DRIVERS, name))

    def mount(self, source: Path, name: str, *, writable: bool = False) -> str:
        """Put a folder in the box, and answer where it is seen."""
        if not self.confined:
            return str(source)
        self._mounts += ["--bind" if writable else "--ro-bind", str(source), self.path(name)]
        return self.path(name)

    def locate(self, name: str) -> Path:
        """The host's path of `name` in the sandbox's directory, which may be a mount point."""
        if self.path(name) in self._mounts:
            return Path(self._mounts[self._mounts.index(self.path(name)) - 1])
        return self.folder / name

    def expose(self, *paths: Path) -> None:
        """Show the host's files at their own paths, read-only."""
        self._exposed += paths

    def expose_program(self, program: Path) -> None:
        """Show an interpreter and its libraries, which may be installed under a home folder."""
        prefix = program.resolve().parent.parent
        self.expose(program.resolve(), *(prefix / name for name in ("lib", "lib64", "include")))
        self.expose(prefix / "bin")

    def connect(self, settings: dict[str, str]) -> None:
        """Give it the network, with the host's settings for reaching package indexes."""
        self.online = True
        self.env |= settings
        self.expose(*network.files_named(settings), *map(Path, _RESOLVER))

    def run(self, argv: Sequence[str], *, cwd: str = "", seconds: float = 0) -> Finished:
        limits = self.workspace.limits
        with tempfile.TemporaryFile() as status:

            def reported(name: str) -> int:
                found = re.search(rf'"{name}": (\d+)', os.pread(status.fileno(), 4096, 0).decode())
                return int(found[1]) if found else -1

            if self.confined:
                argv = [*self._bubblewrap(status.fileno(), cwd), *self._rlimits(), *argv]
            done = processes.run(
                argv,
                env=self._environment(),
                cwd=self.folder / ("" if self.confined else cwd),
                seconds=seconds or limits.seconds,
                stop=self.stop,
                max_output=limits.output_mb * MEGABYTE,
                merge_errors=True,
                pass_fds=[status.fileno()] if self.confined else [],
                watch=Watchdog(limits, [self.folder.parent], lambda: reported("child-pid")),
            )
            require_room(self.folder)
            if self.confined and not done.exceeded and reported("exit-code") < 0:
                cause = excerpt(decode(done.output), 500)
                raise CheckError(problem() or f"The sandbox did not run to its end: {cause}")
        return done

    def read(self, name: str) -> bytes:
        """A file that the code inside wrote. It may have left a link or a pipe there instead."""
        path = self.folder / name
        with suppress(OSError):
            if path.resolve() == path and stat.S_ISREG(path.lstat().st_mode):
                with path.open("rb") as file:
                    return file.read(MAX_REPORT_BYTES)
        return b""

    def _environment(self) -> dict[str, str]:
        tools = [str(folder / "bin") for folder in self.workspace.toolchains]
        system = "/usr/local/bin:/usr/bin:/bin" if self.confined else os.environ.get("PATH", "")
        return {
            "PATH": ":".join([*self.programs, *tools, system]),
            "HOME": self.path("home"),
            "TMPDIR": "/tmp" if self.confined else str(self.folder.with_name("tmp")),
            "USER": "sandbox",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "CI": "true",
        } | self.env

    def _bubblewrap(self, status_fd: int, cwd: str) -> list[str]:
        if not (program := shutil.which("bwrap")):
            raise CheckError(problem())
        args = [program, *_ISOLATION, "--json-status-fd", str(status_fd)]
        args += ["--share-net"] if self.online else []
        args += ["--proc", "/proc", "--dev", "/dev"]
        args += ["--bind", str(self.folder.with_name("tmp")), "/tmp"]
        args += ["--bind", str(self.folder.with_name("shm")), "/dev/shm"]
        for name in _IDENTITY:
            args += ["--ro-bind", str(self.folder.with_name(name)), f"/etc/{name}"]
        args += _system_mounts([*self._exposed, *self.workspace.toolchains], self._secrets())
        args += ["--bind", str(self.folder), "/sandbox", "--ro-bind", str(DRIVERS), self.driver("")]
        args += [*self._mounts, "--remount-ro", "/dev", "--remount-ro", "/"]
        return [*args, "--chdir", self.path(cwd), "--"]

    def _secrets(self) -> list[Path]:
        source = Path(__file__).parents[2]
        return [path.resolve() for path in (self.workspace.root, source, *self.workspace.hidden)]

    def _rlimits(self) -> list[str]:
        limits = self.workspace.limits
        size = limits.disk_mb * MEGABYTE
        # Above the watchdog's bound, so that it is the watchdog that names the cause.
        return ["prlimit", "--core=0", f"--fsize={size}", f"--nproc={2 * limits.processes}", "--"]


@contextmanager
def open_box(workspace: Workspace, stop: Event | None = None) -> Iterator[Box]:
    with caches.scratch(workspace.root.resolve()) as folder:
        # What is mounted lies beside the box: inside, one step could leave a link for the next.
        for name in ("box", "box/home", "box/out", "tmp", "shm"):
            (folder / name).mkdir()
        for name, content in _IDENTITY.items():
            (folder / name).write_text(content)
        yield Box(workspace, folder / "box", stop)


def _system_mounts(extra: Sequence[Path], secrets: Sequence[Path]) -> list[str]:
    args, shown = [], []
    for folder in map(Path, _SYSTEM):
        if folder.is_symlink():
            args += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.is_dir():
            args += ["--ro-bind", str(folder), str(folder)]
            shown.append(folder)
    settings = [path for path in Path("/etc").iterdir() if _ETC.fullmatch(path.name)]
    wanted = [*settings, *map(Path, _TRUST), *extra]
    # Shallow paths first: a secret inside a shown folder is covered, a tool inside it is not.
    steps: Mapping[Path, bool] = dict.fromkeys(wanted, True) | dict.fromkeys(secrets, False)
    covered: list[Path] = []
    for path in sorted(steps, key=lambda path: len(path.parts)):
        around = [p for p in (*map(Path, _SYSTEM), *shown, *covered) if path.is_relative_to(p)]
        visible = bool(around) and max(around, key=lambda p: len(p.parts)) not in covered
        if steps[path] and not visible and os.access(path, os.F_OK):
            args += ["--ro-bind", str(path), str(path)]
            shown.append(path)
        elif not steps[path] and visible and path.is_dir():
            args += ["--tmpfs", str(path)]
            covered.append(path)
    return args + [arg for path in covered for arg in ("--remount-ro", str(path))]


def problem() -> str | None:
    """Why the sandbox does not work on this machine, and how to mend that."""
    unconfined = "LOOPSITE_SANDBOX=none runs project code unconfined, and every run then says so."
    if sys.platform != "linux":
        return f"The sandbox needs Linux. Run Loopsite in a Linux virtual machine. {unconfined}"
    if not (program := shutil.which("bwrap")):
        return (
            "The sandbox needs bubblewrap, which is not installed. "
            "Run `sudo apt-get install bubblewrap` (or `sudo dnf install bubblewrap`)."
        )
    argv = [program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev", *_system_mounts([], [])]
    done = processes.run([*argv, "prlimit", "--", "true"], env={"PATH": os.defpath}, seconds=20)
    if done.ok:
        return None
    cause = done.exceeded or excerpt(decode(done.errors), 300)
    return f"The sandbox cannot start ({cause}). {_remedy(program, cause)}"


def _remedy(program: str, cause: str) -> str:
    if "prlimit" in cause:
        return "Run `sudo apt-get install util-linux`."
    if Path("/.dockerenv").exists() or Path("/run/.containerenv").exists():
        return (
            "Docker's default profile forbids namespaces. Start the container with "
            "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
            "--security-opt systempaths=unconfined`."
        )
    if _kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        rule = f"abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}"
        return (
            f"Ubuntu's AppArmor restricts user namespaces. Allow them for bubblewrap: "
            f"`echo '{rule}' | sudo tee /etc/apparmor.d/bwrap "
            "&& sudo apparmor_parser -r /etc/apparmor.d/bwrap`."
        )
    if _kernel_setting("kernel/unprivileged_userns_clone") == "0":
        return "Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`."
    return "It needs user namespaces. Run `sudo sysctl -w user.max_user_namespaces=15000`."


def _kernel_setting(name: str) -> str:
    with suppress(OSError):
        return Path("/proc/sys", name).read_text().strip()
    return ""
