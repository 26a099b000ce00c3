import re

import pytest

from loopsite.identity.models import ApiKey
from tests.cast import Caller
from tests.clocks import later
from tests.dashboard.forms import Operator


def rotate_key(team, key_id, **body):
    return team.user.post(f"/api_keys/{key_id}/rotate", body)["new_key"]


def is_authenticated(raw_key):
    return Caller(raw_key).send("GET", "/tenants/me").status_code == 200


@pytest.mark.parametrize("grace_period_hours", [0, 24])
def test_after_repeated_rotations_only_the_last_key_remains(team, grace_period_hours):
    old_id = team.agent.actor.key_id

    *lost_keys, last_key = (
        rotate_key(team, old_id, grace_period_hours=grace_period_hours) for _ in range(3)
    )

    assert last_key["expires_at"] is None
    assert not any(is_authenticated(key["raw_key"]) for key in lost_keys)
    assert is_authenticated(team.agent.raw_key) == bool(grace_period_hours)
    with later(hours=25):
        assert is_authenticated(last_key["raw_key"])
        assert not is_authenticated(team.agent.raw_key)


def test_a_repeated_rotation_keeps_the_original_expiry(team):
    body = {"name": "temporary", "role": "agent", "expires_at": "2099-01-01T00:00:00Z"}
    old_key = team.user.post("/api_keys", body)["api_key"]
    rotate_key(team, old_key["id"])
    assert rotate_key(team, old_key["id"])["expires_at"] == old_key["expires_at"]


def test_a_replacement_in_use_is_not_replaced_through_the_old_key(team):
    old_id = team.agent.actor.key_id
    new_key = rotate_key(team, old_id)
    assert is_authenticated(new_key["raw_key"])

    assert team.user.refused("POST", f"/api_keys/{old_id}/rotate") == (422, "key_not_rotatable")

    listed = {key["id"]: key for key in team.user.get("/api_keys")["api_keys"]}
    assert listed[str(old_id)]["replaced_by_id"] == new_key["id"]
    assert listed[new_key["id"]]["expires_at"] is None


def test_a_revoked_key_or_a_dispatch_cannot_be_rotated(team):
    old_id, dispatch_id = team.agent.actor.key_id, team.orchestrator.dispatch("agent").actor.key_id
    rotate_key(team, old_id)
    team.user.delete(f"/api_keys/{old_id}")
    for key_id in old_id, dispatch_id:
        assert team.user.refused("POST", f"/api_keys/{key_id}/rotate") == (422, "key_not_rotatable")


def test_a_later_rotation_shortens_earlier_grace_periods(team):
    new_key = rotate_key(team, team.agent.actor.key_id)
    rotate_key(team, new_key["id"], grace_period_hours=0)
    assert not is_authenticated(team.agent.raw_key)


def test_a_double_submission_shows_the_only_permanent_key(team):
    operator, old = Operator(team), team.agent.actor
    for _ in range(2):
        page = operator.post(f"/keys/{old.key_id}/rotate/", {"grace_period_hours": 24})

    permanent_key = ApiKey.objects.get(root_id=old.root_id, expires_at=None)
    assert Caller(re.search(r"lc_[\w-]{40}", page.text)[0]).actor.key_id == permanent_key.id
    assert "Never expires" in page.text
    list_text = operator.get("/keys/").text
    assert f"{team.agent.raw_key[:8]} Replaced in 23 h" in list_text
    assert f"{permanent_key.prefix} Live Never" in list_text
    assert "Rotate" not in operator.get(f"/keys/{old.key_id}/").text


@pytest.mark.parametrize("revoked_name", ["old", "new", "old_child"])
def test_revoke_ends_exactly_the_keys_on_the_keys_page(team, revoked_name):
    operator, old = Operator(team), team.orchestrator
    new = Caller(rotate_key(team, old.actor.key_id)["raw_key"])
    callers = {"old": old, "new": new, "old_child": old.dispatch("orchestrator")}
    callers |= {
        "new_child": new.dispatch("agent"),
        "grandchild": callers["old_child"].dispatch("agent"),
    }
    revoke_paths = {name: f"/keys/{each.actor.key_id}/revoke/" for name, each in callers.items()}
    page = operator.get(revoke_paths[revoked_name].removesuffix("revoke/"))

    operator.post(revoke_paths[revoked_name])

    ended = {name for name, caller in callers.items() if not is_authenticated(caller.raw_key)}
    expected = {
        "old": {"old", "old_child", "grandchild"},
        "new": set(callers),
        "old_child": {"old_child", "grandchild"},
    }
    assert ended == expected[revoked_name]
    assert {name for name, path in revoke_paths.items() if path in page.actions} == ended
