from loopsite.identity.api import agents, custody, dispatches, invitations, keys, tenants

routes = [
    *tenants.routes,
    *custody.routes,
    *invitations.routes,
    *keys.routes,
    *agents.routes,
    *dispatches.routes,
]
