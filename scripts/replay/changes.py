"""What a commit changes. It shares no code with the engine that the benchmark measures."""

import itertools
import re
from dataclasses import dataclass

from scripts.replay.projects import Project

_SOURCE = re.compile(r"(?<!\.d)\.(py|[cm]?[jt]sx?)$")
_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|tests|[^/]*_test)\.py$"
    r"|([./-](test|spec)|(^|/)(test|(tests?|__tests__)/.*))\.[cm]?[jt]sx?$"
)
_NOT_PRODUCT = re.compile(
    r"(^|/)(\.|(tests?|__\w+__|e2e|fixtures|docs\w*|examples?|bench\w*|scripts|site|vendor)/)"
    r"|(^|/)(setup|conftest|noxfile)\.py$|\.(config|setup|stories|bench|test-d|tst)\."
)


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def is_product_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and not is_test_file(path) and not _NOT_PRODUCT.search(path)


@dataclass(frozen=True)
class FileChange:
    path: str
    before: str
    after: str

    def list_added_lines(self) -> list[str]:
        """The lines, without indentation, that the file did not have anywhere before."""
        old_lines = {line.strip() for line in self.before.split("\n")}
        return [new for line in self.after.split("\n") if (new := line.strip()) not in old_lines]


def list_changes(project: Project, base: str, commit: str) -> list[FileChange]:
    """The regular text files that `commit` adds or modifies."""
    fields = project.run_git("diff-tree", "-r", "-z", base, commit).split("\0")[:-1]
    changes = []
    for details, path in itertools.batched(fields, 2, strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = details.removeprefix(":").split()
        if new_mode.startswith("100"):
            before = project.run_git("cat-file", "blob", old_blob) if old_mode[:3] == "100" else ""
            after = project.run_git("cat-file", "blob", new_blob)
            changes += [] if "\0" in after else [FileChange(path, before, after)]
    return changes
