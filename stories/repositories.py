"""A project's repository, as this host may read it. None of this belongs in a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings

from loopsite import links
from loopsite.database import locks
from loopsite.ledger.log import writing
from loopsite.refusals import Refusal
from loopsite.tenants import vault
from loopsite.tenants.actors import Actor
from loopsite.tenants.models import Tenant
from stories.checks import diffs, repositories
from stories.checks.jobs import CheckError, Repository, UnknownRevision, Workspace
from stories.models import Project

WORKSPACES: Path = settings.HOME / "workspaces"
SEEN = ("head", "head_branch", "detected_runners", "repo_error")
NO_TARGET_BRANCH = "The project has no target_branch. An operator must set it to a branch's name."


def workspace(tenant_id: UUID) -> Workspace:
    return Workspace(
        root=WORKSPACES / str(tenant_id),
        sandbox="none" if settings.SANDBOX == "none" else "bubblewrap",
        hidden=(settings.HOME, settings.BASE_DIR),
        toolchains=settings.TOOLCHAINS,
    )


def of(project: Project, *, allow_unpinned: bool = False) -> Repository:
    """Checked at each use, since the allowed roots change when a second tenant signs up."""
    try:
        require_allowed(project.repo_url)
    except ValueError as error:
        raise CheckError(str(error)) from None
    # The default branch of a local repository is whichever branch is checked out.
    if is_local(project) and not project.target_branch and not allow_unpinned:
        raise CheckError(NO_TARGET_BRANCH)
    sealed = project.sealed_credential
    return Repository(
        url=project.repo_url,
        branch=project.target_branch,
        credential=vault.unseal(sealed).decode() if sealed else "",
        allowed_roots=tuple(_allowed_roots()) if is_local(project) else (),
    )


def is_local(project: Project) -> bool:
    return project.repo_url.startswith(("/", "file:"))


def require_allowed(url: str) -> None:
    """Raises ValueError with the cause."""
    folder = repositories.local_path(url)
    if folder is None:
        return
    if folder.is_relative_to(settings.HOME):
        raise ValueError("That folder is inside the server's own home. Move the repository out.")
    if not any(folder.is_relative_to(root) for root in _allowed_roots()):
        raise ValueError(
            "That folder is outside those that this server may read. Give a remote address, or "
            "ask the host to add the folder to LOOPSITE_REPO_ROOTS."
        )


def look(project: Project, *, detect: bool = False, is_attaching: bool = False) -> None:
    """Read the target branch into the project's SEEN fields, in memory.

    An empty `target_branch` is set to the repository's default branch. For a local repository
    that happens only if `is_attaching`.
    """
    try:
        place, repository = workspace(project.tenant_id), of(project, allow_unpinned=is_attaching)
        branch, head = repositories.read_head(place, repository)
        if branch == "HEAD" and not project.target_branch:
            raise CheckError(f"The repository's HEAD is detached. {NO_TARGET_BRANCH}")
        project.target_branch, project.head_branch, project.head = branch, branch, head
        if detect:
            # The engine is slow to import, and only a worker needs the rest of it.
            from stories.checks import engine

            project.detected_runners = engine.detect_runners(place, repository)
        project.repo_error = ""
    except (CheckError, UnknownRevision) as error:
        project.repo_error = str(error)


def refresh(project: Project, *, detect: bool = False) -> None:
    """Looks again, and saves what it saw unless the project has been pointed elsewhere since."""
    before = {name: getattr(project, name) for name in (*SEEN, "target_branch")}
    unchanged = Project.objects.filter(
        id=project.id, repo_url=project.repo_url, target_branch=project.target_branch
    )
    look(project, detect=detect)
    changes = {n: getattr(project, n) for n in before if getattr(project, n) != before[n]}
    if "target_branch" in changes:
        with writing(Actor.server(project.tenant_id)) as log:
            if unchanged.update(**changes):
                old, new = {"target_branch": ""}, {"target_branch": project.target_branch}
                log.append(
                    "project", project.id, "updated", project_id=project.id, old=old, new=new
                )
    elif changes:
        with locks.write_transaction():
            unchanged.update(**changes)


def require_target_branch(project: Project) -> None:
    """Raise `repository_unreachable` unless the project's target branch is pinned."""
    if not project.target_branch:
        refresh(project)
    if not project.target_branch:
        raise unreachable(project.repo_error)


def resolve(project: Project, *, commit: str | None = None, branch: str = "") -> str:
    """The full id of a commit or of a branch's head; with neither, of the target branch's."""
    with refusing():
        place, repository = workspace(project.tenant_id), of(project)
        if not commit and not branch:
            return repositories.read_head(place, repository)[1]
        return repositories.resolve(place, repository, commit=commit or "", branch=branch)


def diff(project: Project, base: str, commit: str) -> str:
    with refusing():
        return diffs.read_diff(workspace(project.tenant_id), of(project), base, commit)


@contextmanager
def refusing() -> Iterator[None]:
    """Turns the checks' errors into refusals."""
    try:
        yield
    except UnknownRevision as error:
        next_step = "Name a commit that the project's repository has."
        raise Refusal(422, "unknown_commit", str(error), next_step, page="verify-story") from None
    except CheckError as error:
        raise unreachable(str(error)) from None


def unreachable(cause: str) -> Refusal:
    next_step = "Try again, or ask an operator to check the project's repository."
    return Refusal(409, "repository_unreachable", cause, next_step, page="verify-story")


def require_head(project: Project, *, known: str = "") -> None:
    """Refuses unless there is a commit to start from: one already `known`, or the last head."""
    if not project.repo_url:
        has = "one that waits for an operator's approval" if project.proposed_repo_url else "none"
        raise Refusal(
            409,
            "repository_required",
            f"This story's criteria run in a repository, and its project has {has}.",
            "Ask an operator to attach it, in the dashboard or with the user key.",
            page="verify-story",
        )
    if not known and not project.head:
        raise unreachable(project.repo_error)


def _allowed_roots() -> list[Path]:
    if settings.REPO_ROOTS:
        return list(settings.REPO_ROOTS)
    is_personal = urlsplit(links.site_url()).hostname == "localhost" and Tenant.objects.count() < 2
    return [Path.home().resolve()] if is_personal else []
