from uuid import UUID

from loopsite.api.routing import Routes
from loopsite.identity import shapes
from loopsite.identity.services import invitations
from loopsite.paging import Data
from loopsite.tenants.actors import Actor

routes = Routes("tenant")


@routes.get("invitations")
def list_invitations(actor: Actor) -> Data[list[shapes.Invitation]]:
    """The open invitations to become an operator of this tenant, oldest first."""
    open_invitations = invitations.list_for_tenant(actor)
    return {"data": [shapes.serialize_invitation(invitation) for invitation in open_invitations]}


@routes.delete("invitations/<uuid:invitation_id>")
def withdraw_invitation(actor: Actor, invitation_id: UUID) -> Data[shapes.Invitation]:
    """Invalidates an invitation's link, even if its holder has begun to sign up."""
    invitation = invitations.withdraw_from_tenant(actor, invitation_id)
    return {"data": shapes.serialize_invitation(invitation)}
