"""The fetch phase: uv downloads and unpacks wheels, with the network and no package code.

uv installs into a staging prefix that no interpreter loads. The environment's interpreter has a
start-up hook that prints the directory and exits whenever uv starts a build backend. That source
is then built offline, and uv is run again with the wheel.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from stories.checks import caches, network
from stories.checks.environments.installing import install
from stories.checks.environments.python import virtualenvs
from stories.checks.environments.python.backends import Build, BuildError
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.packages import get_requirement_name, parse_requirement
from stories.checks.jobs import ProjectFault
from stories.checks.sandbox import Box, open_box
from stories.checks.text import digest

# Source distributions that need other source distributions in order to build.
MAX_BUILD_DEPTH = 4

# uv queries an interpreter with -I, from the sandbox's root. Any other start is a build.
_BUILD_HOOK = (
    "import os, sys; sys.flags.isolated and os.getcwd() == {root!r} or "
    "(os.write(2, b'source directory: ' + os.getcwdb() + b'\\n'), os._exit(1))\n"
)
_NATIVE_SUFFIXES = {".c", ".cc", ".cpp", ".pyx", ".rs", ".f90"}


class SourceBuildError(ProjectFault):
    """A dependency has no wheel for the interpreter, and its source does not build offline."""

    def __init__(self, requirement: str, output: str) -> None:
        super().__init__(
            f"The dependency {requirement} has no wheel for this Python, and does not build "
            'offline. Set the runner\'s "python" to a version that has one, or add '
            f"`uv pip install '{requirement}'` to its \"install_commands\".\n{output}"
        )
        self.requirement, self.output = requirement, output


class WheelForOlderPython(Exception):
    """A dependency would have to be compiled, but has a wheel for an older interpreter."""


@dataclass(frozen=True, kw_only=True)
class ResolverSettings:
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()
    # Names that are never installed, such as those of the project's own packages.
    excluded_names: Sequence[str] = ()
    # The URL of the only index that each of these packages may come from.
    package_indexes: Mapping[str, str] = field(default_factory=dict)
    # The name of each index URL, by which uv finds the host's credentials for it.
    index_names: Mapping[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class Fetcher:
    """Installs packages into a staging prefix. `open_fetcher` creates one."""

    sandbox: Box
    interpreter: Interpreter
    venv: str
    uv: str
    downloads: Path
    depth: int
    list_older_interpreters: Callable[[], Sequence[Interpreter]] = tuple
    # The wheels built so far, by package name and by uv's description of the source.
    _wheels: dict[str, str] = field(default_factory=dict)
    _failures: dict[str, SourceBuildError] = field(default_factory=dict)

    @property
    def staging(self) -> Path:
        return self.sandbox.folder / "staging"

    def install(self, lines: Sequence[str], settings: ResolverSettings, *options: str) -> None:
        """Install the requirements-file `lines`, building each source distribution offline."""
        built_sources: set[str] = set()
        while lines:
            try:
                return install(self.sandbox, self._build_command(lines, settings, options))
            except ProjectFault as error:
                requirement, source = self._find_requested_build(str(error))
                if not source or requirement in built_sources:
                    raise
            built_sources.add(requirement)
            self._add_wheel(requirement, source)
        return None

    def _build_command(
        self, lines: Sequence[str], settings: ResolverSettings, options: Sequence[str]
    ) -> list[str]:
        files = {
            "requirements": [self._substitute_wheel(line) for line in lines],
            "constraints": settings.constraints,
            "overrides": [self._substitute_wheel(line) for line in settings.overrides],
            "excludes": settings.excluded_names,
        }
        command = [self.uv, "pip", "install", "--quiet", f"--python={self.venv}", *options]
        command += ["--prefix=staging", "--no-build-isolation"]
        for option, content in files.items():
            if content:
                (self.sandbox.folder / f"{option}.txt").write_text("\n".join(content))
                command.append(f"--{option}={option}.txt")
        names = set(map(get_requirement_name, lines)) - self._wheels.keys()
        if indexes := {n: url for n, url in settings.package_indexes.items() if n in names}:
            pyproject = _format_index_pins(indexes, settings.index_names)
            (self.sandbox.folder / "out/pyproject.toml").write_text(pyproject)
            command.append("--requirements=out/pyproject.toml")
        return command

    def _substitute_wheel(self, line: str) -> str:
        """Replace a URL, or the hashes of a source archive, with the wheel built from it."""
        if not (requirement := parse_requirement(line)):
            url = re.sub(r"#egg=[^&]*", "", line)
            return next((w for source, w in self._wheels.items() if source.endswith(url)), line)
        wheel = self._wheels.get(canonicalize_name(requirement.name))
        if not wheel or not self.interpreter.matches_marker(requirement.marker):
            return line
        version = unquote(wheel).rpartition("/")[2].split("-")[1]
        if not requirement.specifier.contains(version, prereleases=True):
            return line
        extras = ",".join(sorted(requirement.extras))
        return f"{requirement.name}[{extras}] @ {wheel}"

    def _find_requested_build(self, output: str) -> tuple[str, Path | None]:
        """Return the requirement that uv failed to build, and its unpacked source."""
        requirement = re.search(r"Failed to (?:download and )?build `([^`]+)`", output)
        cache_directory = re.escape(self.sandbox.env["UV_CACHE_DIR"])
        directory = re.search(rf"source directory: {cache_directory}/(.+)", output)
        if not requirement or not directory:
            return "", None
        source = (self.downloads / directory[1]).resolve()
        is_unpacked = source.is_relative_to(self.downloads) and source.is_dir()
        return requirement[1], source if is_unpacked else None

    def _add_wheel(self, requirement: str, source: Path) -> None:
        if requirement in self._failures:
            raise self._failures[requirement]
        files = sorted(
            path
            for path in source.rglob("*")
            if path.is_file() and not path.is_symlink() and ".git" not in path.parts
        )
        if any(file.suffix in _NATIVE_SUFFIXES for file in files):
            self._prefer_existing_wheel(requirement)
        key = digest(requirement, self.interpreter, [_hash_file(file) for file in files])
        with caches.using(self.downloads.with_name(key), self.sandbox.stop) as entry:
            if not caches.is_built(entry):
                try:
                    self._build_wheel(source, entry)
                except BuildError as error:
                    self._failures[requirement] = SourceBuildError(requirement, str(error))
                    raise self._failures[requirement] from None
            wheel = next(entry.glob("*.whl"))
            shutil.copy(wheel, self.sandbox.folder / "wheels")
        url = Path(self.sandbox.path(f"wheels/{wheel.name}")).as_uri()
        self._wheels |= dict.fromkeys(
            (canonicalize_name(wheel.name.split("-")[0]), requirement), url
        )

    def _prefer_existing_wheel(self, requirement: str) -> None:
        if not re.fullmatch(r"\w[\w.-]*==[\w.+!]+", requirement):
            return
        for interpreter in self.list_older_interpreters():
            command = [self.uv, "pip", "install", "--dry-run", "--no-deps", "--no-build"]
            command += [f"--python={self.venv}", f"--python-version={interpreter.version}"]
            if self.sandbox.run([*command, requirement]).ok:
                raise WheelForOlderPython

    def _build_wheel(self, source: Path, entry: Path) -> None:
        if self.depth >= MAX_BUILD_DEPTH:
            raise BuildError(f"Its build needs more than {MAX_BUILD_DEPTH} nested source builds.")

        @contextmanager
        def open_environment(requirements: list[str]) -> Iterator[Path]:
            with caches.scratch(self.sandbox.workspace.root.resolve()) as environment:
                depth = self.depth + 1
                with open_fetcher(self.sandbox, self.interpreter, environment, depth) as fetcher:
                    fetcher.install(requirements, ResolverSettings())
                yield environment

        # A package in a subdirectory of a git repository may read the rest of it.
        repositories = (p for p in source.parents if p.is_relative_to(self.downloads))
        root = next((p for p in repositories if (p / ".git").is_dir()), source)
        with open_box(self.sandbox.workspace, self.sandbox.stop) as sandbox:
            shutil.copytree(root, sandbox.folder / "source", symlinks=True)
            wheel = Build(
                sandbox=sandbox,
                source=str("source" / source.relative_to(root)),
                interpreter=self.interpreter,
                open_environment=open_environment,
            ).create_wheel(sandbox.folder.with_name("wheels"))
            caches.build_once(entry, lambda _: shutil.move(wheel, entry), sandbox.stop)


@contextmanager
def open_fetcher(
    parent: Box, interpreter: Interpreter, environment: Path, depth: int = 0
) -> Iterator[Fetcher]:
    """Create a virtual environment in `environment`, and move the packages into it on exit."""
    downloads = parent.workspace.root.resolve() / "downloads" / "uv"
    with open_box(parent.workspace, parent.stop) as sandbox, caches.using(downloads, parent.stop):
        downloads.mkdir(parents=True, exist_ok=True)
        (sandbox.folder / "wheels").mkdir()
        venv = virtualenvs.create_environment(sandbox, interpreter, environment)
        hook = virtualenvs.get_site_packages(environment / "venv", interpreter) / "0-build-hook.pth"
        hook.write_text(_BUILD_HOOK.format(root=sandbox.path()))
        sandbox.connect(network.python_settings())
        links = filter(None, (sandbox.path("wheels"), sandbox.env.get("UV_FIND_LINKS")))
        sandbox.env |= {
            "UV_CACHE_DIR": sandbox.mount(downloads, "downloads", writable=True),
            "UV_FIND_LINKS": ",".join(links),
        }
        fetcher = Fetcher(
            sandbox=sandbox,
            interpreter=interpreter,
            venv=venv,
            uv=virtualenvs.mount_uv(sandbox),
            downloads=downloads,
            depth=depth,
        )
        yield fetcher
        hook.unlink()
        if fetcher.staging.exists():
            _merge_directories(fetcher.staging, environment / "venv")


def _merge_directories(source: Path, destination: Path) -> None:
    for path in source.iterdir():
        if (target := destination / path.name).is_dir() and path.is_dir():
            _merge_directories(path, target)
        elif not os.path.lexists(target):
            path.rename(target)


def _hash_file(file: Path) -> str:
    with file.open("rb") as stream:
        return f"{file.name} {hashlib.file_digest(stream, 'sha256').hexdigest()}"


def _format_index_pins(indexes: Mapping[str, str], index_names: Mapping[str, str]) -> str:
    """Return a pyproject.toml, since a requirements file cannot pin a package to an index."""
    urls = sorted(set(indexes.values()))
    names = {url: index_names.get(url, f"index-{number}") for number, url in enumerate(urls)}
    lines = ["[project]", 'name = "index-pins"', 'version = "0"']
    lines += [f"dependencies = {json.dumps(sorted(indexes))}", "[tool.uv.sources]"]
    lines += [f"{json.dumps(n)}.index = {json.dumps(names[url])}" for n, url in indexes.items()]
    for url, name in names.items():
        lines += ["[[tool.uv.index]]", f"name = {json.dumps(name)}", f"url = {json.dumps(url)}"]
        lines.append("explicit = true")
    return "\n".join(lines)
