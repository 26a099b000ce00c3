"""The Node.js interpreter and the package manager that a project asks for."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from stories.checks import caches, network, processes
from stories.checks.environments.installing import install
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.runners import node_packages
from stories.checks.runners.node_packages import PackageManager
from stories.checks.sandbox import Box, open_box
from stories.checks.syntax import table
from stories.checks.text import decode, digest, excerpt
from stories.checks.trees import Tree, join, parents

type Version = tuple[int, ...]

PRIVATE_PNPM_STORE = "node_modules/.pnpm-store"
NODE_DIRECTORY_VARIABLE = "npm_package_config_node_gyp_nodedir"

# Where version managers install Node: a variable, its default in the home directory, and a glob.
_VERSION_MANAGERS = (
    ("NVM_DIR", ".nvm", "versions/node/*/bin/node"),
    ("FNM_DIR", ".local/share/fnm", "node-versions/*/installation/bin/node"),
    ("VOLTA_HOME", ".volta", "tools/image/node/*/bin/node"),
    ("ASDF_DATA_DIR", ".asdf", "installs/nodejs/*/bin/node"),
    ("MISE_DATA_DIR", ".local/share/mise", "installs/node/*/bin/node"),
    ("NODENV_ROOT", ".nodenv", "versions/*/bin/node"),
)
_LTS_MAJORS = {"gallium": 16, "hydrogen": 18, "iron": 20, "jod": 22, "krypton": 24}
# Older releases lack options that keep packages' code from running during the download.
_MIN_MAJORS = {"npm": 7, "pnpm": 7, "yarn": 1}
# Keeps a package manager from replacing itself, or reinstalling, when it runs a script.
_MANAGER_ENVIRONMENT = {
    "NO_COLOR": "1",
    "npm_config_update_notifier": "false",
    "YARN_IGNORE_PATH": "1",
    "SKIP_YARN_COREPACK_CHECK": "1",
}
_PNPM_SETTINGS = {
    "manage_package_manager_versions": "false",
    "package_manager_strict": "false",
    "pm_on_fail": "ignore",
    "runtime_on_fail": "ignore",
    "verify_deps_before_run": "false",
    "update_notifier": "false",
    # Its check of the lock file needs the registry, and its result changes with the date.
    "trust_lockfile": "true",
    "use_node_version": "",
}


@dataclass(frozen=True)
class Toolchain:
    node: Path
    manager: PackageManager
    # The package manager's installation. None for the npm that comes with `node`.
    manager_directory: Path | None = None

    def enter(self, sandbox: Box) -> None:
        """Put Node and the package manager on the sandbox's PATH."""
        sandbox.expose_program(self.node)
        if self.manager_directory:
            directory = sandbox.mount(self.manager_directory, f"tools/{digest(self.manager)}")
            sandbox.programs.append(f"{directory}/node_modules/.bin")
        sandbox.programs.append(str(self.node.parent))
        sandbox.env |= _MANAGER_ENVIRONMENT
        # node-gyp would download the headers.
        if (self.node.parents[1] / "include/node/node.h").is_file():
            sandbox.env[NODE_DIRECTORY_VARIABLE] = str(self.node.parents[1])
        # A compiler in /usr/local/bin is often a wrapper for one that the sandbox hides.
        if sandbox.confined and not sandbox.workspace.toolchains:
            sandbox.env |= {"CC": "/usr/bin/cc", "CXX": "/usr/bin/c++"}
        sandbox.env |= self.format_pnpm_settings(_PNPM_SETTINGS)
        if self.manager.is_modern_yarn:
            sandbox.env |= {"YARN_ENABLE_TELEMETRY": "0", "YARN_ENABLE_GLOBAL_CACHE": "false"}

    def use_private_store(self, sandbox: Box, installed: Path, root: str) -> None:
        """`installed` is the host's path of the installation, and `root` the sandbox's."""
        if (installed / PRIVATE_PNPM_STORE).is_dir():
            sandbox.env |= self.format_pnpm_settings({"store_dir": f"{root}/{PRIVATE_PNPM_STORE}"})

    def format_pnpm_settings(self, settings: dict[str, str]) -> dict[str, str]:
        """The environment variables for `settings`. Empty for another package manager."""
        if self.manager.name != "pnpm":
            return {}
        if self.manager.version_numbers >= (11,):
            return {f"pnpm_config_{name}": value for name, value in settings.items()}
        # pnpm rewrites lower-case variables for the scripts that it starts, and drops "false".
        return {f"NPM_CONFIG_{name.upper()}": value for name, value in settings.items()}


