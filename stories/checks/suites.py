"""Runs one runner's test command on a tree, and returns the report."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from stories.checks import bytecode, layout, marks, runners
from stories.checks.lab import Lab, Step
from stories.checks.reports import Event, Report, validate_event
from stories.checks.runners.base import Invocation, Runner
from stories.checks.text import decode, excerpt
from stories.checks.trees import Tree, relative


@dataclass(frozen=True)
class Suite:
    lab: Lab
    runner: Runner
    # The file and the name of each test that a criterion is bound to.
    bound: Sequence[tuple[str, str]] = ()
    # File contents that replace the tree's in every run.
    edits: Mapping[str, bytes] = field(default_factory=dict)
    # The tree that defines the test command. None means the base.
    command_tree: Tree | None = None
    # The random token in the names of planted tests. Empty for a plain run.
    canary_token: str = ""

    @property
    def bound_files(self) -> list[str]:
        return sorted({file for file, _ in self.bound})

    def filter_own_files(self, tree: Tree, paths: Iterable[str]) -> list[str]:
        """Return the regular files among `paths` that this runner is responsible for."""
        return [
            path
            for path in paths
            if runners.language_of(path) == runners.TYPES[self.runner.type].language
            and runners.for_path(self.lab.runners, path) == self.runner
            and tree.resolve(path) == path
        ]

    def filter_test_files(self, tree: Tree, paths: Iterable[str]) -> list[str]:
        return self.filter_own_files(tree, filter(layout.is_test_file, paths))

    def get_base_report(self) -> Report:
        """Run the suite at the base. Stories with the same base share a complete report."""
        tree = self.lab.base
        if self.runner.folder and self.runner.folder not in tree.folders:
            return Report(finished=True)
        events = self._get_base_events([])
        if omitted_files := self._find_omitted_files(tree, events):
            events += self._get_base_events(omitted_files)
        return Report.of(events)

    def run_all(self, tree: Tree, *, timeout_seconds: float = 0, unmarked: bool = False) -> Report:
        """Run the whole suite, and any bound file that the project's settings omit from it."""
        events = self._collect_events(tree, [], timeout_seconds, unmarked)
        if omitted_files := self._find_omitted_files(tree, events):
            events += self._collect_events(tree, omitted_files, timeout_seconds, unmarked)
        return Report.of(events)

    def run_files(
        self,
        tree: Tree,
        files: Iterable[str],
        *,
        timeout_seconds: float = 0,
        unmarked: bool = False,
    ) -> Report:
        """An empty path, from a report that names no files, selects the whole suite."""
        present = sorted(file for file in files if file in tree or not file)
        if not present:
            return Report(finished=True)
        selected = [] if "" in present else present
        return Report.of(self._collect_events(tree, selected, timeout_seconds, unmarked))

    def _get_base_events(self, files: list[str]) -> list[Event]:
        tree, unbound_suite = self.lab.base, Suite(self.lab, self.runner)
        return self.lab.get_cached_result(
            (runners.dump(self.runner), tree.key, files),
            lambda: unbound_suite._collect_events(tree, files),
            is_cacheable=lambda events: Report.of(events).is_complete,
        )

    def _find_omitted_files(self, tree: Tree, events: list[Event]) -> list[str]:
        report = Report.of(events)
        if not report.finished or not runners.TYPES[self.runner.type].language:
            return []
        reported = report.files() | report.errors.keys() | report.skipped_files.keys()
        return [file for file in self.bound_files if file in tree and file not in reported]

    def _collect_events(
        self, tree: Tree, files: list[str], timeout_seconds: float = 0, unmarked: bool = False
    ) -> list[Event]:
        edits = {**self.edits, **(self._remove_skip_markers(tree) if unmarked else {})}

        def run_attempt(lab: Lab) -> list[Event]:
            with lab.step(self.runner, tree, edits=edits) as step:
                events = self._run_command(step, tree, files, edits, timeout_seconds, unmarked)
            lab.check_not_killed(Report.of(events).was_killed)
            return events

        return self.lab.retry_if_killed(run_attempt)

    def _run_command(
        self,
        step: Step,
        tree: Tree,
        files: list[str],
        edits: Mapping[str, bytes],
        timeout_seconds: float,
        unmarked: bool,
    ) -> list[Event]:
        runner_type, root = runners.TYPES[self.runner.type], f"{step.box.path('project')}/"
        files = files or runner_type.collect(tree, self.runner.folder)
        invocation = Invocation(
            sandbox=step.box,
            runner=self.runner,
            tree=tree,
            command_tree=self.command_tree or self.lab.base,
            files=[re.sub(r"^-", "./-", relative(file, self.runner.folder)) for file in files],
            is_instrumented=bool(self.canary_token),
        )
        request = {
            "bound": self.bound,
            "root": root,
            "ignore_expected_failures": unmarked,
            "instrumented": invocation.is_instrumented,
            "planted": f"test_{self.canary_token}" if self.canary_token else "",
        }
        started = time.monotonic()
        result = step.run(runner_type.command(invocation), request=request, seconds=timeout_seconds)
        raw_events = list(runner_type.report(step.box, self.runner, tree))
        kinds = [event.get("event") for event in raw_events]
        summary = {
            "event": "run",
            "finished": kinds.count("end") >= max(kinds.count("start"), 1) and not result.exceeded,
            "process_count": kinds.count("start"),
            "exit_code": result.code,
            "killed": result.was_killed,
            "exceeded": result.exceeded,
            "output": excerpt(decode(result.output[-20_000:]), 2500),
            "rewritten": step.rewritten(tree, edits),
            "seconds": time.monotonic() - started,
        }
        is_unedited_base = tree is self.lab.base and not edits
        if is_unedited_base and runner_type.language == "python" and step.box.confined:
            bytecode.keep(step.box, self.runner, tree)
        events = (validate_event(event, root, self.canary_token) for event in raw_events)
        return [*filter(None, events), summary]

    def _remove_skip_markers(self, tree: Tree) -> dict[str, bytes]:
        """Return the bound files, with the bound tests enabled if they waited for the work."""
        edits = {}
        for path in self.filter_own_files(tree, self.bound_files):
            names = [layout.own_name(path, name) for file, name in self.bound if file == path]
            if (source := marks.remove(path, tree.text(path), names)) != tree.text(path):
                edits[path] = source.encode()
        return edits


def has_tests(tree: Tree, runner: Runner) -> bool:
    language = runners.TYPES[runner.type].language
    sources = (p for p in tree.under(runner.folder) if runners.language_of(p) == language)
    return not language or bool(runner.test_files) or any(map(layout.is_test_file, sources))
