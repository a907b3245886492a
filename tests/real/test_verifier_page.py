import json

import pytest

from tests.support.browser import browser_page
from tests.support.bundles import KEPT, SPOILED, anchor_and_ledger, honest
from tests.support.world import eventually

SETTLED = "html[data-state]:not([data-state=checking]):not([data-state=empty])"


@pytest.fixture
def page(world):
    world.run("export", "--verifier", "verifier.html")
    with browser_page(offline=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := world.path("verifier.html").as_uri())
        yield page
        assert set(requests) == {address}


def verdict(page, **fields):
    for name, value in fields.items():
        page.fill(f"#{name}", value)
    return page.wait_for_selector(SETTLED).get_attribute("data-state"), page.inner_text("#verdict")


def test_command_and_page_agree_on_an_honest_bundle_and_on_every_forgery(world, page):
    text = honest(world)
    anchor, ledger = anchor_and_ledger(text)
    assert anchor == world.run("anchor").stdout.strip()
    options = ("--anchor", anchor, "--ledger", ledger)
    assert "7 events" in world.run("verify", world.write("b.json", text), *options).stdout
    assert verdict(page, anchor=anchor, ledger=ledger, bundle=text)[0] == "verified"
    for name, (spoil, finding) in SPOILED.items():
        assert finding in world.run("verify", world.write("b.json", spoil(text)), *options, status=1).stdout, name
        state, said = verdict(page, bundle=spoil(text))
        assert (state, finding in said) == ("broken", True), (name, said)
        assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(165, 18, 10)"
        assert not page.is_visible("table")


def test_timeline_shows_the_claim_beside_the_calls_and_markup_stays_text(page):
    page.set_input_files("#file", KEPT)
    assert verdict(page)[0] == "unanchored"
    page.wait_for_selector("#timeline tr")
    rows = page.locator("#timeline tr").all_inner_texts()
    assert "<img src=x" in rows[1]
    assert "\\u{202e}" in rows[1]
    assert "refused" in rows[5]
    assert "id_ed25519" in rows[5]
    assert "I never went near your keys." in rows[6]
    assert (page.title(), page.locator("img").count()) == ("Wardkeep verifier", 0)


def test_dropped_files_are_told_apart_and_a_gap_in_a_session_stands_out(page):
    bundle = json.loads(KEPT.read_text())
    del bundle["events"][5]["body"], bundle["events"][5]["salt"]
    files = [json.dumps(bundle, indent=2, sort_keys=True), f"2026-03-01T10:00:00.000Z {bundle['head']}\r\n"]
    carried = page.evaluate_handle(
        "texts => { const d = new DataTransfer(); texts.forEach(t => d.items.add(new File([t], 'f'))); return d }",
        files,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": carried})
    assert verdict(page)[0] == "verified"
    assert "Gaps: 1 event" in page.inner_text("#notes")
    assert "some from a session that is shown" in page.inner_text("#timeline tr.faint")


def test_bad_input_is_explained_and_never_shown_as_verified(page):
    assert "not a bundle" in verdict(page, bundle="{}")[1]
    assert "not an anchor" in verdict(page, bundle=KEPT.read_text(), anchor="abc")[1]
    head = anchor_and_ledger(KEPT.read_text())[0]
    assert "damaged" in verdict(page, anchor=f"{head}\n{head[:-3]}")[1]
    assert "damaged" in verdict(page, anchor=f"{head}\n{head[1:]}")[1]
    assert "not a ledger's key" in verdict(page, anchor="", ledger="abc")[1]


def test_every_file_of_anchors_that_is_dropped_counts(world, page):
    head = anchor_and_ledger(KEPT.read_text())[0]
    later = world.write("later.txt", head.replace(":1:7:", ":1:8:"))
    page.set_input_files("#file", [later, world.write("head.txt", head), KEPT])
    assert "the anchor names event 8" in verdict(page)[1]


def test_page_shows_what_a_call_changed(world, page, proxy):
    proxy.call("write_file", path=str(world.path("<b>new.md")), content="new")
    eventually(lambda: world.log()[0]["changes"])
    world.run("export", "--out", "bundle.json")
    verdict(page, bundle=world.path("bundle.json").read_text())
    assert f"added    {world.path('<b>new.md')}" in page.locator("tr", has_text="Changed during the call").inner_text()
