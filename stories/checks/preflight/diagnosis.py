"""Separates failures that a story is to fix from failures that the environment causes."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from stories.checks import environment_errors, layout
from stories.checks.runners.base import Runner
from stories.checks.trees import Tree, join

_MISSING_PLUGIN = re.compile(r"fixture '\w+' not found|async def functions are not natively")
_MISSING_VARIABLE = re.compile(r"(?:environ|frozen os)[\s\S]{0,600}?KeyError: '([A-Z][A-Z0-9_]+)'")
# `python -m NAME` prints the name without quotes.
_MISSING_MAIN_MODULE = re.compile(r"(?m): No module named (\w+)$")
_NODE_SPECIFIER = re.compile(r"Cannot find (?:module|package) '([^']+)'")
_TOOLING_MODULES = ("setup.py", "manage.py", "conftest.py", "noxfile.py", "tasks.py")


@dataclass(frozen=True)
class FailureAnalyzer:
    tree: Tree
    # The paths that the backlog's bindings name. A story may have to create them.
    bound_paths: Collection[str]
    _is_dependency_cache: dict[tuple[str, str], bool] = field(default_factory=dict)

    def find_fix(self, output: str, runner: Runner) -> str:
        """Return the fix if `output` shows a defect of the environment, or an empty string."""
        if diagnosis := environment_errors.diagnose_output(output, runner, [self.tree]):
            return diagnosis.message
        if variable := _MISSING_VARIABLE.search(output):
            return f'The variable {variable[1]} is not set. Add it to the runner\'s "env".'
        if _MISSING_PLUGIN.search(output):
            return (
                "A pytest fixture or plugin is missing. Add its package to the project's test "
                'dependencies or to the runner\'s "install".'
            )
        quoted_output = _MISSING_MAIN_MODULE.sub(r": No module named '\1'", output)
        if not (missing := environment_errors.diagnose_missing_module(quoted_output)):
            return ""
        if specifier := _NODE_SPECIFIER.search(output):
            # A specifier such as "src/cart" names a file of the project, and not a package.
            is_own_file = "/" in specifier[1] and (
                join(runner.folder, missing.subject) in self.tree.folders
            )
            return "" if is_own_file else missing.message
        if quoted_output != output:
            return "" if self._is_planned(missing.subject) else missing.message
        # `pytest.importorskip` is for optional dependencies.
        is_optional_dependency = "could not import" in output
        is_dependency = is_optional_dependency or self._is_dependency(missing.subject, runner)
        return missing.message if is_dependency else ""

    def describe_assumption(self, output: str) -> str:
        """Return a note if `output` shows a missing module that nothing identifies as planned."""
        missing = environment_errors.diagnose_missing_module(output)
        if not missing or self._is_planned(missing.subject):
            return ""
        return (
            f"This assumes that the story writes `{missing.subject}`. If a package provides it, "
            "add the package to the project's test dependencies or to the runner's \"install\"."
        )

    def _is_dependency(self, module: str, runner: Runner) -> bool:
        key = (module, runner.folder)
        if key not in self._is_dependency_cache:
            self._is_dependency_cache[key] = environment_errors.is_required_by_project(
                module, self.tree
            ) or (not self._is_planned(module) and self._has_only_packages(runner))
        return self._is_dependency_cache[key]

    def _is_planned(self, module: str) -> bool:
        """Whether a bound path is named after `module`, as tests/test_cart.py is after `cart`."""
        pattern = re.compile(rf"(^|[/_]){re.escape(module)}($|[/_.])")
        return any(map(pattern.search, self.bound_paths))

    def _has_only_packages(self, runner: Runner) -> bool:
        """Whether all Python code is in packages, so that a new top-level module is unlikely."""
        directories = {
            posixpath.dirname(path)
            for path in self.tree.under(runner.folder)
            if path.endswith(".py")
            and not layout.is_test_file(path)
            and posixpath.basename(path) not in _TOOLING_MODULES
        }
        return bool(directories) and not directories & {runner.folder, join(runner.folder, "src")}
