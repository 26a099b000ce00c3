import pytest

from stories.checks.diffs import MAX_DIFF_BYTES
from stories.effort.models import Effort
from stories.landing import rechecks
from stories.landing.models import Recheck
from stories.verification.models import Run
from tests.plans import Plan, work
from tests.repos import CODE_BINDING, FIXED


def reviewed(plan, commit=None):
    story = plan.story(CODE_BINDING, None)
    story.review(commit or plan.repo.fix())
    story.step(plan.team.orchestrator, "verify")
    work(plan.team)
    return story


def test_it_shows_the_criterion_the_evidence_and_the_diff(operator, plan):
    commit = plan.repo.fix()
    story = reviewed(plan, commit)
    plan.repo.commit({"cart.py": "later = True\n"}, branch="fix")
    page = operator.get("/queue/")
    assert "Only a person can judge this." in page.text
    assert " ".join(story.run["results"][0]["evidence"].split()) in page.text
    assert commit in page.html
    assert '<span class="k">return</span> sum(prices)' in page.html
    assert "later = True" not in page.text
    assert "missing" not in page.text


def test_it_truncates_a_large_file_and_shows_the_others(operator, plan):
    large = "padding\n" * (MAX_DIFF_BYTES // 8)
    reviewed(plan, plan.repo.commit({"a.txt": large, "cart.py": FIXED}, branch="large"))
    text = operator.get("/queue/").text
    assert "some files are truncated below" in text
    assert "prices" in text


def test_an_approval_verifies_the_story_in_the_operators_name(team, operator, plan):
    story = reviewed(plan)
    after = operator.decide(operator.get("/queue/"), "approve")
    assert "Approved." in after.text
    assert "Nothing waits for you" in after.text
    assert story["state"] == "verified"
    (entry,) = [entry for entry in team.log() if entry["action"] == "signed_off"]
    assert entry["actor_type"] == "operator"


def test_a_rejection_needs_a_reason_and_passes_it_on(operator, plan):
    story = reviewed(plan)
    shown = operator.get("/queue/")
    assert operator.decide(shown, "reject", reason="  ").status == 422
    assert story["state"] == "reported_done"
    operator.decide(shown, "reject", reason="It wraps on a phone")
    assert story["last_failure"]["reason"] == "It wraps on a phone"


def test_an_approval_is_refused_once_the_commit_has_changed(team, operator, plan):
    story = reviewed(plan)
    shown = operator.get("/queue/")
    story.step(team.reviewer, "reject", {"reason": "Again"})
    story.review(plan.repo.commit({"cart.py": f"{FIXED}unseen = 1\n"}, branch="other"))
    story.step(team.orchestrator, "verify")
    work(team)
    assert "has moved on since this was shown" in operator.decide(shown, "approve").text
    assert (story["state"], story.run["status"]) == ("reported_done", "needs_review")


def test_many_are_decided_at_once_and_a_stale_one_stops_no_other(team, operator):
    plan = Plan(team)
    stories = [plan.story(None) for _ in range(3)]
    for story in stories:
        story.step(team.orchestrator, "backfill", {"reason": "Done last year"})
    shown = operator.get("/queue/?kind=backfill")
    stories[0].claim()
    after = operator.decide(shown, "approve", ticked=shown.boxes[1:])
    assert "Accepted 2 of 3." in after.text
    assert "1 of 3 refused." in after.text
    assert [story["state"] for story in stories] == ["assigned", "verified", "verified"]


def test_a_flagged_run_shows_its_flag(team, operator, plan):
    story = plan.story({**CODE_BINDING, "pattern": "def total"})
    story.review(plan.repo.fix())
    work(team)
    shown = operator.get("/queue/?kind=flagged")
    assert story.run["flags"][0]["message"] in shown.text
    operator.decide(shown, "approve")
    assert story.run["status"] == "pass"


def test_an_escalation_goes_back_with_a_note(team, operator, plan):
    story = plan.story(None)
    story.step(team.agent, "escalate", {"reason": "Which rates?"})
    shown = operator.get("/queue/")
    assert "Which rates?" in shown.text
    operator.decide(shown, "reject", reason="Use rates.csv")
    assert plan.ready() == [story.id]
    assert story["last_failure"]["operator_note"] == "Use rates.csv"


def test_only_the_repository_that_was_shown_is_attached(team, operator, repo):
    path = f"/projects/{Plan(team).id}"
    team.orchestrator.patch(path, {"repo_url": str(repo.path)})
    shown = operator.get("/queue/")
    team.orchestrator.patch(path, {"repo_url": str(repo.path / ".git")})
    assert "has changed since it was shown" in operator.decide(shown, "approve").text
    operator.decide(operator.get("/queue/"), "reject", reason="No")
    assert not team.user.get(path)["project"]["repo_url"]

    team.orchestrator.patch(path, {"repo_url": str(repo.path)})
    operator.decide(operator.get("/queue/"), "approve")
    assert team.user.get(path)["project"]["repo_url"] == str(repo.path)


def test_refusing_a_loops_action_stops_its_run(team, operator):
    run = team.agent.post("/loop_runs", {"id_or_slug": "flaky-test-cure"})["data"]["id"]
    team.agent.post(f"/loop_runs/{run}/approvals", {"action": "Delete the test"})
    operator.decide(operator.get("/queue/"), "reject", reason="Mend it")
    assert team.agent.get(f"/loop_runs/{run}")["data"]["stop_reason"] == "approval_denied"


def test_a_signal_of_low_effort_can_reopen_its_story(team, operator):
    story = Plan(team).story(None)
    story.finish()
    Effort.objects.create(
        tenant_id=team.id,
        story_id=story.id,
        round=1,
        agent_id=team.reviewer.actor.agent_id,
        part="reviewer",
        score=30,
        reasons=[{"text": "It took one second."}],
    )
    shown = operator.get("/queue/")
    assert "It took one second." in shown.text
    assert "Nothing waits" in operator.decide(shown, "reject", reason="Read it").text
    assert story["state"] == "pending"


def test_a_run_that_keeps_erring_can_be_tried_again(team, operator, plan):
    story = plan.story(CODE_BINDING)
    story.report(plan.repo.fix())
    Run.objects.filter(story=story.id).update(status="error", error="No sandbox.", attempts=2)
    shown = operator.get("/queue/")
    assert "No sandbox." in shown.text
    operator.decide(shown, "approve")
    work(team)
    assert story.run["status"] == "pass"


@pytest.mark.parametrize(("decision", "shown"), [("approve", "Merged"), ("reject", "Reopened by")])
def test_a_story_that_fails_once_merged_is_accepted_or_reopened(
    team, operator, plan, decision, shown
):
    story = plan.story(CODE_BINDING)
    story.finish(plan.repo.fix())
    assert "Not merged yet" in operator.get(f"{story.path}/").text
    operator.post(f"{story.path}/merged/")
    rechecks.execute(Recheck.objects.get(story=story.id).id)
    failure = operator.get("/queue/?kind=landing")
    assert "Nothing in cart.py matches" in failure.text
    operator.decide(failure, decision, reason="It was lost in the merge")
    assert shown in operator.get(f"{story.path}/").text
