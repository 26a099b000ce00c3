"""Installing a Node project's dependencies: download with the network, then build without it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stories.checks import caches, network
from stories.checks.environments.installing import INSTALL_SECONDS, install, run_install_commands
from stories.checks.environments.node import origins, settings
from stories.checks.environments.node.manifests import LOCK_FILES
from stories.checks.environments.node.toolchain import (
    NODE_DIRECTORY_VARIABLE,
    PRIVATE_PNPM_STORE,
    Toolchain,
)
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box, open_box
from stories.checks.text import decode, excerpt

# Install scripts that only download a browser or a similar program, and their switches.
_SKIP_DOWNLOADS = {
    "CYPRESS_INSTALL_BINARY": "0",
    "PUPPETEER_SKIP_DOWNLOAD": "true",
    "PUPPETEER_SKIP_CHROMIUM_DOWNLOAD": "true",
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1",
    "ELECTRON_SKIP_BINARY_DOWNLOAD": "1",
    "SENTRYCLI_SKIP_DOWNLOAD": "1",
    "CHROMEDRIVER_SKIP_DOWNLOAD": "true",
}
_NETWORK_FAILURE = re.compile(
    r"E(NOTFOUND|AI_AGAIN|CONNREFUSED|NETUNREACH)|getaddrinfo|resolve host|fetch failed"
)
_MISSING_TOOL = re.compile(
    r"not found: make|find Python|fatal error: \S+\.h: No such file"
    r"|(g\+\+|cc|make|cargo|pkg-config): (No such file|(command )?not found)"
)


class StaleLockError(ProjectFault):
    """The download failed with a frozen lock file. It may succeed if the lock can be updated."""


def build_script_environment(sandbox: Box, runner: Runner) -> dict[str, str]:
    """The variables for install scripts, which run offline."""
    # Before version 11, node-gyp reads only this name, about which npm warns.
    node_directory = sandbox.env.get(NODE_DIRECTORY_VARIABLE)
    legacy = {"npm_config_nodedir": node_directory} if node_directory else {}
    return _SKIP_DOWNLOADS | {"HUSKY": "0"} | legacy | dict(runner.env)


@dataclass(frozen=True, kw_only=True)
class Installation:
    # Supplies the workspace and the cancellation event.
    parent: Box
    runner: Runner
    toolchain: Toolchain
    # The manifests, by path from `directory`.
    files: dict[str, bytes]
    # The workspaces' executables, by path from `directory`.
    executables: list[str]
    directory: Path
    # A patch can write outside its package, so a commit's own patch gets a private cache.
    can_share_downloads: bool
    has_patch_package: bool

    @property
    def has_lock(self) -> bool:
        return any(name in self.files for name in LOCK_FILES[self.toolchain.manager.name])

    @property
    def _needs_private_store(self) -> bool:
        """Whether pnpm uses its store after the download, when the shared one is out of reach.

        Config dependencies are links into the store, and pnpm 12 reads it to rebuild packages.
        """
        has_config = b"configDependencies" in self.files.get("pnpm-workspace.yaml", b"")
        return has_config or self.toolchain.manager.version_numbers >= (12,)

    def download(self, *, is_frozen: bool) -> None:
        """Fill node_modules with the network and the host's credentials, running no script."""
        self._write_files()
        manager = self.toolchain.manager
        shared = self.parent.workspace.root / "downloads" / "node"
        with self._open_sandbox() as sandbox, caches.using(shared, sandbox.stop):
            shared.mkdir(parents=True, exist_ok=True)
            cache = sandbox.path("downloads")
            if self.can_share_downloads and sandbox.confined:
                sandbox.mount(shared, "downloads", writable=True)
            sandbox.connect(network.node_settings())
            sandbox.env |= self._build_download_environment(sandbox, cache)
            if manager.is_modern_yarn:
                (sandbox.folder / "home/.yarnrc.yml").write_text(settings.build_host_yarnrc())
            argv = self._build_download_argv(cache, is_frozen=is_frozen)
            try:
                self._run_download(sandbox, argv, is_frozen=is_frozen)
            except ProjectFault as error:
                if "ESCRIPTDENIED" not in str(error):
                    raise (StaleLockError(error) if is_frozen else error) from None
                if not self.runner.install_commands:
                    raise CheckError(
                        "A git dependency must run its build script while it is downloaded, and "
                        f'no package\'s code runs with the network. Add "{manager.name} install" '
                        f'to the runner\'s "install_commands".\n{str(error).partition("\n")[2]}'
                    ) from None

    def build(self) -> None:
        """Run the dependencies' install scripts offline, then the runner's `install_commands`."""
        with self._open_sandbox() as sandbox:
            sandbox.env |= build_script_environment(sandbox, self.runner)
            sandbox.env |= self.toolchain.format_pnpm_settings({"fetch_retries": "0"})
            script = self._format_build_command()
            if self.has_patch_package:
                script += " && node_modules/.bin/patch-package --error-on-fail"
            result = sandbox.run(self._in_directory(["sh", "-c", script]), seconds=INSTALL_SECONDS)
        if self.runner.install_commands:
            with self._open_sandbox() as sandbox:
                sandbox.programs.insert(0, f"{self._get_root()}/node_modules/.bin")
                run_install_commands(sandbox, self.runner, cwd=self._get_root())
        elif not result.ok:
            raise self._explain_build_failure(decode(result.output[-200_000:]), result.exceeded)

    def _explain_build_failure(self, output: str, exceeded: str) -> CheckError:
        details = exceeded or excerpt(output, 2000)
        if _MISSING_TOOL.search(output):
            return CheckError(
                "A native addon needs a compiler or a library that the server lacks. Install it, "
                f'or add "{self._format_build_command()}" to the runner\'s "install_commands" to '
                f"download a prebuilt one.\n{details}"
            )
        error_type = CheckError if exceeded or _NETWORK_FAILURE.search(output) else ProjectFault
        return error_type(
            "A dependency's install script failed. Install scripts run offline: if it needs the "
            f'network, add "{self._format_build_command()}" to the runner\'s "install_commands".'
            f"\n{details}"
        )

    def _write_files(self) -> None:
        caches.remove(self.directory)
        # A package manager links only the executables that exist.
        placeholders = dict.fromkeys(self.executables, b"#!/usr/bin/env node\n")
        for name, content in (placeholders | self.files).items():
            path = self.directory / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self._adapt_lock(name, content))
            except IsADirectoryError, NotADirectoryError, FileExistsError:
                raise ProjectFault(f'A "bin" entry conflicts with the path {name}.') from None

    def _adapt_lock(self, name: str, content: bytes) -> bytes:
        if name == "pnpm-lock.yaml":
            # The lock holds the results of the hooks in .pnpmfile.cjs, which is not loaded.
            return re.sub(rb"(?m)^pnpmfileChecksum:.*\n", b"", content)
        is_classic_lock = name == "yarn.lock" and not self.toolchain.manager.is_modern_yarn
        if is_classic_lock and (registry_url := settings.read_host_npmrc().get("registry")):
            # Unlike npm, Yarn 1 does not redirect a lock's URLs to the configured registry.
            return origins.redirect_urls(content, network.without_passwords(registry_url))
        return content

    def _build_download_environment(self, sandbox: Box, cache: str) -> dict[str, str]:
        environment = {
            "NODE_OPTIONS": f'--require "{sandbox.driver("deny-spawn.cjs")}"',
            "GIT_ALLOW_PROTOCOL": "https:http:git:ssh",
            "GIT_TERMINAL_PROMPT": "0",
            "npm_config_cache": f"{cache}/npm",
            "npm_config_logs_max": "0",
        }
        manager = self.toolchain.manager
        if manager.is_modern_yarn:
            return environment | {"YARN_GLOBAL_FOLDER": f"{cache}/berry"}
        if manager.name == "yarn":
            return environment | {"YARN_CACHE_FOLDER": f"{cache}/yarn"}
        if manager.name == "pnpm":
            # pnpm 12 is a native program, into which nothing can be preloaded.
            pnpm_settings = {"script_shell": "/bin/false", "side_effects_cache": "false"}
            pnpm_settings |= {
                "package_import_method": "auto" if self._needs_private_store else "copy"
            }
            pnpm_settings |= {"cache_dir": f"{cache}/pnpm-metadata"}
            host_settings = {
                name.removeprefix("npm_config_"): value
                for name, value in network.node_settings().items()
                if name.startswith("npm_config_")
            }
            return environment | self.toolchain.format_pnpm_settings(host_settings | pnpm_settings)
        return environment

    def _build_download_argv(self, cache: str, *, is_frozen: bool) -> list[str]:
        manager = self.toolchain.manager
        if manager.name == "npm":
            command = "ci" if is_frozen else "install"
            return ["npm", command, "--ignore-scripts", "--no-audit", "--no-fund"]
        if manager.name == "pnpm":
            lock_option = "--frozen-lockfile" if is_frozen else "--no-frozen-lockfile"
            private_store = f"{self._get_root()}/{PRIVATE_PNPM_STORE}"
            store = private_store if self._needs_private_store else f"{cache}/pnpm"
            options = ["--ignore-scripts", "--ignore-pnpmfile", f"--store-dir={store}"]
            return ["pnpm", "install", lock_option, *options]
        if manager.is_modern_yarn:
            skip = "--mode=skip-build" if manager.version_numbers >= (3,) else "--skip-builds"
            return ["yarn", "install", skip, "--immutable" if is_frozen else "--no-immutable"]
        options = ["--ignore-scripts", "--ignore-engines", "--non-interactive"]
        return ["yarn", "install", *options, *(["--frozen-lockfile"] if is_frozen else [])]

    def _run_download(self, sandbox: Box, argv: list[str], *, is_frozen: bool) -> None:
        try:
            install(sandbox, self._in_directory(argv))
        except ProjectFault as error:
            if is_frozen or "ERESOLVE" not in str(error):
                raise
            install(sandbox, self._in_directory([*argv, "--legacy-peer-deps"]))

    def _format_build_command(self) -> str:
        manager = self.toolchain.manager
        if manager.name == "pnpm":
            return "pnpm rebuild --recursive"
        if manager.is_modern_yarn:
            return "yarn rebuild"
        # Yarn 1 has no such command, and lays out node_modules as npm does.
        is_yarn = manager.name == "yarn"
        return "npm rebuild --dangerously-allow-all-scripts" if is_yarn else "npm rebuild"

    def _get_root(self) -> str:
        """The path of `directory` inside a sandbox."""
        return self.parent.path("project") if self.parent.confined else str(self.directory)

    def _in_directory(self, argv: list[str]) -> list[str]:
        return ["sh", "-c", 'cd "$0" && exec "$@"', self._get_root(), *argv]

    @contextmanager
    def _open_sandbox(self) -> Iterator[Box]:
        with open_box(self.parent.workspace, self.parent.stop) as sandbox:
            self.toolchain.enter(sandbox)
            sandbox.mount(self.directory, "project", writable=True)
            self.toolchain.use_private_store(sandbox, self.directory, self._get_root())
            sandbox.env |= self.toolchain.format_pnpm_settings({"ignore_pnpmfile": "true"})
            yield sandbox
