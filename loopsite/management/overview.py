"""Which commands `loopsite` offers, and the page that lists them."""

import difflib
import textwrap

from django.conf import settings
from django.core.management import get_commands, load_command_class

GROUPS = {
    "Start here": ["demo", "serve", "signup", "login", "invite", "doctor"],
    "Work with agents": ["import", "preflight", "connect", "work", "status", "try", "run_mcp"],
    "Keep trust": ["audit", "clear_halt", "rotate_signing_key"],
    "Keep data": ["backup", "restore", "move_to_postgresql", "migrate"],
    "Scale out": ["run_web", "run_worker", "run_scheduler"],
}
# The rest of Django's would write past the services and the log, or have no meaning here.
FROM_DJANGO = ["check", "makemigrations", "shell", "showmigrations", "sqlmigrate"]
INSTEAD = {
    "changepassword": "Operators have passkeys. `loopsite invite --tenant SLUG` adds one.",
    "collectstatic": "Static files are served from where they are.",
    "createsuperuser": "Operators sign up with a passkey: run `loopsite invite`.",
    "dumpdata": "Use `loopsite backup`.",
    "flush": "The log cannot be erased. To start afresh, set LOOPSITE_HOME to a new folder.",
    "loaddata": "Use `loopsite restore`.",
    "runserver": "Use `loopsite serve`.",
    "test": "Use scripts/test, in a checkout.",
}
# Django adds these to every command. They work, but would bury a command's own in its help.
NEEDLESS_OPTIONS = {
    *("--force-color", "--no-color", "--pythonpath", "--settings"),
    *("--skip-checks", "--traceback", "--verbosity", "--version"),
}
WIDTH = 100


def is_offered(name: str) -> bool:
    return name in _own_commands() or name in FROM_DJANGO


def why_not(name: str) -> str:
    guesses = [f"Did you mean {n}?" for n in difflib.get_close_matches(name, _own_commands(), 1)]
    advice = INSTEAD.get(name) or " ".join([*guesses, "`loopsite --help` lists the commands."])
    return f"There is no command {name}. {advice}"


def page() -> str:
    own = _own_commands()
    grouped = {name for names in GROUPS.values() for name in names}
    lines = ["Usage: loopsite COMMAND [OPTIONS]"]
    for title, names in (GROUPS | {"Also": sorted(own.keys() - grouped)}).items():
        if listed := [_entry(name, own[name]) for name in names if name in own]:
            lines += ["", f"{title}:", *listed]
    lines += ["", f"From Django: {', '.join(FROM_DJANGO)}"]
    return "\n".join([*lines, "", "`loopsite COMMAND --help` gives a command's options."])


def _own_commands() -> dict[str, str]:
    own_apps = [app for app in settings.INSTALLED_APPS if not app.startswith("django.")]
    return {name: app for name, app in get_commands().items() if app in own_apps}


def _entry(name: str, app: str) -> str:
    summary = " ".join(load_command_class(app, name).help.split()).partition(". ")[0].rstrip(".")
    label = f"  {name:20}"
    return textwrap.fill(summary, WIDTH, initial_indent=label, subsequent_indent=" " * len(label))
