"""What a later Wardkeep stored is refused with the remedy, and left as it is."""

import sqlite3
from contextlib import closing

import pytest

from tests.formats.kept import PATCH_TASK, V2, point
from tests.formats.make import pending
from tests.support.ledger import Served
from tests.support.website import website
from tests.support.world import eventually
from wardkeep import WardkeepError, answer

LEDGER = "ledger devices --database ../ledger/ledger.db --key ../ledger/key.json"
READERS = {
    ".wardkeep/policy.yaml": "check ls",
    ".wardkeep/tables/acme.yaml": "check ls",
    ".wardkeep/probes/own.yaml": "probe",
    ".wardkeep/record.db": "log",
    ".wardkeep/state.db": "grants",
    ".wardkeep/receipts.db": "export",
    ".wardkeep/keys/device.json": "rotate",
    ".wardkeep/keys/enrolment.json": "status",
    ".wardkeep/keys/telegram.json": "telegram pair",
    ".wardkeep/undo/calls/later.json": "undo",
    ".wardkeep/undo/history.db": "undo",
    ".wardkeep/wired.json": "uninstall --yes",
    ".wardkeep/configured.json": "configure --yes",
    "ledger/ledger.db": LEDGER,
    "ledger/key.json": LEDGER,
    "bundle.json": "verify ../bundle.json",
    "anchors.txt": "verify --anchor ../anchors.txt",
    "scan-baseline.json": "scan --baseline ../scan-baseline.json",
    "probe-baseline.json": "probe --baseline ../probe-baseline.json",
}
SECOND_READERS = {
    ".wardkeep/witness.json": ("status",),
    ".wardkeep/patches/*.json": ("task", "--apply", PATCH_TASK),
    ".wardkeep/tasks/*.json": ("task", "--continue", "Why?"),
    "packed/record.db": ("--home", "../packed", "verify"),
}
LATER = {
    ".json": '{"version": 2, "novel": []}',
    ".yaml": "novel: []\nversion: 2\n",
    ".txt": "wardkeep-anchor:2:novel\n",
}


def make_newer(path):
    """Returns its bytes."""
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE ledger SET version = 4" if path.stem == "ledger" else "PRAGMA user_version = 3")
    else:
        path.write_text(LATER[path.suffix])
    return path.read_bytes()


def check_refusal(world, path, command):
    before = make_newer(path)
    process = world.start(*command, text=True, warm=True)
    said = "".join(process.communicate(""))
    assert "upgrade Wardkeep" in said and "Traceback" not in said
    assert (process.returncode != 0 or command[0] == "status") and path.read_bytes() == before


@pytest.mark.parametrize("name", READERS)
def test_newer_format_is_refused_and_kept(locked, name):
    check_refusal(locked, locked.home / name, READERS[name].split())


@pytest.mark.slow
@pytest.mark.parametrize("pattern", SECOND_READERS)
def test_newer_form_of_a_second_release_format_is_refused_and_kept(second, pattern):
    second.run("stop")
    [path] = second.home.glob(pattern)
    check_refusal(second, path, SECOND_READERS[pattern])


@pytest.mark.slow
def test_newer_pools_are_refused_and_kept(second_locked):
    with website(pending) as pool:
        check_refusal(second_locked, second_locked.state / "pools.json", ("stamp", "create", "--calendar", pool))


@pytest.mark.slow
def test_newer_ticket_key_is_refused_and_kept(second):
    path = second.write("~/.wardkeep/keys/tickets.json", '{"version": 2, "key": {"novel": []}}')
    before = path.read_bytes()
    with pytest.raises(WardkeepError, match="upgrade Wardkeep"):
        answer((V2 / "ticket.txt").read_text(), "once")
    assert path.read_bytes() == before


@pytest.mark.slow
def test_daemon_leaves_a_newer_witness_as_it_is(second_locked):
    before = make_newer(path := second_locked.state / "witness.json")
    assert second_locked.submit("Read", file_path="greet.py")["decision"] == "deny"
    second_locked.run("stop")
    assert path.read_bytes() == before


@pytest.mark.slow
def test_device_with_a_newer_trial_reports_that_it_is_not_taking_part(second_locked):
    before = make_newer(path := second_locked.state / "trial.yaml")
    served = Served(second_locked)
    point(second_locked, "enrolment.json", served.url, V2)
    second_locked.request("unlock")
    eventually(lambda: served.members()["laptop"].state.trial == 0, 60)
    assert "upgrade Wardkeep" in " ".join(second_locked.run("status").stdout.split())
    assert path.read_bytes() == before


@pytest.mark.slow
def test_trial_from_a_later_ledger_brings_the_advice_to_upgrade_and_costs_no_lease(world):
    served = Served(world)
    with served.opened() as ledger:
        ledger.policies.start_trial(LATER[".yaml"])
    world.run("ledger", "enrol", served.url, served.token())
    said = " ".join(world.run("status").stdout.split())
    assert "upgrade Wardkeep" in said and "lease good" in said
    assert served.members()["laptop"].state.trial == 0
    world.run("init", "--yes", "--client", "claude-code", "--no-confine")
    [doctor] = world.json_lines("doctor", "--json", status=1)
    [warning] = doctor["warnings"]
    assert "no part in the team's trial" in warning and "upgrade Wardkeep" in warning
    served.run("end-trial")
    world.run("doctor")
