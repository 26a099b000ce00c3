"""Collects what a project's manifests say that its tests need, without running any of them."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from stories.checks.environments.python import locks, workflows
from stories.checks.environments.python.locks import normalize_source
from stories.checks.environments.python.packages import (
    Package,
    get_requirement_name,
    list_ancestors,
    parse_requirement,
    read_package,
)
from stories.checks.runners import tox
from stories.checks.runners.base import Runner
from stories.checks.syntax import table
from stories.checks.trees import Tree, join, relative

_TEST_GROUP = re.compile(r"test(s|ing)?")
_DEVELOPMENT_GROUP = re.compile(
    r"dev(el(op(ment)?)?)?|local|ci|pytest|(unit|dev|ci|py)-?test(s|ing)?"
    r"|test(s|ing)?-(core|base|common|unit|deps|utils|extras?|requirements)"
)
_PRODUCT_FILE_NAMES = {"", "base", "common", "main", "default", "core", "runtime", "install", "app"}
# Such as requirements-dev.txt, dev.requirements.txt, requirements/test.in, tests/reqs.txt.
_REQUIREMENTS_FILE = re.compile(
    r"(?:(?:tests?|ci|dev)/)?(?:(?:requirements|reqs|requires)(?:\.d)?/[\w./-]+"
    r"|(?:[\w.-]+[-_.])?(?:requirements|reqs)(?:[-_.][\w.-]+)?)\.(?:txt|in|pip)"
)
_PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "Pipfile.lock", "pylock.toml"),
    *("requirements.txt", "requirements"),
)
_INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[ =]?(?!\w+://)(\S+)")
_LOCAL_PATH = re.compile(
    r"(?:-e ?|--editable[ =])?(?:file:)?([^\s\[:@#;=<>-][^\s\[:#]*)(?:\[(.*)\])?(?:#.*)?"
)
_IGNORED_OPTION = re.compile(r"--(pre|prefer-binary|require-hashes|(no|only)-binary[ =]\S+)")
MAX_INCLUDES = 500


@dataclass
class Manifests:
    # The nearest directory at or above the runner's that has a manifest.
    directory: str
    lock_path: str = ""
    requires_python: str = ""
    # Lines of a requirements file.
    required: list[str] = field(default_factory=list)
    # Development tools, which often include what tests need. Those that fail are left out.
    optional: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    package_indexes: dict[str, str] = field(default_factory=dict)
    index_names: dict[str, str] = field(default_factory=dict)
    # The selected extras and dependency groups.
    required_groups: set[str] = field(default_factory=set)
    optional_groups: set[str] = field(default_factory=set)
    installs_all_members: bool = False
    # The repository's own packages by directory, and the extras that are requested of each.
    packages: dict[str, Package] = field(default_factory=dict)
    requested_extras: dict[str, set[str]] = field(default_factory=dict)
    # Wheels and source archives that are committed to the repository.
    archive_paths: list[str] = field(default_factory=list)
    # Each package name and source, with the file that asks for it. Empty if none does directly.
    origins: dict[str, str] = field(default_factory=dict)
    # The files that were read, other than setup.py.
    paths: set[str] = field(default_factory=set)

    def list_names(self) -> set[str]:
        return set(map(get_requirement_name, self.required + self.optional)) - {""}


def classify_group(name: str) -> str:
    """Return "required" or "optional" for a group that is installed by its name alone."""
    if _TEST_GROUP.fullmatch(name):
        return "required"
    return "optional" if _DEVELOPMENT_GROUP.fullmatch(name) else ""


def read_manifests(tree: Tree, runner: Runner) -> Manifests:
    directories = (
        directory
        for directory in list_ancestors(runner.folder)
        if any(_exists(tree, join(directory, name)) for name in _PROJECT_FILES)
    )
    manifests = Manifests(next(directories, runner.folder))
    _Reader(tree, manifests).read_project()
    manifests.required += runner.install
    if runner.type == "pytest" and "pytest" not in map(get_requirement_name, manifests.required):
        manifests.required.append("pytest")
    # Django's workers cannot return a failure's traceback without tblib.
    if runner.type == "django" and any(arg.startswith("--parallel") for arg in runner.args):
        manifests.required.append("tblib")
    if runner.install_commands:
        manifests.required.append("pip")
    if path := locks.find_lock_file(tree, runner.folder):
        manifests.lock_path = path
        manifests.paths.add(path)
        # These are installed only if an installed package requires them.
        transitive_names = locks.list_transitive_names(tree.text(path))
        for origin in locks.list_origins(tree, path):
            manifests.origins.setdefault(origin, "" if origin in transitive_names else path)
    # A project with no manifest is given the first, and one with no build system the others.
    manifests.origins |= dict.fromkeys(("pytest", "setuptools", "wheel"), "")
    manifests.paths = {path for path in manifests.paths if path in tree}
    return manifests


def _exists(tree: Tree, path: str) -> bool:
    return path in tree or path in tree.folders


class _Reader:
    """A `target` is the list that lines are added to. With None, only origins are recorded."""

    def __init__(self, tree: Tree, manifests: Manifests) -> None:
        self.tree = tree
        self.manifests = manifests
        self.visited: set[tuple[object, ...]] = set()

    def read_project(self) -> None:
        manifests = self.manifests
        project = read_package(self.tree, manifests.directory)
        manifests.requires_python = project.python
        self._add_package(project, [], manifests.required)
        self._add_lines(project, project.constraints, manifests.constraints, project.path)
        self._add_lines(project, project.overrides, manifests.overrides, project.path)
        manifests.optional_groups |= set(map(canonicalize_name, project.default_groups))
        self._read_requirements_files(project)
        self._read_tox(project)
        jobs = list(workflows.iterate_test_jobs(self.tree))
        for job in jobs:
            manifests.optional_groups |= set(map(canonicalize_name, job.groups))
            manifests.optional_groups |= project.extra_names if job.installs_all_extras else set()
            manifests.installs_all_members |= job.installs_all_members
        for name, lines in project.groups.items():
            self._add_lines(project, lines, self._select_group(name), project.path)
        # Later jobs test other configurations, such as the lowest versions.
        has_test_runner = "pytest" in manifests.list_names()
        for job in jobs[:1] if project.folder == "" else ():
            for path in job.requirement_files:
                self._add_file(project, join("", path), manifests.optional)
            if not has_test_runner:
                self._add_lines(project, job.requirements, manifests.optional, job.path)

    def _read_requirements_files(self, project: Package) -> None:
        paths = [
            path
            for path in self.tree.under(project.folder)
            if _REQUIREMENTS_FILE.fullmatch(relative(path, project.folder))
        ]
        self.tree.load(paths)
        for path in paths:
            stem, suffix = posixpath.splitext(relative(path, project.folder))
            # pip-compile writes the .txt file from the .in file.
            if suffix == ".in" and f"{path.removesuffix(suffix)}.txt" in self.tree:
                continue
            words = re.sub(r"requirements|reqs|requires|\.d/", "", stem)
            name = "-".join(dict.fromkeys(re.findall(r"[a-z\d]+", words.lower())))
            kind = "required" if name in _PRODUCT_FILE_NAMES else classify_group(name)
            # Only the long-standing names must install, since others may conflict with them.
            if kind and (
                suffix != ".txt" or name in ("default", "core", "runtime", "install", "app")
            ):
                kind = "optional"
            self._add_file(project, path, getattr(self.manifests, kind) if kind else None)

    def _read_tox(self, project: Package) -> None:
        environment = tox.read_environment(self.tree, project.folder)
        self.manifests.optional_groups |= set(map(canonicalize_name, environment.groups))
        self._add_lines(
            project, environment.dependencies, self.manifests.optional, environment.path
        )

    def _select_group(self, name: str) -> list[str] | None:
        manifests, kind = self.manifests, classify_group(name)
        if kind == "required":
            manifests.required_groups.add(name)
            return manifests.required
        if kind == "optional" or name in manifests.optional_groups:
            manifests.optional_groups.add(name)
            return manifests.optional
        return None

    def _visit(self, *key: object) -> bool:
        """Return True the first time that `key` is given."""
        is_new = key not in self.visited
        self.visited.add(key)
        return is_new and len(self.visited) < MAX_INCLUDES

    def _add_package(
        self, package: Package, extras: Iterable[str], target: list[str] | None
    ) -> None:
        manifests = self.manifests
        if self._visit(package.folder, id(target)):
            names = ("pyproject.toml", "setup.cfg", "Pipfile")
            manifests.paths |= {join(package.folder, name) for name in names}
            if package.build and target is not None:
                manifests.packages[package.folder] = package
            self._add_lines(package, package.build, None, package.path)
            for index in package.indexes:
                url = str(index.get("url", ""))
                manifests.index_names[url] = str(index.get("name", "default"))
                option = "--find-links" if index.get("format") == "flat" else "--extra-index-url"
                index_target = None if index.get("explicit") else target
                self._add_external(f"{option} {url}", index_target, package.path)
            self._add_lines(package, package.dependencies, target, package.path)
        for extra in sorted(map(canonicalize_name, extras)):
            if target is not None:
                manifests.requested_extras.setdefault(package.folder, set()).add(extra)
            if self._visit(package.folder, extra, id(target)):
                self._add_lines(package, package.groups.get(extra, []), target, package.path)

    def _add_lines(
        self, package: Package, lines: Iterable[str], target: list[str] | None, path: str
    ) -> None:
        for line in filter(None, (" ".join(line.split()) for line in lines)):
            if include := _INCLUDE.fullmatch(line):
                is_constraint = "-c" in include[1] and target is not None
                included_path = join(posixpath.dirname(path), include[2])
                file_target = self.manifests.constraints if is_constraint else target
                self._add_file(package, included_path, file_target)
            elif requirement := parse_requirement(re.sub(r"^-e +", "", line)):
                self._add_requirement(package, requirement, line, target, path)
            elif local := _LOCAL_PATH.fullmatch(line):
                extras = re.findall(r"[\w.-]+", local[2] or "")
                self._add_path(join(package.folder, local[1]), extras, target)
            else:
                self._add_external(line, target, path)

    def _add_requirement(
        self,
        package: Package,
        requirement: Requirement,
        line: str,
        target: list[str] | None,
        path: str,
    ) -> None:
        name = canonicalize_name(requirement.name)
        source = table(package.sources, name)
        # PDM and Hatch write a local dependency as a URL with a variable for the project's root.
        local_url = re.fullmatch(
            r"(?:file:///\$\{PROJECT_ROOT\}|\{root:uri\}|file:\.)(.*)", requirement.url or ""
        )
        if target is self.manifests.constraints:
            self._add_external(line, target, path)
        elif name == package.name:
            self._add_package(package, requirement.extras, target)
        elif local_url or "path" in source:
            local_path = f".{local_url[1]}" if local_url else str(source["path"])
            self._add_path(join(package.folder, local_path), requirement.extras, target)
        elif source.get("workspace") and (member := self._find_member(name)):
            self._add_package(member, requirement.extras, target)
        elif line.startswith("-e ") and not requirement.url:
            self._add_path(join(package.folder, requirement.name), requirement.extras, target)
        else:
            index_name = source.get("index", source.get("source"))
            for index in package.indexes if index_name else ():
                if index.get("name") == index_name and normalize_source(str(index.get("url", ""))):
                    self.manifests.package_indexes[name] = str(index["url"])
            self._add_external(_apply_source(line, requirement, source), target, path)

    def _add_path(self, path: str, extras: Iterable[str], target: list[str] | None) -> None:
        if path not in self.tree:
            self._add_package(read_package(self.tree, path), extras, target)
        elif target is not None:
            self.manifests.archive_paths.append(path)
            target.append(f"./project/{path}")

    def _add_external(self, line: str, target: list[str] | None, path: str) -> None:
        line = re.sub(r"^(-e ?|--editable[ =])", "", line)
        if requirement := parse_requirement(line):
            origins = [canonicalize_name(requirement.name), normalize_source(requirement.url or "")]
        elif _IGNORED_OPTION.fullmatch(line):
            return
        else:
            origins = [normalize_source(re.sub(r"^(-[if]|--[\w-]+)[ =]?", "", line))]
        for origin in filter(None, origins):
            self.manifests.origins.setdefault(origin, path)
        # The public index is left to the host's settings, which may name a mirror of it.
        if target is not None and any(origins) and line not in target:
            target.append(line)

    def _add_file(self, package: Package, path: str, target: list[str] | None) -> None:
        if self._visit(path, id(target)):
            self.manifests.paths.add(path)
            source = re.sub(r"(?m)(^|\s)#.*", "", self.tree.text(path)).replace("\\\n", " ")
            self._add_lines(package, source.splitlines(), target, path)

    def _find_member(self, name: str) -> Package | None:
        paths = [path for path in self.tree if path.endswith("pyproject.toml")][:200]
        self.tree.load(paths)
        has_name = re.compile(rf"""(?im)^name *= *["']{name.replace("-", "[-_.]+")}["']""")
        directories = (posixpath.dirname(p) for p in paths if has_name.search(self.tree.text(p)))
        members = (read_package(self.tree, directory) for directory in directories)
        return next((member for member in members if member.name == name), None)


def _apply_source(line: str, requirement: Requirement, source: dict[str, Any]) -> str:
    """Rewrite `line` to the git repository or URL that `source` gives for it."""
    if not source.keys() & {"git", "url"}:
        return line
    revision = next((source[key] for key in ("rev", "ref", "tag", "branch") if key in source), "")
    url = str(source.get("url") or f"git+{str(source['git']).removeprefix('git+')}")
    url += f"@{revision}" if revision else ""
    url += f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return " ".join(f"{requirement.name}{extras} @ {url}".split())
