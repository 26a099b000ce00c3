"""Actions that an operator approves with a passkey."""

from loopsite.identity.services import operators

EMAIL = "colleague@example.com"


def revoke_passkey(approver, passkey_id):
    assertion = approver.answer(operators.revocation_challenge(approver.actor(), passkey_id))
    operators.revoke_passkey(approver.actor(), passkey_id, assertion)


def invite_operator(approver, email=EMAIL):
    """Return the sign-up form for the invitation."""
    assertion = approver.answer(operators.invitation_challenge(approver.actor(), email))
    link = operators.invite_operator(approver.actor(), email, assertion)
    return {"token": link.partition("token=")[2], "name": "Colleague", "email": email}


def remove_operator(approver, operator_id):
    assertion = approver.answer(operators.removal_challenge(approver.actor(), operator_id))
    operators.remove_operator(approver.actor(), operator_id, assertion)
