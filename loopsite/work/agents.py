"""Running the user's command for one work item."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

from loopsite.refusals import Refusal
from loopsite.work.pieces import JSON, Piece
from loopsite.work.processes import AgentProcess, Invocation

# Starts an agent on entry, and stops it on exit.
type AgentStarter = Callable[[Invocation], AbstractContextManager[AgentProcess]]

PROTECTED_BRANCH_FIELDS = ("target_branch", "integration_branch")


def run_agent(
    start_agent: AgentStarter, command: Sequence[str], piece: Piece, facts: JSON, *, deadline: float
) -> str:
    """Run `command` while renewing the lease on `piece`, and describe how it ended."""
    project = piece.site.get(f"/projects/{piece.story['project_id']}")["project"]
    invocation = Invocation(
        command=command,
        prompt=piece.prompt(),
        story=facts,
        site_url=piece.site.url,
        api_key=piece.site.raw_key,
        repo_url=project["repo_url"] or "",
        protected_branches={project[name] for name in PROTECTED_BRANCH_FIELDS if project.get(name)},
    )
    with ExitStack() as stack:
        try:
            process = stack.enter_context(start_agent(invocation))
        except OSError as error:
            return f"could not be started ({error})"
        return _wait_for_exit(process.popen, piece, deadline)


def _wait_for_exit(process: subprocess.Popen[bytes], piece: Piece, deadline: float) -> str:
    while (remaining_seconds := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            code = process.wait(min(remaining_seconds, piece.tick_seconds))
            return f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        # The agent continues while the server is unreachable.
        with suppress(Refusal):
            if not piece.keep():
                return "was stopped, because the story had been taken from it"
    return "ran out of time"
