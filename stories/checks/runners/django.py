"""Django's own test runner, as `manage.py test` starts it."""

import ast
import posixpath
import re

from stories.checks import syntax
from stories.checks.runners import python_commands
from stories.checks.runners.base import Invocation, Runner, RunnerType
from stories.checks.runners.pytest import unittest_canary
from stories.checks.runners.python_commands import ProjectCommand
from stories.checks.trees import Tree, join


def command(invocation: Invocation) -> list[str]:
    runner = invocation.runner
    project = python_commands.read_django_command(invocation.command_tree, runner.folder)
    options = [*project.arguments, *runner.args]
    # Worker processes would have no probes.
    if invocation.is_instrumented and any(option.startswith("--parallel") for option in options):
        options.append("--parallel=1")
    # A project's own script may take no labels, so it always runs the whole suite.
    if project.entry_point[-1] == "test":
        labels = [_format_label(invocation, project, file) for file in invocation.files]
        # Labels come first, since `--parallel` would take one as its value.
        options = [*(labels or project.paths), "--noinput", *options]
    arguments = [*project.entry_point, *options]
    return python_commands.build_argv(invocation, project, "loopsite_django.py", arguments)


def describe_command(tree: Tree, runner: Runner) -> str:
    return str(python_commands.read_django_command(tree, runner.folder))


def _format_label(invocation: Invocation, project: ProjectCommand, file: str) -> str:
    """Return the module name of `file`, from the directory of manage.py or from `src`."""
    for directory in (posixpath.dirname(project.entry_point[0]), "src"):
        is_package = join(invocation.runner.folder, f"{directory}/__init__.py") in invocation.tree
        if directory and not is_package:
            file = file.removeprefix(f"{directory}/")
    return file.removesuffix(".py").replace("/", ".")


def detect(tree: Tree, folder: str) -> Runner | None:
    entry_point = python_commands.read_django_command(tree, folder).entry_point
    script = tree.text(join(folder, entry_point[0]))
    if entry_point[0] != "-m" and ("django" not in script.lower() or "pytest" in script):
        return None
    names = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini", "conftest.py")
    paths = [join(folder, name) for name in (*names, "Pipfile")]
    paths += [path for path in tree.under(folder) if re.search(r"requirements.*\.(txt|in)$", path)]
    tree.load(paths)
    uses_pytest = re.compile(r"pytest[-_]django|pytest(.*\n){1,20}?.*DJANGO_SETTINGS_MODULE")
    if any(uses_pytest.search(tree.text(path)[:100_000]) for path in paths):
        return None
    return Runner(type="django", folder=folder)


def settings(path: str, source: str) -> str:
    if not path.endswith(".py"):
        return ""
    if posixpath.basename(path) == "manage.py" or path.endswith("management/commands/test.py"):
        return syntax.unparse(module) if (module := syntax.python(source)) else source
    if not re.search(r"TEST_RUNNER|DiscoverRunner|load_tests", source):
        return ""
    found = [
        syntax.unparse(node)
        for node in syntax.nodes(source)
        if (isinstance(node, ast.Assign) and "TEST_RUNNER" in syntax.unparse(node.targets[0]))
        or (
            isinstance(node, ast.ClassDef) and "Runner" in " ".join(map(syntax.unparse, node.bases))
        )
        or (isinstance(node, ast.FunctionDef) and node.name == "load_tests")
    ]
    return "\n".join(found)


TYPE = RunnerType(
    language="python",
    command=command,
    describe_command=describe_command,
    detect=detect,
    canary=unittest_canary,
    settings=settings,
)
