"""The package names and sources that a Node project's manifests and lock files bring in."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from stories.checks import syntax
from stories.checks.environments.node.manifests import LOCK_FILES, SECTIONS
from stories.checks.runners import node_packages
from stories.checks.runners.base import Runner
from stories.checks.runners.node_packages import parse_yaml
from stories.checks.syntax import table
from stories.checks.trees import Tree, join

_REGISTRY_LINE = re.compile(r"(?m)^\s*(?:@[\w.-]+:)?registry\s*=.*")
_PUBLIC_REGISTRY = re.compile(r"https?://registry\.(npmjs\.org|yarnpkg\.com)(/|$)")
_URL = re.compile(r"(?:git\+)?(?:https?|ssh|git)://[^\s\"',}]+")


def list_origins(tree: Tree, runner: Runner) -> dict[str, str]:
    """Each package name and source, with the path of the first file that has it."""
    root = node_packages.find_workspace_root(tree, runner.folder)
    members = node_packages.list_members(tree, root)
    own_names = {str(node_packages.read_package(tree, member).get("name")) for member in members}
    names = ["package.json", *(name for locks in LOCK_FILES.values() for name in locks)]
    paths = [join(member, name) for name in names for member in members]
    paths += [join(root, name) for name in ("pnpm-workspace.yaml", ".yarnrc.yml", ".npmrc")]
    origins: dict[str, str] = {}
    for path in filter(tree.__contains__, paths):
        name, content = posixpath.basename(path), tree.text(path)
        if name == ".npmrc":
            content = "\n".join(_REGISTRY_LINE.findall(content))
        for origin in _parse_origins(name, content):
            if origin and origin not in own_names:
                origins.setdefault(origin, path)
    return origins


def redirect_urls(lock: bytes, registry_url: str) -> bytes:
    """Return `lock` with `registry_url` in place of the public registry."""
    prefix = f"{registry_url.rstrip('/')}/".encode()
    return re.sub(_PUBLIC_REGISTRY.pattern.encode(), lambda _: prefix, lock)


def _parse_origins(name: str, content: str) -> Iterator[str]:
    if name == "package.json":
        manifest = syntax.json_object(content)
        for section in SECTIONS:
            for package, specifier in table(manifest, section).items():
                is_local = str(specifier).startswith(("file:", "link:", "workspace:"))
                yield from () if is_local else (package, _parse_source(str(specifier)))
        overrides = [
            manifest.get("overrides"),
            manifest.get("resolutions"),
            table(manifest, "pnpm").get("overrides"),
        ]
        yield from map(_parse_source, _list_leaves(overrides))
    elif name == "pnpm-workspace.yaml":
        settings = parse_yaml(content)
        yield from map(
            _parse_source,
            _list_leaves([settings.get(k) for k in ("catalog", "catalogs", "overrides")]),
        )
        yield from table(settings, "configDependencies")
        yield from map(_normalize_url, _URL.findall(re.sub(r"(?m)(^|\s)#.*", "", content)))
    elif name.endswith(".json"):
        yield from _parse_npm_lock(syntax.json_object(content))
    elif name == ".yarnrc.yml":
        settings = parse_yaml(content)
        yield from map(
            _parse_source, _list_leaves([settings.get("catalog"), settings.get("catalogs")])
        )
    else:
        # In Yarn 2 and later, an entry's resolution need not be the package that its key names.
        for resolution in re.findall(r'(?m)^  resolution: "?([^"\n]+)', content):
            yield from _parse_yarn_resolution(resolution)
        content = re.sub(r"(?m)^\s*(#|deprecated:).*", "", content)
        yield from re.findall(
            r"""(?m)^(?:  )?["']?/?((?:@[\w.-]+/)?[\w.-]+)(?:@|/\d).*:""", content
        )
        yield from map(_normalize_url, _URL.findall(content))


def _parse_npm_lock(lock: dict[str, Any]) -> Iterator[str]:
    pending = [*table(lock, "packages").items()]
    pending += [(f"node_modules/{n}", entry) for n, entry in table(lock, "dependencies").items()]
    for path, entry in pending:
        if "node_modules/" in path and not table(entry).get("link"):
            yield str(table(entry).get("name") or path.rpartition("node_modules/")[2])
            yield _normalize_url(str(table(entry).get("resolved", "")))
            yield _parse_source(str(table(entry).get("version", "")))
            nested = table(entry, "dependencies").items()
            pending += [(f"node_modules/{n}", e) for n, e in nested if isinstance(e, dict)]


def _parse_source(specifier: str) -> str:
    """Where a dependency comes from, if that is not the registry under its own name."""
    if specifier.startswith("npm:"):
        return re.sub(r"(?<=.)@.*", "", specifier.removeprefix("npm:"))
    if specifier.startswith(("file:", "link:", "workspace:", "catalog:", "$")):
        return ""
    return _normalize_url(specifier) if re.search(r"[/:]", specifier) else ""


def _normalize_url(url: str) -> str:
    """For the public registry, the package that the address really fetches."""
    package = url.partition("/-/")[0].partition("#")[0]
    if ".." in url or "%2e" in url.lower():
        return url
    return _PUBLIC_REGISTRY.sub("", package).replace("%2f", "/")


def _list_leaves(values: list[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict) and len(values) < 10_000:
            values += value.values()


def _parse_yarn_resolution(resolution: str) -> Iterator[str]:
    if match := re.fullmatch(r"(.[^@]*)@(?!workspace:|file:|link:|portal:)(.*)", resolution):
        yield match[1]
        yield from map(_normalize_url, _URL.findall(unquote(match[2])))
