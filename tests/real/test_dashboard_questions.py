"""A person clears questions on the dashboard, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.backlog import thirty_questions
from tests.support.browser import browser_page
from tests.support.dashboard import Dashboard
from tests.support.world import eventually

expect.set_options(timeout=30_000)


@pytest.fixture
def page(world):
    world.state.mkdir(exist_ok=True)
    with browser_page() as page:
        page.goto(Dashboard(world).link)
        expect(page.locator("p.hints")).to_be_visible()
        yield page


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def read_all(card):
    for line in card.locator(".one").all():
        line.evaluate("line => { line.scrollIntoView({block: 'center'}); dispatchEvent(new Event('scroll')); }")


def test_thirty_questions_are_counted_and_cleared_by_rule_project_and_session(world, page, person):
    retry = thirty_questions(world)
    expect(page.locator("#count")).to_have_text("30")
    expect(page.locator(".total")).to_have_text("30 questions")

    page.get_by_label("Answer together by").select_option("rule")
    writes = page.locator(".card", has_text="All that the rule outside-workspace asks")
    expect(writes).to_contain_text("2 projects")
    expect(writes).to_contain_text("of 18 that you have seen")
    read_all(writes)
    writes.get_by_label("What Session and Always cover").select_option(label="Remember for all of ~/Documents/notes")
    button(writes, "Session").click()
    expect(page.locator("#count")).to_have_text("12")
    assert retry("app", "Write", file_path=str(world.path("~/Documents/notes/another.md")), content="")

    page.get_by_label("Answer together by").select_option("project")
    page.set_viewport_size({"width": 375, "height": 700})
    site = page.locator(".card", has_text="in ~/site")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    button(site, "Deny").click()
    expect(page.locator("#count")).to_have_text("6")

    page.get_by_label("Answer together by").select_option("session")
    expect(page.locator(".card")).to_have_count(1)
    button(page, "Deny this call").first.click()
    expect(page.locator("#count")).to_have_text("5")
    read_all(page.locator(".card"))
    page.get_by_label("Always holds in every project").check()
    button(page, "Always").click()
    expect(page.locator("#count")).to_be_hidden()
    assert not person.open_questions()
    assert not retry("app", "Bash", command="dropdb test_0")
    assert retry("blog", "Bash", command="dropdb test_1")


def test_question_whose_call_starts_the_daemon_reaches_the_page(world, page):
    eventually((world.state / "daemon.awaited").exists)
    assert not (world.state / "daemon.lock").exists()
    call = {"tool": "frobnicate", "origin": world.origin(door="hook", conversation="a"), "client_can_ask": True}
    assert world.request("judge", call | {"deadline": 0}, b"{}")["decision"] == "deny"
    expect(page.locator(".card")).to_contain_text("frobnicate")


def test_away_is_started_shown_and_ended(world, page):
    page.get_by_text("Leaving agents unattended?").click()
    page.get_by_label("Project", exact=True).fill("~/app")
    page.get_by_label("May spend").fill("20eur")
    button(page, "Go away").click()
    expect(page.locator(".away-now")).to_contain_text("~/app, 8h left, 0 of 20 eur spent")
    assert "they are away" in world.submit("Bash", command="npm publish")["message"]
    button(page, "I am back").click()
    expect(page.locator(".away-now")).to_be_empty()
    assert not world.json_lines("away", "--json")
