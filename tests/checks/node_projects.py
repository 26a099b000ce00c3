"""Node projects for the tests, and direct access to the events of their test runs."""

import json
from threading import Event

from stories.checks.git import open_mirror
from stories.checks.lab import Lab
from stories.checks.repositories import resolve
from stories.checks.runners import TYPES, detection
from stories.checks.runners.base import Invocation
from stories.checks.trees import Tree


def build_package(test_script=None, **fields):
    scripts = ({"test": test_script} if test_script else {}) | fields.pop("scripts", {})
    return {"package.json": json.dumps(fields | {"scripts": scripts})}


def run_suite(project, files, *, selected=(), runner=None):
    """Commit `files`, and run the suite once. Return the process's result and the events."""
    commit = resolve(project.workspace, project.repository, commit=project.commit(files))
    with open_mirror(project.workspace, project.repository) as mirror:
        tree = Tree.at(mirror, commit)
        runner = runner or detection.detect(tree)[0]
        runner_type = TYPES[runner.type]
        with Lab(project.workspace, [runner], tree, Event()).step(runner, tree) as step:
            invocation = Invocation(
                sandbox=step.box, runner=runner, tree=tree, command_tree=tree, files=selected
            )
            result = step.run(runner_type.command(invocation))
            events = list(runner_type.report(step.box, runner, tree))
    for event in events:
        event["file"] = (event.get("file") or "").removeprefix("/sandbox/project/")
    return result, events


def select_events(events, kind):
    return [event for event in events if event["event"] == kind]


def get_outcomes(events):
    return {event["names"][-1]: event["outcome"] for event in select_events(events, "test")}


def get_settings(events):
    return [event["settings"] for event in select_events(events, "config")]
