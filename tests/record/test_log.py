import contextlib
import itertools
import random
import sqlite3

import pytest

from tests.support.world import eventually
from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record import writer as writer_module
from wardkeep.record.events import CallBody, timestamp
from wardkeep.record.log import Filter, Log
from wardkeep.record.tally import Tally
from wardkeep.record.writer import RecordWriter

FILTERS = [
    Filter(tool="write_*"),
    Filter(verdict="ask"),
    Filter(verdict="flag", tool="BASH"),
    Filter(text="File-17"),
    Filter(text='"é'),
    Filter(text='"Éa"', verdict="deny"),
    Filter(text="absent"),
    Filter(tool="bash", after=30, before=220),
    Filter(text="file", since=timestamp(1050), until=timestamp(1120)),
]


def fill(home, monkeypatch, seed=1):
    """The clock is set back twice on the way."""
    home.create()
    chain, choose, ticks = RecordWriter(home), random.Random(seed).choice, itertools.count()
    monkeypatch.setattr(writer_module, "timestamp", lambda _: timestamp(1000 + next(ticks) % 130))
    for number in range(160):
        body = CallBody(
            tool=choose(["Bash", "write_file"]),
            arguments=f'{{"path":"file-{number}","{choose(["é", "Éa"])}":1}}',
            door="hook",
            cwd="/app",
            decision=choose(["allow", "deny"]),
            rule="default",
            question=choose(["", "", "q"]),
            flags=choose([(), ("odd",)]),
            raw="",
        )
        session = f"s{number // 20 + choose([0, 1])}"
        status = "refused" if body.decision == "deny" else "released"
        chain.append("intent", status, body, call=f"c{number}", session=session, client="codex")
        chain.append("outcome", "ok", {}, call=f"c{number}", session=session)
    chain.close()


@pytest.fixture
def home(world, monkeypatch):
    monkeypatch.setattr(index, "STEP", 100)
    fill(Home(world.state), monkeypatch)
    return Home(world.state)


def answers(home):
    with Log(home) as record, Tally(home) as tally:
        calls = [
            list(record.calls(wanted, newest_first=newest, limit=limit))
            for wanted in FILTERS
            for newest, limit in ((False, None), (True, 15))
        ]
        return calls, tally.sessions(3), tally.sessions(50, before=tally.sessions(3)[-1].seq)


def test_index_changes_no_answer(home):
    scanned = answers(home)
    assert sum(map(bool, scanned[0])) == 2 * len(FILTERS) - 2
    assert [index.extend(home) for _ in range(4)] == [100, 200, 300, 300]
    assert answers(home) == scanned


def test_index_that_is_damaged_or_from_another_record_is_ignored(world, home, monkeypatch):
    index.extend(home)
    other = Home(world.home / "other")
    fill(other, monkeypatch, seed=2)
    scanned = answers(other)
    (world.state / "search.db").rename(index.path_of(other))
    assert answers(other) == scanned
    assert index.extend(other) == 100
    (world.home / "other/search.db").write_text("not a database" * 100)
    assert answers(other) == scanned


def test_time_filters_find_every_call_although_the_clock_was_set_back(home):
    since, until = timestamp(1020), timestamp(1050)
    with Log(home) as record:
        expected = [call for call in record.calls(Filter()) if since <= call.time <= until]
        assert list(record.calls(Filter(since, until))) == expected
        assert len(expected) == 48


def test_sessions_are_listed_by_latest_call_in_pages(home):
    with Log(home) as record:
        calls = list(record.calls(Filter(), newest_first=True))
    _, first, rest = answers(home)
    assert [session.id for session in first + rest] == list(dict.fromkeys(call.session for call in calls))
    own = [call for call in calls if call.session == rest[0].id]
    assert (rest[0].client, rest[0].cwd, rest[0].calls, rest[0].ended) == ("codex", "/app", len(own), own[0].time)
    assert rest[0].denied + rest[0].unanswered == sum(call.decision == "deny" for call in own)
    assert rest[0].asked == sum(bool(call.question) for call in own)


@pytest.mark.slow
def test_daemon_fills_the_index_and_pruning_empties_it_of_what_was_erased(world, home):
    chain = RecordWriter(home)
    for _ in range(2000):
        chain.append("control", "noted", {})
    chain.close()

    def indexed_tools():
        with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            return {tool for (tool,) in database.execute("SELECT tool FROM calls")}

    address = f"file:{index.path_of(home)}?mode=ro"
    world.request("status")
    eventually(lambda: indexed_tools() == {"bash", "write_file"})
    world.request("prune", timestamp(2000))
    eventually(lambda: not indexed_tools())


@pytest.mark.parametrize("newest_first", [False, True])
def test_index_with_any_page_destroyed_changes_no_answer(world, home, newest_first):
    def asked():
        with Log(home) as record, Tally(home) as tally:
            return [list(record.calls(wanted, newest_first=newest_first)) for wanted in FILTERS], tally.sessions()

    scanned, path = asked(), world.state / "search.db"
    assert [index.extend(home) for _ in range(3)] == [100, 200, 300]
    sound = path.read_bytes()
    for start in range(0, len(sound), 4096):
        index.discard(home)
        path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        assert asked() == scanned


def test_index_with_a_changed_bit_changes_no_answer_and_is_made_anew(world, home):
    """SQLite notices neither of these changes."""
    scanned, path = answers(home), world.state / "search.db"
    for old, new in ((b"write_file", b"vrite_file"), (b"codex", b"bodex")):
        for is_searched_first in (True, False):
            index.discard(home)
            assert [index.extend(home) for _ in range(2)] == [100, 200]
            path.write_bytes(path.read_bytes().replace(old, new))
            if is_searched_first:
                assert answers(home) == scanned
                assert not path.exists()  # That is the daemon's cue.
            assert index.extend(home) == 100
            assert answers(home) == scanned


def test_long_index_grows_by_several_steps_at_a_time(home):
    chain = RecordWriter(home)
    for _ in range(1030):
        chain.append("control", "noted", {})
    chain.close()
    scanned = answers(home)
    assert [index.extend(home) for _ in range(13)][9:] == [1000, 1200, 1300, 1300]
    assert answers(home) == scanned


@pytest.mark.slow
def test_search_that_is_under_way_keeps_its_index_while_that_is_extended(home):
    with Log(home) as record:
        expected = list(record.calls(Filter(text="file")))
    index.extend(home)
    with Log(home) as record:
        calls = record.calls(Filter(text="file"))
        first = next(calls)
        index.extend(home)
        assert [first, *calls] == expected
