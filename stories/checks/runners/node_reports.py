"""A Node run's events: the reporter's, and those that are derived from the checkout."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from stories.checks import layout, syntax
from stories.checks.reports import Event, read_events
from stories.checks.runners import javascript, node_commands, node_packages
from stories.checks.runners.base import Runner
from stories.checks.sandbox import Box
from stories.checks.text import decode, digest
from stories.checks.trees import Tree, is_within, join, parents

MAX_CONFIG_FILE_COUNT = 500

_SOURCE = re.compile(r"\.[cm]?[jt]sx?$")
_TSCONFIG = re.compile(r"[jt]sconfig(\..+)?\.json")
# The compiler options that choose which module an import loads, or that switch checking off.
_COMPILER_OPTIONS = (
    *("paths", "baseUrl", "rootDirs", "moduleSuffixes", "customConditions"),
    *("jsxImportSource", "jsxFactory", "importHelpers", "noCheck"),
)
# The package managers' settings that change how a script runs, without case and hyphens.
_SCRIPT_SETTING = re.compile(
    r"scriptshell|nodeoptions|shellemulator|ignorescripts|enableprepostscripts|pnpmfile|plugins"
)


def read_report(sandbox: Box, runner: Runner, tree: Tree) -> Iterator[Event]:
    events = list(read_events(sandbox.read("out/report")))
    root = f"{sandbox.path('project')}/"
    files = {str(event.get("file") or "").removeprefix(root) for event in events}
    sources = _map_to_sources(tree, files)
    for event in events:
        file = str(event.get("file") or "").removeprefix(root)
        yield event | {"file": sources[file]} if file in sources else event
    for name in (node_commands.INSTALL_FAILURE_FILE, node_commands.SCRIPT_FAILURE_FILE):
        if output := decode(sandbox.read(name)[-100_000:]):
            yield {"event": "unhandled", "message": _describe_script_failure(output)}
    settings = _read_static_settings(tree, runner.folder)
    yield {"event": "config", "settings": settings}
    aliases = json.dumps([settings, [event.get("settings") for event in events]])
    test_files = sorted(path for file in files if (path := sources.get(file, file)) in tree)
    yield from _find_foreign_imports(sandbox, runner, tree, test_files, aliases)


def _describe_script_failure(output: str) -> str:
    """The first line identifies the failure, whatever its line numbers, durations and order."""
    words = sorted(set(re.findall(r"[^\W\d]{4,}", output)))
    return f"A script failed before the tests (failure {digest(words)[:16]}).\n{output}"


def _map_to_sources(tree: Tree, files: set[str]) -> dict[str, str]:
    """Map each compiled file to the source of the same name whose path is the most similar."""
    compiled = [file for file in files if file not in tree and _SOURCE.search(file)]
    sources_by_stem = defaultdict(list)
    for path in filter(_SOURCE.search, tree) if compiled else ():
        sources_by_stem[_SOURCE.sub("", posixpath.basename(path))].append(path)
    sources = {}
    for file in compiled:
        candidates = sources_by_stem[_SOURCE.sub("", posixpath.basename(file))]
        if candidates and "node_modules" not in file.split("/"):
            sources[file] = max((_rate_similarity(file, path), path) for path in candidates)[1]
    return sources


def _rate_similarity(compiled: str, source: str) -> tuple[int, bool, int]:
    def count_common(first: list[str], second: list[str]) -> int:
        return len(list(takewhile(lambda p: p[0] == p[1], zip(first, second, strict=False))))

    first, second = compiled.split("/")[:-1], source.split("/")[:-1]
    common_count = count_common(first, second) + count_common(first[::-1], second[::-1])
    return common_count, layout.is_test_file(source), -len(second)


def _read_static_settings(tree: Tree, directory: str) -> dict[str, Any]:
    """Settings that loaders, compilers and package managers read, and no runner reports."""
    ancestors = {"", *parents(directory)}
    paths = [
        path
        for path in tree
        if re.search(r"(config.*\.json|rc|rc\.\w+|pnpm-workspace\.yaml)$", path)
        and (is_within(path, directory) or posixpath.dirname(path) in ancestors)
        and not re.search(r"(^|/)(_*fixtures?_*|examples?|templates?|docs?|node_modules)/", path)
    ][:MAX_CONFIG_FILE_COUNT]
    tree.load(paths)
    return {path: value for path in paths if (value := _read_config_file(tree, path))}


def _read_config_file(tree: Tree, path: str) -> object:
    name, source = posixpath.basename(path), tree.text(path)
    if _TSCONFIG.fullmatch(name):
        return _read_compiler_options(tree, path, set())
    if name.startswith(".babelrc") or name in (".swcrc", "node.config.json"):
        return javascript.normalised(source)
    if name not in (".npmrc", ".yarnrc.yml", "pnpm-workspace.yaml"):
        return None
    parse = node_packages.parse_npmrc if name == ".npmrc" else node_packages.parse_yaml
    return {
        str(key): str(value)
        for key, value in dict(parse(source)).items()
        if _SCRIPT_SETTING.fullmatch(str(key).replace("-", "").lower())
    }


def _read_compiler_options(tree: Tree, path: str, visited: set[str]) -> dict[str, Any]:
    visited.add(path)
    source = re.sub(r",(?=\s*[}\]])", "", javascript.without_comments(tree.text(path)))
    config = syntax.json_object(source)
    options: dict[str, Any] = {}
    for extended in syntax.strings(config.get("extends")):
        parent = join(posixpath.dirname(path), extended.removesuffix(".json") + ".json")
        if parent in tree and parent not in visited and len(visited) < 20:
            options |= _read_compiler_options(tree, parent, visited)
    own_options = syntax.table(config, "compilerOptions") | {"ts-node": config.get("ts-node")}
    names = (*_COMPILER_OPTIONS, "ts-node")
    return options | {name: own_options[name] for name in names if own_options.get(name)}


def _find_foreign_imports(
    sandbox: Box, runner: Runner, tree: Tree, test_files: list[str], aliases: str
) -> Iterator[Event]:
    """Tests that import their package by name, where that name resolves to a registry's copy."""
    for directory in node_packages.list_members(tree, runner.folder):
        package = node_packages.read_package(tree, directory)
        name = str(package.get("name") or "")
        # With `exports`, a package's own name resolves to the package itself.
        if not name or "exports" in package or re.search(rf'"/?\^?{re.escape(name)}[$"]', aliases):
            continue
        if not (copy := _find_installed_copy(sandbox, directory, name)):
            continue
        tree.load(test_files)
        statement = re.compile(rf"""\b(from|import|require)[\s(]*["']{re.escape(name)}["'/]""")
        for path in test_files:
            source = javascript.without_comments(tree.text(path))
            if is_within(path, directory) and statement.search(source):
                yield {"event": "foreign", "file": join(directory, "package.json"), "message": copy}
                break


def _find_installed_copy(sandbox: Box, directory: str, name: str) -> str:
    """The node_modules path that `name` resolves to, unless it is a link into the checkout."""
    for ancestor in (directory, *reversed(parents(directory)), ""):
        modules = join(ancestor, "node_modules")
        installed = sandbox.locate(f"project/{modules}") / name
        if installed.is_symlink() or installed.is_dir():
            is_copy = not installed.is_symlink() or ".pnpm" in installed.readlink().parts
            return join(modules, name) if is_copy else ""
    return ""
