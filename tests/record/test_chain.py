import contextlib
import json
import shutil
import sqlite3
import threading

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from tests.support.client import Proxy
from tests.support.world import eventually
from wardkeep.home import Home
from wardkeep.record.events import canonical
from wardkeep.record.writer import RecordWriter


def record(world, count):
    Home(world.state).create()
    with contextlib.closing(RecordWriter(Home(world.state))) as chain:
        for number in range(count):
            chain.append("control", "noted", {"number": number})


def tamper(world, statement):
    with contextlib.closing(sqlite3.connect(world.state / "record.db")) as database:
        database.executescript(statement)


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE events SET body = '{}' WHERE seq = 2", "event 2: its body was changed"),
        ("UPDATE events SET header = replace(header, 'noted', 'moted') WHERE seq = 2", "event 2: its signature"),
        ("UPDATE events SET header = replace(header, ':\"noted', ': \"noted') WHERE seq = 2", "event 2: its header"),
        ("DELETE FROM events WHERE seq = 3", "event 3: it is missing"),
        ("UPDATE events SET seq = 9 WHERE seq = 1", "event 1: it is missing or out of order"),
        ("UPDATE events SET signature = ''", "event 1: its signature is missing"),
        ("DELETE FROM events WHERE seq > 3", "event 4: it is missing: the record ends here"),
        ("DELETE FROM events", "event 1: it is missing"),
    ],
)
def test_tampering_is_found_and_named(world, statement, finding):
    record(world, 5)
    anchor = world.run("anchor").stdout.strip()
    tamper(world, statement)
    assert finding in world.run("verify", "--anchor", anchor, status=1).stdout


def test_chain_signed_anew_passes_alone_and_fails_against_the_anchor(world):
    record(world, 3)
    anchors = world.write("~/anchors.txt", world.run("anchor").stdout)
    shutil.rmtree(world.state)
    record(world, 4)
    assert "Not proved" in world.run("verify").stdout
    assert "another key" in world.run("verify", "--anchor", anchors, status=1).stdout


def test_erased_bodies_and_later_events_still_verify(world):
    record(world, 3)
    anchor = world.run("anchor").stdout
    record(world, 2)
    tamper(world, "UPDATE events SET body = NULL, salt = NULL WHERE seq < 3")
    assert "the 2 events after it" in world.run("verify", "--anchor", anchor).stdout


def test_bad_anchor_is_a_usage_error(world):
    assert "not an anchor" in world.run("verify", "--anchor", "abc", status=2).stderr


@given(
    st.recursive(
        st.text() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("abAB_1"), inner),
    )
)
def test_events_are_encoded_as_rfc_8785(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.slow
def test_no_call_that_ran_is_missing_after_kills_under_twenty_writers(world):
    proxies = [Proxy(world, name=f"writer{number}") for number in range(20)]
    stop = threading.Event()

    def write(number):
        for count in range(10_000):
            proxies[number].call("write_file", path=str(world.path(f"{number}-{count}.txt")), content="")
            if stop.is_set():
                return

    def ran():
        return {str(path) for path in world.project.iterdir()}

    assert not any(proxy.call("get_x").refused for proxy in proxies)
    writers = [threading.Thread(target=write, args=(number,)) for number in range(20)]
    for writer in writers:
        writer.start()
    for _ in range(3):
        enough = len(ran()) + 200
        eventually(lambda: len(ran()) > enough, 60)  # noqa: B023
        world.kill_daemon()
    stop.set()
    for writer in writers:
        writer.join()
    world.run("verify")
    assert ran() <= {call["arguments"].get("path") for call in world.log() if call["status"] == "released"}


def test_secrets_stay_out_of_the_state_folder(world, proxy):
    world.policy("approval: {timeout: 0s}")
    secrets = ["ghp_" + "a1B2" * 9, "hunter2hunter2", "s3cr3t-in-url"]
    arguments = {"note": f"use {secrets[0]}", "password": secrets[1], "url": f"https://me:{secrets[2]}@example.com/"}
    assert json.loads(proxy.call("get_x", **arguments).text) == arguments
    assert proxy.call("frobnicate", **arguments).refused
    world.run("stop")
    stored = b"".join(path.read_bytes() for path in world.state.rglob("*") if path.is_file())
    assert b"example.com" in stored
    assert not [secret for secret in secrets if secret.encode() in stored]


def test_call_that_cannot_be_recorded_does_not_run(world, proxy):
    proxy.call("get_x")
    with contextlib.closing(sqlite3.connect(world.state / "record.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "database is locked" in proxy.call("write_file", path=str(world.path("a")), content="").text
    assert not world.path("a").exists()
    assert not proxy.call("get_x").refused
    world.run("verify")
