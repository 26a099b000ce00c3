"""Preflights through the API, the command, imports and the dashboard."""

import json
import shutil

import pytest
from django.core.management import CommandError, call_command

from stories.trials import services
from stories.trials.execution import execute_preflight
from stories.trials.models import Trial
from stories.verification.leasing import Lease
from tests.clocks import later
from tests.dashboard.forms import Operator
from tests.plans import Plan
from tests.repos import CODE_BINDING

TRUE_BINDING = {"type": "code", "path": "cart.py", "pattern": "def total"}
UNRUNNABLE_BINDING = {"type": "command", "run": "absent-linter '<b>'"}


def get_preflight(plan):
    return plan.team.orchestrator.get(f"/projects/{plan.id}/preflight")["preflight"]


def request_preflight(plan):
    response = plan.team.orchestrator.post(f"/projects/{plan.id}/preflight", status=202)
    return response["preflight"]["id"]


def test_the_api_and_the_page_report_each_binding_of_unverified_stories(team, plan, repo):
    plan.story(CODE_BINDING).finish(repo.fix())
    plan.story(CODE_BINDING, TRUE_BINDING, None, UNRUNNABLE_BINDING)
    operator, page_path = Operator(team), f"/projects/{plan.id}/"
    assert get_preflight(plan) is None

    trial_id = request_preflight(plan)
    assert "waiting for a worker" in operator.get(page_path).text
    execute_preflight(trial_id)

    preflight = get_preflight(plan)
    assert (preflight["commit_sha"], preflight["can_run"]) == (repo.first, False)
    assert [(one["story_number"], one["ac_id"], one["status"]) for one in preflight["results"]] == [
        ("1.2", "AC-4", "cannot_run"),
        ("1.2", "AC-2", "already_true"),
        ("1.2", "AC-1", "fails_as_expected"),
    ]
    page = operator.get(page_path)
    assert "The program `absent-linter` is not installed" in page.text
    assert "notice bad" in page.html
    assert "notice good" not in page.html
    assert "<b>" not in page.html


def test_it_needs_a_planner_and_a_repository(team, plan):
    for method in ("GET", "POST"):
        assert team.agent.send(method, f"/projects/{plan.id}/preflight").status_code == 403
    response = team.user.send("POST", f"/projects/{Plan(team).id}/preflight")
    assert (response.status_code, response.json()["error"]["code"]) == (409, "repository_required")


def test_only_an_import_that_changes_something_schedules_a_preflight(team, plan):
    document = {"epics": [{"number": 2, "title": "Tax"}]}

    def import_plan(query):
        response = team.orchestrator.post(f"/projects/{plan.id}/import?{query}", document)
        return response["import"]["preflight_requested"]

    assert (import_plan("dry_run=true"), get_preflight(plan)) == (False, None)
    assert import_plan("merge=true")
    scheduled = get_preflight(plan)
    assert scheduled["status"] == "pending"
    assert (import_plan("merge=true"), get_preflight(plan)) == (False, scheduled)


def test_a_dead_workers_preflight_is_retried_and_then_fails(plan):
    trial_id = request_preflight(plan)
    statuses = []
    for _ in range(services.MAX_ATTEMPTS):
        Lease.take(Trial, trial_id, related="project")
        services.enqueue_due_preflights()
        assert get_preflight(plan)["status"] == "running"
        with later(seconds=31):
            services.enqueue_due_preflights()
        statuses.append(get_preflight(plan)["status"])

    assert statuses == ["pending", "pending", "error"]


def test_rows_without_a_lease_or_results_still_open(team, plan):
    trial = Trial.objects.create(tenant_id=team.id, project_id=plan.id, status="running")
    services.enqueue_due_preflights()
    assert get_preflight(plan)["status"] == "pending"

    Trial.objects.filter(id=trial.id).update(status="done", outcome="pytest: 3 passed in 0.1 s.")
    assert "pytest: 3 passed" in Operator(team).get(f"/projects/{plan.id}/").text


def test_the_command_prints_results_and_fails_if_something_cannot_run(team, plan, repo, capsys):
    plan.story(CODE_BINDING, TRUE_BINDING)
    call_command("preflight", "--tenant", team.slug, "--json")
    output = capsys.readouterr()
    expected_counts = {"cannot_run": 0, "already_true": 1, "fails_as_expected": 1}
    assert json.loads(output.out)["counts"] == expected_counts
    assert "Fetching the target branch" in output.err

    plan.story(UNRUNNABLE_BINDING)
    with pytest.raises(CommandError, match="cannot run"):
        call_command("preflight", "--tenant", team.slug)
    assert "Fix: The program `absent-linter`" in capsys.readouterr().out

    shutil.rmtree(repo.path)
    with pytest.raises(CommandError):
        call_command("preflight", "--tenant", team.slug)
    assert get_preflight(plan)["status"] == "error"
