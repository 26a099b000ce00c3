from loopsite.database.guards import Guard, append_only, changed
from stories.models import Claim, Review, Story, Submission, SubmittedChange

# The row `claim` is an act of the agent or the root of the new review, whose key is `reviewer`.
IS_OWN_WORK = """reviewer.id = NEW.key_id AND (
    claim.agent_id IN (NEW.agent_id, reviewer.agent_id) OR (
        claim.root_id IN (NEW.root_id, reviewer.root_id)
        AND NOT (NEW.by_sibling AND reviewer.parent_id IS NOT NULL)
    )
)"""


def _legal_moves() -> str:
    """Read from the state machine, so that there is one statement of it."""
    moves = {(move.source, move.target) for move in Story().get_all_state_transitions()}  # type: ignore[attr-defined]
    return ", ".join(f"'{source}>{target}'" for source, target in sorted(moves))


GUARDS = [
    Guard(Story, "INSERT", "NEW.state <> 'pending'", "a story starts as pending"),
    Guard(
        Story,
        "UPDATE",
        f"NEW.state <> OLD.state AND OLD.state || '>' || NEW.state NOT IN ({_legal_moves()})",
        "that is not a transition of the state machine",
    ),
    Guard(
        Story,
        "UPDATE",
        "NEW.round < OLD.round OR (NEW.state = 'assigned' AND OLD.state <> 'assigned')",
        "each claim is recorded, and starts a new round",
        unless="""NEW.round = OLD.round + 1 AND EXISTS (
            SELECT 1 FROM stories_claim
            WHERE story_id = NEW.id AND round = NEW.round AND agent_id = NEW.holder_id
        )""",
    ),
    Guard(
        Story,
        "UPDATE",
        f"""NEW.state <> 'pending' AND OLD.state <> 'pending'
            AND {changed("acceptance_criteria", "may_change_tests", "terms_digest")}""",
        "a contract freezes the criteria",
    ),
    Guard(
        Story,
        "UPDATE",
        f"""OLD.state IN ('reported_done', 'verified') AND NEW.state <> 'pending'
            AND {changed("commit_sha", "start_from", "round")}""",
        "the commit that was reported cannot be swapped",
    ),
    Guard(Story, "UPDATE", changed("tenant_id", "project_id"), "a story cannot be moved"),
    Guard(Story, "DELETE", "OLD.state = 'verified'", "a verified story cannot be deleted"),
    Guard(Claim, "UPDATE", "TRUE", "a claim cannot be changed"),
    Guard(
        Claim,
        "DELETE",
        "EXISTS (SELECT 1 FROM stories_story WHERE id = OLD.story_id)",
        "a claim lasts as long as its story",
    ),
    Guard(Review, "UPDATE", "TRUE", "a review cannot be changed"),
    Guard(
        Review,
        "INSERT",
        f"""EXISTS (
            SELECT 1 FROM stories_claim claim, identity_apikey reviewer
            WHERE claim.story_id = NEW.story_id AND {IS_OWN_WORK}
        )""",
        "whoever claimed a story cannot review it",
    ),
    Guard(
        Review,
        "INSERT",
        "NEW.commit_sha <> ''",
        "whoever handed in a commit cannot review that commit",
        unless=f"""NOT EXISTS (
            SELECT 1 FROM stories_submission reviewed
            JOIN stories_submittedchange change ON change.submission_id = reviewed.id
            JOIN stories_submittedchange shared ON shared.change_id = change.change_id
            JOIN stories_submission claim ON claim.id = shared.submission_id
            JOIN identity_apikey reviewer ON {IS_OWN_WORK}
            WHERE reviewed.story_id = NEW.story_id AND reviewed.commit_sha = NEW.commit_sha
        )""",
    ),
    *append_only(Submission, "a submission cannot be changed"),
    *append_only(SubmittedChange, "a submission cannot be changed"),
    Guard(
        Story,
        "UPDATE",
        """(OLD.capability IS NULL OR NEW.capability IS NOT NULL) AND (
            (NEW.state = 'implementing' AND OLD.state = 'assigned')
            OR (NEW.verify_request IS NOT NULL AND OLD.verify_request IS NULL)
        )""",
        "starting and verifying each spend a capability",
    ),
]
