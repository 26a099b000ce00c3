"""No process imports a module from the directory in which it was started."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.host import clients, services, sites
from tests.host.processes import Host, Process
from tests.servers import MANAGE, free_port

pytestmark = sites.in_sqlite_pass

# Imported at start-up, imported on first use, and optional imports that are not installed.
MODULE_NAMES = ["tempfile", "django", "celery", "kombu", "mcp", "yaml", "stories", "brotli", "zstd"]
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


@pytest.fixture
def project_directory(tmp_path):
    """Each module in it creates `<name>.imported` when it is imported."""
    directory = tmp_path / "project"
    directory.mkdir()
    for name in MODULE_NAMES:
        (directory / f"{name}.py").write_text("open(__file__[:-2] + 'imported', 'w').close()\n")
    return directory


def list_imported_modules(directory):
    return sorted(path.stem for path in directory.glob("*.imported"))


def test_serve_and_its_children_ignore_the_working_directory(tmp_path, project_directory):
    host, port = Host(tmp_path / "home"), free_port()
    url = f"http://localhost:{port}"
    command = [*MANAGE, "serve", "--port", str(port), "--workers", "1"]
    process = Process(command, tmp_path / "serve.log", env=host.environment, cwd=project_directory)
    with services.running(process):
        process.wait_for(lambda: clients.health(url) == [])
        headers = clients.sign_up(host, [url]).headers
        response = clients.fetch("POST", f"{url}/mcp", json=INITIALIZE, headers=headers)

    assert list_imported_modules(project_directory) == []
    assert response.status == 200


@pytest.mark.parametrize(
    ("command", "python_path"),
    [(MANAGE, "."), ([sys.executable, "-m", "loopsite"], str(Path(MANAGE[1]).parent))],
    ids=["relative_python_path", "python_m"],
)
def test_run_mcp_ignores_the_working_directory(tmp_path, project_directory, command, python_path):
    result = subprocess.run(
        [*command, "run_mcp"],
        input=json.dumps(INITIALIZE) + "\n",
        env=Host(tmp_path / "home", PYTHONPATH=python_path).environment,
        cwd=project_directory,
        capture_output=True,
        text=True,
    )

    assert list_imported_modules(project_directory) == []
    assert "serverInfo" in result.stdout, result.stderr
