"""Installs a release's stored data, using only commands and HTTP so that modules may move."""

import json
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from tests import databases
from tests.host.clients import Client
from tests.host.processes import Host
from tests.repos import GIT_ENVIRONMENT

STORED_REPOSITORY_PATH = "/srv/git/shop"
FAR_FUTURE = "2999-01-01 00:00:00"


class Release:
    def __init__(self, directory):
        self.directory = directory
        self.manifest = json.loads((directory / "manifest.json").read_text())
        self.stories = self.manifest["stories"]
        self.projects = self.manifest["projects"]


RELEASES = [Release(path) for path in sorted((Path(__file__).parent / "releases").glob("*/"))]


class Installation:
    def __init__(self, release, directory):
        self.release, self.directory = release, directory
        self.host = Host(directory / "home", **databases.create())
        self.repository_path = directory / "shop"
        self.url = None
        self.is_restored = False
        # Written after the upgrade, and before a server can change any row.
        self.upgraded_backup_path = directory / "upgraded.zip"
        self.original_backup_path = directory / "original.zip"
        self._clone_repository()
        self._copy_backup()

    def migrate_data_directory(self):
        with tarfile.open(self.release.directory / "data_directory.tar.xz") as archive:
            archive.extractall(self.host.home)
        database_path = self.host.home / "loopsite.sqlite3"
        with closing(sqlite3.connect(database_path, autocommit=True)) as database:
            for column in ("repo_url", "proposed_repo_url"):
                database.execute(
                    f"UPDATE stories_project SET {column} = ? WHERE {column} = ?",
                    [str(self.repository_path), STORED_REPOSITORY_PATH],
                )
            database.execute("UPDATE identity_ticket SET expires_at = ?", [FAR_FUTURE])
            database.execute("UPDATE django_session SET expire_date = ?", [FAR_FUTURE])
        self.host.run("move_to_postgresql" if databases.POSTGRES_URL else "migrate")
        self.host.run("backup", self.upgraded_backup_path)

    def restore_backup(self):
        self.host.run("restore", self.original_backup_path)
        self.host.run("backup", self.upgraded_backup_path)
        self.is_restored = True

    def get_client(self, key_name):
        return Client([self.url], self.release.manifest["keys"][key_name])

    def run_git(self, *arguments):
        command = ["git", "-C", self.repository_path, *arguments]
        environment = self.host.environment | GIT_ENVIRONMENT
        return subprocess.check_output(command, env=environment, text=True).strip()

    def _clone_repository(self):
        self.repository_path.mkdir()
        bundle_path = self.release.directory / "repository.bundle"
        self.run_git("init", "--quiet", "--initial-branch=unborn")
        self.run_git("fetch", "--quiet", bundle_path, "refs/heads/*:refs/heads/*")
        self.run_git("switch", "--quiet", "main")

    def _copy_backup(self):
        with (
            ZipFile(self.release.directory / "backup.zip") as source,
            ZipFile(self.original_backup_path, "w") as target,
        ):
            for name in source.namelist():
                content = source.read(name)
                if name == "tables/stories_project.jsonl":
                    content = content.replace(
                        STORED_REPOSITORY_PATH.encode(), bytes(self.repository_path)
                    )
                target.writestr(name, content)


def read_backup_tables(path):
    """Returns `{table name: [row as a dict]}`."""
    tables = {}
    with ZipFile(path) as backup:
        for name in backup.namelist():
            if name.startswith("tables/"):
                columns, *rows = map(json.loads, backup.read(name).splitlines())
                tables[Path(name).stem] = [dict(zip(columns, row, strict=True)) for row in rows]
    return tables
