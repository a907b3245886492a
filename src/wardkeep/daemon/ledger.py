"""Keeps an enrolled device in step with its ledger. The gate reads the lease from the store, and not from here."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from wardkeep.daemon.peer import Incoming
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.ipc.controls import Joining
from wardkeep.ledger.enrolment import Enrolment, Progress, store_progress, stored_progress
from wardkeep.record.device import Device
from wardkeep.threads import run_detached

if TYPE_CHECKING:
    from wardkeep.ledger.sync import Sync

_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 8
_LONGEST_RENEWAL_SECONDS = 30
_FIRST_CONTACT_SECONDS = 60
_FAR_BEHIND = 100


class LedgerLink:
    def __init__(self, gate: Gate) -> None:
        self._home = gate.home
        self._store = gate.store
        self._record = gate.record
        self._turn = asyncio.Lock()
        self._enrolment_changed = asyncio.Event()
        self._has_heard = asyncio.Event()

    async def run(self) -> None:
        while True:
            self._enrolment_changed.clear()
            if enrolment := Enrolment.load(self._home):
                with contextlib.closing(await run_detached(_start_sync, self._home, enrolment)) as sync:
                    await self._keep_in_step(sync)
            await self._enrolment_changed.wait()

    async def enrol(self, _: Incoming, joining: Joining) -> str:
        """Returns once the first lease and the team's policy have been asked for."""
        enrolment = await run_detached(_enrol, joining, self._record.device)
        await self._switch_to(enrolment)
        self._record.note("enrolled", url=enrolment.url, ledger=enrolment.ledger)
        await asyncio.wait_for(self._has_heard.wait(), _FIRST_CONTACT_SECONDS)
        return enrolment.ledger

    async def leave(self, _: Incoming, __: None) -> None:
        self._record.note("left-ledger")
        await self._switch_to(None)

    @property
    def _progress(self) -> Progress:
        return stored_progress(self._store)

    async def _keep_in_step(self, sync: "Sync") -> None:
        """Until the enrolment changes, or the ledger is caught rewriting its history."""
        pause = _PAUSE_SECONDS
        renew_at = 0.0
        while not (self._enrolment_changed.is_set() or self._progress.conflict):
            if time.monotonic() >= renew_at or not self._progress.lease_left:
                await self._exchange(sync.renew)
                renew_at = self._next_renewal()
            has_news = self._record.seq > 0 and self._record.head != self._progress.head
            if has_news and not self._progress.conflict:
                await self._exchange(sync.deliver)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if self._progress.problem else _PAUSE_SECONDS
            if self._progress.delivery_problem or self._record.seq - self._progress.sent < _FAR_BEHIND:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._enrolment_changed.wait(), pause)

    def _next_renewal(self) -> float:
        if self._progress.lease_problem:
            return 0
        return time.monotonic() + min(self._progress.lease_seconds / 3, _LONGEST_RENEWAL_SECONDS)

    async def _exchange(self, step: Callable[[Progress], Progress]) -> None:
        async with self._turn:
            if not self._enrolment_changed.is_set():
                self._advance(await run_detached(step, self._progress))
                self._has_heard.set()

    def _advance(self, progress: Progress) -> None:
        before = self._progress
        if progress != before:
            store_progress(self._store, progress)
        if progress.policy not in (0, before.policy):
            self._record.note("team-policy", serial=progress.policy)
        if progress.conflict and not before.conflict:
            self._record.note("ledger-rewritten", checkpoints=progress.conflict)

    async def _switch_to(self, enrolment: Enrolment | None) -> None:
        from wardkeep.ledger import team

        async with self._turn:
            if enrolment:
                enrolment.save(self._home)
            else:
                Enrolment.erase(self._home)
            team.forget(self._home)
            self._advance(Progress())
            self._has_heard.clear()
            self._enrolment_changed.set()


# These import httpx, which is slow, so they do it in the thread that runs them.


def _start_sync(home: Home, enrolment: Enrolment) -> "Sync":
    from wardkeep.ledger.sync import Sync

    return Sync(home, enrolment)


def _enrol(joining: Joining, device: Device) -> Enrolment:
    from wardkeep.ledger.client import Client
    from wardkeep.ledger.messages import Token

    return Client.enrol(joining.url.rstrip("/"), Token.parse(joining.token), device)
