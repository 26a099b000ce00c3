"""The gate passes a commit only if its tree is the target branch plus verified changes."""

import subprocess
from contextlib import suppress

import pytest

from stories.landing.models import Recheck
from stories.services import releases
from stories.verification.models import Run
from tests.night.steps import commit_on, marker, query_gate, squash, verified
from tests.plans import Plan
from tests.repos import Repo

LINES = "".join(f"line_{number} = 0\n" for number in range(20))


def get_numbers(response):
    return [story["number"] for story in response["stories"]]


def merge_commits(repo, start, *commits):
    repo.git("switch", "--quiet", "--force-create", "merged", start)
    for commit in commits:
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", commit)
    repo.git("switch", "--quiet", "main")
    return repo.git("rev-parse", "merged")


def copy_tree(repo, source, *parents):
    """Create a commit with the tree of `source` and the given `parents`."""
    options = [option for parent in parents for option in ("-p", parent)]
    return repo.git("commit-tree", f"{source}^{{tree}}", "-m", "Copy", *options)


def replace_entry(repo, commit, mode, path, object_id):
    """Create a child of `commit` in which one tree entry is added or replaced."""
    repo.git("read-tree", commit)
    repo.git("update-index", "--add", "--cacheinfo", f"{mode},{object_id},{path}")
    tree = repo.git("write-tree")
    repo.git("read-tree", "main")
    return copy_tree(repo, tree, commit)


def test_the_same_line_at_another_position_is_refused(plan, repo):
    repo.commit({"a.py": "def delete(user):\n    remove()\n    return\n"})
    check = "    a = True; assert user.is_admin\n"
    verified(plan, "a", files={"a.py": f"def delete(user):\n{check}    remove()\n    return\n"})
    moved = {"a.py": f"def delete(user):\n    remove()\n    return\n{check}"}

    response = query_gate(plan, commit_on(repo, "main", "sibling", moved))

    assert (response["verified"], response["uncovered_files"]) == (False, ["a.py"])
    assert response["reason"].endswith("No review covers a.py.")


def test_stories_that_merge_cleanly_pass_together_in_one_run(plan, team, repo):
    repo.commit({"shared.py": LINES})
    commits = [
        verified(plan, name, files={f"{name}.py": f"{name} = True\n", "shared.py": shared})[1]
        for name, shared in (("a", f"first = 1\n{LINES}"), ("b", f"{LINES}last = 1\n"))
    ]
    verified(plan, "unrelated")
    head = repo.commit({"teammate.py": ""})
    merged = merge_commits(repo, "main", *commits)

    assert get_numbers(query_gate(plan, merged)) == ["1.1", "1.2"]
    [run] = Recheck.objects.filter(tenant=team.id)
    assert [result["ac_id"] for result in run.results] == ["1.1 AC-1", "1.2 AC-1"]
    assert get_numbers(query_gate(plan, copy_tree(repo, merged, head))) == ["1.1", "1.2"]


def test_a_merge_is_refused_if_one_story_breaks_the_criteria_of_another(plan, repo):
    first = plan.story({"type": "command", "run": "test -f a.py && ! test -f b.py"})
    first.finish(a := commit_on(repo, "main", "a"))
    _, b = verified(plan, "b")

    response = query_gate(plan, merge_commits(repo, a, b))

    assert not response["verified"]
    assert response["reason"].startswith("The run of this commit failed. 1.1 AC-1")


