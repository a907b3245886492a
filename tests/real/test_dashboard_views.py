"""The dashboard's activity, report and warnings, in real Chromium, on a desktop and at phone width."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser_page
from tests.support.conversation import UNATTENDED
from tests.support.dashboard import Dashboard
from tests.support.hooks import wire
from tests.support.work import Work
from tests.support.world import eventually

expect.set_options(timeout=30_000)

NAMESPACES = [f"kubectl delete namespace review-app-for-branch-{number}" for number in (1, 2, 3)]
MARKUP = "<img src=x><b>Fix the title</b>"


@pytest.fixture(scope="module")
def tab():
    with browser_page() as page:
        yield page


@pytest.fixture
def page(world, tab):
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.goto(Dashboard(world).link)
    expect(tab.locator("#state")).not_to_be_empty()
    yield tab
    tab.goto("about:blank")


@pytest.fixture
def night(world):
    wire(world, "claude-code")
    world.policy(UNATTENDED)
    notes = world.write("notes/idea.md", "the only copy")
    app = Work(world, prompt="Clean up the review apps, then release")
    app.shell("./build", lambda: [notes.unlink(), world.write("bundle.js")])
    app.shell("git push origin main")
    app.shell("npm run dev", run_in_background=True)
    for command in NAMESPACES:
        app.begin(command)
    site = Work(world, "chat-2", folder=world.home / "site", prompt=MARKUP)
    site.shell("ls")
    site.unhooked(f"./deploy '{MARKUP}'")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_every_view_says_when_no_client_is_guarded(world, page):
    for key in "12345":
        page.keyboard.press(key)
        expect(page.locator(".alarms")).to_contain_text(re.compile("No client is guarded.*wardkeep init"))
    page.keyboard.press("1")
    expect(page.locator("#state")).to_have_text("Not guarded")
    expect(page.get_by_text("Nothing needs you")).to_be_hidden()
    wire(world, "claude-code", "cursor")
    expect(page.locator("#state")).to_have_text("Live")
    world.write("~/.claude/settings.json", "{}")
    expect(page.locator(".alarms")).to_contain_text("wardkeep init --client claude-code")
    expect(page.locator("#state")).to_have_text("Needs attention")


def test_sessions_are_told_apart_and_the_address_holds_the_view(world, night, page):
    rows = page.locator(".entry")
    page.keyboard.press("2")
    expect(page.locator("aside a strong")).to_have_text(["All sessions", "site", "app"])
    expect(page.locator("aside .prompt").first).to_have_text(MARKUP)
    expect(page.locator("aside .counts").last).to_have_text("6 calls2 files3 waiting")
    expect(rows.locator(".where").first).to_have_text("site · claude-code")

    page.get_by_label("Project").select_option(label="~/app")
    expect(rows).to_have_count(6)
    page.get_by_label("Search").fill("kubectl")
    expect(rows).to_have_count(3)
    world.run("approvals", "allow", "1")
    world.run("approvals", "deny", "2")
    expect(rows.locator(".badge")).to_have_text(["still open", "denied later", "allowed later"])
    rows.last.click()
    page.wait_for_url("**call=*")
    page.reload()
    expect(page.locator(".entry[open]")).to_contain_text("was allowed later, for a retry; did not run")
    expect(page.get_by_label("Search")).to_have_value("kubectl")
    expect(rows).to_have_count(3)
    page.go_back()
    expect(rows).to_have_count(6)

    page.evaluate("call => location.hash = `activity?text=kubectl&call=${call}`", world.log()[2]["id"])
    expect(page.locator(".entry[open]")).to_contain_text("Started in the background; not seen to end")


def test_at_phone_width_rows_wrap_and_a_rewind_shows_what_it_cannot_take_back(world, night, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.keyboard.press("2")
    page.locator("aside a", has_text="Clean up").click()
    commands = page.locator(".entry > summary > code")
    expect(commands).to_have_count(6)
    assert fits(page) and commands.evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    button(page, "Rewind session").click()
    for words in ("~/app/notes/idea.md", "~/app/bundle.js", "Does not take back (1)", "git push origin main"):
        expect(page.locator("dialog")).to_contain_text(words)
    assert not world.path("notes/idea.md").exists()


@pytest.mark.parametrize("width", [1200, 375])
def test_report_is_read_and_acted_on(world, night, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_role("link", name="Report").click()
    expect(page.locator(".project h2")).to_have_text(["site", "app"])
    expect(page.locator(".part.unguarded")).to_contain_text(MARKUP)
    expect(page.locator(".part.waiting .copyable code").first).to_have_text("wardkeep approvals allow 1")
    assert fits(page) and not page.locator("main img, main b").count()
    page.get_by_label("Project").select_option(label="~/app")
    expect(page.locator(".project h2")).to_have_text(["app"])
    page.reload()
    expect(page.locator(".project h2")).to_have_text(["app"])
    button(page, "Undo this call").click()
    button(page.locator("dialog"), "Undo").click()
    eventually(world.path("notes/idea.md").exists)
    expect(page.locator(".part.harms")).to_contain_text("undone")
    page.locator(".part.background").get_by_role("link").click()
    expect(page.locator(".entry[open]")).to_contain_text("npm run dev")


def test_evidence_comes_with_its_anchor_and_a_verifier_that_accepts_it(world, night, page):
    page.keyboard.press("2")
    with page.expect_download() as bundle:
        button(page, "Export evidence").click()
    anchor = page.locator(".evidence .copyable code").text_content()
    with page.expect_download() as verifier:
        button(page, "Download the verifier").click()
    verifier.value.save_as(world.home / "verifier.html")
    world.run("verify", bundle.value.path(), "--anchor", anchor)
    page.goto((world.home / "verifier.html").as_uri())
    page.get_by_label("Expected anchor").fill(anchor)
    page.locator("#file").set_input_files(bundle.value.path())
    expect(page.locator("[data-state=verified]")).to_be_visible()


def test_evidence_of_the_chosen_project_has_no_other_projects_calls(world, night, page):
    page.keyboard.press("2")
    page.get_by_role("search").get_by_label("Project").select_option(label="~/site")
    expect(page.locator(".entry")).to_have_count(1)
    with page.expect_download() as bundle:
        button(page, "Export evidence").click()
    assert "kubectl" not in bundle.value.path().read_text()
    expect(page.locator(".evidence")).to_contain_text("this project's calls")


def test_comply_page_fits_a_phone(world, night, tab):
    report = world.home / "report.html"
    world.start("comply", "--framework", "hipaa", "--report", report).communicate()
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto(report.as_uri())
    expect(tab.locator(".probes").first).to_be_visible()
    assert fits(tab)
