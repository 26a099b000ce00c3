"""A decision counts only for the commit that its caller was shown, and a review has a lease."""

import pytest
from django.urls import reverse

from loopsite.work import pieces
from tests.clocks import later
from tests.ledger import steps
from tests.mcp_server.clients import Http
from tests.plans import Plan

STALE = (409, "stale_commit")
DECISIONS = [
    ("review-complete", None),
    ("reject", {"reason": "Wrong total"}),
    ("verify", {"result": "fail"}),
]


@pytest.fixture
def story(plan):
    story = plan.story(None)
    story.hand_in(plan.repo.fix("first"))
    return story


def connect(caller):
    return Http(caller, "?tools=stories")


def replace_commit(plan, story):
    """Reject the reported commit, then hand in and report another. Return its id."""
    story.step(plan.team.key("reviewer"), "reject", {"reason": "No tax"})
    commit = plan.repo.commit({"tax.py": "RATE = 2\n"}, branch="second")
    story.report(commit)
    return commit


def list_work(caller):
    return [story["id"] for story in caller.get("/work")["data"]]


@pytest.mark.parametrize(("verb", "body"), DECISIONS)
@pytest.mark.parametrize("shown_by", ["report", "read", "webhook"])
def test_a_decision_about_a_replaced_commit_is_refused(team, plan, story, shown_by, verb, body):
    slow = team.orchestrator
    story.step(slow if shown_by == "report" else team.reviewer, "report")
    if shown_by == "read":
        slow.get(story.path)
    replace_commit(plan, story)

    assert [story.refused(slow, verb, body) for _ in range(2)] == [STALE, STALE]
    assert (story["state"], story["reviewed_at"]) == ("reported_done", None)
    slow.get(story.path)
    story.step(slow, verb, body)


def test_polling_the_story_does_not_move_a_review_to_the_new_commit(team, plan, story):
    story.step(team.orchestrator, "report")
    commit = replace_commit(plan, story)
    team.orchestrator.get(story.path)

    assert story.refused(team.orchestrator, "review-complete") == STALE
    story.step(team.orchestrator, "review-complete", {"commit_sha": commit})


def test_a_commit_that_is_replaced_before_the_report_is_not_reviewed(team, plan, story):
    team.orchestrator.get(story.path)
    commit = plan.repo.commit({"tax.py": "RATE = 2\n"}, branch="second")
    story.step(team.agent, "request-review", {"commit_sha": commit})
    story.step(team.reviewer, "report")

    assert story.refused(team.orchestrator, "review-complete") == STALE


def test_work_with_no_commit_is_identified_by_its_round(team):
    story = Plan(team).story(None)
    story.hand_in()
    story.step(team.orchestrator, "report")
    story.step(team.reviewer, "reject", {"reason": "No tax"})
    story.report()

    assert story.refused(team.orchestrator, "review-complete") == STALE


def test_bulk_calls_refuse_a_replaced_commit(team, plan, story):
    story.step(team.orchestrator, "report")
    replace_commit(plan, story)
    items = {"stories": [{"story_id": story.id, "reason": "Wrong total", "result": "fail"}]}

    for verb in ("reject", "verify"):
        (result,) = team.orchestrator.post(f"/stories/bulk/{verb}", items, status=422)["results"]
        assert result["code"] == "stale_commit"


def test_the_dashboard_refuses_a_rejection_from_a_page_of_an_earlier_round(team, plan, story):
    story.step(team.reviewer, "report")
    url = f"{reverse('admin:stories_story_changelist')}{story.id}/reject/"
    assert b'name="claim_epoch" value="1"' in team.browser.get(url).content
    replace_commit(plan, story)

    response = team.browser.post(url, {"reason": "Wrong total", "claim_epoch": 1})
    assert b"handed in again" in response.content
    assert story["state"] == "reported_done"


def test_calls_with_no_commit_sha_work_in_every_round(team, plan, story):
    story.step(team.reviewer, "report")
    story.step(team.orchestrator, "reject", {"reason": "No tax"})
    story.report(plan.repo.commit({"tax.py": "RATE = 2\n"}, branch="second"))
    story.step(team.orchestrator, "reject", {"reason": "Wrong rate"})
    story.hand_in(plan.repo.commit({"tax.py": "RATE = 3\n"}, branch="second"))

    for verb in ("report", "review-complete", "verify"):
        story.step(team.orchestrator, verb)
    verifier = team.key("verifier")
    verifier.get(f"{story.path}/acceptance_criteria")
    story.step(verifier, "reject", {"reason": "Still wrong"})


@pytest.mark.parametrize("shares_key", [False, True])
def test_a_slow_mcp_session_cannot_approve_the_new_commit(team, plan, story, shares_key):
    slow = connect(team.reviewer if shares_key else team.key("reviewer"))
    fast = connect(team.reviewer)
    slow.call("next_review")
    fast.call("next_review", story_id=story.id)
    replace_commit(plan, story)
    fast.call("next_review")
    slow.call("get_story", story_id=story.id)

    assert slow.refused("review_complete", story_id=story.id) == "stale_commit"
    assert slow.refused("reject_story", story_id=story.id, reason="No") == "stale_commit"
    assert "RATE = 2" in slow.call("next_review", story_id=story.id)["diff"]
    slow.call("review_complete", story_id=story.id)


def test_a_leased_story_is_offered_to_others_only_after_the_lease_expires(team, story):
    other = team.key("reviewer")
    connect(team.reviewer).call("next_review")

    assert "story" not in connect(other).call("next_review")
    assert story.refused(other, "claim-review") == (409, "review_in_progress")
    with later(seconds=3601):
        assert connect(other).call("next_review")["story"]["id"] == story.id


def test_only_the_holder_renews_or_releases_a_lease(team, plan):
    story, other = plan.story(None), team.key("reviewer")
    story.report()
    first = story.step(team.reviewer, "claim-review")["story"]["review_lease_expires_at"]
    assert story.step(team.reviewer, "claim-review")["story"]["review_lease_expires_at"] > first
    assert story.refused(team.agent, "claim-review") == (409, "self_review_blocked")

    story.step(other, "unclaim-review")
    assert story["review_lease_expires_at"]
    story.step(team.reviewer, "unclaim-review")
    story.step(other, "claim-review")
    story.step(other, "review-complete")
    assert story["review_lease_expires_at"] is None


def test_a_halt_extends_a_review_lease(team, story):
    connect(team.reviewer).call("next_review")
    steps.halt(team)

    with later(hours=2):
        steps.clear_halt(team)
        assert story.refused(team.key("reviewer"), "claim-review") == (409, "review_in_progress")


class InProcessSite:
    """The `Site` of the `work` command, over the test client."""

    def __init__(self, caller):
        self.get, self.caller = caller.get, caller

    def post(self, path, **body):
        return self.caller.post(path, body)


def test_the_work_command_leases_its_review_and_stops_it_when_the_commit_is_replaced(team):
    story, slow = Plan(team).story(None), team.key("reviewer")
    story.report()
    review = pieces.Review(InProcessSite(slow), story.id)
    assert review.take()
    assert (list_work(slow), list_work(team.reviewer)) == ([story.id], [])
    review.give_back()
    assert list_work(team.reviewer) == [story.id]

    assert review.keep()
    story.step(team.reviewer, "reject", {"reason": "No tax"})
    story.report()
    assert not review.keep()
    assert connect(slow).refused("review_complete", story_id=story.id) == "stale_commit"
