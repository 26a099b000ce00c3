"""Names that clients, operators and stored data depend on, compared exactly with `expected/`.

After an intended change, run `UPDATE_SNAPSHOTS=1 scripts/test tests/snapshots` and review the diff.
"""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver

from loopsite.celery import app
from loopsite.host import scheduler
from tests.host.processes import Host
from tests.snapshots import schemas
from tests.snapshots.literals import SourceIndex

EXPECTED_DIRECTORY = Path(__file__).parent / "expected"
PACKAGES = ["arrays", "catalog", "loopsite", "mcp_server", "stories"]


def assert_matches_snapshot(name, lines):
    path, actual = EXPECTED_DIRECTORY / f"{name}.txt", sorted(lines)
    assert actual, f"No {name} were found."
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text("".join(f"{line}\n" for line in actual))
    assert actual == path.read_text().splitlines(), __doc__


@pytest.fixture(scope="module")
def openapi_document(database):
    return Client(headers={"host": "localhost"}).get("/api/v1/openapi").json()


@pytest.fixture(scope="module")
def source_index():
    return SourceIndex(
        path for package in PACKAGES for path in (settings.BASE_DIR / package).rglob("*.py")
    )


def list_operations(document):
    return [
        (f"{method.upper()} {path}", operation)
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    ]


def test_api_routes(openapi_document):
    lines = []
    for route, operation in list_operations(openapi_document):
        access = "key" if {"key": []} in operation["security"] else "public"
        statuses = "|".join(sorted(operation["responses"].keys() - {"default"}))
        lines.append(f"{route} {operation['operationId']} {access} {statuses}")

    assert_matches_snapshot("api_routes", lines)


def test_api_fields(openapi_document):
    located = {}
    for _, operation in list_operations(openapi_document):
        name = operation["operationId"]
        query = [item for item in operation.get("parameters", ()) if item["in"] == "query"]
        located[f"{name}.query"] = {
            "properties": {item["name"]: item["schema"] for item in query},
            "required": [item["name"] for item in query if item.get("required")],
        }
        for part, message in {
            "body": operation.get("requestBody", {}),
            **operation["responses"],
        }.items():
            location = "(error)" if part == "default" else f"{name}.{part}"
            located[location] = message.get("content", {}).get("application/json", {}).get("schema")

    lines = schemas.list_fields({key: (value, openapi_document) for key, value in located.items()})
    assert_matches_snapshot("api_fields", lines)


def list_url_patterns(resolver, prefix="/"):
    patterns = []
    for entry in resolver.url_patterns:
        pattern = prefix + str(entry.pattern)
        patterns += (
            list_url_patterns(entry, pattern) if isinstance(entry, URLResolver) else [pattern]
        )
    return patterns


def test_page_routes(database):
    patterns = set(list_url_patterns(get_resolver()))

    assert_matches_snapshot("page_routes", [p for p in patterns if not p.startswith("/api/v1/")])


def test_mcp_tools_prompts_and_resources(team):
    callers = [team.user, *map(team.key, ["agent", "orchestrator", "reviewer", "verifier"])]

    def list_items(method, result_key):
        message = {"jsonrpc": "2.0", "id": 1, "method": method}
        headers = {"MCP-Protocol-Version": "2025-06-18"}
        for caller in callers:
            response = caller.client.post("/mcp", message, "application/json", headers=headers)
            yield from response.json()["result"][result_key]

    lines, located = set(), {}
    for tool in list_items("tools/list", "tools"):
        lines.add(f"tool {tool['name']}")
        for part in ("input", "output"):
            schema = tool.get(f"{part}Schema")
            located[f"tool {tool['name']}.{part}"] = (schema, schema)
    for prompt in list_items("prompts/list", "prompts"):
        names = [a["name"] + ("" if a.get("required") else "?") for a in prompt["arguments"]]
        lines.add(" ".join(["prompt", prompt["name"], *sorted(names)]))
    for template in list_items("resources/templates/list", "resourceTemplates"):
        lines.add(f"resource {template['uriTemplate']}")

    assert_matches_snapshot("mcp", [*lines, *schemas.list_fields(located)])


def list_arguments(command):
    labels = set()
    for action in command.create_parser("loopsite", "command")._actions:
        label = "|".join(action.option_strings) or f"<{action.dest}>"
        choices = "|".join(sorted(map(str, action.choices or ())))
        labels.add(f"{label}={choices}" if choices else label)
    return labels


def test_commands_and_options():
    common_arguments = list_arguments(BaseCommand())
    lines = []
    for name, package in get_commands().items():
        if package.partition(".")[0] in PACKAGES:
            arguments = list_arguments(load_command_class(package, name)) - common_arguments
            lines.append(" ".join([name, *sorted(arguments)]))

    assert_matches_snapshot("commands", lines)


def test_error_codes(source_index):
    assert_matches_snapshot("error_codes", source_index.find_error_codes())


def test_log_actions(source_index):
    assert_matches_snapshot("log_actions", source_index.find_stored_values("action", "entity_type"))


def test_log_entity_types(source_index):
    entity_types = source_index.find_stored_values("entity_type", "action")

    assert_matches_snapshot("log_entity_types", entity_types)


def test_flag_kinds(source_index):
    assert_matches_snapshot("flag_kinds", source_index.find_stored_values("kind", "level"))


def test_stored_choices():
    """These also name log actions, such as a budget's `warning` and a loop run's final status."""
    lines = [
        f"{model._meta.db_table}.{field.column} {'|'.join(sorted(dict(field.flatchoices)))}"
        for model in apps.get_models()
        if model.__module__.partition(".")[0] in PACKAGES and not model._meta.proxy
        for field in model._meta.fields
        if field.choices
    ]

    assert_matches_snapshot("stored_choices", lines)


def test_celery_tasks():
    app.loader.import_default_modules()

    assert_matches_snapshot("celery_tasks", [n for n in app.tasks if not n.startswith("celery.")])


class QueryIntercepted(BaseException):
    pass


def get_first_table(task):
    """Calls `task`, and stops it before its first query on a table is executed."""

    def intercept_query(execute, sql, *arguments):
        if match := re.search(r'\b(?:FROM|UPDATE|INTO) "?(\w+)', sql):
            raise QueryIntercepted(match[1])
        return execute(sql, *arguments)

    try:
        with connection.execute_wrapper(intercept_query):
            task()
    except QueryIntercepted as interception:
        return interception.args[0]
    return "(no table)"


def test_periodic_tasks(database):
    """A periodic task has no external name, so its first table and its interval identify it."""
    tasks = scheduler.get_periodic_tasks().items()

    lines = [f"{get_first_table(task)} every {seconds}s" for task, seconds in tasks]
    assert_matches_snapshot("periodic_tasks", lines)


def test_triggers(tmp_path):
    """The condition of each rule that is installed in a new SQLite database."""
    host = Host(tmp_path / "home")
    host.run("migrate")
    with closing(sqlite3.connect(host.home / "loopsite.sqlite3")) as database:
        triggers = database.execute(
            "SELECT sql FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall()

    lines = []
    for (sql,) in triggers:
        event, table = re.search(r"BEFORE (\w+) ON (\w+)", sql).groups()
        for condition in re.findall(r"RAISE\(ABORT, '(?:[^']|'')*'\) WHERE ([^;]*);", sql):
            condition = " ".join(condition.split()).removesuffix(" AND NOT (FALSE)")
            lines.append(f"{table} {event} {condition}")
    assert_matches_snapshot("triggers", lines)
