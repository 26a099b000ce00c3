import json
from io import StringIO

from django.core.management import call_command

from stories.services import releases
from tests.night.steps import commit_on, marker, run_of, verified


def status(team, *options):
    output = StringIO()
    call_command("status", "--tenant", team.slug, *options, stdout=output)
    return output.getvalue()


def summary(team):
    return json.loads(status(team, "--json"))["projects"][0]


def test_it_sums_up_the_night(plan, team, repo):
    first, a = verified(plan, "a")
    _, b = verified(plan, "b", a, needs=[first])
    run_of(plan.story(marker("c")), commit_on(repo, "main", "c", {"c.py": "c = False\n"}))
    stuck = plan.story(None, title="Ring \x1b[31mthe\nbell")
    plan.story(None, needs=[plan.story(None, needs=[stuck])])
    stuck.step(team.agent, "escalate", {"reason": "There is no bell."})
    usage = {"input_tokens": 1000, "output_tokens": 500, "cost_millicents": 250_000}
    team.agent.post("/token-usage", {"story_id": first.id, "model_name": "m", **usage})

    said = status(team)

    assert "2 of 6 stories verified, 1 ready, 1 waiting for you, 2 blocked." in said
    assert f"1.2 Add up ({b[:12]}, not landed)" in said
    assert "1.3 Add up (by server)\n      The server's run at" in said
    assert (
        "1.4 Ring [31mthe bell (escalated)\n      There is no bell.\n      It blocks 1.5, 1.6."
        in said
    )
    assert f"To merge\n  git merge {b[:12]}\n\n" in said
    assert "Spend: $2.50, 1,500 tokens." in said


def test_a_sign_off_blocks_the_epics_that_need_its_epic(plan, team):
    story = plan.story(None)
    later = plan.epic(2)
    edge = {"epic_id": later, "depends_on_epic_id": plan.epic_id}
    team.orchestrator.post("/epic_dependencies", edge)
    plan.story(None, epic_id=later)
    story.review(plan.repo.fix())
    assert summary(team)["waiting"] == {"verifier": 1, "prerequisite": 1}

    story.step(team.orchestrator, "verify")

    [item] = summary(team)["waits_for_you"]
    assert (item["kind"], item["why"], item["blocks"]) == ("sign_off", "Judge: It works", ["1.2"])


def test_a_merge_waits_for_you_if_stories_wait_for_it(plan, team):
    team.user.patch(f"/projects/{plan.id}", {"unblock_on": "landed"})
    first, _ = verified(plan, "a")
    plan.story(None, needs=[first])

    [item] = summary(team)["waits_for_you"]

    assert (item["kind"], item["blocks"]) == ("to_merge", ["1.2"])


def test_a_story_over_its_budget_is_offered_to_nobody(plan, team):
    story = plan.story(None)
    budget = {"scope_type": "project", "scope_id": plan.id, "budget_millicents": 10}
    team.user.post("/token-budgets", budget)
    usage = {"input_tokens": 1, "output_tokens": 1, "cost_millicents": 10}
    team.agent.post("/token-usage", {"story_id": story.id, "model_name": "m", **usage})

    assert team.agent.get("/work") == {"role": "agent", "data": [], "waiting": {"budget": 1}}
    assert summary(team)["waits_for_you"][0]["kind"] == "budget_spent"


def test_it_shows_a_halt_and_no_other_tenants_work(plan, other_team):
    plan.story(None)
    assert "There is no project yet" in status(other_team)
    assert other_team.agent.refused("GET", f"/work?project={plan.id}") == (404, "not_found")

    other_team.user.post(f"/admin/tenants/{other_team.id}/halt", {"reason": "A key leaked."})

    assert "HALTED, until you clear it: A key leaked." in status(other_team)


def test_it_does_not_advise_merging_a_commit_built_on_a_reopened_story(plan, team):
    _, a = verified(plan, "a")
    second, b = verified(plan, "b", a)
    verified(plan, "c", b)

    releases.reopen(team.operator, second.id, reason="It is wrong")

    result = summary(team)
    [item] = result["waits_for_you"]
    assert result["to_merge"] == [a]
    assert (item["number"], item["kind"], "b.py" in item["why"]) == ("1.3", "cannot_merge", True)
