"""The dashboard in real Chromium, with a virtual authenticator for the passkey."""

import re
import uuid

import pytest
from django.contrib import admin
from playwright.sync_api import expect

from loopsite.identity.models import Passkey
from loopsite.identity.services import invitations, login
from stories.models import Story
from tests.cast import Caller, Team
from tests.dashboard.scenes import Scene
from tests.plans import Plan, PlannedStory, work

expect.set_options(timeout=30_000)


@pytest.fixture
def founder(visit):
    visitor = visit()
    visitor.user = Caller(visitor.sign_up(invitations.invite(), f"Équipe {uuid.uuid4().hex[:8]}"))
    return visitor


@pytest.fixture
def enter(visit):
    """A new team, and its operator's browser, signed in as by `loopsite login`."""

    def sign_in(**options):
        visitor, team = visit(**options), Team()
        visitor.page.goto(login.issue_link(Passkey.objects.get(tenant=team.id)))
        return team, visitor

    return sign_in


def test_from_the_sign_up_link_to_a_first_verified_story(founder, repo):
    page = founder.page
    founder.follow("Attach a repository")
    page.get_by_label("Name").fill("Shop")
    page.get_by_label("Repository").fill(str(repo.path))
    founder.click("Add the project")

    founder.follow("Write a story")
    page.get_by_label("Title").fill("Add up the cart")
    page.get_by_label("What must be true").fill("It reads well")
    founder.click("Add a criterion")
    page.get_by_label("Holds when").last.select_option("code")
    page.get_by_label("Path").last.fill("cart.py")
    page.get_by_label("Regular expression").last.fill("sum")
    expect(page.get_by_label("Test name").last).to_be_hidden()
    founder.click("Add the story")

    founder.follow("Home")
    founder.click("Issue three keys")
    expect(page.get_by_role("heading", name="Your new keys")).to_be_visible()
    keys = dict.fromkeys(re.findall(r"lc_[\w-]{20,}", page.inner_text("main")))
    founder.agent, founder.reviewer, founder.orchestrator = map(Caller, keys)
    founder.follow("I have copied them")
    expect(page.locator(".steps .done")).to_have_count(3)

    founder.id = founder.user.actor.tenant_id
    story = PlannedStory(founder, Story.objects.get(tenant=founder.id).id)
    story.review(repo.fix())
    story.step(founder.orchestrator, "verify")
    work(founder)
    expect(page.get_by_text("1 thing waits for you")).to_be_visible()
    founder.follow("Review queue")
    expect(page.locator(".diff .added")).to_contain_text("return sum(prices)")
    founder.click("Approve")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert story["state"] == "verified"


def test_signing_out_and_in_again_leads_to_the_page_that_was_asked_for(founder, visit):
    founder.click("Sign out")
    founder.page.wait_for_url("**/login")
    founder.page.goto("/board/?q=x")
    founder.click("Sign in with a passkey")
    founder.page.wait_for_url("**/board/?q=x")

    stranger = visit()
    stranger.page.goto("/")
    stranger.click("Sign in with a passkey")
    expect(stranger.page.get_by_role("alert")).to_contain_text("No passkey answered")


def test_a_halt_appears_by_itself_and_is_cleared_by_passkey(founder):
    banner, tenant_id = founder.page.locator(".banner"), founder.user.actor.tenant_id
    founder.follow("Board")
    founder.user.post(f"/admin/tenants/{tenant_id}/halt", {"reason": "Runaway"})
    expect(banner).to_contain_text("Runaway")
    project = {"name": "Shop", "slug": "shop"}
    assert founder.user.refused("POST", "/projects", project) == (503, "tenant_halted")
    founder.click("Clear with your passkey")
    expect(founder.page.get_by_text("The halt is cleared.")).to_be_visible()
    expect(banner).to_have_count(0)
    founder.user.post("/projects", project)


