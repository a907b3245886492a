"""A person uses the dashboard in real Chromium, while calls are held at a real proxy."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser_page
from tests.support.dashboard import Dashboard
from tests.support.hooks import Client, wire
from tests.support.world import eventually

expect.set_options(timeout=30_000)


@pytest.fixture
def ui(world):
    return Dashboard(world)


@pytest.fixture
def page(world, ui):
    wire(world, "claude-code")
    with browser_page() as page:
        page.goto(ui.link)
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_held_call_appears_is_approved_runs_and_is_undone(world, page, proxy):
    loads = []
    page.on("load", loads.append)
    call = proxy.start("write_file", path=str(world.outside), content="new")
    for words in ("Overwrites ~/Documents/thesis.txt", "Can be undone", "outside-workspace", "s left"):
        expect(page.locator(".card")).to_contain_text(words)
    expect(page).to_have_title("(1) Wardkeep asks")
    button(page, "Allow once").click()
    assert not proxy.reply(call).refused
    assert world.outside.read_text() == "new"
    assert world.log()[0]["approver"] == "dashboard"

    page.get_by_role("link", name="Activity", exact=True).click()
    page.locator(".entry", has_text="approved").click()
    button(page, "Undo this call").click()
    button(page.locator("dialog"), "Undo").click()
    expect(page.get_by_text("Restored 1 item")).to_be_visible()
    assert world.outside.read_text() == "the only copy"
    button(page, "Take that back").click()
    eventually(lambda: world.outside.read_text() == "new")
    assert not loads


def test_markup_stays_text_in_every_view(world, page, proxy):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    call = proxy.start(markup, **{markup: f"{markup}\u202e\x1b"})
    expect(page.locator(".card .tool")).to_have_text(f"files / {markup}")
    expect(page.locator(".card dd")).to_have_text(f"{markup}\\u{{202e}}\\u{{1b}}")
    assert not page.locator("main img, main b").count()
    button(page, "Session").click()
    proxy.reply(call)
    for key in "23":
        page.keyboard.press(key)
        expect(page.locator("main :is(.activity .entry, .policy .tight)")).to_contain_text(markup)
        assert not page.locator("main img, main b").count()


def test_burst_is_one_card_answered_by_key_and_an_answer_elsewhere_withdraws_a_card(page, proxy, person):
    page.keyboard.press("4")
    expect(page.get_by_role("switch")).to_be_visible()
    calls = [proxy.start("frobnicate", n=n) for n in range(3)]
    button(page, "Answer").click()
    expect(page.locator(".card")).to_contain_text("3 calls")
    other = proxy.start("defrobnicate")
    expect(page.locator(".card")).to_have_count(2)
    expect(button(page, "Deny").first).to_be_enabled()
    page.keyboard.press("d")
    assert all("The user said no" in proxy.reply(call).text for call in calls)
    person.answer("once")
    assert not proxy.reply(other).refused
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_selection_stays_with_a_burst_that_grows(page, proxy):
    proxy.start("frobnicate")
    expect(page.locator(".card")).to_have_count(1)
    proxy.start("defrobnicate", n=0)
    expect(page.locator(".card")).to_have_count(2)
    page.keyboard.press("j")
    proxy.start("defrobnicate", n=1)
    expect(page.locator(".card.selected")).to_contain_text("2 calls")
    expect(page.locator(".card.selected")).to_be_focused()


def test_key_does_not_answer_a_card_that_is_out_of_sight(page, proxy):
    calls = [proxy.start(f"frobnicate_{n}") for n in range(8)]
    expect(page.locator(".card")).to_have_count(8)
    expect(button(page, "Deny").first).to_be_enabled()
    page.locator("p.hints").scroll_into_view_if_needed()
    page.keyboard.press("o")
    expect(page.locator(".card", has_text="frobnicate_0")).to_be_in_viewport()
    page.keyboard.press("d")
    assert proxy.reply(calls[0]).refused


def test_session_is_searched_replayed_exported_and_undone(world, page, proxy):
    notes = world.write("notes.md", "mine")
    world.git("init")
    world.run("snooze")
    proxy.call("get_first")
    proxy.call("write_file", path=str(notes), content="theirs")
    page.keyboard.press("2")
    page.locator("aside a", has_text="2 calls").click()
    expect(button(page, "Replay")).to_be_visible()  # Opening the session clears the search.
    page.keyboard.press("/")
    page.keyboard.type("notes")
    page.wait_for_url(lambda url: url.endswith("text=notes"))  # A part of the word would already find the call.
    expect(page.locator(".entry")).to_have_count(1)
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".entry[open]")).to_contain_text("theirs")
    button(page, "Replay").click()
    expect(page.locator(".replay h3")).to_contain_text("get_first")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".replay")).to_contain_text("Step 2 of 2")
    with page.expect_download() as export:
        button(page, "Export evidence").click()
    world.run("verify", export.value.path())
    button(page, "Rewind session").click()
    button(page.locator("dialog"), "Rewind").click()
    eventually(lambda: notes.read_text() == "mine")


def test_policy_is_edited_and_the_switches_are_thrown_at_phone_width(world, page, proxy):
    page.set_viewport_size({"width": 360, "height": 700})
    world.policy("approval: {timeout: 0s}\n")
    assert all(proxy.call("frobnicate", text="x" * 500).refused for _ in range(2))
    page.keyboard.press("3")
    editor = page.get_by_role("textbox", name="Policy")
    expect(editor).to_have_value("approval: {timeout: 0s}\n")
    expect(button(page, "Add to draft")).to_be_visible()
    editor.fill("version: 1\nprofle: strict")
    expect(page.locator(".findings")).to_contain_text('did you mean "profile"')
    expect(button(page, "Save")).to_be_disabled()
    expect(button(page, "Add to draft")).to_be_hidden()
    button(page, "Revert").click()
    button(page, "Add to draft").click()
    expect(page.get_by_text("2 of the last 2 calls would be decided differently")).to_be_visible()
    page.get_by_label("A call to try").fill("files/frobnicate {}")
    expect(page.locator(".trial .badge")).to_have_text("allow")
    button(page, "Save").click()
    expect(page.get_by_text("It applies from the next call")).to_be_visible()
    assert not proxy.call("frobnicate", text="x" * 500).refused

    page.get_by_role("link", name="Health").click()
    for state in ("Locked", "Live"):
        page.get_by_role("switch").click()
        expect(page.locator("#state")).to_have_text(state)
        assert proxy.call("get_x").refused == (state == "Locked")
    button(page, "10 min").click()
    expect(page.locator("#state")).to_have_text("Snoozed for 10m")
    assert not proxy.call("defrobnicate").refused
    for key, part in zip("1234", (".questions .entry", ".activity .entry", ".editor", ".switch"), strict=True):
        page.keyboard.press(key)
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_reload_stays_signed_in_and_another_tab_does_not(ui, page):
    page.reload()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    other = page.context.new_page()
    other.goto(ui.address)
    expect(other.get_by_text("This tab is not signed in")).to_be_visible()
    other.goto(ui.link)
    expect(other.get_by_text("That link was already used")).to_be_visible()
    other.goto(ui.another_link())
    expect(other.get_by_text("Nothing needs you")).to_be_visible()
    ui.process.terminate()
    expect(page.locator("#state")).to_have_text("Disconnected")


def test_health_names_unguarded_clients_and_paid_resources_and_checks_the_record(world, page):
    world.write("~/.cursor/mcp.json", '{"mcpServers": {"notes": {"command": "notes-server"}}}')
    world.run("snooze")
    released = world.submit("Bash", command="aws ec2 run-instances --instance-type p4d.24xlarge")
    world.request("finish", {"status": "ok", "call": released["call"]})
    eventually(lambda: world.request("status")["paid_resources"])
    page.keyboard.press("4")
    expect(page.locator("li", has_text="Cursor").first).to_contain_text("Not guarded")
    expect(page.locator(".panel", has_text="Paid resources")).to_contain_text("run-instances")
    button(page, "Verify now").click()
    expect(page.get_by_text("each signed and chained")).to_be_visible()


def test_one_press_allows_no_call_that_was_not_shown_and_each_can_be_answered_alone(world, page, person):
    world.policy("approval: {timeout: 0s}")
    world.submit("Read", file_path="a")
    for name in [*(f"test-{number}" for number in range(28)), "production"]:
        world.project = world.write(f"~/{'live' if name == 'production' else 'app'}/notes").parent
        world.submit("Bash", command=f"kubectl delete namespace {name}")
    lines = page.locator(".card .one")
    expect(lines).to_have_count(29)
    expect(button(page, "Deny").first).to_be_enabled()
    page.keyboard.press("o")
    eventually(lambda: len(person.open_questions()) < 29)
    world.request("status")  # It is served once the daemon has given the answer to them all.
    expect(lines).to_have_count(len(left := person.open_questions()))
    assert "production" in left[-1].reason
    expect(lines.last).to_contain_text("in ~/live")

    expect(lines.last.locator(".differs")).to_contain_text("production")
    lines.last.get_by_role("button", name="Deny this call").click()
    expect(lines).to_have_count(len(left) - 1)
    assert [question.id for question in person.open_questions()] == [question.id for question in left[:-1]]


@pytest.mark.parametrize("width", [1100, 375])
def test_timeline_shows_files_and_diffs_and_rewinds_after_a_preview(world, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    world.write("app.py", "first = 1\n")
    world.write("<b>notes.md", "the only copy\n")
    client = Client(world)
    for command, content in (("./one", "second = 2\n"), ("./two", "<img src=x>\n")):
        payload = client.payload("Bash", {"command": command})
        client.send(payload)
        world.write("app.py", content)
        if command == "./two":
            eventually(lambda: page.evaluate("document.getElementById('state').textContent") == "Live")
            page.wait_for_timeout(1500)  # The tab finds a daemon that has just started at its next tick.
            world.path("<b>notes.md").unlink()
        client.send(payload, "PostToolUse")
    client.call("Bash", command="git push origin main")
    expect(page.locator(".notice", has_text="deleted <b>notes.md")).to_contain_text("wardkeep undo")
    world.write("persons.md")
    world.end_turn(world.write("~/transcript.jsonl"))

    page.get_by_role("link", name="Activity", exact=True).click()
    entry = page.locator(".entry", has_text="./two")
    expect(entry.locator(".changed")).to_contain_text("<b>notes.mdapp.py")
    entry.locator("summary").click()
    expect(entry.locator(".diff .added")).to_have_text("+<img src=x>\n")
    expect(entry.locator(".diff .deleted")).to_have_text(["-the only copy\n", "-second = 2\n"])
    assert not page.locator("main img, main b").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    button(entry, "Rewind to here").click()
    for words in ("Restores (2)", "~/app/app.py", "Removes (1)", "Does not take back (1)", "git push origin main"):
        expect(page.locator("dialog")).to_contain_text(words)
    assert not world.path("<b>notes.md").exists()
    button(page.locator("dialog"), "Rewind").click()
    expect(page.get_by_text("Restored 3 items")).to_be_visible()
    assert [world.path(name).read_text() for name in ("app.py", "<b>notes.md")] == ["second = 2\n", "the only copy\n"]


def test_card_says_when_the_end_of_a_command_is_out_of_sight(world, page):
    world.policy("approval: {timeout: 0s}")
    world.submit("Bash", command="echo fine\n" * 40 + "npm publish", description="Short")
    expect(page.locator(".card dd.longer")).to_contain_text("npm publish")
    expect(page.locator(".card dd:not(.longer)")).to_have_text("Short")


def test_what_is_typed_while_the_policy_is_being_saved_stays(world, page):
    world.policy("version: 1\n")
    page.keyboard.press("3")
    editor = page.get_by_role("textbox", name="Policy")
    expect(editor).to_have_value("version: 1\n")
    editor.fill("profile: strict\n")

    def type_on(route):
        editor.fill("profile: strict\n# more\n")
        route.continue_()

    page.route("**/api/save", type_on)
    button(page, "Save").click()
    expect(page.get_by_text("It applies from the next call")).to_be_visible()
    assert editor.input_value() == "profile: strict\n# more\n"
    assert (world.state / "policy.yaml").read_text() == "profile: strict\n"
    expect(button(page, "Save")).to_be_enabled()
