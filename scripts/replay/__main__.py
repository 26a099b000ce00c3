"""Replays recent commits as stories, and compares each verdict with the project's own commands."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scripts.replay.projects import Project, load_projects
from scripts.replay.reference import run_references
from scripts.replay.report import format_report, list_judged
from scripts.replay.verdicts import run_verdicts

PHASES = ("reference", "loopsite", "report")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scripts/benchmark replay", description=__doc__)
    add = parser.add_argument
    add("source", help="a repository's path or URL, or a .toml file of projects")
    add("names", nargs="*", help="the projects of the .toml file to replay (default: all)")
    add("--install", help="the repository's own install command, run with the network")
    add("--test", help="its own test command, run without the network")
    add("--commits", type=int, help="how many recent commits to replay (default: 10)")
    add("--state", type=Path, required=True, help="the directory for clones and results")
    add("--only", choices=PHASES, help="run one phase, on the stored results of the earlier ones")
    add("--label", default="default", help="the name that the verdicts are stored under")
    add(
        "--retry",
        action="store_true",
        help="repeat failed references, disagreements and operator cases",
    )
    add("--with-runners", action="store_true", help="use a project's `runners`, not detection")
    return parser


def select_projects(options: argparse.Namespace) -> list[Project]:
    state_directory = options.state.resolve()
    if options.source.endswith(".toml"):
        projects = load_projects(Path(options.source), state_directory)
    elif options.install and options.test:
        source = Path(options.source)
        repository = str(source.resolve()) if source.is_dir() else options.source
        project = Project(
            name=re.sub(r"\W+", "-", repository).strip("-")[-60:],
            state_directory=state_directory,
            repository=repository,
            install=options.install,
            test=options.test,
        )
        projects = [project]
    else:
        raise ValueError("A repository needs --install and --test.")
    by_name = {p.name: replace(p, commits=options.commits or p.commits) for p in projects}
    if unknown := set(options.names) - by_name.keys():
        raise ValueError(f"{options.source} has no project {', '.join(sorted(unknown))}.")
    return [by_name[name] for name in options.names or by_name]


def print_progress(project: Project, lines: Iterable[str]) -> bool:
    """Print `lines` as they are produced. False if git failed, which ends only this project."""
    try:
        for line in lines:
            print(f"{project.name}: {line}", file=sys.stderr, flush=True)
    except subprocess.CalledProcessError as error:
        print(f"{project.name}: {error}\n{error.stderr.decode(errors='replace')}", file=sys.stderr)
        return False
    return True


def main(arguments: list[str]) -> int:
    """Return 0 if every verdict agrees, 1 after a disagreement and 2 after an error."""
    parser = build_parser()
    options = parser.parse_intermixed_args(arguments)
    try:
        projects = select_projects(options)
    except (OSError, TypeError, ValueError) as error:
        parser.error(str(error))
    label = options.label + ("-with-runners" if options.with_runners else "")
    is_complete = True
    for project in projects:
        if options.only in (None, "reference"):
            is_complete &= print_progress(project, run_references(project, retry=options.retry))
        if options.only in (None, "loopsite"):
            lines = run_verdicts(
                project, label, retry=options.retry, with_runners=options.with_runners
            )
            is_complete &= print_progress(project, lines)
    for text in format_report(projects, label):
        print(text)
    judged = (pair for project in projects for pair in list_judged(project, label))
    return int(not all(case.agrees_with(v) for case, v in judged)) if is_complete else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
