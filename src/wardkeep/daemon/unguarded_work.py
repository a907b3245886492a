"""Tells a device that was idle from one that worked unguarded, by the clients' transcripts.

They are read only for a gap: a time in which the daemon was not running, or a client was not guarded. A call from
then that the record lacks did bypass the gate. A healthy device reads none.
"""

import os
import time

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.clients import coverage, transcripts
from wardkeep.clients.site import Site
from wardkeep.clients.transcripts import PastCall
from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.ledger.enrolment import Enrolment
from wardkeep.ledger.state import State
from wardkeep.record.events import timestamp
from wardkeep.record.log import Filter, Log
from wardkeep.threads import run_detached

_IN_FLIGHT_SECONDS = 60
"""A guarded call is in its transcript before it is on the record, by up to this long."""
_REPORTED_FOR_SECONDS = 86_400
_REST_AFTER_FINDING_SECONDS = 600


class _Search(Struct, frozen=True):
    looked_until: float
    latest: str = ""
    found_at: float = 0


class UnguardedWork:
    def __init__(self, gate: Gate) -> None:
        self._home = gate.home
        self._stored = gate.store.mapping("unguarded-work", _Search)
        self._gap_until = time.time()
        self._was_guarded = True

    @property
    def latest(self) -> str:
        """The time of the latest such call, for a day after it was found."""
        search = self._stored.get("search")
        if search and time.time() - search.found_at < _REPORTED_FOR_SECONDS:
            return search.latest
        return ""

    def forget(self) -> None:
        """What happened before an enrolment is none of that ledger's business."""
        self._stored.clear()

    async def look(self, state: State) -> None:
        now = time.time()
        is_guarded = bool(state.guarded) and not state.unguarded
        if not (is_guarded and self._was_guarded):
            self._gap_until = now
        self._was_guarded = is_guarded
        search = self._stored.get("search") or _Search(looked_until=now)
        if search.looked_until >= self._gap_until:
            self._stored["search"] = replace(search, looked_until=now)
        elif now - search.found_at > _REST_AFTER_FINDING_SECONDS:
            self._stored["search"] = await self._searched(search, state, now)

    async def _searched(self, search: _Search, state: State, now: float) -> _Search:
        try:
            calls = await run_detached(_bypassed, self._home, search.looked_until)
        except (WardkeepError, OSError):
            return search  # The gap stays open, for the next look.
        settled = now - _IN_FLIGHT_SECONDS
        times = []
        for call in calls:
            end = min(self._gap_until, settled) if call.client in state.guarded else self._gap_until
            if search.latest < call.time <= timestamp(end):
                times.append(call.time)
        looked_until = max(search.looked_until, settled)
        if not times:
            return replace(search, looked_until=looked_until)
        return _Search(looked_until, max(times), now)


def enrolled_site(home: Home) -> Site:
    """Where the clients of an enrolled device keep their files."""
    enrolment = Enrolment.load(home)
    if not enrolment:
        raise UnavailableError("this device is not enrolled with any ledger")
    return Site(os.path.expanduser(enrolment.user_home), state=home.path, variables=enrolment.variables)


def _bypassed(home: Home, since: float) -> list[PastCall]:
    start = timestamp(since)
    paths = transcripts.find(enrolled_site(home), since=start)
    if not paths:
        return []
    with Log(home) as record:
        recorded = record.calls(Filter(since=timestamp(since - _IN_FLIGHT_SECONDS)))
        return coverage.compare(transcripts.read(paths, start), recorded, start).bypassed
