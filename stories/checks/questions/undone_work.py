"""Finds changes that undo what others added between the story's start and its base.

Such a change cancels out in a diff from `start_from`, which is what a reviewer reads until the run
has determined the base.
"""

from difflib import SequenceMatcher

from stories.checks.flags import flag
from stories.checks.jobs import Flag
from stories.checks.submission import Submission
from stories.checks.text import listing
from stories.checks.trees import Tree

# Larger files are reported without a comparison, which takes quadratic time at worst.
MAX_COMPARED_LINES = 20_000

# The first and the last index of the replaced lines, and their replacement.
type Hunk = tuple[int, int, tuple[str, ...]]


def find_flags(submission: Submission) -> list[Flag]:
    start, base, tree = submission.start, submission.base, submission.tree
    if start is None:
        return []
    return [
        flag(
            "work_undone",
            "reviewer",
            f"The commit undoes a change that was made to {path} after the story was claimed. "
            "A diff from start_from does not show this. Check that the story asks for it.",
            about=submission.versions([path]),
            path=path,
            lines=lines,
        )
        for path in sorted(set(base.changes_from(start)).intersection(submission.changed))
        if (lines := _describe_undone_hunks(path, start, base, tree))
    ]


def _describe_undone_hunks(path: str, start: Tree, base: Tree, tree: Tree) -> str:
    if tree.entries.get(path) == start.entries.get(path):
        return f"{path} is again as it was at start_from."
    start_lines, base_lines, commit_lines = (t.text(path).splitlines() for t in (start, base, tree))
    if max(map(len, (start_lines, base_lines, commit_lines))) > MAX_COMPARED_LINES:
        return f"{path} has more than {MAX_COMPARED_LINES} lines, and was not compared."
    undone = _get_hunks(base_lines, commit_lines) & _get_hunks(base_lines, start_lines)
    return listing(
        [
            f"{sign}{line}"
            for first, last, replacement in sorted(undone)
            for sign, lines in (("-", base_lines[first:last]), ("+", replacement))
            for line in lines
            if line.strip()
        ],
        40,
    )


def _get_hunks(old_lines: list[str], new_lines: list[str]) -> set[Hunk]:
    return {
        (old_first, old_last, tuple(new_lines[new_first:new_last]))
        for tag, old_first, old_last, new_first, new_last in SequenceMatcher(
            None, old_lines, new_lines
        ).get_opcodes()
        if tag != "equal"
    }
