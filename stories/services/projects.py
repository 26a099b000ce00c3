"""Projects, and the repositories that they are attached to."""

from copy import copy
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from loopsite import refusals
from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access, vault
from loopsite.tenants.actors import Actor, Role
from stories import readiness, repositories, transitions
from stories.inputs import plans
from stories.models import Hold, Project, State, Story
from stories.verification.models import Run

PLANNERS = (Role.USER, Role.ORCHESTRATOR)
# These decide what "verified" means, so they are the operator's alone.
OPERATORS_FIELDS = {"target_branch", "credential", "runners", "auto_verify", "unblock_on"}
SOURCE = ("repo_url", "target_branch", "sealed_credential")


def create_project(actor: Actor, new: plans.NewProject) -> Project:
    actor.require_role(*PLANNERS, to="create projects")
    project = Project(tenant_id=actor.tenant_id)
    changes = _prepare(actor, project, new.given())
    with writing(actor) as log:
        if access.visible(actor, Project).filter(slug=new.slug).exists():
            raise refusals.invalid("slug", "Another project has this slug")
        _apply(project, changes)
        project.save(force_insert=True)
        log.append("project", project.id, "created", project_id=project.id, new=_logged(changes))
        return project


def update_project(actor: Actor, project_id: UUID, update: plans.ProjectChanges) -> Project:
    actor.require_role(*PLANNERS, to="change projects")
    if update.status:
        actor.require_role(Role.USER, to="archive or restore projects")
    changes = _prepare(actor, access.get(actor, Project, project_id), update.given())
    with writing(actor) as log:
        project = access.get(actor, Project, project_id)
        old = {
            n: getattr(project, n) for n, value in changes.items() if getattr(project, n) != value
        }
        if not old:
            return project
        _apply(project, changes)
        project.save()
        new = {name: changes[name] for name in old}
        log.append(
            "project",
            project.id,
            "updated",
            project_id=project.id,
            old=_logged(old),
            new=_logged(new),
        )
        if old.keys() & {"repo_url", "target_branch"}:
            _restart_work(log, project)
        if "unblock_on" in old:
            readiness.refresh(project)
        if new.get("auto_verify"):
            passed = Run.objects.filter(story__project=project, status=Run.Status.PASS)
            passed.filter(story__state=State.REPORTED_DONE).update(due_at=log.now)
        return project


def archive_project(actor: Actor, project_id: UUID) -> Project:
    return update_project(actor, project_id, plans.ProjectChanges(status=Project.Status.ARCHIVED))


def refresh_repositories() -> None:
    """Keeps each target branch's head fresh, so that claiming waits on no network."""
    to_do = Story.objects.filter(project=OuterRef("id")).exclude(state=State.VERIFIED)
    attached = Project.objects.filter(status=Project.Status.ACTIVE).exclude(repo_url="")
    for project in attached.filter(Q(Exists(to_do)) | Q(detected_runners__isnull=True)):
        repositories.refresh(project, detect=project.detected_runners is None)


def _prepare(actor: Actor, project: Project, given: dict[str, Any]) -> dict[str, Any]:
    """The model's fields for what was given. It reads the repository, so it precedes the lock."""
    changes = dict(given)
    if url := changes.get("repo_url"):
        try:
            repositories.require_allowed(url)
        except ValueError as error:
            raise refusals.invalid("repo_url", str(error)) from None
    if actor.role != Role.USER:
        return _as_proposal(actor, project, changes)
    if "repo_url" in changes:
        changes["proposed_repo_url"] = ""
        if changes["repo_url"] != project.repo_url:
            # It was given for the old address, and must not travel to a new one.
            changes.setdefault("credential", "")
    is_same_repository = changes.get("repo_url", project.repo_url) == project.repo_url
    if project.repo_url and is_same_repository and changes.get("target_branch") == "":
        # Reading the default branch again would pin whichever branch is checked out now.
        del changes["target_branch"]
    if "credential" in changes:
        credential = changes.pop("credential")
        changes["sealed_credential"] = vault.seal(credential.encode()) if credential else ""
    if changes.keys() & SOURCE:
        changes |= _first_look(project, changes)
    return changes


def _as_proposal(actor: Actor, project: Project, changes: dict[str, Any]) -> dict[str, Any]:
    if reserved := sorted(changes.keys() & OPERATORS_FIELDS):
        actor.require_role(Role.USER, to=f"set a project's {reserved[0]}")
    if (url := changes.pop("repo_url", project.repo_url)) != project.repo_url:
        changes["proposed_repo_url"] = url
    return changes


def _first_look(project: Project, changes: dict[str, Any]) -> dict[str, Any]:
    """A remote that cannot be read yet is kept, with the error. A local one is surely a slip."""
    trial = copy(project)
    _apply(trial, {"head": "", "head_branch": "", "detected_runners": None, "repo_error": ""})
    _apply(trial, changes)
    if trial.repo_url:
        is_local = repositories.is_local(trial)
        # Detection needs a clone, which for a remote is left to the scheduler.
        repositories.look(trial, detect=is_local, is_attaching=trial.repo_url != project.repo_url)
        if trial.repo_error and is_local:
            raise Refusal(
                422,
                "repository_unreachable",
                trial.repo_error,
                "Give a git repository whose target branch has a commit. Nothing was changed.",
                details={"repo_url": [trial.repo_error]},
                page="stories",
            )
    return {name: getattr(trial, name) for name in (*repositories.SEEN, "target_branch")}


def _restart_work(log: Log, project: Project) -> None:
    """Commits that were pinned in the old repository or branch mean nothing in the new one."""
    begun = ~Q(start_from="") | ~Q(commit_sha="") | Q(hold=Hold.BACKFILL_REQUESTED)
    for story in project.stories.filter(begun).exclude(state=State.VERIFIED):
        transitions.release(log, story, "repository_changed", start_from="")


def _apply(project: Project, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        setattr(project, name, value)


def _logged(fields: dict[str, Any]) -> dict[str, Any]:
    shown = {name: value for name, value in fields.items() if name not in repositories.SEEN}
    if "sealed_credential" in shown:
        shown["has_credential"] = bool(shown.pop("sealed_credential"))
    return shown
