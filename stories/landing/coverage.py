"""Decides whether a commit's tree is the target branch plus verified changes, and nothing else.

The choice of stories to apply is a heuristic. Soundness does not depend on it: a commit is covered
only if the merged tree's id equals the id of its own tree.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from stories.checks.jobs import CheckError, UnknownRevision
from stories.checks.merges import TreeMerger
from stories.landing.changes import VerifiedChange, filter_available, load_verified_changes
from stories.models import Project, State, Story

MAX_STORIES = 200
MAX_HISTORY_COMMITS = 5000
# For a commit on the target branch: how many first-parent ancestors are tried as the start.
MAX_LANDED_COMMITS = 20
RECENT_LANDING_AGE = timedelta(days=7)


@dataclass(frozen=True, kw_only=True)
class Coverage:
    commit: str
    tree: str
    # The commit of the target branch that `changes` were applied to.
    base: str = ""
    # In the order applied. Empty unless they produce `tree`.
    changes: Sequence[VerifiedChange] = ()
    # For each of `changes` that later ones were built on: the paths that those changed.
    overwritten_paths: Mapping[Story, frozenset[str]] = field(default_factory=dict)
    uncovered_paths: frozenset[str] = frozenset()
    is_on_target: bool = False
    # True if a story's own run already passed on `tree`.
    was_tested: bool = False

    @property
    def stories(self) -> list[Story]:
        return [verified.story for verified in self.changes]


class CommitGraph:
    """The commits that are reachable from `tips` and not from `excluded`."""

    def __init__(self, merger: TreeMerger, tips: Sequence[str], excluded: Sequence[str]) -> None:
        options = ("--parents", f"--max-count={MAX_HISTORY_COMMITS}")
        output = merger.mirror.read("rev-list", *options, *tips, "--not", *excluded).decode()
        self.parents = {commit: rest for commit, *rest in map(str.split, output.splitlines())}
        self._ancestors: dict[str, set[str]] = {}

    def get_ancestors(self, commit: str) -> set[str]:
        """Return the commits of the graph that are reachable from `commit`, including itself."""
        if commit not in self._ancestors:
            ancestors, pending = set(), [commit]
            while pending:
                if (current := pending.pop()) in self.parents and current not in ancestors:
                    ancestors.add(current)
                    pending += self.parents[current]
            self._ancestors[commit] = ancestors
        return self._ancestors[commit]

    def is_built_on(self, upper: VerifiedChange, lower: VerifiedChange) -> bool:
        return lower.change.commit in self.get_ancestors(upper.change.base)

    def includes(self, outer: VerifiedChange, inner: VerifiedChange) -> bool:
        """Return True if the review of `outer` showed `inner` too, as after a merge conflict."""
        commit = inner.change.commit
        is_ancestor = commit in self.get_ancestors(outer.change.commit)
        return is_ancestor and commit != outer.change.commit and not self.is_built_on(outer, inner)


class CoverageFinder:
    """Computes the coverage of commits against `head`, the head of the project's target branch."""

    def __init__(self, project: Project, merger: TreeMerger, head: str) -> None:
        self._project, self._merger, self._head = project, merger, head

    def find(self, commit: str) -> Coverage:
        mirror = self._merger.mirror
        if not mirror.obtain(self._head, commit):
            if not mirror.obtain(self._head):
                raise CheckError("The target branch moved while it was being read. Try again.")
            raise UnknownRevision(f"The repository has no commit {commit}. Push it first.")
        bases = mirror.attempt("merge-base", "--all", commit, self._head).output.decode().split()
        if bases == [commit]:
            return self._find_on_target(commit)
        # Git merges several merge bases into one. Starting from just one of them would let the
        # commit drop the other's changes.
        if bases and (start := self._merger.merge_commits(bases)):
            return self._find_from(commit, start, bases)
        paths = self._merger.diff_trees(self._head, commit)
        return Coverage(commit=commit, tree=self._merger.get_tree(commit), uncovered_paths=paths)

    def _find_on_target(self, commit: str) -> Coverage:
        """Find an earlier commit of the target branch that verified changes turn into `commit`."""
        exact = load_verified_changes(self._project.stories.filter(commit_sha=commit))
        starts = [verified.change.base for verified in filter_available(self._merger, exact)]
        limit = f"--max-count={MAX_LANDED_COMMITS}"
        starts += self._merger.mirror.words("rev-list", "--first-parent", "--skip=1", limit, commit)
        uncovered_paths: frozenset[str] = frozenset()
        for start in dict.fromkeys(starts):
            if (coverage := self._find_from(commit, start, [start])).changes:
                return coverage
            uncovered_paths = uncovered_paths or coverage.uncovered_paths
        tree = self._merger.get_tree(commit)
        return Coverage(
            commit=commit, tree=tree, uncovered_paths=uncovered_paths, is_on_target=True
        )

    def _find_from(self, commit: str, start: str, bases: list[str]) -> Coverage:
        merger, tree = self._merger, self._merger.get_tree(commit)
        results = []
        for candidates, graph in self._propose_changes(commit, start, bases):
            result, applied = self._apply_changes(candidates, start)
            if applied and result == tree:
                tested = [v.change.commit for v in reversed(applied) if v.was_tested]
                return Coverage(
                    commit=commit,
                    tree=tree,
                    base=bases[0],
                    changes=applied,
                    overwritten_paths=self._get_overwritten_paths(applied, graph),
                    was_tested=tree in map(merger.get_tree, tested),
                )
            results.append(result)
        paths = min((merger.diff_trees(result, tree) for result in set(results)), key=len)
        return Coverage(commit=commit, tree=tree, uncovered_paths=paths)

    def _propose_changes(
        self, commit: str, start: str, bases: list[str]
    ) -> Iterator[tuple[list[VerifiedChange], CommitGraph]]:
        """Yield sequences of changes that `commit` may consist of, cheapest to find first."""
        merger = self._merger
        graph = CommitGraph(merger, [commit], bases)
        in_history = self._load_changes(Q(commit_sha__in=[commit, *graph.parents]))
        yield from _order_changes(in_history, graph)

        # Rebased, squashed and cherry-picked changes can be recognized only by their content.
        paths = merger.diff_trees(start, commit)
        known = list(dict.fromkeys([*in_history, *self._recent_changes]))
        contained = [
            verified
            for verified in known
            if not paths.isdisjoint(merger.get_changed_paths(verified.change))
            and merger.contains_change(verified.change, commit)
            and not merger.contains_change(verified.change, start)
        ]
        graph = CommitGraph(merger, [commit, *(v.change.commit for v in contained)], bases)
        # In a squashed stack, later changes may have overwritten the ones beneath them.
        beneath = [v for v in known if any(graph.is_built_on(upper, v) for upper in contained)]
        for extra in ([], beneath, in_history, in_history + beneath):
            yield from _order_changes(list(dict.fromkeys(contained + extra)), graph)

    def _apply_changes(
        self, changes: list[VerifiedChange], start: str
    ) -> tuple[str, list[VerifiedChange]]:
        """Return the resulting tree, and the `changes` that merged without a conflict."""
        tree, applied = self._merger.get_tree(start), []
        for verified in changes:
            if (result := self._merger.apply_change(verified.change, tree)).is_clean:
                tree = result.tree
                applied.append(verified)
        return tree, applied

    def _get_overwritten_paths(
        self, changes: list[VerifiedChange], graph: CommitGraph
    ) -> dict[Story, frozenset[str]]:
        return {
            lower.story: frozenset().union(*map(self._merger.get_changed_paths, later))
            for lower in changes
            if (later := [upper.change for upper in changes if graph.is_built_on(upper, lower)])
        }

    @cached_property
    def _recent_changes(self) -> list[VerifiedChange]:
        landed_since = timezone.now() - RECENT_LANDING_AGE
        return self._load_changes(Q(landed_at=None) | Q(landed_at__gt=landed_since))

    def _load_changes(self, condition: Q) -> list[VerifiedChange]:
        stories = self._project.stories.filter(condition, state=State.VERIFIED, is_backfilled=False)
        newest = stories.order_by("-verified_at")[:MAX_STORIES]
        return filter_available(self._merger, load_verified_changes(newest))


def _order_changes(
    changes: list[VerifiedChange], graph: CommitGraph
) -> Iterator[tuple[list[VerifiedChange], CommitGraph]]:
    """Yield `changes` in order of verification, and then without those that another includes.

    A change always follows the ones that it was built on, which may have been verified again later.
    """
    by_time = sorted(changes, key=lambda verified: verified.story.verified_at or timezone.now())
    ordered: dict[VerifiedChange, None] = {}
    for verified in by_time:
        lower = [other for other in by_time if graph.is_built_on(verified, other)]
        lower.sort(key=lambda other: len(graph.get_ancestors(other.change.commit)))
        ordered |= dict.fromkeys([*lower, verified])
    yield list(ordered), graph
    outer = [v for v in ordered if not any(graph.includes(other, v) for other in ordered)]
    if len(outer) < len(ordered):
        yield outer, graph
