"""Builds the repository's own packages offline, as editable installs of the checkout."""

import json
import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from email import message_from_bytes
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from packaging.utils import canonicalize_name

from stories.checks import caches, layout
from stories.checks.environments.installing import install
from stories.checks.environments.python import virtualenvs
from stories.checks.environments.python.backends import Build, BuildError
from stories.checks.environments.python.fetching import ResolverSettings, open_fetcher
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.jobs import ProjectFault
from stories.checks.sandbox import Box, open_box
from stories.checks.text import digest
from stories.checks.trees import Tree, parents

MAX_METADATA_BYTES = 1_000_000

_BUILD_INPUT = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|\w*build\w*\.py|meson\.build|CMakeLists\.txt|Cargo\.\w+"
    r"|_*(version|about)_*\.py|VERSION(\.txt)?|[\w.-]*requirements[\w./-]*\.txt)$"
    r"|\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f90|i|in|proto)$"
)
_TOP_LEVEL_MODULE = re.compile(r"(src/)?(\w+/__init__|(?!test_|conftest)\w+)\.py")
_DISCARDED_OUTPUT = re.compile(
    r"(^|/)(__pycache__|\.git|build|target|[^/]+\.egg-info)/|(conftest|customize)\.py$"
)
# For a repository whose tags give a version plugin nothing to work from.
_FALLBACK_VERSION = dict.fromkeys(
    (
        *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
        *("POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS"),
    ),
    "999.0.0",
)


@dataclass
class PackageBuild:
    # The backend's output, if the build failed.
    failure: str = ""
    # From the wheel's metadata.
    name: str = ""
    dependencies: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)


@dataclass
class ProjectBuild:
    entry: Path
    # By directory.
    packages: dict[str, PackageBuild]
    # The names, without suffixes, of the files that the build compiled or copied.
    output_stems: list[str]

    @classmethod
    def load(cls, entry: Path) -> ProjectBuild:
        packages, output_stems = json.loads((entry / "summary.json").read_text())
        return cls(
            entry, {d: PackageBuild(**fields) for d, fields in packages.items()}, output_stems
        )


