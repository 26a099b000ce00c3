"""What a key did for a story that is not verified yet stops counting when the key is revoked."""

import pytest
from django.utils import timezone

from loopsite.identity.models import ApiKey
from loopsite.management import host_keys
from stories.verification import upkeep
from tests.cast import Caller
from tests.clocks import later
from tests.ledger import steps
from tests.plans import Plan, work
from tests.repos import TEST_BINDING, TESTS, Repo


@pytest.fixture
def story(team):
    story = Plan(team).story(None)
    story.report()
    return story


def revoke(team, caller):
    team.user.delete(f"/api_keys/{caller.actor.key_id}")


def verify(team, story):
    story.step(team.orchestrator, "verify")
    story.approve()
    return story["state"]


def test_a_revoked_reviewers_story_needs_another_review(team, story):
    story.step(team.reviewer, "review-complete")
    revoke(team, team.reviewer)

    assert story.refused(team.orchestrator, "verify") == (422, "review_required")
    assert team.actions(story.id)[-1] == "review_voided"
    other = team.key("reviewer")
    assert [one["id"] for one in other.get("/work")["data"]] == [story.id]
    story.step(other, "review-complete")
    assert verify(team, story) == "verified"
    (entry,) = [entry for entry in team.log() if entry["action"] == "verified"]
    assert [r["actor"]["id"] for r in entry["metadata"]["reviews"]] == [str(other.actor.key_id)]


def test_a_pending_verification_does_not_complete(team, story):
    story.step(team.reviewer, "review-complete")
    story.step(team.orchestrator, "verify", status=202)
    revoke(team, team.reviewer)
    story.approve()

    assert (story["state"], story["reviewed_at"]) == ("reported_done", None)


def test_a_key_revoked_before_the_upgrade_voids_its_review_at_verification(team, story):
    story.step(team.reviewer, "review-complete")
    ApiKey.objects.filter(id=team.reviewer.actor.key_id).update(revoked_at=timezone.now())

    assert (verify(team, story), story["reviewed_at"]) == ("reported_done", None)


def test_a_revocation_during_a_halt_counts(team, story):
    story.step(team.reviewer, "review-complete")
    story.step(team.orchestrator, "verify", status=202)
    steps.halt(team)
    story.approve()
    revoke(team, team.reviewer)
    steps.clear_halt(team)
    upkeep.sweep()

    assert story["state"] == "reported_done"


def test_revoking_a_parent_voids_the_review_of_its_expired_dispatch(team, story):
    parent = team.key("orchestrator")
    story.step(parent.dispatch("reviewer", expires_in_seconds=60), "review-complete")
    with later(minutes=2):
        revoke(team, parent)

    assert story["reviewed_at"] is None


def test_a_second_review_still_counts(team, story):
    for reviewer in (team.reviewer, team.key("reviewer")):
        story.step(reviewer, "review-complete")
    revoke(team, team.reviewer)

    assert verify(team, story) == "verified"


def test_a_revoked_verifiers_request_is_void(team, story):
    verifier = team.key("verifier")
    story.step(team.reviewer, "review-complete")
    story.step(verifier, "verify", status=202)
    revoke(team, verifier)
    story.approve()

    assert story["state"] == "reported_done"
    story.step(team.orchestrator, "verify", status=200)


def test_a_revoked_reviewer_loses_its_lease(team, story):
    story.step(team.reviewer, "claim-review")
    revoke(team, team.reviewer)

    story.step(team.key("reviewer"), "claim-review")


def test_expiry_and_rotation_void_nothing(team, story):
    story.step(team.reviewer, "review-complete")
    team.user.post(f"/api_keys/{team.reviewer.actor.key_id}/rotate", {"grace_period_hours": 0})
    assert team.reviewer.refused("GET", story.path) == (401, "key_expired")
    revoke(team, team.key("agent"))

    assert verify(team, story) == "verified"


def test_a_key_that_the_work_command_retires_keeps_its_review(team, story):
    issued = host_keys.issue(team.slug, "work reviewer", "reviewer")
    story.step(Caller(issued.raw_key), "review-complete")
    host_keys.revoke(issued.key)
    revoke(team, team.key("agent"))

    assert verify(team, story) == "verified"


def test_a_verified_story_stays_verified(team):
    story = Plan(team).story(None)
    story.finish()
    revoke(team, team.reviewer)

    assert (story["state"], team.actions(story.id)[-1]) == ("verified", "verified")


def test_a_flag_that_the_revoked_reviewer_acknowledged_is_open_again(team, tmp_path):
    plan = Plan(team, Repo(tmp_path / "tested", with_tests=True))
    story, other = plan.story(TEST_BINDING), team.key("reviewer")
    edited = {
        "cart.py": "def total(prices):\n    return sum(prices) or None\n",
        "test_cart.py": TESTS.replace("== 0", "is None"),
    }
    story.report(plan.repo.commit(edited, branch="edit"))
    work(team)
    acknowledgement = {"acknowledged": [flag["id"] for flag in story.run["flags"]]}
    story.step(team.reviewer, "review-complete", acknowledgement)
    assert story.run["status"] == "pass"
    revoke(team, team.reviewer)

    assert (story.run["status"], story.run["awaits"]) == ("needs_review", "reviewer")
    story.step(other, "review-complete")
    story.step(team.orchestrator, "verify", status=202)
    story.step(other, "review-complete", acknowledgement)
    assert story["state"] == "verified"
