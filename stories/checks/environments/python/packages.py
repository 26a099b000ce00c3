"""One Python package's manifests, read without running any of them."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from stories.checks import syntax
from stories.checks.environments.python import poetry as poetry_syntax
from stories.checks.syntax import items, strings, table
from stories.checks.trees import Tree, join, parents, relative


@dataclass
class Package:
    """One package's manifests, whichever tool they were written for."""

    folder: str
    path: str
    name: str = ""
    python: str = ""
    dependencies: list[str] = field(default_factory=list)
    # Extras and dependency groups alike.
    groups: dict[str, list[str]] = field(default_factory=dict)
    build: list[str] = field(default_factory=list)
    sources: dict[str, Any] = field(default_factory=dict)
    # Tables with a `name`, a `url` and `explicit`, as uv writes them.
    indexes: list[dict[str, Any]] = field(default_factory=list)
    extra_names: set[str] = field(default_factory=set)
    # The groups that the project's package manager installs unless told otherwise.
    default_groups: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    overrides: list[str] = field(default_factory=list)
    # Whether only a build can tell all of its dependencies.
    has_dynamic_dependencies: bool = False

    def extend(self, group: str, lines: Iterable[str]) -> None:
        self.groups.setdefault(canonicalize_name(group), []).extend(lines)


def parse_requirement(line: str) -> Requirement | None:
    with suppress(InvalidRequirement):
        requirement = Requirement(re.sub(r"\s--hash[= ]\S+", "", line).strip())
        return None if re.search(r"\.(whl|zip|tar\.gz)$", requirement.name) else requirement
    return None


def get_requirement_name(line: str) -> str:
    return canonicalize_name(requirement.name) if (requirement := parse_requirement(line)) else ""


def list_ancestors(directory: str) -> list[str]:
    """Return `directory` and each directory above it, ending with the root."""
    return [directory, *reversed(parents(directory)), ""] if directory else [""]


def read_package(tree: Tree, folder: str) -> Package:
    paths = [join(folder, name) for name in ("pyproject.toml", "setup.py", "setup.cfg")]
    tree.load([*paths, join(folder, "Pipfile")])
    project = Package(folder, next((path for path in paths if path in tree), paths[0]))
    data = syntax.toml(tree.text(paths[0]))
    _read_setuptools(project, tree.text(paths[1]), tree.text(paths[2]))
    _read_pyproject(project, data)
    is_poetry = "poetry" in table(data, "tool")
    _read_poetry(project, table(data, "tool", "poetry"))
    _read_pipfile(project, syntax.toml(tree.text(join(folder, "Pipfile"))))
    for ancestor in list_ancestors(folder)[1:]:
        uv = table(syntax.toml(tree.text(join(ancestor, "pyproject.toml"))), "tool", "uv")
        if "workspace" in uv:
            _read_uv_settings(project, uv, relative(ancestor, folder))
    project.has_dynamic_dependencies |= paths[1] in tree or bool(project.name and not data)
    project.name = canonicalize_name(project.name)
    is_setuptools_project = paths[1] in tree or "[options]" in tree.text(paths[2])
    # With no `build-system`, pip builds a package with setuptools, and uv does not build it.
    is_pip_project = "project" in data and join(folder, "uv.lock") not in tree
    is_package = table(data, "tool", "uv").get("package", is_pip_project and not is_poetry)
    if (is_setuptools_project or is_package) and not project.build:
        project.build = ["setuptools", "wheel"]
    return project


def _read_pyproject(project: Package, data: dict[str, Any]) -> None:
    standard, uv = table(data, "project"), table(data, "tool", "uv")
    project.name = str(standard.get("name", project.name))
    project.python = str(standard.get("requires-python", project.python))
    project.dependencies += strings(standard.get("dependencies"))
    if standard or table(data, "tool", "poetry") or project.name:
        project.build += strings(table(data, "build-system").get("requires"))
    project.has_dynamic_dependencies = any(
        name.endswith("dependencies") for name in strings(standard.get("dynamic"))
    )
    dynamic = table(data, "tool", "setuptools", "dynamic")
    project.dependencies += _include_files(table(dynamic, "dependencies"))
    for name, value in table(dynamic, "optional-dependencies").items():
        project.extend(name, _include_files(table(value)))
    project.extra_names |= set(map(canonicalize_name, table(standard, "optional-dependencies")))
    groups = table(data, "dependency-groups")
    for name in groups:
        project.extend(name, _group(groups, name, set()))
    for extras in (
        table(standard, "optional-dependencies"),
        table(data, "tool", "pdm", "dev-dependencies"),
    ):
        for name, lines in extras.items():
            project.extend(name, strings(lines))
    for name, env in table(data, "tool", "hatch", "envs").items():
        lines = strings(table(env).get("dependencies")) + strings(
            table(env).get("extra-dependencies")
        )
        project.extend(
            {"default": "dev", "hatch-test": "test"}.get(name, name),
            filter(parse_requirement, lines),
        )
    project.extend("dev", strings(uv.get("dev-dependencies")))
    default_groups = uv.get("default-groups")
    project.default_groups += list(groups) if default_groups == "all" else strings(default_groups)
    _read_uv_settings(project, uv, "")
    for source in items(table(data, "tool", "pdm").get("source")):
        project.indexes.append(table(source))


