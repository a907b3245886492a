"""Reads the record's events, with or without a daemon running."""

import contextlib
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, Self

import msgspec

from wardkeep.database import database_errors, open_database
from wardkeep.errors import DamagedError
from wardkeep.home import Home
from wardkeep.record.events import FORMAT_VERSION, Event, Header, TurnBody
from wardkeep.record.packs import PACKED_VERSION, Packs
from wardkeep.record.schema import SCHEMA

# Cast, so that whatever a tamperer stored reaches the verifier as bytes.
_EVENTS = f"SELECT {', '.join(f'CAST({name} AS BLOB)' for name in Event._fields)} FROM events"


class Reader:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._path = home.record
        self._database = open_database(home.record, SCHEMA, FORMAT_VERSION, write=False, newest=PACKED_VERSION)
        self._packs = Packs(self._database, home.record)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def events(self, after: int | None = None, limit: int = -1) -> Iterator[Event]:
        """By default every row, so that one slipped in before the first reaches the verifier too."""
        return islice(self._events_after(after), limit if limit >= 0 else None)

    def event(self, seq: int) -> Event | None:
        """None if it is missing, or its part of the file is damaged."""
        with contextlib.suppress(DamagedError), database_errors(self._path):
            if row := self._database.execute(f"{_EVENTS} WHERE seq = ?", (seq,)).fetchone():
                return Event(*row)
            return next((event for number, event in islice(self._packs.events(seq - 1), 1) if number == seq), None)
        return None

    def length(self) -> int:
        return int(next(self._rows("SELECT ifnull(max(seq), 0) FROM events", ()))[0])

    def last(self) -> Event | None:
        return next(self.events(after=self.length() - 1), None)

    def spans(self, since: str = "", until: str = "") -> list[range]:
        """The numbers of the events that were recorded between two times, leaving out those that are packed."""
        (first,) = next(self._rows("SELECT max(ifnull(min(seq), 1), 1) FROM events", ()))
        steps = [seq for (seq,) in self._rows("SELECT seq FROM events WHERE clock_went_back ORDER BY seq", ())]
        runs = (range(start, stop) for start, stop in pairwise([first, *steps, self.length() + 1]))
        time = self._time_of
        return [run[bisect_left(run, since, key=time) : bisect_right(run, until or "~", key=time)] for run in runs]

    def turns(self, session: str = "") -> Iterator[tuple[Header, TurnBody]]:
        """The ends of turns whose bodies are still there, newest first."""
        query = f"""SELECT header, body FROM events WHERE kind != 'outcome' AND kind = 'turn' AND body IS NOT NULL
            {"AND session = :session" if session else ""} ORDER BY seq DESC"""
        for header, body in self._rows(query, {"session": session}):
            # A damaged one is for `verify` to name. It must not keep later turns from being recorded.
            with contextlib.suppress(msgspec.DecodeError):
                yield msgspec.json.decode(header, type=Header), msgspec.json.decode(body, type=TurnBody)

    def caller_at(self, seq: int) -> tuple[str, str]:
        """The session and the call that an event is about."""
        session, call = next(self._rows("SELECT session, call FROM events WHERE seq = ?", (seq,)), ("", ""))
        return session, call

    def asking(self, seqs: list[int], questions: list[str]) -> set[int]:
        """Those of these events whose calls raised one of these questions."""
        query = """SELECT seq FROM events WHERE seq IN (SELECT value FROM json_each(?)) AND json_valid(body)
            AND json_extract(body, '$.question') IN (SELECT value FROM json_each(?))"""
        return {seq for (seq,) in self._rows(query, (json.dumps(seqs), json.dumps(questions)))}

    def latest_doors(self, since: str, calls: int) -> Iterator[tuple[str, str]]:
        """The doors and clients of so many of the newest calls, leaving out those from before a time."""
        query = """SELECT DISTINCT json_extract(body, '$.door'), json_extract(header, '$.client')
            FROM (SELECT header, body, time FROM events WHERE kind = 'intent' ORDER BY seq DESC LIMIT ?)
            WHERE time >= ? AND json_valid(body)"""
        return self._rows(query, (calls, since))

    def private_salts(self, call: str) -> dict[int, bytes]:
        """By event, the salts that hide this call's unmasked arguments and result."""
        return dict(
            self._rows("SELECT seq, private_salt FROM events WHERE call = ? AND private_salt NOT NULL", (call,))
        )

    def _events_after(self, after: int | None) -> Iterator[Event]:
        where = "" if after is None else "WHERE seq > :after"
        with database_errors(self._path):
            # Begun first, so that both queries see the same moment, even if events are being packed.
            rows = self._database.execute(f"{_EVENTS} {where} ORDER BY seq", {"after": after})
            for _, event in self._packs.events(after or 0):
                yield event
            for row in rows:
                yield Event(*row)

    def _time_of(self, seq: int) -> str:
        return str(next(self._rows("SELECT time FROM events WHERE seq >= ? ORDER BY seq LIMIT 1", (seq,)))[0])

    def _rows(self, query: str, parameters: Any) -> Iterator[Any]:
        with database_errors(self._path):
            # Not `yield from`, which would close the cursor of a listing that outlives its reader, and fail.
            for row in self._database.execute(query, parameters):  # noqa: UP028
                yield row


def every_event(home: Home) -> Iterator[Event]:
    """A file that cannot even be opened fails at the first event, as other damage does at a later one."""
    with Reader(home) as record:
        yield from record.events()
