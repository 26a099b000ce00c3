"""Who created or revoked a key, as the audit log records it."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef

from loopsite.identity.models import ApiKey
from loopsite.ledger.models import Entry

# The `actor_type` of commands run in the server's data directory, such as `connect` and `work`.
HOST_ACTOR_TYPE = "system"


def find_distrusted_key_ids(key_ids: Iterable[UUID | str]) -> set[str]:
    """Return those of `key_ids` that were revoked, except keys that `work` retired."""
    retirements = Entry.objects.filter(
        entity_id=OuterRef("id"), action="revoked", actor_type=HOST_ACTOR_TYPE
    )
    revoked = ApiKey.objects.filter(~Exists(retirements), id__in=key_ids).exclude(revoked_at=None)
    return {str(key_id) for key_id in revoked.values_list("id", flat=True)}


def find_command_line_root_ids(root_ids: Iterable[UUID | str]) -> set[str]:
    """Return those of `root_ids` whose first key was minted on the command line."""
    creations = Entry.objects.filter(
        entity_id__in=root_ids, action="created", actor_type=HOST_ACTOR_TYPE
    )
    return {str(root_id) for root_id in creations.values_list("entity_id", flat=True)}
