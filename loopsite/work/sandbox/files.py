"""Copying the user's files into a sandbox's private directories."""

import os
import re
import shutil
import stat
from collections.abc import Collection
from pathlib import Path

API_KEY_PATTERN = re.compile(r"\blc_[\w-]{30,}")
NOBODY_ID = 65534


def is_root() -> bool:
    return os.geteuid() == 0


def is_inside(path: Path, directories: Collection[Path]) -> bool:
    return any(path.is_relative_to(directory) for directory in directories)


def replace_api_keys(content: bytes, api_key: str) -> bytes:
    """Replace every Loopsite key in `content` with `api_key`."""
    return re.sub(API_KEY_PATTERN.pattern.encode(), api_key.encode(), content)


def copy_tree(source: Path, destination: Path, excluded_paths: Collection[Path]) -> None:
    """Copy directories, symlinks and readable regular files, except `excluded_paths`."""
    excluded_names = set(map(str, excluded_paths))

    def is_copied(path: str) -> bool:
        if path in excluded_names:
            return False
        file_type = stat.S_IFMT(os.lstat(path).st_mode)
        is_data = file_type in (stat.S_IFDIR, stat.S_IFREG)
        return file_type == stat.S_IFLNK or (is_data and os.access(path, os.R_OK))

    def list_ignored(directory: str, names: list[str]) -> list[str]:
        return [name for name in names if not is_copied(f"{directory}/{name}")]

    shutil.copytree(source, destination, symlinks=True, ignore=list_ignored, dirs_exist_ok=True)


def chown_to_agent(directory: Path) -> None:
    """Make the agent's user own `directory`. Call it only before an agent has had access to it."""
    if not is_root():
        return
    os.lchown(directory, NOBODY_ID, NOBODY_ID)
    for parent, directory_names, file_names in directory.walk():
        for name in (*directory_names, *file_names):
            os.lchown(parent / name, NOBODY_ID, NOBODY_ID)
