"""What the ledger makes of devices' reports, through a real server."""

import html
import re
import shutil
import tempfile
import time
from pathlib import Path

import httpx
import pytest
from msgspec.structs import replace

from tests.support.ledger import HEALTHY, Laptop, Served
from tests.support.world import World
from wardkeep.ledger.client import Client
from wardkeep.ledger.messages import LedgerRefusedError, Remark, Token
from wardkeep.ledger.server import counts, history
from wardkeep.ledger.server.counts import Tally
from wardkeep.ledger.server.problems import PROBLEMS
from wardkeep.record.device import Device
from wardkeep.record.events import timestamp

pytestmark = pytest.mark.slow

PAGES = ["/", "/policy", "/refusals", "/incidents", "/device?id={}"]


@pytest.fixture(scope="module")
def served():
    root = Path(tempfile.mkdtemp(prefix="wk"))
    world = World(root)
    yield Served(world)
    world.close()
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def http(served):
    with httpx.Client(base_url=served.url) as client:
        yield client


@pytest.fixture
def laptop(served):
    laptop = Laptop(served)
    laptop.client.lease(HEALTHY)
    return laptop


def read(served, what, *arguments, **options):
    with served.opened() as ledger, ledger.database.transaction() as sql:
        return what(sql, *arguments, **options)


def go_silent(served, laptop, seconds):
    then = timestamp(time.time() - seconds)
    lease_end = timestamp(time.time() - seconds + 120)
    query = "UPDATE devices SET last_contact = ?, expected_by = ? WHERE label = ?"
    read(served, lambda sql: sql.run(query, then, lease_end, laptop.label))


def test_each_report_gives_its_problems(served, laptop):
    table = [
        ({}, []),
        ({"away": True, "locked": True}, []),
        ({"guarded": ()}, ["unwired"]),
        ({"guarded": (), "uninstalled": True}, ["uninstalled", "unwired"]),
        ({"unguarded": ("cursor",)}, ["partly-wired"]),
        ({"snoozed": True}, ["snoozed"]),
        ({"profile": "observe"}, ["observing"]),
        ({"observed_projects": 1}, ["observing"]),
        ({"profile": ""}, ["bad-policy"]),
        ({"confinement_required": True}, ["unconfined"]),
        ({"confinement_required": True, "confined": ("claude-code",), "tier": "full"}, []),
        ({"team_policy": 7}, ["stale-policy"]),
        ({"unguarded_call": timestamp(0)}, ["worked-unguarded"]),
        ({"record_refused": True}, ["record-refused"]),
        ({"leaving": True, "snoozed": True}, ["left"]),
    ]
    for changes, problems in table:
        laptop.client.lease(replace(HEALTHY, **changes))
        assert served.members()[laptop.label].problems == problems, changes
    laptop.client.lease()
    assert served.members()[laptop.label].problems == ["not-reporting"]


def test_manual_lists_every_problem():
    manual = (Path(__file__).parents[2] / "docs/ledger.md").read_text()
    assert [code for code in PROBLEMS if f"`{code}`" not in manual] == []


def test_silent_device_is_judged_by_its_last_report_and_its_history_tells_it_all(served, laptop):
    go_silent(served, laptop, 3 * 3600)
    assert served.members()[laptop.label].problems == ["offline"]
    for _ in range(2):
        laptop.client.lease(replace(HEALTHY, snoozed=True))
    told = [happening.what for happening in read(served, history.of_device, laptop.chain.device.id)]
    assert (told[:2], len(told), told[-1]) == (["Snoozed.", "Back in contact, after 3h."], 4, "Enrolled.")
    go_silent(served, laptop, 8 * 86400)
    assert served.members()[laptop.label].problems == ["snoozed", "gone"]


def test_call_is_counted_once_however_often_it_is_recorded_or_sent(served, laptop):
    with served.opened() as ledger:
        trial = ledger.policies.start_trial("rules: []")
    asked = laptop.stop_call("a", "question", "asked")
    events = [asked, laptop.stop_call("a", "question", "asked"), laptop.stop_call("a"), laptop.stop_call("b\0")]
    remarks = [Remark(3, "deny", "once"), Remark(4, "ask", "tried", trial=trial), Remark(99, "deny", "no-such-event")]
    laptop.client.send(events[:1])
    for _ in range(2):
        laptop.client.send(events, remarks)
    device = laptop.chain.device.id
    for since in ("", timestamp(time.time() - 3600)):
        assert read(served, counts.tallies, "device", since=since)[device] == Tally(refused=2, asked=1)
        by_rule = read(served, counts.tallies, "rule", since=since)
        assert (by_rule["once"], by_rule.keys() & {"tried", "no-such-event"}) == (Tally(refused=1), set())
    assert read(served, counts.tallies, "rule", trial=trial) == {"tried": Tally(asked=1)}
    assert read(served, counts.tallies, "device", since=timestamp(time.time() + 1)) == {}


