from loopsite.database.guards import Guard, changed
from loopsite.identity.provenance import HOST_ACTOR_TYPE
from stories.models import Story
from stories.verification.models import ApprovedContent, Run, SignOff

OF_THIS_WORK = """story_id = NEW.id AND round = NEW.round
    AND commit_sha = NEW.commit_sha AND terms_digest = NEW.terms_digest"""
PASSING_RUN = f"SELECT id FROM verification_run WHERE {OF_THIS_WORK} AND status = 'pass'"
# The key of `review`, or a key above it, is revoked. See provenance.find_distrusted_key_ids.
IS_REVIEW_VOID = f"""EXISTS (
    SELECT 1 FROM identity_apikey reviewer, identity_apikey revoked
    WHERE reviewer.id = review.key_id AND revoked.root_id = reviewer.root_id
        AND revoked.revoked_at IS NOT NULL
        AND (revoked.id = reviewer.id OR REPLACE(CAST(reviewer.ancestors AS TEXT), '-', '')
            LIKE '%' || REPLACE(CAST(revoked.id AS TEXT), '-', '') || '%')
        AND NOT EXISTS (
            SELECT 1 FROM ledger_entry
            WHERE entity_id = revoked.id AND action = 'revoked' AND actor_type = '{HOST_ACTOR_TYPE}'
        )
)"""
VALID_REVIEW = f"SELECT 1 FROM stories_review review WHERE {OF_THIS_WORK} AND NOT {IS_REVIEW_VOID}"
IS_MOVED = changed("story_id", "round", "commit_sha", "terms_digest")

GUARDS = [
    Guard(
        Story,
        "UPDATE",
        "NEW.state = 'verified' AND OLD.state = 'reported_done'",
        "verified needs a passing run and a review of the same commit",
        unless=f"""EXISTS ({PASSING_RUN} AND purpose = 'report')
            AND EXISTS (SELECT 1 FROM stories_review WHERE {OF_THIS_WORK})""",
    ),
    Guard(
        Story,
        "UPDATE",
        "NEW.state = 'verified' AND OLD.state = 'reported_done'",
        "a review by a revoked key verifies nothing",
        unless=f"EXISTS ({VALID_REVIEW})",
    ),
    Guard(
        Story,
        "UPDATE",
        "NEW.state = 'verified' AND OLD.state = 'reported_done'",
        "a withdrawn approval verifies nothing",
        unless=f"""NOT EXISTS (
            SELECT 1 FROM verification_approvedcontent withdrawn
            WHERE withdrawn.project_id = NEW.project_id AND withdrawn.withdrawn_at IS NOT NULL
                AND EXISTS (
                    {PASSING_RUN} AND purpose = 'report'
                    AND CAST(flags AS TEXT) LIKE '%"' || withdrawn.flag_id || '"%'
                )
                AND NOT EXISTS (
                    SELECT 1 FROM verification_approvedcontent
                    WHERE project_id = NEW.project_id AND flag_id = withdrawn.flag_id
                        AND withdrawn_at IS NULL
                )
                AND NOT EXISTS (
                    {VALID_REVIEW}
                    AND CAST(acknowledged AS TEXT) LIKE '%"' || withdrawn.flag_id || '"%'
                )
        )""",
    ),
    Guard(
        Story,
        "UPDATE",
        "NEW.state = 'verified' AND OLD.state IN ('pending', 'contracted')",
        "a backfill needs an operator's acceptance, of a story that nobody claimed",
        unless=f"""NEW.is_backfilled
            AND NOT EXISTS (SELECT 1 FROM stories_claim WHERE story_id = NEW.id)
            AND EXISTS (
                SELECT 1 FROM verification_signoff
                WHERE is_final AND run_id IN ({PASSING_RUN} AND purpose = 'backfill')
            )""",
    ),
    Guard(
        Run,
        "UPDATE",
        f"""{IS_MOVED}
            OR (OLD.status IN ('pass', 'fail') AND {changed("status", "purpose", "results")})""",
        "a verdict cannot be changed, or moved to other work",
        # A flag is reopened when what cleared it stops counting, until the story is verified.
        unless=f"""OLD.status = 'pass' AND NEW.status = 'needs_review'
            AND NOT {IS_MOVED} AND NOT {changed("purpose", "results")}
            AND EXISTS (
                SELECT 1 FROM stories_story
                WHERE id = NEW.story_id AND round = NEW.round AND state = 'reported_done'
            )""",
    ),
    Guard(SignOff, "UPDATE", "TRUE", "a sign-off cannot be changed"),
    Guard(
        ApprovedContent,
        "UPDATE",
        f"OLD.withdrawn_at IS NOT NULL OR {changed('project_id', 'flag_id', 'sign_off_id')}",
        "an approval can only be withdrawn",
    ),
]
