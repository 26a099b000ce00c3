from uuid import UUID

from loopsite.ledger.log import Log, writing
from loopsite.refusals import Refusal
from loopsite.tenants import access
from loopsite.tenants.actors import Actor, Role
from stories import repositories, transitions
from stories.landing import merge_runs, rechecks, selectors
from stories.landing.coverage import Coverage
from stories.landing.models import Recheck
from stories.models import Project, State, Story


def recheck_commit(actor: Actor, project_id: UUID, commit: str) -> list[Recheck]:
    """Run `commit` if verified changes cover it. Repeating the call starts no second run."""
    project = access.get(actor, Project, project_id)
    repositories.require_head(project)
    coverage = merge_runs.find_coverage(project, repositories.resolve(project, commit=commit))
    run = start_merge_run(actor, project, coverage) if coverage.changes else None
    return [run] if run else []


def start_merge_run(actor: Actor, project: Project, coverage: Coverage) -> Recheck | None:
    """Return the run of `coverage`, or None if one of its stories has been reopened."""
    if run := merge_runs.get_run(project, coverage):
        return run
    with writing(actor) as log:
        if not merge_runs.is_current(coverage):
            return None
        return merge_runs.start_run(log, project, coverage)


def declare_landed(actor: Actor, story_id: UUID) -> Recheck:
    """For a merge that changed the patch: the story has landed if its criteria hold at the head."""
    actor.require_role(Role.USER, to="say that a story was merged")
    project = access.get(actor, Story, story_id, join="project").project
    repositories.require_head(project)
    head = repositories.resolve(project)
    with writing(actor) as log:
        story = _unlanded(log, story_id)
        transitions.change(log, story, "landing_declared", details={"commit_sha": head})
        return rechecks.start_landing(log, story, head)


def accept(actor: Actor, recheck_id: UUID, *, note: str = "") -> Recheck:
    """Counts a story as landed although its criteria fail there, as when that was intended."""
    actor.require_operator(to="accept a failed landing")
    with writing(actor) as log:
        recheck = access.get(actor, Recheck, recheck_id)
        story = _unlanded(log, recheck.story_id)
        if not selectors.landings().filter(id=recheck.id, status=Recheck.Status.FAIL).exists():
            raise _nothing_to_land(story, "has no such failed landing")
        details: dict[str, object] = {"commit_sha": recheck.commit_sha, "note": note}
        rechecks.count_as_landed(log, story, "landing_accepted", details)
        return recheck


def _unlanded(log: Log, story_id: UUID) -> Story:
    story = access.get(log.actor, Story, story_id, join="project")
    if story.state != State.VERIFIED:
        raise _nothing_to_land(story, "is not verified")
    if story.landed_at:
        raise _nothing_to_land(story, "has landed already")
    return story


def _nothing_to_land(story: Story, cause: str) -> Refusal:
    message = f"Story {story.number} {cause}."
    return Refusal(409, "nothing_to_land", message, "Read the story again.", page="landing")
