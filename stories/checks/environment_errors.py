"""Recognizes test output that shows a defect of the environment, and names the fix."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from stories.checks import layout
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree

MAX_SCANNED_CHARACTERS = 20_000

_NAME = r"([A-Za-z][\w+.-]{0,80})"
_MISSING_PROGRAM = re.compile(
    rf"_execute_child[\s\S]{{0,600}}?No such file or directory: b?'{_NAME}'"
    rf"|: {_NAME}: (?:command )?not found"
    rf"|\bspawn(?:Sync)? {_NAME} ENOENT"
    rf"|\b(?:env|exec): ['\u2018]?{_NAME}['\u2019]?: No such file or directory"
)
_MISSING_LIBRARY = re.compile(r"\b(lib[\w+.-]{1,80}): cannot open shared object file")
_MISSING_MODULE = re.compile(
    r"No module named '(\w{1,80})'|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)"
)
_NO_NETWORK = re.compile(
    r"Temporary failure in name resolution|Name or service not known|Network is unreachable"
    r"|Could not resolve host|\b(?:EAI_AGAIN|ENETUNREACH)\b|getaddrinfo ENOTFOUND"
)
_CONNECTION_REFUSED = re.compile(r"(?i)connection refused|ECONNREFUSED|Error 111\b")
_SERVICE_PORTS = {"postgres": re.compile(r"\b5432\b"), "redis": re.compile(r"\b6379\b")}
_UNMET_REQUIREMENT = re.compile(
    r"(?i)\b(?:not|n't) (?:installed|available|found)|\b(?:requires?|needs?|missing)\b"
    r"|could not import"
)
_MANIFEST_SUFFIXES = (".toml", ".cfg", ".ini", ".txt", "package.json")
_EXCLUSION_EXAMPLES = {
    "pytest": '["-m", "not network"] or ["--ignore=tests/online"]',
    "django": '["--exclude-tag=network"]',
    "vitest": '["--exclude=**/online/**"]',
    "jest": '["--testPathIgnorePatterns=online"]',
    "mocha": '["--grep=online", "--invert"]',
    "node": '["--test-skip-pattern=online"]',
}


@dataclass(frozen=True)
class Diagnosis:
    kind: Literal["program", "library", "module", "network", "service", "skip"]
    # The missing program, library, module or service.
    subject: str
    # The cause, and the setting that fixes it.
    message: str


def diagnose_output(output: str, runner: Runner, trees: Collection[Tree]) -> Diagnosis | None:
    """Return what the sandbox lacks, if `output` shows it. `trees` hold the project's own files."""
    output = output[-MAX_SCANNED_CHARACTERS:]
    for match in _MISSING_PROGRAM.finditer(output):
        program = next(filter(None, match.groups()))
        if not any(has_file_named(tree, program) for tree in trees):
            message = (
                f"The program `{program}` is not installed in the sandbox. Install it on the "
                "server, or add its directory to LOOPSITE_TOOLCHAINS. If a package provides it, "
                'add the package to the runner\'s "install".'
            )
            return Diagnosis("program", program, message)
    if library := _MISSING_LIBRARY.search(output):
        message = f"The system library {library[1]} is not installed. Install it on the server."
        return Diagnosis("library", library[1], message)
    if _NO_NETWORK.search(output):
        return Diagnosis("network", "", _describe_missing_network(runner))
    for service, port in _SERVICE_PORTS.items() if _CONNECTION_REFUSED.search(output) else ():
        if service not in runner.services and port.search(output):
            message = (
                f'The tests connect to {service}. Add "{service}" to the runner\'s "services".'
            )
            return Diagnosis("service", service, message)
    return None


def diagnose_missing_module(output: str) -> Diagnosis | None:
    """The caller decides whether the module is a dependency or one that a story must write."""
    if not (match := _MISSING_MODULE.search(output[-MAX_SCANNED_CHARACTERS:])):
        return None
    module = match[1] or match[2]
    message = (
        f"The module `{module}` cannot be imported. If a package provides it, add the package to "
        "the project's test dependencies or to the runner's \"install\". If it is the project's "
        'own, make it importable with the runner\'s "setup" or "env".'
    )
    return Diagnosis("module", module, message)


def diagnose_skip(reason: str) -> Diagnosis | None:
    if not _UNMET_REQUIREMENT.search(reason[:1000]):
        return None
    message = (
        "The test is skipped because the sandbox lacks something that it requires. Provide that "
        'with the runner\'s "install", "services" or "env", or install it on the server.'
    )
    return Diagnosis("skip", "", message)


def is_required_by_project(module: str, tree: Tree) -> bool:
    """Whether `tree` has `module` itself, or names it in a manifest or outside its test files."""
    if has_file_named(tree, module):
        return True
    name = re.escape(module).replace("_", "[-_]")
    manifests = [path for path in tree if path.endswith(_MANIFEST_SUFFIXES) and path.count("/") < 3]
    sources = [
        path
        for path in tree
        if re.search(r"\.(py|[cm]?[jt]sx?)$", path) and not layout.is_test_file(path)
    ]
    tree.load([*manifests, *sources])
    declaration = re.compile(rf"(?im)(^|[\"']){name}\s*($|[\"'<>=~\[;])")
    return any(declaration.search(tree.text(path)) for path in manifests) or any(
        imports_module(tree.text(path), module) for path in sources
    )


def imports_module(source: str, module: str) -> bool:
    return bool(re.search(rf"\b(import|from|require)\b.{{0,200}}\b{re.escape(module)}\b", source))


def has_file_named(tree: Tree, name: str) -> bool:
    names = {posixpath.basename(path).partition(".")[0] for path in (*tree, *tree.folders)}
    return name.partition(".")[0].replace("-", "_") in {one.replace("-", "_") for one in names}


def _describe_missing_network(runner: Runner) -> str:
    fix = 'Leave those tests out in the runner\'s "command".'
    if example := _EXCLUSION_EXAMPLES.get(runner.type):
        fix = f'Leave those tests out with the runner\'s "args", such as {example}.'
    return (
        f"Some tests need the network, and the sandbox has none. {fix} "
        'To download something once, before the tests, use its "install_commands".'
    )
