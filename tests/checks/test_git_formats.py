"""Repositories in each of git's formats, and the `.git` of a checkout."""

import shutil

import pytest
from django.core.management import call_command

from stories.checks import diffs, engine, repositories, revisions
from stories.checks.git import open_mirror
from stories.checks.jobs import CheckError, UnknownRevision
from stories.checks.sandbox import open_box
from stories.checks.trees import Tree
from tests.checks.projects import Project, command, findings, statuses

IS_UPDATED = command("grep -q new a.txt")


def clone_project(project, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Project(project.path.with_name("clone"), project.workspace)
    shutil.rmtree(clone.path)
    project.git("clone", "--quiet", *options, project.path.as_uri(), str(clone.path))
    return clone


@pytest.fixture(params=["sha1", "sha256"])
def any_project(request, tmp_path, workspace):
    return Project(tmp_path / "repository", workspace, f"--object-format={request.param}")


def test_a_checkout_has_history_tags_and_an_identity(any_project):
    project = any_project
    base = project.commit({"a.txt": "old"}, "First")
    project.git("tag", "--annotate", "--message=Release", "v1.0")
    commit = project.commit({"a.txt": "new"})
    project.commit({"a.txt": "later"})
    project.git("tag", "v2.0")
    script = f"""set -ex
        git diff-index --quiet HEAD
        test "$(git rev-parse HEAD)" = {commit}
        test "$(git tag)" = v1.0
        test "$(git describe --dirty)" = v1.0-1-g{commit[:7]}
        test "$(git show HEAD^:a.txt)" = old
        git commit --allow-empty -m Test
        git init /tmp/own && git -C /tmp/own commit --allow-empty -m Test"""
    verdict = engine.run(project.job(commit, base, command(script)))
    assert findings(verdict) == set(), verdict


def test_a_checkout_cannot_change_the_mirror(project):
    script = """objects=$(cat .git/objects/info/alternates) && test -d "$objects/pack" &&
        ! touch "$objects/new" && ! test -e "$objects/../config" && git tag added && rm -rf .git"""
    assert statuses(project.check({"a.txt": ""}, command(script))) == ["pass"]
    with open_mirror(project.workspace, project.repository) as mirror:
        assert mirror.words("tag") == []
        assert mirror.attempt("fsck").ok


def test_a_mix_of_two_commits_is_a_clean_checkout(project):
    base = project.commit({"a.txt": "old", "b.txt": "old"})
    commit = project.commit({"a.txt": "new", "b.txt": "new"})
    with open_mirror(project.workspace, project.repository) as mirror:
        assert mirror.obtain(commit)
        base_tree = Tree.at(mirror, base)
        mix = base_tree.taking(Tree.at(mirror, commit, beside=base_tree), "b.txt".__eq__)
        with open_box(project.workspace) as box:
            mix.check_out_repository(box)
            script = "git status --porcelain; git rev-parse HEAD^; git show HEAD:a.txt HEAD:b.txt"
            assert box.run(["sh", "-c", script], cwd="project").output.decode() == f"{base}\noldnew"


def test_sha256_ids_and_their_abbreviations_resolve(tmp_path, workspace):
    project = Project(tmp_path / "repository", workspace, "--object-format=sha256")
    # The mirror is created before the repository has an id that shows its format.
    with pytest.raises(UnknownRevision):
        repositories.resolve(workspace, project.repository, commit="f" * 64)
    first, second = project.commit({"a.txt": "old"}), project.commit({"a.txt": "new"})
    assert repositories.resolve(workspace, project.repository) == second
    for length in (7, 40, 63, 64):
        assert repositories.resolve(workspace, project.repository, commit=first[:length]) == first
    assert revisions.find(workspace, project.repository, "HEAD^") == first
    assert "+new" in diffs.read_diff(workspace, project.repository, first, second)


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
def test_an_incomplete_clone_is_a_source(any_project, option):
    for content in ("first", "second", "old"):
        any_project.commit({"a.txt": content, "directory/b.txt": content})
    clone = clone_project(any_project, option)
    for path in ("a.txt", "directory/b.txt"):
        verdict = clone.submit({}, {path: "new"}, command(f"git log && grep -q new {path}"))
        assert findings(verdict) == set(), verdict


def test_files_that_a_partial_clone_lacks_are_an_error_until_it_has_them(project):
    base, commit = project.commit({"a.txt": "old"}), project.commit({"a.txt": "new"})
    clone = clone_project(project, "--filter=blob:none")
    with pytest.raises(CheckError, match=f"partial clone .* `git archive {base}"):
        engine.run(clone.job(commit, base, IS_UPDATED))
    clone.git("archive", "--output=/dev/null", base)
    assert findings(engine.run(clone.job(commit, base, IS_UPDATED))) == set()


def test_the_mirror_follows_a_shallow_clone_that_is_deepened(project):
    base, commit = project.commit({"a.txt": "old"}), project.commit({"a.txt": "new"})
    clone = clone_project(project, "--depth=1")
    assert repositories.resolve(clone.workspace, clone.repository) == commit
    clone.git("fetch", "--quiet", "--unshallow")
    assert findings(engine.run(clone.job(commit, base, IS_UPDATED))) == set()


def test_try_downloads_the_files_that_a_partial_clone_lacks(any_project, capsys):
    base, commit = any_project.commit({"a.txt": "old"}), any_project.commit({"a.txt": "new"})
    clone = clone_project(any_project, "--filter=blob:none")
    call_command("try", str(clone.path), "--command", IS_UPDATED["run"])
    assert capsys.readouterr().out.endswith(f"PASS {commit[:12]} against {base[:12]}\n")
