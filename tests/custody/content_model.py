"""The promise about content, from git's trees and the test's own records. No product code."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Agent:
    name: str
    caller: object
    key_id: str
    is_revoked: bool = False


@dataclass(frozen=True)
class Change:
    """The lines that a diff adds and removes."""

    added: frozenset
    removed: frozenset


@dataclass
class Attempt:
    """One round of a story, from the submission of `commit`."""

    commit: str
    # How `commit` was made, such as "new" or "squash".
    origin: str
    # The verified attempt of the story's prerequisite when `commit` was handed in.
    prerequisite_attempt: Attempt | None
    reviewers: list = field(default_factory=list)
    is_signed_off: bool = False
    # Set when the story is verified.
    base: str = ""
    change: Change | None = None


@dataclass(eq=False)
class StoryModel:
    api: object
    number: str
    # The file that the story's binding requires. None for a manual story.
    marker: str | None
    prerequisite: StoryModel | None = None
    state: str = "pending"
    attempt: Attempt | None = None
    claimants: set = field(default_factory=set)
    # The commit that each agent was last shown, until it rejects it or is told that it is stale.
    shown_commits: dict = field(default_factory=dict)
    # The ids of the flags that an operator approved on this story, or that it was verified with.
    flag_ids: set = field(default_factory=set)


class ContentModel:
    def __init__(self, git):
        self.git = git
        self.stories = []
        # The agent that first handed in each line.
        self.authors = {}
        # Lines that were on the target branch at any time, and lines of stories that were reopened.
        self.target_lines, self.reopened_lines = set(git.read_lines(git.head)), set()
        self.approved_flag_ids = set()

    def list_verified(self):
        return [story for story in self.stories if story.state == "verified"]

    def compute_change(self, base, commit):
        before, after = self.git.read_lines(base), self.git.read_lines(commit)
        return Change(after - before, before - after)

    def compute_verified_change(self):
        changes = [story.attempt.change for story in self.list_verified()]
        return Change(
            frozenset().union(*(change.added for change in changes)),
            frozenset().union(*(change.removed for change in changes)),
        )

    def record_submission(self, story, agent, commit, origin):
        story.attempt = Attempt(commit, origin, story.prerequisite and story.prerequisite.attempt)
        for line in self.git.read_lines(commit) - self.target_lines:
            self.authors.setdefault(line, agent)

    def record_reopening(self, story):
        self.reopened_lines |= story.attempt.change.added
        self.approved_flag_ids -= story.flag_ids

    def find_authors(self, lines):
        """Return who handed in `lines`, except for lines that are verified or were merged."""
        unreviewed = lines - self.target_lines - self.compute_verified_change().added
        return {self.authors[line] for line in unreviewed if line in self.authors}

    def check_verification(self, story, run):
        """Check a story that has just become verified. `run` gives the base of its diff."""
        attempt = story.attempt
        assert run["commit_sha"] == attempt.commit
        attempt.base = run["base"]
        attempt.change = self.compute_change(attempt.base, attempt.commit)

        implementers = story.claimants | self.find_authors(attempt.change.added)
        independent = [agent for agent in attempt.reviewers if agent not in implementers]
        assert independent, "Only an implementer reviewed the commit"
        assert not all(agent.is_revoked for agent in independent), "The reviewer's key is revoked"

        if story.marker:
            assert self.git.has_file(attempt.commit, story.marker), "The binding does not hold"
        else:
            assert attempt.is_signed_off, "No operator signed off the manual criterion"
        story.flag_ids |= {flag["id"] for flag in run["flags"]}
        assert all(flag["id"] in self.approved_flag_ids for flag in run["flags"]), "Open flag"

        if story.prerequisite and story.prerequisite.state == "verified":
            required = story.prerequisite.marker
            is_current = story.prerequisite.attempt is attempt.prerequisite_attempt
            assert not is_current or self.git.has_file(attempt.commit, required), "No prerequisite"

    def find_unreviewed_lines(self, commit):
        """Return the lines that merging `commit` adds or removes, and no verified story does."""
        bases = [self.git.read_lines(base) for base in self.git.list_merge_bases(commit)]
        lines, verified = self.git.read_lines(commit), self.compute_verified_change()
        added, removed = lines.difference(*bases), frozenset.intersection(*bases) - lines
        return (added - verified.added) | (removed - verified.removed)

    def check_landing(self, story):
        """Check a story that the server counts as landed."""
        added = story.attempt.change.added
        assert not added or added & self.git.read_lines(self.git.head), "It is not on the target"
