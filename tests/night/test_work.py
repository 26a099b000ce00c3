"""`loopsite work`, against a real server."""

import json
import os
import signal
import sys

import pytest

from loopsite.demo.site import Client, Refused
from tests.night.scripts import BY_HAND, HAND_IN, is_locked, read_result, work
from tests.night.test_night import STAND_IN
from tests.servers import free_port, wait_until


def stand_in(role, *options):
    return ("work", "--role", role, *options, "--", sys.executable, STAND_IN, role, "{mcp_config}")


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_the_command_gets_the_story_as_data_and_one_key_alone(developer, sandbox):
    title = "$(touch pwned) `touch pwned`; \x1b[2J {mcp_config} ü"
    developer.plan(BY_HAND | {"title": title}, BY_HAND)
    script = "print_result([sys.stdin.read(), dict(os.environ), os.listdir()])\n"
    secrets = {"LOOPCTL_ORCH_KEY": "x", "MY_OWN_KEY": developer.api.raw_key}

    done = developer.run(
        *work(script + HAND_IN, "--stories", 1), EDITOR="ed", LOOPSITE_SANDBOX=sandbox, **secrets
    )

    prompt, environment, file_names = read_result(done["said"].splitlines())
    assert json.dumps(title, ensure_ascii=False) in prompt
    assert "pwned" not in file_names
    assert "\x1b" not in done["said"]
    assert environment["EDITOR"] == "ed"
    assert not environment.keys() & {*secrets, "LOOPSITE_HOME", "LOOPSITE_DATABASE_URL"}
    assert not any("pwned" in value for value in environment.values())
    assert (done["stopped"], [one["outcome"] for one in done["done"]]) == ("stories", ["handed in"])
    with pytest.raises(Refused, match="key_revoked"):
        Client(developer.server.url, environment["LOOPCTL_API_KEY"]).get("/work")


def test_it_keeps_the_lease_alive(developer, tmp_path):
    developer.plan(BY_HAND)
    developer.api.fetch("PATCH", "/tenants/me", {"settings": {"lease_seconds": 15}})
    (resume_file := tmp_path / "resume").touch()
    script = f"while not os.path.getsize('{resume_file}'): time.sleep(0.1)\n"
    process = developer.start(*work(script + HAND_IN, "--stories", 1, "--expose", resume_file))

    def actions():
        return [entry["action"] for entry in developer.api.get("/audit/entries")["data"]]

    wait_until(lambda: "lease_renewed" in actions())
    resume_file.write_text("resume")

    assert developer.finish(process)["done"][0]["outcome"] == "handed in"
    assert "lease_lapsed" not in actions()


def test_it_backs_off_and_gives_up_on_a_story_without_starving_the_rest(developer):
    developer.plan(BY_HAND, BY_HAND)
    script = "assert json.load(open(os.environ['LOOPSITE_STORY_FILE']))['number'] == '1.2'\n"
    script += "call('escalate', reason='It contradicts 1.1.')"

    done = developer.run(*work(script, "--attempts", 4, "--pause", 0.01), code=1)

    assert (done["stopped"], done["set_aside"]) == ("failures", ["1.1"])
    assert [one["outcome"] for one in done["done"]] == ["escalated"]
    assert "Pausing for 0.03 s" in done["said"]
    given_back = developer.stories()[0]
    assert (given_back["state"], given_back["claim_epoch"]) == ("pending", 4)
    assert developer.run("status")["projects"][0]["given_back"][0]["times"] == 4


@pytest.mark.parametrize(
    ("stop_signal", "sandbox"),
    [(signal.SIGINT, "bubblewrap"), (signal.SIGTERM, "bubblewrap"), (signal.SIGTERM, "none")],
)
def test_stopping_it_ends_the_agent_and_gives_the_story_back(
    developer, tmp_path, stop_signal, sandbox
):
    developer.plan(BY_HAND)
    (lock_file := tmp_path / "lock").touch()
    script = "signal.signal(signal.SIGTERM, lambda *_: sys.exit('Received SIGTERM'))\n"
    script += f"subprocess.run(['flock', '{lock_file}', 'sleep', '600'])"
    process = developer.start(*work(script, "--expose", lock_file), LOOPSITE_SANDBOX=sandbox)
    wait_until(lambda: is_locked(lock_file))

    os.kill(process.pid, stop_signal)

    summary = developer.finish(process, code=130)
    assert summary["stopped"] == "interrupted"
    assert "Received SIGTERM" in summary["said"]
    wait_until(lambda: not is_locked(lock_file))
    assert developer.stories()[0]["state"] == "pending"


def test_it_ends_an_agent_that_hangs(developer):
    developer.plan(BY_HAND)

    done = developer.run(*work("time.sleep(600)", "--timeout", 0.01), code=1)

    assert "ran out of time" in done["said"]
    assert developer.stories()[0]["state"] == "pending"


def test_it_stops_at_its_bounds_while_others_have_work(developer):
    developer.plan(BY_HAND)

    assert developer.run(*work("", "--minutes", 0.02, role="reviewer"))["stopped"] == "minutes"
    assert developer.run(*work("", "--wait", 0, role="reviewer"))["stopped"] == "wait"


def test_each_role_does_its_part_and_stops_at_what_needs_a_person(developer):
    developer.api.fetch("PATCH", developer.project, {"auto_verify": False})
    developer.plan(BY_HAND, BY_HAND | {"depends_on": ["1.1"]})

    developer.run(*work(HAND_IN, "--stories", 1))
    reviewed = developer.run(*stand_in("reviewer", "--stories", 1))
    approved = developer.run(*stand_in("verifier"))

    assert [done["done"][0]["outcome"] for done in (reviewed, approved)] == ["reviewed", "approved"]
    assert approved["stopped"] == "nothing_left"


def test_it_says_at_once_what_keeps_it_from_starting(developer):
    reviewers = developer.api.make_key("reviewer").raw_key
    nowhere = f"http://localhost:{free_port()}"

    def refusal(*arguments, **variables):
        return developer.run(*arguments, code=1, **variables)["said"]

    assert "no program 'no-such-agent'" in refusal("work", "--role", "agent", "--", "no-such-agent")
    assert "has the role reviewer" in refusal(*work(""), LOOPCTL_API_KEY=reviewers)
    assert "loopsite serve" in refusal(*work(""), LOOPSITE_URL=nowhere, LOOPCTL_API_KEY=reviewers)
    developer.api.post("/projects", {"name": "Other", "slug": "other"})
    assert "Name one of: other, shop" in refusal(*work(""))
    assert developer.run(*work("", "--project", "other"))["stopped"] == "nothing_left"
