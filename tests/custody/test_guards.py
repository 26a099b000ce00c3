"""Goes round the services with raw SQL, and sees the database refuse each forbidden write."""

import uuid

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from loopsite.database import guards, schema
from loopsite.identity.models import ApiKey
from stories.models import Story, Submission
from stories.verification.models import ApprovedContent, Run
from tests.cast import Team
from tests.ledger import steps
from tests.plans import Plan

NEW_ID = f"'{uuid.UUID(int=1).hex}'"
NOW = "'2030-01-01 00:00:00'"


def copy(table, where, **changes):
    """Inserts a row like an existing one. The table's columns are looked up when it runs."""

    def statement():
        with connection.cursor() as cursor:
            columns = [
                c.name for c in connection.introspection.get_table_description(cursor, table)
            ]
        values = ", ".join(({"id": NEW_ID} | changes).get(name, f'"{name}"') for name in columns)
        return f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {where} LIMIT 1"

    return statement


def story(name, change):
    return f"UPDATE stories_story SET {change} WHERE id = {{{name}}}"


def own(table, change):
    return f"UPDATE {table} SET {change} WHERE {OWN}"


def delete(table):
    return f"DELETE FROM {table} WHERE {OWN}"


OWN = "tenant_id = {tenant}"
REVIEW = "story_id = {reviewed}"
DISPATCH = "id = {dispatch}"

# Each write, under words from the message with which it must be refused.
FORBIDDEN = {
    "entry cannot be changed": [own("ledger_entry", "leaf = 'x'"), delete("ledger_entry")],
    "only be added at the end": [
        copy("ledger_entry", OWN, id="-1"),
        copy("ledger_entry", OWN, id="-1", position="1000000"),
    ],
    "head cannot be changed": [
        own("ledger_signedhead", "root = signature"),
        delete("ledger_signedhead"),
    ],
    "head cannot be replaced": [copy("ledger_signedhead", OWN, id="-1")],
    "can only grow": [
        own("ledger_tip", "size = size - 1"),
        own("ledger_tip", "peaks = last_hash || peaks"),
    ],
    "log cannot be deleted": [delete("ledger_tip")],
    "halt can be cleared once": [own("ledger_halt", "reason = 'x'")],
    "halt cannot be deleted": [delete("ledger_halt")],
    "live passkeys clears a halt": [
        own("ledger_halt", f"cleared_at = {NOW}, cleared_by = {NEW_ID}")
    ],
    "stays halted": ["UPDATE tenants_tenant SET halted_at = NULL WHERE id = {tenant}"],
    "retired once": [own("tenants_signingkey", "public_key = public_key || public_key")],
    "signing key cannot be deleted": [delete("tenants_signingkey")],
    "passkey cannot be swapped": [own("identity_passkey", "is_software = FALSE")],
    "role, agent, lineage and scope": [
        own("identity_apikey", "role = 'orchestrator'"),
        own("identity_apikey", f"root_id = {NEW_ID}"),
        own("identity_apikey", "story_id = NULL"),
    ],
    "stays revoked": [own("identity_apikey", "revoked_at = NULL")],
    "keeps its parent's root": [
        copy("identity_apikey", DISPATCH, digest="'x'", root_id=NEW_ID),
        copy("identity_apikey", DISPATCH, digest="'x'", parent_id="id", story_id="NULL"),
        copy("identity_apikey", DISPATCH, digest="'x'", parent_id="id", expires_at="'2999-01-01'"),
    ],
    "dispatch_expires_and_is_no_user": [
        copy("identity_apikey", DISPATCH, digest="'x'", role="'verifier'")
    ],
    "starts as pending": [copy("stories_story", "id = {verified}", number="'9'")],
    "not a transition": [
        story("pending", "state = 'rejected'"),
        story("verified", "state = 'contracted'"),
    ],
    "each claim is recorded": [
        story("contracted", "state = 'assigned', round = 1"),
        story("reported", "round = 0, state = 'pending'"),
    ],
    "freezes the criteria": [
        story(name, "acceptance_criteria = '[]'") for name in ("contracted", "verified")
    ],
    "cannot be swapped": [story(name, "commit_sha = 'abc'") for name in ("reported", "verified")],
    "story cannot be moved": [story("pending", f"project_id = {NEW_ID}")],
    "verified story cannot be deleted": ["DELETE FROM stories_story WHERE id = {verified}"],
    "claim cannot be changed": [own("stories_claim", f"root_id = {NEW_ID}")],
    "claim lasts as long": ["DELETE FROM stories_claim WHERE story_id = {verified}"],
    "review cannot be changed": [own("stories_review", "commit_sha = 'abc'")],
    "cannot review it": [
        copy("stories_review", REVIEW, agent_id="{implementer}"),
        copy("stories_review", REVIEW, key_id="{implementers_key}"),
        copy("stories_review", REVIEW, root_id="{implementers_key}"),
    ],
    "cannot review that commit": [copy("stories_review", REVIEW, commit_sha="'c0ffee'")],
    "submission cannot be changed": [
        own("stories_submission", f"root_id = {NEW_ID}"),
        delete("stories_submittedchange"),
    ],
    "review_leaves_no_finding_open": [copy("stories_review", REVIEW, findings_count="1")],
    "spend a capability": [
        story("assigned", "state = 'implementing'"),
        story("reported", "verify_request = '[]'"),
    ],
    "needs a passing run and a review": [
        story(name, "state = 'verified'") for name in ("reported", "reviewed", "passed")
    ],
    "review by a revoked key": [story("revoked", "state = 'verified'")],
    "withdrawn approval": [story("withdrawn", "state = 'verified'")],
    "approval can only be withdrawn": [own("verification_approvedcontent", "withdrawn_at = NULL")],
    "backfill needs an operator": [
        story(name, "state = 'verified', is_backfilled = TRUE") for name in ("pending", "backfill")
    ],
    "verdict cannot be changed": [
        "UPDATE verification_run SET status = 'fail' WHERE story_id = {verified}",
        "UPDATE verification_run SET status = 'needs_review' WHERE story_id = {verified}",
        "UPDATE verification_run SET story_id = {reviewed}, round = 9 WHERE story_id = {verified}",
    ],
    "sign-off cannot be changed": [own("verification_signoff", "note = 'x'")],
}


