"""A tenant in the middle of its work, with something for every page to show."""

from ipaddress import ip_network

from django.test import override_settings

from loopsite.identity.services import invitations
from loopsite.ledger.models import Tip
from stories.effort import scoring
from tests.plans import Plan, work
from tests.repos import CODE_BINDING, FIXED
from tests.webhooks.conftest import Subscription
from tests.webhooks.receivers import Receiver


class Scene:
    """Every piece of text that a user or an agent can supply holds `mark`."""

    def __init__(self, team, repo, mark):
        self.team, self.mark = team, mark
        self.agent = team.key("agent", name=f"{mark} agent")
        self.plan = Plan(team, repo, name=f"{mark} project", description=mark)
        self.commit = repo.commit({"cart.py": f"{FIXED}# {mark}\n"}, branch="work")
        self.add_stories()
        self.add_the_rest()
        invitations.invite_colleague(team.operator, f"{mark}@example.com")

    def story(self, *bindings, **fields):
        criteria = [{"description": self.mark, "verification_criterion": b} for b in bindings]
        text = {"title": f"{self.mark} story", "description": self.mark}
        return self.plan.story(acceptance_criteria=criteria, **text, **fields)

    def add_stories(self):
        team, said = self.team, {"reason": self.mark}
        self.verified = self.story(CODE_BINDING)
        self.verified.finish(self.commit)
        self.manual = self.story(CODE_BINDING, None)
        self.manual.report(self.commit, self.agent)
        self.manual.step(team.reviewer, "review-complete", {"summary": self.mark})
        self.manual.step(team.orchestrator, "verify")
        self.failed = self.story({"type": "command", "run": f"cat cart.py; exit 1 # {self.mark}"})
        self.failed.report(self.commit, self.agent)
        self.flagged = self.story({**CODE_BINDING, "pattern": "def total"})
        self.flagged.review(self.commit, self.agent)
        self.parked = self.story(None)
        self.parked.step(self.agent, "escalate", said)
        self.backfilled = self.story(None)
        self.backfilled.step(team.orchestrator, "backfill", said)
        self.story(None, needs=[self.manual])
        work(team)
        scoring.score_batch(Tip.objects.get(pk=team.id))

    def add_the_rest(self):
        team, mark = self.team, self.mark
        spent = {"input_tokens": 900, "output_tokens": 100, "cost_millicents": 250_000}
        self.agent.post("/token-usage", {"story_id": self.manual.id, "model_name": mark, **spent})
        budget = {"scope_type": "project", "scope_id": self.plan.id, "budget_tokens": 5000}
        team.user.post("/token-budgets", budget)
        with Receiver() as receiver, override_settings(WEBHOOK_RANGES=[ip_network("127.0.0.1")]):
            subscription = Subscription(team, receiver.url, ["webhook.test"])
            subscription.ping()
            team.user.patch(subscription.path, {"active": False})
        team.orchestrator.dispatch("agent")
        proposal = {"name": mark, "slug": "proposed", "repo_url": str(self.plan.repo.path)}
        team.orchestrator.post("/projects", proposal)
        self.job = self.agent.post("/array_jobs", {"task": mark, "array": [mark, mark]})["job_id"]
        self.agent.post(f"/array_jobs/{self.job}/next_item")
        self.agent.post(f"/array_jobs/{self.job}/failures", {"error": mark})
        team.user.post("/loops", {"id": "own", "title": mark, "steps": [mark], "summary": mark})
        run = self.agent.post("/loop_runs", {"id_or_slug": "own", "goal": mark})["data"]["id"]
        self.agent.post(f"/loop_runs/{run}/rounds", {"change": mark, "result": "progress"})
        self.agent.post(f"/loop_runs/{run}/approvals", {"action": mark})
