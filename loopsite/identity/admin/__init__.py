from loopsite.identity.admin import agents, invitations, keys, people, tenant

__all__ = ["agents", "invitations", "keys", "people", "tenant"]
