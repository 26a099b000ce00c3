"""The files from which a Node project's dependencies are installed."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from stories.checks.environments.node import settings
from stories.checks.runners import node_packages
from stories.checks.runners.base import Runner
from stories.checks.runners.node_packages import read_package
from stories.checks.syntax import strings, table
from stories.checks.trees import Tree, is_within, join, relative

LOCK_FILES = {
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
}
SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# Without `scripts`, `packageManager` and `devEngines`, which would run or download code.
_KEPT_FIELDS = (
    *SECTIONS,
    *("name", "private", "type", "bin", "workspaces", "overrides", "resolutions", "allowScripts"),
    *("peerDependenciesMeta", "dependenciesMeta", "installConfig"),
)
# A package that is copied into node_modules needs its entry points.
_COPIED_PACKAGE_DROPPED_FIELDS = ("scripts", "packageManager", "devEngines", "pnpm")


def list_dependency_names(tree: Tree, runner: Runner) -> set[str]:
    root = node_packages.find_workspace_root(tree, runner.folder)
    packages = [read_package(tree, member) for member in node_packages.list_members(tree, root)]
    return {name for package in packages for part in SECTIONS for name in table(package, part)}


def list_manifests(tree: Tree, runner: Runner) -> list[str]:
    root = node_packages.find_workspace_root(tree, runner.folder)
    return [join(root, path) for path in build_install_files(tree, tree, root, ())]


def list_patches(tree: Tree, root: str) -> list[str]:
    package = read_package(tree, root)
    workspace = node_packages.parse_yaml(tree.text(join(root, "pnpm-workspace.yaml")))
    declared = table(package, "pnpm", "patchedDependencies") | table(
        workspace, "patchedDependencies"
    )
    paths = {join(root, path) for path in strings(list(declared.values()))}
    paths |= {p for p in tree.under(root) if p.endswith(".patch") and "patches" in p.split("/")}
    return sorted(path for path in paths if path in tree and is_within(path, root))


def build_install_files(
    tree: Tree, base: Tree, root: str, extra_packages: Sequence[str]
) -> dict[str, bytes]:
    """All that the package manager sees, by path from `root`."""
    members = node_packages.list_members(tree, root)
    local_paths = sorted(set(_list_local_dependencies(tree, root, members)))
    copied = [path for local_path in local_paths for path in tree.under(local_path)]
    lock_names = LOCK_FILES[node_packages.detect_package_manager(tree, root).name]
    locks = [join(member, name) for member in members for name in lock_names]
    paths = [
        path
        for path in (*copied, *locks, *list_patches(tree, root))
        # No configuration file is copied unfiltered, whatever the manifests call a patch.
        if path in tree and not _is_configuration(relative(path, root))
    ]
    tree.load(paths)
    files = {path: tree.read(path) for path in paths}
    for directory in {posixpath.dirname(p) for p in copied if p.endswith("/package.json")}:
        package = read_package(tree, directory)
        kept = {k: v for k, v in package.items() if k not in _COPIED_PACKAGE_DROPPED_FIELDS}
        files[join(directory, "package.json")] = json.dumps(kept).encode()
    for member in members:
        manifest = _reduce_manifest(read_package(tree, member), has_workspaces=len(members) > 1)
        if member == root and extra_packages:
            extra = dict(re.findall(r"(.[^@]*)@?(.*)", name)[0] for name in extra_packages)
            extra = {name: version or "*" for name, version in extra.items()}
            manifest["devDependencies"] = table(manifest, "devDependencies") | extra
        files.setdefault(join(member, "package.json"), json.dumps(manifest, indent=2).encode())
    config_files = settings.build_config_files(tree, base, root)
    return {relative(path, root): content for path, content in files.items()} | {
        name: content.encode() for name, content in config_files.items()
    }


def list_workspace_executables(tree: Tree, root: str) -> list[str]:
    """The `bin` files of the workspaces, by path from `root`. They may not be built yet."""
    paths = []
    for member in node_packages.list_members(tree, root)[1:]:
        executables = read_package(tree, member).get("bin")
        targets = strings(executables) + strings(list(table(executables).values()))
        paths += [path for target in targets if is_within(path := join(member, target), member)]
    return [relative(path, root) for path in paths]


def _reduce_manifest(package: dict[str, Any], *, has_workspaces: bool) -> dict[str, Any]:
    # A release of a single package changes only `version`, and needs no new environment.
    fields = (*_KEPT_FIELDS, "version") if has_workspaces else _KEPT_FIELDS
    manifest = {name: value for name, value in package.items() if name in fields}
    pnpm_settings = settings.select_tree_settings(table(package, "pnpm"))
    return manifest | ({"pnpm": pnpm_settings} if pnpm_settings else {})


def _is_configuration(path: str) -> bool:
    name = posixpath.basename(path)
    is_hidden = bool(re.match(r"\.(npmrc|yarnrc|pnpmfile|pnp\.|env)", name))
    is_reserved = not {"node_modules", ".git"}.isdisjoint(path.split("/"))
    return is_hidden or is_reserved or name in ("package.json", "pnpm-workspace.yaml")


def _list_local_dependencies(tree: Tree, root: str, members: list[str]) -> Iterator[str]:
    """The archives and directories under `root` that `file:` and similar specifiers name."""
    for member in members:
        package = read_package(tree, member)
        for section in (*SECTIONS, "resolutions", "overrides"):
            for specifier in strings(list(table(package, section).values())):
                if match := re.fullmatch(r"(?:(?:file|link|portal):|(?=\.\.?/))(.+)", specifier):
                    path = join(member, match[1])
                    is_inside = is_within(path, root) and not path.startswith(("..", "/"))
                    if is_inside and path not in members:
                        yield path
