"""Projects, their repositories and runners, and their epics."""

from typing import Any

from django import forms
from django.db.models import Max
from django.http import HttpResponse
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from loopsite.dashboard import cells, pages
from loopsite.dashboard.actions import Action, Lines, Prose
from loopsite.dashboard.formsets import ListAction, Part
from loopsite.inputs import validate
from loopsite.tenants import access
from stories.checks import runners
from stories.inputs import plans
from stories.models import Epic, Project
from stories.services import epics, projects
from stories.trials import services as trials

ONE_LINE = forms.Textarea({"rows": 1})
PYTHON_RUNNERS = [name for name, kind in runners.TYPES.items() if kind.language == "python"]


class ProjectForm(Action[Any]):
    name = forms.CharField()
    repo_url = forms.CharField(
        label="Repository",
        required=False,
        help_text="The full path of a folder on the server, or an HTTPS or SSH address. "
        "Without one, every story needs your sign-off.",
    )
    target_branch = forms.CharField(
        required=False, help_text="Leave this empty for the repository's own default."
    )
    credential = Prose(
        required=False,
        widget=forms.Textarea({"rows": 1, "autocomplete": "off", "spellcheck": "false"}),
        help_text="For a private remote: a read-only token, or an SSH private key. "
        "It is stored encrypted, and never shown again.",
    )


class NewProject(ProjectForm):
    slug, label, icon, tone = "new", "New project", "add", "primary"
    submit_label = "Add the project"

    def run(self) -> HttpResponse:
        new = self.as_input(plans.NewProject, slug=self._free_slug())
        project = projects.create_project(self.actor, new)
        if project.repo_url:
            trials.request_preflight(self.actor, project.id)
        is_first = access.visible(self.actor, Project).count() == 1
        return pages.done(
            self.request, f"Added {project}.", "/" if is_first else cells.url(project)
        )

    def _free_slug(self) -> str:
        slug: str = slugify(self.cleaned_data["name"].replace("_", " "))[:50].strip("-")
        if len(slug) > 1 and not access.visible(self.actor, Project).filter(slug=slug).exists():
            return slug
        return f"{slug or 'project'}-{get_random_string(6).lower()}"


class EditProject(ProjectForm):
    slug, label, icon, submit_label = "edit", "Edit", "edit", "Save"
    explanation = "Another repository or branch sends every story under way back to pending."

    description = Prose(required=False)
    unblock_on = forms.ChoiceField(
        label="A story can be claimed once its prerequisites are",
        choices={"verified": "Verified", "landed": "Verified, and merged into the target branch"},
    )
    auto_verify = forms.BooleanField(
        label="Verify as soon as a review and the run have passed, with no third agent",
        required=False,
    )
    status = forms.ChoiceField(choices=Project.Status.choices)

    def prepare(self) -> None:
        self.initial = {name: getattr(self.row, name, "") for name in self.fields}

    def run(self) -> HttpResponse:
        changes = validate(plans.ProjectChanges, self.changes())
        project = projects.update_project(self.actor, self.row.id, changes)
        if project.repo_url and changes.model_fields_set & {
            "repo_url",
            "target_branch",
            "credential",
        }:
            trials.request_preflight(self.actor, project.id)
        return pages.done(self.request, "Saved.", cells.url(project))


class RunnerForm(Part):
    noun, most = "runner", runners.MAX_RUNNERS
    fields_by_type = {"junit": ["command"]} | dict.fromkeys(PYTHON_RUNNERS, ("python",))

    type = forms.ChoiceField(choices={name: name for name in runners.TYPES}, initial="pytest")
    folder = forms.CharField(required=False, help_text="Empty for the repository's root.")
    python = forms.CharField(label="Python version", required=False)
    command = Prose(required=False, widget=ONE_LINE, help_text="Writes a report to $JUNIT_XML.")
    setup = Lines(label="Set-up commands", required=False, widget=ONE_LINE)
    env = Lines(label="Variables", required=False, widget=ONE_LINE, help_text="NAME=value")
    args = Lines(label="Arguments", required=False, widget=ONE_LINE)
    install = Lines(label="Extra packages", required=False, widget=ONE_LINE)
    install_commands = Lines(
        required=False,
        widget=ONE_LINE,
        help_text="Run once, with the network, while the dependencies are installed.",
    )
    services = Lines(required=False, widget=ONE_LINE, help_text=", ".join(runners.SERVICES))
    test_files = Lines(required=False, widget=ONE_LINE, help_text="Globs, if they are unusual.")
    app = forms.CharField(required=False, help_text="For routes: shop.main:app")
    routes_command = forms.CharField(required=False)
    migrations = forms.CharField(label="Migrations folder", required=False)
    timeout = forms.IntegerField(label="Time limit in seconds", required=False)

    @staticmethod
    def initial_for(runner: dict[str, Any]) -> dict[str, Any]:
        return runner | {"env": [f"{name}={text}" for name, text in runner.get("env", {}).items()]}

    def value(self) -> dict[str, Any]:
        sent = self.cleaned_data
        unused = {"DELETE", "command", "python"} - set(self.fields_by_type.get(sent["type"], ()))
        runner = {name: value for name, value in sent.items() if value and name not in unused}
        return runner | {"env": dict(line.partition("=")[::2] for line in sent["env"])}


class EditRunners(ListAction[Project]):
    slug, label, submit_label = "runners", "Change the runners", "Save and run preflight"
    explanation = "How the server runs this project's tests. No agent can change it."
    part = RunnerForm
    parts_heading = "Runners"
    parts_help = "Lists take one item a line. With no runner here, each run detects its own."

    def prepare(self) -> None:
        current = self.row.runners or self.row.detected_runners or []
        self.start_with([RunnerForm.initial_for(runner) for runner in current])

    def run(self) -> HttpResponse:
        changes = self.as_input(plans.ProjectChanges, runners=self.part_values())
        if projects.update_project(self.actor, self.row.id, changes).repo_url:
            trials.request_preflight(self.actor, self.row.id)
        return pages.done(self.request, "Saved.", cells.url(self.row))


class RunPreflight(Action[Project]):
    slug, label, icon = "try", "Run preflight", "play_arrow"

    def run(self) -> HttpResponse:
        trials.request_preflight(self.actor, self.row.id)
        return pages.back(self.request)


class NewEpic(Action[Project]):
    slug, label, icon, submit_label = "new-epic", "New epic", "add", "Add the epic"

    number = forms.IntegerField()
    title = forms.CharField()
    description = Prose(required=False)

    def prepare(self) -> None:
        self.initial["number"] = (self.row.epics.aggregate(last=Max("number"))["last"] or 0) + 1

    def run(self) -> HttpResponse:
        epic = epics.create_epic(self.actor, self.row.id, self.as_input(plans.NewEpic))
        return pages.done(self.request, f"Added epic {epic.number}.", cells.url(self.row))


class EditEpic(Action[Epic]):
    label, submit_label = "Edit the epic", "Save"

    title = forms.CharField()
    description = Prose(required=False)

    def prepare(self) -> None:
        self.initial = {name: getattr(self.row, name) for name in self.fields}

    def run(self) -> HttpResponse:
        epics.update_epic(self.actor, self.row.id, validate(plans.EpicChanges, self.changes()))
        return pages.done(self.request, "Saved.", cells.url(self.row.project))