def test_changes_added_to_a_merge_or_a_verified_commit_are_refused(plan, repo):
    (_, a), (_, b) = verified(plan, "a"), verified(plan, "b")
    merged = merge_commits(repo, a, b)
    blob = repo.git("rev-parse", f"{a}:a.py")
    hidden_submodule = {".gitmodules": '[submodule "s"]\npath = lib\nurl = ./x\nignore = all\n'}
    repo.commit(hidden_submodule)
    repo.git("branch", "master")
    entries = [
        ("100644", "extra.py", blob),
        ("100755", "a.py", blob),
        ("120000", "a.py", blob),
        ("160000", "lib", a),
        ("100644", ".gitattributes", blob),
        ("100644", "__pycache__/a.pyc", blob),
    ]
    for mode, path, object_id in entries:
        altered = copy_tree(repo, replace_entry(repo, merged, mode, path, object_id), a, b)
        response = query_gate(plan, altered)
        assert (response["verified"], response["uncovered_files"]) == (False, [path])

    repo.git("switch", "--quiet", "--create", "renamed", a)
    repo.git("mv", "a.py", "other.py")
    response = query_gate(plan, repo.commit({}, branch="renamed"))
    assert (response["verified"], "other.py" in response["uncovered_files"]) == (False, True)


def test_a_change_follows_a_rename_on_the_target_branch(plan, repo):
    repo.commit({"old.py": LINES})
    _, a = verified(plan, "a", files={"a.py": "a = True\n", "old.py": f"{LINES}last = 1\n"})
    repo.git("mv", "old.py", "new.py")
    repo.commit({})

    assert query_gate(plan, merge_commits(repo, "main", a))["verified"]


def test_a_merge_driver_cannot_resolve_a_conflict(plan, repo):
    repo.commit({".gitattributes": "* merge=union\n", "shared.py": "value = 0\n"})
    repo.git("branch", "master")
    commits = [
        verified(plan, name, files={f"{name}.py": f"{name} = True\n", "shared.py": name})[1]
        for name in "ab"
    ]

    assert not query_gate(plan, merge_commits(repo, *commits))["verified"]


def test_a_merge_that_drops_the_target_branchs_changes_is_refused(plan, repo):
    _, a = verified(plan, "a")
    head = repo.commit({"security_fix.py": "fixed = True\n"})

    response = query_gate(plan, copy_tree(repo, a, a, head))

    assert (response["verified"], response["uncovered_files"]) == (False, ["security_fix.py"])


