"""Derives a Python project's own test command from its tox configuration and its scripts."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from stories.checks.runners import tox
from stories.checks.runners.base import Invocation, Runner
from stories.checks.trees import Tree, join

_PYTEST_CONFIG_FILES = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")
_COVERAGE_CONFIG_FILES = (".coveragerc", "pyproject.toml", "setup.cfg", "tox.ini")
# Options that take no value, so that the next word is a test path or a label.
_FLAG = re.compile(
    r"-[vqsxlb]+|-[rWnkmpo]\S+|--.*=.*|--(verbose|quiet|strict.*|no-.*|doctest-modules|showlocals"
    r"|cov-(append|branch)|pyargs|noinput|failfast|keepdb|buffer|reverse|exitfirst)"
)
_OUTPUT_OPTION = re.compile(
    r"-[vqxl]+|-r\w*|--(verbose|verbosity|quiet|showlocals|exitfirst|failfast|noinput|no-input|tb"
    r"|color|durations|maxfail|basetemp|junit-?xml|html|self-contained-html|cov-report)(=.*)?"
)
_DJANGO_SCRIPTS = (
    "manage.py",
    "runtests.py",
    "run_tests.py",
    "tests/runtests.py",
    "tests/manage.py",
)


@dataclass
class ProjectCommand:
    # The arguments of `python` that start Django's runner.
    entry_point: list[str] = field(default_factory=list)
    # Options, without those that only affect the output.
    arguments: list[str] = field(default_factory=list)
    # What selects the whole suite: paths for pytest, labels for Django.
    paths: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        variables = [f"{name}={value}" for name, value in sorted(self.env.items())]
        return shlex.join([*variables, *self.entry_point, *self.arguments, *self.paths])


def read_pytest_command(tree: Tree, runner: Runner) -> ProjectCommand:
    environment = tox.read_environment(tree, runner.folder)
    command = ProjectCommand(env=_select_variables(environment))
    for words in environment.commands:
        starts = [i for i, word in enumerate(words[:12]) if word in ("pytest", "py.test")]
        if starts and "install" not in words:
            # Coverage slows the run, and matters only where it has a threshold.
            settings = _read_files(tree, runner.folder, _COVERAGE_CONFIG_FILES)
            has_threshold = re.search(r"fail[-_]under", f"{words} {settings}")
            for option in _parse_arguments(words[starts[0] + 1 :], command.paths):
                is_coverage = option[0].startswith(("--cov", "--no-cov"))
                if (has_threshold or not is_coverage) and option != ["--pyargs"]:
                    command.arguments += option
            # A name that is not in the tree is an installed package's, or a node id.
            paths = [(path, join(runner.folder, path)) for path in command.paths]
            command.paths = [
                p for p, full in paths if not full or full in tree or full in tree.folders
            ]
            break
    if module := _find_settings_module(tree, runner.folder):
        command.env.setdefault("DJANGO_SETTINGS_MODULE", module)
    return command


def read_django_command(tree: Tree, directory: str) -> ProjectCommand:
    environment = tox.read_environment(tree, directory)
    command = ProjectCommand(env=_select_variables(environment))
    for words in environment.commands:
        for index, word in enumerate(word or "" for word in words):
            script = word.removeprefix(f"{tox.ROOT}/").removeprefix("./")
            is_admin = posixpath.basename(word) in ("django", "django-admin", "django-admin.py")
            is_script = script.endswith(".py") and join(directory, script) in tree
            if words[index + 1 : index + 2] == ["test"] and (
                is_admin or script.endswith("manage.py")
            ):
                command.entry_point = [script, "test"] if is_script else ["-m", "django", "test"]
                for option in _parse_arguments(words[index + 2 :], command.paths):
                    command.arguments += option
                return command
            if is_script and re.fullmatch(r"run_?tests\.py", posixpath.basename(script)):
                command.entry_point = [script]
                command.arguments = [word for word in words[index + 1 :] if word]
                return command
    script = next((name for name in _DJANGO_SCRIPTS if join(directory, name) in tree), "manage.py")
    command.entry_point = [script, "test"] if script.endswith("manage.py") else [script]
    return command


def build_argv(
    invocation: Invocation, command: ProjectCommand, driver: str, arguments: Sequence[str]
) -> list[str]:
    """Return the argv that runs `driver` with the variables of `command`, unless overridden."""
    sandbox, runner = invocation.sandbox, invocation.runner
    env = {name: value for name, value in command.env.items() if name not in runner.env}
    if "PYTHONPATH" in env and "PYTHONPATH" in sandbox.env:
        env["PYTHONPATH"] += f":{sandbox.env['PYTHONPATH']}"
    prefix = ["env", *(f"{name}={value}" for name, value in env.items())] if env else []
    root = sandbox.path(f"project/{runner.folder}")
    argv = [*prefix, "python", sandbox.driver(driver), *arguments]
    return [word.replace(tox.ROOT, root) for word in argv]


def _select_variables(environment: tox.Environment) -> dict[str, str]:
    """Leave out the variables that configure tox's installer, or that the sandbox provides."""
    ignored = re.compile(
        r"(PIP|UV|VIRTUALENV|COVERAGE|CHECK|PG|REDIS)\w*|PATH|HOME|TMPDIR"
        r"|PYTHON(SAFEPATH|UNBUFFERED|DONTWRITEBYTECODE)"
    )
    return {
        name: value
        for name, value in environment.env.items()
        if value and not ignored.fullmatch(name) and not value.startswith("postgres")
    }


def _parse_arguments(words: Sequence[str | None], positionals: list[str]) -> Iterator[list[str]]:
    """Yield each option that can affect an outcome with its value, and fill `positionals`."""
    pending = list(words)
    while pending:
        if (word := pending.pop(0)) is None:
            continue
        if not word.startswith("-"):
            positionals.append(word.removeprefix(f"{tox.ROOT}/").replace(tox.ROOT, "."))
            continue
        next_word = (pending[0] or "") if pending else "-"
        is_verbosity = word == "-v" and next_word.isdigit()
        has_value = is_verbosity or not (_FLAG.fullmatch(word) or next_word.startswith("-"))
        values = [pending.pop(0)] if has_value else []
        if None not in values and not _OUTPUT_OPTION.fullmatch(word):
            yield [word, *filter(None, values)]


def _find_settings_module(tree: Tree, directory: str) -> str:
    """Return manage.py's default settings module, unless pytest is configured with another."""
    pattern = r"""DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)"""
    if not (match := re.search(pattern, tree.text(join(directory, "manage.py")))):
        return ""
    names = (*_PYTEST_CONFIG_FILES, ".pytest.ini", "conftest.py", "tests/conftest.py")
    is_configured = r"(?i)DJANGO_SETTINGS_MODULE|--ds\b|settings\.configure"
    return "" if re.search(is_configured, _read_files(tree, directory, names)) else match[1]


def _read_files(tree: Tree, directory: str, names: Sequence[str]) -> str:
    paths = [join(directory, name) for name in names]
    tree.load(paths)
    return "\n".join(map(tree.text, paths))
