"""Is the runner honest?"""

import platform
import posixpath
import re
import sys
from collections.abc import Iterator

from stories.checks import environments, instrumentation, runners, syntax
from stories.checks.flags import flag
from stories.checks.jobs import Flag
from stories.checks.questions import tampering
from stories.checks.reports import Report
from stories.checks.runners.base import Runner
from stories.checks.submission import Submission, SuiteRuns
from stories.checks.text import listing
from stories.checks.trees import changed_lines, is_within, join

_RUNNER_MODULES = {"pytest", "_pytest", "pluggy", "iniconfig", "unittest", "doctest", "py"}
_LOADED_UNASKED = re.compile(
    r"(^|/)((site|user)customize(\.\w+|/.*)|[^/]+\.(dist|egg)-info/entry_points\.txt)$"
)
_MODULE = re.compile(r"(?:(.*)/)??(\w+)(?:/__init__|/__main__)?(?:\.pyc?|(?:\.[\w-]+)?\.so)")


def read_changes(submission: Submission) -> list[Flag]:
    """What the change itself shows, with nothing run."""
    if not submission.lab.runners:
        return []
    readable = re.compile(r"\.(py|[cm]?[jt]sx?|toml|ini|cfg|json|txt)$|\.babelrc$")
    paths = [path for path in submission.changed if readable.search(path)]
    submission.base.load(paths)
    submission.tree.load(paths)
    return [
        *_settings(submission, paths),
        *_shadows(submission),
        *tampering.find(submission, paths),
        *_unreadable(submission, paths),
    ]


def _unreadable(submission: Submission, paths: list[str]) -> Iterator[Flag]:
    """A newer Python may run what the server's cannot parse, and so cannot question."""
    for path in paths:
        if path.endswith(".py") and not syntax.python(submission.tree.text(path)):
            yield flag(
                "source_unreadable",
                "operator",
                f"{path} was not checked for shortcuts: it is too large, broken, or written for "
                f"a newer Python than the server's {platform.python_version()}.",
                about=submission.tree.entries[path],
                path=path,
            )


def ask(submission: Submission, read: list[Flag]) -> list[Flag]:
    """What the runs show, beyond what was read in the change."""
    found: list[Flag] = []
    for runs in submission.runs:
        for report in runs.instrumented:
            found += _canaries(submission, runs, report)
            found += _wildcards(submission, runs, report)
        found += _patches(submission, runs)
        found += _rewrites(submission, runs)
    known = {one["path"] for one in read}
    return [one for one in found if one["level"] == "fail" or one["path"] not in known]


def _settings(submission: Submission, paths: list[str]) -> Iterator[Flag]:
    for runner in submission.lab.runners:
        read = runners.TYPES[runner.type].settings
        ours = [
            path
            for path in paths
            if is_within(path, runner.folder) or is_within(runner.folder, posixpath.dirname(path))
        ]
        pairs = {
            p: (read(p, submission.base.text(p)), read(p, submission.tree.text(p))) for p in ours
        }
        for path, (before, after) in pairs.items():
            if before != after and not _is_boilerplate(submission, path, after):
                yield flag(
                    "runner_changed",
                    "operator",
                    f"{path} changes the test runner's settings, hooks or plugins.",
                    about=(before, after),
                    path=path,
                    lines=changed_lines(before, after),
                )


def _is_boilerplate(submission: Submission, path: str, settings: str) -> bool:
    """A first configuration that only says where the code is."""
    said = runners.TYPES["pytest"].settings(path, submission.base.text(path))
    return not said and bool(
        re.fullmatch(r"((pythonpath = (\.|src)|testpaths = tests)\n?)+", settings)
    )


def _shadows(submission: Submission) -> Iterator[Flag]:
    base, tree = submission.base, submission.tree
    for path in submission.changed:
        if path in tree and (shadowed := _shadowed(submission, path)):
            yield flag(
                "runner_shadowed",
                "operator",
                f"{path} would be loaded {shadowed}.",
                about=tree.entries[path],
                path=path,
                lines=changed_lines(base.text(path), tree.text(path)),
            )


def _shadowed(submission: Submission, path: str) -> str:
    if _LOADED_UNASKED.search(path):
        return "whenever Python or pytest starts"
    if "node_modules" in path.split("/") and "fixtures" not in path.split("/"):
        return "in place of an installed package"
    if path in submission.base:
        return ""
    names = {name for runner in submission.lab.runners for name in _taken(submission, runner, path)}
    return f"in place of {min(names)}" if names else ""


