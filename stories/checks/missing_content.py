"""What a submodule or an LFS file that could not be fetched means for a verdict.

Many projects pin content that no test reads, such as a documentation theme, so its absence alone
does not stop a run.
"""

import posixpath
from collections.abc import Callable
from dataclasses import replace

from stories.checks.flags import flag, outstanding, select_approved
from stories.checks.jobs import CheckError, Verdict
from stories.checks.network import without_passwords
from stories.checks.snapshots import MissingContent
from stories.checks.submission import Submission
from stories.checks.text import listing
from stories.checks.trees import Tree


def require_changed_content(base: Tree, tree: Tree) -> None:
    """Raise the fetch error of any content that `tree` lacks, unless `base` lacks the same."""
    missing_at_base = base.snapshot.missing
    for path, content in tree.snapshot.missing.items():
        if path not in missing_at_base or missing_at_base[path].object_id != content.object_id:
            raise type(content.error)(_describe_missing(path, content))


def report_missing_content(submission: Submission, get_verdict: Callable[[], Verdict]) -> Verdict:
    """Add a finding for missing content. A failure that mentions it becomes a CheckError."""
    missing = submission.base.snapshot.missing | submission.tree.snapshot.missing
    if not missing:
        return get_verdict()
    causes = listing([_describe_missing(path, content) for path, content in missing.items()], 3)
    try:
        verdict = get_verdict()
    except CheckError as error:
        raise CheckError(f"{causes}\n{error}") from error
    failures = [result["evidence"] for result in verdict.results if result["status"] == "fail"]
    failures += [f"{f['message']}\n{f['lines']}" for f in verdict.flags if f["level"] == "fail"]
    markers = ["git-lfs.github.com/spec", *map(posixpath.basename, missing)]
    for failure in failures:
        if any(marker in failure for marker in markers):
            raise CheckError(f"{causes}\n{failure}")
    message = "The checks ran without this content. Check that no test depends on it."
    finding = flag("content_not_fetched", "reviewer", message, about=sorted(missing), lines=causes)
    flags, approved = [*verdict.flags, finding], submission.job.approved
    approved_flags = [*verdict.approved_flags, *select_approved(flags, approved)]
    return replace(verdict, flags=outstanding(flags, approved), approved_flags=approved_flags)


def _describe_missing(path: str, content: MissingContent) -> str:
    return without_passwords(f"Cannot fetch {path}: {content.error}")
