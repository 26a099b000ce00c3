from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.core.management import CommandError

from loopsite.identity.selectors import tenant_named
from loopsite.management import terminal
from loopsite.management.base import DatabaseCommand
from loopsite.tenants.actors import Actor, Role
from stories.management.options import select_project
from stories.trials import execution, services, shapes
from stories.trials.models import Trial

MAX_EVIDENCE_LINES = 8


class Command(DatabaseCommand):
    help = "Runs every binding at the target branch's head, and reports which cannot run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", metavar="SLUG", help="needed if there are several")
        parser.add_argument("--tenant", metavar="SLUG", help="needed if there are several")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        actor = replace(Actor.host(tenant_named(options["tenant"]).id), role=Role.ORCHESTRATOR)
        project = select_project(actor, options["project"])
        trial_id = services.request_preflight(actor, project.id, enqueue=False).id
        execution.execute_preflight(trial_id, self._print_progress)
        finished_statuses = [Trial.Status.DONE, Trial.Status.ERROR]
        trial = Trial.objects.filter(id=trial_id, status__in=finished_statuses).first()
        if trial is None:
            raise CommandError(
                "A newer preflight replaced this one. See the project's page, or run it again."
            )
        preflight = shapes.serialize_preflight(trial)
        if options["json"]:
            self.stdout.write(terminal.as_json(preflight))
        elif trial.status == Trial.Status.DONE:
            self.stdout.write("\n".join(_format_preflight(project.slug, preflight)))
        if trial.status == Trial.Status.ERROR:
            raise CommandError("\n".join(map(terminal.one_line, trial.outcome.splitlines())))
        if not preflight["can_run"]:
            raise CommandError("A suite or a binding cannot run. Apply the fixes and run it again.")

    def _print_progress(self, message: str) -> None:
        self.stderr.write(terminal.one_line(message), style_func=str)


def _format_preflight(slug: str, preflight: shapes.Preflight) -> Iterator[str]:
    yield f"{slug} at {preflight['commit_sha']:.12}"
    if not preflight["suites"]:
        yield preflight["summary"]
    for suite in preflight["suites"]:
        yield terminal.one_line(f"{suite['runner']}: {suite['summary']}.")
        yield from _format_details(suite["evidence"], suite["fix"])
    yield ""
    # In reverse order of urgency, so that the terminal ends on what needs a fix.
    for status, label in reversed(shapes.STATUS_LABELS.items()):
        for result in (one for one in preflight["results"] if one["status"] == status):
            name = f"{result['story_number']} {result['ac_id']} {result['binding']}"
            yield f"{label:18} {terminal.one_line(name)}"
            evidence = result["evidence"] if status == "cannot_run" else ""
            yield from _format_details(evidence, result["fix"])
    if preflight["results"]:
        yield f"\nBindings: {shapes.describe_counts(preflight)}."
    else:
        yield "No unverified story has a binding that the server can run."


def _format_details(evidence: str, fix: str) -> Iterator[str]:
    lines = [line for line in evidence.splitlines() if line.strip()]
    if len(lines) > MAX_EVIDENCE_LINES:
        lines = [lines[0], "…", *lines[2 - MAX_EVIDENCE_LINES :]]
    lines += [f"Fix: {line}" for line in fix.splitlines()]
    yield from (f"    {terminal.one_line(line)}" for line in lines)
