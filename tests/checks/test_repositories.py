"""Reading a repository and its history."""

from dataclasses import replace

import pytest

from stories.checks import diffs, repositories
from stories.checks.jobs import CheckError, Repository, UnknownRevision

LINES = "".join(f"line {number}\n" for number in range(30))


@pytest.fixture
def ask(project):
    def call(function, *args, **options):
        return function(project.workspace, project.repository, *args, **options)

    return call


def test_it_resolves_commits_and_branches(project, ask):
    first = project.commit({"a": "1"})
    project.git("branch", "old")
    second = project.commit({"a": "2"})
    assert ask(repositories.read_head) == ("main", second)
    assert ask(repositories.resolve) == second
    assert ask(repositories.resolve, branch="old") == first
    assert ask(repositories.resolve, commit=first[:10].upper()) == first
    assert ask(repositories.contains, commit=second, ancestor=first)
    assert not ask(repositories.contains, commit=first, ancestor=second)
    assert "-1\n" in ask(diffs.read_diff, first, second)


@pytest.mark.parametrize(
    "asked", [{"commit": "f" * 40}, {"commit": "--all"}, {"branch": "gone"}, {"branch": "*"}]
)
def test_it_refuses_what_the_repository_does_not_have(project, ask, asked):
    project.commit({"a": "1"})
    with pytest.raises(UnknownRevision, match="Push it"):
        ask(repositories.resolve, **asked)


def test_it_says_when_there_is_nothing_to_read(project, ask, tmp_path):
    with pytest.raises(CheckError, match="no default branch with a commit"):
        ask(repositories.read_head)
    with pytest.raises(CheckError, match="Cannot read the repository"):
        repositories.read_head(project.workspace, Repository(url=str(tmp_path / "missing")))
    with pytest.raises(CheckError, match="no branch 'trunk'"):
        repositories.read_head(project.workspace, replace(project.repository, branch="trunk"))


@pytest.mark.parametrize("merge", ["--no-ff", "--squash"])
def test_it_finds_where_work_landed(project, ask, merge):
    base = project.commit({"a": LINES})
    project.git("checkout", "--quiet", "-b", "work")
    commit = project.commit({"a": LINES.replace("line 25", "done")})
    project.git("checkout", "--quiet", "main")
    before = project.commit({"a": "first\n" + LINES})
    assert ask(repositories.find_landing, base=base, commit=commit, head=before) is None
    project.git("merge", "--no-commit", merge, "work")
    landed, head = project.commit({}), project.commit({"b": ""})
    assert ask(repositories.find_landing, base=base, commit=commit, head=head) == landed


def test_the_same_line_at_another_position_is_not_a_landing(project, ask):
    repeated = "pass\n" * 20
    base = project.commit({"a": f"{repeated}return\n{repeated}"})
    project.git("checkout", "--quiet", "-b", "work")
    commit = project.commit({"a": f"pass\nassert is_admin\n{repeated[5:]}return\n{repeated}"})
    project.git("checkout", "--quiet", "main")
    head = project.commit({"a": f"{repeated}return\npass\nassert is_admin\n{repeated[5:]}"})
    assert ask(repositories.find_landing, base=base, commit=commit, head=head) is None


@pytest.mark.parametrize(
    "url",
    ["ext::true", "--upload-pack=true", "relative/path", "https://me:pw@example.test/a", "/a\nb"],
)
def test_it_refuses_an_address(url):
    with pytest.raises(ValueError, match="address"):
        repositories.local_path(url)


def test_it_tells_local_addresses_from_remote_ones(project):
    assert repositories.local_path(project.path.as_uri()) == project.path
    assert repositories.local_path("git@example.test:shop/cart.git") is None


def test_it_refuses_a_repository_that_borrows_from_another(project, tmp_path):
    project.commit({"a": "1"})
    project.git("clone", "--quiet", "--shared", ".", str(tmp_path / "borrower"))
    with pytest.raises(ValueError, match="borrows from another place"):
        repositories.local_path(str(tmp_path / "borrower"))
