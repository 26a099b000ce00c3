"""Decides whether the commit or the environment caused a failure. The latter is an error."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from stories.checks import environment_errors
from stories.checks.bindings import command
from stories.checks.environment_errors import Diagnosis
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.reports import Key, Report
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import excerpt


class Failure(NamedTuple):
    description: str
    # None if the environment does not explain the failure.
    diagnosis: Diagnosis | None


def require_commit_at_fault(submission: Submission) -> None:
    """Raise CheckError if the environment explains every failure of a failing commit."""
    failures = [*_list_binding_failures(submission)]
    for runs in submission.runs:
        failures += _list_suite_failures(submission, runs)
    if failures and all(failure.diagnosis for failure in failures):
        messages = dict.fromkeys(f.diagnosis.message for f in failures if f.diagnosis)
        raise CheckError("\n".join([*messages, excerpt(failures[0].description, 2000)]))


def require_project_at_fault(submission: Submission, error: ProjectFault) -> None:
    """Raise CheckError if the commit's set-up failed for want of a program that it newly uses."""
    trees = (submission.base, submission.tree)
    for runner in submission.lab.runners:
        diagnosis = environment_errors.diagnose_output(str(error), runner, trees)
        if diagnosis and _is_new_system_requirement(submission, diagnosis):
            raise CheckError(f"{diagnosis.message}\n{error}") from error


def require_usable_suite(submission: Submission, runs: SuiteRuns) -> None:
    """Raise CheckError if a suite can give no verdict, and the commit is not the reason."""
    before, after, runner = runs.before, runs.after, runs.suite.runner
    if foreign_files := sorted(after.foreign_modules.keys() - set(submission.changed)):
        file = foreign_files[0]
        if file in before.foreign_modules or not submission.has_base:
            raise CheckError(
                f"The tests ({runner}) loaded {after.foreign_modules[file]} instead of {file}, so "
                'they did not test the commit. Remove that package from the runner\'s "install", '
                "or put the project's directory first on the path in the runner's \"env\"."
            )
    if after.finished:
        return
    if before.exceeded and after.exceeded:
        raise CheckError(
            f"The tests ({runner}) do not finish at the base either: {before.exceeded}. "
            'Raise the runner\'s "timeout", or narrow the suite with its "args".'
        )
    if after.was_killed and not after.exceeded and _is_killed_at_base(submission, runs):
        raise CheckError(
            f"The test process ({runner}) is killed by a signal at the base too. Check the "
            "server's memory and its kernel log, or lower the suite's parallelism with the "
            f'runner\'s "args".\n{after.output}'
        )
    if (
        submission.has_base
        and runs.suite.bound
        and not before.finished
        and not _shows_commit_failure(submission, runs)
    ):
        diagnosis = diagnose_unfinished_run(submission, runs)
        fix = 'Fix the project\'s test command, or the runner\'s "setup", "env" or "install".'
        raise CheckError(
            f"The tests ({runner}) do not run to their end at the base either. "
            f"{diagnosis.message if diagnosis else fix}\n{after.output}"
        )


def diagnose_unfinished_run(submission: Submission, runs: SuiteRuns) -> Diagnosis | None:
    return _diagnose(submission, runs, runs.after.output, passed_at_base=runs.before.finished)


def _is_killed_at_base(submission: Submission, runs: SuiteRuns) -> bool:
    """The cached base report may predate whatever kills processes now, so the base runs again."""
    if not submission.has_base or runs.before.was_killed:
        return True
    return runs.suite.run_all(submission.base, timeout_seconds=runs.timeout_seconds).was_killed


def _shows_commit_failure(submission: Submission, runs: SuiteRuns) -> bool:
    """For a suite that finishes neither at the base nor at the commit."""
    if any(map(runs.before.passed, runs.after.failures())):
        return True
    if any(path not in submission.tree for path in runs.suite.bound_files):
        return True
    # A bound test that uses code which does not exist yet stops Mocha, or a compiler, at load time.
    names_bound_file = any(
        posixpath.basename(path) in runs.after.output for path in runs.suite.bound_files
    )
    return (
        names_bound_file and not runs.after.tests and not diagnose_unfinished_run(submission, runs)
    )


def _list_binding_failures(submission: Submission) -> Iterator[Failure]:
    for ac_id, (passed, evidence) in submission.outcomes.items():
        binding = submission.job.bindings[ac_id]
        if passed:
            continue
        if binding["type"] == "test" and (runs := submission.runs_for(binding)):
            yield from _list_bound_failures(submission, runs, binding["path"], binding["test_name"])
        elif binding["type"] in ("command", "route", "migration"):
            runner = command.select_runners(submission.lab, submission.tree, binding)[0]
            trees = (submission.base, submission.tree)
            yield Failure(evidence, environment_errors.diagnose_output(evidence, runner, trees))
        else:
            yield Failure(evidence, None)