def test_laptop_that_was_set_up_again_is_told_of_replace_and_takes_the_old_place(served, laptop):
    def enrol(device, label, /, **options):
        with served.opened() as ledger:
            return Client.enrol(served.url, ledger.members.invite(label, 600, **options), device)

    fresh = Device("2" * 16, bytes(32))
    for device, options in ((laptop.chain.device, {}), (fresh, {"device": laptop.label})):
        with pytest.raises(LedgerRefusedError, match=f"invite {laptop.label} --replace"):
            enrol(device, laptop.label, **options)
    with pytest.raises(LedgerRefusedError, match="enrolled here before"):
        enrol(laptop.chain.device, Laptop(served).label, replace=True)
    Client(enrol(laptop.chain.device, laptop.label, replace=True)).lease(HEALTHY)
    enrol(fresh, laptop.label, replace=True)
    assert served.members()[laptop.label].id == fresh.id
    assert served.rows(f"SELECT standing FROM devices WHERE id = '{laptop.chain.device.id}'") == [("retired",)]


def test_nothing_is_shown_without_a_live_token(served, http, laptop):
    pages = [page.format(laptop.chain.device.id) for page in (*PAGES, "/metrics")]
    token = served.viewer("leaver")
    with served.opened() as ledger:
        expired = ledger.viewers.add("expired", -1)
        assert laptop.label in http.get("/", headers={"Authorization": f"Bearer {token}"}).text
        ledger.viewers.revoke("leaver")
    wrong = ("", "x", token, expired, str(laptop.token))
    for headers in ({name: f"{start}{one}".strip()} for one in wrong for name, start in _CARRIERS):
        for page in pages:
            response = http.get(page, headers=headers)
            assert response.status_code == (200 if page == "/" else 401)
            assert laptop.label not in response.text and "Sign out" not in response.text
    for body in (f"token={token}".encode(), b"token=\xff%00", b""):
        assert http.post("/sign-in", content=body).status_code == 401
    assert http.post("/sign-in", content=bytes(2000)).status_code == 413


_CARRIERS = (("Authorization", "Bearer "), ("Cookie", "wardkeep-viewer="))


def test_odd_addresses_get_an_answer_and_no_crash(served, http, laptop):
    headers = {"Authorization": f"Bearer {served.viewer('curious')}"}
    table = {
        "/?page=-1&problem=%00&q=%ff%00": 200,
        f"/?page={'9' * 5000}": 200,
        "/device": 404,
        "/device?id=%25": 404,
        "/refusals?since=soon": 404,
        "/static/..%2f..%2fpage.py": 404,
        "/static/layout.html": 404,
        **{page.format(laptop.chain.device.id): 200 for page in PAGES},
    }
    assert {address: http.get(address, headers=headers).status_code for address in table} == table


def test_commands_serve_monitoring(world):
    served = Served(world)
    healthy, snoozed = Laptop(served), Laptop(served)
    healthy.client.lease(HEALTHY)
    snoozed.client.lease(replace(HEALTHY, snoozed=True))
    snoozed.client.send([snoozed.stop_call("a")], [Remark(1, "deny", "no-prod\u202e")])
    first, second = served.json_lines("devices")
    assert (first["problems"], first["refused"], second["problems"], second["refused"]) == (["snoozed"], 1, [], 0)
    assert first["last_contact"] >= first["last_event"][:10] and first["anchor"]
    listed = served.run("devices", "--check", status=1).stdout
    assert snoozed.label in listed and healthy.label not in listed
    served.run("devices", "--check", "--ignore", "Snoozed,offline")
    assert "choose from" in served.run("devices", "--ignore", "asleep", status=2).stderr
    assert "no-prod\\u{202e}" in served.run("refusals", "--since", "1h").stdout
    assert "Snoozed." in served.run("history", snoozed.label).stdout
    assert "--replace" in served.run("invite", snoozed.label).stderr
    assert "none to replace" in served.run("invite", "nobody", "--replace", status=2).stderr
    token = Token.parse(served.run("invite", snoozed.label, "--replace").stdout)
    served.run("revoke", snoozed.label)
    with pytest.raises(LedgerRefusedError):
        Client.enrol(served.url, token, snoozed.chain.device)
    assert served.json_lines("devices", "--check", status=1)[0]["problems"] == ["revoked"]
    served.run("retire", snoozed.label)
    assert [len(served.json_lines("devices", option)) for option in ("--check", "--all")] == [0, 2]


