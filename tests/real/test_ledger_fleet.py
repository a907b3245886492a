"""Real devices in scratch homes, a real ledger, and its page in Chromium."""

import contextlib
import json
import os
import shutil
import socket
import tempfile
import time
from datetime import datetime
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.browser import browser_page
from tests.support.hooks import Client
from tests.support.ledger import HEALTHY, Laptop, Served
from tests.support.world import World, eventually
from wardkeep.ledger.messages import LedgerRefusedError, Remark
from wardkeep.record.events import timestamp

LEASE_SECONDS = 9
NO_PAYROLL = "rules: [{id: no-payroll, when: {path: payroll.csv}, then: deny}]"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture
def served(world):
    return Served(world, "--lease", f"{LEASE_SECONDS}s")


@pytest.fixture
def new_device(served):
    """Each is enrolled and wired by the one line of an onboarding script."""
    with contextlib.ExitStack() as stack:

        def enrolled(label, *options):
            root = Path(tempfile.mkdtemp(prefix="wk"))
            stack.callback(shutil.rmtree, root, ignore_errors=True)
            device = stack.enter_context(contextlib.closing(World(root)))
            device.write("~/.claude/settings.json", "{}")
            device.run("ledger", "enrol", served.url, "--init", *options, stdin=served.token(label))
            return device

        yield enrolled


def problems(served):
    time.sleep(0.1)  # Spares the machine while a test waits.
    return {label: member.problems for label, member in served.members().items()}


def stopped_by(rule, answer):
    return rule in answer.out + answer.err and (answer.blocks or answer.decision in ("ask", "deny"))


def publish(served, text, *options):
    served.run("publish", served.world.write("team.yaml", text), *options)


def sign_in(page, served, token):
    page.goto(served.url)
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Sign in").click()


def look_at(page, name):
    """No view scrolls sideways, on a desk or a phone. With SCREENSHOTS set to a folder, each is saved there."""
    for width in (375, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)


def test_five_devices_show_their_true_state_within_one_lease(served, new_device):
    publish(served, "rules: []")
    devices = {label: new_device(label) for label in ("healthy", "unwired", "snoozed", "offline", "stale")}
    eventually(lambda: not any(problems(served).values()), 60)

    # A folder in the place of its copy keeps this one from storing a new policy, as a full disk would.
    devices["stale"].run("stop")
    (devices["stale"].state / "team/rules.wat").mkdir()
    served.world.write("rules.wat", (Path(__file__).parents[2] / "examples/office_rules.wat").read_text())
    publish(served, f"{NO_PAYROLL}\nwasm: [{{module: rules.wat}}]")
    eventually(lambda: sum(codes == [] for codes in problems(served).values()) == 4, 60)
    devices["stale"].submit("Read", file_path="notes.md")  # Its daemon now has another home folder in its environment.
    assert stopped_by("no-payroll", Client(devices["healthy"], wired=True).call("Read", file_path="payroll.csv"))
    devices["snoozed"].run("snooze", "30m")
    devices["unwired"].write("~/.claude/settings.json", "{}")
    devices["offline"].kill_daemon()
    changed_at = time.time()

    truth = {
        "unwired": ["unwired"],
        "snoozed": ["snoozed"],
        "stale": ["stale-policy"],
        "offline": ["offline"],
        "healthy": [],
    }
    eventually(lambda: problems(served) == truth, 60)
    print(f"all five were true after {time.time() - changed_at:.1f} s of a {LEASE_SECONDS} s lease")
    [times] = served.rows("SELECT last_contact, expected_by FROM devices WHERE label = 'offline'")
    last_contact, offline_from = map(datetime.fromisoformat, times)
    assert round((offline_from - last_contact).total_seconds()) <= LEASE_SECONDS
    listed = served.json_lines("devices")
    assert [(device["label"], device["problems"]) for device in listed] == list(truth.items())
    assert served.json_lines("refusals", "--since", "1h")[0] == {"rule": "no-payroll", "refused": 1, "asked": 0}
    stored = b"".join(path.read_bytes() for path in served.folder.iterdir())
    assert not any(str(device.home).encode() in stored for device in devices.values())

    token = served.run("viewers", "add", "lead").stdout
    with browser_page() as page:
        sign_in(page, served, token)
        page.get_by_text("4 of 5 devices have a problem").wait_for()
        rows = page.locator(".devices tbody tr").all()
        shown = [(row.get_by_role("link").inner_text(), row.locator(".badge").all_inner_texts()) for row in rows]
        assert shown == [(label, codes or ["guarded"]) for label, codes in truth.items()]
        assert page.get_by_text("is on 4 of 5 devices").is_visible()
        look_at(page, "devices")
        page.get_by_role("link", name="unwired", exact=True).click()
        assert "Guarded: no client." in page.locator(".history li").first.inner_text()
        look_at(page, "device")

    scraped = httpx.get(f"{served.url}/metrics", headers={"Authorization": f"Bearer {token.strip()}"}).text
    samples = [sample for family in text_string_to_metric_families(scraped) for sample in family.samples]
    found = {one.labels["label"]: [one.labels["problem"]] for one in samples if one.name == "wardkeep_device_problem"}
    assert found | {"healthy": []} == truth
    assert 'wardkeep_rule_calls_total{decision="deny",rule="no-payroll"} 1.0' in scraped


