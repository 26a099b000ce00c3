"""Reads lock files: the packages to install, version constraints, and names and sources."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from stories.checks import syntax
from stories.checks.environments.python import poetry
from stories.checks.environments.python.interpreters import Interpreter
from stories.checks.environments.python.packages import list_ancestors
from stories.checks.syntax import items, strings, table
from stories.checks.trees import Tree, join

# In order of precedence.
LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")

_PUBLIC_INDEX = re.compile(r"https://pypi\.(python\.)?org(/simple)?/?")
_LOCAL_SOURCE_KEYS = {"editable", "virtual", "directory", "path"}


@dataclass(frozen=True, kw_only=True)
class LockedPackage:
    name: str
    version: str = ""
    marker: str = ""
    # At most one of these is set. With none, the package comes from the host's index.
    index: str = ""
    url: str = ""
    # A directory or an archive, relative to the lock file.
    path: str = ""
    hashes: tuple[str, ...] = ()

    def format_line(self) -> str:
        source = f" @ {self.url}" if self.url else f"=={self.version}"
        line = " ".join([self.name + source, *(f"--hash={value}" for value in self.hashes)])
        # A lock file cannot add options to the requirements file.
        return line if re.fullmatch(r"\w[\w.-]*(==| @ )\S+( --hash=\w+:\w+)*", line) else ""


def find_lock_file(tree: Tree, directory: str) -> str:
    paths = (join(ancestor, name) for ancestor in list_ancestors(directory) for name in LOCK_FILES)
    return next((path for path in paths if path in tree), "")


def read_pylock(source: str) -> list[LockedPackage]:
    """Read a PEP 751 pylock.toml, which is also what `uv export` writes."""
    packages = []
    for package in map(table, items(syntax.toml(source).get("packages"))):
        vcs, archive = table(package, "vcs"), table(package, "archive")
        files = [] if vcs else [*items(package.get("wheels")), package.get("sdist"), archive]
        url = _format_git_url(vcs["url"], vcs.get("commit-id")) if "url" in vcs else ""
        url = url or str(archive.get("url", ""))
        if subdirectory := (vcs or archive).get("subdirectory"):
            url += f"#subdirectory={subdirectory}"
        # The index of a `find-links` directory is a path, and so are its files.
        paths = [table(item).get("path") for item in (package.get("directory"), *files)]
        packages.append(
            LockedPackage(
                name=canonicalize_name(str(package.get("name"))),
                version=str(package.get("version", "")),
                marker=str(package.get("marker", "")),
                index=_get_private_index(package.get("index")),
                url=url,
                path="" if url or "index" in package else next(iter(strings(paths)), ""),
                hashes=tuple(
                    f"sha256:{value}"
                    for file in files
                    for value in strings(table(file, "hashes").get("sha256"))
                ),
            )
        )
    return packages


def read_pipfile_lock(source: str) -> list[LockedPackage]:
    lock = syntax.json_object(source)
    sources = map(table, items(table(lock, "_meta").get("sources")))
    index_urls = {str(source.get("name")): source.get("url") for source in sources}
    packages = []
    for name, value in (table(lock, "develop") | table(lock, "default")).items():
        spec = table(value)
        location = str(spec.get("file", spec.get("path", "")))
        url = location if "://" in location else ""
        packages.append(
            LockedPackage(
                name=canonicalize_name(name),
                version=str(spec.get("version", "")).removeprefix("=="),
                marker=str(spec.get("markers", "")),
                index=_get_private_index(index_urls.get(str(spec.get("index")))),
                url=_format_git_url(spec["git"], spec.get("ref")) if "git" in spec else url,
                path="" if url else location,
                hashes=tuple(strings(spec.get("hashes"))),
            )
        )
    return packages


def read_flat_lock(tree: Tree, path: str) -> list[LockedPackage]:
    """Read a lock file that lists what to install. Empty for the formats that hold a graph."""
    readers = {"pylock.toml": read_pylock, "Pipfile.lock": read_pipfile_lock}
    reader = readers.get(posixpath.basename(path))
    return reader(tree.text(path)) if reader else []


def select_packages(
    packages: Iterable[LockedPackage], interpreter: Interpreter, groups: Collection[str]
) -> list[LockedPackage]:
    return [package for package in packages if _matches(package.marker, interpreter, groups)]


def list_pins(source: str, declared: list[Requirement], interpreter: Interpreter) -> list[str]:
    """Return the versions of a Poetry, PDM or uv lock file as constraints."""
    versions = defaultdict(list)
    for package in _list_external_packages(source):
        if table(package, "source").keys() & {"git", "url"} and not _is_poetry_index(package):
            continue
        # Poetry gives a package one marker, or one for each group.
        markers = strings(package.get("resolution-markers")) or strings(package.get("markers"))
        markers = markers or strings(list(table(package, "markers").values()))
        pythons = poetry.convert_constraint(str(package.get("python-versions", "")))
        with suppress(InvalidVersion):
            is_applicable = not markers or any(_matches(m, interpreter, None) for m in markers)
            rank = (is_applicable, interpreter.satisfies(pythons), Version(package["version"]))
            versions[canonicalize_name(package["name"])].append(rank)
    pins = {name: max(ranks)[2] for name, ranks in versions.items()}
    for requirement in declared:
        name = canonicalize_name(requirement.name)
        # A manifest that is ahead of its lock file takes precedence.
        is_pinned = name in pins and interpreter.matches_marker(requirement.marker)
        if is_pinned and not requirement.specifier.contains(pins[name], prereleases=True):
            del pins[name]
    return [f"{name}=={version}" for name, version in pins.items()]


def list_origins(tree: Tree, path: str) -> Iterator[str]:
    """Yield each package name and source in the lock file at `path`."""
    for locked in read_flat_lock(tree, path):
        if not locked.path:
            yield from filter(None, (locked.name, locked.index, normalize_source(locked.url)))
    for package in _list_external_packages(tree.text(path)):
        yield canonicalize_name(package["name"])
        urls = (table(package, "source").get(key, "") for key in ("registry", "git", "url"))
        yield from filter(None, (normalize_source(str(url)) for url in urls))


def list_direct_names(source: str) -> set[str]:
    """Return what a uv.lock lists as dependencies of the repository's own packages."""
    packages = map(table, items(syntax.toml(source).get("package")))
    return {name for package in packages if _is_local(package) for name in _list_needs(package)}


