import json
import subprocess
import uuid

import pytest

from loopsite.demo.site import Client
from tests.repos import GIT_ENVIRONMENT
from tests.servers import MANAGE, Server


class Developer:
    """One person with a tenant of their own on a real server, and one project."""

    def __init__(self, server, repo):
        self.server, self.repo, self.slug = server, repo, f"dev-{uuid.uuid4().hex[:8]}"
        signed_up = json.loads(server.run("signup", "--slug", self.slug, "--json"))
        self.api = Client(server.url, signed_up["api_key"]["raw_key"])
        project = {"name": "Shop", "slug": "shop", "repo_url": str(repo.path), "auto_verify": True}
        self.project = f"/projects/{self.api.post('/projects', project)['project']['id']}"
        self.started = []

    def plan(self, *stories):
        numbered = [
            {"number": f"1.{n}", "title": f"Step {n}", **story}
            for n, story in enumerate(stories, 1)
        ]
        epic = {"number": 1, "title": "Steps", "stories": numbered}
        self.api.post(f"{self.project}/import", {"epics": [epic]})

    def stories(self):
        listed = self.api.get(f"/stories?project_id={self.project.split('/')[-1]}")["data"]
        return [self.api.get(f"/stories/{story['id']}")["story"] for story in listed]

    def start(self, name, *arguments, cwd=None, wrapper=(), **variables):
        process = subprocess.Popen(
            [*wrapper, *MANAGE, name, "--tenant", self.slug, "--json", *map(str, arguments)],
            env=self.server.environment | GIT_ENVIRONMENT | variables,
            cwd=cwd or self.repo.path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.started.append(process)
        return process

    def finish(self, process, *, code=0):
        """What it printed as JSON, with what it said along the way as `said`."""
        output, said = process.communicate(timeout=900)
        assert process.returncode == code, said
        return json.loads(output or "{}") | {"said": said}

    def run(self, *arguments, code=0, **options):
        return self.finish(self.start(*arguments, **options), code=code)

    def stop_processes(self):
        for process in self.started:
            if process.poll() is None:
                process.terminate()
                process.communicate()


@pytest.fixture(scope="package")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("night") / "home") as running:
        yield running


@pytest.fixture
def developer(shared_server, repo):
    developer = Developer(shared_server, repo)
    yield developer
    developer.stop_processes()
