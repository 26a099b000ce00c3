"""A story that landed, and was then reverted on the target branch."""

import pytest

from stories.landing import selectors, services, watching
from stories.landing.models import Watch
from tests.night.steps import (
    commit_on,
    landing,
    marker,
    notice,
    query_gate,
    run_of,
    squash,
    verified,
)


def revert_commit(repo, commit):
    repo.git("revert", "--no-edit", commit)
    return repo.git("rev-parse", "HEAD")


def get_flag_kinds(run):
    return [flag["kind"] for flag in run["flags"]]


@pytest.fixture
def landed(plan, repo):
    """A story that adds two files, and its commit, which is the head of the target branch."""
    story, commit = verified(plan, "a", files={"a.py": "a = True\n", "notes.txt": "Notes\n"})
    repo.git("merge", "--quiet", commit)
    notice(plan)
    assert landing(story)["landed_at"]
    return story, commit


def test_a_revert_fails_the_landing_until_the_change_is_restored(plan, team, repo, landed):
    story, commit = landed
    team.user.patch(f"/projects/{plan.id}", {"unblock_on": "landed"})
    dependent = plan.story(marker("b"), needs=[story])

    revert = revert_commit(repo, commit)
    notice(plan)

    failed = landing(story)
    assert (failed["commit_sha"], failed["status"], failed["landed_at"]) == (revert, "fail", None)
    assert "reverted" in failed["reason"]
    assert plan.ready() == []

    restored = revert_commit(repo, revert)
    notice(plan)

    assert landing(story)["status"] == "pass"
    assert plan.ready() == [dependent.id]
    assert query_gate(plan, restored)["verified"]


@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_dependent_is_not_verified_without_it(plan, repo, landed, is_noticed):
    story, commit = landed
    revert_commit(repo, commit)
    if is_noticed:
        notice(plan)
    dependent = plan.story(marker("b"), needs=[story])

    run = run_of(dependent, commit_on(repo, "main", "b"))

    assert (run["status"], get_flag_kinds(run)) == ("fail", ["lacks_prerequisite"])
    assert f"It was reverted. Restore the change {repo.first}..{commit}" in str(run["flags"])
    restoring = commit_on(repo, "main", "b", {"a.py": "a = True\n", "b.py": "b = True\n"})
    assert run_of(dependent, restoring)["status"] == "pass"


def test_an_accepted_revert_stops_nothing(plan, team, repo, landed):
    story, commit = landed
    revert_commit(repo, commit)
    notice(plan)
    [failed] = selectors.no_longer_holding(team.operator)

    services.accept(team.operator, failed.id)

    verified(plan, "b", needs=[story])


@pytest.mark.parametrize(("path", "status"), [("a.py", "fail"), ("notes.txt", "pass")])
def test_after_a_partial_revert_the_criteria_decide(plan, repo, landed, path, status):
    repo.git("rm", "--quiet", path)
    head = repo.commit({})

    notice(plan)

    result = landing(landed[0])
    assert (result["commit_sha"], result["status"]) == (head, status)
    assert bool(result["landed_at"]) is (status == "pass")


def test_a_rewrite_or_a_rename_is_not_a_revert(plan, repo, landed):
    story, commit = landed
    repo.git("mv", "notes.txt", "renamed.txt")
    repo.commit({"a.py": "a = 2\n"})

    notice(plan)

    assert (landing(story)["commit_sha"], landing(story)["status"]) == (commit, "pass")
    verified(plan, "b", needs=[story])


def test_a_later_verified_story_may_remove_the_change(plan, repo, landed):
    story, _ = landed
    repo.git("switch", "--quiet", "--create", "b")
    repo.git("rm", "--quiet", "a.py", "notes.txt")
    removal = repo.commit({"b.py": "b = True\n"}, branch="b")
    plan.story(marker("b"), needs=[story]).finish(removal)
    squash(repo, removal)

    notice(plan)

    assert landing(story)["status"] == "pass"
    verified(plan, "c", needs=[story])


def test_a_reset_of_the_target_branch_is_a_revert(plan, repo, landed):
    story, commit = landed
    for head, status in ((repo.first, "fail"), (commit, "pass")):
        repo.git("reset", "--quiet", "--hard", head)
        notice(plan)
        assert landing(story)["status"] == status


@pytest.mark.parametrize("how", ["revert", "merge_without_the_change"])
def test_a_manual_story_that_is_dropped_before_the_first_poll_has_not_landed(plan, repo, how):
    story = plan.story(None)
    story.finish(commit := commit_on(repo, "main", "a"))
    if how == "revert":
        repo.git("merge", "--quiet", commit)
        revert_commit(repo, commit)
    else:
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", "--strategy=ours", commit)

    notice(plan)
    repo.commit({"teammate.py": ""})
    notice(plan)

    assert (landing(story)["status"], landing(story)["landed_at"]) == ("fail", None)


def test_a_project_is_still_polled_after_its_last_story_landed(plan, landed):
    watch = Watch.objects.filter(project=plan.id)
    watch.update(due_at=(past := watch.get().due_at - watching.LEASE))

    watching.announce()

    assert watch.get().due_at > past
