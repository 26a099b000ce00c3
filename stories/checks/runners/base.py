"""A project's runner, and what a kind of runner has to provide."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from stories.checks.reports import Event, read_events

if TYPE_CHECKING:
    from stories.checks.sandbox import Box
    from stories.checks.trees import Tree


@dataclass(frozen=True, kw_only=True)
class Runner:
    type: str
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    setup: Sequence[str] = ()
    services: Sequence[str] = ()
    args: Sequence[str] = ()
    install: Sequence[str] = ()
    python: str = ""
    timeout: int = 0
    command: str = ""
    test_files: Sequence[str] = ()
    app: str = ""
    routes_command: str = ""
    migrations: str = ""
    # Left out of the repr, which is part of the stored ids of `suite_unusable` flags.
    install_commands: Sequence[str] = field(default=(), repr=False)

    def __str__(self) -> str:
        return f"{self.type} in {self.folder}/" if self.folder else self.type


@dataclass(frozen=True, kw_only=True)
class Invocation:
    """One execution of a runner's test command."""

    sandbox: Box
    runner: Runner
    # The tree that is checked out in the sandbox.
    tree: Tree
    # The tree that defines the test command: the base, unless an operator must approve another.
    command_tree: Tree
    # Test files, relative to the runner's directory. Empty selects the whole suite.
    files: Sequence[str] = ()
    # Whether tests were planted and probes are on. Such a run never decides a verdict.
    is_instrumented: bool = False


def _driver_report(box: Box, runner: Runner, tree: Tree) -> Iterable[Event]:
    return read_events(box.read("out/report"))


@dataclass(frozen=True, kw_only=True)
class RunnerType:
    language: Literal["python", "node", ""]
    # Builds the argv of the project's test command, with the reporter attached.
    command: Callable[[Invocation], list[str]]
    # The test command that a tree defines, as text that is equal if the command is.
    describe_command: Callable[[Tree, Runner], str] = lambda tree, runner: ""
    # A runner for this folder, if its tests are of this kind.
    detect: Callable[[Tree, str], Runner | None] = lambda tree, folder: None
    # The suite's files, for a runner that cannot be left to find them.
    collect: Callable[[Tree, str], list[str]] = lambda tree, folder: []
    # Source to append to a test file: tests that must fail, with the given word in their names.
    canary: Callable[[str, str], str] = lambda path, word: ""
    # What in a file configures the runner, in a form that is equal when the meaning is.
    settings: Callable[[str, str], str] = lambda path, source: ""
    report: Callable[[Box, Runner, Tree], Iterable[Event]] = _driver_report
