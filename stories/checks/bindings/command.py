"""A shell command exits 0."""

from typing import TYPE_CHECKING, Any

from stories.checks import fields
from stories.checks.bindings.base import Binding, BindingType, Outcome
from stories.checks.runners import TYPES
from stories.checks.runners.base import Runner
from stories.checks.text import decode, excerpt
from stories.checks.trees import Tree, is_within

if TYPE_CHECKING:
    from stories.checks.lab import Lab


def read(raw: Binding) -> dict[str, Any]:
    binding = {"run": fields.text(raw.get("run"), "run", example="make lint", limit=4000)}
    folder = fields.folder(raw.get("folder") or ".", "folder", example="backend")
    return binding | ({"folder": folder} if folder else {})


def select_runners(lab: Lab, tree: Tree, binding: Binding) -> list[Runner]:
    """Return the runner nearest to the command's directory, then that of each other language."""
    directory = binding.get("folder", "")
    present = [r for r in lab.runners if not r.folder or r.folder in tree.folders]
    nearest = sorted(present, key=lambda r: (is_within(directory, r.folder), len(r.folder)))
    by_language = {TYPES[runner.type].language: runner for runner in nearest}
    runner = nearest[-1] if nearest else Runner(type="junit")
    return [runner, *(other for other in by_language.values() if other != runner)]


def check(lab: Lab, tree: Tree, binding: Binding) -> Outcome:
    folder = binding.get("folder", "")
    if folder and folder not in tree.folders:
        return Outcome(False, f"{folder}/ is not in the commit.")
    runner, *others = select_runners(lab, tree, binding)
    with lab.step(runner, tree, beside=others) as step:
        inside = ["sh", "-c", 'cd "$0" && exec sh -c "$1"', step.box.path(f"project/{folder}")]
        done = step.run([*inside, binding["run"]])
    ending = f"was stopped: {done.exceeded}" if done.exceeded else f"exited with {done.code}"
    output = excerpt(decode(done.output[-100_000:]), 3000)
    return Outcome(done.ok, f"The command {ending}.\n$ {binding['run'][:500]}\n{output}".strip())


TYPE = BindingType(fields=("run", "folder"), read=read, check=check)
