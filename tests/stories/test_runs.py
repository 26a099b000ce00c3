"""Runs as durable work: checks, reuse, errors, and workers that die."""

import shutil

from stories.verification import upkeep
from stories.verification.models import Run
from tests.clocks import later
from tests.plans import work
from tests.repos import CODE_BINDING


def test_a_check_decides_nothing(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    story.step(team.agent, "check", {"commit_sha": plan.repo.first}, status=202)
    work(team)

    assert (story.run["status"], story["state"]) == ("fail", "implementing")


def test_report_reuses_a_check_that_passed(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    commit = {"commit_sha": plan.repo.fix()}
    check_id = story.step(team.agent, "check", commit)["run_id"]
    work(team)
    story.step(team.agent, "request-review", commit)
    story.step(team.reviewer, "report")

    assert (story.run["status"], story.run["reused_from_id"]) == ("pass", check_id)


def test_report_takes_over_a_check_that_is_under_way(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    commit = {"commit_sha": plan.repo.fix()}
    check_id = story.step(team.agent, "check", commit)["run_id"]
    story.step(team.agent, "request-review", commit)

    assert story.step(team.reviewer, "report")["run_id"] == check_id
    work(team)
    assert [(run["purpose"], run["status"]) for run in story.runs] == [("report", "pass")]


def test_a_newer_commit_cancels_the_older_run(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    for commit in (plan.repo.first, plan.repo.fix()):
        story.step(team.agent, "check", {"commit_sha": commit})
    work(team)

    assert [run["status"] for run in story.runs] == ["pass", "error"]
    assert "superseded" in story.runs[1]["error"]


def test_an_error_is_no_verdict_and_is_tried_again(team, plan, tmp_path):
    story = plan.story(CODE_BINDING)
    story.start()
    commit = plan.repo.fix()
    shutil.move(plan.repo.path, tmp_path / "away")
    story.step(team.agent, "request-review", {"commit_sha": commit})
    story.step(team.reviewer, "report")
    work(team)
    assert (story.run["status"], story["state"]) == ("error", "reported_done")
    assert "Cannot read the repository" in story.run["error"]

    shutil.move(tmp_path / "away", plan.repo.path)
    with later(seconds=10):
        upkeep.sweep()
    work(team)
    assert (story.run["status"], story.run["error"]) == ("pass", None)


def test_a_dead_workers_run_is_taken_up_again(team, plan):
    story = plan.story(CODE_BINDING)
    story.report(plan.repo.fix())
    Run.objects.filter(story=story.id).update(status="running", attempts=1)
    work(team)
    assert story.run["status"] == "running"

    with later(seconds=45):
        upkeep.sweep()
    work(team)
    assert story.run["status"] == "pass"


def test_no_run_completes_a_story_while_the_tenant_is_halted(team, plan):
    story = plan.story(CODE_BINDING)
    story.review(plan.repo.fix())
    story.step(team.orchestrator, "verify")
    team.user.post(f"/admin/tenants/{team.id}/halt", {"reason": "A drill"})
    work(team)
    upkeep.sweep()

    assert (story.run["status"], story["state"]) == ("pass", "reported_done")


def test_a_manual_storys_commit_is_not_taken_on_trust(team, plan, tmp_path):
    story = plan.story(None)
    story.start()
    shutil.move(plan.repo.path, tmp_path / "away")

    story.step(team.agent, "request-review", {"commit_sha": "a" * 40})
    (tmp_path / "away").rename(plan.repo.path)
    story.step(team.reviewer, "report")
    work(team)

    assert [flag["kind"] for flag in story.run["flags"]] == ["unknown_commit"]
