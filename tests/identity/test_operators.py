import pytest
from django.utils import timezone

from loopsite import links
from loopsite.identity import inputs
from loopsite.identity.models import Passkey
from loopsite.identity.services import keys, operators, passkeys
from loopsite.refusals import Refusal
from tests.cast import Caller
from tests.dashboard.forms import Operator
from tests.identity.browsers import Browser
from tests.identity.operator_actions import EMAIL, invite_operator, remove_operator, revoke_passkey


def begin_addition(owner, approver=None):
    assertion = (approver or owner).answer(passkeys.addition_challenge(owner.actor()))
    return passkeys.begin_addition(owner.actor(), assertion, "Spare")


def add_passkey(owner):
    spare = Browser()
    credential = spare.authenticator.create(begin_addition(owner), links.site_url())
    passkeys.finish_addition(owner.actor(), credential)
    spare.sign_in()
    return spare


def test_a_second_passkey_is_the_same_operator_and_can_revoke_the_first(team, founder):
    spare = add_passkey(founder)
    assert spare.actor().operator_id == team.operator.operator_id

    revoke_passkey(spare, team.operator.passkey_id)

    assert founder.actor() is None
    assert founder.sign_in()["error"]["status"] == 401
    assert team.actions(team.operator.passkey_id) == ["created", "revoked"]


def test_a_session_or_a_key_alone_changes_nothing(team):
    with pytest.raises(Refusal, match="needs a fresh assertion"):
        passkeys.begin_addition(team.operator, None, "Mine")
    with pytest.raises(Refusal, match="needs a fresh assertion"):
        operators.invite_operator(team.operator, EMAIL, None)
    with pytest.raises(Refusal, match="No API key may add a passkey"):
        passkeys.addition_challenge(team.user.actor)


def test_a_challenge_to_add_a_passkey_signs_nobody_up(founder):
    assert Browser().finish_signup(begin_addition(founder))["error"]["status"] == 401


def test_approval_to_revoke_one_passkey_does_not_revoke_another(team, founder):
    spare = add_passkey(founder).actor()
    assertion = founder.answer(operators.revocation_challenge(team.operator, spare.passkey_id))
    with pytest.raises(Refusal, match="issued for something else"):
        operators.revoke_passkey(team.operator, team.operator.passkey_id, assertion)


def test_the_last_passkey_stays(team, founder):
    with pytest.raises(Refusal, match="no passkey"):
        revoke_passkey(founder, team.operator.passkey_id)
    with pytest.raises(Refusal, match="no passkey"):
        remove_operator(founder, team.operator.operator_id)
    assert founder.actor()


def test_another_tenants_people_are_not_found(founder, other_team):
    with pytest.raises(Refusal, match="no such passkey"):
        revoke_passkey(founder, other_team.operator.passkey_id)
    with pytest.raises(Refusal, match="no such operator"):
        remove_operator(founder, other_team.operator.operator_id)


def test_a_colleague_joins_under_the_invited_address_alone(team, founder):
    colleague, form = Browser(), invite_operator(founder)
    as_founder = form | {"email": "operator@example.com"}

    assert "email" in colleague.post("/signup/begin", as_founder)["error"]["details"]
    assert colleague.sign_up(form)["tenant"]["id"] == team.id
    assert colleague.actor().operator_id != team.operator.operator_id
    assert not operators.recent_recoveries(team.operator)
    with pytest.raises(Refusal, match="an operator already"):
        invite_operator(colleague, "OPERATOR@example.com")
    with pytest.raises(Refusal, match="another operator's"):
        begin_addition(founder, approver=colleague)


def test_removal_takes_away_sessions_user_keys_and_open_invitations(team, founder):
    colleague = Browser()
    first_key = Caller(colleague.sign_up(invite_operator(founder))["api_key"]["raw_key"])
    second_key, agent = (
        Caller(first_key.post("/api_keys", {"name": role, "role": role})["api_key"]["raw_key"])
        for role in ("user", "agent")
    )
    way_back = invite_operator(colleague, "friend@example.com")

    remove_operator(founder, colleague.actor().operator_id)

    assert colleague.actor() is None
    assert first_key.refused("GET", "/tenants/me") == (401, "key_revoked")
    assert second_key.refused("GET", "/tenants/me") == (401, "key_revoked")
    assert Browser().post("/signup/begin", way_back)["error"]["status"] == 403
    assert agent.get("/tenants/me") == team.user.get("/tenants/me")


def test_revoking_the_last_passkey_of_an_operator_removes_the_operator(team, founder):
    colleague = Browser()
    user_key = Caller(colleague.sign_up(invite_operator(founder))["api_key"]["raw_key"])
    first, spare = colleague.actor(), add_passkey(colleague).actor()
    revoke_passkey(founder, spare.passkey_id)
    assert user_key.get("/tenants/me")

    page = Operator(team).confirm(f"/passkeys/{first.passkey_id}/revoke/")

    assert f"and removed {EMAIL}" in page.text
    assert user_key.refused("GET", "/tenants/me") == (401, "key_revoked")
    assert team.actions(first.operator_id)[-1] == "removed"
    assert "Status Removed" in Operator(team).get(f"/operators/{first.operator_id}/").text


def test_an_operator_left_with_only_a_user_key_can_be_removed(team, founder):
    colleague, dashboard = Browser(), Operator(team)
    user_key = Caller(colleague.sign_up(invite_operator(founder))["api_key"]["raw_key"])
    operator_id = colleague.actor().operator_id
    # Earlier releases stored this state when the last passkey was revoked.
    Passkey.objects.filter(operator=operator_id).update(revoked_at=timezone.now())
    page = dashboard.get(f"/operators/{operator_id}/")
    assert "Status No passkey, but a live user key" in page.text

    dashboard.confirm(next(action for action in page.actions if "remove" in action))

    assert user_key.refused("GET", "/tenants/me") == (401, "key_revoked")


def test_a_request_authenticated_before_the_removal_issues_no_credential(team, founder):
    colleague = Browser()
    user_key = Caller(colleague.sign_up(invite_operator(founder))["api_key"]["raw_key"])
    session_actor, key_actor = colleague.actor(), user_key.actor
    credential = Browser().authenticator.create(begin_addition(colleague), links.site_url())

    remove_operator(founder, session_actor.operator_id)

    for actor in session_actor, key_actor:
        with pytest.raises(Refusal, match="revoked"):
            keys.create_key(actor, inputs.NewKey(name="late", role="user"))
        with pytest.raises(Refusal, match="revoked"):
            keys.rotate_key(actor, team.user.actor.key_id, inputs.Rotation())
    with pytest.raises(Refusal, match="revoked"):
        passkeys.finish_addition(session_actor, credential)
