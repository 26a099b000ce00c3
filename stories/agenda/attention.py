"""What only the operator can move on, and which stories stand still until then."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import TypedDict
from uuid import UUID

from loopsite.tenants.actors import Actor
from stories import readiness
from stories.agenda import selectors
from stories.agenda.merge_plans import MergePlan
from stories.landing import selectors as landing
from stories.models import EpicDependency, Project, State, Story, StoryDependency
from stories.models.stories import PARKED
from stories.verification import judging
from stories.verification import selectors as runs
from stories.verification.models import Run

MOST_BLOCKED_NAMED = 100

type Graph = dict[object, list[object]]


class Item(TypedDict):
    id: UUID
    number: str
    title: str
    kind: str
    why: str
    # Numbers of the stories that wait for it, directly or through others.
    blocks: list[str]


def items(actor: Actor, project: Project, merge_plan: MergePlan) -> list[Item]:
    found = sorted(_causes(actor, project, merge_plan), key=lambda cause: cause[0].sort_key)
    graph, numbers = _who_waits(project) if found else ({}, {})
    return [
        {
            "id": story.id,
            "number": story.number,
            "title": story.title,
            "kind": kind,
            "why": why,
            "blocks": _blocked_by(story.id, graph, numbers),
        }
        for story, kind, why in found
    ]


def _causes(
    actor: Actor, project: Project, merge_plan: MergePlan
) -> Iterator[tuple[Story, str, str]]:
    unfinished = selectors.unfinished(project)
    for story in unfinished.filter(hold__in=PARKED):
        yield story, story.hold, story.hold_reason
    for story in unfinished.filter(state=State.REJECTED, hold=""):
        yield story, "rejected", "It is not offered again until someone force-unclaims it."
    spent = unfinished.alias(waits=selectors.waits_for(actor)).filter(
        waits=selectors.WaitsFor.BUDGET
    )
    for story in spent:
        yield story, "budget_spent", "Its budget is spent."
    for run in runs.awaiting_operator(actor).filter(story__project=project):
        yield run.story, "sign_off", _to_sign_off(run)
    for run in runs.failing_to_run(actor).filter(story__project=project):
        yield run.story, "cannot_run", run.error
    for failed in landing.no_longer_holding(actor).filter(story__project=project):
        why = f"It was merged, and no longer holds at {failed.commit_sha[:12]}. {failed.reason}"
        yield failed.story, "no_longer_holds", why
    unfinished_landings = landing.landings().filter(story__project=project, finished_at=None)
    for stuck in unfinished_landings.exclude(reason="").select_related("story"):
        yield stuck.story, "cannot_run", stuck.reason
    for story, reason in merge_plan.refused.items():
        yield story, "cannot_merge", reason
    if project.unblock_on == Project.UnblockOn.LANDED:
        for story in landing.to_merge(actor).filter(project=project):
            if story not in merge_plan.refused:
                yield story, "to_merge", f"Merge {story.commit_sha[:12]}."


def _to_sign_off(run: Run) -> str:
    if run.purpose == Run.Purpose.BACKFILL:
        return "It is said to have been done already."
    causes = [flag["message"] for flag in judging.open_flags(run)]
    if not run.is_held:
        pending = {result["ac_id"] for result in run.results if result["status"] == "pending"}
        causes += [f"Judge: {c['description']}" for c in run.criteria if c["id"] in pending]
    return " ".join(causes) or "It has no criteria, so it needs your sign-off."


def _who_waits(project: Project) -> tuple[Graph, dict[object, str]]:
    """From each story to what waits for it. An epic is two nodes: its end, and its start."""
    graph: Graph = defaultdict(list)
    numbers: dict[object, str] = {}
    blocking = readiness.unfinished(project).filter(project=project)
    for story_id, epic_id, number, is_blocked in blocking.values_list(
        "id", "epic", "number", "is_blocked"
    ):
        graph[story_id].append(("end", epic_id))
        if is_blocked:
            graph["start", epic_id].append(story_id)
            numbers[story_id] = number
    edges = StoryDependency.objects.filter(depends_on__in=blocking, story__is_blocked=True)
    for needed, waiting in edges.values_list("depends_on", "story"):
        graph[needed].append(waiting)
    epic_edges = EpicDependency.objects.filter(epic__project=project)
    for needed, waiting in epic_edges.values_list("depends_on", "epic"):
        graph["end", needed].append(("start", waiting))
    return graph, numbers


def _blocked_by(story_id: UUID, graph: Graph, numbers: dict[object, str]) -> list[str]:
    seen: set[object] = set()
    blocked: list[str] = []
    pending = deque(graph.get(story_id, ()))
    while pending and len(blocked) < MOST_BLOCKED_NAMED:
        if (node := pending.popleft()) not in seen:
            seen.add(node)
            blocked += [numbers[node]] if node in numbers else []
            pending += graph.get(node, ())
    return sorted(blocked, key=lambda number: [int(part) for part in number.split(".")])
