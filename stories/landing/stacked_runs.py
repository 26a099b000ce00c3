"""A story's run, when its commit may stand on verified work that nobody has merged yet."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from stories import criteria
from stories.checks import engine
from stories.checks.flags import flag
from stories.checks.jobs import Flag, Job, Verdict
from stories.landing import bases, changes, prerequisites, reverts, stacks
from stories.models import Hold, Story


def run(story: Story, job: Job) -> Verdict:
    """Compares the commit with the work beneath it, and fails it if a prerequisite's is missing."""
    if story.hold == Hold.BACKFILL_REQUESTED:
        return engine.run(job)
    job = bases.resolve_start(job)
    required = bases.list_required(story, job)
    stack = bases.read_stack(story, job, required)
    verdict = engine.run(replace(job, base=stack.base))
    if verdict.held or not verdict.base or _cannot_be_set_up(verdict):
        return verdict
    present = [one for one in required if one.commit_sha not in {*stack.absent, *stack.above_base}]
    reverted = _find_reverted(story, present, verdict.base, job.commit)
    stack = replace(stack, absent={*stack.absent, *reverted})
    return replace(verdict, flags=[*_lacking(job, required, stack, reverted), *verdict.flags])


def likely_base(story: Story) -> str:
    """Where the agent will probably begin, so that its tests can be run while the agent codes."""
    stacked = [one for one in prerequisites.unmerged(story) if one.start_from == story.start_from]
    return stacked[-1].commit_sha if stacked else story.start_from


def _find_reverted(story: Story, required: list[Story], base: str, commit: str) -> dict[str, str]:
    """Map the commit of each story in `required` that `base` reverts to the start of its change.

    A story is omitted if `commit` restores its change.
    """
    stories = Story.objects.filter(id__in=[one.id for one in required])
    if not (verified_changes := changes.load_verified_changes(stories)):
        return {}
    with changes.open_project_merger(story.project) as merger:
        return {
            verified.change.commit: verified.change.base
            for verified in changes.filter_available(merger, verified_changes)
            if all(reverts.find_revert(merger, verified, tree) for tree in (base, commit))
        }


def _cannot_be_set_up(verdict: Verdict) -> bool:
    return any(found["kind"] == "cannot_be_set_up" for found in verdict.flags)


def _lacking(
    job: Job, needed: list[Story], stack: stacks.Stack, reverted: Mapping[str, str]
) -> list[Flag]:
    """The base's tests vouch for what is in the base. For the rest, their own criteria must."""
    proofs = {one: _proof_of(one, stack) for one in needed}
    bindings = {f"{one.id} {ac}": b for one, proof in proofs.items() for ac, b in proof.items()}
    results = (
        engine.run(replace(job, start_from=None, bindings=bindings)).results if bindings else []
    )
    failures = {r["ac_id"]: r["evidence"] for r in results if r["status"] != "pass"}
    flags = []
    for one, proof in proofs.items():
        evidence = [
            f"{ac}: {failures[key]}" for ac in proof if (key := f"{one.id} {ac}") in failures
        ]
        if evidence or (one.commit_sha in stack.absent and not proof):
            flags.append(_lacks(job, one, stack, reverted, "\n".join(evidence)))
    return flags


def _proof_of(prerequisite: Story, stack: stacks.Stack) -> Mapping[str, Mapping[str, Any]]:
    bindings = criteria.machine_bindings(prerequisite.acceptance_criteria)
    if prerequisite.commit_sha in stack.above_base:
        # As for merged work: a later story may rewrite its code, and may not break its tests.
        return {ac: binding for ac, binding in bindings.items() if binding["type"] == "test"}
    return bindings if prerequisite.commit_sha in stack.absent else {}


def _lacks(
    job: Job, prerequisite: Story, stack: stacks.Stack, reverted: Mapping[str, str], evidence: str
) -> Flag:
    commit = prerequisite.commit_sha
    cure = f"Merge {commit}." if commit in stack.absent else f"Keep all of {commit} in the merge."
    if commit in reverted:
        cure = f"It was reverted. Restore the change {reverted[commit]}..{commit}, or escalate."
    message = f"The commit lacks the work of its prerequisite, story {prerequisite.number}. {cure}"
    return flag("lacks_prerequisite", "fail", message, about=(job.commit, commit), lines=evidence)
