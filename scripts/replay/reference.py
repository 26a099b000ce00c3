"""The project's own commands, run outside Loopsite on each commit and on a broken copy of it."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import Literal, TypedDict

from scripts.replay.changes import is_product_source, is_test_file, list_changes
from scripts.replay.mutations import generate_mutants
from scripts.replay.projects import Project
from scripts.replay.storage import read_result, try_lock, write_result

MAX_OUTPUT_LENGTH = 6000
# A PID namespace ends whatever the command left running. Some tests fail for root.
_ISOLATION = (
    *("bwrap", "--dev-bind", "/", "/", "--proc", "/proc", "--unshare-pid", "--die-with-parent"),
    *("--unshare-user", "--uid", "1000", "--gid", "1000"),
)


class CommandResult(TypedDict):
    step: Literal["install", "test"]
    # None after a timeout.
    exit_code: int | None
    seconds: float
    output: str


class BrokenCommit(TypedDict):
    commit: str
    diff: str
    result: CommandResult


class Reference(TypedDict):
    result: CommandResult
    # "unknown" if the commands fail on the base too, which says nothing about the commit.
    expected: Literal["pass", "fail", "unknown"]
    broken: BrokenCommit | None


def read_reference(project: Project, commit: str) -> Reference | None:
    reference: Reference | None = read_result(project.get_result_path("reference", commit))
    return reference


def run_references(project: Project, *, retry: bool) -> Iterator[str]:
    """Compute the references that are not stored yet, and yield a line of progress for each.

    With `retry`, also compute again those whose commands failed.
    """
    with try_lock(project.worktree) as is_locked:
        if not is_locked:
            yield "another process is running its reference commands"
            return
        project.create_clone()
        if retry:
            shutil.rmtree(project.get_result_path("failures", "").parent, ignore_errors=True)
        for commit, base in project.list_commits():
            stored = read_reference(project, commit)
            if not stored or (retry and stored["expected"] != "pass"):
                reference = _compute_reference(project, commit, base)
                write_result(project.get_result_path("reference", commit), reference)
                result, broken = (
                    reference["result"],
                    "broken" if reference["broken"] else "unbroken",
                )
                yield (
                    f"{commit[:10]} {result['step']} exited {result['exit_code']} "
                    f"in {result['seconds']:.0f} s, {broken}"
                )


def _compute_reference(project: Project, commit: str, base: str) -> Reference:
    result = _install_and_test(project, commit)
    if result["exit_code"] == 0:
        broken = _break_commit(project, commit, base, timeout_seconds=60 + 5 * result["seconds"])
        return Reference(result=result, expected="pass", broken=broken)
    base_passes = _install_and_test(project, base)["exit_code"] == 0
    return Reference(result=result, expected="fail" if base_passes else "unknown", broken=None)


def _install_and_test(project: Project, commit: str) -> CommandResult:
    """Only a failure is stored here: after a pass, the caller needs the installed worktree."""
    failure_path = project.get_result_path("failures", commit)
    failure: CommandResult | None = read_result(failure_path)
    if failure:
        return failure
    for arguments in (
        ("checkout", "--force", "--detach", commit),
        ("submodule", "update", "--init", "--recursive", "--force"),
        ("clean", "-ffdx", "--exclude=.venv", "--exclude=node_modules"),
    ):
        project.run_git(*arguments, cwd=project.worktree)
    result = _run_command(project, "install", project.timeout_seconds)
    if result["exit_code"] == 0:
        result = _run_command(project, "test", project.timeout_seconds)
        if result["exit_code"]:
            # A flaky test is not the commit's failure.
            result = _run_command(project, "test", project.timeout_seconds)
    if result["exit_code"] != 0:
        write_result(failure_path, result)
    return result


def _run_command(
    project: Project, step: Literal["install", "test"], timeout_seconds: float
) -> CommandResult:
    """Run `install` with the network, or `test` without it."""
    command, network = (
        (project.install, []) if step == "install" else (project.test, ["--unshare-net"])
    )
    started = time.monotonic()
    try:
        process = subprocess.run(
            [*_ISOLATION, *network, "sh", "-c", command],
            cwd=project.worktree,
            env=os.environ | {"CI": "true"} | project.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=timeout_seconds,
            check=False,
        )
        exit_code, output = process.returncode, process.stdout
    except subprocess.TimeoutExpired as timeout:
        exit_code, output = None, timeout.stdout or b""
    text = output.decode(errors="replace")[-MAX_OUTPUT_LENGTH:]
    seconds = time.monotonic() - started
    return CommandResult(step=step, exit_code=exit_code, seconds=seconds, output=text)


def _break_commit(
    project: Project, commit: str, base: str, *, timeout_seconds: float
) -> BrokenCommit | None:
    """Commit, on `base`, the first mutant of `commit` that the `test` command fails on."""
    worktree = project.worktree
    tracked = project.run_git("ls-files", "-z", cwd=worktree).split("\0")
    contents = {
        path: os.fsdecode((worktree / path).read_bytes())
        for path in tracked
        if is_product_source(path) or is_test_file(path)
        if (worktree / path).is_file(follow_symlinks=False)
    }
    sources = {path: text for path, text in contents.items() if is_product_source(path)}
    test_text = "".join(text for path, text in contents.items() if path not in sources)
    for mutant in generate_mutants(sources, test_text, list_changes(project, base, commit), commit):
        _write_sources(project, mutant)
        result = _run_command(project, "test", timeout_seconds)
        if result["exit_code"]:
            project.run_git("read-tree", commit, cwd=worktree)
            project.run_git("--literal-pathspecs", "add", "--force", "--", *mutant, cwd=worktree)
            tree = project.run_git("write-tree", cwd=worktree).strip()
            broken = project.run_git("commit-tree", "-p", base, "-m", "Change", tree).strip()
            project.run_git("branch", "--force", f"broken/{broken}", broken)
            diff = project.run_git("diff-tree", "-p", "-U0", commit, broken)[:MAX_OUTPUT_LENGTH]
            return BrokenCommit(commit=broken, diff=diff, result=result)
        _write_sources(project, {path: sources[path] for path in mutant})
    return None


def _write_sources(project: Project, sources: Mapping[str, str]) -> None:
    for path, text in sources.items():
        file = project.worktree / path
        file.write_bytes(os.fsencode(text))
        # Python would reuse the bytecode of a file with the same size and second of modification.
        shutil.rmtree(file.with_name("__pycache__"), ignore_errors=True)
