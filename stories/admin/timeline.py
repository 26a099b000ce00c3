"""A story's chain of custody, read from the log."""

from dataclasses import dataclass
from typing import Any

from loopsite.identity.models import ApiKey
from loopsite.ledger.models import Entry
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.models import Story

SHOWN = 60
QUIET_ACTIONS = ("lease_renewed", "auto_reset")
TONES = {
    **dict.fromkeys(["verified", "signed_off"], "good"),
    **dict.fromkeys(["rejected", "run_error", "backfill_failed", "backfill_refused"], "bad"),
    **dict.fromkeys(["self_report_blocked", "self_review_blocked", "self_verify_blocked"], "bad"),
    **dict.fromkeys(["escalated", "parked", "reopened", "criteria_changed"], "warning"),
    **dict.fromkeys(["review_voided", "verify_voided", "flags_reopened"], "warning"),
    **dict.fromkeys(["claimed", "review_requested", "reported", "review_completed"], "busy"),
}


@dataclass(frozen=True)
class Event:
    entry: Entry
    tone: str
    who: dict[str, Any]
    # From the key that an operator issued down to the one that acted.
    lineage: list[ApiKey]
    commit: str
    remark: str


def events(actor: Actor, story: Story) -> list[Event]:
    """The latest, oldest first."""
    own = Entry.objects.filter(entity_id=story.id).exclude(action__in=QUIET_ACTIONS)
    entries = list(own.order_by("-position")[:SHOWN])[::-1]
    key_ids = {key for entry in entries for key in entry.content["actor"].get("lineage", ())}
    keys = {str(key.id): key for key in access.visible(actor, ApiKey).filter(id__in=key_ids)}
    return [_event(entry, keys) for entry in entries]


def _event(entry: Entry, keys: dict[str, ApiKey]) -> Event:
    who, said = entry.content["actor"], entry.content["metadata"]
    remarks = (said.get(name) for name in ("reason", "summary", "note", "error"))
    return Event(
        entry=entry,
        tone=TONES.get(entry.action, "idle"),
        who=who,
        lineage=[keys[key_id] for key_id in who.get("lineage", ())],
        commit=said.get("commit_sha") or (entry.content["new_state"] or {}).get("commit_sha", ""),
        remark=next((remark for remark in remarks if isinstance(remark, str) and remark), ""),
    )
