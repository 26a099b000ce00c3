"""Re-execution: a job goes in, and a verdict comes out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any, Literal

from stories.checks import (
    baseline,
    blame,
    choosing,
    execution,
    missing_content,
    repositories,
    runners,
)
from stories.checks.background import supervise
from stories.checks.bindings.base import Outcome
from stories.checks.flags import flag, outstanding, select_approved
from stories.checks.git import Mirror, open_mirror, read_head
from stories.checks.jobs import (
    CheckError,
    Flag,
    Job,
    ProjectFault,
    Repository,
    Result,
    Verdict,
    Workspace,
)
from stories.checks.lab import Lab
from stories.checks.questions import (
    commands,
    configuration,
    dependencies,
    honesty,
    novelty,
    own_tests,
    regressions,
    undone_work,
)
from stories.checks.reports import Report
from stories.checks.runners import detection
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import excerpt
from stories.checks.trees import Tree

type Progress = Callable[[str], None]


def run(job: Job) -> Verdict:
    return supervise(job, lambda stop, progress: _run(job, stop, progress))


def prepare(job: Job) -> None:
    """Work out, while the agent codes, all that depends only on the base."""
    supervise(job, lambda stop, progress: _prepare(job, stop, progress))


def detect_runners(workspace: Workspace, repository: Repository) -> list[dict[str, Any]]:
    with _head(workspace, repository) as tree:
        return [runners.dump(runner) for runner in detection.detect(tree)]


def _run(job: Job, stop: Event, progress: Progress) -> Verdict:
    with _mirror(job.workspace, job.repository, stop) as mirror:
        progress("Fetching the commit")
        if refusal := _refusal(job, mirror):
            return _without_running(job, [refusal], "fail")
        base = _base(job, mirror)
        base_tree = Tree.at(mirror, base, approved=job.approved)
        try:
            tree = Tree.at(mirror, job.commit, beside=base_tree)
            missing_content.require_changed_content(base_tree, tree)
        except ProjectFault as fault:
            return _without_running(job, [_unusable(job, fault)], "fail", base)
        chosen_runners = choosing.runners_for(job, base_tree, tree)
        lab = Lab(job.workspace, chosen_runners, base_tree, stop, progress)
        submission = Submission(job, lab, tree)
        if job.start_from is None:
            return _run_bindings_only(submission, progress)
        if base != job.start_from:
            submission.start = Tree.at(mirror, job.start_from, beside=base_tree)
        return missing_content.report_missing_content(
            submission, lambda: _examine(submission, base, progress)
        )


def _examine(submission: Submission, base: str, progress: Progress) -> Verdict:
    job = submission.job
    flags = honesty.read_changes(submission)
    dependency_flags = dependencies.ask(submission)
    if new := outstanding(dependency_flags, job.approved):
        return _without_running(job, new + flags, "pending", base)
    progress("Preparing the environment and the base's results")
    base_is_sound = True
    for suite in choosing.suites_of(submission):
        try:
            submission.runs.append(SuiteRuns(suite, suite.get_base_report()))
        except ProjectFault:
            # The commit may be the one that fixes it.
            submission.runs.append(SuiteRuns(suite, Report()))
            base_is_sound = False
    progress("Running the checks")
    try:
        submission = execution.run_with_fallback_command(submission)
        for runs in submission.runs:
            blame.require_usable_suite(submission, runs)
            baseline.complete_base_report(submission, runs, base)
        flags += _find_run_flags(submission, flags)
    except ProjectFault as fault:
        if not base_is_sound:
            raise
        blame.require_project_at_fault(submission, fault)
        return _without_running(job, [_unusable(job, fault), *flags], "fail", base)
    if not submission.meets_criteria or any(one["level"] == "fail" for one in flags):
        blame.require_commit_at_fault(submission)
    return Verdict(
        results=_results(submission),
        flags=outstanding(flags, job.approved),
        approved_flags=select_approved([*dependency_flags, *flags], job.approved),
        base=base,
    )


def _find_run_flags(submission: Submission, static_flags: list[Flag]) -> list[Flag]:
    return [
        *honesty.ask(submission, static_flags),
        *configuration.find_flags(submission, static_flags),
        *regressions.find_flags(submission),
        *own_tests.ask(submission),
        *commands.ask(submission),
        *novelty.ask(submission),
        *undone_work.find_flags(submission),
    ]


def _run_bindings_only(submission: Submission, progress: Progress) -> Verdict:
    suites = choosing.suites_of(submission)
    submission.runs = [SuiteRuns(suite, Report()) for suite in suites if suite.bound]
    progress("Running the checks")
    execution.run_checks(submission)
    for runs in submission.runs:
        blame.require_usable_suite(submission, runs)
    blame.require_commit_at_fault(submission)
    return Verdict(results=_results(submission), flags=[])


def _prepare(job: Job, stop: Event, progress: Progress) -> None:
    with _mirror(job.workspace, job.repository, stop) as mirror:
        if not mirror.obtain(job.commit):
            raise CheckError(f"The repository no longer has the commit {job.commit}.")
        tree = Tree.at(mirror, job.commit, approved=job.approved)
        submission = Submission(
            job, Lab(job.workspace, choosing.runners_at(job.runners, tree), tree, stop), tree
        )
        for suite in choosing.suites_of(submission):
            progress(f"Running the base's tests ({suite.runner})")
            suite.get_base_report()
        for binding in job.bindings.values():
            novelty.holds_at_base(submission, binding)


def _refusal(job: Job, mirror: Mirror) -> Flag | None:
    if not mirror.obtain(job.commit):
        message = f"The repository has no commit {job.commit}. Push it, and hand in its full id."
        return flag("unknown_commit", "fail", message, about=job.commit)
    if job.start_from and not mirror.is_ancestor(job.start_from, job.commit):
        message = f"The commit does not descend from {job.start_from}. Rebase it onto that commit."
        return flag("wrong_base", "fail", message, about=(job.commit, job.start_from))
    return None


def _base(job: Job, mirror: Mirror) -> str:
    if job.start_from is None:
        return job.commit
    if job.base:
        return job.base
    # With no commit in between, there is nowhere else that it could have left the target branch.
    if len(mirror.words("rev-list", "--max-count=2", f"{job.start_from}..{job.commit}")) < 2:
        return job.start_from
    _, head = read_head(job.workspace, job.repository, mirror.stop)
    if not mirror.obtain(head):
        raise CheckError("The target branch moved while it was being read. Run the checks again.")
    return repositories.find_base(mirror, commit=job.commit, start_from=job.start_from, head=head)


def _results(submission: Submission) -> list[Result]:
    outcomes: list[tuple[str, Outcome]] = [
        (ac_id, submission.outcomes[ac_id])
        for ac_id in submission.job.bindings
        if ac_id in submission.outcomes
    ]
    return [
        Result(ac_id=ac_id, status="pass" if passed else "fail", evidence=excerpt(evidence))
        for ac_id, (passed, evidence) in outcomes
    ]


def _without_running(
    job: Job, flags: list[Flag], status: Literal["fail", "pending"], base: str = ""
) -> Verdict:
    evidence = excerpt(f"Not run. {flags[0]['message']}")
    return Verdict(
        results=[Result(ac_id=ac_id, status=status, evidence=evidence) for ac_id in job.bindings],
        flags=outstanding(flags, job.approved),
        base=base,
        held=status == "pending",
    )


def _unusable(job: Job, fault: ProjectFault) -> Flag:
    message, _, lines = str(fault).partition("\n")
    return flag("cannot_be_set_up", "fail", message, about=job.commit, lines=lines)


@contextmanager
def _mirror(workspace: Workspace, repository: Repository, stop: Event | None) -> Iterator[Mirror]:
    try:
        with open_mirror(workspace, repository, stop) as mirror:
            yield mirror
    except OSError as error:
        raise CheckError(f"The server's disk failed the run: {error}. Check its space.") from error


@contextmanager
def _head(workspace: Workspace, repository: Repository) -> Iterator[Tree]:
    commit = repositories.resolve(workspace, repository)
    with _mirror(workspace, repository, None) as mirror:
        yield Tree.at(mirror, commit)
