"""Stories with no bindings: the suite runs on any commit, and no unread commit is attested."""

import base64
import json

from stories.models import Project
from stories.verification import selectors
from stories.verification.models import Run
from tests.night.steps import commit_on, query_gate, run_of
from tests.plans import Plan, work
from tests.repos import FIXED, TESTS

UNKNOWN_COMMIT = "a" * 40


def test_a_regression_fails_a_manual_story(plan, repo):
    repo.commit({"cart.py": FIXED, "test_cart.py": TESTS})
    commit = commit_on(repo, "main", "work", {"cart.py": "def total(prices):\n    return 0\n"})

    run = run_of(plan.story(None), commit)

    assert (run["status"], [flag["kind"] for flag in run["flags"]]) == ("fail", ["regression"])
    assert not query_gate(plan, commit)["verified"]


def test_the_diff_of_a_manual_story_omits_teammates_commits(plan, team, repo):
    story = plan.story(None)
    story.start()
    head = repo.commit({"teammate.py": "theirs = 1\n"})
    story.step(team.agent, "request-review", {"commit_sha": commit_on(repo, "main", "work")})
    story.step(team.reviewer, "report")

    work(team)

    run = Run.objects.get(id=story.run["id"])
    assert (run.status, run.base) == ("needs_review", head)
    assert "work.py" in selectors.diff_of(run)
    assert "teammate.py" not in selectors.diff_of(run)


def test_a_story_claimed_before_the_repository_was_attached_is_compared_with_it(team, repo):
    plan = Plan(team)
    story = plan.story(None)
    story.start()
    team.user.patch(f"/projects/{plan.id}", {"repo_url": str(repo.path)})
    story.step(team.agent, "request-review", {"commit_sha": repo.fix()})
    story.step(team.reviewer, "report")

    work(team)

    assert (story.run["status"], story.run["base"]) == ("needs_review", repo.first)


def test_with_no_repository_a_named_commit_is_accepted_and_not_attested(team, repo):
    plan = Plan(team)
    story, named = plan.story(None), {"commit_sha": UNKNOWN_COMMIT}
    story.hand_in(UNKNOWN_COMMIT)
    story.step(team.reviewer, "report", named)
    story.step(team.reviewer, "review-complete", named)
    story.step(team.orchestrator, "verify", named)

    story.approve()

    assert (story["state"], story["commit_sha"]) == ("verified", None)
    statement = base64.b64decode(team.user.get(f"{story.path}/receipt")["payload"])
    assert "gitCommit" not in json.loads(statement)["subject"][0]["digest"]
    assert UNKNOWN_COMMIT.encode() not in statement
    assert not query_gate(plan, UNKNOWN_COMMIT)["verified"]


def test_a_commit_that_an_earlier_release_pinned_with_no_repository_is_not_attested(team, repo):
    plan = Plan(team)
    story = plan.story(None)
    story.hand_in()
    Project.objects.get(id=plan.id).stories.update(commit_sha=(commit := repo.fix()))
    story.step(team.reviewer, "report")
    story.step(team.reviewer, "review-complete")
    story.step(team.orchestrator, "verify")
    story.approve()

    statement = base64.b64decode(team.user.get(f"{story.path}/receipt")["payload"])
    assert "gitCommit" not in json.loads(statement)["subject"][0]["digest"]
    team.user.patch(f"/projects/{plan.id}", {"repo_url": str(repo.path)})
    assert not query_gate(plan, commit)["verified"]
