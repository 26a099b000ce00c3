from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from loopsite.dashboard import cells, pages, queue, registry
from loopsite.dashboard.registry import Request
from loopsite.refusals import Refusal
from loopsite.tenants.actors import Actor
from stories.landing import selectors, services
from stories.landing.models import Recheck
from stories.models import State, Story
from stories.services import releases
from stories.verification.admin import evidence


@queue.register
class FailedLandings(queue.Source[Recheck]):
    kind, label, icon = "landing", "Failed after merging", "merge"
    template = "landing/failure.html"
    approval = queue.Decision("It was meant", "Accepted")
    rejection = queue.Decision("Reopen", "Reopened")
    reason_hint = "To reopen the story, say why"

    def waiting(self, actor: Actor) -> QuerySet[Recheck]:
        return selectors.no_longer_holding(actor)

    def item(self, row: Recheck) -> queue.Item:
        return queue.Item(
            id=row.id,
            title=str(row.story),
            place=row.story.project.name,
            reason="It no longer holds on the target branch.",
            since=row.inserted_at,
            url=cells.url(row.story),
            commit=row.commit_sha,
        )

    def evidence(self, actor: Actor, row: Recheck) -> Mapping[str, Any]:
        return {
            "recheck": row,
            "criteria": evidence.lines(row.story.acceptance_criteria, row.results),
        }

    def approve(self, actor: Actor, row_id: UUID, version: str) -> None:
        services.accept(actor, row_id)

    def reject(self, actor: Actor, row_id: UUID, version: str, reason: str) -> None:
        if not (recheck := self.waiting(actor).filter(id=row_id).first()):
            message = "That failure is no longer the latest word on its story."
            raise Refusal(409, "stale_approval", message, "Look again.", page="dashboard")
        releases.reopen(actor, recheck.story_id, reason=reason)


@registry.page("stories/<uuid:story_id>/merged/", "declare_landed")
@require_POST
def declare_landed(request: Request, story_id: UUID) -> HttpResponse:
    services.declare_landed(request.actor, story_id)
    return pages.done(request, "Its criteria will be run at the target branch's head.")


@registry.panel("stories/side", 2, "landing/landing.html")
def landing(request: Request, story: Story) -> dict[str, Any] | None:
    if story.state != State.VERIFIED or not story.commit_sha:
        return None
    return {"story": story, "recheck": selectors.landing_of(story)}
