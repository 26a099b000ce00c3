import base64
import json

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

from loopsite.ledger.offline import command, receipts
from loopsite.management import host_keys
from loopsite.tenants import signing
from loopsite.tenants.models import Tenant
from stories.services import releases
from tests.cast import Caller
from tests.ledger import steps, tampering
from tests.plans import Plan, work
from tests.repos import CODE_BINDING


@pytest.fixture
def audit(team, tmp_path, capsys):
    def run(envelope, *options, key_of=team):
        (tmp_path / "receipt.json").write_text(json.dumps(envelope, indent=2))
        (tmp_path / "key.pem").write_bytes(steps.public_key(key_of))
        arguments = [f"{tmp_path}/receipt.json", "--key", f"{tmp_path}/key.pem", *options]
        return command.main(arguments), capsys.readouterr().out

    return run


@pytest.fixture
def story(team):
    story = Plan(team).story(None, title="Café \N{PARTY POPPER}")
    story.finish()
    return story


def receipt_of(story):
    return story.team.agent.get(f"{story.path}/receipt")


def opened(envelope):
    return json.loads(base64.b64decode(envelope["payload"]))


def holding(envelope, statement):
    return envelope | {"payload": base64.b64encode(json.dumps(statement).encode()).decode()}


def test_it_says_what_was_checked_at_which_commit_and_by_whom(team, repo, audit):
    story, commit = Plan(team, repo).story(CODE_BINDING, None), repo.fix()
    story.finish(commit)

    envelope = receipt_of(story)

    facts = opened(envelope)["predicate"]
    assert opened(envelope)["subject"][0]["digest"] == {"gitCommit": commit}
    assert [result["status"] for result in facts["results"]] == ["pass", "pass"]
    assert facts["implementers"][0]["agent_id"] == str(team.agent.actor.agent_id)
    assert facts["reviews"][0]["actor"]["agent_id"] == str(team.reviewer.actor.agent_id)
    assert facts["sign_offs"][0]["actor"]["software"] is True
    status, said = audit(envelope, "--commit", commit)
    assert (status, commit in said, "software passkey" in said) == (0, True, True)
    assert audit(envelope, "--commit", repo.first)[0] == 1


def test_an_independent_dsse_library_accepts_it(team, story):
    envelope = receipt_of(story)
    key_id = envelope["signatures"][0]["keyid"]
    key = SSlibKey.from_crypto(load_pem_public_key(steps.public_key(team)), key_id)

    assert Envelope.from_dict(envelope).verify([key], 1)


def test_a_changed_receipt_or_another_key_fails(other_team, story, audit):
    envelope = receipt_of(story)
    statement = opened(envelope)
    statement["predicate"]["title"] = "Something else"

    assert audit(envelope)[0] == 0
    assert audit(holding(envelope, statement))[0] == 1
    assert audit(envelope | {"signatures": []})[0] == 1
    assert audit(envelope, key_of=other_team)[0] == 1


@pytest.mark.parametrize(
    ("lie", "said"),
    [
        (lambda facts: facts.update(title="Something else"), "does not say what the receipt says"),
        (lambda facts: facts["log"]["proof"].reverse(), "is not in the log"),
        (lambda facts: facts["log"]["head"].update(chain_position=99), "head is not signed"),
        (lambda facts: facts.pop("log"), "not a Loopsite receipt"),
    ],
)
def test_even_the_tenants_key_cannot_say_what_the_log_does_not(team, story, audit, lie, said):
    statement = opened(receipt_of(story))
    lie(statement["predicate"])
    message = receipts.signed_bytes(json.dumps(statement).encode())
    signature = base64.b64encode(signing.sign(Tenant.objects.get(id=team.id), message)).decode()

    forged = holding(receipt_of(story), statement) | {"signatures": [{"sig": signature}]}

    assert said in audit(forged)[1]


def test_the_server_signs_no_receipt_for_an_edited_entry(team, story):
    entry = tampering.entries(team).get(action="verified")
    entry.leaf = entry.leaf.replace("Café", "Bank")
    with tampering.unguarded():
        entry.save()

    assert team.agent.refused("GET", f"{story.path}/receipt") == (503, "log_damaged")


def test_receipts_and_capabilities_outlive_a_rotation(team, story, audit):
    before, next_story = receipt_of(story), Plan(team).story()
    capability = next_story.claim()["capability"]

    steps.rotate_signing_key(team)

    assert audit(before)[0] == audit(receipt_of(story))[0] == 0
    assert next_story.step(team.agent, "start", {"cap_id": capability["cap_id"]})


def test_a_backfill_is_named_as_one(team, repo, audit):
    repo.fix("main")
    story = Plan(team, repo).story(CODE_BINDING)
    story.step(team.orchestrator, "backfill", {"reason": "Done last year"})
    work(team)
    story.approve()

    assert "backfilled" in audit(receipt_of(story))[1]


def test_only_a_story_that_is_verified_now_has_one(team, other_team, story):
    assert other_team.user.refused("GET", f"{story.path}/receipt") == (404, "not_found")
    releases.reopen(team.operator, story.id, reason="It is wrong")
    assert team.user.refused("GET", f"{story.path}/receipt") == (409, "story_not_verified")


def test_keys_minted_on_the_command_line_are_marked_with_their_dispatches(team, story, audit):
    assert "command line" not in audit(receipt_of(story))[1]
    root = Caller(host_keys.issue(team.slug, "Claude Code", "orchestrator").raw_key)
    marked = Plan(team).story(None)
    marked.report()
    marked.step(root.dispatch("reviewer"), "review-complete")
    marked.step(root, "verify")
    marked.approve()

    facts = json.loads(base64.b64decode(receipt_of(marked)["payload"]))["predicate"]
    actors = [
        *facts["implementers"],
        facts["reviews"][0]["actor"],
        facts["verify_request"]["actor"],
    ]
    assert [actor["minted_on_command_line"] for actor in actors] == [False, True, True]
    status, output = audit(receipt_of(marked))
    assert (status, "minted on the server's command line" in output) == (0, True)
