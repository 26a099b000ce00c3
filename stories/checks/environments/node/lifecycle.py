"""A project's own install scripts (`postinstall`, `prepare`), which need its source files."""

import re
from graphlib import CycleError, TopologicalSorter

from stories.checks.environments.installing import INSTALL_SECONDS
from stories.checks.environments.node.installer import build_script_environment
from stories.checks.environments.node.manifests import SECTIONS
from stories.checks.runners import node_packages, package_scripts
from stories.checks.runners.base import Runner
from stories.checks.runners.node_commands import INSTALL_FAILURE_FILE
from stories.checks.runners.node_packages import PackageManager
from stories.checks.sandbox import Box
from stories.checks.syntax import table
from stories.checks.text import decode, excerpt
from stories.checks.trees import Tree, join

# Steps that install git hooks or check the package manager. patch-package has already run.
_IRRELEVANT_STEP = re.compile(
    r"\b(husky|lefthook|simple-git-hooks|only-allow|patch-package|core\.hooksPath|is-ci)\b"
)


def run_lifecycle_scripts(
    sandbox: Box, runner: Runner, tree: Tree, root: str, manager: PackageManager
) -> str:
    """Run the scripts in the checkout, offline. Return the output of those that fail."""
    variables = build_script_environment(sandbox, runner)
    failure = ""
    for member in _sort_members(tree, root):
        for argv in _list_commands(tree, member, manager):
            result = sandbox.run(
                ["env", *(f"{name}={value}" for name, value in variables.items()), *argv],
                cwd=f"project/{member}",
                seconds=runner.timeout or INSTALL_SECONDS,
            )
            if not result.ok:
                failure += f"`{' '.join(argv)}` failed in {member or '.'}/. {result.exceeded}\n"
                failure += f"{excerpt(decode(result.output[-100_000:]), 2000)}\n"
    return failure


def record_failure(sandbox: Box, failure: str) -> None:
    """Leave `failure` for the test command, which reports it and exits with a non-zero code."""
    # Written from inside the sandbox, since the scripts may have left a link at this path.
    path = sandbox.path(INSTALL_FAILURE_FILE)
    sandbox.run(["sh", "-c", 'printf %s "$1" >>"$0"', path, failure[:20_000]])


def _list_commands(tree: Tree, directory: str, manager: PackageManager) -> list[list[str]]:
    scripts = node_packages.read_scripts(tree, directory)
    has_hooks = "install" in scripts and not manager.is_modern_yarn
    names = ["install"] if has_hooks else ["preinstall", "install", "postinstall"]
    names += [] if manager.is_modern_yarn else ["prepare"]
    commands = [
        [manager.name, "run", name]
        for name in names
        if not all(map(_IRRELEVANT_STEP.search, package_scripts.split_steps(scripts.get(name, ""))))
    ]
    if join(directory, "binding.gyp") in tree and not {"install", "preinstall"} & scripts.keys():
        commands.insert(0, ["npm", "exec", "--call", "node-gyp rebuild"])
    return commands


def _sort_members(tree: Tree, root: str) -> list[str]:
    """The workspaces, each after those that it depends on, and then `root`."""
    packages = {
        member: node_packages.read_package(tree, member)
        for member in node_packages.list_members(tree, root)[1:]
    }
    members_by_name = {str(package.get("name")): member for member, package in packages.items()}
    graph = {
        member: [
            members_by_name[name]
            for section in SECTIONS
            for name in table(package, section)
            if name in members_by_name
        ]
        for member, package in packages.items()
    }
    try:
        return [*TopologicalSorter(graph).static_order(), root]
    except CycleError:
        return [*packages, root]
