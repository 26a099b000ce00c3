"""A story in a SHA-256 repository, from the claim to the receipt and the gate."""

import base64
import json

from tests.plans import Plan, work
from tests.repos import CODE_BINDING, Repo


def test_a_sha256_commit_is_verified(team, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    plan = Plan(team, Repo(tmp_path / "shop"))
    story, commit = plan.story(CODE_BINDING), plan.repo.fix()
    assert len(commit) == 64
    story.review(commit)
    story.step(team.orchestrator, "verify", status=202)
    work(team)

    assert (story["verified_status"], story.run["commit_sha"]) == ("verified", commit)
    statement = json.loads(base64.b64decode(team.agent.get(f"{story.path}/receipt")["payload"]))
    assert statement["subject"][0]["digest"] == {"gitCommit": commit}
    assert team.agent.get(f"/projects/{plan.id}/commits/{commit}")["data"]["verified"]
