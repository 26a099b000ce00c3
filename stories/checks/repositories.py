"""Questions about a project's repository and its history."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from stories.checks.git import FULL_SHA, Mirror, open_mirror, read_head, read_ref
from stories.checks.jobs import Repository, UnknownRevision, Workspace
from stories.checks.merges import Change, open_merger
from stories.checks.remotes import local_path

__all__ = ["contains", "find_landing", "local_path", "read_head", "resolve"]

MAX_LANDING_SEARCH = 500

_BRANCH = re.compile(r"(?!-)[^\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]{1,255}")


def resolve(
    workspace: Workspace, repository: Repository, *, commit: str = "", branch: str = ""
) -> str:
    """The full id of a commit, of a branch's head, or with neither of the target branch's head."""
    if commit:
        commit = commit.strip().lower()
    elif branch:
        ref = f"refs/heads/{branch.removeprefix('refs/heads/')}"
        commit = read_ref(workspace, repository, ref)[1] if _BRANCH.fullmatch(branch) else ""
        if not commit:
            raise UnknownRevision(f"The repository has no branch {branch[:100]!r}. Push it first.")
    else:
        commit = read_head(workspace, repository)[1]
    with open_mirror(workspace, repository) as mirror:
        if mirror.obtain(commit):
            return commit
        if re.fullmatch(r"[0-9a-f]{7,63}", commit):
            mirror.fetch()
            # Not rev-parse's usual reading, in which a branch of that name would win.
            objects = mirror.words("rev-parse", f"--disambiguate={commit}")
            matches = [sha for sha in objects if sha.startswith(commit) and mirror.has(sha)]
            if len(matches) == 1 and mirror.obtain(matches[0]):
                return matches[0]
    raise _unknown(commit)


def contains(workspace: Workspace, repository: Repository, *, commit: str, ancestor: str) -> bool:
    with _mirror_with(workspace, repository, commit) as mirror:
        return bool(FULL_SHA.fullmatch(ancestor)) and mirror.is_ancestor(ancestor, commit)


def find_landing(
    workspace: Workspace, repository: Repository, *, base: str, commit: str, head: str
) -> str | None:
    """The first commit of `head`'s own line that holds the work, merged, rebased or squashed."""
    with _mirror_with(workspace, repository, base, commit, head) as mirror:
        line = mirror.words("rev-list", "--first-parent", "--reverse", f"{base}..{head}")
        if mirror.is_ancestor(commit, head):
            after = {commit, *mirror.words("rev-list", "--ancestry-path", f"{commit}..{head}")}
            return next((sha for sha in line if sha in after), commit)
        with open_merger(mirror) as merger:
            change = Change(base, commit)
            if not (paths := sorted(merger.get_changed_paths(change))):
                return None
            touching = mirror.words(
                "rev-list", "--first-parent", "--reverse", f"{base}..{head}", "--", *paths[:200]
            )
            candidates = touching[-MAX_LANDING_SEARCH:]
            return next((sha for sha in candidates if merger.contains_change(change, sha)), None)


def find_base(mirror: Mirror, *, commit: str, start_from: str, head: str) -> str:
    """Where the commit leaves the target branch, or `start_from` if it was made on that branch."""
    if head == start_from:
        return start_from
    line = mirror.words("rev-list", "--first-parent", f"{start_from}..{head}")
    if commit in line:
        return start_from
    history = set(mirror.words("rev-list", "--ancestry-path", f"{start_from}..{commit}"))
    return next((sha for sha in line if sha in history), start_from)


@contextmanager
def _mirror_with(workspace: Workspace, repository: Repository, *commits: str) -> Iterator[Mirror]:
    with open_mirror(workspace, repository) as mirror:
        if not mirror.obtain(*commits):
            raise _unknown(next(commit for commit in commits if not mirror.obtain(commit)))
        yield mirror


def _unknown(commit: str) -> UnknownRevision:
    return UnknownRevision(
        f"The repository has no commit {commit[:64]!r}. Push it, and give its full id."
    )