def _include_files(setting: dict[str, Any]) -> list[str]:
    return [f"-r {file}" for file in strings(setting.get("file"))]


def _read_uv_settings(project: Package, uv: dict[str, Any], directory: str) -> None:
    """Read a `tool.uv` table whose paths start at `directory`, relative to the package."""
    for name, sources in table(uv, "sources").items():
        source = table((items(sources) or [sources])[0])
        path = {"path": join(directory, str(source["path"]))} if "path" in source else {}
        project.sources.setdefault(canonicalize_name(name), source | path)
    project.indexes += map(table, items(uv.get("index")))
    project.constraints += strings(uv.get("constraint-dependencies"))
    project.overrides += strings(uv.get("override-dependencies"))


def _read_pipfile(project: Package, pipfile: dict[str, Any]) -> None:
    project.indexes += map(table, items(pipfile.get("source")))
    for section in ("packages", "dev-packages"):
        for name, value in table(pipfile, section).items():
            spec = table(value) or {"version": value}
            project.sources.setdefault(canonicalize_name(name), spec)
            line = poetry_syntax.format_requirement(name, spec)
            if section == "packages":
                project.dependencies.append(line)
            else:
                project.extend("dev", [line])


def _group(groups: dict[str, Any], name: str, seen: set[str]) -> Iterator[str]:
    seen.add(name)
    for item in items(groups.get(name)):
        if isinstance(item, str):
            yield item
        elif (included := str(table(item).get("include-group"))) not in seen:
            yield from _group(groups, included, seen)


def _read_poetry(project: Package, poetry: dict[str, Any]) -> None:
    project.name = str(poetry.get("name", project.name))
    for source in map(table, items(poetry.get("source"))):
        project.indexes.append(source | {"explicit": source.get("priority") == "explicit"})
    if poetry.get("package-mode") is False:
        project.build = []
    groups = {name: table(group, "dependencies") for name, group in table(poetry, "group").items()}
    groups["dev"] = table(groups, "dev") | table(poetry, "dev-dependencies")
    for group, dependencies in [("", table(poetry, "dependencies")), *groups.items()]:
        for name, given in dependencies.items():
            for spec in (table(one) or {"version": one} for one in items(given) or [given]):
                if name == "python":
                    project.python = poetry_syntax.convert_constraint(str(spec.get("version", "")))
                    continue
                project.sources.setdefault(canonicalize_name(name), spec)
                line = poetry_syntax.format_requirement(name, spec)
                if group or spec.get("optional"):
                    project.extend(group or "dev", [line])
                else:
                    project.dependencies.append(line)


def _read_setuptools(project: Package, script: str, config: str) -> None:
    sections = syntax.ini(config)
    given: dict[str, Any] = {**sections.get("metadata", {}), **sections.get("options", {})}
    given["extras_require"] = sections.get("options.extras_require", {})
    variables: dict[str, Any] = {}
    for node in syntax.nodes(script):
        if isinstance(node, ast.Assign):
            variables[syntax.unparse(node.targets[0])] = _literal(node.value, variables)
    for node in syntax.nodes(script):
        if isinstance(node, ast.keyword) and (value := _literal(node.value, variables)):
            given.setdefault(str(node.arg), value)
            given[str(node.arg)] = given[str(node.arg)] or value

    def lines(value: object) -> list[str]:
        found = [line.partition(" #")[0] for text in strings(value) for line in text.splitlines()]
        return [re.sub(r"^file: *", "-r ", line) for line in found if not line.startswith("#")]

    project.name = "".join(strings(given.get("name")))
    project.python = "".join(strings(given.get("python_requires")))
    project.dependencies += lines(given.get("install_requires"))
    project.extend("test", lines(given.get("tests_require")))
    for name, value in table(given, "extras_require").items():
        project.extend(str(name), lines(value))
        project.extra_names.add(canonicalize_name(str(name)))
    if script and (needed := lines(given.get("setup_requires"))):
        project.build = ["setuptools", "wheel", *needed]


def _literal(node: ast.expr, variables: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return variables.get(name)
        case ast.List(elements) | ast.Tuple(elements):
            return strings([_literal(element, variables) for element in elements])
        case ast.BinOp(ast.Name() | ast.List() as left, ast.Add(), right):
            return (items(_literal(left, variables)) + items(_literal(right, variables)))[:500]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {
                k.value: _literal(v, variables) for k, v in pairs if isinstance(k, ast.Constant)
            }
    return None
