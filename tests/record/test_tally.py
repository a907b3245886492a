"""The sums agree with the calls, one by one, however much of the record is indexed."""

import contextlib
import itertools
import random
import sqlite3
from collections import Counter

import pytest

from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record import writer as writer_module
from wardkeep.record.events import CallBody, timestamp
from wardkeep.record.log import Filter, Log
from wardkeep.record.tally import Tally
from wardkeep.record.writer import RecordWriter

LIVES = [
    ["intent released"],
    ["intent refused"],
    ["question asked"],
    ["question asked", "intent refused"],
    ["question asked", "intent cancelled", "question asked", "intent released", "outcome ok"],
    ["intent released", "intent refused"],
    ["intent released", "control started", "outcome lost"],
    *(["intent released", f"outcome {status}"] for status in ("ok", "error", "cancelled", "started", "paused")),
]


def fill(home, monkeypatch):
    """The calls' events are shuffled together, so that many a call ends long after its block was indexed."""
    home.create()
    chain, chance, ticks = RecordWriter(home), random.Random(5), itertools.count()
    monkeypatch.setattr(writer_module, "timestamp", lambda _: timestamp(1000 + next(ticks) % 400))
    lives = {number: list(chance.choice(LIVES)) for number in range(300)}
    while lives:
        number = chance.choice(list(lives)[:80])
        kind, status = lives[number].pop(0).split()
        changes = {"listed": [{"path": f"/a/{number}", "change": "added"}], "count": 3, "raw": "", "whole": True}
        body = {"changes": changes} if status == "ok" else {}
        if kind in ("question", "intent"):
            fields = {"tool": "Bash", "arguments": "{}", "door": "hook", "cwd": "/", "rule": "r", "raw": ""}
            body = CallBody(workspace=(f"/{number % 3}",), decision="allow", question="q" * (number % 2), **fields)
        chain.append(kind, status, body, call=f"c{number}", session=f"s{number % 6}")
        if not lives[number]:
            del lives[number]
    chain.close()


@pytest.mark.parametrize("period", [("", ""), (timestamp(1050), timestamp(1330)), (timestamp(1399), "")])
def test_sums_are_those_of_the_log(world, monkeypatch, period):
    monkeypatch.setattr(index, "STEP", 100)
    fill(home := Home(world.state), monkeypatch)
    with Log(home) as record:
        calls = list(record.calls(Filter(*period)))
    expected = Counter((call.project, call.ran) for call in calls)
    expected.update((call.project, "unanswered") for call in calls if call.is_unanswered)
    expected.update((call.project, "changed") for call in calls if call.changes)
    for _ in range(7):
        found = Counter()
        with Tally(home, *period) as tally:
            changes = tally.changes_by_project(undone=())
            for one in tally.projects():
                counts = {"yes": one.ran, "no": one.did_not_run, "unknown": one.unknown, "unanswered": one.unanswered}
                counts["changed"] = len(changes[one.project].paths) if one.project in changes else 0
                found += Counter({(one.project, name): count for name, count in counts.items()})
        assert found == expected
        assert all(changed.unnamed == 2 * len(changed.paths) for changed in changes.values())
        index.extend(home)


def test_index_of_an_earlier_release_is_made_anew(world, monkeypatch):
    monkeypatch.setattr(index, "STEP", 100)
    fill(home := Home(world.state), monkeypatch)
    with contextlib.closing(sqlite3.connect(index.path_of(home))) as old:
        old.executescript("CREATE TABLE reach (seq, signature); PRAGMA user_version = 1")
    assert index.extend(home) == 100
