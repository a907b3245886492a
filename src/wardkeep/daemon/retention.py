"""Erases the bodies of old events, when `prune` or `evidence.keep` asks for it, and gives their room back."""

import asyncio
import time

from wardkeep.daemon.pace import Pace
from wardkeep.daemon.peer import Incoming
from wardkeep.daemon.sinks import last_in_every_feed
from wardkeep.errors import InputError, UnavailableError
from wardkeep.gate.gate import Gate
from wardkeep.quantities import seconds
from wardkeep.record import index
from wardkeep.record.events import timestamp
from wardkeep.record.reader import Reader

_FIRST_LOOK_SECONDS = 2
_LOOK_SECONDS = 10
_FLUSH_ATTEMPTS = 4
_LONGEST_GRACE_SECONDS = 86400


class Retention:
    def __init__(self, gate: Gate, pace: Pace, rewriting: asyncio.Lock) -> None:
        """`rewriting` keeps the search index from taking in a body while it is being erased."""
        self._gate = gate
        self._pace = pace
        self._home = gate.home
        self._record = gate.record
        self._rewriting = rewriting

    async def prune(self, _: Incoming, until: str) -> int:
        # Shielded: an erasure that has begun is finished even if the person presses Ctrl-C.
        return await asyncio.shield(self._erase(until, self._record.seq))

    async def apply_policy(self) -> None:
        await asyncio.sleep(_FIRST_LOOK_SECONDS)  # The call that started the daemon comes first.
        while True:
            await self._erase_expired()
            await self._pace.pause(_LOOK_SECONDS)

    async def _erase_expired(self) -> None:
        try:
            evidence = (await self._gate.contexts.own_policy()).settings.evidence
        except InputError:
            return  # `status` says what is wrong with it.
        if not evidence.keep:
            return
        keep = seconds(evidence.keep)
        # Each erasure has the search index made anew, so they are not done for every event that comes of age.
        grace = min(keep / 10, _LONGEST_GRACE_SECONDS)
        delivered = last_in_every_feed(self._gate, evidence)  # A collector that is down must not lose what waits.
        overdue = self._spans(timestamp(max(0, time.time() - keep - grace)), delivered)
        if any(map(self._record.has_bodies, overdue)):
            await self._erase(timestamp(time.time() - keep), delivered)

    async def _erase(self, until: str, last: int) -> int:
        """Returns how many bodies it erased, among the events up to that time and that number."""
        async with self._rewriting:
            spans = self._spans(until, last)
            self._record.note("pruned", until=until)
            index.discard(self._home)
            erased = 0
            for span in spans:
                for count in self._record.erase(span):
                    erased += count
                    await asyncio.sleep(0)
            for _ in self._record.compact():
                await asyncio.sleep(0)
            await self._drop_old_pages()
            return erased

    def _spans(self, until: str, last: int) -> list[range]:
        with Reader(self._home) as record:
            return [range(span.start, min(span.stop, last + 1)) for span in record.spans(until=until)]

    async def _drop_old_pages(self) -> None:
        for _ in range(_FLUSH_ATTEMPTS):
            if self._record.drop_old_pages():
                return
            await asyncio.sleep(0.5)
        raise UnavailableError(
            f"{self._home.record}: the bodies are erased, but old copies stay on the disk while another program "
            "is reading it; close that program, and prune again"
        )
