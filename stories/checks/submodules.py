"""Where a submodule's commit may be fetched from, and with which credential."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stories.checks import remotes
from stories.checks.git import Mirror, open_mirror
from stories.checks.jobs import CheckError, ProjectFault, Repository, Workspace
from stories.checks.text import decode

_REMOTE_URL = re.compile(
    r"(?P<origin>(?P<scheme>\w+)://(?:[^/@]*@)?(?P<authority>[^/]*)/|(?:[^/@]*@)?(?P<host>[^/]+):)"
    r"(?P<path>.*)"
)


class Declaration(NamedTuple):
    """A section of `.gitmodules`."""

    name: str
    url: str


def read_config_blob(mirror: Mirror, blob_id: str) -> dict[str, str]:
    """The settings in a committed file of git's config format. Empty if it does not parse."""
    result = mirror.attempt("config", "--no-includes", "--null", "--list", "--blob", blob_id)
    records = decode(result.output).split("\0") if result.ok else []
    return {key: value for key, _, value in (record.partition("\n") for record in records)}


def read_declarations(mirror: Mirror, blob_id: str) -> dict[str, Declaration]:
    """The submodules that `git submodule update --init` would check out, by path."""
    config = read_config_blob(mirror, blob_id)
    names = [found[1] for key in config if (found := re.fullmatch(r"submodule\.(.+)\.path", key))]
    return {
        config[f"submodule.{name}.path"]: Declaration(name, url)
        for name in names
        if (url := config.get(f"submodule.{name}.url"))
        and config.get(f"submodule.{name}.update") != "none"
    }


def resolve_url(parent_url: str, url: str) -> str:
    """Resolve a `url` that starts with `./` or `../` against its superproject's."""
    if not url.startswith(("./", "../")):
        return url
    remote = _REMOTE_URL.fullmatch(parent_url)
    origin, path = (remote["origin"], remote["path"]) if remote else ("", parent_url)
    return origin + posixpath.normpath(posixpath.join(path.removesuffix("/.git"), url))


def open_submodule_mirror(
    root: Mirror, parent: Mirror, path: str, declaration: Declaration, commit: str
) -> Mirror:
    """A mirror that has `commit`, open for as long as `root`, the project's own mirror.

    Raises ProjectFault if the submodule's repository lacks the commit, and CheckError if it
    cannot be read.
    """
    error = CheckError(f"{declaration.url} cannot be read.")
    for repository in _list_sources(root, parent, path, declaration):
        try:
            _require_allowed(root.workspace, root.repository, repository.url)
            mirror = root.resources.enter_context(
                open_mirror(root.workspace, repository, root.stop)
            )
            if mirror.obtain(commit):
                return mirror
            error = ProjectFault(f"{declaration.url} has no commit {commit}. Push it.")
        except CheckError as cause:
            error = cause
    raise error


def _list_sources(
    root: Mirror, parent: Mirror, path: str, declaration: Declaration
) -> Iterator[Repository]:
    """The submodule's clones inside a local superproject, then its declared repository."""
    if git_directory := remotes.find_git_directory(parent.repository):
        boundary = git_directory.parent if git_directory.name == ".git" else git_directory
        owners = [git_directory, *git_directory.glob("worktrees/*")]
        clones = [owner / "modules" / declaration.name for owner in owners]
        for clone in (Path(os.path.realpath(c)) for c in [*clones, boundary / path / ".git"]):
            if clone.is_relative_to(boundary) and os.path.exists(clone / "HEAD"):  # noqa: PTH110
                yield Repository(url=str(clone))
    yield select_transport(root.repository, declaration.url)


def select_transport(project: Repository, url: str) -> Repository:
    """Reach the project's own host as the project does. Other hosts get no credential."""
    own, other = _REMOTE_URL.fullmatch(project.url), _REMOTE_URL.fullmatch(url)
    if not other or other["scheme"] == "file":
        return Repository(url=url)
    authority = other["authority"] or other["host"]
    if own and authority == (own["authority"] or own["host"]):
        return replace(project, url=own["origin"] + other["path"], branch="")
    if other["scheme"] in (None, "ssh") and ":" not in authority:
        # SSH needs a key even for a public repository.
        return Repository(url=f"https://{authority}/{other['path'].lstrip('/')}")
    return Repository(url=url)


def _require_allowed(workspace: Workspace, project: Repository, url: str) -> None:
    if not (directory := remotes.find_git_directory(Repository(url=url))):
        return
    if not (own_directory := remotes.find_git_directory(project)):
        raise CheckError(f"{url} is a local path, and the project's repository is remote.")
    if directory.is_relative_to(own_directory):
        return
    is_hidden = any(directory.is_relative_to(p) for p in (workspace.root, *workspace.hidden))
    if is_hidden or not any(map(directory.is_relative_to, project.allowed_roots)):
        raise CheckError(f"{url} is not under a directory in `LOOPSITE_REPO_ROOTS`.")
