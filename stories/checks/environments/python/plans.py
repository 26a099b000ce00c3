"""Combines a project's manifests and lock file into the list of what to install."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from stories.checks import syntax
from stories.checks.environments.python import locks, uv_export
from stories.checks.environments.python.fetching import ResolverSettings
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.locks import LockedPackage
from stories.checks.environments.python.manifests import Manifests, classify_group
from stories.checks.environments.python.packages import get_requirement_name, parse_requirement
from stories.checks.sandbox import Box
from stories.checks.syntax import strings
from stories.checks.trees import Tree, join


@dataclass(frozen=True, kw_only=True)
class Lock:
    """The part of a lock file that applies to one interpreter and to the selected groups."""

    packages: Sequence[LockedPackage] = ()
    # The packages that the product itself needs, as opposed to its development groups.
    product_names: Collection[str] = ()
    # The directories of the repository's own packages, and the paths of its own archives.
    local_paths: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class InstallPlan:
    # Installed as they are, with no resolution. A failure is an error unless the name is optional.
    locked: Sequence[LockedPackage] = ()
    optional_locked_names: Sequence[str] = ()
    # Locked packages that are installed only if another installed package requires them.
    transitive_names: Sequence[str] = ()
    # Lines that the lock file does not satisfy, which uv resolves.
    required: Sequence[str] = ()
    optional: Sequence[str] = ()
    settings: ResolverSettings
    archive_paths: Sequence[str] = ()


def read_lock(sandbox: Box, tree: Tree, manifests: Manifests, interpreter: Interpreter) -> Lock:
    """Return an empty `Lock` if the lock file only constrains versions, as Poetry's does."""
    path = manifests.lock_path
    groups = manifests.required_groups | manifests.optional_groups
    if path.endswith("uv.lock"):
        packages, product_names = uv_export.export_lock(sandbox, tree, manifests, interpreter)
    else:
        packages = locks.read_flat_lock(tree, path)
        product_names = set(syntax.table(syntax.json_object(tree.text(path)), "default"))
        pylock = syntax.toml(tree.text(path)) if path.endswith("pylock.toml") else {}
        offered = strings(pylock.get("dependency-groups")) + strings(pylock.get("extras"))
        groups |= {*strings(pylock.get("default-groups")), *filter(classify_group, offered)}
    packages = locks.select_packages(packages, interpreter, groups)
    return Lock(
        packages=[package for package in packages if not package.path],
        product_names=set(map(canonicalize_name, product_names)),
        local_paths=[join(posixpath.dirname(path), p.path) for p in packages if p.path],
    )


def create_plan(
    tree: Tree, manifests: Manifests, lock: Lock, interpreter: Interpreter, own_names: set[str]
) -> InstallPlan:
    """`own_names` are the repository's packages, which never come from an index."""
    locked = {p.name: p for p in lock.packages if p.name not in own_names and p.format_line()}
    overridden_names = set(map(get_requirement_name, manifests.overrides))

    def is_needed(line: str, *, checks_version: bool) -> bool:
        if not (requirement := parse_requirement(line)):
            return True
        name = canonicalize_name(requirement.name)
        if name in own_names or not interpreter.matches_marker(requirement.marker):
            return False
        if name not in locked:
            return True
        if not checks_version or name in overridden_names or not locked[name].version:
            return False
        return not requirement.specifier.contains(locked[name].version, prereleases=True)

    archive_paths = [path for path in lock.local_paths if path in tree]
    required = [line for line in manifests.required if is_needed(line, checks_version=True)]
    required += [f"./project/{path}" for path in archive_paths]
    optional = [line for line in manifests.optional if is_needed(line, checks_version=False)]
    constraints = list(manifests.constraints)
    if manifests.lock_path and not locked:
        declared = filter(None, map(parse_requirement, required + optional))
        constraints += locks.list_pins(tree.text(manifests.lock_path), list(declared), interpreter)
    required_names = {*lock.product_names, *map(get_requirement_name, manifests.required)}
    declared_names = {"pytest", "setuptools", "wheel", *manifests.list_names()}
    return InstallPlan(
        locked=list(locked.values()),
        optional_locked_names=sorted(locked.keys() - required_names),
        transitive_names=[
            n for n in locked if not manifests.origins.get(n) and n not in declared_names
        ],
        required=list(dict.fromkeys(required)),
        optional=[line for line in dict.fromkeys(optional) if line not in required],
        settings=ResolverSettings(
            constraints=constraints,
            overrides=manifests.overrides,
            excluded_names=sorted(own_names),
            package_indexes=manifests.package_indexes,
            index_names=manifests.index_names,
        ),
        archive_paths=sorted({*manifests.archive_paths, *archive_paths}),
    )
