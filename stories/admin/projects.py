from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpResponseBase

from loopsite.dashboard import cells, filters, registry
from loopsite.dashboard.registry import Link, Request
from loopsite.dashboard.tables import TenantAdmin
from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.admin import progress, transfer
from stories.admin.project_forms import (
    EditEpic,
    EditProject,
    EditRunners,
    NewEpic,
    NewProject,
    RunPreflight,
)
from stories.models import Epic, Project
from stories.trials.models import Trial
from stories.trials.shapes import describe_counts, serialize_preflight

EPICS_PER_PAGE = 50
RESULTS_PER_PAGE = 25


@admin.register(Project)
class ProjectAdmin(TenantAdmin[Project]):
    route = "projects"
    link = Link("Work", 4, "Projects", "folder")
    summary = "A project is one repository, and the stories to be done in it."
    first_step = "Add one, and Loopsite works out how to run its tests."
    list_display = ("name", "verified", "repository", "standing", "inserted_at")
    list_filter = (filters.by_field("Status", "status", Project.Status.choices),)
    search_fields = ("name", "slug")
    ordering = ("status", "name")
    facts = ("standing", "slug", "auto_verify", "inserted_at", "project_id")
    list_actions = (NewProject,)
    row_actions = (NewEpic, transfer.Import, transfer.Export, EditProject)
    inner_actions = (EditRunners, RunPreflight)
    row_template = "stories/project.html"

    def enrich(self, actor: Actor, rows: Sequence[Any]) -> None:
        found = progress.of_projects(rows)
        for project in rows:
            project.progress = found[project.id]

    def verified(self, project: Any) -> str:
        return cells.progress(project.progress.verified, project.progress.total)

    def repository(self, project: Project) -> str:
        return cells.code(project.repo_url)

    def project_id(self, project: Project) -> str:
        return cells.code(project.id)

    @admin.display(description="status", ordering="status")
    def standing(self, project: Project) -> str:
        if project.repo_error:
            return cells.badge("error", "Repository unreadable")
        return cells.badge(project.status)

    def row_context(self, request: Request, row: Any) -> dict[str, Any]:
        page = Paginator(row.progress.epics, EPICS_PER_PAGE).get_page(request.GET.get("p"))
        context = repository(row)
        results = context["preflight"]["results"] if context["preflight"] else []
        results_page = Paginator(results, RESULTS_PER_PAGE).get_page(request.GET.get("results"))
        return {"page": page, "repository": context, "results_page": results_page}


@registry.page("projects/epics/<uuid:epic_id>/edit/", "edit_epic")
def edit_epic(request: Request, epic_id: UUID) -> HttpResponseBase:
    epic = access.get(request.actor, Epic, epic_id, join="project")
    return EditEpic(request, epic).respond((epic.project.name, cells.url(epic.project)))


def repository(project: Project) -> dict[str, Any]:
    """The context of `stories/repository.html`."""
    trial = Trial.objects.filter(project=project).first()
    preflight = serialize_preflight(trial) if trial else None
    return {
        "project": project,
        "runners": project.runners or project.detected_runners,
        "preflight": preflight,
        "preflight_counts": describe_counts(preflight) if preflight else "",
        "button": RunPreflight.button(f"{cells.url(project)}{RunPreflight.slug}/"),
    }
