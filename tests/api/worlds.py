"""A tenant that has one of everything that a route can name."""

from loopsite.identity.services import invitations
from tests.plans import Plan
from tests.repos import CODE_BINDING


class World:
    """Each text in it holds `mark`, by which a leak would show."""

    def __init__(self, team, repo, receiver, mark):
        self.team, self.mark = team, mark
        self.ids = {"tenant_id": team.id, "position": 0, "token": "guess"}
        self.ids |= dict.fromkeys(["sha", "commit_sha"], repo.first)
        self._add_plan(Plan(team, repo, name=mark))
        self._add_costs()
        self._add_access(receiver)
        self._add_jobs()

    def named(self, path):
        """The ids for a route's path, since two kinds of run, and of edge, go by one name."""
        if "loop_runs" in path:
            return self.ids | {"run_id": self.ids["loop_run_id"]}
        if "epic_dependencies" in path:
            return self.ids | {"dependency_id": self.ids["epic_dependency_id"]}
        return self.ids

    def _make(self, path, body, answer):
        return self.team.orchestrator.post(path, body)[answer]["id"]

    def _add_plan(self, plan):
        story = plan.story(CODE_BINDING, title=self.mark)
        self.stories = [story, *(plan.story(title=self.mark) for _ in range(3))]
        story.review()
        self.stories[1].hand_in()
        story.step(self.team.agent, "artifacts", {"artifact_type": "file", "path": self.mark})
        state = {"state_key": "main", "state_data": {"note": self.mark}}
        self.team.orchestrator.put(f"/orchestrator/state/{plan.id}", state)
        epics = {"epic_id": plan.epic(2), "depends_on_epic_id": plan.epic_id}
        stories = {"story_id": self.stories[2].id, "depends_on_story_id": story.id}
        self.ids |= {
            "project_id": plan.id,
            **dict.fromkeys(["epic_id", "scope_id"], plan.epic_id),
            **dict.fromkeys(["story_id", "entity_id"], story.id),
            "depends_on_story_id": self.stories[3].id,
            "depends_on_epic_id": plan.epic(3),
            "run_id": story.run["id"],
            "epic_dependency_id": self._make("/epic_dependencies", epics, "epic_dependency"),
            "dependency_id": self._make("/story_dependencies", stories, "story_dependency"),
        }

    def _add_costs(self):
        for story, tokens in zip(self.stories, (1, 1, 1, 9), strict=True):
            usage = {"story_id": story.id, "input_tokens": tokens, "output_tokens": 0}
            usage["model_name"] = self.mark
            self.ids["usage_id"] = self._make("/token-usage", usage, "token_usage_report")
        budget = {"scope_type": "project", "scope_id": self.ids["project_id"], "budget_tokens": 99}
        self.ids["budget_id"] = self._make("/token-budgets", budget, "token_budget")
        self.ids["anomaly_id"] = self.team.user.get("/cost-anomalies")["data"][0]["id"]

    def _add_access(self, receiver):
        user, spare = self.team.user, self.team.key("agent", name=self.mark).actor
        hook = {"url": f"{receiver.url}&{self.mark}", "events": ["story.verified"]}
        webhook_id = user.post("/webhooks", hook)["webhook"]["id"]
        dispatch_id = str(self.team.orchestrator.dispatch("agent").actor.key_id)
        invitations.invite_colleague(self.team.operator, f"{self.mark}@example.com")
        self.ids |= {
            "invitation_id": user.get("/invitations")["data"][0]["id"],
            **dict.fromkeys(["key_id", "actor_id"], str(spare.key_id)),
            **dict.fromkeys(["dispatch_id", "parent_dispatch_id"], dispatch_id),
            "agent_id": str(spare.agent_id),
            "webhook_id": webhook_id,
            "delivery_id": user.post(f"/webhooks/{webhook_id}/test")["webhook_event_id"],
        }

    def _add_jobs(self):
        caller = self.team.orchestrator
        self.team.user.post("/loops", {"id": "private-loop", "title": self.mark})
        run = {"id_or_slug": "private-loop", "goal": self.mark}
        job = caller.post("/array_jobs", {"task": self.mark, "array": [self.mark] * 3})
        self.ids |= {
            "loop_id": "private-loop",
            "loop_run_id": caller.post("/loop_runs", run)["data"]["id"],
            "job_id": job["job_id"],
        }
