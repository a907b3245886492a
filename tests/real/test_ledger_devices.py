import contextlib
import json
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from tests.support.ledger import Served
from tests.support.world import eventually


@pytest.fixture
def served(world):
    served = Served(world, "--lease", "4s")
    world.run("ledger", "enrol", served.url, served.token())
    return served


def standing(world):
    time.sleep(0.05)  # Spares the machine while a test waits.
    return world.request("status")["ledger"]


def drained(world):
    eventually(lambda: standing(world)["backlog"] == 0, 60)


def read(world, name="notes.md"):
    return world.submit("Read", file_path=str(world.path(name)))


def destroy(world):
    return world.submit("mcp__cloud__delete_bucket", name="assets")["rule"]


def test_events_wait_out_an_outage_and_a_restart_and_only_headers_leave(world, served):
    served.kill()
    assert read(world, "plans.md")["decision"] == "allow"
    world.run("rotate")
    eventually(lambda: "cannot reach" in standing(world)["problem"])
    world.kill_daemon()
    assert "events waiting" in world.run("status").stdout
    served.start()
    drained(world)
    (device,) = map(json.loads, served.run("devices", "--json").stdout.splitlines())
    assert device["anchor"] == world.run("anchor").stdout.strip()
    assert b"plans.md" not in b"".join(path.read_bytes() for path in served.folder.iterdir())
    world.run("ledger", "leave")
    world.run("export", "--out", "bundle.json")
    checked = world.run("verify", "bundle.json", "--anchor", device["anchor"], "--ledger", served.key)
    assert "events up to 4" in checked.stdout


def test_team_policy_applies_offline_and_a_lease_bounds_what_is_irreversible(world, served):
    world.policy("{evidence: {require_lease: false}, rules: [{id: mine, when: {effect: '*'}, then: allow}]}")
    team = "{evidence: {require_lease: true}, rules: [{id: team, when: {path: payroll.csv}, then: deny}]}"
    served.run("publish", world.write("team.yaml", team))
    eventually(lambda: standing(world)["policy"] == 1)
    shutil.rmtree(world.state / "team")
    eventually((world.state / "team/policy.yaml").exists)
    served.kill()
    world.run("stop")
    eventually(lambda: not standing(world)["lease"])
    assert (destroy(world), read(world)["decision"], read(world, "payroll.csv")["rule"]) == (
        "no-lease",
        "allow",
        "team",
    )
    served.options = ("--lease", "60s")
    served.start()
    eventually(lambda: standing(world)["lease"], 60)
    assert destroy(world) == "mine"
    served.run("revoke", "laptop")
    read(world)
    eventually(lambda: "revoked" in standing(world)["problem"], 60)
    assert destroy(world) == "no-lease"
    world.run("ledger", "leave")
    assert read(world, "payroll.csv")["decision"] == "allow"


def test_lease_is_required_even_with_no_ledger_to_give_one(world):
    world.policy("evidence: {require_lease: true}")
    assert destroy(world) == "no-lease"


def test_ledger_that_loses_history_is_caught(world, served):
    drained(world)
    with contextlib.closing(sqlite3.connect(served.database)) as database:
        database.execute("VACUUM INTO ?", (str(world.path("backup.db")),))
    read(world)
    drained(world)
    served.kill()
    for path in served.folder.glob("ledger.db*"):
        path.unlink()
    shutil.copy(world.path("backup.db"), served.database)
    served.start()
    eventually(lambda: "rewritten" in standing(world)["problem"], 60)
    assert standing(world)["lease"] == 0
    assert "ledger-rewritten" in world.run("export").stdout
    world.run("ledger", "enrol", served.url, served.token(device="laptop"))
    drained(world)


def test_record_that_was_cut_back_is_reported_as_a_fork(world, served):
    read(world)
    drained(world)
    world.run("stop")
    with contextlib.closing(sqlite3.connect(world.state / "record.db")) as database:
        database.executescript("DELETE FROM events WHERE seq > 1")
    read(world, "innocent.md")
    eventually(lambda: served.rows("SELECT kind FROM incidents") == [("fork",)])
    eventually(lambda: "fork" in standing(world)["problem"])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("evidence:\n  feeds: {jsonl: {to: ~/.bashrc}}", 'team.yaml:2: a ledger cannot publish "feeds"'),
        ("profle: strict", 'team.yaml:1: unknown key "profle"'),
    ],
)
def test_policy_that_devices_must_not_apply_is_not_published(world, text, complaint):
    assert complaint in Served(world).run("publish", world.write("team.yaml", text), status=2).stderr


def test_wasm_rules_travel_with_the_policy_and_run_offline(world, served):
    world.write("~/office/rules/office.wat", (Path(__file__).parents[2] / "examples/office_rules.wat").read_text())
    outside = world.write("~/office/rules/team.yaml", "wasm: [{module: ../rules/office.wat}]")
    assert "cannot travel" in served.run("publish", outside, status=2).stderr
    served.run("publish", world.write("~/office/team.yaml", "wasm: [{module: ./rules/office.wat}]"))
    eventually(lambda: standing(world)["policy"] == 1, 60)
    served.kill()
    shutil.rmtree(world.path("~/office"))
    world.run("stop")
    assert "Releases go through CI." in world.submit("mcp__npm__publish_package")["reason"]
