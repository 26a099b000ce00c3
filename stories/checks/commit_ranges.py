"""Identifies the commits that a submission adds, so that another submission of them is found."""

from collections.abc import Iterable, Sequence

from stories.checks.git import Mirror
from stories.checks.processes import MEGABYTE

MAX_PATCH_BYTES = 32 * MEGABYTE


def list_commits(mirror: Mirror, commit: str, excluded: Iterable[str], limit: int) -> list[str]:
    """Return up to `limit` commits reachable from `commit` and not `excluded`, children first."""
    revisions = "".join(f"^{one}\n" for one in excluded).encode()
    options = ("--topo-order", f"--max-count={limit}", "--stdin")
    return mirror.read("rev-list", *options, commit, stdin=revisions).decode().split()


def list_patch_ids(mirror: Mirror, commits: Sequence[str], fork_point: str) -> list[str]:
    """Return the patch ids of `commits`, which lists children first, and of their squash.

    A rebase, a cherry-pick or a new message preserves a patch id. Context lines are left out of it,
    since they differ on another base.
    """
    if not commits:
        return []
    # `git merge --squash` starts at `fork_point`, and `git rebase` at the oldest commit's parent.
    query = "".join(f"{commit}\n" for commit in commits).encode()
    options = ("--stdin", "--no-walk=unsorted", "--no-merges", "--parents")
    parents = mirror.read("rev-list", *options, stdin=query).decode().split()[-1:]
    squashes = "".join(f"{commits[0]} {base}\n" for base in (fork_point, *parents)).encode()
    patches = mirror.attempt(
        *("diff-tree", "--stdin", "-U0", "--full-index"),
        stdin=query + squashes,
        max_output=MAX_PATCH_BYTES,
    )
    return mirror.read("patch-id", "--stable", stdin=patches.output).decode().split()[::2]