def test_long_list_comes_in_pages_that_keep_the_search(served, http):
    rows = [(f"{number:016x}", f"desk-{number:03}", "", "good", "", "", "") for number in range(150)]
    read(served, lambda sql: sql.insert("devices", rows))
    headers = {"Authorization": f"Bearer {served.viewer('pager')}"}
    first = http.get("/?q=DESK&problem=offline", headers=headers).text
    onward = html.unescape(re.search(r'href="([^"]+)" rel="next"', first)[1])
    second = http.get(onward, headers=headers).text
    assert re.findall(r"desk-\d+", first + second) == [label for _, label, *_ in rows]
    assert 'rel="next"' not in second


def test_device_whose_reports_do_not_arrive_is_not_kept_healthy_by_its_other_requests(served, laptop):
    go_silent(served, laptop, 600)
    laptop.client.send(laptop.record(1))
    with pytest.raises(LedgerRefusedError):
        laptop.client.lease(replace(HEALTHY, version="<malformed>"))
    assert "offline" in served.members()[laptop.label].problems
    laptop.client.lease(HEALTHY)
    assert "offline" not in served.members()[laptop.label].problems


def test_later_changes_push_nothing_out_of_the_history(served, laptop):
    device = laptop.chain.device.id
    with served.opened() as ledger, ledger.database.transaction() as sql:
        history.note_state(sql, device, replace(HEALTHY, uninstalled=True))
        for number in range(300):
            history.note_state(sql, device, replace(HEALTHY, version=str(number)))
    assert any("Uninstalled." in happening.what for happening in read(served, history.of_device, device))


def test_device_cannot_count_against_a_trial_that_has_not_begun(served, laptop):
    laptop.client.send([laptop.stop_call("a")], [Remark(1, "deny", "made-up", trial=99)])
    assert read(served, counts.tallies, "rule", trial=99) == {}


def sign_in(http, token):
    """Returns the cookie's value, which the client then forgets."""
    cookie = http.post("/sign-in", data={"token": token}).cookies["wardkeep-viewer"]
    http.cookies.clear()
    return cookie


def is_signed_in(http, cookie):
    return http.get("/policy", headers={"Cookie": f"wardkeep-viewer={cookie}"}).status_code == 200


def test_cookie_is_not_the_token_and_a_copy_of_it_ends_with_signing_out(served, http):
    token = served.viewer("two-browsers")
    first, second = sign_in(http, token), sign_in(http, token)
    assert [is_signed_in(http, cookie) for cookie in (first, second, token)] == [True, True, False]
    assert http.get("/metrics", headers={"Authorization": f"Bearer {first}"}).status_code == 401
    assert http.post("/sign-in", data={"token": first}).status_code == 401
    assert first not in str(served.rows("SELECT * FROM sign_ins"))
    http.post("/sign-out", headers={"Cookie": f"wardkeep-viewer={first}"})
    assert [is_signed_in(http, cookie) for cookie in (first, second)] == [False, True]


@pytest.mark.parametrize("table", ["viewers", "sign_ins"])
def test_sign_in_ends_when_it_or_its_token_expires(served, http, table):
    cookie = sign_in(http, served.viewer(f"ends-with-{table}"))
    read(served, lambda sql: sql.run(f"UPDATE {table} SET expires = ?", timestamp(time.time() - 1)))
    assert not is_signed_in(http, cookie)


def test_new_token_under_a_revoked_name_does_not_bring_back_its_sign_ins(served, http):
    cookie = sign_in(http, served.viewer("again"))
    with served.opened() as ledger:
        ledger.viewers.revoke("again")
    served.viewer("again")
    assert not is_signed_in(http, cookie)


def test_viewer_cannot_fill_the_database_with_sign_ins(served, monkeypatch):
    monkeypatch.setattr("wardkeep.ledger.server.viewers.MAX_SIGN_INS", 3)
    other, token = served.viewer("bystander"), served.viewer("eager")
    with served.opened() as ledger:
        bystander = ledger.viewers.sign_in(other)
        cookies = [ledger.viewers.sign_in(token) for _ in range(6)]
        names = [ledger.viewers.signed_in_with(cookie) for cookie in (bystander, *cookies)]
    assert (names[0], names[-1], names.count("eager")) == ("bystander", "eager", 3)


def test_check_fails_while_no_device_is_enrolled(world):
    served = Served(world)
    served.run("devices")
    assert "No device is enrolled" in served.run("devices", "--check", status=1).stderr
    served.run("retire", Laptop(served).label)
    for options in ((), ("--all",), ("--json",)):
        done = served.run("devices", "--check", *options, status=1)
        assert (done.stdout, "No device is enrolled" in done.stderr) == ("", True)