@pytest.fixture(scope="module")
def ids(database):
    """A halted tenant with a story in each state that matters."""
    team = Team()
    plan = Plan(team)
    names = ("pending", "contracted", "assigned", "reported", "reviewed", "passed", "verified")
    stories = {name: plan.story(None) for name in (*names, "backfill", "revoked", "withdrawn")}
    stories["contracted"].contract()
    stories["assigned"].claim()
    stories["reported"].report()
    stories["reviewed"].review()
    stories["passed"].report()
    stories["passed"].approve()
    stories["verified"].finish()
    stories["backfill"].step(team.orchestrator, "backfill", {"reason": "Done"})
    for name, reviewer in (("withdrawn", team.reviewer), ("revoked", team.key("reviewer"))):
        stories[name].report()
        stories[name].step(reviewer, "review-complete")
        stories[name].approve()
    # Not through the services, which would void the review and reopen the flag.
    ApiKey.objects.filter(id=reviewer.actor.key_id).update(revoked_at=timezone.now())
    flags = [{"id": "test_removed-1", "level": "operator", "cleared_by": "operator"}]
    Run.objects.filter(story=stories["withdrawn"].id).update(flags=flags)
    dispatch = team.orchestrator.dispatch("orchestrator", story_id=stories["pending"].id)
    ApprovedContent.objects.create(
        tenant_id=team.id, project_id=plan.id, flag_id="test_removed-1", withdrawn_at=timezone.now()
    )
    for name, caller in (("reviewed", team.agent), ("pending", team.reviewer)):
        actor = caller.actor
        Submission.objects.create(
            story_id=stories[name].id,
            round=1,
            commit_sha="c0ffee",
            is_complete=True,
            actor=actor.describe(),
            **{
                field: getattr(actor, field)
                for field in ("tenant_id", "agent_id", "key_id", "root_id")
            },
        ).changes.create(tenant_id=team.id, change_id="c0ffee")
    steps.halt(team)
    found = {name: one.id for name, one in stories.items()} | {
        "tenant": team.id,
        "dispatch": dispatch.actor.key_id,
        "implementer": team.agent.actor.agent_id,
        "implementers_key": team.agent.actor.key_id,
    }
    return {name: f"'{uuid.UUID(str(value)).hex}'" for name, value in found.items()}


def attempt(statement):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)
        transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("words", "write"), [(words, write) for words in FORBIDDEN for write in FORBIDDEN[words]]
)
def test_the_database_refuses(ids, words, write):
    statement = write() if callable(write) else write
    with pytest.raises(IntegrityError, match=words):
        attempt(statement.format(**ids))


def test_the_log_cannot_be_emptied_or_overwritten_by_an_engines_own_means(ids):
    if connection.vendor == "sqlite":
        statement = "INSERT OR REPLACE INTO ledger_entry SELECT * FROM ledger_entry LIMIT 1"
    else:
        statement = "TRUNCATE ledger_entry"
    with pytest.raises(IntegrityError, match="a log entry"):
        attempt(statement)


def test_every_guard_of_custody_is_tried_above(database):
    apps = {"tenants", "ledger", "identity", "stories", "verification"}
    messages = {g.message for g in guards.declared() if g.model._meta.app_label in apps}
    assert not {m for m in messages if not any(words in m for words in FORBIDDEN)}


def test_a_dropped_guard_is_put_back_at_start_up(database):
    guards.remove()
    assert guards.missing()
    schema.prepare()
    assert not guards.missing()


def test_guards_survive_a_migration_that_rebuilds_their_table(ids):
    old = Story._meta.get_field("title")
    wider = old.clone()
    wider.max_length, wider.model = old.max_length + 1, Story
    wider.set_attributes_from_name("title")

    guards.before_migrating(plan=["widen the title"])
    with connection.schema_editor() as editor:
        editor.alter_field(Story, old, wider)
        editor.alter_field(Story, wider, old)
    schema.prepare()

    with pytest.raises(IntegrityError, match="not a transition"):
        attempt(story("pending", "state = 'rejected'").format(**ids))
