"""A runner's dependencies: installed once with the network, then mounted read-only."""

from contextlib import ExitStack

from stories.checks.environments import custom, node, python
from stories.checks.environments.python.manifests import read_manifests
from stories.checks.runners import TYPES
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box
from stories.checks.trees import Tree


def provide(box: Box, runner: Runner, tree: Tree, base: Tree, held: ExitStack) -> None:
    """Make the environment that the tree's manifests ask for, and put it in the box."""
    match TYPES[runner.type].language:
        case "python":
            python.provide(box, runner, tree, base, held)
        case "node":
            node.provide(box, runner, tree, base, held)
        case _:
            custom.provide(box, runner, tree, held)


def origins(tree: Tree, runner: Runner) -> dict[str, str]:
    """Each package name and source in the manifests, and the file that asks for it, if any."""
    match TYPES[runner.type].language:
        case "python":
            return read_manifests(tree, runner).origins
        case "node":
            return node.list_origins(tree, runner)
    return {}


def list_manifests(tree: Tree, runner: Runner) -> list[str]:
    """The paths of all files in `tree` that the runner's `install_commands` can read."""
    match TYPES[runner.type].language:
        case "python":
            return sorted(read_manifests(tree, runner).paths)
        case "node":
            return node.list_manifests(tree, runner)
    return custom.list_manifests(tree, runner)


def installed_names(tree: Tree, runner: Runner) -> set[str]:
    """The packages that the project itself asks for."""
    match TYPES[runner.type].language:
        case "python":
            return python.list_installed_names(tree, runner)
        case "node":
            return node.list_dependency_names(tree, runner)
    return set()