def list_transitive_names(source: str) -> set[str]:
    """Return the packages that are locked only because external packages depend on them."""
    packages = _list_external_packages(source)
    names = {name for package in packages for name in _list_needs(package)}
    return names - list_direct_names(source)


def normalize_source(url: str) -> str:
    """Return `url` without its git revision, which is a version. Empty for the public index."""
    if _PUBLIC_INDEX.fullmatch(url):
        return ""
    # uv expands variables, so a URL that gains one is a new source.
    if (url.startswith("git+") or ".git" in url) and "${" not in url.partition("?")[2]:
        return re.sub(r"(@[\w.+-]+)?([?#]\S*)?$", "", url.removeprefix("git+"), count=1)
    return url


def _list_needs(package: dict[str, Any]) -> Iterator[str]:
    groups = table(package, "optional-dependencies") | table(package, "dev-dependencies")
    for dependencies in (package.get("dependencies"), *groups.values()):
        # uv lists tables, Poetry has one table, and PDM lists requirements.
        listed = [table(item).get("name", item) for item in items(dependencies)]
        for item in (*listed, *table(dependencies)):
            yield canonicalize_name(re.split(r"[^\w.-]", str(item))[0])


def _matches(marker: str, interpreter: Interpreter, groups: Collection[str] | None) -> bool:
    """With `groups` None, every extra that `marker` names counts as selected."""
    names = re.findall(r"""extra == ["']([\w.-]+)""", marker) if groups is None else groups
    with suppress(InvalidMarker):
        return interpreter.matches_marker(Marker(marker), names)
    return True


def _format_git_url(url: object, revision: object) -> str:
    return f"git+{str(url).removeprefix('git+')}" + (f"@{revision}" if revision else "")


def _get_private_index(url: object) -> str:
    """The public index is left to the host's settings, which may name a mirror of it."""
    return "" if not url or _PUBLIC_INDEX.fullmatch(str(url)) else str(url)


def _is_poetry_index(package: dict[str, Any]) -> bool:
    return table(package, "source").get("type") == "legacy"


def _is_local(package: dict[str, Any]) -> bool:
    source = table(package, "source")
    return bool(source.keys() & _LOCAL_SOURCE_KEYS) or source.get("type") == "directory"


def _list_external_packages(source: str) -> list[dict[str, Any]]:
    return [
        package
        for package in map(table, items(syntax.toml(source).get("package")))
        if isinstance(package.get("name"), str)
        and isinstance(package.get("version"), str)
        and re.fullmatch(r"[\w.-]+ \d[\w.+!-]*", f"{package['name']} {package['version']}")
        and not _is_local(package)
    ]
