"""Contracts, claims and capabilities run out, so that a dead agent holds nothing for ever."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from loopsite import refusals
from loopsite.identity.models import ApiKey
from loopsite.ledger.log import writing
from loopsite.tenants.actors import Actor, Role
from loopsite.tenants.models import Tenant
from stories import capabilities, separation, transitions
from stories.capabilities import Capability
from stories.inputs import steps
from stories.models import Claim, State, Story
from stories.models.stories import HANDED_IN
from stories.services.reviews import VERIFIERS
from stories.turns import changing


def renew(actor: Actor, story_id: UUID, holder: steps.ByHolder) -> Story:
    with changing(actor, story_id) as (log, story):
        separation.require_holder(actor, story, "renew-claim", holder.claim_epoch)
        if story.state in HANDED_IN:
            raise transitions.wrong_state(story, "renew-claim")
        transitions.change(log, story, "lease_renewed", **transitions.renewal(log, story))
        return story


def recover_capability(actor: Actor, story_id: UUID, recovery: steps.Recovery) -> Capability:
    """A holder that crashed gets a fresh start_cap, and a verifier is shown the one it has."""
    with changing(actor, story_id) as (log, story):
        if recovery.cap_type == "verify_cap":
            separation.require_other_agent(
                actor, story, separation.list_implementers(story), "verify"
            )
            actor.require_role(*VERIFIERS, to="verify")
            if story.capability is None or story.state != State.REPORTED_DONE:
                raise transitions.wrong_state(story, "recover-cap")
            return capabilities.usable(log, story, "verify_cap")
        if recovery.cap_type != "start_cap":
            raise refusals.invalid("cap_type", "That step needs no capability. Call it directly")
        if not separation.is_holder(actor, story):
            raise refusals.not_found("story assigned to you")
        if story.state != State.ASSIGNED:
            raise transitions.wrong_state(story, "recover-cap")
        fresh = capabilities.mint(log, story, "start_cap", actor.root_id, round=story.round)
        capability: Capability = fresh["capability"]
        fields = fresh | transitions.renewal(log, story)
        details = {"cap_id": capability["cap_id"]}
        transitions.change(log, story, "capability_recovered", details=details, **fields)
        return capability


def lapse_expired() -> None:
    # While a tenant is halted its agents cannot renew anything.
    expired = Story.objects.filter(lease_expires_at__lte=timezone.now(), tenant__halted_at=None)
    for story_id, tenant_id in expired.values_list("id", "tenant"):
        with writing(Actor.server(tenant_id)) as log:
            if story := expired.filter(id=story_id).first():
                transitions.release(log, story, "lease_lapsed")


def redraw_verifiers() -> None:
    """Draws again where the verifier let its turn pass or lost its key, or a first has come."""
    now = timezone.now()
    running = Tenant.objects.filter(halted_at=None)
    reported = Story.objects.filter(tenant__in=running, state=State.REPORTED_DONE)
    waiting = reported.exclude(capability_expires_at=None)
    live_keys = ApiKey.objects.live(now).filter(root_id=OuterRef("verifier_root_id"))
    is_gone = Q(~Exists(live_keys), verifier_root_id__isnull=False)
    implementers = Claim.objects.filter(story=OuterRef(OuterRef("id"))).values("agent")
    verifiers = ApiKey.objects.live(now).filter(tenant=OuterRef("tenant"), role=Role.VERIFIER)
    has_come = Q(Exists(verifiers.exclude(agent__in=implementers)), verifier_root_id=None)
    due = waiting.filter(Q(capability_expires_at__lte=now) | is_gone | has_come)
    for story_id, tenant_id in due.values_list("id", "tenant"):
        with writing(Actor.server(tenant_id)) as log:
            if story := due.filter(id=story_id).first():
                drawn = capabilities.draw_verifier(log, story, separation.claims_on(story))
                details = {"drawn": drawn["verifier_root_id"]}
                transitions.change(log, story, "verifier_redrawn", details=details, **drawn)
