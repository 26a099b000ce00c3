"""Whoever handed in a commit may not review it on any story."""

import pytest

from stories import submissions
from tests.mcp_server.clients import Http
from tests.repos import CODE_BINDING


@pytest.fixture
def other(team):
    return team.key("agent")


@pytest.fixture
def commits(plan):
    return plan.repo.fix(), plan.repo.commit({"tax.py": "RATE = 2\n"}, branch="fix")


@pytest.fixture
def rejected(team, plan, commits):
    """A story on which `team.agent` handed in both commits."""
    story = plan.story(None)
    story.report(commits[1])
    story.step(team.reviewer, "reject", {"reason": "No"})
    return story


def build_on(repo, commit):
    repo.git("branch", "next", commit)
    return repo.commit({"notes.txt": "More\n"}, branch="next")


def cherry_pick(repo, commit):
    repo.commit({"notes.txt": "More\n"}, branch="copy")
    repo.git("switch", "--quiet", "copy")
    repo.git("cherry-pick", commit)
    copy = repo.git("rev-parse", "HEAD")
    repo.git("switch", "--quiet", "main")
    return copy


def squash(repo, commit):
    repo.commit({"notes.txt": "More\n"}, branch="copy")
    repo.git("switch", "--quiet", "copy")
    repo.git("merge", "--quiet", "--squash", commit)
    return repo.commit({}, branch="copy")


@pytest.mark.parametrize(
    ("index", "derive"), [(1, None), (0, None), (1, build_on), (0, cherry_pick), (1, squash)]
)
def test_the_first_submitter_is_refused(team, plan, commits, rejected, other, index, derive):
    story = plan.story(None)
    story.hand_in(derive(plan.repo, commits[index]) if derive else commits[index], other)

    assert story.refused(team.agent, "report") == (409, "self_report_blocked")
    story.step(team.reviewer, "report")
    assert story.refused(team.agent, "review-complete") == (409, "self_review_blocked")
    story.step(team.reviewer, "review-complete")


def test_a_copy_is_recognized_among_other_context_lines(team, plan, other):
    plan.repo.commit({"tax.py": "a\nb\nc\n"})
    plan.story(None).hand_in(plan.repo.commit({"tax.py": "a\nb\nc\nd\n"}, branch="fix"))
    plan.repo.commit({"tax.py": "first\nb\nc\n"})
    story = plan.story(None)
    story.hand_in(cherry_pick(plan.repo, "fix"), other)

    assert story.refused(team.agent, "report") == (409, "self_report_blocked")


def test_the_record_covers_the_lineage_and_outlasts_the_story(team, plan, commits, other):
    first, story = plan.story(None), plan.story(None)
    dispatch = team.orchestrator.dispatch("agent")
    first.hand_in(commits[1], dispatch)
    first.step(dispatch, "unclaim")
    team.user.delete(first.path)
    story.report(commits[0], other)

    assert story.refused(team.orchestrator, "review-complete") == (409, "self_review_blocked")
    assert "story" not in Http(team.orchestrator, "?tools=stories").call("next_review")


def test_a_head_that_report_pins_is_covered(team, plan, commits, rejected, other):
    story = plan.story(None)
    story.hand_in(agent=other)
    plan.repo.git("merge", "--quiet", commits[1])

    assert story.refused(team.agent, "report") == (409, "self_report_blocked")


def test_an_unreadable_range_must_be_read_before_the_review(team, plan, rejected, other):
    story, commit = plan.story(CODE_BINDING), build_on(plan.repo, "fix")
    story.start(other)
    moved = plan.repo.path.rename(plan.repo.path.with_name("moved"))
    story.step(other, "request-review", {"commit_sha": commit})
    story.step(team.reviewer, "report")

    assert story.refused(team.agent, "review-complete") == (409, "repository_unreachable")
    moved.rename(plan.repo.path)
    assert story.refused(team.agent, "review-complete") == (409, "self_review_blocked")


def test_verified_work_beneath_a_commit_disqualifies_nobody(team, plan, commits, other):
    first = plan.story(None)
    first.finish(commits[1])
    story = plan.story(None, needs=[first])
    story.hand_in(build_on(plan.repo, commits[1]), other)

    story.step(team.agent, "report")
    story.step(team.agent, "review-complete")


def test_too_many_commits_are_refused(team, plan, commits, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_COMMITS", 1)
    story = plan.story(None)
    story.start()

    refusal = story.refused(team.agent, "request-review", {"commit_sha": commits[1]})
    assert refusal == (422, "too_many_commits")
