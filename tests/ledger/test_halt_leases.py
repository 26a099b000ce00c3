"""A lease has as much time left after a halt as it had when the halt began."""

from datetime import datetime

from stories.models import Story
from stories.services import leases
from tests.clocks import later
from tests.ledger import steps
from tests.plans import Plan

HALT_HOURS = 30


def halt_and_clear(team, *, start_minutes=0):
    with later(minutes=start_minutes):
        steps.halt(team)
    with later(hours=HALT_HOURS, minutes=start_minutes):
        steps.clear_halt(team)


def test_a_claim_keeps_its_remaining_time_and_no_more(team, other_team):
    story, other_story = Plan(team).story(None), Plan(other_team).story(None)
    story.start()
    other_story.start()

    halt_and_clear(team, start_minutes=20)

    with later(hours=HALT_HOURS, minutes=55):
        leases.lapse_expired()
    assert (story["state"], other_story["state"]) == ("implementing", "pending")
    with later(hours=HALT_HOURS, minutes=65):
        leases.lapse_expired()
    assert story["state"] == "pending"


def test_overlapping_halts_extend_a_lease_once_and_the_log_has_the_duration(team):
    story = Plan(team).story(None)
    story.contract()
    expiry_before = datetime.fromisoformat(story["lease_expires_at"])
    steps.halt(team, "An earlier halt")

    halt_and_clear(team, start_minutes=60)

    extension = datetime.fromisoformat(story["lease_expires_at"]) - expiry_before
    assert extension.total_seconds() // 3600 == HALT_HOURS + 1
    assert team.log()[-1]["metadata"] == {"lease_extension_seconds": extension.total_seconds() // 1}


def test_a_start_capability_issued_before_the_halt_still_works(team):
    story = Plan(team).story(None)
    cap_id = story.claim()["capability"]["cap_id"]

    halt_and_clear(team)

    with later(hours=HALT_HOURS, minutes=65):
        assert story.refused(team.agent, "start", {"cap_id": cap_id}) == (403, "cap_rejected")
    with later(hours=HALT_HOURS, minutes=55):
        assert (
            story.step(team.agent, "start", {"cap_id": cap_id})["story"]["state"] == "implementing"
        )


def test_a_forged_capability_is_not_signed_by_the_extension(team):
    story = Plan(team).story(None)
    forged = story.claim()["capability"] | {"nonce": "forged"}
    Story.objects.filter(id=story.id).update(capability=forged)

    halt_and_clear(team)

    assert story.refused(team.agent, "start") == (403, "cap_rejected")


def test_the_drawn_verifier_is_not_replaced(team):
    verifier, story = team.key("verifier"), Plan(team).story(None)
    story.review()
    team.key("verifier")

    halt_and_clear(team)

    with later(hours=HALT_HOURS, minutes=55):
        leases.redraw_verifiers()
        story.step(verifier, "verify")
    assert "verifier_redrawn" not in team.actions(story.id)


def test_an_array_item_stays_with_its_worker(team):
    job = {"task": "Double it", "array": [1], "lease_seconds": 600}
    path = f"/array_jobs/{team.agent.post('/array_jobs', job)['job_id']}/next_item"
    other_worker = team.key("agent")
    team.agent.post(path)

    halt_and_clear(team)

    with later(hours=HALT_HOURS, minutes=5):
        assert "retry_after" in other_worker.post(path)
    with later(hours=HALT_HOURS, minutes=15):
        assert other_worker.post(path)["index"] == 0
