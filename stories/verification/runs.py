"""Starting runs, inside a service's transaction."""

import hashlib
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q

from loopsite.database import rows
from loopsite.host.queues import Queue, nudge
from loopsite.ledger.encoding import canonical_json
from loopsite.ledger.log import Log
from stories import criteria
from stories.models import Story
from stories.verification import cancellation, judging
from stories.verification.models import Run

# A run that no worker has taken by then is announced again, in case its message was lost.
REMIND_AFTER = timedelta(seconds=15)


def start(
    log: Log, story: Story, purpose: Run.Purpose, commit: str, request: Any | None = None
) -> Run:
    """The run for this commit: a new one, or an identical one that is done or under way."""
    run = Run(
        tenant_id=story.tenant_id,
        story=story,
        purpose=purpose,
        round=story.round,
        commit_sha=commit,
        base=story.start_from,
        criteria=story.acceptance_criteria,
        terms_digest=story.terms_digest,
        request=request,
        inserted_at=log.now,
    )
    # A backfill has no base to compare the test suite with, so only its bindings are run.
    has_change = bool(commit and story.project.repo_url) and purpose != Run.Purpose.BACKFILL
    if not (has_change or criteria.machine_bindings(run.criteria)):
        judging.record(run, log.now, results=[], flags=[])
        rows.insert(run)
        return run
    run.fingerprint = fingerprint(run)
    twin = None if purpose == Run.Purpose.BACKFILL else _twin(run)
    spared = Q(id=twin.id) if twin else None
    cancellation.cancel_open_runs(story, because="a newer commit superseded it", sparing=spared)
    if twin and twin.round == run.round and (purpose == Run.Purpose.CHECK or not twin.has_verdict):
        twin.purpose = purpose
        rows.update(twin, "purpose")
        return twin
    if twin and twin.has_verdict:
        _reuse(run, twin, log.now)
    else:
        enqueue(run, log.now)
    rows.insert(run)
    return run


def enqueue(run: Run, now: datetime) -> None:
    """The caller saves the run's `status` and `due_at`."""
    run.status, run.due_at = Run.Status.PENDING, now + REMIND_AFTER
    nudge(Queue.VERIFICATION, "verification.execute", run.id)


def deciding_run(story: Story) -> Run | None:
    """The run that `report` started in this round."""
    # A partial index tests `purpose`, so SQLite would plan a query that names it at every call.
    of_round = rows.select(Run, story_id=story.id, round=story.round)
    run = next((run for run in of_round if run.purpose == Run.Purpose.REPORT), None)
    if run:
        run.story = story
    return run


def fingerprint(run: Run) -> str:
    story, project = run.story, run.story.project
    work = [project.repo_url, project.target_branch, project.runners, settings.SANDBOX]
    work += [run.commit_sha, story.start_from, run.terms_digest]
    return hashlib.sha256(canonical_json(work).encode()).hexdigest()


def _twin(run: Run) -> Run | None:
    """A failure is never reused: running it again is how a flaky test shows itself."""
    same = Run.objects.filter(story=run.story, fingerprint=run.fingerprint)
    latest = same.exclude(purpose=Run.Purpose.BACKFILL).order_by("inserted_at").last()
    if latest is None or latest.is_held or latest.status in (Run.Status.FAIL, Run.Status.ERROR):
        return None
    latest.story = run.story
    return latest


def _reuse(run: Run, twin: Run, now: datetime) -> None:
    bound = criteria.machine_bindings(run.criteria)
    run.reused_from_id, run.base, run.sandbox = twin.id, twin.base, twin.sandbox
    judging.record(
        run,
        now,
        results=[result for result in twin.results if result["ac_id"] in bound],
        flags=twin.flags,
    )
