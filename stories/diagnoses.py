import re

from django.conf import settings

from loopsite.doctor import Diagnosis, Finding
from stories import repositories
from stories.checks import git, sandbox
from stories.checks.jobs import CheckError
from stories.checks.merges import MIN_GIT_VERSION
from stories.models import Project

PROJECTS_READ = 20


def _git() -> Finding:
    fix = "Run `sudo apt-get install git` (or `sudo dnf install git`)."
    try:
        said = git.git("--version").output.decode().strip()
    except CheckError:
        return Finding("error", "git is not installed.", fix)
    if not (version := tuple(map(int, re.findall(r"\d+", said)[:2]))):
        return Finding("error", "git does not start.", fix)
    if version < MIN_GIT_VERSION:
        detail = f"With {said}, the server cannot check merged, rebased or squashed commits."
        return Finding("warning", detail, "Install git 2.38 or later.")
    return Finding("ok", said)


def _sandbox() -> Finding:
    if settings.SANDBOX == "none":
        detail = "Project code runs unconfined, as this user."
        return Finding("warning", detail, "Unset LOOPSITE_SANDBOX to use bubblewrap.")
    if problem := sandbox.problem():
        return Finding("error", "No criterion can be run.", problem)
    return Finding("ok", "bubblewrap")


def _repositories() -> Finding:
    attached = Project.objects.filter(status=Project.Status.ACTIVE).exclude(repo_url="")
    projects = list(attached.order_by("-updated_at")[:PROJECTS_READ])
    for project in projects:
        repositories.look(project)
        if project.repo_error:
            return Finding("error", f"That of {project.slug} cannot be read.", project.repo_error)
    return Finding("ok", f"{len(projects)} read")


DIAGNOSES = [
    Diagnosis("git", _git),
    Diagnosis("sandbox", _sandbox),
    Diagnosis("repositories", _repositories, at_start=False),
]
