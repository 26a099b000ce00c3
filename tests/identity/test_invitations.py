from importlib import import_module
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from loopsite.identity.services import invitations
from loopsite.tenants.models import Tenant
from tests.clocks import later
from tests.dashboard.forms import Operator
from tests.identity.browsers import Browser
from tests.identity.operator_actions import EMAIL, invite_operator, remove_operator, revoke_passkey
from tests.ledger import steps


def is_accepted(form):
    response = Browser().post("/signup/begin", form)
    assert "challenge" in response or response["error"]["code"] == "invitation_required"
    return "challenge" in response


def invite_as_host(team):
    token = invitations.invite(Tenant.objects.get(id=team.id))
    return {"token": token, "name": "Colleague", "email": EMAIL}


def list_emails(team):
    return [invitation["email"] for invitation in team.user.get("/invitations")["data"]]


def run_invite(*arguments):
    return call_command("invite", *arguments, stdout=StringIO())


@pytest.mark.parametrize("used_index", [0, 1])
def test_joining_voids_the_other_invitations_for_that_address(team, founder, used_index):
    forms = [invite_operator(founder), invite_operator(founder, EMAIL.upper())]
    invite_operator(founder, "unrelated@example.com")
    colleague = Browser()

    colleague.sign_up(forms.pop(used_index))

    assert list_emails(team) == ["unrelated@example.com"]
    remove_operator(founder, colleague.actor().operator_id)
    assert not is_accepted(forms[0])
    assert is_accepted(invite_operator(founder))


def test_a_sign_up_begun_before_the_removal_cannot_finish(team, founder):
    first_form, second_form = invite_operator(founder), invite_operator(founder)
    colleague, second_browser = Browser(), Browser()
    options = second_browser.post("/signup/begin", second_form)
    colleague.sign_up(first_form)
    remove_operator(founder, colleague.actor().operator_id)

    assert second_browser.finish_signup(options)["error"]["code"] == "invitation_required"
    assert second_browser.sign_in()["error"]["status"] == 401


@pytest.mark.parametrize("method", ["remove", "revoke_last_passkey"])
def test_removal_voids_invitations_that_accept_any_address(team, other_team, founder, method):
    first_form, second_form = invite_as_host(team), invite_as_host(team)
    other_tenants_form, colleague = invite_as_host(other_team), Browser()
    colleague.sign_up(first_form)
    invite_operator(colleague, "friend@example.com")
    assert list_emails(team) == [None, "friend@example.com"]

    if method == "remove":
        remove_operator(founder, colleague.actor().operator_id)
    else:
        revoke_passkey(founder, colleague.actor().passkey_id)

    assert list_emails(team) == []
    assert not is_accepted(second_form)
    assert is_accepted(other_tenants_form)


def test_the_migration_voids_invitations_for_addresses_that_have_joined(team, founder, monkeypatch):
    first_form, second_form = invite_operator(founder), invite_operator(founder)
    unrelated_form = invite_operator(founder, "unrelated@example.com")
    with monkeypatch.context() as patch:
        # Earlier releases left the second invitation open.
        patch.setattr(invitations, "withdraw_after_joining", lambda log, email: None)
        Browser().sign_up(first_form)
    assert is_accepted(second_form)
    name = "loopsite.identity.migrations.0003_link_rotated_keys_and_void_invitations"

    import_module(name).void_redundant_invitations(apps, connection.schema_editor())

    assert not is_accepted(second_form)
    assert is_accepted(unrelated_form)


def test_the_api_lists_and_withdraws_an_invitation_even_during_a_halt(team, other_team, founder):
    form = invite_operator(founder)
    (invitation,) = team.user.get("/invitations")["data"]
    path = f"/invitations/{invitation['id']}"
    assert invitation["invited_by"] == "operator@example.com"
    assert list_emails(other_team) == []
    assert other_team.user.refused("DELETE", path) == (404, "not_found")
    assert team.orchestrator.refused("GET", "/invitations") == (403, "wrong_role")
    assert team.orchestrator.refused("DELETE", path) == (403, "wrong_role")
    with later(hours=25):
        assert list_emails(team) == []
    steps.halt(team)

    assert team.user.delete(path)["data"] == invitation

    assert not is_accepted(form)
    assert team.actions(team.id)[-1] == "invitation_withdrawn"
    assert team.user.refused("DELETE", path) == (404, "not_found")


def test_the_dashboard_lists_and_withdraws_an_invitation(team, founder):
    form, operator = invite_operator(founder), Operator(team)
    page = operator.get("/operators/")
    assert f"{EMAIL} invited by operator@example.com" in page.text

    operator.post(next(action for action in page.actions if "withdraw" in action))

    assert not is_accepted(form)
    assert EMAIL not in operator.get("/operators/").text


def test_the_command_lists_and_withdraws_both_kinds_of_invitation(team, founder):
    joining_form = invite_operator(founder)
    token = run_invite().partition("token=")[2]
    founding_form = joining_form | {"token": token, "slug": f"{team.slug}-2"}
    assert is_accepted(founding_form)
    (joining_line,) = run_invite("--list", "--tenant", team.slug).splitlines()
    founding_line = run_invite("--list").splitlines()[-1]
    assert joining_line.endswith(f"{team.slug}  {EMAIL}")

    for line in joining_line, founding_line:
        run_invite("--withdraw", line.split()[0])

    assert not is_accepted(joining_form)
    assert not is_accepted(founding_form)
