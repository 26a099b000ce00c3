"""Projects and stories, written in the dashboard's forms."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from stories.models import Project, Story
from stories.trials.execution import execute_preflight
from stories.trials.models import Trial
from tests.plans import Plan, work
from tests.repos import CODE_BINDING, TEST_BINDING, Repo

BINDINGS = [
    TEST_BINDING,
    {
        "type": "code",
        "path": "cart.py",
        "pattern": " a\nb ",
        "line_range": [2, 9],
        "anywhere": True,
    },
    {"type": "route", "method": "GET", "path": "/cart"},
    {"type": "migration", "table": "cart", "column": "total"},
    {"type": "command", "run": "make\nmake check", "folder": "web"},
    {"type": "manual", "description": "Look at it"},
    None,
]


def test_a_new_project_shows_its_runner_and_its_preflight(team, operator, tmp_path):
    repo = Repo(tmp_path / "shop", with_tests=True)
    home = operator.submit("/projects/new/", name="Café Shop", repo_url=str(repo.path))
    assert "Detected pytest" in home.text
    assert Project.objects.get(tenant=team.id).slug == "cafe-shop"
    execute_preflight(Trial.objects.get(tenant=team.id).id)
    assert "1 passed, 1 failed" in operator.get("/").text


def test_a_folder_that_is_no_repository_is_named_beside_its_field(team, operator, tmp_path):
    page = operator.submit("/projects/new/", name="Shop", repo_url=str(tmp_path))
    assert page.status == 422
    assert page.fields["repo_url"] == str(tmp_path)
    assert not Project.objects.filter(tenant=team.id).exists()


def test_editing_a_project_keeps_its_credential_and_its_work(team, operator, plan):
    team.user.patch(f"/projects/{plan.id}", {"credential": "secret-token"})
    story = plan.story(CODE_BINDING)
    story.start()
    assert "secret-token" not in operator.get(f"/projects/{plan.id}/edit/").html
    operator.submit(f"/projects/{plan.id}/edit/", name="Renamed")
    project = Project.objects.get(id=plan.id)
    assert (project.name, bool(project.sealed_credential)) == ("Renamed", True)
    assert story["state"] == "implementing"


def test_runners_are_set_in_a_form_and_survive_it_unchanged(operator, plan):
    path = f"/projects/{plan.id}/runners/"
    operator.submit(
        path, {"parts-0-type": "pytest", "parts-0-env": "A=b=c\r\nD=", "parts-0-timeout": 60}
    )
    expected = [{"type": "pytest", "folder": "", "env": {"A": "b=c", "D": ""}, "timeout": 60}]
    assert Project.objects.get(id=plan.id).runners == expected
    operator.submit(path)
    assert Project.objects.get(id=plan.id).runners == expected
    operator.submit(path, {"parts-0-install_commands": "npx prisma generate"})
    assert Project.objects.get(id=plan.id).runners[0]["install_commands"] == ["npx prisma generate"]
    assert "inside the repository" in operator.submit(path, {"parts-0-folder": "../x"}).text


def test_a_first_story_gets_an_epic_and_the_next_gets_the_next_number(team, operator):
    assert "add one of those first" in operator.get("/stories/new/").text
    operator.submit("/projects/new/", name="Shop")
    binding = {f"parts-0-{name}": value for name, value in TEST_BINDING.items()}
    operator.submit("/stories/new/", binding, title="Add up")
    operator.submit("/stories/new/", title="Round")
    first, second = Story.objects.filter(tenant=team.id).order_by("sort_key")
    assert (first.number, second.number, second.acceptance_criteria) == ("1.1", "1.2", [])
    assert first.acceptance_criteria[0]["verification_criterion"] == TEST_BINDING
    assert "1 Cart" in operator.submit(f"/projects/epics/{first.epic_id}/edit/", title="Cart").text


def test_a_bad_binding_is_explained_and_nothing_typed_is_lost(team, operator, plan):
    typed = {
        "title": "Add up",
        "parts-0-type": "code",
        "parts-0-path": "a.py",
        "parts-0-pattern": "(",
    }
    page = operator.submit("/stories/new/", typed)
    assert "is not a regular expression" in page.text
    assert typed.items() <= page.fields.items()
    assert not Story.objects.filter(tenant=team.id).exists()


def test_changing_only_the_title_leaves_every_kind_of_criterion_alone(operator, plan):
    story = plan.story(*BINDINGS, may_change_tests=["a.py", "b.py"], description="One\r\nTwo")
    story.start()
    before = story["acceptance_criteria"]
    operator.submit(f"{story.path}/edit/", title="Renamed", state="verified")
    assert (story["title"], story["state"]) == ("Renamed", "implementing")
    assert (story["acceptance_criteria"], story["description"]) == (before, "One\r\nTwo")


@pytest.mark.parametrize("binding", BINDINGS, ids=lambda binding: (binding or {}).get("type"))
def test_rewording_a_criterion_keeps_its_binding_and_ends_the_round(operator, plan, binding):
    story = plan.story(None, binding)
    story.start()
    _, before = story["acceptance_criteria"]
    operator.submit(f"{story.path}/edit/", {"parts-0-DELETE": "on", "parts-1-description": "New"})
    assert story["acceptance_criteria"] == [before | {"description": "New"}]
    assert story["state"] == "pending"


def test_a_form_opened_before_another_change_does_not_undo_it(team, operator, plan):
    story = plan.story(None)
    opened = operator.get(f"{story.path}/edit/")
    team.orchestrator.patch(story.path, {"acceptance_criteria": ["Newer"]})
    assert operator.post(f"{story.path}/edit/", opened.fields).status == 409
    assert story["acceptance_criteria"][0]["description"] == "Newer"


def test_prerequisites_are_added_drawn_and_removed(operator, plan):
    first, second = plan.story(None, title="First"), plan.story(None, title="Second")
    operator.submit(f"{second.path}/prerequisites/", number="1.1")
    assert plan.ready() == [first.id]
    assert "1.1 First Ready 1.2 Second 1.2 Second Blocked" in operator.get("/graph/").text
    assert "cycle" in operator.submit(f"{first.path}/prerequisites/", number="1.2").text
    operator.submit(f"{second.path}/prerequisites/", keep=[])
    assert plan.ready() == [first.id, second.id]


def test_an_exported_plan_uploads_into_another_project(team, operator, plan):
    plan.story(CODE_BINDING, needs=[plan.story(None)])
    exported = operator.post(f"/projects/{plan.id}/export/").html
    other = team.user.post("/projects", {"name": "Copy", "slug": "copy"})["project"]["id"]

    def upload(content, **options):
        file = SimpleUploadedFile("plan.json", content.encode("utf-8-sig"))
        return operator.post(f"/projects/{other}/import/", {"plan": file, **options})

    assert "plan.json: That is not valid JSON" in upload(exported[:-5]).text
    assert "Stories 2 new" in upload(exported, dry_run="on").text
    assert not Story.objects.filter(project=other).exists()
    assert "Dependencies 1 new" in upload(exported).text
    assert Story.objects.filter(project=other).count() == 2


def test_a_storys_page_tells_its_whole_custody(team, operator, plan):
    story, child = plan.story(CODE_BINDING), team.orchestrator.dispatch("agent")
    faked, fixed = plan.repo.commit({"notes.txt": "done"}, branch="fake"), plan.repo.fix()
    story.report(faked, child)
    work(team)
    story.finish(fixed)
    text = operator.get(f"{story.path}/").text
    assert f"Claimed by orchestrator › {child.actor.label}" in text  # noqa: RUF001
    assert f"Round 1 report of {faked[:10]}" in text
    assert f"at commit {fixed[:10]}" in text
    receipt = json.loads(operator.get(f"{story.path}/receipt.json").html)
    assert receipt["signatures"]


def test_an_operator_releases_rejects_reopens_and_deletes(team, operator):
    story = Plan(team).story(None)
    story.start()
    operator.post(f"{story.path}/release/")
    story.report()
    operator.submit(f"{story.path}/reject/", reason="No")
    story.finish()
    assert "cannot be deleted" in operator.post(f"{story.path}/delete/").text
    operator.submit(f"{story.path}/reopen/", reason="Again")
    operator.post(f"{story.path}/delete/")
    steps = ["force_unclaimed", "rejected", "reopened", "deleted"]
    assert [action for action in team.actions(story.id) if action in steps] == steps


def test_the_board_is_searched_and_filtered(team, operator, plan):
    plan.story(None, title="Apples").start()
    plan.story(None, title="Pears")
    other = Plan(team)
    other.story(None, title="Plums")

    def shown(query):
        text = operator.get(f"/board/?{query}").text
        return [fruit for fruit in ("Apples", "Pears", "Plums") if fruit in text]

    assert shown("q=PEAR") == ["Pears"]
    assert shown(f"agent={team.agent.actor.agent_id}") == ["Apples"]
    assert shown(f"project={plan.id}&status=ready") == ["Pears"]
    team.user.patch(f"/projects/{other.id}", {"status": "archived"})
    assert shown("") == ["Apples", "Pears"]


def test_home_counts_outcomes_first_time_passes_and_spend(team, operator):
    plan = Plan(team)
    assert "Four steps" in operator.get("/").text
    clean, reworked, lapsed, undecided = (plan.story(None) for _ in range(4))
    reworked.report()
    reworked.step(team.reviewer, "reject", {"reason": "No"})
    lapsed.start()
    lapsed.step(team.agent, "unclaim")
    for story in clean, reworked, lapsed:
        story.finish()
    undecided.report()
    spent = {"input_tokens": 1, "output_tokens": 1, "cost_millicents": 150_000, "model_name": "m"}
    team.agent.post("/token-usage", {"story_id": clean.id, **spent})
    text = operator.get("/").text
    for figure in "1 thing waits", "3 of 4", "3 verified", "1 rejected", "67% of 3", "$1.50 spent":
        assert figure in text
    assert "Four steps" not in text
