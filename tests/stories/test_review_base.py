"""A review may precede the run, so the diff has the same base before and after it."""

from stories.services import releases
from tests.mcp_server.clients import Http
from tests.night.steps import commit_on, marker, query_gate, verified
from tests.plans import work


def read_diff(team, story):
    client = Http(team.reviewer, "?tools=stories")
    return client.call("next_review", story_id=story.id, wait_seconds=0)["diff"]


def commit_deletion(repo, start, path):
    """Commit story b's file on top of `start`, and delete `path`."""
    repo.git("switch", "--quiet", "--create", "b", start)
    repo.git("rm", "--quiet", path)
    return repo.commit({"b.py": "b = True\n"}, branch="b")


def test_the_diff_shows_that_a_commit_undoes_a_teammates_change(plan, team, repo):
    story = plan.story(marker("b"))
    story.start()
    repo.commit({"security_fix.py": "fixed = True\n"})
    commit = commit_deletion(repo, "main", "security_fix.py")
    story.step(team.agent, "request-review", {"commit_sha": commit})

    diff = read_diff(team, story)

    assert "-fixed = True" in diff
    work(team)
    assert read_diff(team, story) == diff


def test_the_diff_shows_that_a_commit_undoes_a_verified_story(plan, team, repo):
    _, a = verified(plan, "a")
    story = plan.story(marker("b"))
    story.hand_in(commit_deletion(repo, a, "a.py"))

    assert "-a = True" in read_diff(team, story)


def test_a_story_that_is_reopened_before_the_run_is_not_covered_by_the_review(plan, team, repo):
    first, a = verified(plan, "a")
    story = plan.story(marker("b"), needs=[first])
    story.review(b := commit_on(repo, a, "b"))
    story.step(team.orchestrator, "verify")

    releases.reopen(team.operator, first.id, reason="It is wrong")
    work(team)

    assert (story["state"], story.run["base"]) == ("verified", a)
    assert query_gate(plan, b)["uncovered_files"] == ["a.py"]


def test_a_story_that_is_verified_before_the_run_stays_in_the_diff(plan, team, repo):
    first, story = plan.story(None), plan.story(marker("b"))
    first.review(a := commit_on(repo, "main", "a"))
    first.approve()
    story.review(commit_deletion(repo, a, "a.py"))

    first.step(team.orchestrator, "verify")
    work(team)

    assert (first["state"], story.run["base"]) == ("verified", repo.first)
