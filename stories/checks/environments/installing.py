"""Running an installer, and telling the project's failures from ours."""

import re
from collections.abc import Sequence

from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.network import get_anonymous_settings, without_passwords
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box
from stories.checks.text import decode, excerpt

INSTALL_SECONDS = 1800

_NOT_THE_PROJECT = re.compile(
    r"error sending request|Failed to fetch|dns error|timed out|No space left|certificate"
    r"|Could not resolve host|Failed to connect to"
    r"|\bE(NOTFOUND|AI_AGAIN|CONNRE\w+|TIMEDOUT|NOSPC|429|5\d\d)\b|META_FETCH_FAIL"
)


def install(box: Box, argv: Sequence[str], *, cwd: str = "") -> None:
    done = box.run(argv, cwd=cwd, seconds=INSTALL_SECONDS)
    if done.ok:
        return
    output = excerpt(without_passwords(decode(done.output[-100_000:])), 2000)
    if done.exceeded or done.was_killed or _NOT_THE_PROJECT.search(output):
        raise CheckError(
            "Installing the project's dependencies did not finish. Check the server's network "
            f"and its package-index settings.\n{done.exceeded or output}"
        )
    raise ProjectFault(
        "The project's dependencies cannot be installed. Mend its manifests, or the runner's "
        f"settings: old versions may need an older interpreter.\n{output}"
    )


def run_install_commands(sandbox: Box, runner: Runner, *, cwd: str) -> None:
    """Run the operator's `install_commands` with the network and without registry credentials.

    `sandbox` must be one that has never been connected, and that holds no project file other
    than those of `environments.list_manifests`.
    """
    assert not sandbox.online
    sandbox.connect(get_anonymous_settings())
    sandbox.env |= runner.env
    for command in runner.install_commands:
        result = sandbox.run(["sh", "-c", command], cwd=cwd, seconds=INSTALL_SECONDS)
        if not result.ok:
            output = result.exceeded or excerpt(decode(result.output[-100_000:]), 2000)
            raise CheckError(
                f"The install command `{command[:200]}` of the runner ({runner}) failed. "
                f'Fix it in the runner\'s "install_commands".\n{output}'
            )
