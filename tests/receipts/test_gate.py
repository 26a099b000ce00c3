import pytest

from stories.landing import rechecks
from stories.landing.models import Recheck
from stories.services import releases
from tests.cast import Caller
from tests.ledger import steps
from tests.plans import Plan, work
from tests.repos import CODE_BINDING, FIXED


@pytest.fixture
def shop(team, repo):
    return Plan(team, repo)


def ask(plan, commit):
    return plan.team.agent.get(f"/projects/{plan.id}/commits/{commit}")["data"]


def gate_path(plan):
    return plan.team.user.get(f"/projects/{plan.id}/gate")["data"]["url"].partition("/api/v1")[2]


def test_it_opens_only_while_that_commit_is_verified(team, repo, shop):
    story, commit = shop.story(CODE_BINDING), repo.fix()
    story.review(commit)
    work(team)
    assert not ask(shop, commit)["verified"]
    assert ask(shop, commit)["reason"] == "Story 1.1 is reported_done."

    story.step(team.orchestrator, "verify")
    assert ask(shop, commit.upper())["stories"][0]["id"] == story.id
    assert not ask(shop, repo.commit({"extra.py": ""}, branch="fix"))["verified"]
    assert not ask(Plan(team, repo), commit)["verified"]

    steps.halt(team)
    assert not ask(shop, commit)["verified"]
    steps.clear_halt(team)
    assert ask(shop, commit)["verified"]

    releases.reopen(team.operator, story.id, reason="It is wrong")
    assert not ask(shop, commit)["verified"]


def test_it_takes_only_a_full_commit_id(team, repo, shop):
    path = f"/projects/{shop.id}/commits/{repo.first[:12]}"
    assert team.agent.refused("GET", path) == (422, "validation_failed")


def test_ci_asks_with_no_key_at_an_address_for_one_project(team, other_team, repo, shop):
    commit, path = repo.fix(), gate_path(shop)
    shop.story(CODE_BINDING).finish(commit)
    elsewhere = path.replace(shop.id, Plan(team).id)

    assert Caller().get(f"{path}/{commit}")["data"]["verified"]
    assert Caller().refused("GET", f"{elsewhere}/{commit}") == (404, "not_found")
    assert team.agent.refused("GET", f"/projects/{shop.id}/gate") == (403, "wrong_role")
    assert other_team.user.refused("GET", f"/projects/{shop.id}/commits/{commit}")[0] == 404


@pytest.mark.parametrize(("smuggled", "opens"), [({}, True), ({"extra.py": "x = 1\n"}, False)])
def test_a_rebased_commit_passes_once_run_if_its_patch_is_the_same(
    team, repo, shop, smuggled, opens
):
    shop.story(CODE_BINDING).finish(repo.fix())
    repo.commit({"other.py": ""})
    rebased = repo.commit({"cart.py": FIXED} | smuggled, branch="rebased")
    address = f"{gate_path(shop)}/{rebased}"

    assert not Caller().post(address, status=202 if opens else 200)["data"]["verified"]
    for recheck in Recheck.objects.filter(tenant=team.id):
        rechecks.execute(recheck.id)

    assert Caller().post(address, status=200)["data"]["verified"] is opens
