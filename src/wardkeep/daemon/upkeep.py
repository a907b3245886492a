"""Looks after the record and the store: ends of turns, pruning, key rotation, the search index, and what expires."""

import asyncio
import contextlib
import os
import time
from functools import partial

from wardkeep.daemon.peer import Incoming
from wardkeep.errors import UnavailableError
from wardkeep.evidence import transcripts
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.model import Origin
from wardkeep.record import index
from wardkeep.record.events import Header, TurnBody
from wardkeep.record.reader import Reader
from wardkeep.record.writer import flush_log
from wardkeep.snapshots.keeper import Keeper
from wardkeep.snapshots.store import folder_in
from wardkeep.threads import run_detached

_FLUSH_ATTEMPTS = 4
# The first append after a flush syncs the log's header, so flushes must not be frequent either.
_EVENTS_BETWEEN_FLUSHES = 200
_TIDY_SECONDS = 600


class Upkeep:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._home = gate.home
        self._record = gate.record
        self._rewriting = asyncio.Lock()
        """Keeps the index from taking in a body while it is being erased."""

    async def flush_record(self) -> None:
        """Moves the write-ahead log into the main file. Left to SQLite, one call in 150 would wait for the disk."""
        due = asyncio.Event()

        def count(header: Header) -> None:
            if header.seq % _EVENTS_BETWEEN_FLUSHES == 0:
                due.set()

        self._record.listeners.append(count)
        while await due.wait():
            due.clear()
            await run_detached(flush_log, self._home)

    async def index_record(self) -> None:
        reach = 0
        while True:
            if not os.path.exists(index.path_of(self._home)):
                reach = 0
            before = reach
            if self._record.seq >= reach + index.STEP:
                reach = await self._extend_index()
            if reach == before:
                await asyncio.sleep(2)

    async def forget_expired(self) -> None:
        await asyncio.sleep(5)  # The call that started the daemon comes first.
        while True:
            self._gate.memory.forget_expired(time.time())
            self._gate.questions.forget_expired(time.time())
            self._gate.app_questions.forget_expired(time.time())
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

    async def prune(self, _: Incoming, until: str) -> int:
        # Shielded: an erasure that has begun is finished even if the person presses Ctrl-C.
        return await asyncio.shield(self._prune(until))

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

    async def _prune(self, until: str) -> int:
        async with self._rewriting:
            with Reader(self._home) as record:
                spans = record.spans(until=until)
            self._record.note("pruned", until=until)
            index.discard(self._home)
            erased = 0
            for span in filter(None, spans):
                for count in self._record.erase(span):
                    erased += count
                    await asyncio.sleep(0)
            await self._drop_old_pages()
            return erased

    async def _drop_old_pages(self) -> None:
        for _ in range(_FLUSH_ATTEMPTS):
            if self._record.drop_old_pages():
                return
            await asyncio.sleep(0.5)
        raise UnavailableError(
            f"{self._home.record}: the bodies are erased, but old copies stay on the disk while another program "
            "is reading it; close that program, and prune again"
        )


def _measure(home: Home, session: str, path: str) -> TurnBody | None:
    with Reader(home) as record:
        earlier = next((turn for _, turn in record.turns(session) if turn.path == path), None)
    return transcripts.measure(path, earlier)
