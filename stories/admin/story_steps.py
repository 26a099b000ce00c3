"""An operator's ways of stepping in on a story."""

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from loopsite import refusals
from loopsite.dashboard import cells, pages
from loopsite.dashboard.actions import Action, Prose
from stories.inputs import plans, steps
from stories.models import State, Story
from stories.models.stories import IN_PROGRESS
from stories.services import dependencies, planning, releases, reviews


class Prerequisites(Action[Story]):
    slug, label, icon, submit_label = "prerequisites", "Prerequisites", "account_tree", "Save"
    explanation = "Nobody can claim a story until its prerequisites are verified."

    keep = forms.MultipleChoiceField(
        label="Waits for", required=False, widget=forms.CheckboxSelectMultiple
    )
    number = forms.CharField(label="Also wait for the story numbered", required=False)

    @classmethod
    def applies(cls, row: Story) -> bool:
        return State(row.state) != State.VERIFIED

    def prepare(self) -> None:
        self.edges = list(self.row.dependencies.select_related("depends_on"))
        self.offer("keep", [(edge.id, edge.depends_on) for edge in self.edges])
        self.initial["keep"] = [edge.id for edge in self.edges]
        if not self.edges:
            del self.fields["keep"]

    def run(self) -> HttpResponse:
        if number := self.cleaned_data["number"]:
            if not (other := self.row.project.stories.filter(number=number).first()):
                raise refusals.invalid("number", f"The project has no story {number}")
            new = plans.NewStoryDependency(story_id=self.row.id, depends_on_story_id=other.id)
            dependencies.add_story_dependency(self.actor, new)
        for edge in self.edges:
            if str(edge.id) not in self.cleaned_data["keep"]:
                dependencies.remove_story_dependency(self.actor, edge.id)
        return pages.done(self.request, "Saved.", cells.url(self.row))


class Release(Action[Story]):
    slug, label = "release", "Release"
    explanation = "Take this story from whoever has it, and put it back among the pending ones?"

    @classmethod
    def applies(cls, row: Story) -> bool:
        return row.state in (State.CONTRACTED, *IN_PROGRESS, State.REJECTED)

    def run(self) -> HttpResponse:
        releases.force_unclaim(self.actor, self.row.id)
        return pages.done(self.request, "It is pending again.")


class Reject(Action[Story]):
    slug, label, tone = "reject", "Reject", "danger"

    reason = Prose(help_text="The next implementer is shown this.")
    commit_sha = forms.CharField(widget=forms.HiddenInput, required=False)
    claim_epoch = forms.IntegerField(widget=forms.HiddenInput, required=False)

    @classmethod
    def applies(cls, row: Story) -> bool:
        return State(row.state) == State.REPORTED_DONE

    def prepare(self) -> None:
        self.initial["commit_sha"] = self.row.commit_sha
        self.initial["claim_epoch"] = self.row.round

    def run(self) -> HttpResponse:
        claim_epoch = self.cleaned_data["claim_epoch"]
        rejection = self.as_input(steps.Rejection)
        reviews.reject(self.actor, self.row.id, rejection, claim_epoch=claim_epoch)
        return pages.done(self.request, "Rejected.", cells.url(self.row))


class Reopen(Action[Story]):
    slug, label, icon = "reopen", "Reopen", "undo"
    explanation = (
        "It goes back to pending, and must be implemented and verified again. "
        "The approvals of flags that it rested on are withdrawn."
    )

    reason = Prose(max_length=10_000)

    @classmethod
    def applies(cls, row: Story) -> bool:
        return State(row.state) == State.VERIFIED

    def run(self) -> HttpResponse:
        releases.reopen(self.actor, self.row.id, reason=self.cleaned_data["reason"])
        return pages.done(self.request, "Reopened.", cells.url(self.row))


class DeleteStory(Action[Story]):
    slug, label, tone = "delete", "Delete", "danger"
    explanation = "Delete this story with its runs and reviews? The log keeps its history."

    @classmethod
    def applies(cls, row: Story) -> bool:
        return State(row.state) == State.PENDING

    def run(self) -> HttpResponse:
        planning.delete_story(self.actor, self.row.id)
        return pages.done(self.request, f"Deleted story {self.row.number}.", reverse("admin:board"))
