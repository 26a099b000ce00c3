"""The metadata of a `verified` log entry, from which the story's receipt is built."""

from typing import Any

from loopsite.identity import provenance
from stories.verification import approvals, reassessment
from stories.verification.models import Run

MAX_EVIDENCE_LOGGED = 500

type Facts = dict[str, Any]


def build_receipt_facts(run: Run) -> Facts:
    """Return everything that the verification of `run` rests on."""
    story = run.story
    return {
        "number": story.number,
        "title": story.title,
        "repo_url": story.project.repo_url,
        # An earlier release pinned a commit even if the project had no repository to read it in.
        "commit_sha": run.commit_sha if story.project.repo_url else "",
        "base": run.base,
        "criteria": run.criteria,
        "may_change_tests": story.may_change_tests,
        "run_id": run.id,
        "sandbox": run.sandbox,
        "results": [r | {"evidence": r["evidence"][:MAX_EVIDENCE_LOGGED]} for r in run.results],
        "flags": [{name: flag[name] for name in flag if name != "lines"} for flag in run.flags],
        "sign_offs": [
            {
                "actor": sign_off.actor,
                "note": sign_off.note,
                "flag_ids": sign_off.flag_ids,
                "story_id": sign_off.run.story_id,
                "run_id": sign_off.run_id,
                "commit_sha": sign_off.run.commit_sha,
            }
            for sign_off in approvals.list_supporting_sign_offs(run)
        ],
        **_describe_keys(run),
    }


def _describe_keys(run: Run) -> Facts:
    """Return the facts that name API keys, marking each key minted on the command line."""
    implementers = [claim.actor for claim in run.story.claims.order_by("round")]
    reviews = reassessment.list_valid_reviews(run)
    requests = {"verify_request": run.story.verify_request, "backfill": run.request}
    actors = [
        *implementers,
        *(review.actor for review in reviews),
        *(request["actor"] for request in requests.values() if request),
    ]
    root_ids = provenance.find_command_line_root_ids(
        [actor["root_id"] for actor in actors if "root_id" in actor]
    )

    def mark_actor(actor: Facts) -> Facts:
        if "root_id" not in actor:
            return actor
        return actor | {"minted_on_command_line": str(actor["root_id"]) in root_ids}

    return {
        "implementers": [mark_actor(actor) for actor in implementers],
        "reviews": [
            {"actor": mark_actor(r.actor), "summary": r.summary, "by_sibling": r.by_sibling}
            for r in reviews
        ],
        **{
            name: request and request | {"actor": mark_actor(request["actor"])}
            for name, request in requests.items()
        },
    }
