"""Generates the history of one project from a seed, and checks each outcome against the model."""

import random
from collections import Counter

from stories.services import releases
from stories.verification import selectors, sign_offs
from tests.cast import Caller, Team
from tests.custody.content_model import Agent, ContentModel, StoryModel
from tests.custody.git_history import SHARED_FILE, GitHistory
from tests.night.steps import notice, query_gate
from tests.plans import Plan, work

MOVE_WEIGHTS = {
    "advance_story": 18,
    "reopen_story": 1,
    "revoke_reviewer": 1,
    "land_story": 2,
    "revert_landing": 2,
    "push_teammate_commit": 1,
    "switch_branch": 2,
    "query_merged_commit": 4,
    "query_altered_commit": 4,
}
COPY_ORIGINS = ("same", "child", "cherry_pick", "squash")
ALTERATIONS = ("added_line", "moved_line", "changed_mode", "dropped_target_change")


class RandomProject:
    """`reached` counts the situations in which, according to the model, a rule applied."""

    def __init__(self, path, seed):
        self.random, self.reached = random.Random(seed), Counter()
        self.team, self.git = Team(), GitHistory(path)
        self.plan = Plan(self.team, self.git.repo, auto_verify=seed % 2 == 1)
        self.model = ContentModel(self.git)
        self.implementers = [self.create_agent("agent", index) for index in range(3)]
        self.reviewers = [self.create_agent("reviewer", index) for index in range(2)]
        # Commits that were handed in with new work, and updates of the target branch by stories.
        self.original_commits, self.landings = [], []
        first = self.create_story("first.txt")
        self.create_story("second.txt", prerequisite=first)
        self.create_story("third.txt")
        self.create_story(None)
        self.create_story(None, prerequisite=first)

    def create_agent(self, role, index):
        caller = self.team.key(role)
        return Agent(f"{role} {index}", caller, str(caller.actor.key_id))

    def create_story(self, marker, prerequisite=None):
        binding = marker and {"type": "code", "path": marker, "pattern": "done"}
        api = self.plan.story(binding, needs=[prerequisite.api] if prerequisite else [])
        self.model.stories.append(StoryModel(api, api["number"], marker, prerequisite))
        return self.model.stories[-1]

    def make_move(self):
        [name] = self.random.choices(list(MOVE_WEIGHTS), list(MOVE_WEIGHTS.values()))
        print(f"{name}:")
        getattr(self, name)()
        self.read_stories()

    def is_chosen(self, probability):
        return self.random.random() < probability

    def choose(self, items):
        return self.random.choice(items) if items else None

    def call(self, agent, story, verb, body=None):
        """Return the error code, or None if the call succeeded."""
        response = agent.caller.send("POST", f"{story.api.path}/{verb}", body)
        assert response.status_code < 500, response.content
        code = response.json()["error"]["code"] if response.status_code >= 400 else None
        print(f"  {agent.name} {verb} {story.number}: {code or 'ok'}")
        return code

    def read_stories(self):
        """Copy each story's state into the model, which checks the newly verified ones."""
        rows = self.team.user.get(f"/stories?project_id={self.plan.id}")["data"]
        for story, row in zip(self.model.stories, rows, strict=True):
            assert row["id"] == story.api.id
            if row["state"] == "verified" and story.state != "verified":
                print(f"  {story.number} is verified at {row['commit_sha']}")
                self.model.check_verification(story, story.api.run)
                self.reached["verified"] += 1
            story.state = row["state"]
            if row["hold"]:
                releases.unpark(self.team.operator, story.api.id)

    # The life cycle of a story.

    def advance_story(self):
        story = self.choose([story for story in self.model.stories if self.is_open(story)])
        if story is None:
            return self.reopen_story()
        if story.state == "pending":
            self.submit_commit(story)
            self.report_commit(story)
        steps = [self.review_commit, self.review_commit, self.execute_runs, self.request_verdict]
        steps += [self.disturb_review] if self.is_chosen(0.6) else []
        self.random.shuffle(steps)
        for step in steps:
            self.read_stories()
            if story.state == "reported_done":
                step(story)
        return None

    def is_open(self, story):
        is_blocked = story.prerequisite and story.prerequisite.state != "verified"
        return story.state != "verified" and not (story.state == "pending" and is_blocked)

    def submit_commit(self, story):
        agent = self.choose(self.implementers)
        claim = story.api.claim(agent.caller)
        story.claimants.add(agent)
        assert self.git.is_ancestor(claim["start_from"], self.git.head), "It starts off the target"
        story.api.step(agent.caller, "start")
        commit, origin = self.create_commit(story, claim)
        story.api.step(agent.caller, "request-review", {"commit_sha": commit})
        print(f"  {agent.name} hands in {commit} ({origin}) on {story.number}")
        self.model.record_submission(story, agent, commit, origin)
        prerequisite = story.prerequisite
        if prerequisite and not self.git.has_file(commit, prerequisite.marker):
            was_merged = prerequisite.attempt.change.added & self.model.target_lines
            self.reached[f"{'reverted' if was_merged else 'unmerged'}_prerequisite_missing"] += 1

    def create_commit(self, story, claim):
        git, start = self.git, claim["start_from"]
        # The same commit again, if a reopening has withdrawn the approval of its flags.
        previous = story.attempt
        is_repeatable = previous and previous.change and git.is_ancestor(start, previous.commit)
        if is_repeatable and story.flag_ids:
            self.reached["withdrawn_approval"] += 1
            return previous.commit, "repeated"
        beneath = [one["commit_sha"] for one in claim["unmerged_prerequisites"]]
        if not beneath and self.is_chosen(0.4):
            beneath = [one.attempt.commit for one in self.model.list_verified()[:1]]
        for commit in beneath if self.is_chosen(0.9) else ():
            start = git.merge(start, commit) or start
        marker = story.marker if self.is_chosen(0.9) else None
        if self.original_commits and self.is_chosen(0.55):
            origin = self.choose(COPY_ORIGINS)
            copy = {"cherry_pick": git.cherry_pick, "squash": git.squash}.get(origin, git.merge)
            if commit := copy(start, self.choose(self.original_commits[-3:])):
                if marker or origin == "child":
                    commit = git.add_line(commit, marker=marker)
                return commit, origin
        commit = git.add_line(git.add_line(start, marker=marker), is_shared=True)
        self.original_commits.append(commit)
        return commit, "new"

    def find_other_authors(self, story):
        """Return the agents that handed in part of the story's commit, on other stories only."""
        authors = self.model.find_authors(self.git.read_lines(story.attempt.commit))
        return [agent for agent in self.implementers if agent in authors - story.claimants]

    def report_commit(self, story):
        reviewer = self.choose(self.reviewers)
        assert self.call(reviewer, story, "report") is None
        story.shown_commits[reviewer] = story.attempt.commit

    def show_commit(self, agent, story):
        if self.is_chosen(0.5) and self.call(agent, story, "claim-review") is None:
            self.call(agent, story, "unclaim-review")
        else:
            agent.caller.get(story.api.path)
        story.shown_commits[agent] = story.attempt.commit

    def review_commit(self, story):
        authors = self.find_other_authors(story)
        if authors and self.is_chosen(0.8):
            self.reached[f"author_reviews_{story.attempt.origin}"] += 1
            if self.decide(self.choose(authors), story, "review-complete"):
                return
        if not any(not agent.is_revoked for agent in story.attempt.reviewers):
            self.decide(self.choose(self.reviewers), story, "review-complete")

    def decide(self, agent, story, verb):
        """Review or reject with no `commit_sha`. Return True if the server accepted the call."""
        if agent not in story.shown_commits:
            self.show_commit(agent, story)
        is_stale = story.shown_commits[agent] != story.attempt.commit
        if is_stale and agent in self.reviewers:
            verb = min(("review-complete", "reject"), key=lambda v: self.reached[f"stale_{v}"])
        code = self.call(agent, story, verb, {"reason": "No"})
        if agent in self.reviewers:
            self.reached[f"stale_{verb}"] += is_stale
            assert code == ("stale_commit" if is_stale else None)
        if code == "stale_commit" or verb == "reject":
            del story.shown_commits[agent]
        if code is None:
            assert not is_stale, "The agent was shown another commit"
            story.attempt.reviewers += [agent] if verb == "review-complete" else []
        return code is None

    def disturb_review(self, story):
        if story.attempt.reviewers and self.is_chosen(0.5):
            self.revoke_reviewer()
        elif self.is_chosen(0.15):
            self.reopen_story()
        else:
            for agent in self.reviewers:
                if agent not in story.shown_commits:
                    self.show_commit(agent, story)
            self.decide(self.choose(self.reviewers), story, "reject")

    def execute_runs(self, story):
        work(self.team)
        self.read_stories()
        for run in selectors.awaiting_operator(self.team.operator).filter(story=story.api.id):
            flag_ids = {flag["id"] for flag in run.flags}
            story.attempt.is_signed_off = True
            story.flag_ids |= flag_ids
            self.model.approved_flag_ids |= flag_ids
            sign_offs.approve(self.team.operator, run.id, version=run.version)
            print(f"  the operator approves {story.number}: {[f['kind'] for f in run.flags]}")

    def request_verdict(self, story):
        response = self.team.orchestrator.send("POST", f"{story.api.path}/verify")
        assert response.status_code in (200, 202, 422), response.content

    # Operators.

    def reopen_story(self):
        if story := self.choose(self.model.list_verified()):
            print(f"  the operator reopens {story.number}")
            self.model.record_reopening(story)
            releases.reopen(self.team.operator, story.api.id, reason="It is wrong")
            self.read_stories()
            for other in self.model.list_verified():
                if self.git.read_lines(other.attempt.commit) & story.attempt.change.added:
                    self.query_gate(other.attempt.commit, "built_on_reopened")

    def revoke_reviewer(self):
        reported = [story for story in self.model.stories if story.state == "reported_done"]
        reviewed = [a for story in reported for a in story.attempt.reviewers if a in self.reviewers]
        if not (agent := self.choose(reviewed)):
            return
        index = self.reviewers.index(agent)
        if self.is_chosen(0.25):
            print(f"  the operator rotates the key of {agent.name}")
            response = self.team.user.post(f"/api_keys/{agent.key_id}/rotate")
            agent.caller = Caller(response["new_key"]["raw_key"])
            agent.key_id = str(agent.caller.actor.key_id)
            assert all(
                story.api["reviewed_at"] for story in reported if agent in story.attempt.reviewers
            )
            self.reached["rotated_reviewer"] += 1
            return
        print(f"  the operator revokes the key of {agent.name}")
        self.team.user.delete(f"/api_keys/{agent.key_id}")
        agent.is_revoked = True
        self.reviewers[index] = self.create_agent("reviewer", index)
        self.reached["revoked_reviewer"] += 1
        for story in reported:
            if agent in story.attempt.reviewers:
                self.request_verdict(story)
                self.read_stories()
                self.execute_runs(story)

    # The target branch.

    def update_target(self, commit):
        print(f"  main is at {commit}")
        self.git.push_to_target(commit)
        self.model.target_lines |= self.git.read_lines(commit)
        self.poll_target()

    def poll_target(self):
        notice(self.plan)
        for story in self.model.list_verified():
            landing = self.team.user.get(f"{story.api.path}/landing")["data"]
            if landing and landing["landed_at"]:
                self.model.check_landing(story)
                self.reached["landed"] += 1

    def list_unmerged(self):
        target_lines = self.git.read_lines(self.git.head)
        return [s for s in self.model.list_verified() if s.attempt.change.added - target_lines]

    def land_story(self):
        if story := self.choose(self.list_unmerged()):
            merge = self.choose([self.git.merge, self.git.squash])
            if commit := merge(self.git.head, story.attempt.commit):
                self.landings.append((self.git.head, commit))
                self.update_target(commit)

    def revert_landing(self):
        if self.landings and (commit := self.git.revert(self.git.head, *self.landings.pop())):
            unmerged_count = len(self.list_unmerged())
            self.update_target(commit)
            self.reached["reverted_story"] += len(self.list_unmerged()) > unmerged_count

    def push_teammate_commit(self):
        self.update_target(self.git.add_line(self.git.head, is_shared=self.is_chosen(0.5)))

    def switch_branch(self):
        if story := self.choose(self.list_unmerged()):
            unreviewed = self.git.add_line(self.git.head)
            if commit := self.git.merge(unreviewed, story.attempt.commit):
                self.git.switch_branch(commit)
                self.poll_target()
                self.query_gate(commit, "switched_branch")

    # The gate.

    def query_gate(self, commit, situation, *, must_pass=False):
        unreviewed = self.model.find_unreviewed_lines(commit)
        response = query_gate(self.plan, commit)
        print(f"  the gate at {commit} ({situation}): {response['verified']}, {response['reason']}")
        if response["verified"]:
            assert not unreviewed, "The gate passed lines that no review covers"
            verified_numbers = {story.number for story in self.model.list_verified()}
            assert {story["number"] for story in response["stories"]} <= verified_numbers
        assert response["verified"] or not must_pass, "The gate refused a clean merge"
        self.reached[f"gate_{situation}"] += bool(unreviewed or must_pass)

    def query_merged_commit(self):
        git, unmerged = self.git, self.list_unmerged()
        stories = self.random.sample(unmerged, min(len(unmerged), self.choose([1, 2, 2])))
        merge, commit = self.choose([git.merge, git.squash]), git.head
        for story in stories:
            commit = commit and merge(commit, story.attempt.commit)
        if stories and commit:
            # The gate must pass stories that start from the target branch and share no file.
            attempts = [story.attempt for story in stories]
            must_pass = all(
                attempt.origin == "new"
                and git.list_merge_bases(attempt.commit) == [attempt.base]
                and not attempt.change.added & self.model.target_lines
                and (story.marker is None or git.has_file(commit, story.marker))
                for story, attempt in zip(stories, attempts, strict=True)
            )
            self.query_gate(commit, f"merge_of_{len(stories)}", must_pass=must_pass)

    def query_altered_commit(self):
        if not (story := self.choose(self.list_unmerged())):
            return
        git, commit, added = self.git, story.attempt.commit, sorted(story.attempt.change.added)
        alteration = min(ALTERATIONS, key=lambda name: self.reached[f"gate_{name}"])
        shared_lines = [line for line in added if line.path == SHARED_FILE]
        if alteration == "moved_line" and shared_lines:
            commit = git.copy_tree(git.move_line(commit, shared_lines[0]), story.attempt.base)
        elif alteration == "changed_mode":
            commit = git.make_executable(commit, added[0].path)
        elif alteration == "dropped_target_change":
            self.push_teammate_commit()
            commit = git.copy_tree(commit, commit, git.head)
        else:
            alteration, commit = "added_line", git.add_line(commit)
        self.query_gate(commit, alteration)
