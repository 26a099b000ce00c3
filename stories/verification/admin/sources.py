"""The runs that wait for an operator, for the review queue."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar
from uuid import UUID

from django.db.models import Q, QuerySet

from loopsite.dashboard import cells, queue
from loopsite.inputs import validate
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.inputs import steps
from stories.services import reviews
from stories.verification import judging, selectors, sign_offs
from stories.verification.admin import evidence
from stories.verification.models import Run

IS_BACKFILL = Q(purpose=Run.Purpose.BACKFILL)


class RunSource(queue.Source[Run]):
    template = "verification/evidence.html"
    condition: ClassVar[Q]

    @abstractmethod
    def reason(self, run: Run) -> str: ...

    def waiting(self, actor: Actor) -> QuerySet[Run]:
        return selectors.awaiting_operator(actor).filter(self.condition)

    def item(self, row: Run) -> queue.Item:
        return queue.Item(
            id=row.id,
            title=str(row.story),
            place=row.story.project.name,
            reason=self.reason(row),
            since=row.inserted_at,
            url=cells.url(row.story),
            commit=row.commit_sha,
            version=row.version,
        )

    def evidence(self, actor: Actor, row: Run) -> Mapping[str, Any]:
        return evidence.of(row)

    def approve(self, actor: Actor, row_id: UUID, version: str) -> None:
        sign_offs.approve(actor, row_id, version=version)

    def reject(self, actor: Actor, row_id: UUID, version: str, reason: str) -> None:
        sign_offs.refuse(actor, row_id, version=version, reason=reason)


@queue.register
class SignOffs(RunSource):
    kind, label, icon = "manual", "Sign-offs", "visibility"
    condition = ~IS_BACKFILL & Q(flags=[])

    def reason(self, run: Run) -> str:
        return _first_to_judge(run)


@queue.register
class Flagged(RunSource):
    kind, label, icon = "flagged", "Flagged runs", "flag"
    condition = ~IS_BACKFILL & ~Q(flags=[])

    def reason(self, run: Run) -> str:
        return next((flag["message"] for flag in judging.open_flags(run)), _first_to_judge(run))


@queue.register
class Backfills(RunSource):
    kind, label, icon = "backfill", "Backfills", "history"
    condition = IS_BACKFILL
    approval = queue.Decision("Accept", "Accepted")

    def reason(self, run: Run) -> str:
        return f"Said to be done already: {(run.request or {}).get('reason', '')}"


@queue.register
class Stuck(RunSource):
    kind, label, icon = "stuck", "Run errors", "error"
    approval = queue.Decision("Try again now", "Retrying")

    def waiting(self, actor: Actor) -> QuerySet[Run]:
        return selectors.failing_to_run(actor)

    def reason(self, run: Run) -> str:
        return run.error

    def approve(self, actor: Actor, row_id: UUID, version: str) -> None:
        sign_offs.retry(actor, row_id)

    def reject(self, actor: Actor, row_id: UUID, version: str, reason: str) -> None:
        run = access.get(actor, Run, row_id)
        rejection = validate(steps.Rejection, {"reason": reason, "commit_sha": run.commit_sha})
        reviews.reject(actor, run.story_id, rejection, claim_epoch=run.round)


def key_of(run: Run) -> str:
    """Its place in the queue, if it waits there for a decision."""
    if run.awaits != Run.Awaits.OPERATOR:
        return ""
    is_backfill = run.purpose == Run.Purpose.BACKFILL
    return f"{(Backfills if is_backfill else Flagged if run.flags else SignOffs).kind}:{run.id}"


def _first_to_judge(run: Run) -> str:
    asked = (line for line in evidence.criteria_of(run) if line.is_to_judge)
    texts = (line.criterion["description"] or line.instruction for line in asked)
    return next(texts, "It has no criteria, so it needs your sign-off as a whole.")