def _list_bound_failures(
    submission: Submission, runs: SuiteRuns, path: str, name: str
) -> Iterator[Failure]:
    after = runs.after
    unmet_keys = [key for key, test in after.named(path, name).items() if not test.passed]
    yield from (_explain_test(submission, runs, key) for key in unmet_keys)
    if not unmet_keys and after.error_in(path):
        yield _explain_load_error(submission, runs, path)
    elif reason := after.get_skip_reason(path):
        diagnosis = environment_errors.diagnose_missing_module(reason)
        is_required = diagnosis and _is_dependency(submission, runs, diagnosis.subject)
        yield Failure(f"{path} was skipped.\n{reason}", diagnosis if is_required else None)
    elif not unmet_keys and after.finished:
        yield Failure(f"{path}::{name} did not run.", None)


def _list_suite_failures(submission: Submission, runs: SuiteRuns) -> Iterator[Failure]:
    before, after = runs.before, runs.after
    if submission.has_base:
        yield from (_explain_test(submission, runs, key) for key in runs.find_new_failures())
        yield from (_explain_load_error(submission, runs, f) for f in runs.find_new_load_errors())
        for message in runs.find_new_unhandled_errors():
            yield Failure(message, _diagnose(submission, runs, message, passed_at_base=True))
    if not after.finished:
        yield Failure(after.why_unfinished(), diagnose_unfinished_run(submission, runs))
    elif submission.has_base and after.has_unexplained_exit:
        diagnosis = _diagnose(submission, runs, after.output, passed_at_base=not before.exit_code)
        yield Failure(after.output, diagnosis)


def _explain_test(submission: Submission, runs: SuiteRuns, key: Key) -> Failure:
    test, base_test = runs.after.tests[key], runs.before.tests.get(key)
    description = f"{key}: {test.outcome}\n{test.message}"
    if test.outcome == "skipped":
        # Only a condition that the base states counts: the commit could state any reason.
        is_base_condition = test == base_test or not submission.has_base
        return Failure(
            description,
            environment_errors.diagnose_skip(test.message) if is_base_condition else None,
        )
    passed_at_base = runs.before.passed(key)
    return Failure(
        description, _diagnose(submission, runs, test.message, passed_at_base=passed_at_base)
    )


def _explain_load_error(submission: Submission, runs: SuiteRuns, file: str) -> Failure:
    message, loaded_at_base = runs.after.error_in(file), file in runs.before.files()
    diagnosis = _diagnose(submission, runs, message, passed_at_base=loaded_at_base)
    return Failure(f"{file} cannot be loaded.\n{message}", diagnosis)


def _diagnose(
    submission: Submission, runs: SuiteRuns, output: str, *, passed_at_base: bool
) -> Diagnosis | None:
    trees = (submission.base, submission.tree)
    diagnosis = environment_errors.diagnose_output(output, runs.suite.runner, trees)
    if passed_at_base:
        # The environment sufficed at the base, so only a newly used program or library is excused.
        return (
            diagnosis if diagnosis and _is_new_system_requirement(submission, diagnosis) else None
        )
    if diagnosis:
        return diagnosis
    missing = environment_errors.diagnose_missing_module(output)
    return missing if missing and _is_dependency(submission, runs, missing.subject) else None


def _is_new_system_requirement(submission: Submission, diagnosis: Diagnosis) -> bool:
    if diagnosis.kind not in ("program", "library"):
        return False
    name = diagnosis.subject
    submission.tree.load(submission.changed)
    submission.base.load(submission.changed)
    return any(
        name in submission.tree.text(path) and name not in submission.base.text(path)
        for path in submission.changed
    )


def _is_dependency(submission: Submission, runs: SuiteRuns, module: str) -> bool:
    """Whether the base already lacked `module`, and it is not the story's job to write it."""
    if environment_errors.is_required_by_project(module, submission.base):
        return not _was_removed(submission, module)
    if not _lacks_module(runs.before, module):
        return False
    # The bound tests import another module that the commit changed, so the work was done there.
    changed_modules = [
        posixpath.basename(path).partition(".")[0]
        for path in submission.changed
        if not submission.layout.is_test_side(path)
    ]
    sources = [submission.tree.text(path) for path in runs.suite.bound_files]
    return module not in changed_modules and any(
        environment_errors.imports_module(source, changed_module)
        for source in sources
        for changed_module in filter(None, changed_modules)
    )


def _was_removed(submission: Submission, module: str) -> bool:
    if environment_errors.has_file_named(submission.base, module):
        return not environment_errors.has_file_named(submission.tree, module)
    return not environment_errors.is_required_by_project(module, submission.tree)


def _lacks_module(report: Report, module: str) -> bool:
    messages = [report.output, *report.errors.values(), *report.skipped_files.values()]
    messages += [test.message for test in report.tests.values()]
    return any(f"'{module}" in message for message in messages)
