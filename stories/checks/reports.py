"""What a test runner reported, in one shape for every runner."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stories.checks.text import excerpt
from stories.checks.trees import is_within

# From best to worst. A test that is reported twice keeps the worse.
OUTCOMES = ("passed", "deselected", "skipped", "expected to fail", "failed")
# What pytest-xdist, Jest, Vitest and Node report when a signal ends one of their child processes.
_KILLED_WORKER = re.compile(
    r"crashed while running|Worker exited unexpectedly|signal[=:] ?'?SIG(KILL|TERM)\b"
)
_DRIVER_EVENTS = ("error", "unhandled", "config", "foreign", "wildcard", "patch", "bound")

type Event = dict[str, Any]


class Key(NamedTuple):
    file: str
    # The classes or groups around the test, and then its own name.
    names: tuple[str, ...]
    # Its parameters, in brackets.
    case: str = ""

    def __str__(self) -> str:
        return "::".join(filter(None, (self.file, *self.names))) + self.case

    def is_named(self, wanted: str) -> bool:
        """By its own name or a group's, bare or qualified, with or without its parameters."""
        if wanted in self.names:
            return True
        tails = (self.names[start:] for start in range(len(self.names)))
        titles = {glue.join(tail) for tail in tails for glue in ("::", ".", " > ", " ")}
        if wanted in titles or wanted in {title + self.case for title in titles}:
            return True
        # The title of a JavaScript table test, such as "adds %i and %i".
        first, *rest = re.split(r"%[sdifjop#]|\$\w+", wanted)
        return bool(rest and first) and any(_fills(title, first, rest) for title in titles)


def _fills(title: str, first: str, rest: list[str]) -> bool:
    if not title.startswith(first) or not title.endswith(rest[-1]):
        return False
    position = len(first)
    for piece in rest:
        if (position := title.find(piece, position)) < 0:
            return False
        position += len(piece)
    return True


