"""Real git repositories for the checks to examine."""

import os
import subprocess
from textwrap import dedent

from stories.checks import bindings, engine
from stories.checks.jobs import Job, Repository


class Link(str):
    """The target of a symbolic link, in place of a file's content."""


class Project:
    def __init__(self, path, workspace, *init_options):
        self.path, self.workspace = path, workspace
        self.repository = Repository(url=str(path))
        path.mkdir()
        self.git("init", "--quiet", "--initial-branch=main", *init_options)

    def git(self, *args):
        # Fixed dates and names: the same files make the same commit, whose results are shared.
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "Agent", f"GIT_{role}_EMAIL": "agent@example.test"}
            env[f"GIT_{role}_DATE"] = "2026-01-01T00:00:00Z"
        done = subprocess.run(
            ["git", *args], cwd=self.path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, message="Change"):
        """Write the files, remove those that are None, and answer the commit's id."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            if isinstance(content, Link):
                file.symlink_to(content)
            elif isinstance(content, bytes):
                file.write_bytes(content)
            elif content is not None:
                file.write_text(dedent(content))
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def job(self, commit, start_from, *criteria, **options):
        return Job(
            workspace=options.pop("workspace", self.workspace),
            repository=self.repository,
            commit=commit,
            start_from=start_from,
            bindings={f"AC-{n}": bindings.validate(raw) for n, raw in enumerate(criteria, 1)},
            **options,
        )

    def submit(self, base, change, *criteria, **options):
        """The verdict on a change made on a branch."""
        start_from = self.commit(base, "Base")
        self.git("checkout", "--quiet", "-B", "work")
        commit = self.commit(change)
        self.git("checkout", "--quiet", "main")
        return engine.run(self.job(commit, start_from, *criteria, **options))

    def check(self, files, *criteria, **options):
        """The results of the bindings alone."""
        return engine.run(self.job(self.commit(files), None, *criteria, **options)).results


def bound(path, name):
    return {"type": "test", "path": path, "test_name": name}


def command(run):
    return {"type": "command", "run": run}


def route(method_and_path):
    method, path = method_and_path.split()
    return {"type": "route", "method": method, "path": path}


def column(table, name):
    return {"type": "migration", "table": table, "column": name}


def findings(verdict):
    """What stands between a commit and being verified. Empty if nothing does."""
    found = {f"{flag['level']}:{flag['kind']}" for flag in verdict.flags}
    return found | {result["status"] for result in verdict.results} - {"pass"}


def statuses(results):
    return [result["status"] for result in results]