@dataclass(frozen=True, kw_only=True)
class ProjectBuilder:
    # The sandbox of the test run, which holds the checkout.
    sandbox: Box
    interpreter: Interpreter
    directories: Sequence[str]
    # The index options of the project's manifests.
    index_options: Sequence[str]
    held: ExitStack

    def build_commit(self, tree: Tree, base: Tree) -> ProjectBuild:
        """Reuse the base's build unless `tree` changes one of its inputs."""
        changed_paths = [p for p in tree.changes_from(base) if not layout.is_test_file(p)]
        is_reusable = self.sandbox.confined and not any(
            _BUILD_INPUT.search(path)
            or (_TOP_LEVEL_MODULE.fullmatch(path) and (path in tree) != (path in base))
            for path in changed_paths
        )
        if is_reusable:
            build = self.build_tree(base)
            if set(build.output_stems).isdisjoint(map(_get_stem, changed_paths)):
                return build
        if not self.sandbox.confined:
            # Each checkout has a path of its own, which an editable install records.
            (entry := self.sandbox.folder / f"build-{digest(self.directories)}").mkdir()
            self._build_packages(self.sandbox, entry, None)
            return ProjectBuild.load(entry)
        return self.build_tree(tree)

    def build_tree(self, tree: Tree) -> ProjectBuild:
        def fill_entry(entry: Path) -> None:
            with open_box(self.sandbox.workspace, self.sandbox.stop) as sandbox:
                tree.check_out_repository(sandbox)
                self._build_packages(sandbox, entry, tree)

        # The version may come from the history.
        key = digest(
            tree.key,
            tree.snapshot.commit,
            self.directories,
            self.interpreter,
            self.sandbox.confined,
        )
        entry = self._hold_entry("builds", key)
        caches.build_once(entry, fill_entry, self.sandbox.stop)
        return ProjectBuild.load(entry)

    def install_build(self, build: ProjectBuild, environment: Path, tree: Tree) -> None:
        """Add the build's packages, scripts and generated files to the sandbox."""

        def fill_entry(entry: Path) -> None:
            with open_box(self.sandbox.workspace, self.sandbox.stop) as sandbox:
                venv = virtualenvs.mount_environment(sandbox, self.interpreter, environment)
                directory = sandbox.mount(build.entry / "wheels", "wheels")
                (entry / "site").mkdir()
                target = sandbox.mount(entry / "site", "built/site", writable=True)
                command = [
                    virtualenvs.mount_uv(sandbox),
                    "pip",
                    "install",
                    "--offline",
                    "--no-deps",
                ]
                command += ["--no-cache", f"--python={venv}", f"--target={target}"]
                install(sandbox, [*command, *(f"{directory}/{name}" for name in wheel_names)])

        if not (wheel_names := sorted(wheel.name for wheel in build.entry.glob("wheels/*"))):
            return
        if self.sandbox.confined:
            entry = self._hold_entry("builds", digest(build.entry.name, environment.name))
        else:
            entry = build.entry / "installed"
        caches.build_once(entry, fill_entry, self.sandbox.stop)
        site = self.sandbox.mount(entry / "site", "built/site")
        self.sandbox.programs.insert(0, f"{site}/bin")
        self.sandbox.env |= {} if self.sandbox.confined else {"PROJECT_SITE": site}
        _copy_generated_files(build.entry / "generated", self.sandbox.folder / "project", tree)

    def _hold_entry(self, kind: str, key: str) -> Path:
        entry = self.sandbox.workspace.root / kind / key
        return self.held.enter_context(caches.using(entry, self.sandbox.stop))

    def _build_packages(self, sandbox: Box, entry: Path, tree: Tree | None) -> None:
        """With a `tree`, also move the files that the build added to it into `entry`."""
        packages, output_paths = {}, []
        for directory in self.directories:
            try:
                wheel = self._create_wheel(sandbox, directory, entry / "wheels")
                packages[directory], paths = _inspect_wheel(wheel)
                output_paths += paths
            except ProjectFault as error:
                packages[directory] = PackageBuild(failure=str(error))
        if tree:
            output_paths += _move_generated_files(
                sandbox.folder / "project", entry / "generated", tree
            )
        summary = {directory: asdict(package) for directory, package in packages.items()}
        stems = sorted(set(map(_get_stem, output_paths)) - {""})
        (entry / "summary.json").write_text(json.dumps([summary, stems]))

    def _create_wheel(self, sandbox: Box, directory: str, output_directory: Path) -> Path:
        build = Build(
            sandbox=sandbox,
            source=posixpath.normpath(f"project/{directory}"),
            interpreter=self.interpreter,
            open_environment=self._open_build_environment,
            is_editable=True,
        )
        try:
            return build.create_wheel(output_directory)
        except BuildError as error:
            if not re.search(r"(?i)version", str(error)):
                raise
        return replace(build, env=_FALLBACK_VERSION).create_wheel(output_directory)

    @contextmanager
    def _open_build_environment(self, requirements: list[str]) -> Iterator[Path]:
        lines = [*self.index_options, *requirements] if requirements else []

        def fill_environment(environment: Path) -> None:
            with open_fetcher(self.sandbox, self.interpreter, environment) as fetcher:
                fetcher.install(lines, ResolverSettings())
            with open_box(self.sandbox.workspace, self.sandbox.stop) as sandbox:
                venv = virtualenvs.mount_environment(
                    sandbox, self.interpreter, environment, writable=True
                )
                virtualenvs.compile_bytecode(sandbox, self.interpreter, venv)

        key = digest("build", lines, self.interpreter, self.sandbox.confined)
        environment = self._hold_entry("environments", key)
        caches.build_once(environment, fill_environment, self.sandbox.stop)
        yield environment


def _inspect_wheel(wheel: Path) -> tuple[PackageBuild, list[str]]:
    """Return the wheel's metadata, and the paths of the files that it installs."""
    try:
        with ZipFile(wheel) as archive:
            paths = archive.namelist()
            path = next(p for p in paths if re.fullmatch(r"[^/]+\.dist-info/METADATA", p))
            with archive.open(path) as file:
                metadata = message_from_bytes(file.read(MAX_METADATA_BYTES))
    except (BadZipFile, StopIteration, ValueError) as error:
        wheel.unlink()
        raise BuildError(f"The build backend wrote an invalid wheel, {wheel.name}.") from error
    package = PackageBuild(
        name=canonicalize_name(str(metadata["Name"])),
        dependencies=[str(line) for line in metadata.get_all("Requires-Dist", [])],
        extras=[canonicalize_name(str(name)) for name in metadata.get_all("Provides-Extra", [])],
    )
    return package, [path for path in paths if not re.search(r"\.dist-info/|\.pth$", path)]


def _get_stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _move_generated_files(checkout: Path, destination: Path, tree: Tree) -> list[str]:
    """Keep version files and compiled modules. A build may not add tests or hooks."""
    moved_paths = []
    for directory, _, names in os.walk(checkout):
        for file in (Path(directory, name) for name in names):
            path = str(file.relative_to(checkout))
            is_discarded = _DISCARDED_OUTPUT.search(f"{path}/" if file.name == ".git" else path)
            if path in tree or is_discarded or layout.is_test_file(path) or file.is_symlink():
                continue
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            file.rename(destination / path)
            moved_paths.append(path)
    return moved_paths


def _copy_generated_files(generated: Path, checkout: Path, tree: Tree) -> None:
    for file in generated.rglob("*"):
        path = str(file.relative_to(generated))
        # The commit may have a link where the build had a directory.
        is_free = not any(p in tree for p in [*parents(path), path]) and path not in tree.folders
        if is_free and file.is_file():
            (checkout / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, checkout / path)
