import contextlib
import json
import sqlite3
import time

import pytest

from tests.support.world import eventually
from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record.events import CallBody
from wardkeep.record.reader import Reader
from wardkeep.record.writer import RecordWriter

OLD_CALLS = 2100


@pytest.fixture
def old_record(world, monkeypatch):
    """Calls from a hundred days ago. Returns the anchor of one in their midst."""
    (home := Home(world.state)).create()
    then = time.time() - 100 * 86400
    with monkeypatch.context() as patch, contextlib.closing(RecordWriter(home)) as record:
        patch.setattr(time, "time", lambda: then)
        for number in range(OLD_CALLS):
            arguments = json.dumps({"path": f"old-{number}", "content": "x" * 400})
            body = CallBody(tool="get_x", arguments=arguments, door="hook", cwd="/", decision="allow", rule="", raw="")
            record.append("intent", "released", body, call=str(number), session="old")
            if number == 700:
                anchor = record.anchor
    return str(anchor)


def size(world):
    return world.request("status")["record_bytes"]


@pytest.mark.parametrize("release", ["this", "first"])
@pytest.mark.slow
def test_keep_gives_room_back_and_old_anchors_still_hold(world, old_record, release):
    if release == "first":
        with contextlib.closing(sqlite3.connect(world.state / "record.db")) as database:
            database.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    before = (world.state / "record.db").stat().st_size
    world.policy("evidence: {keep: 90d}")
    world.submit("Read", file_path="new.md")
    daemon = world.daemon_pid()
    eventually(lambda: size(world) < before / 4, 60)
    assert world.submit("Read", file_path="newer.md")["decision"] == "allow"
    assert world.daemon_pid() == daemon
    assert [call["arguments"]["file_path"] for call in world.log() if call["tool"]] == ["new.md", "newer.md"]
    assert not any(b"old-7" in path.read_bytes() for path in world.state.glob("record.db*"))
    world.run("verify", "--anchor", old_record)
    world.run("export", "--out", "bundle.json")
    assert f"{OLD_CALLS + 3:,} events" in world.run("verify", "bundle.json", "--anchor", old_record).stdout
    assert " KiB" in next(line for line in world.run("status").stdout.splitlines() if line.startswith("record"))


@pytest.mark.slow
def test_nothing_is_erased_while_a_feed_still_waits_for_it(world, old_record):
    world.policy("evidence: {keep: 90d, feeds: {jsonl: {to: ~/logs/events.jsonl}}}")
    world.request("lock")
    eventually(lambda: any(feed["problem"] for feed in world.request("status")["feeds"]))
    eventually(lambda: world.request("status")["uptime"] > 3)
    events = world.write("~/logs/events.jsonl")
    eventually(lambda: "pruned" in events.read_text(), 90)
    assert events.read_text().count("old-") == OLD_CALLS
    world.run("verify", "--anchor", old_record)


@pytest.mark.slow
def test_packed_record_is_fed_and_indexed_and_a_changed_pack_is_found(world, old_record, monkeypatch):
    assert "The record went from" in world.run("prune", "--before", "90d", "--yes").stdout
    world.run("stop")
    home = Home(world.state)
    with Reader(home) as record:
        assert [json.loads(record.event(seq).header)["seq"] for seq in (1, 500, 501, 2001)] == [1, 500, 501, 2001]
        assert [json.loads(event.header)["seq"] for event in record.events(1998, 4)] == [1999, 2000, 2001, 2002]
    monkeypatch.setattr(index, "STEP", 50)
    assert index.extend(home) == 2100
    for change, event in (
        ("UPDATE packs SET events = x'00' WHERE last = 1500", 1001),
        ("DELETE FROM packs WHERE last = 1000", 501),
    ):
        with contextlib.closing(sqlite3.connect(home.record, isolation_level=None)) as database:
            database.execute(change)
        assert world.json_lines("verify", "--json", status=1)[0]["event"] == event


def test_keeping_nothing_is_a_mistake(world):
    world.policy("evidence: {keep: 0s}")
    assert "leave it out" in world.run("check", "ls", status=2).stderr