def test_with_two_merge_bases_neither_can_be_dropped(plan, repo):
    left, right = commit_on(repo, "main", "left"), commit_on(repo, "main", "right")
    _, a = verified(plan, "a")
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", left, right)

    for kept in (left, right):
        dropping = copy_tree(repo, merge_commits(repo, kept, a), left, right, a)
        assert not query_gate(plan, dropping)["verified"]
    assert query_gate(plan, merge_commits(repo, left, right, a))["verified"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_verified_conflict_resolution_passes(plan, repo, order):
    stories, commits = zip(
        *(
            verified(plan, name, files={f"{name}.py": f"{name} = True\n", "shared.py": name})
            for name in "ab"
        ),
        strict=True,
    )
    ours, theirs = commits[::order]
    repo.git("switch", "--quiet", "--create", "c", ours)
    with suppress(subprocess.CalledProcessError):
        repo.git("merge", "--quiet", theirs)
    (repo.path / "shared.py").write_text("a, b")
    repo.git("commit", "--quiet", "--all", "--no-edit")
    resolved = repo.commit({"c.py": "c = True\n"}, branch="c")
    assert not query_gate(plan, resolved)["verified"]

    plan.story(marker("c"), needs=stories).finish(resolved)

    assert query_gate(plan, resolved)["verified"]


def test_a_squashed_stack_passes_although_a_later_story_overwrote_an_earlier_one(plan, repo):
    first, a = verified(plan, "a")
    _, b = verified(plan, "b", a, files={"a.py": "a = 2\n", "b.py": "b = True\n"}, needs=[first])
    repo.commit({"teammate.py": ""})

    assert get_numbers(query_gate(plan, squash(repo, b))) == ["1.1", "1.2"]


def test_reopening_a_story_refuses_the_commits_built_on_it(plan, team, repo):
    first, a = verified(plan, "a")
    _, b = verified(plan, "b", a, needs=[first])
    repo.commit({"teammate.py": ""})
    merged = merge_commits(repo, "main", b)
    assert query_gate(plan, b)["verified"]
    assert query_gate(plan, merged)["verified"]

    releases.reopen(team.operator, first.id, reason="It is wrong")

    for commit in (b, merged):
        response = query_gate(plan, commit)
        assert (response["verified"], response["uncovered_files"]) == (False, ["a.py"])


def test_a_prerequisite_that_is_verified_again_is_applied_first(plan, team, repo):
    first, a = verified(plan, "a")
    _, b = verified(plan, "b", a, files={"a.py": "a = 2\n", "b.py": "b = True\n"}, needs=[first])
    releases.reopen(team.operator, first.id, reason="Check it again")

    first.finish(a)

    assert get_numbers(query_gate(plan, b)) == ["1.1", "1.2"]


def test_a_base_that_was_removed_from_the_target_branch_is_not_covered(plan, repo):
    repo.commit({"leaked.py": "secret = 1\n"})
    _, a = verified(plan, "a")

    repo.git("reset", "--quiet", "--hard", repo.first)

    assert query_gate(plan, a)["uncovered_files"] == ["leaked.py"]


def test_an_unreviewed_commit_on_the_target_branch_is_refused(plan, repo):
    _, a = verified(plan, "a")
    repo.git("merge", "--quiet", a)
    unreviewed = repo.commit({"extra.py": ""})

    assert query_gate(plan, a)["verified"]
    assert query_gate(plan, unreviewed)["uncovered_files"] == ["extra.py"]


def test_another_projects_story_covers_nothing(plan, team, repo):
    _, a = verified(Plan(team, repo), "a")
    _, b = verified(plan, "b")

    assert query_gate(plan, merge_commits(repo, a, b))["uncovered_files"] == ["a.py"]


def test_a_backfill_counts_only_while_its_commit_is_on_the_target_branch(plan, team, repo):
    head = repo.commit({"extra.py": ""})
    story = plan.story(None)
    story.step(team.orchestrator, "backfill", {"reason": "Done"})
    story.approve()
    assert query_gate(plan, head)["stories"][0]["backfilled"]

    repo.git("reset", "--quiet", "--hard", repo.first)

    assert not query_gate(plan, head)["verified"]


def test_a_result_is_not_reused_after_the_runners_change(plan, team, repo):
    _, a = verified(plan, "a")
    repo.commit({"teammate.py": ""})
    merged = merge_commits(repo, "main", a)
    assert query_gate(plan, merged)["verified"]

    team.user.patch(f"/projects/{plan.id}", {"runners": [{"type": "pytest", "args": ["-x"]}]})

    assert not team.agent.get(f"/projects/{plan.id}/commits/{merged}")["data"]["verified"]


def test_a_story_that_an_earlier_release_verified_with_no_run_is_run_first(plan, team, repo):
    story, commit = verified(plan, "a")
    Run.objects.filter(story=story.id).update(sandbox="")

    assert not team.agent.get(f"/projects/{plan.id}/commits/{commit}")["data"]["verified"]
    assert query_gate(plan, commit)["verified"]


def test_an_unreachable_repository_fails_closed(plan, team, repo):
    _, a = verified(plan, "a")
    repo.path.rename(repo.path.with_name("moved"))

    response = team.agent.get(f"/projects/{plan.id}/commits/{a}")["data"]

    assert not response["verified"]
    assert "Cannot read the repository" in response["reason"]


def test_a_sha256_repository_is_merged_and_gated(team, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    plan = Plan(team, repo := Repo(tmp_path / "sha256"))
    (_, a), (_, b) = verified(plan, "a"), verified(plan, "b")
    merged = merge_commits(repo, a, b)

    assert len(merged) == 64
    assert get_numbers(query_gate(plan, merged)) == ["1.1", "1.2"]
