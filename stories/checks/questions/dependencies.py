"""Does it bring in new code from outside? Asked before anything is installed."""

from collections.abc import Iterator

from stories.checks import environments
from stories.checks.flags import flag
from stories.checks.jobs import Flag
from stories.checks.network import without_passwords
from stories.checks.runners import TYPES
from stories.checks.submission import Submission
from stories.checks.text import listing
from stories.checks.trees import changed_lines


def ask(submission: Submission) -> list[Flag]:
    known: set[tuple[str, str]] = set()
    found: dict[tuple[str, str], str] = {}
    for runner in submission.lab.runners:
        language = TYPES[runner.type].language
        known |= {(language, origin) for origin in environments.origins(submission.base, runner)}
        asked = environments.origins(submission.tree, runner)
        found |= {(language, origin): path for origin, path in asked.items() if path}
    flags = [_flag(submission, *new, found[new]) for new in sorted(found.keys() - known)]
    return [*flags, *submission.tree.snapshot.source_flags, *_find_manifest_changes(submission)]


def _find_manifest_changes(submission: Submission) -> Iterator[Flag]:
    """A runner's `install_commands` have the network, and may execute what a manifest says."""
    base, tree = submission.base, submission.tree
    for runner in (runner for runner in submission.lab.runners if runner.install_commands):
        manifests = {path for t in (base, tree) for path in environments.list_manifests(t, runner)}
        for path in sorted(manifests.intersection(submission.changed)):
            yield flag(
                "manifest_changed",
                "operator",
                f'{path} changed, and the runner\'s "install_commands" read it with the network.',
                about=tree.entries.get(path),
                path=path,
                lines=without_passwords(changed_lines(base.text(path), tree.text(path))),
            )


def _flag(submission: Submission, language: str, origin: str, path: str) -> Flag:
    spellings = (origin, origin.replace("-", "_"))
    lines = submission.tree.text(path).splitlines()
    quoted = [
        f"{path}:{number}: {line.strip()[:200]}"
        for number, line in enumerate(lines, 1)
        if any(spelling.lower() in line.lower() for spelling in spellings)
    ]
    what = "source" if ":" in origin else "package"
    return flag(
        "new_dependency",
        "operator",
        without_passwords(f"{path} brings in a new {what}: {origin}"),
        about=(language, origin),
        path=path,
        lines=without_passwords(listing(quoted, 3)),
    )
