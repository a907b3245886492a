import contextlib
import json
import os
import shutil
import socket
import sqlite3
import stat
from pathlib import Path

import psutil
import pytest

import wardkeep
from tests.support.client import Proxy
from tests.support.world import eventually, is_alive, on_the_wire
from wardkeep.errors import UnavailableError
from wardkeep.home import Home
from wardkeep.ipc import messages
from wardkeep.ipc.connection import Connection, connect


def daemons(world):
    found = psutil.process_iter(["cmdline"])
    return [
        process.pid
        for process in found
        if (process.info["cmdline"] or [])[-2:] == ["wardkeep.daemon", str(world.state)]
    ]


@pytest.mark.cold
def test_race_yields_one_daemon_in_a_private_folder(world):
    proxies = [Proxy(world) for _ in range(6)]
    assert not any(proxy.call("get_x").refused for proxy in proxies)
    eventually(lambda: daemons(world) == [world.daemon_pid()])
    assert stat.S_IMODE(world.state.stat().st_mode) == 0o700
    assert not [path for path in world.state.rglob("*") if path.stat().st_mode & 0o077]


def test_each_request_gets_one_reply(world):
    commands = {"first": "ls", "second": "wardkeep stop", "third": "ls"}
    replies = []
    with connect(Home(world.state)) as link:
        for name, command in commands.items():
            call = {"tool": "Bash", "origin": world.origin(conversation="chat-1")}
            link.send(messages.judge(call, json.dumps({"command": command}).encode(), name))
            header, _ = link.receive()
            replies.append((header["id"], header["result"]["decision"]))
    assert replies == [("first", "allow"), ("second", "deny"), ("third", "allow")]


def test_stop_ends_it_and_the_next_call_starts_another(world, proxy):
    proxy.call("get_x")
    (status,) = world.json_lines("status", "--json")
    world.run("stop")
    assert not is_alive(status["pid"])
    assert "not running" in world.run("status").stdout
    assert not proxy.call("get_x").refused
    assert len({call["session"] for call in world.log()}) == 1


@pytest.mark.slow
def test_it_is_replaced_after_an_upgrade_under_a_waiting_call(world, person):
    installed = world.home / "site" / "wardkeep"
    shutil.copytree(Path(wardkeep.__file__).parent, installed)
    proxy = Proxy(world, env={"PYTHONPATH": str(installed.parent)})
    call = proxy.start("frobnicate")
    question, old = person.next_question(), world.daemon_pid()
    (installed / "__init__.py").write_text(
        (installed / "__init__.py").read_text().replace(wardkeep.__version__, "99.0.0")
    )
    eventually(lambda: world.daemon_pid() not in (0, old))
    assert world.request("status")["version"] == "99.0.0"
    person.answer("once", question)
    assert not proxy.reply(call).refused


def test_it_ends_when_its_folder_is_removed(world):
    pid = world.request("status")["pid"]
    shutil.rmtree(world.state)
    eventually(lambda: not is_alive(pid))


def test_on_loopback_it_serves_only_those_who_can_read_its_token(world):
    world.state = world.home / ("long" * 30)
    assert not Proxy(world, "--home", world.state).call("get_x").refused
    port = int((world.state / "daemon.address").read_text().split()[0])
    with Connection(socket.create_connection(("127.0.0.1", port))) as stranger, pytest.raises(UnavailableError):
        stranger.request(on_the_wire("lock"), {"wire": 1, "version": "1", "token": os.urandom(16).hex()})
    with socket.create_connection(("127.0.0.1", port)) as browser:
        browser.sendall(b"POST /lock HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert browser.recv(100) == b""
    assert not world.request("status")["locked"]


def test_damaged_record_names_the_remedy(world):
    world.write("~/.wardkeep/record.db", "not a database" * 100)
    refusal = Proxy(world).call("get_x")
    assert refusal.refused
    assert "move the file aside" in refusal.text


def test_damaged_value_in_the_state_names_the_remedy_which_works(world):
    world.request("snooze", 1)
    world.run("stop")
    with contextlib.closing(sqlite3.connect(world.state / "state.db", isolation_level=None)) as database:
        database.execute("UPDATE shelves SET value = x'ff'")
    proxy = Proxy(world)
    assert "state.db is damaged" in proxy.call("get_x").text
    (world.state / "state.db").rename(world.home / "aside.db")
    assert not proxy.call("get_x").refused


def test_no_call_is_released_into_a_record_that_was_cut_short(world, proxy):
    assert not proxy.call("get_x").refused
    daemon = world.daemon_pid()
    os.truncate(world.state / "record.db", 0)
    assert proxy.call("get_x").refused or world.daemon_pid() != daemon


def test_record_that_is_moved_under_the_daemon_keeps_its_newest_events(world):
    world.request("lock")
    daemon = world.daemon_pid()
    (world.home / "aside").mkdir()
    (world.state / "record.db").rename(world.home / "aside/record.db")
    eventually(lambda: not is_alive(daemon))
    assert "1 event" in world.run("verify", "--home", world.home / "aside").stdout
