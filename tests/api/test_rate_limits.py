import secrets
import subprocess
import sys
import time
import uuid
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client, override_settings
from django.test.utils import CaptureQueriesContext

from loopsite.identity import rate_limits
from tests.servers import free_port

COUNT_IN_ANOTHER_PROCESS = """
import sys
from loopsite.identity import rate_limits
print(*(rate_limits._count(int(sys.argv[1]), sys.argv[2]) for _ in range(300)))
"""


@pytest.fixture
def clock(monkeypatch):
    """Stands at the 20th second of a minute, so that no test straddles two."""
    clock = SimpleNamespace(now=time.time() // 60 * 60 + 20, monotonic=time.monotonic)
    clock.time = lambda: clock.now
    monkeypatch.setattr(rate_limits, "time", clock)
    return clock


def test_it_refuses_a_key_until_its_next_minute(team, clock):
    agent, reviewer = team.agent, team.reviewer
    with override_settings(RATE_LIMIT=2):
        answers = [agent.send("GET", "/tenants/me") for _ in range(3)]
        reviewer.get("/tenants/me")
        clock.now += 40
        agent.get("/tenants/me")

    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert [answer["X-RateLimit-Remaining"] for answer in answers] == ["1", "0", "0"]
    assert {answer["X-RateLimit-Reset"] for answer in answers} == {str(int(clock.now))}
    assert answers[2]["Retry-After"] == "40"
    assert answers[2].json()["error"]["code"] == "rate_limited"


def test_zero_turns_it_off(team):
    with override_settings(RATE_LIMIT=0):
        assert "X-RateLimit-Limit" not in team.user.send("GET", "/tenants/me")


def test_processes_share_one_count():
    command = [sys.executable, "-c", COUNT_IN_ANOTHER_PROCESS]
    command += [str(int(time.time() // 60)), str(uuid.uuid4())]
    options = {"stdout": subprocess.PIPE, "cwd": settings.BASE_DIR}
    processes = [subprocess.Popen(command, **options) for _ in range(3)]

    counts = [int(count) for process in processes for count in process.communicate()[0].split()]
    assert sorted(counts) == list(range(1, 901))


def test_it_still_counts_while_redis_is_down(team, clock):
    agent = team.agent
    with override_settings(RATE_LIMIT=1, REDIS_URL=f"redis://127.0.0.1:{free_port()}"):
        agent.get("/tenants/me")
        assert agent.refused("GET", "/tenants/me") == (429, "rate_limited")


def test_a_read_writes_nothing_to_the_database(team):
    team.agent.get("/tenants/me")
    with CaptureQueriesContext(connection) as queries:
        team.agent.get("/tenants/me")

    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def create_client(address, raw_key=""):
    headers = {"host": "localhost", "authorization": f"Bearer {raw_key}"}
    return Client(headers=headers, REMOTE_ADDR=address)


@pytest.fixture
def address():
    """An address in the IPv6 documentation range, in a /64 that no other test uses."""
    return f"2001:db8:{secrets.token_hex(2)}:{secrets.token_hex(2)}::1"


@pytest.mark.parametrize("raw_key", ["", "lc_unknown"])
@pytest.mark.parametrize(
    ("method", "path", "expected_status"),
    [
        ("GET", "/api/v1/projects", 401),
        ("GET", "/api/v1/projects/", 401),
        ("OPTIONS", "/api/v1/projects", 204),
        ("GET", f"/api/v1/audit/sth/{uuid.UUID(int=0)}", 404),
        ("GET", "/api/v1/missing", 404),
        ("GET", "/api/v1/skills", 404),
        ("POST", "/mcp", 401),
        ("POST", "/login/begin", 200),
        ("GET", "/login", 200),
        ("GET", "/", 302),
    ],
)
def test_calls_without_a_valid_key_are_limited_by_address(
    database, clock, address, raw_key, method, path, expected_status
):
    client = create_client(address, raw_key)
    with override_settings(RATE_LIMIT=2):
        responses = [client.generic(method, path) for _ in range(3)]
        clock.now += 40
        responses.append(client.generic(method, path))

    statuses = [response.status_code for response in responses]
    assert statuses == [expected_status, expected_status, 429, expected_status]
    assert responses[2]["Retry-After"] == "40"
    assert responses[2].json()["error"]["code"] == "rate_limited"


def test_an_address_over_its_limit_keeps_its_keys_sessions_and_health_checks(team, clock, address):
    anonymous, agent = create_client(address), create_client(address, team.agent.raw_key)
    with override_settings(RATE_LIMIT=3):
        statuses = [anonymous.get("/api/v1/projects").status_code for _ in range(4)]
        assert statuses == [401, 401, 401, 429]
        page = anonymous.get("/login", headers={"accept": "text/html"})
        assert (page.status_code, page["Content-Type"]) == (429, "text/html; charset=utf-8")

        assert agent.get("/api/v1/projects").status_code == 200
        assert agent.get(f"/api/v1/audit/sth/{team.id}").status_code == 200
        assert agent.get("/mcp").status_code == 405
        assert team.browser.get("/", REMOTE_ADDR=address).status_code == 200
        assert anonymous.get("/health?only=database").status_code == 200
        assert anonymous.get("/static/dashboard/theme.css").status_code == 200


@pytest.mark.parametrize(
    ("proxy_count", "forwarded_for", "expected"),
    [
        (0, "198.51.100.1", "192.0.2.1"),
        (1, "198.51.100.1", "198.51.100.1"),
        (1, "203.0.113.9, 198.51.100.1", "198.51.100.1"),
        (2, "203.0.113.9, 198.51.100.1, 192.0.2.2", "198.51.100.1"),
        (2, "198.51.100.1", "198.51.100.1"),
        (1, "", "192.0.2.1"),
        (1, "../secret", "192.0.2.1"),
        (1, "::ffff:198.51.100.1", "198.51.100.1"),
        (1, "2001:db8:1:2:3:4:5:6%eth0", "2001:db8:1:2::"),
    ],
)
def test_the_client_address_comes_only_from_trusted_proxies(proxy_count, forwarded_for, expected):
    meta = {"REMOTE_ADDR": "192.0.2.1", "HTTP_X_FORWARDED_FOR": forwarded_for}
    with override_settings(PROXY_COUNT=proxy_count):
        assert rate_limits.get_client_address(meta) == expected
