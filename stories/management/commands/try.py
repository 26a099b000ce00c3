import json
import os
import subprocess
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from stories.checks import bindings, caches, engine, remotes, revisions, runners
from stories.checks.jobs import CheckError, Job, Repository, UnknownRevision, Verdict, Workspace

EXIT_CODES = {"pass": 0, "fail": 1, "error": 2, "needs_review": 3}


class Command(BaseCommand):
    help = (
        "Runs the server's own checks on one commit of any repository, with no account and no "
        "server. Exits 0 on a pass, 1 on a failure, 2 on an error and 3 if a person must look."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("repo", metavar="REPO", help="A folder, or an address to fetch from.")
        for option, metavar, meaning in (
            ("--test", "PATH::NAME", "A test that must pass."),
            ("--command", "COMMAND", "A shell command that must exit 0."),
            ("--binding", "JSON", "Any other binding, as a story's criterion holds it."),
            ("--may-change-tests", "PATH", "A test file that the commit is meant to change."),
            ("--approve", "ID", "A finding to accept, as an operator would."),
        ):
            parser.add_argument(option, action="append", default=[], metavar=metavar, help=meaning)
        parser.add_argument("--commit", default="HEAD", help="What to check. Default: HEAD.")
        parser.add_argument(
            "--base", help="What to compare with. Default: where it left main, or its parent."
        )
        parser.add_argument("--runners", metavar="JSON", help="Runners, in place of detection.")
        parser.add_argument("--json", action="store_true", help="Print the verdict as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            job = self.job(options)
            verdict = engine.run(job)
        except (ValueError, CheckError, UnknownRevision) as error:
            raise CommandError(error, returncode=EXIT_CODES["error"]) from None
        status = status_of(verdict)
        if options["json"]:
            heading = {"status": status, "commit_sha": job.commit, "sandbox": settings.SANDBOX}
            self.stdout.write(json.dumps(heading | asdict(verdict), indent=2))
        else:
            self.show(job, verdict, status)
        caches.clean(job.workspace.root.parent, settings.CACHE_MEGABYTES * 2**20)
        if EXIT_CODES[status]:
            raise SystemExit(EXIT_CODES[status])

    def job(self, options: dict[str, Any]) -> Job:
        criteria = read_criteria(options)
        given = options["runners"] and runners.validate(read_json("--runners", options["runners"]))
        workspace = Workspace(
            root=settings.HOME / "try/workspace",
            sandbox="none" if settings.SANDBOX == "none" else "bubblewrap",
            hidden=[settings.HOME],
            toolchains=settings.TOOLCHAINS,
        )
        repository, revision = self.locate(options["repo"], options["commit"])
        commit = revisions.find(workspace, repository, revision)
        base: str | None
        if options["base"]:
            base = revisions.fork_point(workspace, repository, commit, options["base"])
        else:
            base = revisions.usual_base(workspace, repository, commit)
        if Path(repository.url).is_dir() and remotes.is_partial_source(repository):
            self.note("Downloading the files that the partial clone lacks")
            download_files(Path(repository.url), commit, base or commit)
        return Job(
            workspace=workspace,
            repository=repository,
            commit=commit,
            start_from=base,
            bindings=criteria,
            runners=given,
            may_change_tests=options["may_change_tests"],
            approved=frozenset(options["approve"]),
            on_progress=self.note,
        )

    def locate(self, repo: str, revision: str) -> tuple[Repository, str]:
        """Any folder of a checkout or a linked worktree stands for its repository."""
        folder = Path(repo).expanduser()
        if not folder.is_dir():
            if ":" not in repo:
                raise ValueError(f"There is no folder {repo}.")
            return Repository(
                url=repo, credential=os.environ.get("LOOPSITE_CREDENTIAL", "")
            ), revision
        if not (shared := git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir")):
            raise ValueError(f"{folder.resolve()} is not in a git repository.")
        if not (head := git(folder, "rev-parse", "--verify", "--quiet", "HEAD")):
            raise ValueError("The repository has no commit yet. Only committed work is checked.")
        if revision == "HEAD" and git(folder, "--no-optional-locks", "status", "--porcelain"):
            self.note("Uncommitted changes are left out")
        return Repository(url=shared), revision.replace("HEAD", head, revision.startswith("HEAD"))

    def note(self, step: str) -> None:
        self.stderr.write(f"{step}…", style_func=str)

    def show(self, job: Job, verdict: Verdict, status: str) -> None:
        for result in verdict.results:
            self.stdout.write(f"\n{self.label(result['status'])} {result['ac_id']}")
            self.stdout.write(indent(result["evidence"], "    "))
        for flag in verdict.flags:
            self.stdout.write(f"\n{self.label(flag['level'])} {flag['message']}")
            accept = "" if flag["level"] == "fail" else f"To accept it: --approve {flag['id']}"
            self.stdout.write(indent(f"{flag['lines']}\n{accept}".strip(), "    "))
        against = f"against {verdict.base[:12]}" if verdict.base else "with nothing to compare to"
        unconfined = ", without a sandbox" if settings.SANDBOX == "none" else ""
        self.stdout.write(f"\n{self.label(status)} {job.commit[:12]} {against}{unconfined}")

    def label(self, word: str) -> str:
        paint = {"pass": self.style.SUCCESS, "fail": self.style.ERROR}.get(word, self.style.WARNING)
        return paint(word.upper().replace("_", " "))


def read_criteria(options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    criteria = {}
    for test in options["test"]:
        path, _, name = test.partition("::")
        if not name:
            raise ValueError(
                "--test takes a file and a name, as in tests/test_cart.py::test_total."
            )
        criteria[test] = {"type": "test", "path": path, "test_name": name}
    criteria |= {run: {"type": "command", "run": run} for run in options["command"]}
    criteria |= {text: read_json("--binding", text) for text in options["binding"]}
    if not criteria:
        raise ValueError("Say what must hold, with --test PATH::NAME, --command or --binding.")
    criteria = {label: bindings.validate(raw) for label, raw in criteria.items()}
    if any(binding["type"] == "manual" for binding in criteria.values()):
        raise ValueError("Only a person can judge a manual binding. Leave it out.")
    return criteria


def read_json(option: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"{option} is not JSON: {error}.") from None


def status_of(verdict: Verdict) -> str:
    found = {r["status"] for r in verdict.results} | {flag["level"] for flag in verdict.flags}
    return "fail" if "fail" in found else "pass" if found == {"pass"} else "needs_review"


def download_files(partial_clone: Path, *commits: str) -> None:
    """Read all files of `commits` with the user's own git, which fetches them in one batch."""
    empty_tree = git(partial_clone, "hash-object", "-t", "tree", os.devnull)
    for commit in commits:
        git(partial_clone, "diff-tree", "-r", "--shortstat", empty_tree, commit)


def git(folder: Path, *args: str) -> str:
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, check=False)
    return os.fsdecode(done.stdout).strip() if done.returncode == 0 else ""