def provide_toolchain(sandbox: Box, tree: Tree, root: str, held: ExitStack) -> Toolchain:
    node = select_node(_read_requested_version(tree, root))
    manager = node_packages.detect_package_manager(tree, root)
    if not manager.version:
        return Toolchain(node, manager)
    if manager.version_numbers[0] < (min_major := _MIN_MAJORS[manager.name]):
        manager = PackageManager(manager.name, str(min_major))
    entry = sandbox.workspace.root / "environments" / digest(manager, sandbox.confined)
    held.enter_context(caches.using(entry, sandbox.stop))
    caches.build_once(
        entry, lambda _: _install_manager(sandbox, node, manager, entry), sandbox.stop
    )
    return Toolchain(node, manager, entry.resolve() / "manager")


def select_node(requested: Version) -> Path:
    """The installed Node that matches the most of `requested`, or else the one on PATH."""
    if not (program := shutil.which("node")):
        raise CheckError("The project needs Node.js, which the server does not have. Install it.")
    default = _resolve_shim(Path(program))
    if not requested:
        return default
    versions = {node: _read_version(node) for node in (default, *_list_installed_nodes())}
    for length in range(len(requested), 0, -1):
        matching = [n for n, version in versions.items() if version[:length] == requested[:length]]
        if matching:
            return max(matching, key=lambda node: (node == default, versions[node]))
    return default


def _read_requested_version(tree: Tree, root: str) -> Version:
    for directory in (root, *reversed(parents(root)), ""):
        volta = table(node_packages.read_package(tree, directory), "volta")
        tool_versions = tree.text(join(directory, ".tool-versions"))
        for text in (
            tree.text(join(directory, ".nvmrc")),
            tree.text(join(directory, ".node-version")),
            "".join(re.findall(r"(?m)^node(?:js)? +(\S+)", tool_versions)[:1]),
            str(volta.get("node", "")),
        ):
            if match := re.search(r"(?m)^\s*v?(\d{1,4}(\.\d{1,4}){0,2})", text):
                return tuple(map(int, match[1].split(".")))
            if major := _LTS_MAJORS.get(text.strip().lower().removeprefix("lts/")):
                return (major,)
    return ()


def _list_installed_nodes() -> Iterator[Path]:
    candidates = [Path(directory, "node") for directory in os.get_exec_path()]
    for variable, default, pattern in _VERSION_MANAGERS:
        candidates += sorted(Path(os.environ.get(variable) or Path.home() / default).glob(pattern))
    return (path.resolve() for path in candidates if path.is_file())


def _read_version(node: Path) -> Version:
    """The version in the headers that are installed with `node`. Empty for a shim."""
    with suppress(OSError, IndexError):
        header = (node.parents[1] / "include/node/node_version.h").read_text()
        return tuple(map(int, re.findall(r"NODE_(?:MAJOR|MINOR|PATCH)_VERSION (\d+)", header)))
    return ()


def _resolve_shim(program: Path) -> Path:
    """The interpreter that `program` starts. A version manager's shim cannot run in a sandbox."""
    resolved = program.resolve()
    return resolved if resolved.name == "node" and _read_version(resolved) else _ask_shim(program)


@cache
def _ask_shim(program: Path) -> Path:
    argv = [str(program), "--print", "process.execPath"]
    result = processes.run(argv, env=dict(os.environ), cwd=Path("/"), seconds=60)
    if not result.ok:
        cause = result.exceeded or excerpt(decode(result.errors), 500)
        raise CheckError(f"{program} does not start. Set a default Node.js version.\n{cause}")
    return Path(decode(result.output).strip().splitlines()[-1]).resolve()


def _install_manager(parent: Box, node: Path, manager: PackageManager, entry: Path) -> None:
    package = "@yarnpkg/cli-dist" if manager.is_modern_yarn else manager.name
    (entry / "manager").mkdir()

    def run_npm(*arguments: str, is_online: bool) -> None:
        with open_box(parent.workspace, parent.stop) as sandbox:
            Toolchain(node, PackageManager("npm")).enter(sandbox)
            if is_online:
                sandbox.connect(network.node_settings())
            prefix = sandbox.mount(entry / "manager", "manager", writable=True)
            sandbox.env["npm_config_dangerously_allow_all_scripts"] = str(not is_online).lower()
            install(sandbox, ["npm", *arguments, "--prefix", prefix])

    options = ("--ignore-scripts", "--no-audit", "--no-fund")
    try:
        run_npm("install", f"{package}@{manager.version}", *options, is_online=True)
    except ProjectFault:
        # The registry lacks some of Yarn's releases.
        run_npm("install", f"{package}@{manager.version_numbers[0]}", *options, is_online=True)
    if manager.name == "pnpm" and manager.version_numbers >= (12,):
        # Its install script links its native executable.
        run_npm("rebuild", is_online=False)