def test_a_second_passkey_is_added_and_the_first_revoked(founder):
    page = founder.page
    page.goto("/passkeys/new/")
    page.get_by_label("Name").fill("Security key")

    # The new device is plugged in once the old one has answered.
    def swap_devices(route):
        founder.devtools.send("WebAuthn.removeVirtualAuthenticator", founder.device)
        founder.add_device()
        route.continue_()

    page.route("**/*step=create", swap_devices)
    founder.click("Add a passkey")
    expect(page.get_by_text("Added Security key.")).to_be_visible()
    page.locator("tbody tr:last-child a").first.click()
    founder.click("Revoke")
    page.locator("dialog [value=yes]").click()
    page.wait_for_url(re.compile("/login"))
    founder.click("Sign in with a passkey")
    expect(page.get_by_text("Revoked", exact=True)).to_be_visible()


def test_the_queue_is_worked_by_keyboard(enter):
    team, visitor = enter()
    page, plan = visitor.page, Plan(team)
    stories = [plan.story(None, title=f"Story {letter}") for letter in "ABCD"]
    for story in stories:
        story.review()
        story.step(team.orchestrator, "verify")

    def press(key, then_shows):
        page.keyboard.press(key)
        expect(page.locator("#shown h2.title")).to_contain_text(then_shows)
        page.wait_for_load_state()

    page.goto("/queue/")
    press("j", "Story B")
    press("a", "Story C")
    page.keyboard.type("rjust a draft")
    press("Enter", "Story D")
    assert [story["verified_status"] for story in stories[1:3]] == ["verified", "rejected"]
    assert stories[2]["last_failure"]["reason"] == "just a draft"
    page.keyboard.press("x")
    press("k", "Story A")
    page.keyboard.type("xa")
    expect(page.locator("dialog")).to_contain_text("Approve all 2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Approved 2 of 2.")).to_be_visible()
    assert (stories[0]["state"], stories[3]["state"]) == ("verified", "verified")


def test_the_board_moves_by_itself(enter):
    team, visitor = enter()
    story = Plan(team).story(None)
    visitor.follow("Board")
    story.start()
    expect(visitor.page.get_by_role("region", name="Implementing")).to_contain_text("Add up")


def test_every_page_fits_a_phone_in_the_dark_and_runs_no_agents_text(enter, repo):
    team, visitor = enter(viewport={"width": 375, "height": 700}, color_scheme="dark")
    scene = Scene(team, repo, f"<img src=x onerror=alert(1)>{'w' * 40}")
    lists = [f"/{page.route}" for page in admin.site.pages if page.link]
    for path in *lists, f"{scene.manual.path}/", f"{scene.manual.path}/edit/":
        visitor.page.goto(path)
        assert visitor.page.evaluate("document.documentElement.scrollWidth") == 375, path
        assert visitor.page.locator("html.dark").count() == 1
        assert visitor.page.locator("main img").count() == 0
    visitor.click("Menu")
    visitor.click("Light or dark")
    visitor.follow("Home")
    expect(visitor.page.locator("html.dark")).to_have_count(0)


def test_the_manual_and_the_api_reference_work_within_the_policy(visit):
    page, header = visit().page, "Content-Security-Policy"
    assert "default-src 'none'" in page.goto("/wiki/re-execution").header_value(header)
    expect(page.locator("td.right").first).to_have_css("text-align", "right")

    assert "script-src 'self'" in page.goto("/swaggerui").header_value(header)
    page.locator(".opblock-tag").first.click()
    page.locator(".opblock-summary").first.click()
    expect(page.get_by_text("Responses").first).to_be_visible()


def test_a_double_click_issues_one_key(enter):
    team, visitor = enter()
    visitor.page.goto("/keys/new/")
    visitor.page.get_by_label("Name").fill("Builder")
    button = visitor.page.get_by_role("button", name="Issue the key")

    # Only `detail` distinguishes the second click, so this needs no race with the navigation.
    is_second_click_cancelled = button.evaluate(
        """button => !button.dispatchEvent(
            new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true})
        )"""
    )
    assert is_second_click_cancelled
    button.dblclick()

    expect(visitor.page.get_by_text("Never expires")).to_be_visible()
    assert [key["name"] for key in team.user.get("/api_keys")["api_keys"]].count("Builder") == 1
