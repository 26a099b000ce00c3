"""The target branch is fixed when the repository is attached."""

import importlib
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from stories import repositories
from stories.models import Project
from tests.night.steps import commit_on, landing, marker, notice, query_gate, verified


def run_migration():
    migration = importlib.import_module("stories.migrations.0005_pin_target_branches")
    migration.pin_target_branches(apps, SimpleNamespace(connection=connection))


def test_checking_out_another_branch_changes_nothing(plan, team, repo):
    story, commit = verified(plan, "a")
    scratch = commit_on(repo, "main", "scratch", merging=[commit])
    repo.git("switch", "--quiet", "scratch")
    team.user.patch(f"/projects/{plan.id}", {"repo_url": str(repo.path), "target_branch": ""})

    notice(plan)

    assert query_gate(plan, scratch)["uncovered_files"] == ["scratch.py"]
    assert landing(story) is None
    assert plan.story(marker("b")).claim()["start_from"] == repo.first


def test_a_detached_head_needs_an_explicit_branch(team, repo):
    repo.git("switch", "--quiet", "--detach")
    fields = {"name": "Shop", "slug": "shop", "repo_url": str(repo.path)}

    assert team.user.refused("POST", "/projects", fields) == (422, "repository_unreachable")
    assert team.user.post("/projects", fields | {"target_branch": "main"})["project"]["id"]


@pytest.mark.parametrize(
    ("repo_url", "last_read", "expected"),
    [
        ("/srv/shop", "master", "master"),
        ("/srv/shop", "scratch", ""),
        ("file:///srv/shop", "HEAD", ""),
        ("http://127.0.0.1:1/shop.git", "develop", "develop"),
    ],
)
def test_the_migration_pins_only_a_branch_that_it_can_trust(plan, repo_url, last_read, expected):
    project = Project.objects.filter(id=plan.id)
    project.update(repo_url=repo_url, target_branch="", head_branch=last_read)

    run_migration()

    assert project.get().target_branch == expected
    project.update(repo_url="")


def test_an_unpinned_local_project_passes_nothing_until_an_operator_sets_the_branch(plan, team):
    _, commit = verified(plan, "a")
    Project.objects.filter(id=plan.id).update(target_branch="", head_branch="scratch")
    run_migration()
    repositories.refresh(Project.objects.get(id=plan.id))
    story = plan.story(marker("b"))
    story.contract()

    response = team.agent.get(f"/projects/{plan.id}/commits/{commit}")["data"]

    assert (response["verified"], response["reason"]) == (False, repositories.NO_TARGET_BRANCH)
    assert story.refused(team.agent, "claim") == (409, "repository_unreachable")
    team.user.patch(f"/projects/{plan.id}", {"target_branch": "main"})
    assert query_gate(plan, commit)["verified"]
