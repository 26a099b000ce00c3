"""Submodules, and which repositories a commit can make the server read."""

import shutil
from dataclasses import replace

import pytest

from stories.checks import engine, submodules
from stories.checks.jobs import CheckError, Repository
from stories.checks.text import digest
from tests.checks.projects import Project, command, findings

HAS_LIBRARY = command("grep new a.txt && cat library/value.txt")


@pytest.fixture
def library(tmp_path, workspace):
    library = Project(tmp_path / "library", workspace)
    library.commit({"value.txt": "1", "package.json": "{}", "value.test.js": ""})
    return library


def pin_submodule(project, path, url, commit):
    """Commit a submodule that the project's own clone has not initialized."""
    project.git("config", "--file=.gitmodules", f"submodule.{path}.path", path)
    project.git("config", "--file=.gitmodules", f"submodule.{path}.url", url)
    (project.path / path).mkdir(exist_ok=True)
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    return project.commit({})


def get_head(project):
    return project.git("rev-parse", "HEAD")


def test_submodules_are_checked_out_recursively(project, library, tmp_path):
    nested = Project(tmp_path / "nested", project.workspace)
    pin_submodule(library, "nested", "../nested", nested.commit({"deep.txt": "deep"}))
    base = pin_submodule(project, "library", "../library", get_head(library))
    updated = library.commit({"value.txt": "2"})
    commit = pin_submodule(project, "library", "../library", updated)
    script = f"""set -ex; grep 2 library/value.txt; grep deep library/nested/deep.txt
        test "$(git -C library rev-parse HEAD)" = {updated}; test -z "$(git status --porcelain)" """
    in_code = {"type": "code", "path": "library/value.txt", "pattern": "2"}
    verdict = engine.run(project.job(commit, base, command(script), in_code))
    assert findings(verdict) == set(), verdict
    assert engine.detect_runners(project.workspace, project.repository) == []


def test_a_local_project_supplies_its_own_submodule_clones(project, library):
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path))
    shutil.rmtree(library.path)
    assert findings(project.submit({}, {"a.txt": "new"}, HAS_LIBRARY)) == set()


@pytest.mark.parametrize("change", ["added", "redirected", "nested"])
def test_a_new_url_is_not_read_until_it_is_approved(project, library, tmp_path, change):
    other = Project(tmp_path / "other", project.workspace)
    secret = other.commit({"secret.txt": "secret"})
    base = pin_submodule(project, "library", "../library", get_head(library))
    project.git("checkout", "--quiet", "-b", "work")
    if change == "nested":
        updated = pin_submodule(library, "other", "../other", secret)
        commit = pin_submodule(project, "library", "../library", updated)
    else:
        path = "library" if change == "redirected" else "other"
        commit = pin_submodule(project, path, str(other.path), secret)
    project.repository = replace(project.repository, branch="main")
    job = project.job(commit, base, command("find . -name secret.txt | grep ."))

    held = engine.run(job)
    assert findings(held) == {"pending", "operator:new_dependency"}
    assert held.flags[0]["message"].endswith(f"brings in a new source: {other.path}")
    # With no base to compare with, the target branch decides.
    assert findings(engine.run(replace(job, start_from=None))) == {"fail"}
    other_mirror = project.workspace.root / "mirrors" / digest(str(other.path))
    assert not other_mirror.exists()
    assert findings(engine.run(replace(job, approved=frozenset([held.flags[0]["id"]])))) == set()
    assert other_mirror.exists()


def test_a_local_submodule_must_be_under_an_allowed_root(project, library):
    pin_submodule(project, "library", "../library", get_head(library))
    project.repository = replace(project.repository, allowed_roots=(project.path,))
    with pytest.raises(CheckError, match="not under a directory in `LOOPSITE_REPO_ROOTS`"):
        project.submit({}, {"a.txt": "new"}, HAS_LIBRARY)


def test_an_unpublished_submodule_commit_fails(project, library):
    base = pin_submodule(project, "library", "../library", get_head(library))
    commit = pin_submodule(project, "library", "../library", "f" * len(get_head(library)))
    verdict = engine.run(project.job(commit, base, command("true")))
    assert findings(verdict) == {"fail", "fail:cannot_be_set_up"}
    assert "Push it" in verdict.flags[0]["message"]


def test_an_unreachable_submodule_is_an_error_only_where_it_matters(project, library):
    base = pin_submodule(project, "library", "../absent", "f" * len(get_head(library)))
    commit = project.commit({"a.txt": "new"})
    for run, expected in (("grep new a.txt", set()), ("false", {"fail"})):
        verdict = engine.run(project.job(commit, base, command(run)))
        assert findings(verdict) == {"reviewer:content_not_fetched", *expected}
    with pytest.raises(CheckError, match="Cannot fetch library: Cannot read the repository"):
        engine.run(project.job(commit, base, HAS_LIBRARY))
    changed = pin_submodule(project, "library", "../absent", "e" * len(get_head(library)))
    with pytest.raises(CheckError, match="Cannot fetch library"):
        engine.run(project.job(changed, base, command("true")))


@pytest.mark.parametrize(
    ("project_url", "declared", "expected_url", "has_credential"),
    [
        ("https://a.test/org/app.git", "../lib.git", "https://a.test/org/lib.git", True),
        ("https://a.test/org/app", "git@a.test:org/lib", "https://a.test/org/lib", True),
        ("https://a.test/org/app", "http://a.test/org/lib", "https://a.test/org/lib", True),
        ("git@a.test:org/app", "https://a.test/org/lib", "git@a.test:org/lib", True),
        ("git@a.test:org/app", "../../other/lib", "git@a.test:other/lib", True),
        ("https://a.test/app", "https://a.test:8443/lib", "https://a.test:8443/lib", False),
        ("https://a.test/app", "https://a.test@b.test/lib", "https://a.test@b.test/lib", False),
        ("https://a.test/app", "git@b.test:lib", "https://b.test/lib", False),
        ("https://a.test/app", "/srv/lib", "/srv/lib", False),
        ("/srv/app/.git", "../lib", "/srv/lib", False),
    ],
)
def test_only_the_projects_host_gets_its_credential(
    project_url, declared, expected_url, has_credential
):
    project = Repository(url=project_url, credential="token")
    selected = submodules.select_transport(project, submodules.resolve_url(project_url, declared))
    assert (selected.url, bool(selected.credential)) == (expected_url, has_credential)
