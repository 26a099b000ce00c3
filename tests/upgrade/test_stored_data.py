"""What a release stored is migrated without loss, passes `audit`, and can be worked on."""

import json
import subprocess

import pytest

from tests.host import clients
from tests.servers import MANAGE, wait_until
from tests.upgrade.installations import read_backup_tables

# Loopsite never writes these tables of Django's.
UNUSED_TABLES = {"django_admin_log"}
# `table.column` for each stored value that a migration changes on purpose. Test its new value.
MIGRATED_COLUMNS = {"stories_project.target_branch", "verification_run.fingerprint"}
# `restore` appends a `restored` entry to each log, and signs a new head.
LOG_STATE_COLUMNS = {
    "ledger_tip.last_at",
    "ledger_tip.last_hash",
    "ledger_tip.peaks",
    "ledger_tip.signed_size",
    "ledger_tip.size",
    "tenants_tenant.witness_value",
}


def run_audit(*arguments):
    result = subprocess.run([*MANAGE, "audit", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def download(installation, path, file_name):
    response = installation.get_client("user").send("GET", path)
    assert response.status == 200, response.data
    file_path = installation.directory / file_name
    file_path.write_bytes(response.data)
    return file_path


def get_story(installation, story_id):
    return installation.get_client("user").get(f"/stories/{story_id}")["story"]


def audit_receipt(installation, story_id):
    receipt_path = download(installation, f"/stories/{story_id}/receipt", "receipt.json")
    return run_audit(receipt_path, "--key", installation.release.directory / "public_key.pem")


def verify_story(installation, story_id):
    installation.get_client("orchestrator").post(f"/stories/{story_id}/verify")
    wait_until(lambda: get_story(installation, story_id)["state"] == "verified")
    assert audit_receipt(installation, story_id).startswith("OK")


def review_story(installation, story_id):
    reviewer = installation.get_client("reviewer")
    story = get_story(installation, story_id)
    body = {"commit_sha": story["commit_sha"]}
    if story["state"] == "implementing":
        reviewer.post(f"/stories/{story_id}/report", body)
    reviewer.post(f"/stories/{story_id}/review-complete", body)


def submit_new_story(installation, project_id, name):
    """Creates, claims and submits a story that adds `<name>.py`, and returns its id."""
    planner, agent = installation.get_client("orchestrator"), installation.get_client("agent")
    epic = planner.post(f"/projects/{project_id}/epics", {"number": 9, "title": name})["epic"]
    binding = {"type": "code", "path": f"{name}.py", "pattern": "True"}
    criteria = [{"description": "It is defined", "verification_criterion": binding}]
    fields = {"number": "9.1", "title": name, "acceptance_criteria": criteria}
    story_id = planner.post(f"/epics/{epic['id']}/stories", fields)["story"]["id"]
    agent.post(f"/stories/{story_id}/contract", {"story_title": name, "ac_count": 1})
    agent.post(f"/stories/{story_id}/claim")
    agent.post(f"/stories/{story_id}/start")

    installation.run_git("switch", "--quiet", "--create", name)
    (installation.repository_path / f"{name}.py").write_text(f"{name} = True\n")
    installation.run_git("add", "--all")
    installation.run_git("commit", "--quiet", "--message", f"Add {name}")
    commit_sha = installation.run_git("rev-parse", "HEAD")
    installation.run_git("switch", "--quiet", "main")
    agent.post(f"/stories/{story_id}/request-review", {"commit_sha": commit_sha})
    return story_id


def test_the_backup_has_a_row_in_every_table(release):
    tables = read_backup_tables(release.directory / "backup.zip")

    assert {name for name, rows in tables.items() if not rows} == UNUSED_TABLES


def test_the_stored_receipt_and_log_pass_audit(release):
    directory, story = release.directory, release.stories["landed"]
    key_option = ["--key", directory / "public_key.pem"]

    output = run_audit(directory / "receipt.json", *key_option, "--commit", story["commit_sha"])
    assert output.startswith(f"OK: story {story['id']}")
    output = run_audit(directory / "log.jsonl", *key_option, "--head", directory / "head.json")
    assert output.startswith("OK")


def test_every_stored_value_is_preserved(installation):
    upgraded_tables = read_backup_tables(installation.upgraded_backup_path)
    changed_columns = set()
    for table, rows in read_backup_tables(installation.original_backup_path).items():
        for row in rows:
            # A table with no `id` has its primary key in the first column.
            key_column = "id" if "id" in row else next(iter(row))
            (upgraded_row,) = [
                candidate
                for candidate in upgraded_tables[table]
                if candidate[key_column] == row[key_column]
            ]
            changed_columns |= {
                f"{table}.{column}"
                for column, value in row.items()
                if column not in upgraded_row or upgraded_row[column] != value
            }

    if installation.is_restored:
        changed_columns -= LOG_STATE_COLUMNS
    assert changed_columns - MIGRATED_COLUMNS == set()


def test_the_log_extends_the_stored_signed_head(installation):
    directory = installation.release.directory
    log_path = download(installation, "/audit/export", "log.jsonl")
    head = json.loads((directory / "head.json").read_text())

    run_audit(log_path, "--key", directory / "public_key.pem", "--head", directory / "head.json")
    witnessed = installation.get_client("agent").post("/audit/witness", head)
    assert witnessed["data"]["status"] == "consistent"


def test_verified_stories_stay_verified_and_their_receipts_pass_audit(installation):
    for story in installation.release.stories.values():
        if story["state"] == "verified":
            assert get_story(installation, story["id"])["state"] == "verified"
    for name in ("landed", "approved_flag", "verified_without_repository"):
        story_id = installation.release.stories[name]["id"]
        assert audit_receipt(installation, story_id).startswith(f"OK: story {story_id}")


def test_a_landed_story_stays_landed(installation):
    story_id = installation.release.stories["landed"]["id"]

    assert installation.get_client("agent").get(f"/stories/{story_id}/landing")["data"]["landed_at"]


@pytest.mark.parametrize(
    ("story_name", "expected"), [("verified", True), ("stacked", True), ("claimed", False)]
)
def test_the_stored_gate_url_responds(installation, story_name, expected):
    release = installation.release
    commit_sha = release.stories[story_name]["commit_sha"] or installation.run_git(
        "rev-parse", "rejected"
    )
    url = f"{installation.url}/api/v1{release.manifest['gate_path']}/{commit_sha}"

    assert clients.fetch("GET", url).json()["data"]["verified"] is expected


@pytest.mark.parametrize("story_name", ["awaiting_review", "reported"])
def test_a_submitted_story_can_be_reviewed_and_verified(installation, story_name):
    story_id = installation.release.stories[story_name]["id"]

    review_story(installation, story_id)
    verify_story(installation, story_id)


def test_the_commit_of_each_stored_run_is_attributed_to_its_claimant(installation):
    tables = read_backup_tables(installation.upgraded_backup_path)
    claimants = {(row["story_id"], row["round"]): row["key_id"] for row in tables["stories_claim"]}
    expected = {
        (run["story_id"], claimants[run["story_id"], run["round"]], run["commit_sha"])
        for run in tables["verification_run"]
        if run["commit_sha"] and run["purpose"] != "backfill"
    }
    submissions = {row["id"]: row for row in tables["stories_submission"]}

    assert installation.release.stories["rejected"]["id"] in {row[0] for row in expected}
    assert expected == {
        (submission["story_id"], submission["key_id"], change["change_id"])
        for change in tables["stories_submittedchange"]
        if (submission := submissions[change["submission_id"]])
    }
    assert not any(row["is_complete"] for row in submissions.values())


def test_a_stored_review_still_counts(installation):
    verify_story(installation, installation.release.stories["reviewed"]["id"])


def test_stored_runners_run_and_their_approved_flag_is_not_raised_again(installation):
    """The id of the project's approved `suite_unusable` flag is a digest of its runner."""
    story_id = submit_new_story(installation, installation.release.projects["configured"], "added")

    review_story(installation, story_id)
    verify_story(installation, story_id)
    runs = installation.get_client("user").get(f"/stories/{story_id}/verification_runs")["data"]
    assert [flag["cleared_by"] for flag in runs[0]["flags"]] == ["operator"]


def test_a_rotated_key_works_and_a_revoked_key_does_not(installation):
    assert installation.get_client("rotated").send("GET", "/tenants/me").status == 200
    assert installation.get_client("revoked").send("GET", "/tenants/me").status == 401


def test_a_rotated_key_is_linked_to_its_replacement(installation):
    keys = installation.get_client("user").get("/api_keys")["api_keys"]

    (old_key,) = [key for key in keys if key["replaced_by_id"]]
    (new_key,) = [key for key in keys if key["id"] == old_key["replaced_by_id"]]
    assert installation.release.manifest["keys"]["rotated"].startswith(new_key["key_prefix"])
    assert old_key["agent_id"] == new_key["agent_id"]


def test_a_halt_holds_until_the_stored_passkey_clears_it(installation):
    user = installation.get_client("halted_user")
    assert user.get("/tenants/me")["tenant"]["custody_halted_at"]

    installation.host.run("clear_halt", "--tenant", "team-halted")

    assert user.post("/projects", {"name": "New", "slug": "new"})


def test_invitations_and_sessions_survive_a_migration_but_not_a_restore(installation):
    manifest = installation.release.manifest
    # A move to PostgreSQL is a backup and a restore.
    is_restored = (
        installation.is_restored or "LOOPSITE_DATABASE_URL" in installation.host.environment
    )
    cookie = {"Cookie": f"loopsite_session={manifest['session_id']}"}

    statuses = {
        clients.fetch("GET", f"{installation.url}/signup?token={token}").status
        for token in manifest["invitation_tokens"].values()
    }
    assert statuses == {403 if is_restored else 200}
    response = clients.fetch("GET", f"{installation.url}/", headers=cookie)
    assert response.status == (302 if is_restored else 200)