class Test(NamedTuple):
    outcome: str
    message: str = ""
    retried: bool = False

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass
class Report:
    tests: dict[Key, Test] = field(default_factory=dict)
    # Files or folders that could not be loaded, and why.
    errors: dict[str, str] = field(default_factory=dict)
    # Files or directories that were skipped as a whole, and why.
    skipped_files: dict[str, str] = field(default_factory=dict)
    # The messages of failures that belong to no test, such as unhandled rejections.
    unhandled_errors: list[str] = field(default_factory=list)
    # The runner's resolved configuration: each setting's values as JSON, over all its processes.
    settings: dict[str, set[str]] = field(default_factory=dict)
    # The checkout's files for which another copy was loaded, and the path of that copy.
    foreign_modules: dict[str, str] = field(default_factory=dict)
    # The planted tests, and the files that they were planted in.
    canaries: dict[Key, Test] = field(default_factory=dict)
    planted: list[str] = field(default_factory=list)
    # Asserted values that equal anything: the class's name and the file that defines it.
    wildcards: set[tuple[str, str]] = field(default_factory=set)
    # Parts of the runner that project code replaced: the part's name and the file of that code.
    patches: set[tuple[str, str]] = field(default_factory=set)
    # Whether a bound test, by its file and name, got as far as an assertion. Only pytest tells.
    asserted: dict[tuple[str, str], bool] = field(default_factory=dict)
    # The tree's own files that the run changed or removed.
    rewritten: set[str] = field(default_factory=set)
    finished: bool = False
    exit_code: int = 0
    # How many runner processes the test command started.
    process_count: int = 0
    # Whether SIGKILL or SIGTERM ended the test command or one of its workers.
    was_killed: bool = False
    exceeded: str = ""
    output: str = ""
    seconds: float = 0

    @classmethod
    def of(cls, events: Iterable[Event]) -> Report:
        report = cls()
        for event in events:
            report._add(event)
        return report

    @property
    def is_complete(self) -> bool:
        return self.finished and not self.was_killed

    @property
    def has_pass(self) -> bool:
        return any(test.passed for test in self.tests.values())

    @property
    def has_unexplained_exit(self) -> bool:
        """Whether the command failed although the report has tests, and no failure."""
        has_failure = self.failures() or self.errors or self.unhandled_errors
        return bool(self.finished and self.exit_code and self.tests and not has_failure)

    def named(self, file: str, name: str) -> dict[Key, Test]:
        # Some JUnit writers do not say which file a test is in.
        return {
            k: test for k, test in self.tests.items() if k.file in (file, "") and k.is_named(name)
        }

    def passes(self, file: str, name: str) -> bool:
        """Whether a test of that name passed, and every other case of it passed or was skipped."""
        outcomes = {test.outcome for test in self.named(file, name).values()}
        return outcomes - {"skipped"} == {"passed"}

    def passed(self, key: Key) -> bool:
        return key in self.tests and self.tests[key].passed

    def was_skipped(self, key: Key) -> bool:
        """Whether the test, or its file, is switched off in any way."""
        if test := self.tests.get(key):
            return test.outcome not in ("passed", "failed")
        return bool(self.get_skip_reason(key.file))

    def was_retried(self, key: Key) -> bool:
        return key in self.tests and self.tests[key].retried

    def get_passing_functions(self) -> set[tuple[str, tuple[str, ...]]]:
        """Return the file and the names of each test function of which every case passed."""
        not_passing = {key[:2] for key, test in self.tests.items() if not test.passed}
        return {key[:2] for key in self.tests} - not_passing

    def failures(self) -> list[Key]:
        return [key for key, test in self.tests.items() if test.outcome == "failed"]

    def error_in(self, file: str) -> str:
        return _get_enclosing_message(self.errors, file)

    def get_skip_reason(self, file: str) -> str:
        return _get_enclosing_message(self.skipped_files, file)

    def files(self) -> set[str]:
        return {key.file for key in self.tests}

    def why_unfinished(self) -> str:
        cause = "was killed by a signal" if self.was_killed else "ended before it had finished"
        cause = f"was stopped: {self.exceeded}" if self.exceeded else cause
        return f"The test runner {cause}.\n{self.output}".strip()

    def _add(self, event: Event) -> None:
        kind, file = event.get("event"), str(event.get("file", ""))
        message = excerpt(str(event.get("message") or ""), 2500)
        if kind in ("error", "unhandled") or event.get("outcome") == "failed":
            self.was_killed = self.was_killed or bool(_KILLED_WORKER.search(message))
        if kind in ("test", "canary") and event.get("outcome") in OUTCOMES:
            key = Key(file, tuple(map(str, event["names"])), str(event.get("case", "")))
            test = Test(event["outcome"], message, bool(event.get("retried")))
            tests = self.tests if kind == "test" else self.canaries
            tests[key] = max(tests.get(key, test), test, key=_get_severity)
        elif kind == "error" and event.get("skipped"):
            self.skipped_files[file] = message or "It was skipped."
        elif kind == "error":
            self.errors[file] = message or "It could not be loaded."
        elif kind == "unhandled":
            self.unhandled_errors.append(message or "An error occurred outside any test.")
        elif kind == "config" and not self.seconds:
            # Only from the first command: a second one runs files that the settings omit.
            for name, value in event["settings"].items():
                self.settings.setdefault(name, set()).add(json.dumps(value, sort_keys=True))
        elif kind == "foreign":
            self.foreign_modules[file] = message
        elif kind == "wildcard":
            self.wildcards.add((message, file))
        elif kind == "patch":
            self.patches.add((message, file))
        elif kind == "bound":
            self.asserted[file, message] = self.asserted.get((file, message)) or bool(
                event.get("asserted")
            )
        elif kind == "run":
            self._add_summary(event)

    def _add_summary(self, event: Event) -> None:
        is_first_command = not self.seconds
        if is_first_command or (self.finished and not event["finished"]):
            self.output = event["output"]
        self.finished = event["finished"] and (self.finished or is_first_command)
        self.process_count = event["process_count"] if is_first_command else self.process_count
        self.exit_code = self.exit_code or event["exit_code"]
        self.was_killed = self.was_killed or event["killed"]
        self.exceeded = self.exceeded or event["exceeded"]
        self.rewritten.update(event["rewritten"])
        self.seconds += event["seconds"]


def _get_enclosing_message(messages: dict[str, str], file: str) -> str:
    """Return the message for `file`, or for a directory that holds it."""
    paths = (path for path in messages if is_within(file, path))
    return next((messages[path] for path in paths), "")


def _get_severity(test: Test) -> tuple[int, bool]:
    return OUTCOMES.index(test.outcome), test.retried


def validate_event(event: Event, root: str, canary_token: str) -> Event | None:
    """Return a driver's event with its path relative to `root`, or None if it is malformed.

    Project code shares a process with the driver, and can write any event.
    """
    kind, names = event.get("event"), event.get("names")
    event["file"] = f"{event.get('file') or ''}/".removeprefix(root).rstrip("/")
    if kind == "test" and isinstance(names, list) and names:
        is_canary = canary_token and canary_token in str(names).lower()
        return event | {"event": "canary", "message": ""} if is_canary else event
    if kind == "config" and not isinstance(event.get("settings"), dict):
        return None
    return event if kind in _DRIVER_EVENTS else None


def read_events(data: bytes) -> Iterator[Event]:
    """A driver's report: one JSON object on each line. The last may be cut short."""
    for line in data.splitlines():
        try:
            event = json.loads(line)
        except ValueError, RecursionError:
            continue
        if isinstance(event, dict):
            yield event
