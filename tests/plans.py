"""Projects and stories, made and moved along through the API."""

import itertools
import uuid

from stories.criteria import machine_bindings
from stories.verification import execution, sign_offs
from stories.verification.models import Run


class Plan:
    """A project with one epic."""

    def __init__(self, team, repo=None, **fields):
        self.team, self.repo = team, repo
        fields = {"name": "Shop", "slug": f"shop-{uuid.uuid4().hex[:8]}", **fields}
        fields |= {"repo_url": str(repo.path)} if repo else {}
        self.id = team.user.post("/projects", fields)["project"]["id"]
        self.epic_id = self.epic(1)
        self.numbers = itertools.count(1)

    def epic(self, number):
        epic = {"number": number, "title": f"Epic {number}"}
        return self.team.orchestrator.post(f"/projects/{self.id}/epics", epic)["epic"]["id"]

    def story(self, *bindings, by=None, epic_id=None, needs=(), **fields):
        """A criterion for each binding. None stands for a manual one."""
        criteria = [{"description": "It works", "verification_criterion": b} for b in bindings]
        number = f"1.{next(self.numbers)}"
        fields = {"number": number, "title": "Add up", "acceptance_criteria": criteria, **fields}
        author = by or self.team.orchestrator
        made = author.post(f"/epics/{epic_id or self.epic_id}/stories", fields)["story"]
        for other in needs:
            edge = {"story_id": made["id"], "depends_on_story_id": other.id}
            author.post("/story_dependencies", edge)
        return PlannedStory(self.team, made["id"])

    def ready(self):
        answer = self.team.agent.get(f"/stories/ready?project_id={self.id}")
        return [story["id"] for story in answer["data"]]


class PlannedStory:
    def __init__(self, team, story_id):
        self.team, self.id, self.path = team, story_id, f"/stories/{story_id}"

    def __getitem__(self, field):
        """As the server has it now."""
        return self.team.user.get(self.path)["story"][field]

    def step(self, caller, verb, body=None, **options):
        return caller.post(f"{self.path}/{verb}", body, **options)

    def refused(self, caller, verb, body=None):
        return caller.refused("POST", f"{self.path}/{verb}", body)

    def contract(self, agent=None):
        echo = {"story_title": self["title"], "ac_count": len(self["acceptance_criteria"])}
        return self.step(agent or self.team.agent, "contract", echo)

    def claim(self, agent=None):
        self.contract(agent)
        return self.step(agent or self.team.agent, "claim")

    def start(self, agent=None):
        self.claim(agent)
        return self.step(agent or self.team.agent, "start")

    def hand_in(self, commit=None, agent=None):
        self.start(agent)
        return self.step(agent or self.team.agent, "request-review", {"commit_sha": commit})

    def report(self, commit=None, agent=None):
        """For a story with no bindings, also execute the run, which a sign-off has to wait for."""
        self.hand_in(commit, agent)
        response = self.step(self.team.reviewer, "report")
        for run in Run.objects.filter(story=self.id, status="pending"):
            if not machine_bindings(run.criteria):
                execution.execute(run.id)
        return response

    def review(self, commit=None, agent=None):
        self.report(commit, agent)
        return self.step(self.team.reviewer, "review-complete")

    def finish(self, commit=None):
        """From pending to verified, with the operator's sign-off if it needs one."""
        self.review(commit)
        self.step(self.team.orchestrator, "verify")
        work(self.team)
        if self.run["status"] == "needs_review":
            self.approve()
        assert self["state"] == "verified", self.run

    @property
    def runs(self):
        return self.team.user.get(f"{self.path}/verification_runs")["data"]

    @property
    def run(self):
        return self.runs[0]

    def approve(self):
        run = Run.objects.get(id=self.run["id"])
        sign_offs.approve(self.team.operator, run.id, version=run.version)


def work(team):
    """Does in this process what a worker does with each of the tenant's pending runs."""
    for run in Run.objects.filter(tenant=team.id, status="pending").order_by("inserted_at"):
        execution.execute(run.id)
