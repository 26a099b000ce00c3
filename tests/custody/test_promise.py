"""Random calls by random identities at every door. Whatever gets verified must have earned it."""

import uuid
from collections import Counter
from contextlib import suppress

from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from loopsite.ledger import self_check
from loopsite.refusals import Refusal
from stories.inputs.plans import StoryChanges
from stories.models import Story
from stories.services import leases, planning, releases
from stories.verification import selectors, sign_offs, upkeep
from tests.cast import Team
from tests.custody.promise import History, Identity
from tests.custody.random_project import ALTERATIONS, RandomProject
from tests.host.sites import in_sqlite_pass
from tests.ledger import steps
from tests.plans import Plan, work
from tests.repos import CODE_BINDING

NAMES = ("user", "lead", "agent", "peer", "twin", "reviewer", "child", "sibling", "nested")
NUMBERS = ("1.1", "1.2", "1.3")
BOUND = {"description": "It adds up", "verification_criterion": CODE_BINDING}
MANUAL = {"description": "It looks right"}
VERBS = (
    *("contract", "claim", "start", "check", "request-review", "report", "review-complete"),
    *("verify", "reject", "unclaim", "force-unclaim", "renew-claim", "recover-cap", "escalate"),
    "backfill",
)
NEXT_VERB = {"pending": "contract", "contracted": "claim", "assigned": "start"}

# Together, these seeds reach every one of REQUIRED_SITUATIONS.
HISTORY_SEEDS = (0, 2)
HISTORY_MOVE_COUNT = 50
REQUIRED_SITUATIONS = {
    *("verified", "landed", "reverted_story", "revoked_reviewer", "rotated_reviewer"),
    *("stale_review-complete", "stale_reject"),
    *("author_reviews_child", "author_reviews_cherry_pick", "author_reviews_squash"),
    *("gate_merge_of_1", "gate_merge_of_2", "gate_built_on_reopened", "gate_switched_branch"),
    *(f"gate_{alteration}" for alteration in ALTERATIONS),
}

names = st.sampled_from(NAMES)
orders = st.permutations(NAMES)
numbers = st.sampled_from(NUMBERS)
counts = st.sampled_from([7, 6, 5, 4, 2, 0])
criteria = st.sampled_from([[BOUND], [MANUAL], [BOUND, MANUAL], []])
commits = st.sampled_from(["good", "bad", None])


def cast(team):
    """Keys that are related in each way that matters, with what the test knows of them."""
    lead, agent = team.orchestrator, team.agent
    rows = [
        (team.user, "user", "user", "", "user"),
        (lead, "lead", "orchestrator", "lead", "lead"),
        (agent, "agent", "agent", "agent", "agent"),
        (team.key("agent"), "peer", "agent", "peer", "peer"),
        (
            team.key("orchestrator", agent_id=str(agent.actor.agent_id)),
            "twin",
            "orchestrator",
            "agent",
            "twin",
        ),
        (team.reviewer, "reviewer", "reviewer", "reviewer", "reviewer"),
        (lead.dispatch("agent"), "child", "agent", "child", "lead"),
        (lead.dispatch("reviewer"), "sibling", "reviewer", "sibling", "lead"),
        (
            lead.dispatch("orchestrator").dispatch("orchestrator"),
            "nested",
            "orchestrator",
            "nested",
            "lead",
        ),
    ]
    return {known[0]: (caller, Identity(*known)) for caller, *known in rows}


