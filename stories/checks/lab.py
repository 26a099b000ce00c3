"""Where a job's steps run: each in a fresh checkout, in a sandbox of its own."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from shlex import quote
from threading import Event

from stories.checks import bytecode, caches, environments, services
from stories.checks.bindings.base import Binding, Outcome
from stories.checks.environments.python import expose_interpreter
from stories.checks.jobs import ProjectFault, Workspace
from stories.checks.processes import Finished
from stories.checks.progress import ProgressCallback, track_progress
from stories.checks.runners import TYPES
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box, open_box
from stories.checks.text import count, decode, digest, excerpt
from stories.checks.trees import LINK, MAX_READ_BYTES, Tree

# Change it when a driver or a report changes, so that older results are not reused.
RESULTS_VERSION = 4


class _ProcessKilledError(Exception):
    """A signal ended a process of a step's first attempt."""


@dataclass(frozen=True)
class Step:
    lab: Lab
    box: Box
    runner: Runner
    # Shell commands that come first: the services, then the runner's set-up.
    preamble: list[str]
    # A little early, since the file system's clock is coarse.
    opened: int = field(default_factory=lambda: time.time_ns() - 10_000_000)

    def rewritten(self, tree: Tree, edits: Mapping[str, bytes]) -> list[str]:
        """The tree's files that are no longer as they were checked out."""

        def is_touched(path: str) -> bool:
            with suppress(OSError):
                return (self.box.folder / "project" / path).lstat().st_ctime_ns >= self.opened
            return True

        touched = [path for path, e in tree.entries.items() if e.mode != LINK and is_touched(path)]
        tree.load(touched)
        return [
            path
            for path in touched
            # A commit's attributes may have git change line ends as it checks out.
            if self.box.read(f"project/{path}").splitlines()
            != edits.get(path, tree.read(path)).splitlines()
            and tree.entries[path].size <= MAX_READ_BYTES
        ]

    def run(self, argv: Sequence[str], *, request: object = None, seconds: float = 0) -> Finished:
        box = self.box
        (box.folder / "out/request").write_text(json.dumps(request))
        box.env["CHECK_FOLDER"] = box.path("out")
        ready = f"echo >{quote(box.path('out/ready'))}"
        script = "\n".join(["set -e", *self.preamble, ready, 'exec "$@"'])
        with track_progress(self.lab.on_progress, self._describe_progress):
            done = box.run(
                ["sh", "-c", script, "sh", *argv],
                cwd=f"project/{self.runner.folder}",
                seconds=self.runner.timeout or seconds,
            )
        self.lab.check_not_killed(done.was_killed)
        if self.preamble and not box.read("out/ready"):
            cause = done.exceeded or excerpt(decode(done.output), 2000)
            raise ProjectFault(f"The set-up of the runner ({self.runner}) failed.\n{cause}")
        return done

    def _describe_progress(self) -> str:
        test_count = len(re.findall(rb'"event": ?"test"', self.box.read("out/report")))
        finished = f": {count(test_count, 'test')} finished" if test_count else ""
        return f"Running the checks ({self.runner}){finished}"


@dataclass(frozen=True)
class Lab:
    workspace: Workspace
    runners: Sequence[Runner]
    base: Tree
    stop: Event
    on_progress: ProgressCallback = lambda message: None
    # Whether a killed process aborts the step, so that `retry_if_killed` can repeat it.
    is_first_attempt: bool = False

    @contextmanager
    def step(
        self,
        runner: Runner,
        tree: Tree,
        *,
        edits: Mapping[str, bytes] | None = None,
        beside: Sequence[Runner] = (),
    ) -> Iterator[Step]:
        """A box with the tree, and the environments of the runner and of those beside it."""
        with open_box(self.workspace, self.stop) as box, ExitStack() as held:
            project = tree.check_out_repository(box)
            if runner.folder and runner.folder not in tree.folders:
                raise ProjectFault(f"The runner's folder {runner.folder}/ is not in the commit.")
            for path, content in (edits or {}).items():
                if tree.resolve(path) == path:
                    (project / path).write_bytes(content)
            if TYPES[runner.type].language == "python":
                bytecode.lend(box, runner, tree, self.base, edits or ())
            for one in (runner, *beside):
                with track_progress(self.on_progress, partial(_describe_install, one)):
                    environments.provide(box, one, tree, self.base, held)
            if all(TYPES[one.type].language != "python" for one in (runner, *beside)):
                expose_interpreter(box)
            preamble = services.provide_services(box, runner.services, held)
            box.env |= runner.env
            yield Step(
                self, box, runner, preamble + [f"sh -c {quote(line)}" for line in runner.setup]
            )

    def retry_if_killed[T](self, action: Callable[[Lab], T]) -> T:
        """Call `action` a second time if a process is killed, which the host may have done."""
        try:
            return action(replace(self, is_first_attempt=True))
        except _ProcessKilledError:
            return action(self)

    def check_binding(
        self, check: Callable[[Lab, Tree, Binding], Outcome], tree: Tree, binding: Binding
    ) -> Outcome:
        return self.retry_if_killed(lambda lab: check(lab, tree, binding))

    def check_not_killed(self, was_killed: bool) -> None:
        if was_killed and self.is_first_attempt:
            raise _ProcessKilledError

    def get_cached_result[T](
        self,
        key: object,
        compute: Callable[[], T],
        *,
        is_cacheable: Callable[[T], bool] = lambda value: True,
    ) -> T:
        """For results at a base. The commit's own results are never reused."""
        workspace = self.workspace
        environment = (workspace.sandbox, workspace.limits, _get_program_versions(workspace))
        full_key = digest(RESULTS_VERSION, environment, key)
        return caches.get_or_compute(
            workspace.root, full_key, compute, is_cacheable=is_cacheable, stop=self.stop
        )


def _describe_install(runner: Runner) -> str:
    return f"Installing dependencies ({runner})"


def _get_program_versions(workspace: Workspace) -> list[int]:
    """Return values that change when a program is installed, which may fix a failing test."""
    prefixes = (Path("/usr"), Path("/usr/local"), *workspace.toolchains)
    return [(prefix / "bin").stat().st_mtime_ns for prefix in prefixes if (prefix / "bin").is_dir()]
