"""Small stories for tests of history: each asks for one file, named after it."""

from stories.landing import rechecks, watching
from stories.landing.models import Recheck
from tests.cast import Caller
from tests.plans import work


def marker(name):
    return {"type": "code", "path": f"{name}.py", "pattern": f"{name} = True"}


def commit_on(repo, start, name, files=None, *, merging=()):
    """Branches from `start`, merges, and commits the story's file."""
    repo.git("switch", "--quiet", "--force-create", name, start)
    if merging:
        repo.git("merge", "--quiet", "--no-edit", *merging)
    return repo.commit(files or {f"{name}.py": f"{name} = True\n"}, branch=name)


def verified(plan, name, start="main", *, files=None, needs=()):
    story = plan.story(marker(name), needs=needs)
    commit = commit_on(plan.repo, start, name, files)
    story.finish(commit)
    return story, commit


def run_of(story, commit):
    story.report(commit)
    work(story.team)
    return story.run


def recheck_pending(team):
    for recheck in Recheck.objects.filter(tenant=team.id, status="pending"):
        rechecks.execute(recheck.id)


def notice(plan):
    """Does in this process what the scheduler and a worker do after a merge."""
    watching.look(plan.id)
    recheck_pending(plan.team)


def landing(story):
    return story.team.agent.get(f"{story.path}/landing")["data"]


def squash(repo, commit):
    repo.git("merge", "--quiet", "--squash", commit)
    repo.git("commit", "--quiet", "--message", "Squashed")
    return repo.git("rev-parse", "HEAD")


def query_gate(plan, commit):
    """Return the gate's final response, after executing the run that it starts."""
    url = plan.team.user.get(f"/projects/{plan.id}/gate")["data"]["url"]
    path = f"{url.partition('/api/v1')[2]}/{commit}"
    if Caller().send("POST", path).status_code == 202:
        recheck_pending(plan.team)
    response = Caller().post(path, status=200)["data"]
    assert Caller().get(path)["data"] == response
    return response
