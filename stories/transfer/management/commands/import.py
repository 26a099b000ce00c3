from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from loopsite.identity.selectors import tenant_named
from loopsite.management import terminal
from loopsite.management.base import DatabaseCommand
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role
from stories.management.options import select_project
from stories.transfer import importing, shapes, story_files
from stories.transfer.inputs import MAX_BYTES, Options


class Command(DatabaseCommand):
    help = "Imports a plan's JSON file, or folders of per-story files: all of it, or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--project", metavar="SLUG", help="needed if there are several")
        parser.add_argument("--tenant", metavar="SLUG", help="needed if there are several")
        for name, field in Options.model_fields.items():
            flag = f"--{name.replace('_', '-')}"
            parser.add_argument(flag, action="store_true", help=field.description)
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> str:
        # With an orchestrator's rights, since only a passkey speaks for an operator.
        actor = replace(Actor.host(tenant_named(options["tenant"]).id), role=Role.ORCHESTRATOR)
        project = select_project(actor, options["project"])
        try:
            document = story_files.read(_files(paths))
            chosen = Options.model_validate(options)
            summary = importing.import_plan(actor, project.id, document, chosen)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None
        except Refusal as refusal:
            raise CommandError("\n".join(map(terminal.one_line, _faults(refusal)))) from None
        if options["json"]:
            return terminal.as_json(summary)
        return "\n".join(map(terminal.one_line, _in_words(summary, project.slug)))


def _files(paths: list[Path]) -> list[tuple[str, bytes]]:
    found = dict.fromkeys(
        file
        for path in paths
        # Leaves out the hidden twins that macOS and editors put beside a file.
        for file in (sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path])
    )
    if not found:
        raise CommandError(f"There is no .json file in {paths[0]}.")
    if sum(file.stat().st_size for file in found) > MAX_BYTES:
        raise CommandError(f"That is over {MAX_BYTES // 2**20} MB. Import it in parts.")
    return [(str(file), file.read_bytes()) for file in found]


def _faults(refusal: Refusal) -> Iterator[str]:
    if refusal.code == "validation_failed" and refusal.details:
        for field, problems in refusal.details.items():
            yield from (f"{field}: {problem}." for problem in problems)
    else:
        yield refusal.message
    yield refusal.next_step


def _in_words(summary: shapes.Summary, project_slug: str) -> Iterator[str]:
    for change in summary.get("changes", ()):
        fields = f" ({', '.join(change['fields'])})" if change["fields"] else ""
        yield f"{change['change']} {change['kind']} {change['number']}: {change['title']}{fields}"
    yield f"Epics: {summary['epics_created']} created, {summary['epics_updated']} updated."
    yield f"Stories: {summary['stories_created']} created, {summary['stories_updated']} updated."
    yield f"Dependencies: {summary['dependencies_created']} created."
    yield from (f"Left out {skipped}." for skipped in summary["dependencies_skipped"])
    notes = {
        "With no binding, so an operator must sign them off": summary["stories_without_binding"],
        "Said to be done, for an operator to accept": summary["backfills_requested"],
        "Said to be done, but left pending with no repository": len(summary["backfills_skipped"]),
        "In the project and not in the plan, and kept": len(summary["stories_orphaned"]),
    }
    yield from (f"{note}: {count}." for note, count in notes.items() if count)
    if summary["preflight_requested"]:
        yield (
            "The server will check that each binding can run. See the project's page, or run "
            f"`loopsite preflight --project {project_slug}`."
        )
    if summary["dry_run"]:
        yield "That was a dry run. Nothing was changed."
