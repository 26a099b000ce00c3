"""Writes a plan into a project, through the same steps as the single calls."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from uuid import UUID

from loopsite.database import planner, rows
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from stories import criteria, readiness, repositories, transitions
from stories.inputs import plans, steps
from stories.models import Epic, EpicDependency, Project, Story, StoryDependency
from stories.services import backfills, dependencies, epics, planning
from stories.services.projects import PLANNERS
from stories.transfer import reading, shapes
from stories.transfer.inputs import Options, Plan, PlannedEpic, PlannedStory
from stories.trials.services import schedule_preflight

Kind = Literal["epic", "story"]


class RollBack(Exception):
    """Ends a dry run, which is the real import undone, so that the two cannot disagree."""


def require_importer(actor: Actor) -> None:
    actor.require_role(*PLANNERS, to="import stories")


def import_plan(
    actor: Actor, project_id: UUID, document: object, options: Options | None = None
) -> shapes.Summary:
    """All or nothing. `document` is parsed JSON: a plan, a story's file, or a list of those."""
    require_importer(actor)
    options = options or Options()
    project = access.get(actor, Project, project_id)
    plan = reading.read(document)
    if project.repo_url and any(story.is_said_to_be_done for story in plan.stories()):
        repositories.refresh(project)
    with suppress(RollBack), writing(actor) as log:
        summary = Import(log, access.get(actor, Project, project_id), plan, options).run()
        if options.dry_run:
            raise RollBack
        planner.note_growth(Story, summary["stories_created"], "project_id", "state", "is_blocked")
    return summary


