"""The first release's own code, from this checkout's history, as a ledger and as a device."""

import contextlib
import time

import pytest

from tests.support.ledger import Served
from tests.support.postgres import postgres
from tests.support.releases import FIRST_RELEASE, install_version
from tests.support.world import WARDKEEP, World, eventually

NO_PAYROLL = "rules: [{id: no-payroll, when: {path: payroll.csv}, then: deny}]"


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    return [install_version(FIRST_RELEASE, tmp_path_factory.mktemp("first"), "[ledger]") / "bin/wardkeep"]


@pytest.fixture(autouse=True)
def _greet_as_the_first_release(monkeypatch):
    """The old device's daemon would make way for a door that names a newer version."""
    monkeypatch.setattr("wardkeep.__version__", "0.1.0")


def drained(device):
    def ledger():
        time.sleep(0.1)  # Spares the machine.
        return device.request("status")["ledger"]

    eventually(lambda: (status := ledger())["backlog"] == 0 and status["lease"] and not status["problem"], 60)


@pytest.mark.parametrize("database", [contextlib.nullcontext, postgres], ids=["sqlite", "postgresql"])
def test_ledger_is_migrated_and_devices_of_both_releases_go_on(world, first_release, tmp_path_factory, database):
    with contextlib.ExitStack() as stack:
        old, new = (stack.enter_context(contextlib.closing(World(tmp_path_factory.mktemp("d")))) for _ in range(2))
        world.program = old.program = first_release
        served = Served(world, "--lease", "9s", database=stack.enter_context(database()))
        served.run("publish", world.write("team.yaml", NO_PAYROLL))
        spare = served.run("invite", "spare").stdout
        for label, device in (("old", old), ("new", new)):
            device.run("ledger", "enrol", served.url, served.run("invite", label).stdout)
            assert device.submit("Read", file_path="payroll.csv")["rule"] == "no-payroll"
            drained(device)
        before = served.json_lines("devices")
        assert "problems" not in before[0]

        served.kill()
        world.program = WARDKEEP
        after = {device["id"]: device for device in served.json_lines("devices")}
        for device in before:
            migrated = after[device["id"]]
            assert device.items() <= migrated.items() and migrated["last_contact"]
            assert (migrated["problems"], migrated["refused"]) == (["not-reporting"], 1)

        served.start()
        eventually(lambda: served.members()["new"].problems == ["unwired"], 60)
        served.run("publish", world.write("team.yaml", NO_PAYROLL.replace("no-payroll", "second")))
        served.run("publish", world.write("team.yaml", "profile: strict"), "--observe")
        for device in (old, new):
            eventually(lambda device=device: device.request("status")["ledger"]["policy"] == 2, 60)
            assert device.submit("Read", file_path="payroll.csv")["rule"] == "second"
            drained(device)  # Each has also checked that the tree extends the one from before the migration.
        members = served.members()
        assert (members["old"].problems, members["old"].refused, members["new"].refused) == (["not-reporting"], 2, 2)
        assert served.json_lines("refusals", "--since", "1h")[0] == {"rule": "second", "refused": 1, "asked": 0}
        old.run("export", "--out", "bundle.json")
        old.run("verify", "bundle.json", "--ledger", served.key)
        world.run("ledger", "enrol", served.url, spare)
        assert served.json_lines("incidents") == []
