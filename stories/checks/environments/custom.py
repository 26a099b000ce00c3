"""The environment of a `junit` runner: the files that its `install_commands` create."""

import posixpath
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

from stories.checks import caches
from stories.checks.environments.installing import run_install_commands
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box, open_box
from stories.checks.text import digest
from stories.checks.trees import LINK, Tree, is_within, join

_MANIFEST = re.compile(
    r".*\.(lock|lockb|lockfile|gemspec|cabal|opam|csproj|fsproj|sln|rockspec)|.*-lock\.(json|yaml)"
    r"|mix\.exs|rebar\.config|gleam\.toml|Gemfile|composer\.json|go\.(mod|sum|work)|Cargo\.toml"
    r"|pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties|libs\.versions\.toml|build\.sbt"
    r"|deps\.edn|project\.clj|pubspec\.yaml|Package\.(swift|resolved)|cpanfile|dune-project"
    r"|package\.json|deno\.jsonc?|pyproject\.toml|.*requirements.*\.txt|stack\.yaml|vcpkg\.json"
    r"|conanfile\.txt|build\.zig\.zon|shard\.yml|DESCRIPTION|(Project|Manifest)\.toml"
)


def list_manifests(tree: Tree, runner: Runner) -> list[str]:
    return [
        path
        for path, entry in tree.entries.items()
        if _MANIFEST.fullmatch(posixpath.basename(path))
        and entry.mode != LINK
        and ".." not in path.split("/")
        and (is_within(path, runner.folder) or is_within(runner.folder, posixpath.dirname(path)))
    ]


def provide(sandbox: Box, runner: Runner, tree: Tree, exit_stack: ExitStack) -> None:
    """Copy into `sandbox` what the commands wrote to the project and home directories."""
    if not runner.install_commands:
        return
    manifests = {path: tree.entries[path] for path in list_manifests(tree, runner)}
    key = digest(manifests, runner.install_commands, runner.folder, runner.env, sandbox.confined)
    entry = sandbox.workspace.root / "environments" / key
    exit_stack.enter_context(caches.using(entry, sandbox.stop))
    caches.build_once(entry, lambda _: _install(sandbox, runner, tree, entry), sandbox.stop)
    _copy_untracked(entry / "home", sandbox.folder / "home", tree=None)
    _copy_untracked(entry / "project", sandbox.folder / "project", tree=tree)
    sandbox.programs.append(sandbox.path("home/.local/bin"))


def _install(parent: Box, runner: Runner, tree: Tree, entry: Path) -> None:
    with open_box(parent.workspace, parent.stop) as sandbox:
        project = sandbox.folder / "project"
        (project / runner.folder).mkdir(parents=True)
        for path in list_manifests(tree, runner):
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_bytes(tree.read(path))
        run_install_commands(sandbox, runner, cwd=f"project/{runner.folder}")
        for name in ("home", "project"):
            (sandbox.folder / name).rename(entry / name)


def _copy_untracked(source: Path, target: Path, *, tree: Tree | None, prefix: str = "") -> None:
    """Copy what `tree` does not have. No symbolic link is followed, on either side."""
    for child in () if source.is_symlink() else source.iterdir():
        path, destination = join(prefix, child.name), target / child.name
        is_directory = child.is_dir(follow_symlinks=False)
        if tree and is_directory and path in tree.folders:
            _copy_untracked(child, destination, tree=tree, prefix=path)
        elif destination.exists(follow_symlinks=False):
            continue
        elif is_directory:
            shutil.copytree(child, destination, symlinks=True)
        else:
            shutil.copy2(child, destination, follow_symlinks=False)