def test_page_keeps_text_as_text_and_closes_when_its_token_is_revoked(served):
    laptop = Laptop(served)
    publish(served, f"# {MARKUP}\nrules: []")
    publish(served, NO_PAYROLL, "--observe")
    laptop.client.lease(HEALTHY)
    rule = MARKUP + "x" * 100
    laptop.client.send([laptop.stop_call("a")], [Remark(1, "deny", rule), Remark(1, "ask", rule, trial=1)])
    with served.opened() as ledger:
        ledger.members.note_incident(laptop.chain.device.id, LedgerRefusedError("broken", MARKUP))
    with browser_page(color_scheme="dark") as page:
        sign_in(page, served, "wrong")
        page.get_by_role("alert").wait_for()
        look_at(page, "sign-in")
        sign_in(page, served, served.viewer())
        for view in ("Policy", "Refusals", "Incidents"):
            page.get_by_role("navigation").get_by_role("link", name=view).click()
            page.wait_for_url(f"**/{view.lower()}")
            assert MARKUP in page.locator("main").inner_text()
            assert (page.locator("main img, main script").count(), page.title()) == (0, f"{view} · Wardkeep ledger")
            look_at(page, view.lower())
        assert page.evaluate("getComputedStyle(document.body).getPropertyValue('--allow')")  # The dashboard's colours.
        assert page.evaluate("document.cookie") == ""
        cookies = page.context.cookies()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("Token").wait_for()
        page.context.add_cookies(cookies)  # As if they had been stolen.
        sign_in(page, served, served.viewer("second"))
        page.get_by_role("button", name="Sign out").wait_for()
        served.run("viewers", "revoke", "second")
        page.reload()
        assert page.get_by_label("Token").is_visible() and laptop.label not in page.content()


def test_device_reports_observing_work_while_unguarded_uninstalling_and_leaving(served, new_device):
    device = new_device("ana")

    def becomes(*codes):
        eventually(lambda: problems(served)["ana"] == list(codes), 60)

    assert problems(served)["ana"] == []
    device.run("away", "1h")
    eventually(lambda: served.members()["ana"].state.away, 60)
    device.write(".wardkeep.yaml", "profile: observe")
    device.run("trust")
    becomes("observing")
    device.path(".wardkeep.yaml").unlink()
    becomes()

    device.run("stop")
    device.run("uninstall", "--yes")
    assert problems(served)["ana"] == ["uninstalled", "unwired"]  # Idle, so far.
    use = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make deploy"}}
    line = {"timestamp": timestamp(time.time()), "cwd": str(device.project), "message": {"content": [use]}}
    device.write("~/.claude/projects/app/chat.jsonl", json.dumps(line))
    becomes("worked-unguarded", "uninstalled", "unwired")

    device.run("ledger", "leave")
    assert problems(served)["ana"] == ["left"]
    assert "invite ana --replace" in device.run("ledger", "enrol", served.url, served.token("ana"), status=1).stderr
    device.run("ledger", "enrol", served.url, served.run("invite", "ana", "--replace").stdout, "--init")
    assert problems(served)["ana"] == []
    served.run("revoke", "ana")
    assert "has been revoked" in device.run("doctor", status=1).stdout


