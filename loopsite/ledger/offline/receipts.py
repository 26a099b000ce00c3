"""The form of a receipt: an in-toto statement about one log entry, in a DSSE envelope."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import pydantic_core
from pydantic import Base64Bytes, BaseModel

from loopsite.ledger import encoding, merkle, signatures
from loopsite.ledger.offline import Rejected
from loopsite.ledger.signatures import Hash, Head

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:loopsite:verified-story:v1"


class EnvelopeSignature(BaseModel):
    sig: Base64Bytes


class Envelope(BaseModel):
    payload: Base64Bytes
    payloadType: Literal["application/vnd.in-toto+json"]
    signatures: list[EnvelopeSignature]


class LogProof(BaseModel):
    leaf: str
    proof: list[Hash]
    head: Head


def signed_bytes(payload: bytes) -> bytes:
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def statement(leaf: bytes, proof: Sequence[str], head: Mapping[str, Any]) -> dict[str, Any]:
    """All that it says follows from the leaf, so it can say nothing that the log does not."""
    entry = pydantic_core.from_json(leaf)
    facts = {**(entry["new_state"] or {}), **entry["metadata"]}
    commit = facts.get("commit_sha")
    digest = {"gitCommit": commit} if commit else {"sha256": merkle.leaf_hash(leaf).hex()}
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": f"story/{entry['entity_id']}", "digest": digest}],
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            **facts,
            "tenant_id": entry["tenant_id"],
            "project_id": entry["project_id"],
            "story_id": entry["entity_id"],
            "verified_at": entry["inserted_at"],
            "log": {
                "position": entry["position"],
                "leaf": encoding.base64url(leaf),
                "proof": proof,
                "head": head,
            },
        },
    }


def check(envelope: Envelope, trusted_keys: Sequence[bytes]) -> dict[str, Any]:
    """Returns the statement's predicate."""
    message = signed_bytes(envelope.payload)
    if not any(signatures.is_signed(message, s.sig, trusted_keys) for s in envelope.signatures):
        raise Rejected("The receipt was changed, or is not signed by that key.")
    try:
        stated = pydantic_core.from_json(envelope.payload)
        _check_against_log(stated, trusted_keys)
    except ValueError, LookupError, TypeError:
        raise Rejected("The signed statement is not a Loopsite receipt.") from None
    return dict(stated["predicate"])


def _check_against_log(stated: dict[str, Any], trusted_keys: Sequence[bytes]) -> None:
    given = stated["predicate"]["log"]
    log = LogProof.model_validate(given)
    head, leaf = log.head, encoding.from_base64url(log.leaf)
    entry = pydantic_core.from_json(leaf)
    proof = [encoding.from_base64url(node) for node in log.proof]
    if not head.is_signed_by(trusted_keys):
        raise Rejected("The receipt's head is not signed by that key.")
    if not merkle.is_included(
        merkle.leaf_hash(leaf), entry["position"], head.size, proof, head.root
    ):
        raise Rejected(f"Entry {entry['position']} is not in the log that the head covers.")
    is_verification = (entry["entity_type"], entry["action"]) == ("story", "verified")
    if not is_verification or stated != statement(leaf, log.proof, given["head"]):
        raise Rejected(f"Entry {entry['position']} does not say what the receipt says.")


def caveats(facts: Mapping[str, Any]) -> Iterator[str]:
    """The ways in which this verification was weaker than the usual one."""
    if facts["backfill"]:
        yield "it was backfilled: an operator accepted it, and no agent reviewed it."
    if facts["sandbox"] == "none":
        yield "its criteria ran with no sandbox."
    if any(review["by_sibling"] for review in facts["reviews"]):
        yield "its reviewer and its implementer were dispatched under the same root."
    if any(sign_off["actor"]["software"] for sign_off in facts["sign_offs"]):
        yield "it was signed off with a software passkey."
    records = [*facts["reviews"], facts["verify_request"], facts["backfill"]]
    actors = [*facts["implementers"], *(record["actor"] for record in records if record)]
    # The field is absent from entries written before it was introduced.
    if any(actor.get("minted_on_command_line") for actor in actors):
        yield "it rests on a key that was minted on the server's command line, not by an operator."
