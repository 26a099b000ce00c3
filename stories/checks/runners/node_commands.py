"""The test command of a Node project: its own script, with the reporter preloaded."""

import json
import shlex
from collections.abc import Sequence

from stories.checks import caches
from stories.checks.runners import node_packages, package_scripts
from stories.checks.runners.base import Invocation, Runner
from stories.checks.runners.node_packages import read_scripts
from stories.checks.sandbox import Box
from stories.checks.trees import Tree, join

# Restores the preload in scripts that assign NODE_OPTIONS, then runs the next `node` on PATH.
_NODE_SHIM = """#!/bin/sh
case "$NODE_OPTIONS" in
  *attach.cjs*) ;;
  *) [ -z "$CHECK_ATTACH" ] || export NODE_OPTIONS={preload_option}" $NODE_OPTIONS" ;;
esac
read -r node <"$0.path"
exec "$node" "$@"
"""
# The output of a project's install script that failed, and that of a test script that failed
# before it started a runner.
INSTALL_FAILURE_FILE = "out/install-failure"
SCRIPT_FAILURE_FILE = "out/script-failure"


def list_reached_runners(tree: Tree, directory: str, name: str) -> list[str]:
    reached = _collect_scripts(tree, directory, name).values()
    scripts = [script for package in reached for script in package.values()]
    return [runner for script in scripts for runner in package_scripts.list_runners(script)]


def list_test_scripts(tree: Tree, directory: str) -> list[str]:
    """The names of the scripts that may run the suite, the most likely first."""
    names = [
        name
        for name in read_scripts(tree, directory)
        if "test" in name and not name.startswith(("pre", "post"))
    ]
    return sorted(names, key=lambda name: (name != "test", "unit" not in name, len(name)))


def select_script(tree: Tree, runner: Runner) -> str:
    """The name of the script that runs the suite, or "" if the runner is started directly."""
    for name in list_test_scripts(tree, runner.folder):
        if runner.type in list_reached_runners(tree, runner.folder, name):
            return name
    script = read_scripts(tree, runner.folder).get("test", "")
    if not script.strip() or "no test specified" in script:
        return ""
    # A script that names no runner may start one from a program of its own.
    return "" if list_reached_runners(tree, runner.folder, "test") else "test"


def describe_command(tree: Tree, runner: Runner) -> str:
    packages = _collect_scripts(tree, runner.folder, select_script(tree, runner))
    return "\n".join(
        f"{join(directory, 'package.json')}: {name}: {script}"
        for directory, scripts in packages.items()
        for name, script in sorted(scripts.items())
    )


def build_command(invocation: Invocation, direct_argv: Sequence[str]) -> list[str]:
    """The argv of the test script. `direct_argv` is run if no script starts a test runner."""
    sandbox, runner, command_tree = invocation.sandbox, invocation.runner, invocation.command_tree
    root = node_packages.find_workspace_root(invocation.tree, runner.folder)
    manager = node_packages.detect_package_manager(invocation.tree, root)
    name = select_script(command_tree, runner)
    runner_count = len(list_reached_runners(command_tree, runner.folder, name))
    report_path = shlex.quote(sandbox.path("out/report"))
    has_started = f"""grep -qs '^{{"event":"start"' {report_path}"""
    direct = shlex.join(manager.build_shell_argv(shlex.join(direct_argv)))
    if not direct_argv:
        direct = f"""printf '{{"event":"%s"}}\\n' start end >>{report_path}"""
    lines = _prepare_preload(invocation, can_name_files=runner_count <= 1)
    if sandbox.read(INSTALL_FAILURE_FILE) and not invocation.files:
        lines.append("trap 'exit 1' EXIT")
    if not name:
        return ["sh", "-c", "\n".join([*lines, direct])]

    _restore_scripts(invocation, name)
    scripts = read_scripts(command_tree, runner.folder)
    source = package_scripts.flatten_script(scripts, name, has_hooks=not manager.is_modern_yarn)
    steps = shlex.join(manager.build_shell_argv(source))
    if invocation.files or invocation.is_instrumented:
        # Linters and coverage thresholds judge the whole, unedited project, so only tests count.
        failure = '"outcome":"failed"|^."event":"(error|unhandled)"'
        lines += [steps, f"{has_started} || {direct}"]
        lines += [f"{has_started} && ! grep -qE {shlex.quote(failure)} {report_path}"]
    else:
        # If a step before the runner fails, the tests still run, so that each has a result.
        run_script = f"{manager.name} run {shlex.quote(name)}"
        lines += [
            run_script,
            "exit_code=$?",
            f"{has_started} && exit $exit_code",
            f"[ $exit_code = 0 ] && {{ {direct}; exit; }}",
            f"{run_script} >{shlex.quote(sandbox.path(SCRIPT_FAILURE_FILE))} 2>&1 && exit",
            f"{{ {steps if runner_count else ':'}; {has_started} || {direct}; }} >/dev/null 2>&1",
            "exit $exit_code",
        ]
    return ["sh", "-c", "\n".join(lines)]


