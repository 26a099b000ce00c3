"""A run that is tied to a story succeeds on the server's check, and never on the agent's word."""

from catalog.services import runs
from tests.catalog.runs import TrackedRun
from tests.plans import work
from tests.repos import CODE_BINDING


def test_only_the_servers_check_ends_it(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    run = TrackedRun(team, story_id=story.id)

    assert run.round("pass", commit_sha=plan.repo.commit({"x.txt": "x"}, branch="fake")) == "wait"
    assert run.refused_round() == (409, "loop_run_waiting")
    work(team)
    assert (run.read(), run.state["failures_in_a_row"]) == ("continue", 1)
    assert "check failed" in run.state["message"]

    plan.repo.fix()
    assert run.round("pass", branch="fix") == "wait"
    work(team)
    runs.settle_runs()
    assert team.actions(run.id)[-2:] == ["round_checked", "succeeded"]
    assert [r["outcome"] for r in team.agent.get(f"{run.path}/rounds")["data"]] == [
        "failed",
        "passed",
    ]


def test_a_manual_criterion_waits_for_the_sign_off(team, plan):
    story = plan.story(None)
    story.start()
    run, commit = TrackedRun(team, story_id=story.id), plan.repo.fix()
    assert run.round("pass", commit_sha=commit) == "wait"
    work(team)
    run.read()
    assert "hand the story in" in run.state["message"]

    story.step(team.agent, "request-review", {"commit_sha": commit})
    story.step(team.reviewer, "report")
    story.step(team.reviewer, "review-complete")
    assert run.round("pass") == "wait"
    work(team)
    story.approve()
    assert run.read() == "check_passed"


def test_a_superseded_check_does_not_leave_it_waiting(team, plan):
    story = plan.story(CODE_BINDING)
    story.start()
    run = TrackedRun(team, story_id=story.id)
    run.round("pass", commit_sha=plan.repo.fix())
    story.step(team.agent, "check", {"commit_sha": plan.repo.commit({"x.txt": "x"}, branch="fix")})
    assert run.read() == "continue"
    assert "called off" in run.state["message"]


def test_a_pass_needs_the_claim_and_a_real_commit(team, other_team, plan):
    story = plan.story(CODE_BINDING)
    terms = {"id_or_slug": "flaky", "story_id": story.id}
    assert other_team.agent.refused("POST", "/loop_runs", terms) == (404, "not_found")

    run = TrackedRun(team, story_id=story.id)
    assert run.refused_round(result="pass", commit_sha=plan.repo.fix())[0] == 409
    story.start()
    assert run.refused_round(result="pass", branch="no-such")[0] == 422
    assert (run.read(), run.state["rounds_used"]) == ("continue", 0)


def test_a_scoped_dispatch_runs_only_for_its_story(team, plan):
    story = plan.story(CODE_BINDING)
    scoped = team.orchestrator.dispatch("agent", story_id=story.id)
    assert scoped.refused("POST", "/loop_runs", {"id_or_slug": "flaky"}) == (403, "out_of_scope")
    assert TrackedRun(team, by=scoped, story_id=story.id).round("progress") == "continue"
