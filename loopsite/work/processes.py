"""An agent's inputs, and its process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from loopsite import clients
from loopsite.work.sandbox.files import API_KEY_PATTERN

MCP_CONFIG_PLACEHOLDER = "{mcp_config}"
GRACE_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Invocation:
    command: Sequence[str]
    prompt: str
    story: Mapping[str, Any]
    site_url: str
    api_key: str
    repo_url: str
    protected_branches: Collection[str]

    def write_files(
        self, host_directory: Path, agent_directory: Path
    ) -> tuple[list[str], dict[str, str]]:
        """Write the input files, and return the command and environment that refer to them.

        The agent sees `host_directory` as `agent_directory`. The story's text goes into files
        only, never into an argument or a variable.
        """
        story_json = json.dumps(self.story, indent=2, ensure_ascii=False)
        contents = {
            "story.json": story_json,
            "prompt.md": f"{self.prompt}\n\nThe story:\n\n{story_json}\n",
            "mcp.json": clients.configuration("claude", clients.over_http(self.api_key)).text,
        }
        for name, content in contents.items():
            (host_directory / name).write_text(content, "utf-8")
        config_path = str(agent_directory / "mcp.json")
        command = [part.replace(MCP_CONFIG_PLACEHOLDER, config_path) for part in self.command]
        return command, _get_inherited_environment() | {
            "LOOPCTL_API_KEY": self.api_key,
            "LOOPCTL_SERVER": self.site_url,
            "LOOPSITE_URL": self.site_url,
            "LOOPSITE_STORY_ID": self.story["id"],
            "LOOPSITE_STORY_FILE": str(agent_directory / "story.json"),
        }


def _get_inherited_environment() -> dict[str, str]:
    """With any second key, or the server's settings, an agent could review its own work."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("LOOPSITE_", "LOOPCTL_", "DJANGO_SETTINGS_MODULE"))
        and not API_KEY_PATTERN.search(value)
    }


class AgentProcess:
    """A command in a process group of its own."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        stdin: IO[bytes],
        stdout: int,
        environment: Mapping[str, str],
        fds: Collection[int] = (),
    ) -> None:
        self.popen = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stdout,
            env=environment,
            pass_fds=fds,
            start_new_session=True,
        )

    def terminate(self) -> None:
        self._signal_group(signal.SIGTERM)

    def stop(self) -> None:
        """Send SIGTERM, and SIGKILL after at most GRACE_SECONDS."""
        try:
            self.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.popen.wait(GRACE_SECONDS)
        finally:
            self._signal_group(signal.SIGKILL)
            self.popen.wait()

    def _signal_group(self, signal_number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal_number)


@contextmanager
def start_unconfined(invocation: Invocation) -> Iterator[AgentProcess]:
    with tempfile.TemporaryDirectory(prefix="loopsite-work-") as directory_name:
        directory = Path(directory_name)
        command, environment = invocation.write_files(directory, directory)
        with (directory / "prompt.md").open("rb") as stdin:
            process = AgentProcess(
                command, stdin=stdin, stdout=sys.stderr.fileno(), environment=environment
            )
        try:
            yield process
        finally:
            process.stop()
