"""A repository in which each change adds a unique line, so that trees show who added what."""

import itertools
import subprocess
from typing import NamedTuple

from tests.repos import Repo

SHARED_FILE = "shared.txt"
SECTION_COUNT = 1000


class Line(NamedTuple):
    """One line of a tree, at its position."""

    path: str
    mode: str
    section: str
    text: str


class GitHistory:
    """Commits are made by git's own commands, in a second work tree of `repo`."""

    def __init__(self, path):
        self.repo = Repo(path / "shop")
        sections = "".join(f"[{index}]\n" for index in range(SECTION_COUNT))
        self.head = self.repo.commit({SHARED_FILE: sections})
        self._work_tree = path / "work_tree"
        self.repo.git("worktree", "add", "--quiet", "--detach", self._work_tree)
        self._serial_numbers = itertools.count()
        self._lines_by_commit, self._blobs = {}, {}

    def run_git(self, *arguments):
        return self.repo.git("-C", self._work_tree, *arguments)

    def add_line(self, parent, *, is_shared=False, marker=None):
        """Commit a unique line, in the shared file or a new one, and the file `marker` if given."""
        number = next(self._serial_numbers)
        self._check_out(parent)
        if is_shared:
            self._replace_shared(f"[{number}]\n", f"[{number}]\nline {number}\n")
        else:
            (self._work_tree / f"file_{number}.txt").write_text(f"line {number}\n")
        if marker:
            (self._work_tree / marker).write_text(f"done {number}\n")
        return self._commit()

    def move_line(self, parent, line):
        self._check_out(parent)
        last_section = f"[{SECTION_COUNT - 1}]\n"
        self._replace_shared(f"{line.text}\n", "")
        self._replace_shared(last_section, f"{last_section}{line.text}\n")
        return self._commit()

    def make_executable(self, parent, path):
        self._check_out(parent)
        (self._work_tree / path).chmod(0o755)
        return self._commit()

    def copy_tree(self, source, *parents):
        options = [option for parent in parents for option in ("-p", parent)]
        return self._publish(self.run_git("commit-tree", f"{source}^{{tree}}", "-mCopy", *options))

    def merge(self, parent, commit):
        """Like `squash`, `cherry_pick` and `revert`, it returns None on a conflict."""
        if self.is_ancestor(commit, parent):
            return parent
        if self.is_ancestor(parent, commit):
            return commit
        return self._apply(parent, "merge", "--no-commit", commit)

    def squash(self, parent, commit):
        return self._apply(parent, "merge", "--squash", commit)

    def cherry_pick(self, parent, commit):
        return self._apply(parent, "cherry-pick", "--no-commit", "--mainline=1", commit)

    def revert(self, parent, old_head, new_head):
        """Undo, on top of `parent`, the update of the target branch from `old_head`."""
        update = self.copy_tree(new_head, old_head)
        return self._apply(parent, "revert", "--no-commit", update)

    def push_to_target(self, commit):
        self.run_git("update-ref", "refs/heads/main", commit)
        self.head = commit

    def switch_branch(self, commit):
        """Point the repository's HEAD at a scratch branch at `commit`."""
        self.repo.git("update-ref", "refs/heads/scratch", commit)
        self.repo.git("symbolic-ref", "HEAD", "refs/heads/scratch")

    def is_ancestor(self, ancestor, commit):
        return not self.run_git("rev-list", "--max-count=1", ancestor, f"^{commit}")

    def list_merge_bases(self, commit):
        return self.run_git("merge-base", "--all", commit, self.head).split()

    def read_lines(self, commit):
        if commit not in self._lines_by_commit:
            entries = map(str.split, self.run_git("ls-tree", commit).splitlines())
            self._lines_by_commit[commit] = frozenset(
                Line(path, mode, section, text)
                for mode, _, blob_id, path in entries
                for section, text in self._read_blob(blob_id)
            )
        return self._lines_by_commit[commit]

    def has_file(self, commit, path):
        return any(line.path == path for line in self.read_lines(commit))

    def _read_blob(self, blob_id):
        if blob_id not in self._blobs:
            section, self._blobs[blob_id] = "", []
            for text in self.run_git("cat-file", "blob", blob_id).splitlines():
                if text.startswith("["):
                    section = text
                else:
                    self._blobs[blob_id].append((section, text))
        return self._blobs[blob_id]

    def _replace_shared(self, old, new):
        path = self._work_tree / SHARED_FILE
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))

    def _apply(self, parent, *command):
        self._check_out(parent)
        try:
            self.run_git(*command)
        except subprocess.CalledProcessError:
            assert self.run_git("ls-files", "--unmerged")
            return None
        return self._commit()

    def _check_out(self, commit):
        self.run_git("reset", "--quiet", "--hard", commit)

    def _commit(self):
        self.run_git("add", "--all")
        message = f"Commit {next(self._serial_numbers)}"
        self.run_git("commit", "--quiet", "--allow-empty", "--message", message)
        return self._publish(self.run_git("rev-parse", "HEAD"))

    def _publish(self, commit):
        self.run_git("update-ref", f"refs/heads/at-{commit[:12]}", commit)
        return commit
