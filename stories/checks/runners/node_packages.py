"""Reading a Node project's package.json files, its workspaces and its package manager."""

import posixpath
import re
from contextlib import suppress
from typing import Any, NamedTuple

from stories.checks import syntax
from stories.checks.layout import matches
from stories.checks.syntax import strings, table
from stories.checks.trees import Tree, join, parents, relative

MAX_YAML_LENGTH = 500_000
_PNPM_BY_LOCK_VERSION = {"5": "7", "6": "8"}
_YARN_BY_LOCK_VERSION = {"4": "2", "5": "3", "6": "3"}


class PackageManager(NamedTuple):
    name: str
    # An exact version, a major version, or empty for the npm that comes with Node.
    version: str = ""

    @property
    def version_numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))

    @property
    def is_modern_yarn(self) -> bool:
        return self.name == "yarn" and self.version_numbers >= (2,)

    def build_shell_argv(self, command: str) -> list[str]:
        """The argv that runs `command` with the dependencies' executables on PATH."""
        return [*(["yarn", "exec"] if self.is_modern_yarn else []), "sh", "-c", command]


def read_package(tree: Tree, directory: str) -> dict[str, Any]:
    return syntax.json_object(tree.text(join(directory, "package.json")))


def read_scripts(tree: Tree, directory: str) -> dict[str, str]:
    scripts = table(read_package(tree, directory), "scripts")
    return {name: script for name, script in scripts.items() if isinstance(script, str)}


def parse_yaml(source: str) -> dict[str, Any]:
    if source:
        import yaml

        with suppress(yaml.YAMLError, RecursionError, ValueError):
            # Aliases can expand without bound when the result is serialized.
            events = yaml.parse(source[:MAX_YAML_LENGTH])
            if sum(isinstance(event, yaml.AliasEvent) for event in events) <= 30:
                return table(yaml.safe_load(source[:MAX_YAML_LENGTH]))
    return {}


def parse_npmrc(source: str) -> list[tuple[str, str]]:
    return re.findall(
        r"(?m)^[ \t]*([^\s#;=]+)[ \t]*=[ \t]*(.*?)[ \t]*$", source.replace("\r", "\n")
    )


def find_workspace_root(tree: Tree, directory: str) -> str:
    """The root of the workspace that has `directory` as a member, or else `directory`."""
    for candidate in ["", *parents(directory)] if directory else []:
        if directory in list_members(tree, candidate):
            return candidate
    return directory


def list_members(tree: Tree, root: str) -> list[str]:
    """The directories of the package in `root` and of its workspaces."""
    workspaces = read_package(tree, root).get("workspaces")
    globs = strings(workspaces) + strings(table(workspaces).get("packages"))
    globs += strings(parse_yaml(tree.text(join(root, "pnpm-workspace.yaml"))).get("packages"))
    if not globs:
        return [root]
    excluded = [glob[1:] for glob in globs if glob.startswith("!")]
    directories = [posixpath.dirname(p) for p in tree.under(root) if p.endswith("/package.json")]
    members = [
        directory
        for directory in directories
        if directory != root
        and "node_modules" not in directory
        and matches(relative(directory, root), globs)
        and not matches(relative(directory, root), excluded)
    ]
    tree.load(join(member, "package.json") for member in members)
    return [root, *members]


def list_packages(tree: Tree, directory: str, script: str) -> list[str]:
    """The packages that `script` in `directory` can reach: workspaces, and directories it names."""
    named = [join(directory, word) for word in re.findall(r"[\w./@-]+", script)]
    members = list_members(tree, find_workspace_root(tree, directory))
    return [*members, *(path for path in named if join(path, "package.json") in tree)]


def detect_package_manager(tree: Tree, root: str) -> PackageManager:
    """Only a name and a version number are read: a URL or a `yarnPath` file is never used."""
    package = read_package(tree, root)
    engine = table(package, "devEngines", "packageManager")
    specifier = package.get("packageManager") or f"{engine.get('name')}@{engine.get('version')}"
    pattern = r"(npm|pnpm|yarn)@(?:(\d+\.\d+\.\d+(?:-[a-z]+\.\d+)?)(?:\+.*)?|[\^~>=]*(\d+)[\d.x]*)"
    if match := re.fullmatch(pattern, str(specifier)):
        return PackageManager(match[1], match[2] or match[3])
    yarn_path = str(parse_yaml(tree.text(join(root, ".yarnrc.yml"))).get("yarnPath"))
    if match := re.search(r"yarn-(\d+\.\d+\.\d+)\.c?js$", yarn_path):
        return PackageManager("yarn", match[1])
    if (lock := join(root, "pnpm-lock.yaml")) in tree:
        match = re.search(r"lockfileVersion: '?(\d)", tree.text(lock))
        return PackageManager("pnpm", _detect_pnpm_version(tree, root, match[1] if match else ""))
    if join(root, "package-lock.json") in tree:
        return PackageManager("npm")
    if (lock := join(root, "yarn.lock")) in tree:
        match = re.search(r"(?m)^__metadata:\n +version: (\d+)", tree.text(lock))
        return PackageManager("yarn", _YARN_BY_LOCK_VERSION.get(match[1], "4") if match else "1")
    if join(root, "pnpm-workspace.yaml") in tree:
        return PackageManager("pnpm", _detect_pnpm_version(tree, root, ""))
    return PackageManager("npm")


def _detect_pnpm_version(tree: Tree, root: str, lock_version: str) -> str:
    """pnpm 9 and later share a lock format. Version 11 replaced version 10's settings."""
    has_new_settings = "allowBuilds" in tree.text(join(root, "pnpm-workspace.yaml"))
    has_new_lock = tree.text(join(root, "pnpm-lock.yaml")).startswith("---")
    default = "12" if has_new_settings or has_new_lock else "10"
    return _PNPM_BY_LOCK_VERSION.get(lock_version, default)
