"""All that the second release added to the stored formats still opens, and still means the same."""

import json
import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.formats import shop
from tests.formats.kept import GREET, LARGE, PATCH_TASK, QUESTION_TASK, SETTINGS, V2, point, router_policy
from tests.support.chat import Endpoint
from tests.support.conversation import Conversation
from tests.support.ledger import Served
from tests.support.world import eventually
from wardkeep.evidence.pools import calendars_behind
from wardkeep.home import Home

pytestmark = pytest.mark.slow

CHANGES = {"committed.md": "modified", "draft.md": "deleted", "large.txt": "deleted", "made.md": "added"}


def status_of(world):
    return world.json_lines("status", "--json")[0]


def by_name(changes):
    return {one["path"].rpartition("/")[2]: one["change"] for one in changes}


def test_rewind_gives_back_bytes_from_the_database_from_a_file_and_from_git(second_locked):
    world, build = second_locked, second_locked.log()[0]["id"]
    assert by_name(world.json_lines("changes", "--call", build, "--json")) == CHANGES
    world.run("rewind", "--before", build, "--yes")
    restored = [world.path(name).read_text() for name in ("draft.md", "large.txt", "committed.md")]
    assert restored == ["the only copy\n", LARGE, "in git\n"]
    assert not world.path("made.md").exists()


def test_packed_record_verifies_against_an_anchor_inside_its_pack_and_goes_on(second_locked):
    world, packed = second_locked, ("--home", second_locked.path("~/packed"))
    with closing(sqlite3.connect(world.path("~/packed/record.db"))) as database:
        assert database.execute("SELECT last FROM packs").fetchall() == [(500,)]
    verify = (*packed, "verify", "--anchor", V2 / "packed-anchor.txt", "--json")
    events = world.json_lines(*verify)[0]["events"]
    assert events > 500
    assert world.json_lines(*packed, "log", "--json")[-1]["arguments"] == {"file_path": "new.md"}
    world.run(*packed, "lock")
    assert world.json_lines(*verify)[0]["events"] == events + 1


def test_record_and_bundle_verify_and_hold_what_a_confined_call_changed(second_locked):
    world = second_locked
    key = world.run("ledger", "key", "--database", "~/ledger/ledger.db", "--key", "../ledger/key.json").stdout
    world.run("export", "--out", "again.json")
    for bundle in (V2 / "bundle.json", world.path("again.json")):
        world.run("verify", bundle, "--anchor", V2 / "anchors.txt", "--ledger", key)
        outcome = json.loads(bundle.read_text())["events"][2]["body"]
        assert by_name(outcome["changes"]["listed"]) == CHANGES
    build = world.log()[0]
    assert (build["state"], build["confined"], by_name(build["changes"]["listed"])) == ("ended", "full", CHANGES)


def test_lock_absence_and_paid_resource_hold(second_locked):
    assert second_locked.submit("Read", file_path="greet.py")["rule"] == "locked"
    status = status_of(second_locked)
    assert "i-0000000a" in json.dumps(status)
    assert "0 of 50 usd spent" in " ".join(second_locked.run("status").stdout.split())
    assert not any("replaced" in problem for problem in status["problems"])


def test_witness_shows_that_the_state_was_lost_and_the_lock_outlasts_it(second_locked):
    (second_locked.state / "state.db").unlink()
    assert second_locked.submit("Read", file_path="greet.py")["rule"] == "locked"
    assert any("state.db was deleted" in problem for problem in status_of(second_locked)["problems"])


def test_grant_holds_in_its_own_project_only(second):
    assert second.submit("frob_here", "a new chat")["decision"] == "allow"
    second.project = second.write("~/other/README.md").parent
    assert second.submit("frob_here", "another chat")["decision"] == "deny"


def test_denial_holds_through_a_snooze(second):
    second.run("away", "off")
    second.request("snooze", 600)
    assert second.submit("Bash", "a new chat", command="npm publish")["decision"] == "deny"
    assert second.submit("Bash", "a new chat", command="yarn publish")["decision"] == "allow"


def test_old_ticket_answers_and_the_paused_call_goes_on(second):
    second.run("away", "off")
    [paused] = [call for call in second.log() if call["conversation"] == "ana"]
    assert shop.refund(second, "ana", (V2 / "ticket.txt").read_text()) == {"result": "done", "tickets": []}
    [resumed] = [call for call in second.log() if call["conversation"] == "ana"]
    assert (resumed["id"], resumed["approver"]) == (paused["id"], "app:maria")


def test_customer_keeps_their_grant_and_their_count(second):
    second.run("away", "off")
    assert shop.refund(second, "bo")["result"] == "done"
    assert "refunds" in shop.refund(second, "bo")["result"]
    assert shop.refund(second, "cy")["tickets"]


def test_ledger_shows_its_reports_refusals_and_trial_to_its_viewer(second_locked):
    served = Served(second_locked)
    [device] = served.json_lines("devices")
    assert (device["label"], device["standing"], device["state"]["profile"]) == ("laptop", "good", "balanced")
    [policy] = served.json_lines("policy")
    assert policy["trial"]["counts"][0] == {"rule": "no-payroll", "refused": 1, "asked": 0}
    assert "ledger-rule" in served.run("refusals", "--since", "2000-01-01").stdout
    with served.opened() as ledger, ledger.database.transaction() as sql:
        sql.run("UPDATE viewers SET expires = '9999'")  # The sample's token was good for 90 days.
    token = (V2 / "viewer.txt").read_text().strip()
    page = httpx.get(served.url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    assert "laptop" in page.text


def test_device_goes_on_with_its_trial(second_locked):
    served = Served(second_locked)
    point(second_locked, "enrolment.json", served.url, V2)
    second_locked.request("unlock")
    chat = Conversation(second_locked)
    eventually(lambda: "trial-1:deny:no-payroll" in chat.flags(chat.call("mcp__hr__get_payroll")), 60)
    eventually(lambda: served.json_lines("policy")[0]["trial"]["counts"][0]["refused"] > 1, 60)


def test_pool_still_vouches_for_its_calendar(second_locked):
    """No command is run, since it would call that calendar."""
    [pool] = json.loads((second_locked.state / "pools.json").read_text())["calendars"]
    assert calendars_behind(Home(second_locked.state), [pool]) == {"https://calendar.example"}


def test_shown_patch_is_applied_and_a_follow_up_knows_the_earlier_tasks(second):
    with Endpoint("Because.") as model:
        second.policy(router_policy(model.url))
        second.run("task", "--continue", "Why is that?")
        assert QUESTION_TASK in model.heard and "It says hello." in model.heard
        second.run("task", "--apply", PATCH_TASK)
    assert second.path("greet.py").read_text() == GREET.replace("Hello", "Howdy")
    assert "SEARCH" not in model.heard


def test_uninstall_takes_confinement_out_and_keeps_a_later_edit(second_locked):
    settings = second_locked.path("~/.claude/settings.json")
    settings.write_text(settings.read_text().replace('"vi"', '"ed"'))
    second_locked.run("uninstall", "--yes")
    assert json.loads(settings.read_text()) == json.loads(SETTINGS.replace('"vi"', '"ed"'))
