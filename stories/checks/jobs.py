"""What the checks are asked, and what they answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict


class CheckError(Exception):
    """Our side failed, so there is no verdict. The message names the cause and the next step."""


class UnknownRevision(Exception):
    """The repository was read, and has no such commit or branch."""


class Cancelled(Exception):
    """The job was called off before it had a verdict."""


class ProjectFault(CheckError):
    """The project's own files cannot be installed or built. If the base can, the commit fails."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one sandboxed step may use. A runner's `timeout` replaces `seconds`."""

    seconds: int = 900
    memory_mb: int = 4096
    processes: int = 1024
    disk_mb: int = 4096
    output_mb: int = 32


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """Where one tenant's mirrors and caches live, and how project code is confined."""

    root: Path
    sandbox: Literal["bubblewrap", "none"] = "bubblewrap"
    # Folders that project code must not see, even where they lie under a system folder.
    hidden: Sequence[Path] = ()
    # Folders outside the system's that project code may read, such as another language's tools.
    toolchains: Sequence[Path] = ()
    limits: Limits = Limits()


@dataclass(frozen=True, kw_only=True)
class Repository:
    url: str
    # Empty means the repository's own default branch.
    branch: str = ""
    # An SSH private key, or "user:token" (or a bare token) for HTTPS.
    credential: str = field(default="", repr=False)
    # The directories under which a local repository's submodules may lie.
    allowed_roots: tuple[Path, ...] = (Path("/"),)


@dataclass(frozen=True, kw_only=True)
class Job:
    workspace: Workspace
    repository: Repository
    commit: str
    # With nothing to compare against, as for a backfill, only the bindings are run.
    start_from: str | None
    # Where the commit's own work begins, if the caller knows better than the target branch does.
    base: str = ""
    # Criterion id to binding. Manual criteria are a person's to judge, and are left out.
    bindings: Mapping[str, Mapping[str, Any]]
    # None means: detect them at the base.
    runners: Sequence[Mapping[str, Any]] | None = None
    may_change_tests: Sequence[str] = ()
    # Ids of flags that an operator has approved for this project.
    approved: frozenset[str] = frozenset()
    # Ids of criteria that an earlier run saw fail at this same commit.
    failed_before: frozenset[str] = frozenset()
    is_cancelled: Callable[[], bool] = lambda: False
    on_progress: Callable[[str], None] = lambda step: None


class Result(TypedDict):
    ac_id: str
    status: Literal["pass", "fail", "pending"]
    evidence: str


class Flag(TypedDict):
    """A finding beyond the criteria."""

    # Derived from the content at issue, so that what was approved once is known again.
    id: str
    kind: str
    level: Literal["fail", "operator", "reviewer"]
    message: str
    path: str
    lines: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    results: list[Result]
    # Never holds a flag whose id the job listed as approved.
    flags: list[Flag]
    base: str = ""
    # Nothing was installed or run: an operator must approve the flags first.
    held: bool = False
    # The flags that were found and are left out of `flags` because they are approved.
    approved_flags: Sequence[Flag] = ()
