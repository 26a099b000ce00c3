"""What a run's results and flags come to. Nothing here is saved."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from stories import criteria
from stories.verification.models import ApprovedContent, Run

JUDGED_FIELDS = ("status", "awaits", "results", "flags")

type Row = Mapping[str, Any]


def record(run: Run, now: datetime, *, results: Sequence[Row], flags: Sequence[Row]) -> None:
    """Takes in what the checks found. Whatever has no result of theirs is left to a person."""
    found = {result["ac_id"]: result for result in results}
    run.results = [
        found.get(c["id"])
        or {"ac_id": c["id"], "status": "pending", "evidence": "Waits for an operator."}
        for c in run.criteria
    ]
    run.flags = [{**flag, "cleared_by": ""} for flag in flags]
    if flags:
        clear(run, approved_flags(run), by="operator")
    run.finished_at = now
    judge(run)


def approved_flags(run: Run) -> frozenset[str]:
    approved = ApprovedContent.objects.active(run.story.project_id)
    return frozenset(approved.values_list("flag_id", flat=True))


def clear(run: Run, flag_ids: Collection[str], *, by: str) -> None:
    """An operator may clear what a reviewer may, and nobody clears a failure."""
    for flag in open_flags(run):
        if flag["id"] in flag_ids and flag["level"] in (by, "reviewer"):
            flag["cleared_by"] = by


def sign_off(run: Run, evidence: str) -> None:
    """Passes the manual criteria, and no others."""
    bound = criteria.machine_bindings(run.criteria)
    for result in run.results:
        if result["ac_id"] not in bound:
            result |= {"status": "pass", "evidence": evidence}
    judge(run, is_signed_off=True)


def rejudge(run: Run) -> None:
    """Judge a saved `run` again. One with no criteria keeps its sign-off, if it has one."""
    judge(run, is_signed_off=not run.criteria and run.sign_offs.filter(is_final=True).exists())


def judge(run: Run, *, is_signed_off: bool = False) -> None:
    statuses = {result["status"] for result in run.results}
    levels = {flag["level"] for flag in open_flags(run)}
    as_a_whole = not run.criteria or run.purpose == Run.Purpose.BACKFILL
    needs_operator = (
        run.is_held
        or "pending" in statuses
        or "operator" in levels
        or (as_a_whole and not is_signed_off)
        # What no reviewer acknowledges goes to the operator.
        or ("reviewer" in levels and run.story.reviewed_at is not None)
    )
    if "fail" in statuses | levels:
        run.status, run.awaits = Run.Status.FAIL, ""
    elif needs_operator or levels:
        run.status = Run.Status.NEEDS_REVIEW
        awaits = Run.Awaits.OPERATOR if needs_operator else Run.Awaits.REVIEWER
        run.awaits = "" if run.purpose == Run.Purpose.CHECK else awaits
    else:
        run.status, run.awaits = Run.Status.PASS, ""


def open_flags(run: Run) -> list[dict[str, Any]]:
    return [flag for flag in run.flags if not flag["cleared_by"]]


def why_failed(run: Run) -> dict[str, Any]:
    results = [result for result in run.results if result["status"] == "fail"]
    flags = [flag for flag in run.flags if flag["level"] == "fail"]
    causes = [f"{result['ac_id']}: {result['evidence']}" for result in results]
    causes += [flag["message"] for flag in flags]
    first_lines = dict.fromkeys(cause.partition("\n")[0] for cause in causes[:5])
    reason = f"The server's run at {run.commit_sha[:12]} failed. {' '.join(first_lines)}"
    return {"reason": reason, "run_id": str(run.id), "results": results, "flags": flags}
