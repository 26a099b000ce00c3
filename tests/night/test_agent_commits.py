"""How commits leave the sandbox of an agent that `loopsite work` starts."""

import pytest

from tests.night.scripts import BY_HAND, HAND_IN, read_result, work
from tests.night.test_agent_sandbox import write_files
from tests.repos import Repo

COMMIT = "echo change >> cart.py; git commit -qam Change"
AS_OTHER_USER = ("unshare", "--user", "--map-user=1234", "--map-group=1234")


def run_implementer(developer, shell_script, hand_in="branch='story'", **options):
    """Run `shell_script` as an agent that then hands in. Return its HEAD and its output."""
    developer.plan(BY_HAND)
    script = f"run_shell({shell_script!r})\nhead = subprocess.getoutput('git rev-parse HEAD')\n"
    script += f"print_result(head)\ncall('request-review', {hand_in})"
    output = developer.run(*work(script, "--stories", 1), **options)["said"]
    return read_result(output.splitlines()), output


@pytest.mark.parametrize("wrapper", [(), AS_OTHER_USER], ids=["this user", "unprivileged"])
def test_commit_reaches_the_server_without_a_push(developer, repo, wrapper):
    (repo.path / "cart.py").write_text("uncommitted")

    commit, _ = run_implementer(developer, f"git switch -qc story; {COMMIT}", wrapper=wrapper)

    assert developer.stories()[0]["commit_sha"] == commit == repo.git("rev-parse", "story")
    assert repo.git("branch", "--show-current") == "main"
    assert (repo.path / "cart.py").read_text() == "uncommitted"


def test_commit_on_a_detached_head_reaches_the_server(developer, repo, tmp_path):
    repo.git("worktree", "add", "--quiet", "--detach", worktree := tmp_path / "with space")

    commit, _ = run_implementer(developer, COMMIT, "commit_sha=head", cwd=worktree)

    assert developer.stories()[0]["commit_sha"] == commit != repo.first


def test_commit_made_without_hooks_is_exported_at_exit(developer, repo):
    script = "git switch -qc story; git -c core.hooksPath=/dev/null commit -qm A --allow-empty"

    commit, _ = run_implementer(developer, script, "branch='main'")

    assert repo.git("rev-parse", "story") == commit != repo.first


def test_existing_and_ambiguous_refs_are_not_exported(developer, repo):
    repo.git("branch", "feature")
    repo.git("tag", "v1")
    repo.git("remote", "add", "origin", repo.path / "missing")
    repo.git("update-ref", "refs/remotes/origin/release", "main")
    refs_before = repo.git("show-ref")
    names = ["feature", "v1", "release", "origin/main", "heads/main", repo.first[:12]]
    script = f"{COMMIT}; git tag v2; git replace {repo.first} HEAD"
    script += "".join(f"; git update-ref refs/heads/{name} HEAD" for name in names)
    script += "; git branch -qD feature"

    _, output = run_implementer(developer, script, "commit_sha=head")

    assert repo.git("show-ref") == refs_before
    assert "Branch main was not exported: it is the project's target branch" in output
    assert [name for name in names if f"Branch {name} was not exported" not in output] == []


def test_target_branch_is_not_created(developer, repo, tmp_path):
    clone = tmp_path / "clone"
    repo.git("clone", "--quiet", repo.path, clone)
    repo.git("-C", clone, "branch", "--move", "other")
    repo.git("-C", clone, "remote", "remove", "origin")

    run_implementer(developer, f"git switch -qc main; {COMMIT}", "branch='main'", cwd=clone)

    assert repo.git("-C", clone, "branch", "--list", "main") == ""


@pytest.mark.parametrize("user_action", ["commit", "check out"])
def test_exported_branch_stays_once_the_user_takes_it(developer, repo, user_action):
    run_implementer(developer, f"git switch -qc story; {COMMIT}")
    if user_action == "commit":
        repo.fix("story")
    else:
        repo.git("switch", "--quiet", "story")
    expected_commit = repo.git("rev-parse", "story")
    story = {"number": "2.1", "title": "Second", **BY_HAND}
    epic = {"number": 2, "title": "More", "stories": [story]}
    developer.api.post(f"{developer.project}/import?merge=true", {"epics": [epic]})
    script = f"run_shell('git switch -q story; {COMMIT}')\n"

    output = developer.run(*work(script + HAND_IN, "--stories", 1))["said"]

    assert "Branch story was not exported" in output
    assert repo.git("rev-parse", "story") == expected_commit


