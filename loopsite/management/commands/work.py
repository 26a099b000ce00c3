import os
import shutil
import signal
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections
from django.utils import timezone

from loopsite import links
from loopsite.database import schema
from loopsite.management import host_keys, terminal
from loopsite.management.options import positive
from loopsite.tenants.actors import Role
from loopsite.work import processes
from loopsite.work.agents import AgentStarter
from loopsite.work.sandbox.session import open_sandbox
from loopsite.work.shift import Bounds, Shift
from loopsite.work.site import Site

MOST_MINUTES = 30 * 24 * 60
# Time in which to give the last story back.
KEY_OUTLIVES_BY = timedelta(minutes=10)

STOPS = {
    "nothing_left": "nothing is left that an agent can do",
    "stories": "it has done as many as --stories allows",
    "minutes": "its --minutes are over",
    "wait": "no work came within --wait",
    "failures": "the command kept failing",
    "interrupted": "it was told to stop",
}
EXIT_CODES = {"failures": 1, "interrupted": 130}


def amount(text: str) -> float:
    if not 0 <= float(text) <= MOST_MINUTES:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to {MOST_MINUTES}")
    return float(text)


def parse_existing_path(text: str) -> Path:
    if not os.access(text, os.R_OK):
        raise ArgumentTypeError(f"{text!r} is not a readable file or directory")
    if Path(text).resolve().is_relative_to(settings.HOME):
        raise ArgumentTypeError(f"{text!r} is in the data directory, which no agent may read")
    return Path(text)


class Command(BaseCommand):
    help = (
        "Starts a coding agent afresh for each piece of one role's work, in a sandbox with a "
        "private copy of the current git work tree. The command gets a prompt "
        "on stdin and the role's key in LOOPCTL_API_KEY. In its arguments, {mcp_config} becomes "
        "the path of an MCP configuration. Example: loopsite work --role agent -- claude -p "
        "--strict-mcp-config --mcp-config {mcp_config}"
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("command", nargs="+", metavar="COMMAND", help="with its arguments, after --")
        add("--role", required=True, choices=host_keys.ROLES)
        add("--project", default="", metavar="SLUG", help="needed if there are several")
        add("--tenant", metavar="SLUG", help="needed if there are several, and no key is given")
        add("--stories", type=positive, metavar="N", help="stop after this many")
        add("--minutes", type=amount, default=600, metavar="M", help="stop after (%(default)s)")
        add(
            "--wait",
            dest="wait_minutes",
            type=amount,
            metavar="M",
            help="stop after M idle minutes",
        )
        add(
            "--timeout",
            dest="piece_minutes",
            type=amount,
            default=90,
            metavar="M",
            help="minutes for one piece (%(default)s)",
        )
        add("--attempts", type=positive, default=6, metavar="N", help="at one story (%(default)s)")
        add(
            "--pause",
            dest="pause_seconds",
            type=amount,
            default=5,
            metavar="S",
            help="seconds after a failure, tripled for each in a row (%(default)s)",
        )
        add(
            "--expose",
            dest="exposed_paths",
            type=parse_existing_path,
            action="append",
            default=[],
            metavar="PATH",
            help="mount this path read-only in the agent's sandbox (repeatable)",
        )
        add("--json", action="store_true", help="print the closing summary as JSON")

    def handle(self, *args: Any, command: list[str], role: str, **options: Any) -> None:
        if not shutil.which(command[0]):
            raise CommandError(f"There is no program {command[0]!r}. Install it, or give its path.")
        bounds = Bounds(**{field.name: options[field.name] for field in fields(Bounds)})
        _stop_on_signals()

        def report(line: str) -> None:
            self.say(f"{role}: {line}")

        with (
            _open_agent_starter(role, options["exposed_paths"], report) as start_agent,
            _key(options["tenant"], role, bounds) as raw_key,
        ):
            shift = Shift(
                site=Site(links.site_url(), raw_key),
                role=role,
                project=options["project"],
                command=command,
                start_agent=start_agent,
                bounds=bounds,
                say=report,
            )
            try:
                stop = shift.run()
            except KeyboardInterrupt:
                stop = "interrupted"
        self.stdout.write(_summary(shift, stop, as_json=options["json"]))
        raise SystemExit(EXIT_CODES.get(stop, 0))

    def say(self, line: str) -> None:
        now = timezone.now().astimezone()
        self.stderr.write(f"{now:%H:%M:%S %Z} {terminal.one_line(line)}", style_func=str)


def _stop_on_signals() -> None:
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for stop_signal in (
        signal.SIGINT,
        signal.SIGTERM,
        *([] if is_under_nohup else [signal.SIGHUP]),
    ):
        signal.signal(stop_signal, signal.default_int_handler)


@contextmanager
def _open_agent_starter(
    role: str, exposed_paths: list[Path], report: Callable[[str], None]
) -> Iterator[AgentStarter]:
    if settings.SANDBOX == "none":
        report("LOOPSITE_SANDBOX is none, so agents run unconfined.")
        yield processes.start_unconfined
        return
    with open_sandbox(
        data_directory=settings.HOME,
        exposed_paths=[*settings.TOOLCHAINS, *exposed_paths],
        exports_commits=role == Role.AGENT,
        report_error=report,
    ) as sandbox:
        yield sandbox.start


@contextmanager
def _key(tenant_slug: str | None, role: str, bounds: Bounds) -> Iterator[str]:
    """The key that was given, or else a root of its own that lasts as long as the work."""
    if given := os.environ.get("LOOPCTL_API_KEY", "").strip():
        yield given
        return
    schema.prepare()
    expires_at = timezone.now() + timedelta(minutes=bounds.minutes) + KEY_OUTLIVES_BY
    issued = host_keys.issue(tenant_slug, f"work {role}", role, expires_at)
    connections.close_all()
    try:
        yield issued.raw_key
    finally:
        host_keys.revoke(issued.key)


def _summary(shift: Shift, stop: str, *, as_json: bool) -> str:
    if as_json:
        return terminal.as_json({"stopped": stop, "done": shift.done, "set_aside": shift.set_aside})
    set_aside = f" It gave up on {', '.join(shift.set_aside)}." if shift.set_aside else ""
    pieces = "1 piece" if len(shift.done) == 1 else f"{len(shift.done)} pieces"
    return f"The {shift.role} stopped after {pieces} of work: {STOPS[stop]}.{set_aside}"
