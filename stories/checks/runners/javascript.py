"""What the JavaScript runners share."""

import re

from stories.checks import layout, syntax
from stories.checks.runners import node_commands, node_packages, package_scripts
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree, is_within

_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`)|//.*|/\*[\s\S]*?(?:\*/|\Z)"""
)


def dependencies(tree: Tree, folder: str) -> set[str]:
    manifest = node_packages.read_package(tree, folder)
    return {*syntax.table(manifest, "devDependencies"), *syntax.table(manifest, "dependencies")}


def detect_runner_type(tree: Tree, directory: str) -> str:
    """The runner that a test script starts, else the one that is a dependency, else ""."""
    for name in node_commands.list_test_scripts(tree, directory):
        if runner_types := node_commands.list_reached_runners(tree, directory, name):
            return runner_types[0]
    installed = dependencies(tree, directory)
    return next((name for name in ("vitest", "jest", "mocha") if name in installed), "")


def find_runner_directory(tree: Tree, directory: str) -> str:
    """The workspace's root if its `test` script covers the package in `directory`."""
    root = node_packages.find_workspace_root(tree, directory)
    if root == directory or not node_commands.list_reached_runners(tree, root, "test"):
        return directory
    reached = package_scripts.list_reached_scripts(node_packages.read_scripts(tree, root), ["test"])
    script = " && ".join(reached.values())
    if package_scripts.may_leave_package(script):
        steps = filter(package_scripts.runs_all_workspaces, package_scripts.split_steps(script))
        is_covered = any("test" in step and "--filter" not in step for step in steps)
    else:
        # A runner in a root that has no tests of its own can only be there for the workspaces.
        members = node_packages.list_members(tree, root)[1:]
        tests = filter(layout.is_test_file, tree.under(root))
        is_covered = all(any(is_within(path, member) for member in members) for path in tests)
    return root if is_covered else directory


def detect_runner(runner_type: str, tree: Tree, directory: str) -> Runner | None:
    directory = find_runner_directory(tree, directory)
    is_used = detect_runner_type(tree, directory) == runner_type
    return Runner(type=runner_type, folder=directory) if is_used else None


def without_comments(source: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", source[: syntax.MAX_SOURCE])


def normalised(source: str) -> str:
    lines = without_comments(source).replace('"', "'").splitlines()
    return "\n".join(filter(None, (line.strip().rstrip(",;") for line in lines)))


def expect_canary(word: str, test: str, expect: str) -> str:
    """One test for each common matcher, since project code can replace them one at a time."""
    checks = ("toBe(2)", "toEqual(2)", "toStrictEqual(2)", "toBeFalsy()", "toBeCloseTo(2)")
    lines = [f"{test}('{word} {n}', () => {{ {expect}(1).{c}; }});" for n, c in enumerate(checks)]
    return "".join(f"// @ts-ignore\n{line}\n" for line in lines)
