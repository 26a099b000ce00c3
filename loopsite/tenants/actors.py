"""Who is acting. Every service takes one of these, whichever door the call came through."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import models

from loopsite.refusals import Refusal


class Role(models.TextChoices):
    USER = "user"
    ORCHESTRATOR = "orchestrator"
    AGENT = "agent"
    REVIEWER = "reviewer"
    VERIFIER = "verifier"


@dataclass(frozen=True, kw_only=True)
class Actor:
    """A key, a signed-in operator, or (with neither) the server itself."""

    tenant_id: UUID
    label: str
    role: Role | None = None
    # Key ids from the operator-issued root down to the key in use.
    lineage: tuple[UUID, ...] = ()
    # Names the lineage, and stays the same when its first key is rotated.
    root_id: UUID | None = None
    agent_id: UUID | None = None
    # The only story to which it may write.
    story_id: UUID | None = None
    # Other keys given to the same process. They count as this same actor.
    companions: tuple[Actor, ...] = ()
    # The MCP session id, which distinguishes clients that share a key. Empty for other callers.
    session: str = ""
    operator_id: UUID | None = None
    passkey_id: UUID | None = None
    has_software_passkey: bool = False

    @classmethod
    def server(cls, tenant_id: UUID) -> Actor:
        return cls(tenant_id=tenant_id, label="server")

    @classmethod
    def host(cls, tenant_id: UUID) -> Actor:
        """Whoever runs commands in the server's home."""
        return cls(tenant_id=tenant_id, label="host")

    @property
    def key_id(self) -> UUID | None:
        return self.lineage[-1] if self.lineage else None

    @property
    def dispatch_id(self) -> UUID | None:
        return self.lineage[-1] if len(self.lineage) > 1 else None

    @property
    def kind(self) -> str:
        return "api_key" if self.lineage else "operator" if self.operator_id else "system"

    @property
    def identities(self) -> tuple[Actor, ...]:
        return (self, *self.companions)

    def describe(self) -> dict[str, Any]:
        """How the log and receipts name it."""
        who: dict[str, Any] = {
            "type": self.kind,
            "id": self.key_id or self.operator_id,
            "label": self.label,
        }
        if self.operator_id:
            return who | {"passkey_id": self.passkey_id, "software": self.has_software_passkey}
        if self.lineage:
            return who | {
                "role": self.role,
                "agent_id": self.agent_id,
                "root_id": self.root_id,
                "lineage": self.lineage,
            }
        return who

    def require_role(self, *roles: Role, to: str) -> None:
        """A signed-in operator has the role `user`."""
        if self.role not in roles:
            raise Refusal(
                403,
                "wrong_role",
                f"The role {self.role} may not {to}.",
                f"Use a key whose role is {' or '.join(roles)}.",
                page="dispatch-lineage",
            )

    def require_operator(self, *, to: str) -> None:
        if not self.operator_id:
            raise Refusal(
                403,
                "operator_required",
                f"No API key may {to}.",
                "Ask an operator to sign in to the dashboard and do it there.",
                page="chain-of-custody",
            )

    def require_scope(self, story_id: UUID | None) -> None:
        """Refuses a write outside a dispatch's story. None is a write to no one story."""
        if self.story_id and self.story_id != story_id:
            raise Refusal(
                403,
                "out_of_scope",
                f"This dispatch may write only to story {self.story_id}.",
                "Ask the orchestrator for a dispatch that covers this.",
                page="dispatch-lineage",
            )