class Import:
    def __init__(self, log: Log, project: Project, plan: Plan, options: Options) -> None:
        self.log, self.project, self.plan, self.options = log, project, plan, options
        self.epics = {epic.number: epic for epic in rows.select(Epic, project_id=project.id)}
        self.stories = {story.number: story for story in rows.select(Story, project_id=project.id)}
        self.changes: list[shapes.Change] = []
        self.unknown_ends: dict[str, list[str]] = {}
        self.backfills_requested = 0
        self.backfills_skipped: list[str] = []
        self.edges_created = self.edges_existing = 0

    def run(self) -> shapes.Summary:
        if not self.options.merge:
            self._require_free_numbers()
        for epic in self.plan.epics:
            self._write_epic(epic)
        story_edges = self.plan.story_edges()
        self._write_stories(waiting={number for number, _ in story_edges})
        self._write_edges("epic", self.plan.epic_edges(), self.epics)
        self._write_edges("story", story_edges, self.stories)
        if self.unknown_ends and not self.options.skip_unknown_dependencies:
            raise reading.faulty(
                self.unknown_ends, "Add what is missing, or ask to skip unknown dependencies."
            )
        summary = self._summary()
        if self.changes or self.edges_created:
            readiness.require_no_cycle(self.project.id)
            readiness.refresh(self.project)
            counts = {name: n for name, n in summary.items() if type(n) is int}
            self.log.append(
                "project", self.project.id, "imported", project_id=self.project.id, new=counts
            )
            if self.project.repo_url and not self.options.dry_run:
                schedule_preflight(self.log, self.project)
                summary["preflight_requested"] = True
        return summary

    def _require_free_numbers(self) -> None:
        taken_epics = [epic.number for epic in self.plan.epics if epic.number in self.epics]
        taken_stories = [one.number for one in self.plan.stories() if one.number in self.stories]
        taken = [*(f"epic {n}" for n in taken_epics), *(f"story {n}" for n in taken_stories)]
        if taken:
            more = f" and {len(taken) - 5} more" if len(taken) > 5 else ""
            raise Refusal(
                409,
                "duplicate",
                f"The project already has {', '.join(taken[:5])}{more}.",
                "Ask for a merge to update them. Nothing was changed.",
                details={
                    "duplicate_epic_numbers": taken_epics,
                    "duplicate_story_numbers": taken_stories,
                },
                page="import",
            )

    def _write_epic(self, planned: PlannedEpic) -> None:
        if epic := self.epics.get(planned.number):
            if fields := _differences(epic, planned, plans.EpicChanges):
                epics.revise_epic(self.log, epic, planned)
                self._note("epic", epic, fields)
        else:
            epic = self.epics[planned.number] = epics.add_epic(self.log, self.project, planned)
            self._note("epic", epic)

    def _write_stories(self, waiting: set[str]) -> None:
        new = []
        for planned_epic in self.plan.epics:
            epic = self.epics[planned_epic.number]
            for planned in planned_epic.stories:
                if story := self.stories.get(planned.number):
                    self._revise_story(story, epic, planned)
                else:
                    new.append((epic, planned))
        added = planning.add_stories(self.log, new, likely_blocked=waiting)
        for story, (_, planned) in zip(added, new, strict=True):
            self.stories[story.number] = story
            self._note("story", story)
            if planned.is_said_to_be_done:
                self._request_backfill(story)

    def _revise_story(self, story: Story, epic: Epic, planned: PlannedStory) -> None:
        fields = _differences(story, planned, plans.StoryChanges)
        if fields:
            planning.revise_story(self.log, story, planned)
        if story.epic_id != epic.id:
            self._move(story, epic)
            fields.append("epic")
        if fields:
            self._note("story", story, fields)

    def _move(self, story: Story, epic: Epic) -> None:
        if story.epic.dependencies.exists() or story.epic.dependents.exists():
            # It would undo a dependency, and an orchestrator may not remove one.
            deed = f"move story {story.number} out of an epic that has dependencies"
            self.log.actor.require_role(Role.USER, to=deed)
        move = {"old": {"epic_id": story.epic_id}, "new": {"epic_id": epic.id}}
        transitions.change(self.log, story, "updated", details=move, epic_id=epic.id)

    def _request_backfill(self, story: Story) -> None:
        if criteria.machine_bindings(story.acceptance_criteria) and not self.project.head:
            self.backfills_skipped.append(story.number)
            return
        story.project = self.project
        backfills.add_request(self.log, story, steps.Backfill(reason="Imported as done."))
        self.backfills_requested += 1

    def _write_edges(
        self, kind: Kind, pairs: Sequence[tuple[Any, Any]], by_number: Mapping[Any, Epic | Story]
    ) -> None:
        model: Any = StoryDependency if kind == "story" else EpicDependency
        in_project = model.objects.filter(**{f"{kind}__project": self.project})
        existing = set(in_project.values_list(f"{kind}__number", "depends_on__number"))
        edges = []
        for waiting, needed in pairs:
            if missing := [number for number in (waiting, needed) if number not in by_number]:
                problem = f"Neither the plan nor the project has {kind} {missing[0]}"
                self.unknown_ends.setdefault(f"{kind} {waiting}, depends_on", []).append(problem)
            elif (waiting, needed) in existing:
                self.edges_existing += 1
            else:
                ends = {f"{kind}_id": by_number[waiting].id, "depends_on_id": by_number[needed].id}
                edges.append(model(**ends, inserted_at=self.log.now))
        dependencies.add_edges(self.log, self.project.id, edges)
        self.edges_created += len(edges)

    def _note(self, kind: Kind, row: Epic | Story, fields: Sequence[str] = ()) -> None:
        self.changes.append(
            {
                "kind": kind,
                "number": str(row.number),
                "title": row.title,
                "change": "updated" if fields else "created",
                "fields": list(fields),
            }
        )

    def _count(self, kind: Kind, change: str) -> int:
        return sum(one["kind"] == kind and one["change"] == change for one in self.changes)

    def _summary(self) -> shapes.Summary:
        planned = {story.number for story in self.plan.stories()}
        others = [story for number, story in self.stories.items() if number not in planned]
        orphans = sorted(others, key=lambda story: story.sort_key) if self.options.merge else []
        terms = (self.stories[number].acceptance_criteria for number in planned)
        summary: shapes.Summary = {
            "dry_run": self.options.dry_run,
            "epics_created": self._count("epic", "created"),
            "epics_updated": self._count("epic", "updated"),
            "stories_created": self._count("story", "created"),
            "stories_updated": self._count("story", "updated"),
            "stories_orphaned": [{"number": one.number, "title": one.title} for one in orphans],
            "stories_without_binding": sum(not criteria.machine_bindings(one) for one in terms),
            "dependencies_created": self.edges_created,
            "dependencies_existing": self.edges_existing,
            "dependencies_skipped": [
                f"{field}: {problem}"
                for field, problems in self.unknown_ends.items()
                for problem in problems
            ],
            "backfills_requested": self.backfills_requested,
            "backfills_skipped": self.backfills_skipped,
            "preflight_requested": False,
        }
        if self.options.dry_run:
            summary["changes"] = self.changes
        return summary


def _differences(
    row: Epic | Story,
    planned: PlannedEpic | PlannedStory,
    changeable: type[plans.EpicChanges | plans.StoryChanges],
) -> list[str]:
    given = planned.given()
    return [n for n in changeable.model_fields if n in given and given[n] != getattr(row, n)]
