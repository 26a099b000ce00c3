"""Reads the default test environment of a project's tox configuration."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from stories.checks import syntax
from stories.checks.syntax import items, strings, table
from stories.checks.trees import Tree, join

# Stands for the runner's directory in the values below.
ROOT = "{toxinidir}"

_FACTOR_CONDITION = re.compile(r"([\w!{},.-]+(?:, [\w!{},.-]+)*): +(.*)")
_SUBSTITUTION = re.compile(r"\{(?!toxinidir\})([^{}]*)\}")
_UNRESOLVED = "\0"


@dataclass
class Environment:
    path: str = ""
    # Lines of a requirements file.
    dependencies: list[str] = field(default_factory=list)
    # Extras and dependency groups.
    groups: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    # An argument that needs tox itself, such as its temporary directory, is None.
    commands: list[list[str | None]] = field(default_factory=list)


def read_environment(tree: Tree, directory: str) -> Environment:
    paths = [
        join(directory, name) for name in ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
    ]
    tree.load(paths)
    for path in paths:
        if path.endswith(".toml"):
            data = syntax.toml(tree.text(path))
            data = data if path.endswith("tox.toml") else table(data, "tool", "tox")
            if settings := table(data, "env_run_base"):
                return _read_toml(path, settings)
            source = str(data.get("legacy_tox_ini", ""))
        else:
            source = tree.text(path)
        if "[testenv]" in source:
            return _read_ini(path, syntax.ini(source))
    return Environment()


def _read_ini(path: str, sections: dict[str, dict[str, str]]) -> Environment:
    def read_lines(*keys: str) -> list[str]:
        text = "\n".join(sections.get("testenv", {}).get(key, "") for key in keys)
        text = _substitute(re.sub(r"(?m)(^|\s)#.*", "", text).replace("\\\n", " "), sections)
        return [line.strip() for line in text.splitlines() if line.strip()]

    main = sections.get("tox") or sections.get("tox:tox", {})
    environment_names = main.get("envlist", main.get("env_list", ""))
    matrix = " ".join(re.findall(r"(?:py|3\.|\{)(?:[\w.-]|\{[^}]*\})*", environment_names))
    factors = set(re.findall(r"[a-z]+", matrix)) - {"pypy"}

    def select_lines(lines: list[str]) -> tuple[list[str], list[str]]:
        """Split into unconditional lines, and those for a factor of the Python matrix."""
        matches = [(line, _FACTOR_CONDITION.fullmatch(line)) for line in lines]
        conditional = [
            match[2]
            for _, match in matches
            if match
            and (match[1][0] == "!" or factors.intersection(re.findall(r"[a-z]+", match[1])))
        ]
        return [line for line, match in matches if not match], conditional

    dependencies, conditional = select_lines(read_lines("deps"))
    dependencies += _select_highest(conditional, r"(\w[\w.-]*)(\[.*\])? *([<>=~][\d<>=~,.* ]+)?")
    groups, conditional = select_lines(read_lines("extras", "dependency_groups"))
    groups += _select_highest(conditional, r"(\D+)[\d._-]*")
    assignments = (line.partition("=") for line in select_lines(read_lines("setenv", "set_env"))[0])
    commands = []
    # With `changedir`, the paths in a command are relative to another directory.
    for line in (
        [] if read_lines("changedir", "change_dir") else select_lines(read_lines("commands"))[0]
    ):
        with suppress(ValueError):
            commands.append(shlex.split(line))
    return _create_environment(
        path,
        dependencies,
        re.findall(r"[\w.-]+", " ".join(groups)),
        {name.strip(): value.strip() for name, _, value in assignments},
        commands,
    )


def _select_highest(lines: list[str], pattern: str) -> list[str]:
    """Of the `lines` for which `pattern` captures one name, keep that with the highest version."""
    ordered = sorted(lines, key=lambda line: list(map(int, re.findall(r"\d{1,9}", line))))
    matches = filter(None, (re.fullmatch(pattern, line) for line in ordered))
    return list({match[1].lower(): match[0] for match in matches}.values())


def _read_toml(path: str, settings: dict[str, Any]) -> Environment:
    def read_strings(values: object) -> list[str]:
        """A table among `values` is a replacement, such as `posargs`, with a default."""
        return [
            _substitute(text, {})
            for value in items(values)
            for text in strings(value) or strings(table(value).get("default"))
        ]

    env = {
        n: _substitute(v, {}) for n, v in table(settings, "set_env").items() if isinstance(v, str)
    }
    commands = [] if "change_dir" in settings else items(settings.get("commands"))
    return _create_environment(
        path,
        read_strings(settings.get("deps")),
        read_strings(settings.get("extras")) + read_strings(settings.get("dependency_groups")),
        env,
        [list(filter(None, read_strings(command))) for command in commands],
    )


def _create_environment(
    path: str,
    dependencies: list[str],
    groups: list[str],
    env: dict[str, str],
    commands: list[list[str]],
) -> Environment:
    return Environment(
        path,
        [line.replace(ROOT, ".") for line in dependencies if _UNRESOLVED not in line],
        groups,
        {n: v for n, v in env.items() if re.fullmatch(r"[A-Za-z_]\w*", n) and _UNRESOLVED not in v},
        [[None if _UNRESOLVED in word else word for word in command] for command in commands],
    )


def _substitute(text: str, sections: dict[str, dict[str, str]]) -> str:
    def resolve_match(match: re.Match[str]) -> str:
        name, _, rest = match[1].partition(":")
        if reference := re.fullmatch(r"\[(.+)\](\w+)", match[1]):
            return sections.get(reference[1], {}).get(reference[2], "")
        if name == "env":
            return rest.partition(":")[2]
        if name == "posargs":
            return rest
        if name == "tty":
            return rest.partition(":")[2]
        if "," in name and not rest:
            # A factor list, as in `py{311,312}: tomli`.
            return name.replace(" ", "")
        constants = {
            "/": "/",
            "": ":",
            "tox_root": ROOT,
            "envpython": "python",
            "env_python": "python",
        }
        return constants.get(name, _UNRESOLVED)

    # Innermost first. The limits end recursive references.
    for _ in range(5):
        text = _SUBSTITUTION.sub(resolve_match, text[:100_000].replace(ROOT, "\1"), 500)
    return text.replace("\1", ROOT)
