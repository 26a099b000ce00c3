"""A Python environment in two layers: the dependencies, and the project's own editable install."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path

from packaging.utils import canonicalize_name

from stories.checks import caches
from stories.checks.environments.python import interpreters, locks, plans, virtualenvs
from stories.checks.environments.python.dependencies import Installation, read_omissions
from stories.checks.environments.python.fetching import SourceBuildError, WheelForOlderPython
from stories.checks.environments.python.interpreters import Interpreter, Preference
from stories.checks.environments.python.manifests import Manifests, classify_group, read_manifests
from stories.checks.environments.python.packages import get_requirement_name, parse_requirement
from stories.checks.environments.python.project_builds import ProjectBuild, ProjectBuilder
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box
from stories.checks.text import digest, excerpt
from stories.checks.trees import Tree, join

# How many interpreters may fail to build a dependency before the search ends.
MAX_BUILD_ATTEMPTS = 4

_WRONG_PYTHON = re.compile(r"satisfy\s+Python|Python\s+(ABI|implementation|version)\s+tag")
_MISSING_SYSTEM_PACKAGE = re.compile(
    r"\.h(pp)?: No such file(?![\s\S]*#include \")|_config\b.* not found|pkg-config"
    r"|command '\S+' failed: No such file|cannot find -l|can't find Rust compiler"
)


def provide(box: Box, runner: Runner, tree: Tree, base: Tree, held: ExitStack) -> None:
    """Install with the first candidate interpreter that the dependencies support."""
    manifests = read_manifests(tree, runner)

    preference = interpreters.read_preference(
        runner, base, manifests.requires_python, manifests.lock_path
    )
    server = interpreters.get_server_interpreter()
    lines = (manifests.required, manifests.optional, tree.entries.get(manifests.lock_path))
    # Records the outcome of the search below, unless that is the server's own interpreter.
    record = box.workspace.root / "results" / digest(preference, server, lines)
    errors: list[ProjectFault] = []
    for interpreter in chain(_read_interpreter(record), preference.iterate_candidates()):
        list_older = partial(_list_older_candidates, preference, interpreter)
        try:
            _provide_environment(box, runner, tree, base, held, manifests, interpreter, list_older)
        except WheelForOlderPython:
            continue
        except ProjectFault as error:
            if not isinstance(error, SourceBuildError) and not _WRONG_PYTHON.search(str(error)):
                raise
            if isinstance(error, SourceBuildError):
                _check_system_packages(f"the dependency {error.requirement}", error.output)
            errors.append(error)
            if sum(isinstance(error, SourceBuildError) for error in errors) >= MAX_BUILD_ATTEMPTS:
                break
            continue
        if interpreter != server:
            caches.build_once(record, partial(_write_interpreter, interpreter), box.stop)
        return
    raise errors[0]


def expose_interpreter(box: Box) -> None:
    """For commands and drivers in a project that has no Python environment."""
    box.expose_program(path := interpreters.get_server_interpreter().path)
    box.programs.append(str(path.parent))


def list_installed_names(tree: Tree, runner: Runner) -> set[str]:
    manifests = read_manifests(tree, runner)
    return manifests.list_names() | locks.list_direct_names(tree.text(manifests.lock_path))


def _check_system_packages(subject: str, output: str) -> None:
    """Raise CheckError if the build `output` shows that the server is at fault."""
    if _MISSING_SYSTEM_PACKAGE.search(output):
        raise CheckError(
            f"Building {subject} needs a compiler or a library that the server lacks. "
            f"Install the one that this output names.\n{output}"
        )


def _list_older_candidates(preference: Preference, current: Interpreter) -> list[Interpreter]:
    """Return the candidates that come after `current` and are older."""
    remaining = dropwhile(lambda other: other != current, preference.iterate_candidates())
    return [other for other in remaining if other.minor_version < current.minor_version]


def _read_interpreter(record: Path) -> list[Interpreter]:
    with suppress(FileNotFoundError, ValueError):
        path, version = (record / "interpreter").read_text().splitlines()
        return [Interpreter(Path(path).resolve(strict=True), version)]
    return []


def _write_interpreter(interpreter: Interpreter, record: Path) -> None:
    (record / "interpreter").write_text(f"{interpreter.path}\n{interpreter.version}")


def _provide_environment(
    box: Box,
    runner: Runner,
    tree: Tree,
    base: Tree,
    held: ExitStack,
    manifests: Manifests,
    interpreter: Interpreter,
    list_older_interpreters: Callable[[], Sequence[Interpreter]],
) -> None:
    lock = plans.read_lock(box, tree, manifests, interpreter)
    directories = {
        *manifests.packages,
        *(p for p in lock.local_paths if not p or p in tree.folders),
    }
    builder = ProjectBuilder(
        sandbox=box,
        interpreter=interpreter,
        directories=sorted(directories),
        index_options=[line for line in manifests.required if line.startswith("-")],
        held=held,
    )
    build = builder.build_commit(tree, base) if directories else None
    packages = build.packages if build else {}
    failures = {directory: p.failure for directory, p in packages.items() if p.failure}
    for directory in failures.keys() & {"", *base.folders} if tree is not base else ():
        if not builder.build_tree(base).packages[directory].failure:
            _check_system_packages("the project", failures[directory])
            raise ProjectFault(f"The project no longer builds.\n{failures[directory]}")
    if build and not lock.packages:
        manifests = _add_dynamic_dependencies(manifests, build, builder, tree, base)
    own_names = {package.name for package in manifests.packages.values()}
    own_names = own_names.union(package.name for package in packages.values()) - {""}
    installation = Installation(
        parent=box,
        runner=runner,
        tree=tree,
        plan=plans.create_plan(tree, manifests, lock, interpreter, own_names),
        interpreter=interpreter,
        manifest_paths=sorted(manifests.paths),
        list_older_interpreters=list_older_interpreters,
    )
    environment = box.workspace.root / "environments" / installation.get_cache_key()
    held.enter_context(caches.using(environment, box.stop))
    caches.build_once(environment, installation.fill_environment, box.stop)
    virtualenvs.mount_environment(box, interpreter, environment)
    if build:
        builder.install_build(build, environment, tree)
    # What is not a package, or does not build at the base either, is imported from its source.
    source_directories = [
        join(directory, "src") if join(directory, "src") in tree.folders else directory
        for directory in failures
    ]
    if not packages and (source := join(runner.folder, "src")) in tree.folders:
        source_directories.append(source)
    if source_directories:
        box.env["PYTHONPATH"] = ":".join(box.path(f"project/{d}") for d in source_directories)
    notes = [f"The package in ./{d} did not build: {excerpt(f, 800)}" for d, f in failures.items()]
    if notes := notes + read_omissions(environment):
        box.env["CHECK_INSTALL_NOTES"] = excerpt("\n".join(notes), 1200)


def _add_dynamic_dependencies(
    manifests: Manifests, build: ProjectBuild, builder: ProjectBuilder, tree: Tree, base: Tree
) -> Manifests:
    """Add the dependencies that only the built metadata lists, such as those setup.py computes."""
    required, optional = list(manifests.required), list(manifests.optional)
    known_names = manifests.list_names() | {package.name for package in build.packages.values()}
    for directory, package in manifests.packages.items():
        built = build.packages[directory]
        extras = set(manifests.requested_extras.get(directory, ()))
        if directory == manifests.directory:
            extras |= {*manifests.optional_groups, *filter(classify_group, built.extras)}
        for line in built.dependencies if package.has_dynamic_dependencies else ():
            requirement = parse_requirement(line)
            if not requirement or (name := canonicalize_name(requirement.name)) in known_names:
                continue
            if not builder.interpreter.matches_marker(requirement.marker, extras):
                continue
            # The commit's code computed it, so the `new_dependency` flag has not seen it.
            if tree is not base and (requirement.url or name not in manifests.origins):
                base_lines = builder.build_tree(base).packages[directory].dependencies
                if line not in base_lines and (
                    requirement.url or name not in map(get_requirement_name, base_lines)
                ):
                    raise CheckError(
                        f"The build of ./{directory} computes a new dependency, {name}, that no "
                        "manifest names. Write it as a literal in setup.py, pyproject.toml or a "
                        'requirements file, or add it to the runner\'s "install".'
                    )
            is_required = builder.interpreter.matches_marker(requirement.marker)
            requirement.marker = None
            (required if is_required else optional).append(str(requirement))
    return replace(manifests, required=required, optional=optional)
