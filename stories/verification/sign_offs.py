"""What only a signed-in operator may decide about a run."""

from uuid import UUID

from loopsite.database import rows
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories import transitions
from stories.verification import approvals, judging, runs, verdicts
from stories.verification.models import Run, SignOff


def approve(actor: Actor, run_id: UUID, *, version: str, note: str = "") -> Run:
    """Signs off the manual criteria and flags, or accepts a backfill. A held run goes ahead.

    `version` is the run's own, as it was when the operator was shown it.
    """
    actor.require_operator(to="sign off")
    with writing(actor) as log:
        run = _shown_run(log, run_id, version)
        flag_ids = [flag["id"] for flag in judging.open_flags(run)]
        sign_off = SignOff.objects.create(
            tenant=log.tenant,
            run=run,
            operator_id=str(actor.operator_id),
            actor=actor.describe(),
            is_final=not run.is_held,
            flag_ids=flag_ids,
            note=note,
        )
        approvals.record_approvals(sign_off)
        judging.clear(run, flag_ids, by="operator")
        details = {"run_id": run.id, "commit_sha": run.commit_sha, "flags": flag_ids, "note": note}
        if run.is_held:
            run.is_held, run.awaits, run.finished_at = False, "", None
            runs.enqueue(run, log.now)
            transitions.change(log, run.story, "run_released", details=details)
        else:
            judging.sign_off(run, f"Approved by {actor.label}. {note}".strip())
            transitions.change(log, run.story, "signed_off", details=details)
        rows.update(run, *judging.JUDGED_FIELDS, "is_held", "due_at", "finished_at")
        verdicts.settle(log, run)
        return run


def refuse(actor: Actor, run_id: UUID, *, version: str, reason: str) -> Run:
    """Rejects the story, or turns down the backfill."""
    actor.require_operator(to="refuse a sign-off")
    with writing(actor) as log:
        run = _shown_run(log, run_id, version)
        run.status, run.awaits, run.error = Run.Status.FAIL, "", f"{actor.label}: {reason}"
        rows.update(run, "status", "awaits", "error")
        if run.purpose == Run.Purpose.BACKFILL:
            details = {"run_id": run.id, "reason": reason}
            transitions.change(log, run.story, "backfill_refused", details=details, hold="")
        else:
            flags = judging.open_flags(run)
            transitions.reject(log, run.story, reason, run_id=str(run.id), flags=flags)
        return run


def retry(actor: Actor, run_id: UUID) -> Run:
    """Tries a run that met an error again now, instead of after its pause."""
    actor.require_operator(to="retry a run")
    with writing(actor) as log:
        run = access.get(actor, Run, run_id)
        if run.status == Run.Status.ERROR and run.due_at:
            runs.enqueue(run, log.now)
            rows.update(run, "status", "due_at")
        return run


def _shown_run(log: Log, run_id: UUID, version: str) -> Run:
    run = access.get(log.actor, Run, run_id, join="story")
    if not (run.awaits and run.version == version and verdicts.is_deciding(run)):
        raise Refusal(
            409,
            "stale_approval",
            f"Story {run.story.number} has moved on since this was shown. Nothing was decided.",
            "Load the page again, and look at what is there now.",
            page="dashboard",
        )
    return run
