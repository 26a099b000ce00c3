"""Asks uv which packages of a uv.lock `uv sync --frozen` would install."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from packaging.utils import canonicalize_name

from stories.checks import caches, syntax
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.locks import LockedPackage, read_pylock
from stories.checks.environments.python.manifests import Manifests
from stories.checks.environments.python.virtualenvs import mount_uv
from stories.checks.sandbox import Box, open_box
from stories.checks.syntax import table
from stories.checks.text import decode, digest
from stories.checks.trees import Tree, is_within, join

# Some indexes publish no hashes. uv would download such a file to export one, so it gets this.
_NO_HASH = "sha256:" + "0" * 64
_UNHASHED_FILE = re.compile(r'(?<!source = )\{ (url|path) = "[^"]+"(?![^}\n]*hash = )')


def export_lock(
    parent: Box, tree: Tree, manifests: Manifests, interpreter: Interpreter
) -> tuple[list[LockedPackage], set[str]]:
    """Return the packages for the tests, and the names of those that the product itself needs.

    Both are empty if uv cannot read the lock file, or the runner is not in its workspace.
    """
    root = posixpath.dirname(manifests.lock_path)
    paths = [manifests.lock_path]
    paths += [p for p in tree if p.endswith("pyproject.toml") and is_within(p, root)][:500]
    is_member = manifests.directory != root
    if is_member and f'= "{manifests.directory.removeprefix(root).lstrip("/")}" }}' not in (
        tree.text(manifests.lock_path)
    ):
        return [], set()
    scope = ["--all-packages"] if is_member or manifests.installs_all_members else []
    selections = [
        _format_selection(tree, [root, manifests.directory], names)
        for names in (
            manifests.required_groups | manifests.optional_groups,
            manifests.required_groups,
        )
    ]

    def run_exports() -> list[str]:
        with open_box(parent.workspace, parent.stop) as sandbox:
            write_files(sandbox, tree, paths)
            lock = _UNHASHED_FILE.sub(
                rf'\g<0>, hash = "{_NO_HASH}"', tree.text(manifests.lock_path)
            )
            (sandbox.folder / "project" / manifests.lock_path).write_text(lock)
            sandbox.expose_program(interpreter.path)
            command = [mount_uv(sandbox), "export", "--frozen", "--offline", "--no-build"]
            command += ["--no-config", "--format=pylock.toml", f"--python={interpreter.path}"]
            # uv writes paths relative to the output file, so it goes beside the lock file.
            command += ["--quiet", "--output-file=pylock.export.toml", *scope]
            output_path = join("project", join(root, "pylock.export.toml"))

            def export(options: list[str]) -> str:
                result = sandbox.run([*command, *options], cwd=f"project/{root}")
                return decode(sandbox.read(output_path)) if result.ok else ""

            # uv rejects groups that are declared to conflict, or that the lock file lacks.
            selected = next(filter(None, map(export, [*selections, []])), "")
            return [selected, export(["--no-default-groups"])]

    def compute() -> list[Any]:
        selected, product = map(read_pylock, run_exports())
        return [[vars(package) for package in selected], [package.name for package in product]]

    key = digest(
        "uv export", root, [tree.entries[path] for path in paths], paths, scope, selections
    )
    packages, names = caches.get_or_compute(parent.workspace.root, key, compute, stop=parent.stop)
    return [_load_package(fields) for fields in packages], set(names)


def _load_package(fields: dict[str, Any]) -> LockedPackage:
    hashes = () if _NO_HASH in fields["hashes"] else tuple(fields["hashes"])
    return replace(LockedPackage(**fields), hashes=hashes)


def write_files(sandbox: Box, tree: Tree, paths: Sequence[str]) -> None:
    """Write only `paths` of `tree` to the sandbox's `project` directory."""
    tree.load(paths)
    for path in paths:
        (file := sandbox.folder / "project" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(tree.read(path))


def _format_selection(tree: Tree, directories: list[str], names: set[str]) -> list[str]:
    options = set()
    for directory in directories:
        pyproject = syntax.toml(tree.text(join(directory, "pyproject.toml")))
        for option, declared in (
            ("--extra", table(pyproject, "project", "optional-dependencies")),
            ("--group", table(pyproject, "dependency-groups")),
        ):
            options |= {f"{option}={name}" for name in declared if canonicalize_name(name) in names}
    return sorted(options)