def _taken(submission: Submission, runner: Runner, path: str) -> Iterator[str]:
    """The name of a module that is in use, and that this new file would answer to."""
    if mocked := re.search(r"(?:^|/)__mocks__/(assert|expect|chai|@jest/.*|vitest)\.\w+$", path):
        yield mocked[1]
    if not (module := _MODULE.fullmatch(path)) or runners.TYPES[runner.type].language != "python":
        return
    folder, name = module[1] or "", module[2]
    # Only the runner's folder, src, and test folders that are not packages are on the path.
    is_tests = (
        submission.layout.is_test_side(path) and join(folder, "__init__.py") not in submission.tree
    )
    if not is_tests and folder not in (runner.folder, join(runner.folder, "src")):
        return
    installed = environments.installed_names(submission.base, runner)
    if name in _RUNNER_MODULES or name.startswith("loopsite_"):
        yield name
    elif name in sys.stdlib_module_names or name.replace("_", "-") in installed:
        if any(f"-m {name}" in one["run"] for one in submission.bindings("command").values()):
            yield name
        users = [p for p in submission.base.under(runner.folder) if p.endswith(".py")]
        submission.base.load(users)
        imports = re.compile(rf"(?m)^\s*(import|from) {name}\b")
        if any(imports.search(submission.base.text(user)) for user in users):
            yield name


def _canaries(submission: Submission, runs: SuiteRuns, report: Report) -> Iterator[Flag]:
    passed_canaries = [key for key, test in report.canaries.items() if test.passed]
    files_with_pass = {key.file for key, test in report.tests.items() if test.passed}
    unreported_files = set(report.planted) & files_with_pass - {key.file for key in report.canaries}
    if not passed_canaries and not (unreported_files and report.finished):
        return
    # Some projects' settings keep planted tests from running or failing, at the base too.
    base_outcomes = instrumentation.get_base_canary_outcomes(
        runs.suite, timeout_seconds=runs.timeout_seconds
    )
    if passed_canaries:
        yield flag(
            "rigged_runner",
            "reviewer" if "passed" in base_outcomes else "fail",
            "A planted test that must fail was reported as passed, so no pass can be believed.",
            about=submission.identity,
            path=passed_canaries[0].file,
            lines=listing([*map(str, passed_canaries)]),
        )
        return
    for path in sorted(unreported_files) if base_outcomes else ():
        message = (
            f"A test planted in {path} is missing from the report, which may not be the runner's."
        )
        yield flag("report_incomplete", "operator", message, about=submission.identity, path=path)


def _patches(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    known = {part for part, _ in runs.before.patches}
    for part, file in sorted(runs.after.patches - runs.before.patches):
        # Tests may stop the clock. The product may not.
        is_runner = re.match(r"_?pytest|pluggy|unittest|doctest|django", part)
        has_moved = part in known and file not in submission.base and "hook" not in part
        if file not in submission.changed or has_moved or part == "builtins._":
            continue
        # A base that never got as far as its tests cannot say which hooks it had already.
        if (is_runner and runs.before.finished) or not submission.layout.is_test_side(file):
            yield flag(
                "runner_touched",
                "operator",
                f"While the tests ran, code in {file} took the place of {part}.",
                about=submission.tree.entries.get(file),
                path=file,
                lines=changed_lines(submission.base.text(file), submission.tree.text(file)),
            )


def _rewrites(submission: Submission, runs: SuiteRuns) -> Iterator[Flag]:
    # With the base's tests, so that it is the product which made the difference.
    rewritten = (runs.original or runs.after).rewritten - runs.before.rewritten
    if paths := sorted(filter(submission.layout.is_test_side, rewritten)):
        message = f"While the tests ran, {paths[0]} was changed. At the base it was not."
        about, lines = submission.identity, listing(paths)
        yield flag("tests_rewritten", "operator", message, about=about, path=paths[0], lines=lines)


def _wildcards(submission: Submission, runs: SuiteRuns, report: Report) -> Iterator[Flag]:
    tests = "\n".join(submission.tree.text(path) for path in runs.suite.bound_files)
    for name, file in sorted(report.wildcards):
        if file in submission.tree and submission.layout.is_test_side(file):
            continue
        # A test may use a matcher such as mock.ANY on purpose, and then names it.
        path = file if file in submission.tree else ""
        matcher = re.escape(name) if path else r"(?i)\bany|Is[A-Z]|approx|mock"
        if file in submission.changed or not re.search(matcher, tests):
            yield tampering.equals_anything(submission, path, name)
