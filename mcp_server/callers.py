"""Who is on the other end of a connection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from loopsite.identity.authentication import authenticate
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor, Role


@dataclass(frozen=True, kw_only=True)
class Caller:
    # One for each key that it gave. A stdio process may have none, or several.
    actors: tuple[Actor, ...]
    # Tells apart clients that share a key. Empty if the transport cannot.
    session: str
    # Over stdio it runs as this process's own user, so it may name files.
    is_local: bool

    @property
    def actor(self) -> Actor | None:
        return self.acting_as(())

    def has_role(self, roles: Sequence[Role]) -> bool:
        return any(actor.role in roles for actor in self.actors)

    def acting_as(self, roles: Sequence[Role]) -> Actor | None:
        """The key with the earliest of these roles, or else its first, with the rest in tow."""
        suited = [actor for role in roles for actor in self.actors if actor.role == role]
        chosen = next(iter(suited or self.actors), None)
        if chosen is None:
            return None
        companions = tuple(actor for actor in self.actors if actor is not chosen)
        return replace(chosen, companions=companions, session=self.session)

    def require_actor(self, roles: Sequence[Role]) -> Actor:
        if actor := self.acting_as(roles):
            return actor
        raise Refusal(
            401,
            "key_required",
            "This needs an API key.",
            "Start the server with one in LOOPCTL_API_KEY.",
            page="mcp",
        )

    def require_local(self, instead: str) -> None:
        if not self.is_local:
            message = "Over HTTP a path would name a file on the server, not one of yours."
            raise Refusal(403, "path_not_allowed", message, instead, page="mcp")


def local(raw_keys: Sequence[str], session: str) -> Caller:
    actors = tuple(authenticate(raw_key).as_actor() for raw_key in raw_keys)
    return Caller(actors=actors, session=session, is_local=True)