def test_git_runs_nothing_that_the_agent_configured_outside_the_sandbox(developer, repo, tmp_path):
    marker = tmp_path / "executed"
    repo.commit({".hooks/post-checkout": "#!/bin/sh\n"})
    (repo.path / ".hooks/post-checkout").chmod(0o755)
    repo.git("config", "core.hooksPath", ".hooks")
    keys = ["core.fsmonitor", "core.alternateRefsCommand", "uploadpack.packObjectsHook"]
    script = "git switch -qc story"
    script += "".join(f"; git config {key} 'touch {marker}; false'" for key in keys)
    script += f"; echo 'touch {marker}' >> .hooks/post-checkout; {COMMIT}"

    run_implementer(developer, script)
    repo.git("status")
    repo.git("switch", "--quiet", "--create", "other")

    assert not marker.exists()


@pytest.mark.parametrize("hooks_path", [".git/hooks", ".husky"])
def test_users_hooks_run_in_the_sandbox_and_signing_is_off(developer, repo, hooks_path):
    write_files(repo.path, {f"{hooks_path}/commit-msg": "#!/bin/sh\necho Checked > $1"})
    repo.git("config", "commit.gpgSign", "true")
    if hooks_path != ".git/hooks":
        repo.git("config", "core.hooksPath", hooks_path)

    script = f"git config core.hooksPath {hooks_path}; git switch -qc story; {COMMIT}"
    commit, _ = run_implementer(developer, script)

    assert developer.stories()[0]["commit_sha"] == commit
    assert repo.git("log", "-1", "--format=%s", "story") == "Checked"


def test_agent_in_a_clone_fetches_and_pushes_but_not_to_the_target(developer, repo, tmp_path):
    clone = tmp_path / "clone"
    repo.git("clone", "--quiet", "--depth=1", f"file://{repo.path}", clone)
    target_commit = repo.commit({"later.txt": "Not in the clone yet"})
    repo.git("branch", "teammate")
    script = f"git fetch -q; git switch -qc local {target_commit}; {COMMIT}"
    script += "; git push -q origin HEAD:story; git commit -q --amend -m Amended"
    script += "; git push -qf origin HEAD:story HEAD:main HEAD:teammate"

    commit, output = run_implementer(developer, script, cwd=clone)

    assert developer.stories()[0]["commit_sha"] == commit == repo.git("rev-parse", "story")
    assert repo.git("rev-parse", "main", "teammate").split() == [target_commit] * 2
    assert "Branch teammate was not exported" in output
    assert repo.git("branch", "--list", "local") == ""


def test_submodule_and_virtual_environment_work_in_the_copy(developer, repo, tmp_path):
    library = Repo(tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.path, "library")
    repo.commit({".gitignore": ".venv\n"})
    write_files(tmp_path, {"python/bin/python": "#!/bin/sh\necho Interpreter", "python/lib/os": ""})
    (repo.path / ".venv/bin").mkdir(parents=True)
    (repo.path / ".venv/bin/python").symlink_to(tmp_path / "python/bin/python")
    script = (
        'test -z "$(git status --porcelain 2>&1)"; git -C library log --oneline; .venv/bin/python'
    )

    _, output = run_implementer(developer, script, "branch='main'")

    assert "Change cart.py" in output
    assert "Interpreter" in output


def test_reviewer_reads_the_commit_and_exports_nothing(developer, repo):
    commit, _ = run_implementer(developer, f"git switch -qc story; {COMMIT}")
    refs_before = repo.git("show-ref")
    script = f"print_result(subprocess.getoutput('git show {commit}:cart.py'))\n"
    script += f"run_shell('git switch -q story; {COMMIT}')\n"
    script += f"call('reject', reason='Incomplete.', commit_sha='{commit}')"

    summary = developer.run(*work(script, "--stories", 1, role="reviewer"))

    assert read_result(summary["said"].splitlines()).endswith("change")
    assert repo.git("show-ref") == refs_before
