"""After all migrations are applied to an empty database, the column is there."""

import posixpath
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from stories.checks import fields, services
from stories.checks.bindings.base import Binding, BindingType, Outcome
from stories.checks.reports import read_events
from stories.checks.runners import TYPES, applications
from stories.checks.runners.base import Runner
from stories.checks.syntax import strings
from stories.checks.text import decode, excerpt
from stories.checks.trees import Tree, join, relative

if TYPE_CHECKING:
    from stories.checks.lab import Lab

_SQL_FOLDER = re.compile(r"(.*?(?:^|/)(?:migrations?|migrate|drizzle))/.*\.sql")
_UNDOES = re.compile(r"[/.](down|rollback|undo)\.sql$|[_-]down\.sql$|(^|/)U\d[^/]*$|/down/")


def read(raw: Binding) -> dict[str, Any]:
    return {
        "table": fields.text(raw.get("table"), "table", example="shop_order", limit=200).strip(),
        "column": fields.text(raw.get("column"), "column", example="paid_at", limit=200).strip(),
    }


def check(lab: Lab, tree: Tree, binding: Binding) -> Outcome:
    table, column = binding["table"], binding["column"]
    problems = []
    for runner, request in _plans(lab, tree):
        tables, cause = _apply(lab, tree, runner, request)
        can_add_postgres = "postgres" not in runner.services and services.has_postgres()
        if cause and request["tool"] == "SQL" and can_add_postgres:
            # Plain SQL does not say which database it is written for.
            with_postgres = replace(runner, services=[*runner.services, "postgres"])
            tables, second = _apply(lab, tree, with_postgres, request)
            cause = second and f"{cause}\n{second}"
        columns = tables.get(table.lower().removeprefix("public."))
        applied = f"After the {request['tool']} migrations,"
        if cause:
            problems.append(f"The {request['tool']} migrations could not be applied.\n{cause}")
        elif columns is None:
            problems.append(f"{applied} there is no table {table}. Tables: {', '.join(tables)}")
        elif column.lower() in map(str.lower, columns):
            return Outcome(True, f"{applied} {table} has the column {column}.")
        else:
            problems.append(f"{applied} {table} has no {column}. Columns: {', '.join(columns)}")
    advice = (
        "No Django, Alembic or SQL migrations were found. "
        'An operator can name their folder in the runner\'s "migrations".'
    )
    return Outcome(False, "\n".join(problems) or advice)


def _apply(
    lab: Lab, tree: Tree, runner: Runner, request: dict[str, Any]
) -> tuple[dict[str, list[str]], str]:
    """The columns of each table, and why the migrations failed if they did."""
    with lab.step(runner, tree) as step:
        done = step.run(["python3", step.box.driver("loopsite_migrations.py")], request=request)
        events = list(read_events(step.box.read("out/report")))
    tables = {str(e.get("table")).lower(): strings(e.get("columns")) for e in events}
    cause = done.exceeded or excerpt(decode(done.output), 1500) or f"Exit status {done.code}."
    return tables, "" if done.ok else cause


def _plans(lab: Lab, tree: Tree) -> list[tuple[Runner, dict[str, Any]]]:
    """The base says which tool the project uses, so that a stray SQL file cannot stand in."""
    present = [r for r in lab.runners if not r.folder or r.folder in tree.folders]
    for source in (lab.base, tree):
        for runners in (present, [Runner(type="junit")]):
            if plans := [plan for runner in runners if (plan := _plan(runner, source, tree))]:
                return plans
    return []


def _plan(runner: Runner, source: Tree, tree: Tree) -> tuple[Runner, dict[str, Any]] | None:
    paths = source.under(runner.migrations or runner.folder)
    if TYPES[runner.type].language == "python":
        app = runner.app or applications.find(source, runner, tree)
        scripts = [p for p in paths if p.endswith("/env.py") and "alembic" in source.text(p)]
        if scripts:
            folder = relative(posixpath.dirname(min(scripts, key=len)), runner.folder)
            return runner, {"tool": "Alembic", "folder": folder, "app": app}
        if app.startswith(("manage.py", "django:")) and not runner.migrations:
            return runner, {"tool": "Django", "app": app}
    folders = {m[1] for p in paths if (m := _SQL_FOLDER.fullmatch(p)) and "test" not in m[1]}
    if not (folder := runner.migrations or min(sorted(folders), key=len, default="")):
        return None
    files = [
        p for p in tree.under(join(folder, "")) if p.endswith(".sql") and not _UNDOES.search(p)
    ]
    files.sort(key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path))
    return runner, {"tool": "SQL", "files": [relative(path, runner.folder) for path in files]}


TYPE = BindingType(fields=("table", "column"), read=read, check=check)
