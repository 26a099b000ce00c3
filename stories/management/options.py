"""Options that several commands share."""

from django.core.management import CommandError

from loopsite.tenants import access
from loopsite.tenants.actors import Actor
from stories.models import Project


def select_project(actor: Actor, slug: str | None) -> Project:
    """Return the active project that `--project` names, or the only one if `slug` is None."""
    projects = access.visible(actor, Project).filter(status=Project.Status.ACTIVE)
    matches = projects.filter(slug=slug) if slug else projects
    if len(matches) == 1:
        return matches[0]
    if slugs := ", ".join(sorted(project.slug for project in projects)):
        raise CommandError(f"Pass --project with one of: {slugs}.")
    raise CommandError("There is no project yet. Make one in the dashboard.")
