from tests.cast import Caller
from tests.ledger import steps


def get_gate_url(plan):
    return plan.team.user.get(f"/projects/{plan.id}/gate")["data"]["url"]


def query_gate(url, commit):
    return Caller().send("GET", f"{url.partition('/api/v1')[2]}/{commit}").status_code


def test_the_url_survives_a_signing_key_rotation(team, repo, plan):
    url = get_gate_url(plan)

    steps.rotate_signing_key(team)

    assert get_gate_url(plan) == url
    assert query_gate(url, repo.first) == 200


def test_rotation_invalidates_every_earlier_url_even_during_a_halt(team, other_team, repo, plan):
    path = f"/projects/{plan.id}/gate/rotate"
    assert team.orchestrator.refused("POST", path) == (403, "wrong_role")
    assert other_team.user.refused("POST", path) == (404, "not_found")
    urls = [get_gate_url(plan), team.user.post(path)["data"]["url"]]
    steps.halt(team)

    urls.append(team.user.post(path)["data"]["url"])

    assert [query_gate(url, repo.first) for url in urls] == [404, 404, 200]
    assert team.actions(plan.id).count("gate_url_rotated") == 2


def test_the_project_page_shows_and_rotates_the_url(team, repo, plan):
    old_url, page_path = get_gate_url(plan), f"/projects/{plan.id}/"
    assert old_url in team.browser.get(page_path).text

    page = team.browser.post(f"{page_path}rotate-gate/", follow=True)

    assert get_gate_url(plan) in page.text
    assert query_gate(old_url, repo.first) == 404