def test_first_call_after_a_stop_meets_the_new_policy_and_a_silent_ledger_holds_up_no_more(world, served):
    world.run("ledger", "enrol", served.url, served.token())
    world.run("stop")
    publish(served, NO_PAYROLL)
    assert world.submit("Read", file_path="payroll.csv")["rule"] == "no-payroll"
    world.run("stop")
    served.kill()
    with socket.create_server(("127.0.0.1", served.port)):  # It takes connections, and never answers.
        assert world.submit("Read", file_path="notes.md")["decision"] == "allow"
        assert not world.request("status")["ledger"]["problem"]  # The call did not wait for the request to time out.


def test_nothing_personal_lifts_the_teams_asks_or_denials(world, served):
    rules = (
        "[{id: team-denies, when: {path: payroll.csv}, then: deny}, {id: team-asks, when: {path: notes.md}, then: ask}]"
    )
    publish(served, f"rules: {rules}")
    world.run("ledger", "enrol", served.url, served.token())
    world.commit({"payroll.csv": "1", "notes.md": "1"})
    never_wait = "approval: {timeout: 0s, unanswered: allow-if-saved}\n"
    allow_all = "rules: [{id: mine, when: {effect: [file.delete], path: [payroll.csv, notes.md]}, then: allow}]"
    for personal, command in (("profile: observe", ()), (allow_all, ()), ("", ("snooze", "5m")), ("", ("away", "1h"))):
        world.policy(never_wait + personal)
        if command:
            world.run(*command)
        for rule, name in (("team-denies", "payroll.csv"), ("team-asks", "notes.md")):
            assert stopped_by(rule, Client(world).call("Bash", command=f"rm {name}")), (personal, command, name)


def test_trial_is_counted_and_then_enforced(world, served):
    world.run("ledger", "enrol", served.url, served.token())
    assert "data" in served.run("publish", world.write("t.yaml", NO_PAYROLL + "\ndata: {}"), "--observe").stderr
    eventually(lambda: served.members()["laptop"].state.trial == 1, 60)
    world.run("stop")
    for name in ("payroll.csv", "notes.md", "payroll.csv"):
        assert world.submit("Read", file_path=name)["decision"] == "allow"
    eventually(lambda: world.request("status")["ledger"]["backlog"] == 0, 60)
    [spread] = served.json_lines("policy")
    assert (spread["policy"], spread["trial"]["devices"]) == (0, 1)
    assert spread["trial"]["counts"][0] == {"rule": "no-payroll", "refused": 2, "asked": 0}
    assert "WOULD REFUSE" in served.run("policy").stdout and served.json_lines("refusals") == []
    publish(served, NO_PAYROLL)
    eventually(lambda: served.members()["laptop"].state.trial == 0, 60)
    assert world.submit("Read", file_path="payroll.csv")["rule"] == "no-payroll"


def test_required_confinement_holds_under_a_personal_observe(served, new_device):
    publish(served, "confine: {required: true}")
    device = new_device("ana")
    device.policy("profile: observe")
    device.run("run", "--", "true")
    assert device.log()[-1]["confined"]
    assert Client(device, wired=True).call("Bash", command="make test").silent
    device.run("init", "--yes", "--no-confine")
    assert stopped_by("not-confined", Client(device, wired=True).call("Bash", command="make test"))
    eventually(lambda: problems(served)["ana"] == ["observing", "unconfined"], 60)
