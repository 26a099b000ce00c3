"""Reopening a story withdraws its approvals, and a receipt names every approval that it used."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import IntegrityError, transaction
from django.utils import timezone

from loopsite.database import guards
from stories.models import Story
from stories.receipts import selectors
from stories.services import releases
from stories.verification.models import ApprovedContent, Run
from tests.plans import Plan, work
from tests.repos import CODE_BINDING, FIXED, TEST_BINDING, Repo


@pytest.fixture
def commit(plan):
    """A commit whose criterion already holds at its base, which only an operator can approve."""
    plan.repo.commit({"cart.py": FIXED})
    return plan.repo.commit({"notes.txt": "Done\n"}, branch="idle")


@pytest.fixture
def approved(plan, commit):
    story = plan.story(CODE_BINDING)
    story.finish(commit)
    assert list_sign_offs(story)
    return story


def submit(story, commit):
    story.review(commit)
    story.step(story.team.orchestrator, "verify")
    work(story.team)


def reopen(story):
    releases.reopen(story.team.operator, story.id, reason="Approved by mistake")


def list_sign_offs(story):
    return selectors.statement(story.team.operator, story.id)["predicate"]["sign_offs"]


def test_after_reopening_a_removed_test_needs_an_operator_again(team, tmp_path):
    plan = Plan(team, Repo(tmp_path / "tested", with_tests=True))
    tests = "from cart import total\n\n\ndef test_total():\n    assert total([2, 3]) == 5\n"
    code = "def total(prices):\n    return sum(prices) or None\n"
    commit = plan.repo.commit({"cart.py": code, "test_cart.py": tests}, branch="weaken")
    approved = plan.story(TEST_BINDING)
    approved.finish(commit)
    reopen(approved)
    submit(approved, commit)

    assert (approved["state"], approved.run["awaits"]) == ("reported_done", "operator")
    approved.approve()
    assert [sign_off["run_id"] for sign_off in list_sign_offs(approved)] == [approved.run["id"]]


def test_a_receipt_names_an_approval_from_another_story(plan, approved, commit):
    story = plan.story(CODE_BINDING)
    submit(story, commit)

    (sign_off,) = list_sign_offs(story)
    assert (sign_off["story_id"], sign_off["commit_sha"]) == (approved.id, commit)
    assert sign_off["flag_ids"] == [flag["id"] for flag in story.run["flags"]]
    reopen(story)
    submit(story, commit)
    assert story.run["awaits"] == "operator"


def test_a_receipt_names_an_approval_from_an_earlier_round(team, plan, commit):
    story = plan.story(CODE_BINDING)
    story.report(commit)
    work(team)
    story.approve()
    first_run_id = story.run["id"]
    story.step(team.reviewer, "reject", {"reason": "No changelog"})
    submit(story, commit)

    assert [sign_off["run_id"] for sign_off in list_sign_offs(story)] == [first_run_id]


def test_an_open_story_that_used_the_approval_waits_again(team, plan, approved, commit):
    story = plan.story(CODE_BINDING)
    story.review(commit)
    work(team)
    assert story.run["status"] == "pass"
    with transaction.atomic():
        ApprovedContent.objects.active(plan.id).update(withdrawn_at=timezone.now())
        with pytest.raises(IntegrityError, match="withdrawn approval"), transaction.atomic():
            Story.objects.filter(id=story.id).update(state="verified")
        transaction.set_rollback(True)
    reopen(approved)

    story.step(team.orchestrator, "verify", status=202)
    story.approve()
    assert story["state"] == "verified"


def test_reopening_an_unrelated_story_withdraws_nothing(plan, approved):
    unrelated = plan.story(None)
    unrelated.finish(plan.repo.commit({"README": "Shop\n"}, branch="readme"))
    reopen(unrelated)

    assert ApprovedContent.objects.active(plan.id).exists()


@pytest.mark.parametrize("is_reopened", [False, True])
def test_the_migration_links_approvals_and_withdraws_reopened_ones(plan, approved, is_reopened):
    migration = import_module("stories.verification.migrations.0003_link_approvals_to_sign_offs")
    approvals = ApprovedContent.objects.filter(project=plan.id)
    if is_reopened:
        reopen(approved)
    with transaction.atomic():
        guards.remove()
        approvals.update(sign_off=None, withdrawn_at=None)
        migration.link_approvals(apps, None)

        assert {(str(a.sign_off.run_id), bool(a.withdrawn_at)) for a in approvals} == {
            (approved.run["id"], is_reopened)
        }
        assert Run.objects.get(story=approved.id).fingerprint == ""
        transaction.set_rollback(True)
