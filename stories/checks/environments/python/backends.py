"""The build phase: calls a package's PEP 517 backend in a sandbox with no network."""

import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from stories.checks import caches, syntax
from stories.checks.environments.installing import INSTALL_SECONDS
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.packages import parse_requirement
from stories.checks.environments.python.virtualenvs import mount_environment
from stories.checks.jobs import CheckError, ProjectFault
from stories.checks.sandbox import Box
from stories.checks.syntax import strings, table
from stories.checks.text import decode, excerpt

DEFAULT_BACKEND = "setuptools.build_meta:__legacy__"


class BuildError(ProjectFault):
    """The backend failed. The message is its output."""


@dataclass(frozen=True, kw_only=True)
class Build:
    """The build of the package in the directory `source` of `sandbox`."""

    sandbox: Box
    source: str
    interpreter: Interpreter
    # Opens an environment that holds the given build requirements.
    open_environment: Callable[[list[str]], AbstractContextManager[Path]]
    is_editable: bool = False
    env: Mapping[str, str] = field(default_factory=dict)

    def create_wheel(self, output_directory: Path) -> Path:
        pyproject = syntax.toml(decode(self.sandbox.read(f"{self.source}/pyproject.toml")))
        build_system = table(pyproject, "build-system")
        requirements = strings(build_system.get("requires", ["setuptools", "wheel"]))
        backend = str(build_system.get("build-backend", DEFAULT_BACKEND))
        backend_paths = strings(build_system.get("backend-path"))
        # An editable install of meson-python recompiles at import time, from its build directory.
        kind = "editable" if self.is_editable and backend != "mesonpy" else "wheel"
        with self.open_environment(requirements) as environment:
            self._call_backend(environment, ["requires", kind, backend, *backend_paths])
        requested = syntax.json_object(decode(self.sandbox.read("out/backend")))
        # The package's own code computed these, so it may name index packages but no URL.
        requirements += [
            str(requirement)
            for line in strings(requested.get("requires"))
            if (requirement := parse_requirement(line)) and not requirement.url
        ]
        with self.open_environment(list(dict.fromkeys(requirements))) as environment:
            self._call_backend(environment, ["build", kind, backend, *backend_paths])
        return self._move_wheel(output_directory)

    def _call_backend(self, environment: Path, arguments: list[str]) -> None:
        sandbox = Box(self.sandbox.workspace, self.sandbox.folder, self.sandbox.stop)
        mount_environment(sandbox, self.interpreter, environment)
        sandbox.env |= self.env
        if sandbox.confined:
            # A compiler in /usr/local/bin is often a wrapper for one that the sandbox hides.
            toolchains = sandbox.workspace.toolchains
            sandbox.programs += [*(str(prefix / "bin") for prefix in toolchains), "/usr/bin"]
        request = json.dumps([sandbox.path("out"), *arguments])
        command = ["python", "-I", sandbox.driver("loopsite_build.py"), request]
        result = sandbox.run(command, cwd=self.source, seconds=INSTALL_SECONDS)
        if result.was_killed:
            raise CheckError("A package's build was killed by a signal. Check the server's memory.")
        if not result.ok:
            raise BuildError(result.exceeded or excerpt(decode(result.output[-100_000:]), 2000))

    def _move_wheel(self, output_directory: Path) -> Path:
        result = syntax.json_object(decode(self.sandbox.read("out/backend")))
        wheel = self.sandbox.folder / "out" / Path(str(result.get("wheel"))).name
        # The backend may have left a symbolic link to a file of the host.
        if wheel.suffix != ".whl" or wheel.resolve() != wheel or not wheel.is_file():
            raise BuildError("The build backend wrote no wheel.")
        output_directory.mkdir(parents=True, exist_ok=True)
        caches.remove(output_directory / wheel.name)
        return Path(shutil.move(wheel, output_directory))
