"""The results of a preflight. The web process imports this module, so it imports no engine code."""

from dataclasses import dataclass
from typing import Literal, TypedDict

type BindingStatus = Literal["cannot_run", "already_true", "fails_as_expected"]


class BindingResult(TypedDict):
    status: BindingStatus
    evidence: str
    # What to change. Empty if nothing needs to change.
    fix: str


class SuiteResult(TypedDict):
    runner: str
    # "incomplete": the suite runs, but the environment makes some of its tests fail.
    status: Literal["ok", "incomplete", "cannot_run"]
    summary: str
    evidence: str
    fix: str


@dataclass(frozen=True)
class PreflightResults:
    suites: list[SuiteResult]
    # Keyed like `Job.bindings`.
    bindings: dict[str, BindingResult]