class Doors(RuleBasedStateMachine):
    def __init__(self, repo, commits, seen):
        super().__init__()
        self.team, self.commits, self.seen = Team(), commits, seen
        self.cast, self.plan = cast(self.team), Plan(self.team, repo)
        self.by_key = {str(caller.actor.key_id): who for caller, who in self.cast.values()}
        self.histories, self.position = {}, 0
        self.plan.story(CODE_BINDING)
        self.plan.story(None)
        self.plan.story(CODE_BINDING).step(self.team.orchestrator, "backfill", {"reason": "Done"})

    def call(self, name, method, path, body=None):
        response = self.cast[name][0].send(method, path, body)
        assert response.status_code < 500 or b"tenant_halted" in response.content, response.content
        return response.status_code < 300

    def story(self, number):
        return Story.objects.filter(project=self.plan.id, number=number).first()

    def body(self, story, commit=None):
        """Enough for any step, so that a refusal is for a reason that matters."""
        echo = {"story_title": story.title, "ac_count": len(story.acceptance_criteria)}
        return echo | {
            "story_id": str(story.id),
            "reason": "So",
            "commit_sha": self.commits.get(commit),
        }

    @initialize(order=orders, counts=st.tuples(counts, counts), commit=commits)
    def get_under_way(self, order, counts, commit):
        for number, count in zip(NUMBERS[:2], counts, strict=True):
            self.next_steps_by_whoever_is_let(order, number, count, commit)

    @rule(name=names, number=numbers, verb=st.sampled_from(VERBS), commit=commits)
    def any_step(self, name, number, verb, commit):
        if story := self.story(number):
            self.call(name, "POST", f"/stories/{story.id}/{verb}", self.body(story, commit))

    @rule(order=orders, number=numbers, count=counts, commit=commits)
    def next_steps_by_whoever_is_let(self, order, number, count, commit):
        """Chance alone would seldom get a story as far as the steps that matter most."""
        for _ in range(count):
            if (story := self.story(number)) is None:
                return
            verb = next_verb(story)
            body = self.body(story, commit if verb == "request-review" else None)
            any(self.call(name, "POST", f"/stories/{story.id}/{verb}", body) for name in order)

    @rule(name=names, verb=st.sampled_from(["claim", "verify", "reject", "mark-complete"]))
    def bulk(self, name, verb):
        items = [self.body(story) for story in Story.objects.filter(project=self.plan.id)]
        body = {"stories": items, "story_ids": [item["story_id"] for item in items]}
        self.call(name, "POST", f"/stories/bulk/{verb}", body)

    @rule(name=names)
    def verify_all(self, name):
        self.call(name, "POST", f"/epics/{self.plan.epic_id}/verify-all")

    @rule(name=names, number=numbers, criteria=criteria, as_done=st.booleans())
    def import_(self, name, number, criteria, as_done):
        story = {"number": number, "title": "Imported", "acceptance_criteria": criteria}
        done = {"initial_agent_status": "reported_done", "initial_verified_status": "verified"}
        epic = {"number": 1, "title": "Epic", "stories": [story | done if as_done else story]}
        self.call(name, "POST", f"/projects/{self.plan.id}/import?merge=true", {"epics": [epic]})

    @rule(name=names, number=numbers, criteria=criteria)
    def edit(self, name, number, criteria):
        if story := self.story(number):
            body = {
                "acceptance_criteria": criteria,
                "state": "verified",
                "verified_status": "verified",
            }
            self.call(name, "PATCH", f"/stories/{story.id}", body)

    @rule(name=names, number=numbers)
    def delete(self, name, number):
        if story := self.story(number):
            self.call(name, "DELETE", f"/stories/{story.id}")

    @rule(approves=st.sampled_from([True, True, False, None]))
    def worker_runs_and_operator_decides(self, approves):
        work(self.team)
        for run in selectors.awaiting_operator(self.team.operator):
            if approves:
                sign_offs.approve(self.team.operator, run.id, version=run.version)
            elif approves is False:
                sign_offs.refuse(self.team.operator, run.id, version=run.version, reason="No")

    @rule(number=numbers, act=st.sampled_from(["unpark", "reopen", "edit"]), criteria=criteria)
    def operator_steps_in(self, number, act, criteria):
        operator, story = self.team.operator, self.story(number)
        with suppress(Refusal):
            if story and act == "unpark":
                releases.unpark(operator, story.id)
            elif story and act == "reopen":
                releases.reopen(operator, story.id, reason="Again")
            elif story:
                planning.update_story(
                    operator, story.id, StoryChanges(acceptance_criteria=criteria)
                )

    @rule()
    def leases_lapse(self):
        Story.objects.filter(project=self.plan.id).exclude(lease_expires_at=None).update(
            lease_expires_at=timezone.now()
        )
        leases.lapse_expired()

    @rule()
    def work_goes_on_through_a_halt(self):
        steps.halt(self.team)
        self.worker_runs_and_operator_decides(approves=True)
        assert "verified" not in self.read_log()
        steps.clear_halt(self.team)
        upkeep.sweep()

    @invariant()
    def the_promise_holds(self):
        self.read_log()
        verified = Story.objects.filter(project=self.plan.id, state="verified")
        earned = {story_id for story_id, past in self.histories.items() if past.is_verified}
        assert {str(story.id) for story in verified} == earned

    def read_log(self):
        """Returns the actions since it was last read."""
        entries = self.team.user.get(f"/audit/entries?start={self.position}&limit=1000")["data"]
        self.position += len(entries)
        for entry in (entry for entry in entries if entry["entity_type"] == "story"):
            if entry["action"] == "created":
                past = History(entry["new_state"]["acceptance_criteria"])
                self.histories[entry["entity_id"]] = past
            who = self.by_key.get(entry["actor_id"])
            self.histories[entry["entity_id"]].add(entry, who, self.passes)
            self.seen[entry["action"]] += 1
        return [entry["action"] for entry in entries]

    def passes(self, binding, commit):
        return commit == self.commits["good"]

    def teardown(self):
        self.worker_runs_and_operator_decides(approves=True)
        self.the_promise_holds()
        assert self_check.check_whole_log(uuid.UUID(self.team.id)) >= self.position


def next_verb(story):
    if story.state == "implementing":
        return "report" if story.review_requested_at else "request-review"
    return NEXT_VERB.get(story.state, "verify" if story.reviewed_at else "review-complete")


def test_no_sequence_of_calls_verifies_a_story_that_has_not_earned_it(database, repo):
    commits = {"good": repo.fix(), "bad": repo.commit({"cart.py": "# sum(prices)\n"}, branch="bad")}
    seen = Counter()

    run_state_machine_as_test(
        lambda: Doors(repo, commits, seen),
        settings=settings(max_examples=25, stateful_step_count=30),
    )

    # Otherwise it has held only because nothing happened.
    assert seen.keys() >= {"verified", "rejected", "self_review_blocked", "signed_off"}


@in_sqlite_pass
def test_no_history_verifies_or_gates_content_that_was_not_reviewed(database, tmp_path):
    reached = Counter()
    for seed in HISTORY_SEEDS:
        print(f"Seed {seed}")
        project = RandomProject(tmp_path / str(seed), seed)
        for _ in range(HISTORY_MOVE_COUNT):
            project.make_move()
        reached += project.reached

    print(reached)
    assert REQUIRED_SITUATIONS - reached.keys() == set()
