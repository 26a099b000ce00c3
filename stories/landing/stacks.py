"""Finding, in a commit's history, the verified work that it was built on."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from threading import Event

from stories.checks import repositories
from stories.checks.git import Mirror, open_mirror, read_head
from stories.checks.jobs import Job
from stories.checks.merges import open_merger

# Each commit with its parents, oldest first.
type History = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Stack:
    # Empty if the commit stands on the target branch alone.
    base: str = ""
    # Needed commits that are in the history and not in the base, as after a conflict.
    above_base: Set[str] = frozenset()
    # Needed commits that are not in the history at all.
    absent: Set[str] = frozenset()


def read(job: Job, stop: Event, *, needed: Set[str], verified: Set[str]) -> Stack:
    """`needed` are the prerequisites' commits, and `verified` any others that may lie beneath."""
    assert job.start_from
    with open_mirror(job.workspace, job.repository, stop) as mirror:
        if not mirror.obtain(job.commit, job.start_from):
            return Stack()
        history = _history(mirror, job.start_from, job.commit)
        unseen = needed - history.keys()
        absent = {commit for commit in unseen if not mirror.is_ancestor(commit, job.start_from)}
        if history.keys().isdisjoint(needed | (verified - {job.commit})):
            return Stack(absent=absent)

        _, head = read_head(job.workspace, job.repository, stop)
        mirror.obtain(head)
        fork = repositories.find_base(
            mirror, commit=job.commit, start_from=job.start_from, head=head
        )
        history = _history(mirror, fork, job.commit)
        # Work that was made on the target branch is compared with start_from, whoever was quicker.
        on_target = mirror.words("rev-list", "--first-parent", f"{fork}..{head}")
        trusted = (needed | (verified - {job.commit, *on_target})) & history.keys()
        base, within = _highest_trusted(mirror, history, fork, trusted)
        return Stack(base, above_base=(needed & history.keys()) - within, absent=absent)


def _history(mirror: Mirror, bottom: str, top: str) -> History:
    listed = mirror.read("rev-list", "--topo-order", "--reverse", "--parents", f"{bottom}..{top}")
    return {commit: parents for commit, *parents in map(str.split, listed.decode().splitlines())}


def _highest_trusted(
    mirror: Mirror, history: History, fork: str, verified: Set[str]
) -> tuple[str, set[str]]:
    """The commit that holds the most verified work and nothing else, and the work that it holds.

    Whatever is in the base escapes review, so a merge counts only if git makes the same by itself.
    """
    within, trusted, best = {fork: {fork}}, set(verified), fork
    for commit, parents in history.items():
        within[commit] = ({commit} & verified).union(*(within.get(p, ()) for p in parents))
        joins_trusted = len(parents) > 1 and all(p in trusted or p not in history for p in parents)
        if joins_trusted and _is_plain_merge(mirror, commit, parents):
            trusted.add(commit)
        if commit in trusted and fork in within[commit] and len(within[commit]) > len(within[best]):
            best = commit
    return best, within[best]


def _is_plain_merge(mirror: Mirror, commit: str, parents: Sequence[str]) -> bool:
    """Return True if merging `parents` has no conflict and produces the tree of `commit`."""
    with open_merger(mirror) as merger:
        merged = merger.merge_commits(parents)
        return merged is not None and merger.get_tree(merged) == merger.get_tree(commit)
