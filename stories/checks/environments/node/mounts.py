"""Putting a cached Node environment into a sandbox's checkout."""

import shutil
from pathlib import Path

from stories.checks import caches
from stories.checks.sandbox import Box
from stories.checks.text import digest
from stories.checks.trees import join

# Tools write caches and generated code to these directories of a read-only node_modules.
_WRITABLE_DIRECTORIES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".prisma")
_YARN_DIRECTORIES = (".yarn/cache", ".yarn/unplugged")
_YARN_FILES = (
    *(".pnp.cjs", ".pnp.js", ".pnp.loader.mjs", ".pnp.data.json"),
    *(".yarn/install-state.gz", "yarn.lock"),
)


def mount_modules(sandbox: Box, modules_by_member: dict[str, Path]) -> None:
    """Mount the node_modules of each workspace member, read-only but for tools' caches."""
    names = {m: f"project/{join(m, 'node_modules')}" for m in modules_by_member}
    mounted = {
        modules: names[member]
        for member, modules in modules_by_member.items()
        if _mount_directory(sandbox, modules, names[member])
    }
    for modules in mounted if sandbox.confined else ():
        for name in _WRITABLE_DIRECTORIES:
            if not (modules / name).is_symlink():
                (modules / name).mkdir(exist_ok=True)
        # Vitest's type checker writes its build information beside its own code.
        for name in (*_WRITABLE_DIRECTORIES, "vitest/dist"):
            source = (modules / name).resolve()
            for owner in filter(source.is_relative_to, mounted):
                mount_private_copy(sandbox, source, f"{mounted[owner]}/{source.relative_to(owner)}")


def mount_private_copy(sandbox: Box, source: Path, name: str) -> None:
    """Mount a writable copy of the directory `source` at `name`, unless that was done."""
    copy = sandbox.folder.with_name("copies") / digest(name, source)
    if source.resolve() == source and source.is_dir() and not copy.exists():
        shutil.copytree(source, copy, symlinks=True)
        sandbox.mount(copy, name, writable=True)


def mount_yarn_files(sandbox: Box, installed: Path, root: str) -> None:
    checkout = sandbox.folder / "project" / root
    if (checkout / ".yarn").is_symlink() or (checkout / ".yarn").is_file():
        caches.remove(checkout / ".yarn")
    (checkout / ".yarn").mkdir(exist_ok=True)
    for name in _YARN_DIRECTORIES:
        _mount_directory(sandbox, installed / name, f"project/{join(root, name)}")
    for name in _YARN_FILES:
        copy_file(sandbox, installed, root, name)
    sandbox.env["YARN_CACHE_FOLDER"] = sandbox.path(f"project/{join(root, '.yarn/cache')}")
    # For programs that Yarn does not start, such as the route driver.
    for name, option in ((".pnp.cjs", "--require"), (".pnp.loader.mjs", "--experimental-loader")):
        if (checkout / name).is_file():
            path = sandbox.path(f"project/{join(root, name)}")
            # Yarn replaces these options, and does not recognize a quoted path.
            argument = f'"{path}"' if " " in path else path
            node_options = f"{sandbox.env.get('NODE_OPTIONS', '')} {option} {argument}"
            sandbox.env["NODE_OPTIONS"] = node_options.strip()


def copy_file(sandbox: Box, installed: Path, root: str, name: str) -> None:
    """Replace the file `name` of the checkout's directory `root` with the installation's."""
    caches.remove(target := sandbox.folder / "project" / root / name)
    if (source := installed / name).resolve() == source and source.is_file():
        shutil.copyfile(source, target)


def _mount_directory(sandbox: Box, source: Path, name: str) -> bool:
    """Mount `source` read-only at `name`, unless it is missing or an install script linked it."""
    target = sandbox.folder / name
    if (
        source.resolve() != source
        or not source.is_dir()
        or target.parent.resolve() != target.parent
    ):
        return False
    caches.remove(target)
    if sandbox.confined:
        sandbox.mount(source, name)
    else:
        shutil.copytree(source, target, symlinks=True)
    return True
