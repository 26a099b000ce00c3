"""Giving an agent copies of the user's settings, and keeping its client's sign-in current."""

import json
import os
import stat
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from platformdirs import user_config_path, user_data_path

from loopsite.work.sandbox import files
from loopsite.work.sandbox.mounts import FileSystem

MAX_CREDENTIAL_BYTES = 2**20
# Relative to the home directory.
SETTINGS_FILES = (
    *(".claude.json", ".condarc", ".config/go/env", ".config/pip/pip.conf", ".config/pnpm/rc"),
    *(".config/uv/uv.toml", ".gitconfig", ".gradle/gradle.properties", ".m2/settings.xml"),
    *(".m2/toolchains.xml", ".npmrc", ".pip/pip.conf", ".tool-versions", ".yarnrc", ".yarnrc.yml"),
    *(".config/git/attributes", ".config/git/config", ".config/git/ignore"),
    ".config/mise/config.toml",
)
# In a client's directory. Its other subdirectories hold transcripts and backups, and so keys.
EXTENSION_DIRECTORIES = ("agents", "commands", "hooks", "plugins", "prompts", "rules", "skills")
CLIENT_SETTINGS_SUFFIXES = (".json", ".jsonc", ".md", ".py", ".sh", ".toml")


def get_client_directories() -> dict[Path, str]:
    """Map each client's directory to the name of its credential file, if it has one."""
    home = Path.home()
    return {
        Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude"): ".credentials.json",
        Path(os.environ.get("CODEX_HOME") or home / ".codex"): "auth.json",
        home / ".cursor": "",
        user_config_path("cursor"): "auth.json",
        home / ".gemini": "oauth_creds.json",
        user_config_path("opencode"): "",
        user_data_path("opencode"): "auth.json",
    }


@dataclass
class CredentialFile:
    """The user's credential file and the agent's copy of it.

    A refresh token works once, so a refresh on either side must reach the other. A bind mount
    would not do: clients replace the file by renaming. The agent controls the paths in its file
    system, so the copy is accessed through a directory descriptor, without following symlinks.
    """

    user_path: Path
    sandbox_directory_fd: int
    synced_content: bytes

    def synchronize(self) -> None:
        with suppress(OSError, ValueError, RecursionError):
            if (content := self.user_path.read_bytes()) != self.synced_content:
                json.loads(content)
                _replace_file(self.sandbox_directory_fd, self.user_path.name, content)
            elif (content := self._read_copy()) != self.synced_content:
                if not json.loads(content).keys() >= json.loads(self.synced_content).keys():
                    return
                real_path = self.user_path.resolve()
                directory_fd = os.open(real_path.parent, os.O_DIRECTORY)
                try:
                    _replace_file(directory_fd, real_path.name, content)
                finally:
                    os.close(directory_fd)
            self.synced_content = content

    def _read_copy(self) -> bytes:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        file_fd = os.open(self.user_path.name, flags, dir_fd=self.sandbox_directory_fd)
        try:
            is_regular = stat.S_ISREG(os.fstat(file_fd).st_mode)
            content = os.read(file_fd, MAX_CREDENTIAL_BYTES) if is_regular else b""
        finally:
            os.close(file_fd)
        return content if isinstance(json.loads(content), dict) else self.synced_content


def _replace_file(directory_fd: int, name: str, content: bytes) -> None:
    """Atomically write a file of mode 0600 that has the same owner as its directory."""
    temporary_name = f"{name}.{uuid4().hex}"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with os.fdopen(os.open(temporary_name, flags, 0o600, dir_fd=directory_fd), "wb") as file:
        file.write(content)
        os.fchown(file.fileno(), os.fstat(directory_fd).st_uid, -1)
    os.replace(temporary_name, name, src_dir_fd=directory_fd, dst_dir_fd=directory_fd)


def copy_settings(file_system: FileSystem, api_key: str, stack: ExitStack) -> list[CredentialFile]:
    """Copy the settings with `api_key` in place of other keys. `stack` closes the descriptors."""
    home = Path.home()
    cargo_home = Path(os.environ.get("CARGO_HOME") or home / ".cargo")
    file_system.create_directory(home)
    file_system.create_directory(cargo_home)
    paths = [*(home / name for name in SETTINGS_FILES), cargo_home / "config.toml"]
    credential_files = []
    for directory, credential_name in get_client_directories().items():
        if not directory.is_dir():
            continue
        host_directory = file_system.create_directory(directory)
        file_system.expose(directory / name for name in EXTENSION_DIRECTORIES)
        paths += [path for path in directory.iterdir() if path.suffix in CLIENT_SETTINGS_SUFFIXES]
        if (user_path := directory / credential_name).is_file():
            directory_fd = os.open(host_directory, os.O_DIRECTORY)
            stack.callback(os.close, directory_fd)
            content = user_path.read_bytes()
            _replace_file(directory_fd, credential_name, content)
            credential_files.append(CredentialFile(user_path, directory_fd, content))
            paths.remove(user_path)
    for path in paths:
        if path.is_file() and os.access(path, os.R_OK):
            content = files.replace_api_keys(path.read_bytes(), api_key)
            file_system.create_file(path, content).chmod(stat.S_IMODE(path.stat().st_mode))
    return credential_files
