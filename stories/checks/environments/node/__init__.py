"""A Node environment: what the project's own package manager installs from its lock file."""

import hashlib
from contextlib import ExitStack
from pathlib import Path

from stories.checks import caches
from stories.checks.environments.node import lifecycle, manifests, mounts
from stories.checks.environments.node.installer import Installation, StaleLockError
from stories.checks.environments.node.manifests import list_dependency_names, list_manifests
from stories.checks.environments.node.origins import list_origins
from stories.checks.environments.node.toolchain import Toolchain, provide_toolchain
from stories.checks.jobs import ProjectFault
from stories.checks.runners import node_packages
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box
from stories.checks.text import digest
from stories.checks.trees import Tree, join, relative

__all__ = ["list_dependency_names", "list_manifests", "list_origins", "provide"]

_STALE_LOCK_MARKER = "stale-lock"


def provide(sandbox: Box, runner: Runner, tree: Tree, base: Tree, held: ExitStack) -> None:
    root = node_packages.find_workspace_root(tree, runner.folder)
    members = node_packages.list_members(tree, root)
    toolchain = provide_toolchain(sandbox, tree, root, held)
    toolchain.enter(sandbox)
    for directory in (root, runner.folder):
        sandbox.programs.insert(0, sandbox.path(f"project/{join(directory, 'node_modules/.bin')}"))
    has_packages = list_dependency_names(tree, runner) or runner.install or len(members) > 1
    modules_by_member = {}
    if has_packages or runner.install_commands or toolchain.manager.is_modern_yarn:
        installed = _provide_entry(sandbox, runner, tree, base, toolchain, held) / "project"
        modules_by_member = {m: installed / relative(m, root) / "node_modules" for m in members}
        mounts.mount_modules(sandbox, modules_by_member)
        toolchain.use_private_store(sandbox, installed, sandbox.path(f"project/{root}"))
        if toolchain.manager.name == "pnpm" and join(root, "pnpm-lock.yaml") not in tree:
            # Without a lock file, `pnpm run` resolves config dependencies again.
            mounts.copy_file(sandbox, installed, root, "pnpm-lock.yaml")
        if toolchain.manager.is_modern_yarn:
            mounts.mount_yarn_files(sandbox, installed, root)
    failure = lifecycle.run_lifecycle_scripts(sandbox, runner, tree, root, toolchain.manager)
    if "EROFS" in failure and modules_by_member:
        # The scripts generate code inside node_modules, so this sandbox needs its own copy.
        for member, modules in modules_by_member.items():
            mounts.mount_private_copy(sandbox, modules, f"project/{join(member, 'node_modules')}")
        failure = lifecycle.run_lifecycle_scripts(sandbox, runner, tree, root, toolchain.manager)
    if failure:
        lifecycle.record_failure(sandbox, failure)


def _provide_entry(
    sandbox: Box, runner: Runner, tree: Tree, base: Tree, toolchain: Toolchain, held: ExitStack
) -> Path:
    """The cache entry that holds the dependencies of `tree`, installed if it is missing."""
    root = node_packages.find_workspace_root(tree, runner.folder)
    files = manifests.build_install_files(tree, base, root, runner.install)
    scripts = node_packages.read_scripts(tree, root)
    has_patch_package = any(
        "patch-package" in scripts.get(n, "") for n in ("postinstall", "prepare")
    )
    key = digest(
        {path: hashlib.sha256(content).hexdigest() for path, content in files.items()},
        (toolchain.manager, toolchain.node, toolchain.node.stat().st_mtime, has_patch_package),
        (runner.install_commands, runner.env, sandbox.confined),
    )
    entry = sandbox.workspace.root.resolve() / "environments" / key
    held.enter_context(caches.using(entry, sandbox.stop))

    def install_dependencies(*, is_frozen: bool) -> None:
        patches = manifests.list_patches(tree, root)
        installation = Installation(
            parent=sandbox,
            runner=runner,
            toolchain=toolchain,
            files=files,
            executables=manifests.list_workspace_executables(tree, root),
            directory=entry / "project",
            can_share_downloads=all(base.entries.get(p) == tree.entries[p] for p in patches),
            has_patch_package=has_patch_package,
        )
        is_frozen = is_frozen and installation.has_lock and not runner.install
        installation.download(is_frozen=is_frozen)
        installation.build()
        if not is_frozen:
            (entry / _STALE_LOCK_MARKER).touch()

    try:
        caches.build_once(entry, lambda _: install_dependencies(is_frozen=True), sandbox.stop)
    except StaleLockError as error:
        # A project whose lock is already out of date does not use frozen installs itself.
        is_unchanged = files == manifests.build_install_files(base, base, root, runner.install)
        if not is_unchanged and _has_current_lock(sandbox, runner, base, held):
            raise ProjectFault(
                "The dependencies cannot be installed from the lock file. Run "
                f"`{toolchain.manager.name} install`, and commit the lock file.\n"
                + str(error).partition("\n")[2]
            ) from None
        caches.build_once(entry, lambda _: install_dependencies(is_frozen=False), sandbox.stop)
    return entry


def _has_current_lock(sandbox: Box, runner: Runner, base: Tree, held: ExitStack) -> bool:
    root = node_packages.find_workspace_root(base, runner.folder)
    try:
        toolchain = provide_toolchain(sandbox, base, root, held)
        entry = _provide_entry(sandbox, runner, base, base, toolchain, held)
    except ProjectFault:
        return False
    return not (entry / _STALE_LOCK_MARKER).exists()
