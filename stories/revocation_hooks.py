"""Undoes what a revoked key did for the stories that are not verified yet."""

from loopsite.identity.models import ApiKey
from loopsite.identity.provenance import HOST_ACTOR_TYPE
from loopsite.ledger.log import Log
from stories import transitions
from stories.models import State, Story
from stories.verification import reassessment


def void_reviews(log: Log, key: ApiKey) -> None:
    # The host revokes a key only to retire it, which voids nothing.
    if log.actor.kind != HOST_ACTOR_TYPE:
        reassessment.reassess_reported_stories(log, reviewed_at__isnull=False)


def release_review_leases(log: Log, key: ApiKey) -> None:
    revoked = ApiKey.objects.filter(root_id=key.root_id, revoked_at=log.now).values("agent")
    reported = Story.objects.filter(tenant=log.tenant, state=State.REPORTED_DONE)
    for story in reported.filter(reviewer_agent_id__in=revoked):
        transitions.change(log, story, "review_unclaimed", **transitions.NO_REVIEW_LEASE)


REVOCATION_HANDLERS = [void_reviews, release_review_leases]
