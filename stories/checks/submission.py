"""One commit under examination: what it changed, and what its tests did."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stories.checks.bindings.base import Binding, Outcome
from stories.checks.gutting import Gutted
from stories.checks.jobs import Job
from stories.checks.lab import Lab
from stories.checks.layout import Layout, holds_test
from stories.checks.reports import Key, Report
from stories.checks.runners.base import Runner
from stories.checks.suites import Suite
from stories.checks.trees import Tree, is_within, join

# A suite that took a second at the base and has not ended after a minute is not going to.
GRACE_SECONDS = 60
SLOWDOWN = 10


@dataclass
class SuiteRuns:
    suite: Suite
    # The base's tests on the base's code.
    before: Report
    # The commit's tests on the commit's code.
    after: Report = field(default_factory=Report)
    # The base's tests on the commit's code. None if the commit left the tests alone.
    original: Report | None = None
    # The commit's bound tests on the base's code. None likewise.
    unaided: Report | None = None
    # The same tests with the commit's new functions gutted. None if that would show nothing.
    gutted: Report | None = None
    # The bound files with planted tests and probes: as the commit has them, then as the base does.
    instrumented: list[Report] = field(default_factory=list)

    @property
    def timeout_seconds(self) -> float:
        limit = self.suite.lab.workspace.limits.seconds
        if not self.before.finished:
            return limit
        # Tests that could not be loaded at the base took no time there.
        grace = GRACE_SECONDS * (1 if self.before.tests and not self.before.errors else 3)
        return min(limit, grace + SLOWDOWN * self.before.seconds)

    def find_bound_keys(self) -> set[Key]:
        reports = filter(None, (self.before, self.after, self.original))
        return {
            key for r in reports for path, name in self.suite.bound for key in r.named(path, name)
        }

    def find_new_failures(self) -> list[Key]:
        """Return the tests that fail at the commit and were not seen to fail at the base."""
        before, after = self.before, self.after
        old_failures = set(before.failures())
        # A failing test keeps its names when it moves to another file or its case gets a new id.
        renamed = Counter(key.names for key in old_failures if key not in after.tests)
        new_failures = []
        for key in after.failures():
            if key not in before.tests and renamed[key.names]:
                renamed[key.names] -= 1
            elif key not in old_failures:
                new_failures.append(key)
        return new_failures

    def find_new_load_errors(self) -> list[str]:
        return sorted(self.after.errors.keys() - self.before.errors.keys())

    def find_new_unhandled_errors(self) -> list[str]:
        def get_signature(message: str) -> str:
            return re.sub(r"0x\w+|\d+", "", message.partition("\n")[0])

        old_signatures = set(map(get_signature, self.before.unhandled_errors))
        return [m for m in self.after.unhandled_errors if get_signature(m) not in old_signatures]


@dataclass
class Submission:
    job: Job
    lab: Lab
    tree: Tree
    # The tree at start_from, where that is not the base.
    start: Tree | None = None
    runs: list[SuiteRuns] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    @property
    def base(self) -> Tree:
        return self.lab.base

    @property
    def has_base(self) -> bool:
        """False for a job that runs only the bindings, such as a backfill."""
        return self.job.start_from is not None

    @property
    def meets_criteria(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes.values())

    @property
    def identity(self) -> object:
        """For a finding about the commit as a whole."""
        return self.job.commit, {ac_id: dict(b) for ac_id, b in self.job.bindings.items()}

    @cached_property
    def changed(self) -> list[str]:
        return self.tree.changes_from(self.base)

    @cached_property
    def layout(self) -> Layout:
        patterns = [join(r.folder, glob) for r in self.lab.runners for glob in r.test_files]
        bound = [
            binding["path"]
            for binding in self.bindings("test").values()
            for tree in (self.base, self.tree)
            if holds_test(tree, binding["path"], binding["test_name"])
        ]
        return Layout(self.base, self.tree, tests=bound, patterns=patterns)

    @cached_property
    def changed_tests(self) -> list[str]:
        return [path for path in self.changed if self.layout.is_test_side(path)]

    @cached_property
    def old_tests_on_new_code(self) -> Tree:
        return self.tree.taking(self.base, self.layout.is_test_side)

    @cached_property
    def new_tests_on_old_code(self) -> Tree:
        return self.base.taking(self.tree, self.layout.is_test_side)

    @cached_property
    def gutted(self) -> Gutted:
        product = [path for path in self.changed if not self.layout.is_test_side(path)]
        return Gutted(self.base, self.tree, product)

    def touches_tests_of(self, runner: Runner) -> bool:
        """Tests' files that lie in no other runner's folder may be shared by all."""
        others = [other.folder for other in self.lab.runners if other.folder]
        return any(
            is_within(path, runner.folder) or not any(is_within(path, f) for f in others)
            for path in self.changed_tests
        )

    def bindings(self, kind: str) -> Mapping[str, Binding]:
        return {ac_id: b for ac_id, b in self.job.bindings.items() if b["type"] == kind}

    def runs_for(self, binding: Binding) -> SuiteRuns | None:
        bound = (binding["path"], binding["test_name"])
        return next((runs for runs in self.runs if bound in runs.suite.bound), None)

    def versions(self, paths: list[str]) -> object:
        """Names the content of these files on both sides, for a flag's id."""
        return [(path, self.base.entries.get(path), self.tree.entries.get(path)) for path in paths]
