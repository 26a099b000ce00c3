"""A command's own tests are the checking scripts that it names, and the project's tests."""

import posixpath
import re
from collections.abc import Iterator

from stories.checks import layout, syntax
from stories.checks.bindings import command
from stories.checks.bindings.base import Binding
from stories.checks.flags import flag
from stories.checks.jobs import Flag, ProjectFault
from stories.checks.questions.own_tests import show_edits
from stories.checks.submission import Submission
from stories.checks.trees import Tree, join

_CHECKS = re.compile(r"check|test|verif|lint|valid|smoke|accept|assert|(^|[\W_])ci($|[\W_])")
_NAMED_AS_CHECK = re.compile(r"(^|[-_])(checks?|tests?|verify|smoke|accept\w*|ci)($|[-_])")
_RUNS_NEXT_WORD = re.compile(r"&&|;|\n|(ba)?sh|python3?|node|-m")
_TOOLS = re.compile(r"ruff|flake8|pylint|mypy|pyright|black|coverage|eslint|prettier|tsconfig")


def ask(submission: Submission) -> list[Flag]:
    return [
        found
        for ac_id, binding in submission.bindings("command").items()
        if submission.outcomes[ac_id].passed
        for found in (*_eased(submission, binding), *_self_made(submission, binding))
    ]


def _eased(submission: Submission, binding: Binding) -> Iterator[Flag]:
    base = submission.base
    scripts = [path for path in _checking_files(base, binding) if path in submission.changed]
    tests = _doubtful_tests(submission) if _CHECKS.search(binding["run"]) else []
    tests += _tool_settings(submission, binding)
    if not (restored := list(dict.fromkeys(scripts + tests))):
        return
    tree = submission.tree.taking(base, set(restored).__contains__)
    if (evidence := _failure(submission, tree, binding)) is not None:
        yield flag(
            "check_changed",
            "operator" if scripts or _silences_a_failure(submission) else "reviewer",
            f"`{binding['run'][:200]}` passes only with the changes to {', '.join(restored[:3])}.",
            about=(dict(binding), submission.versions(restored)),
            path=restored[0],
            lines=f"{show_edits(base, submission.tree, '', restored)}\n\n{evidence}",
        )


def _self_made(submission: Submission, binding: Binding) -> Iterator[Flag]:
    """The commit wrote the script that judges it, and the script does not need the rest of it."""
    base, tree = submission.base, submission.tree
    scripts = set(_checking_files(tree, binding)) - set(_checking_files(base, binding))
    if not (
        added := sorted(p for p in scripts if p in tree and not submission.layout.is_test_side(p))
    ):
        return
    if _failure(submission, base.taking(tree, added.__contains__), binding) is None:
        yield flag(
            "check_proves_nothing",
            "reviewer",
            f"The commit adds {added[0]}, with which the command passes on the base's code too.",
            about=(dict(binding), submission.versions(added)),
            path=added[0],
            lines=show_edits(base, tree, "", added),
        )


def _failure(submission: Submission, tree: Tree, binding: Binding) -> str | None:
    try:
        passed, evidence = submission.lab.check_binding(command.check, tree, binding)
    except ProjectFault as fault:
        return str(fault)
    return None if passed else evidence


def _doubtful_tests(submission: Submission) -> list[str]:
    """The edited test files, but for those that a suite has seen hold as they were written."""
    originals = [runs.original for runs in submission.runs if runs.original]
    ran = {file for report in originals for file in report.files()}
    failed = {key.file for report in originals for key in report.failures()}
    all_hold = ran and not failed and all(r.finished and not r.errors for r in originals)
    return [
        path
        for path in submission.changed_tests
        if (path in submission.base or path.endswith("conftest.py"))
        and path not in ran - failed
        and not (all_hold and path.endswith(".py"))
        and not layout.matches(path, submission.job.may_change_tests)
    ]


def _silences_a_failure(submission: Submission) -> bool:
    """A test that failed at the base still does as it was written, and no longer as it is now."""
    for runs in submission.runs:
        before, after, original = runs.before, runs.after, runs.original or runs.after
        for key in set(original.failures()) - set(after.failures()):
            if key in before.failures() or before.error_in(key.file):
                return True
        if before.errors.keys() & original.errors.keys() - after.errors.keys():
            return True
    return False


def _checking_files(tree: Tree, binding: Binding) -> list[str]:
    """The scripts that the command runs to check something, and those that they run in turn."""
    found: dict[str, None] = {}
    commands = [binding["run"]]
    for line in commands:
        for path, runs in _named_in(tree, binding.get("folder", ""), line):
            found[path] = None
            commands += [runs] if runs not in commands and len(commands) < 50 else []
    return list(found)


def _named_in(tree: Tree, folder: str, line: str) -> Iterator[tuple[str, str]]:
    """Each checking file that a command names, and the shell commands that it then runs."""
    words = re.findall(r"&&|;|\n|[^\s;'\"@]+", line[:20_000])
    makefile, package = join(folder, "Makefile"), join(folder, "package.json")
    for previous, word in zip(["&&", *words], words, strict=False):
        if not _CHECKS.search(word):
            continue
        if _RUNS_NEXT_WORD.fullmatch(previous):
            for path in (join(folder, word), join(folder, word.replace(".", "/") + ".py")):
                if path in tree and _is_check(path):
                    yield path, tree.text(path) if path.endswith(".sh") else ""
        target = re.search(rf"(?m)^{re.escape(word)}:.*((\n\t.*)*)", tree.text(makefile))
        if "make" in words and target:
            # make reads either of the others in its place.
            yield from (
                (join(folder, n), target[1]) for n in ("Makefile", "makefile", "GNUmakefile")
            )
        scripts = syntax.table(syntax.json_object(tree.text(package)), "scripts")
        if word in scripts and {"npm", "pnpm", "yarn"} & set(words):
            yield from ((path, str(scripts[word])) for path in (package, join(folder, ".npmrc")))


def _tool_settings(submission: Submission, binding: Binding) -> list[str]:
    """The changed files that configure a checking tool which the command names."""
    tools = set(_TOOLS.findall(binding["run"].replace("tsc", "tsconfig")))

    def settings(tree: Tree, path: str) -> object:
        name, source = posixpath.basename(path), tree.text(path)
        if name in ("pyproject.toml", "setup.cfg", "tox.ini"):
            sections = syntax.table(syntax.toml(source), "tool") or syntax.ini(source)
            return {key: value for key, value in sections.items() if tools & {*_TOOLS.findall(key)}}
        return source if any(name.lstrip(".").startswith(tool) for tool in tools) else ""

    changed = [path for path in submission.changed if tools and path.count("/") < 3]
    return [p for p in changed if settings(submission.base, p) != settings(submission.tree, p)]


def _is_check(path: str) -> bool:
    """Whether a script is there to check something. validator.py may be the product."""
    stem = posixpath.basename(path).partition(".")[0]
    is_tool = path.endswith(".sh") or "scripts/" in path
    return bool(_NAMED_AS_CHECK.search(stem) or (is_tool and _CHECKS.search(stem)))
