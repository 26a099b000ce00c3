"""A runner's `services`: servers that start empty inside the sandbox and stop with it."""

import shutil
import socket
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from shlex import quote

from stories.checks import caches
from stories.checks.jobs import CheckError
from stories.checks.sandbox import Box, open_box
from stories.checks.text import decode, digest, excerpt


def provide_services(box: Box, names: Iterable[str], held: ExitStack) -> list[str]:
    """Configure `box` for each service in `names`, and return the commands that start them."""
    providers = {
        "postgres": lambda: _provide_postgres(box, held),
        "redis": lambda: _provide_redis(box),
    }
    return [providers[name]() for name in dict.fromkeys(names)]


def _provide_redis(box: Box) -> str:
    product = next((name for name in ("redis", "valkey") if shutil.which(f"{name}-server")), "")
    server, client = (shutil.which(f"{product}-{role}") for role in ("server", "cli"))
    if not (server and client):
        raise CheckError(
            'The runner\'s `services` has "redis", but redis-server and redis-cli are not on the '
            "server's PATH. Run `sudo apt-get install redis-server`."
        )
    # The name of the link is kept: one binary serves as several programs, selected by argv[0].
    server, client = (str(Path(p).resolve().with_name(Path(p).name)) for p in (server, client))
    box.expose_program(Path(server))
    (box.folder / "redis").mkdir()
    port = 6379 if box.confined else _free_port()
    box.env |= {
        "REDIS_HOST": "127.0.0.1",
        "REDIS_PORT": str(port),
        "REDIS_URL": f"redis://127.0.0.1:{port}/0",
    }
    data_directory = quote(box.path("redis"))
    options = f"--port {port} --bind 127.0.0.1 -::1 --save '' --dir {data_directory}"
    return _build_start_script(
        f"{quote(server)} {options}",
        readiness_probe=f"{quote(client)} -p {port} ping >/dev/null 2>&1",
        log_path=f"{data_directory}/log",
    )


def _build_start_script(command: str, *, readiness_probe: str, log_path: str) -> str:
    return (
        f"{command} >{log_path} 2>&1 &\n"
        f"until {readiness_probe}; do kill -0 $! || {{ cat {log_path}; exit 1; }}; sleep 0.02; done"
    )


def _provide_postgres(box: Box, held: ExitStack) -> str:
    programs = _programs()
    key = digest(programs, (programs / "initdb").stat().st_mtime)
    entry = held.enter_context(caches.using(box.workspace.root / "services" / key, box.stop))
    caches.build_once(entry, lambda _: _create_cluster(box, programs, entry), box.stop)
    shutil.copytree(entry / "data", box.folder / "postgres")
    _enter(box, programs)
    port = 5432 if box.confined else _free_port()
    box.env |= {
        "PGHOST": "127.0.0.1",
        "PGPORT": str(port),
        "PGUSER": "postgres",
        "PGDATABASE": "postgres",
        "DATABASE_URL": f"postgresql://postgres@127.0.0.1:{port}/postgres",
    }
    data = quote(box.path("postgres"))
    options = f"-p {port} -c unix_socket_directories= -c fsync=off -c shared_buffers=32MB"
    # Not pg_ctl: it leaves the process group, and looks only ten times a second.
    return _build_start_script(
        f"postgres -D {data} {options}", readiness_probe="pg_isready -q", log_path=f"{data}/log"
    )


def has_postgres() -> bool:
    return _initdb() is not None


def _initdb() -> str | Path | None:
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return shutil.which("initdb") or max(debian, key=lambda p: float(p.parts[4]), default=None)


def _programs() -> Path:
    if not (found := _initdb()):
        raise CheckError(
            "The runner has the service postgres, and the server has no PostgreSQL programs. "
            "Run `sudo apt-get install postgresql`."
        )
    return Path(found).resolve().parent


def _enter(box: Box, programs: Path) -> None:
    box.expose_program(programs / "initdb")
    box.expose(*(programs.parent / "share" / name for name in ("postgresql", "zoneinfo")))
    box.programs.append(str(programs))


def _create_cluster(parent: Box, programs: Path, entry: Path) -> None:
    with open_box(parent.workspace, parent.stop) as box:
        _enter(box, programs)
        data = box.mount(entry, "cluster", writable=True) + "/data"
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        done = box.run(["initdb", *options, "--wal-segsize=1", data])
    if not done.ok:
        raise CheckError(f"PostgreSQL's initdb failed: {excerpt(decode(done.output), 1000)}")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])
