"""Static analysis of package.json scripts: which scripts and test runners a script reaches."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

type Scripts = Mapping[str, str]

MAX_STEP_COUNT = 200

_TOKEN = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|&&|[()]|[^'"\\&()]+|.""", re.DOTALL)
_SCRIPT_LAUNCHER = re.compile(
    r"\b(p?npm|yarn|bun|run|npm-run-all2?|concurrently|turbo|lerna|nx|wireit|nr)\b|npm_execpath"
)
_RUN_ONE = re.compile(
    r"(?:p?npm|yarn|node(?= --run))(?: (?:run|run-script|--run|-s|--silent))* ([\w:.-]+)"
    r"(?: -s| --silent)?(?: --(?= |$))?( [^|;&]*)?"
)
_RUN_MANY = re.compile(r"(?:npm-run-all2?|run-s|run-p)((?: ['\"]?[\w:.*-]+['\"]?)+)")
_ALL_WORKSPACES = re.compile(
    r"\bnpm\b[^&]* (-ws|--workspaces)\b|\bpnpm\b[^&]* (-r|--recursive)\b|\byarn workspaces\b"
    r"|\b(turbo|lerna)\b|\bnx run-many\b"
)
_OTHER_PACKAGE = re.compile(
    r"\b(p?npm|yarn)\b[^&]* (-[wFC]|(--)?workspace|--filter|--prefix|--dir|--cwd)\b|\bcd |\bnx\b"
)
_RUNNER_WORDS = {
    "vitest": r"vitest(\.mjs)?",
    "jest": r"jest(\.js)?",
    "mocha": r"_?mocha(\.js)?",
    "node": r"--test|borp",
}
_JEST_WRAPPER = re.compile(r"\b(?:react-scripts|craco|react-app-rewired) test\b")
_STATIC_CHECK = re.compile(
    r"(npx )?(eslint|prettier|biome|oxlint|oxfmt|xo|standard|neostandard|stylelint|tsd|tstyche"
    r"|publint|attw|knip|size-limit|(vue-)?tsc .*--noEmit)\b[^|;&]*"
)


def split_steps(script: str) -> list[str]:
    """The commands that `script` joins with `&&` outside quotes and parentheses."""
    steps, depth = [""], 0
    for token in _TOKEN.findall(script):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == "&&" and depth == 0:
            steps.append("")
        else:
            steps[-1] += token
    return [step.strip() for step in steps if step.strip()]


def list_reached_scripts(scripts: Scripts, names: list[str]) -> dict[str, str]:
    """The scripts in `names`, with their pre and post scripts and all that these may start."""
    reached: dict[str, str] = {}
    pending = list(names)
    while pending:
        name = pending.pop(0)
        if name in scripts and name not in reached:
            reached[name] = scripts[name]
            pending += [f"pre{name}", f"post{name}", *list_named_scripts(scripts[name], scripts)]
    return reached


def list_named_scripts(script: str, scripts: Scripts) -> list[str]:
    """The names in `scripts` that `script` passes to a package manager or a task runner."""
    steps = filter(_SCRIPT_LAUNCHER.search, split_steps(script))
    words = [word for step in steps for word in re.findall(r"[\w:.*-]+", step)]
    globs = [re.sub(r"^(p?npm|yarn):", "", word) for word in words if word.strip("*")]
    return [name for name in scripts if any(fnmatchcase(name, glob) for glob in globs)]


def list_runners(script: str) -> list[str]:
    """The type of each test runner that `script` names itself."""
    words = [posixpath.basename(word) for word in re.findall(r"""[^\s"';&|()]+""", script)]
    runners = [
        runner
        for word in words
        for runner, pattern in _RUNNER_WORDS.items()
        if re.fullmatch(pattern, word)
    ]
    return runners + ["jest"] * len(_JEST_WRAPPER.findall(script))


def runs_all_workspaces(script: str) -> bool:
    return bool(_ALL_WORKSPACES.search(script))


def may_leave_package(script: str) -> bool:
    """Whether `script` may run a script of another package."""
    return runs_all_workspaces(script) or bool(_OTHER_PACKAGE.search(script))


def flatten_script(scripts: Scripts, name: str, *, has_hooks: bool) -> str:
    """Shell source that runs the script `name` without its linters, continuing after a failure.

    `has_hooks` says whether the package manager runs pre and post scripts.
    """
    step_count = 0

    def expand_script(name: str, arguments: str, callers: tuple[str, ...]) -> Iterator[str]:
        nonlocal step_count
        for hook in (f"pre{name}", name, f"post{name}") if has_hooks else (name,):
            if hook not in scripts:
                continue
            yield f"( export npm_lifecycle_event={shlex.quote(hook)}"
            for step in split_steps(scripts[hook] + (arguments if hook == name else "")):
                step_count += 1
                calls = _parse_calls(step, scripts) if step_count < MAX_STEP_COUNT else []
                if calls and all(called not in callers for called, _ in calls):
                    for called, called_arguments in calls:
                        yield from expand_script(called, called_arguments, (*callers, called))
                elif not _STATIC_CHECK.fullmatch(step):
                    yield step
            yield ")"

    return "\n".join(expand_script(name, "", (name,)))


def _parse_calls(step: str, scripts: Scripts) -> list[tuple[str, str]]:
    """The scripts that `step` runs in its own package, each with its extra arguments."""
    if may_leave_package(step) or "--if-present" in step:
        return []
    if (match := _RUN_ONE.fullmatch(step)) and match[1] in scripts:
        return [(match[1], match[2] or "")]
    if match := _RUN_MANY.fullmatch(step):
        globs = [word.strip("'\"") for word in match[1].split()]
        return [(name, "") for glob in globs for name in scripts if fnmatchcase(name, glob)]
    return []
