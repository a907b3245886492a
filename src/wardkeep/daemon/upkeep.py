"""Looks after the record and the store: ends of turns, key rotation, the search index, and what expires."""

import asyncio
import contextlib
import itertools
import os
import time
from functools import partial

from wardkeep.daemon.pace import Pace
from wardkeep.daemon.peer import Incoming
from wardkeep.daemon.retention import Retention
from wardkeep.errors import UnavailableError
from wardkeep.evidence import transcripts
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.model import Origin
from wardkeep.record import index
from wardkeep.record.events import Header, TurnBody
from wardkeep.record.reader import Reader
from wardkeep.record.writer import make_durable
from wardkeep.snapshots.keeper import Keeper
from wardkeep.snapshots.store import folder_in
from wardkeep.threads import run_detached

_GAP_SECONDS = 0.05
# The first append after a flush syncs the log's header, so flushes must not be frequent either.
_EVENTS_BETWEEN_FLUSHES = 200
_INDEX_SECONDS = 2
_TIDY_SECONDS = 600


class Upkeep:
    def __init__(self, gate: Gate, pace: Pace) -> None:
        self._gate = gate
        self._pace = pace
        self._home = gate.home
        self._record = gate.record
        self._rewriting = asyncio.Lock()
        self.retention = Retention(gate, pace, self._rewriting)

    async def flush_record(self) -> None:
        """Flushes the write-ahead log between calls. Left to SQLite, one call in 150 would wait for the disk."""
        due = asyncio.Event()

        def count(header: Header) -> None:
            if header.seq % _EVENTS_BETWEEN_FLUSHES == 0:
                due.set()

        self._record.listeners.append(count)
        while await due.wait():
            await self._await_gap()
            due.clear()
            self._record.flush_log()

    async def _await_gap(self) -> None:
        """Returns with the log synced by a thread, which is the slower half of a flush."""
        seen = -1
        while seen != self._record.seq:
            seen = self._record.seq
            await asyncio.sleep(_GAP_SECONDS)
            if seen == self._record.seq:
                with contextlib.suppress(OSError):
                    await run_detached(make_durable, self._home)

    async def index_record(self) -> None:
        reach = 0
        while True:
            if not os.path.exists(index.path_of(self._home)):
                reach = 0
            before = reach
            if self._record.seq >= reach + index.STEP:
                reach = await self._extend_index()
            if reach == before:
                await self._pace.pause(_INDEX_SECONDS)

    async def forget_expired(self) -> None:
        await asyncio.sleep(5)  # The call that started the daemon comes first.
        while True:
            self._gate.memory.forget_expired(time.time())
            self._gate.questions.forget_expired(time.time())
            for _ in itertools.chain(self._gate.memory.sweep(time.time()), self._gate.app_questions.sweep(time.time())):
                await asyncio.sleep(0)
            policy = await self._gate.contexts.own_policy()
            if os.path.exists(folder_in(self._home)):
                with contextlib.suppress(UnavailableError):  # `status` says what is wrong with the store.
                    await self._gate.observer.using(partial(Keeper.tidy, settings=policy.settings.undo))
            await asyncio.sleep(_TIDY_SECONDS)

    async def record_turn(self, origin: Origin, transcript: str) -> None:
        """Record the length and hash of the client's transcript."""
        session = self._gate.memory.sessions.of(origin).id
        if body := await run_detached(_measure, self._home, session, os.path.join(origin.cwd, transcript)):
            self._record.append("turn", "ended", body, session=session, client=origin.client)

    def rotate(self, _: Incoming, __: None) -> str:
        try:
            return self._record.rotate()
        except OSError as error:
            raise self._home.unusable(error) from error

    async def _extend_index(self) -> int:
        async with self._rewriting:
            try:
                return await run_detached(index.extend, self._home)
            except UnavailableError:
                index.discard(self._home)
                raise


def _measure(home: Home, session: str, path: str) -> TurnBody | None:
    with Reader(home) as record:
        earlier = next((turn for _, turn in record.turns(session) if turn.path == path), None)
    return transcripts.measure(path, earlier)
