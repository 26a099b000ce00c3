"""Requests and schedules preflights. A preflight decides nothing, so it is not logged."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from loopsite.database import locks
from loopsite.host.queues import Queue, nudge
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.models import Project
from stories.services.projects import PLANNERS
from stories.trials.models import Trial

TASK_NAME = "trials.carry_out"
REQUEUE_INTERVAL = timedelta(seconds=60)
MAX_ATTEMPTS = 3


def request_preflight(actor: Actor, project_id: UUID, *, enqueue: bool = True) -> Trial:
    """With `enqueue=False`, no worker is notified and the caller executes the preflight."""
    actor.require_role(*PLANNERS, to="request a preflight")
    with writing(actor) as log:
        project = access.get(actor, Project, project_id)
        if not project.repo_url:
            raise Refusal(
                409,
                "repository_required",
                f"The project {project.slug} has no repository in which to run a preflight.",
                "Ask an operator to attach one, in the dashboard or with the user key.",
                page="preflight",
            )
        trial = schedule_preflight(log, project, delay=REQUEUE_INTERVAL)
        if enqueue:
            nudge(Queue.VERIFICATION, TASK_NAME, trial.id)
        return trial


def schedule_preflight(log: Log, project: Project, *, delay: timedelta = timedelta()) -> Trial:
    """Replace the project's preflight with one that the scheduler enqueues after `delay`.

    A worker that is executing the replaced preflight loses its lease and stops.
    """
    Trial.objects.filter(project=project).delete()
    return Trial.objects.create(tenant=log.tenant, project=project, due_at=log.now + delay)


def get_preflight(actor: Actor, project_id: UUID) -> Trial | None:
    actor.require_role(*PLANNERS, to="read a preflight")
    return Trial.objects.filter(project=access.get(actor, Project, project_id)).first()


def enqueue_due_preflights() -> None:
    """Enqueue scheduled preflights, and those whose message was lost or whose worker died."""
    now = timezone.now()
    # Rows that were stored before preflights had a lease have no `due_at`.
    due_trials = Trial.objects.filter(
        Q(due_at__lte=now) | Q(due_at=None), status__in=[Trial.Status.PENDING, Trial.Status.RUNNING]
    )
    for trial_id in due_trials.values_list("id", flat=True):
        with locks.write_transaction():
            trial = due_trials.filter(id=trial_id)
            trial.filter(attempts__gte=MAX_ATTEMPTS).update(
                status=Trial.Status.ERROR,
                outcome=f"The worker stopped during each of {MAX_ATTEMPTS} attempts. "
                "Check the server's log and memory, then run the preflight again.",
                progress="",
                due_at=None,
            )
            if trial.update(
                status=Trial.Status.PENDING, progress="", due_at=now + REQUEUE_INTERVAL
            ):
                nudge(Queue.VERIFICATION, TASK_NAME, trial_id)
