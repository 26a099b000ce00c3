"""Installs a plan's packages into a cached environment."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import distributions
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from packaging.utils import canonicalize_name

from stories.checks import caches
from stories.checks.environments.installing import run_install_commands
from stories.checks.environments.python import virtualenvs
from stories.checks.environments.python.fetching import (
    Fetcher,
    ResolverSettings,
    SourceBuildError,
    open_fetcher,
)
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.locks import LockedPackage
from stories.checks.environments.python.packages import get_requirement_name
from stories.checks.environments.python.plans import InstallPlan
from stories.checks.environments.python.uv_export import write_files
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box, open_box
from stories.checks.text import digest, excerpt
from stories.checks.trees import Tree

# Compiling what a test run imports takes a fraction of compiling all that is installed.
_WARM_UP = "python -m pytest -q --co -p no:cacheprovider /dev/null; true"
_PROJECT_LAYER = "import os, site; site.addsitedir(os.environ.get('PROJECT_SITE', {default!r}))\n"


@dataclass(kw_only=True)
class Installation:
    parent: Box
    runner: Runner
    tree: Tree
    plan: InstallPlan
    interpreter: Interpreter
    manifest_paths: Sequence[str]
    list_older_interpreters: Callable[[], Sequence[Interpreter]]
    # Why each optional requirement was left out.
    _omissions: list[str] = field(default_factory=list)
    # Packages that do not build offline, and are left to the runner's `install_commands`.
    _deferred_names: list[str] = field(default_factory=list)

    def get_cache_key(self) -> str:
        commands = list(self.runner.install_commands)
        paths = [*self.plan.archive_paths, *(self.manifest_paths if commands else ())]
        files = {path: self.tree.entries[path] for path in paths}
        command_inputs = (commands, self.runner.env, self.runner.folder) if commands else None
        return digest(self.plan, self.interpreter, files, command_inputs, self.parent.confined)

    def fill_environment(self, environment: Path) -> None:
        with open_fetcher(self.parent, self.interpreter, environment) as fetcher:
            fetcher.list_older_interpreters = self.list_older_interpreters
            write_files(fetcher.sandbox, self.tree, self.plan.archive_paths)
            omitted_names = self._install_locked(fetcher)
            self._install_resolved(fetcher, [*self.plan.optional, *omitted_names])
        # Written before any package code has run in the environment.
        (environment / "omissions.json").write_text(json.dumps(self._omissions))
        site_packages = virtualenvs.get_site_packages(environment / "venv", self.interpreter)
        project_layer = _PROJECT_LAYER.format(default=self.parent.path("built/site"))
        (site_packages / "project.pth").write_text(project_layer)
        if self.runner.install_commands:
            self._run_install_commands(environment)
        with open_box(self.parent.workspace, self.parent.stop) as sandbox:
            venv = virtualenvs.mount_environment(
                sandbox, self.interpreter, environment, writable=True
            )
            if self.plan.required == ["pytest"] and not self.plan.optional and not self.plan.locked:
                sandbox.run(["sh", "-c", _WARM_UP])
            else:
                virtualenvs.compile_bytecode(sandbox, self.interpreter, venv)

    def _install_locked(self, fetcher: Fetcher) -> list[str]:
        """Return the optional packages that failed, which may install in another version."""
        optional_names = self.plan.optional_locked_names
        required = [p for p in self.plan.locked if p.name not in optional_names]
        optional = {p.format_line(): p for p in self.plan.locked if p.name in optional_names}

        def install_lines(lines: list[str]) -> None:
            self._fetch_locked(fetcher, required + [optional[line] for line in lines])

        accepted = self._install_best_effort(list(optional), install_lines)
        installed = required + [optional.pop(line) for line in accepted]
        # A new transitive package needs no approval, so the lock file's word is not enough for it.
        unreachable_names = self._find_unreachable_names(fetcher)
        reachable = [package for package in installed if package.name not in unreachable_names]
        # The metadata of a deferred package is not known yet.
        if reachable != installed and not self._deferred_names:
            caches.remove(fetcher.staging)
            self._fetch_locked(fetcher, reachable)
        omitted = (p for p in optional.values() if p.name not in unreachable_names)
        return [package.name for package in omitted if not (package.index or package.url)]

    def _fetch_locked(self, fetcher: Fetcher, packages: list[LockedPackage]) -> None:
        get_index = attrgetter("index")
        for url, group in groupby(sorted(packages, key=get_index), get_index):
            options = ["--no-deps"]
            if url:
                index_name = self.plan.settings.index_names.get(url)
                options.append(f"--index={index_name}={url}" if index_name else f"--index={url}")
            lines = [package.format_line() for package in group]
            self._fetch(fetcher, lines, ResolverSettings(), *options)

    def _read_dependency_graph(self, fetcher: Fetcher) -> dict[str, set[str]]:
        """Return the names that each installed package requires, under any marker or extra."""
        site_packages = virtualenvs.get_site_packages(fetcher.staging, self.interpreter)
        return {
            canonicalize_name(distribution.name or ""): {
                canonicalize_name(re.split(r"[^\w.-]", line)[0])
                for line in distribution.requires or ()
            }
            for distribution in distributions(path=[str(site_packages)])
        }

    def _find_unreachable_names(self, fetcher: Fetcher) -> set[str]:
        """Return the transitive packages that no direct dependency's own metadata leads to."""
        graph = self._read_dependency_graph(fetcher)
        unreachable_names = set(self.plan.transitive_names)
        reachable_names = list(graph.keys() - unreachable_names)
        for name in reachable_names:
            reachable_names += graph.get(name, set()) & unreachable_names
            unreachable_names -= graph.get(name, set())
        return unreachable_names

    def _install_resolved(self, fetcher: Fetcher, optional: list[str]) -> None:
        """uv keeps the locked versions that are installed, unless a line excludes them."""
        options = [line for line in optional if line.startswith("-")]
        optional = [line for line in optional if line not in options]
        required = [*self.plan.required, *options]
        if optional or not all(line.startswith("-") for line in required):
            self._install_best_effort(
                optional, lambda lines: self._fetch(fetcher, required + lines, self.plan.settings)
            )

    def _install_best_effort(
        self, optional: list[str], install: Callable[[list[str]], None]
    ) -> list[str]:
        """Call `install` with as many `optional` lines as it accepts, and return those."""
        accepted: list[str] = []

        def add_lines(lines: list[str], tolerated: type[CheckError]) -> None:
            try:
                install(accepted + lines)
                accepted.extend(lines)
            except tolerated as error:
                if not lines:
                    raise
                if not accepted:
                    # Raises if the failure is not in an optional line.
                    install([])
                if len(lines) == 1:
                    line = lines[0].partition(" --hash")[0]
                    self._omissions.append(f"{line} was not installed: {excerpt(str(error), 600)}")
                    return
                for part in _split_lines(lines, str(error)):
                    add_lines(part, tolerated)

        repositories = [line for line in optional if "git+" in line]
        add_lines([line for line in optional if line not in repositories], ProjectFault)
        # A server that reaches only a package index can still test such a project.
        for line in repositories:
            add_lines([line], CheckError)
        return accepted

    def _fetch(
        self, fetcher: Fetcher, lines: list[str], settings: ResolverSettings, *options: str
    ) -> None:
        while True:
            excluded_names = [*settings.excluded_names, *self._deferred_names]
            remaining = [line for line in lines if get_requirement_name(line) not in excluded_names]
            try:
                return fetcher.install(
                    remaining, replace(settings, excluded_names=excluded_names), *options
                )
            except SourceBuildError as error:
                name = get_requirement_name(error.requirement)
                if not self.runner.install_commands or not name or name in self._deferred_names:
                    raise
                self._deferred_names.append(name)

    def _run_install_commands(self, environment: Path) -> None:
        with open_box(self.parent.workspace, self.parent.stop) as sandbox:
            write_files(sandbox, self.tree, self.manifest_paths)
            directory = f"project/{self.runner.folder}"
            (sandbox.folder / directory).mkdir(parents=True, exist_ok=True)
            virtualenvs.mount_environment(sandbox, self.interpreter, environment, writable=True)
            uv = virtualenvs.mount_uv(sandbox)
            (sandbox.folder / "bin").mkdir()
            (sandbox.folder / "bin/uv").symlink_to(uv)
            sandbox.programs.append(sandbox.path("bin"))
            run_install_commands(sandbox, self.runner, cwd=directory)
            # A command may have pulled in an index's copy of one of the project's packages.
            if own_names := self.plan.settings.excluded_names:
                sandbox.run([uv, "pip", "uninstall", "--no-config", "--", *own_names])


def _split_lines(lines: list[str], error: str) -> tuple[list[str], list[str]]:
    """Split off the `lines` whose packages `error` names, or else bisect them."""
    words = set(re.findall(r"[\w-]+", error.partition("\n")[2]))
    suspects = [line for line in lines if get_requirement_name(line) in words]
    if not 0 < len(suspects) < len(lines):
        suspects = lines[len(lines) // 2 :]
    return [line for line in lines if line not in suspects], suspects


def read_omissions(environment: Path) -> list[str]:
    return list(json.loads((environment / "omissions.json").read_text()))
