"""Runs the policy's anchors, stamps and feeds. Each follows the record at its own pace, behind a stored cursor."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.daemon.pace import Pace
from wardkeep.errors import InputError, WardkeepError
from wardkeep.evidence.feeds.delivery import RetryLaterError
from wardkeep.gate.gate import Gate
from wardkeep.policy.settings.evidence import Evidence
from wardkeep.quantities import counted
from wardkeep.record.verify import Anchor
from wardkeep.store import PersistentDict, Store
from wardkeep.threads import run_detached

if TYPE_CHECKING:
    from wardkeep.evidence.sinks import Sink

ANCHORING = ("anchor", "stamp")
"""Every other kind of sink is a feed."""
_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 8
_LONGEST_STAMP_PAUSE_SECONDS = 600
_UPKEEP_SECONDS = 3600
_FAREWELL_SECONDS = 2
_FAR_BEHIND = 100
_REJECTION_SHOWN_SECONDS = 7 * 86400


class Cursor(Struct, frozen=True):
    reached: Anchor | None = None
    at: float = 0
    problem: str = ""
    in_use: bool = True
    """A sink that is taken out of the policy and put back goes on where it was."""
    rejected: int = 0
    """Events that the collector would not take, and that the feed has gone past."""
    why_rejected: str = ""
    rejected_at: float = 0

    @property
    def trouble(self) -> str:
        """A rejection is told of for a week, since nothing else shows the gap."""
        if self.problem or time.time() - self.rejected_at > _REJECTION_SHOWN_SECONDS:
            return self.problem
        return f"{counted(self.rejected, 'event')} rejected and not sent again; {self.why_rejected}"


class _Running(NamedTuple):
    sink: "Sink"
    task: asyncio.Task[None]


def stored_cursors(store: Store) -> PersistentDict[Cursor]:
    """By a sink's kind and address."""
    return store.mapping("outlets", Cursor)


def last_in_every_feed(gate: Gate, evidence: Evidence) -> int:
    """The number of the newest event that no feed still waits for."""
    last = gate.record.seq
    for name, sink in _sinks_by_name(gate, evidence).items():
        if sink.kind not in ANCHORING:
            reached = stored_cursors(gate.store).get(name, Cursor()).reached
            last = min(last, reached.seq if reached else 0)
    return last


def _sinks_by_name(gate: Gate, evidence: Evidence) -> dict[str, "Sink"]:
    if evidence == Evidence():
        return {}
    from wardkeep.evidence.sinks import sinks_in  # Slow to import, and most policies name none.

    return {f"{sink.kind} {sink.to}": sink for sink in sinks_in(evidence, gate.home, gate.record.device.id)}


class Sinks:
    def __init__(self, gate: Gate, pace: Pace) -> None:
        self._gate = gate
        self._pace = pace
        self._cursors = stored_cursors(gate.store)
        self._running: dict[str, _Running] = {}

    async def run(self) -> None:
        try:
            while True:
                # With no good policy, or with the state folder gone, things go on as they were.
                with contextlib.suppress(InputError):
                    policy = await self._gate.contexts.own_policy()
                    if self._gate.is_in_place:
                        self._reconcile(_sinks_by_name(self._gate, policy.settings.evidence))
                await self._pace.pause(_PAUSE_SECONDS)
        finally:
            await self._stop()

    def _reconcile(self, wanted: dict[str, "Sink"]) -> None:
        for name, (sink, task) in list(self._running.items()):
            if name not in wanted or wanted[name].settings != sink.settings or task.done():
                task.cancel()
                del self._running[name]
        for name, cursor in list(self._cursors.items()):
            if cursor.in_use and name not in wanted:
                self._cursors[name] = replace(cursor, in_use=False)
        for name, sink in wanted.items():
            if name not in self._running:
                self._cursors[name] = replace(self._cursors.get(name, Cursor()), in_use=True)
                self._running[name] = _Running(sink, asyncio.create_task(self._follow(name, sink)))

    async def _follow(self, name: str, sink: "Sink") -> None:
        longest_pause = _LONGEST_STAMP_PAUSE_SECONDS if sink.kind == "stamp" else _LONGEST_PAUSE_SECONDS
        pause = _PAUSE_SECONDS
        upkeep_at = 0.0
        while True:
            before = self._cursors[name]
            is_recent = 0 <= time.time() - before.at < sink.every
            if not is_recent:
                await self._advance(name, sink)
            if sink.upkeep and time.monotonic() >= upkeep_at:
                upkeep_at = time.monotonic() + _UPKEEP_SECONDS
                with contextlib.suppress(WardkeepError, OSError):  # A proof can wait. It is tried again in an hour.
                    await run_detached(sink.upkeep)
            cursor = self._cursors[name]
            pause = min(2 * pause, longest_pause) if cursor.problem else _PAUSE_SECONDS
            if cursor.reached == self._gate.record.anchor:
                await self._pace.pause(pause)
            else:
                await asyncio.sleep(0 if self._is_catching_up(before, cursor) else pause)

    def _is_catching_up(self, before: Cursor, now: Cursor) -> bool:
        if not now.reached or now.reached == before.reached:
            return False
        return self._gate.record.seq - now.reached.seq > _FAR_BEHIND

    async def _advance(self, name: str, sink: "Sink") -> None:
        cursor, newest = self._cursors[name], self._gate.record.anchor
        if not newest or newest == cursor.reached:
            return
        try:
            reached, rejection = await run_detached(sink.advance, cursor.reached, newest)
        except (WardkeepError, OSError, ValueError) as error:
            self._cursors[name] = replace(cursor, problem=getattr(error, "strerror", None) or str(error))
            if isinstance(error, RetryLaterError):
                await asyncio.sleep(error.seconds)
            return
        cursor = replace(cursor, reached=reached, at=time.time(), problem="")
        if rejection:
            rejected = cursor.rejected + rejection.events
            cursor = replace(cursor, rejected=rejected, why_rejected=rejection.why, rejected_at=cursor.at)
        self._cursors[name] = cursor

    async def _stop(self) -> None:
        """With one last anchor. The daemon also ends when its folder is deleted, which is when one matters most."""
        running, self._running = self._running, {}
        for _, task in running.values():
            task.cancel()
        anchors = [self._advance(name, sink) for name, (sink, _) in running.items() if sink.kind == "anchor"]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*anchors, return_exceptions=True), _FAREWELL_SECONDS)