def _collect_scripts(tree: Tree, directory: str, name: str) -> dict[str, dict[str, str]]:
    """The scripts that the script `name` may start, by the directory of their package."""
    reached = package_scripts.list_reached_scripts(read_scripts(tree, directory), [name])
    packages = {directory: reached}
    if not reached:
        return packages
    delegating = " && ".join(filter(package_scripts.may_leave_package, reached.values()))
    for other in node_packages.list_packages(tree, directory, delegating) if delegating else []:
        scripts = read_scripts(tree, other)
        names = package_scripts.list_named_scripts(delegating, scripts)
        packages.setdefault(other, package_scripts.list_reached_scripts(scripts, names))
    return packages


def _restore_scripts(invocation: Invocation, name: str) -> None:
    """Write the command tree's scripts over the checkout's, where they differ."""
    tree, directory = invocation.tree, invocation.runner.folder
    checked_out = _collect_scripts(tree, directory, name)
    for member, expected in _collect_scripts(invocation.command_tree, directory, name).items():
        actual = checked_out.get(member, {})
        path = invocation.sandbox.folder / "project" / member / "package.json"
        if actual != expected and path.resolve() == path and path.is_file():
            scripts = read_scripts(tree, member)
            hooks = {f"{prefix}{script}" for script in expected for prefix in ("pre", "post")}
            scripts = {key: script for key, script in scripts.items() if key not in hooks}
            package = node_packages.read_package(tree, member) | {"scripts": scripts | expected}
            path.write_text(json.dumps(package, indent=2, ensure_ascii=False) + "\n")


def _prepare_preload(invocation: Invocation, *, can_name_files: bool) -> list[str]:
    """Write the request and the shim of attach.cjs. Return the shell lines that enable them."""
    sandbox, runner = invocation.sandbox, invocation.runner
    preload_option = f"--require {json.dumps(sandbox.driver('attach.cjs'), ensure_ascii=False)}"
    request = {
        "type": runner.type,
        "args": runner.args,
        "root": sandbox.path("project"),
        "files": [sandbox.path(f"project/{join(runner.folder, f)}") for f in invocation.files],
        "canNameFiles": can_name_files,
        "shimDirectory": sandbox.path("attach"),
        "preloadOption": preload_option,
    }
    shim = _NODE_SHIM.format(preload_option=shlex.quote(preload_option))
    _write_attach_files(sandbox, {"request.json": json.dumps(request), "node": shim})
    return [
        f"command -v node >{shlex.quote(sandbox.path('attach/node.path'))}",
        # It is set for the installer's output. The project's own run does not have it.
        *([] if "NO_COLOR" in runner.env else ["unset NO_COLOR"]),
        # Turborepo would hide these variables from the workspaces' scripts.
        "export TURBO_ENV_MODE=loose",
        f"export CHECK_ATTACH={shlex.quote(sandbox.path('attach/request.json'))}",
        f'export NODE_OPTIONS={shlex.quote(preload_option)}" $NODE_OPTIONS"',
        f'export PATH={shlex.quote(sandbox.path("attach"))}":$PATH"',
    ]


def _write_attach_files(sandbox: Box, files: dict[str, str]) -> None:
    # An install script has already run in the sandbox, and may have left a link at this path.
    caches.remove(directory := sandbox.folder / "attach")
    directory.mkdir()
    for name, content in files.items():
        (directory / name).write_text(content)
        (directory / name).chmod(0o755)
