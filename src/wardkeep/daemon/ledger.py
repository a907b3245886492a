"""Keeps an enrolled device in step with its ledger. The gate reads the lease from the store, and not from here."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from wardkeep.daemon.pace import Pace
from wardkeep.daemon.peer import Incoming
from wardkeep.errors import InputError, WardkeepError
from wardkeep.gate.gate import Gate
from wardkeep.gate.trial import Trial
from wardkeep.home import Home
from wardkeep.ipc.controls import Joining
from wardkeep.ledger.enrolment import Enrolment, Progress, store_progress, stored_progress
from wardkeep.ledger.state import State
from wardkeep.policy_files.loading import read_source
from wardkeep.record.device import Device
from wardkeep.threads import run_detached

if TYPE_CHECKING:
    from wardkeep.daemon.device_state import DeviceLook
    from wardkeep.ledger.sync import Sync

CATCH_UP_SECONDS = 5
"""The longest that a call waits for the team's policy, after a start or a sleep."""
_OUT_OF_TOUCH_SECONDS = 90
"""Longer than the time between two renewals, even if each request runs into its timeout."""
_REPORT_SECONDS = 10
_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 8
_LONGEST_REST_SECONDS = 5
"""A policy can be edited, and a snooze can run out, while the daemon is idle. The ledger should soon hear of it."""
_LONGEST_RENEWAL_SECONDS = 30
_FAR_BEHIND = 100


class _Link(NamedTuple):
    sync: "Sync"
    look: "DeviceLook"


class LedgerLink:
    def __init__(self, gate: Gate, pace: Pace) -> None:
        self._gate = gate
        self._pace = pace
        self._home = gate.home
        self._record = gate.record
        self._turn = asyncio.Lock()
        """Held for each exchange with the ledger, and for a change of enrolment."""
        self._link: _Link | None = None
        self._wake = asyncio.Event()
        self._has_asked = asyncio.Event()
        self._asked_at = 0.0
        """By the wall clock, which goes on while the machine sleeps."""
        self._renew_at = 0.0
        self._reported_signs: object = None

    async def run(self) -> None:
        if Enrolment.load(self._home):
            self._gate.catch_up = self._catch_up
        pause = _PAUSE_SECONDS
        while True:
            self._wake.clear()
            async with self._turn:
                link = await self._open_link()
                if link:
                    await self._keep_in_step(link)
            if not link:
                self._gate.catch_up = None
                self._has_asked.set()
                await self._wake.wait()
                continue
            progress = self._progress
            pause = _next_pause(pause, progress)
            if not progress.problem and self._record.seq <= progress.sent:
                await self._pace.rest(min(_LONGEST_REST_SECONDS, self._renew_at - time.monotonic() - pause))
            if progress.delivery_problem or self._record.seq - progress.sent < _FAR_BEHIND:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), pause)

    async def enrol(self, _: Incoming, joining: Joining) -> str:
        """Returns once the first lease and the team's policy have been asked for."""
        enrolment = await run_detached(_enrol, joining, self._record.device)
        async with self._turn:
            if self._ledger_key() != enrolment.ledger:
                await self._say_farewell()
            self._switch_to(enrolment)
            self._record.note("enrolled", url=enrolment.url, ledger=enrolment.ledger)
        await self._renew_now()
        return enrolment.ledger

    async def leave(self, _: Incoming, __: None) -> str:
        """Returns why the ledger could not be told, if it could not."""
        async with self._turn:
            problem = await self._say_farewell()
            self._record.note("left-ledger")
            self._switch_to(None)
        return problem

    async def report(self, _: Incoming, __: None) -> str:
        """Tell the ledger the device's state now. Returns the problem, if there is one."""
        try:
            await asyncio.wait_for(asyncio.shield(self._renew_now()), _REPORT_SECONDS)
        except TimeoutError:
            return self._progress.problem or f"it did not answer in {_REPORT_SECONDS} seconds"
        return self._progress.problem

    @property
    def _progress(self) -> Progress:
        return stored_progress(self._gate.store)

    async def _catch_up(self, at_most: float) -> None:
        """The team may have published a denial while this device was stopped or asleep."""
        if time.time() - self._asked_at < _OUT_OF_TOUCH_SECONDS:
            return
        self._has_asked.clear()
        self._renew_at = 0
        self._pace.note_use()  # The call is not on the record yet, so nothing else would end a rest.
        self._wake.set()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._has_asked.wait(), min(CATCH_UP_SECONDS, at_most))
        self._asked_at = time.time()  # A ledger that does not answer holds up only the first calls.

    async def _open_link(self) -> _Link | None:
        """None if the device is not enrolled, or has caught its ledger rewriting history."""
        if self._progress.conflict:
            return None
        if not self._link and (enrolment := Enrolment.load(self._home)):
            from wardkeep.daemon.device_state import DeviceLook

            self._link = _Link(await run_detached(_start_sync, self._home, enrolment), DeviceLook(self._gate))
            self._gate.catch_up = self._catch_up
            await self._load_trial()
        return self._link

    async def _keep_in_step(self, link: _Link) -> None:
        is_due = time.monotonic() >= self._renew_at or not self._progress.lease_left
        if is_due or link.look.signs() != self._reported_signs:
            state = await self._renew(link)
            await link.look.unguarded_work.look(state)
        has_news = self._record.seq > 0 and self._record.head != self._progress.head
        if has_news and not self._progress.conflict:
            await self._exchange(link.sync.deliver)

    async def _renew_now(self) -> None:
        async with self._turn:
            if link := await self._open_link():
                await self._renew(link)

    async def _renew(self, link: _Link) -> State:
        """Returns the state that was reported."""
        state = await self._ask_for_lease(link)
        if link.look.signs() != self._reported_signs and not self._progress.conflict:
            state = await self._ask_for_lease(link)  # The ledger should hear at once that its policy has arrived.
        return state

    async def _ask_for_lease(self, link: _Link) -> State:
        self._reported_signs = link.look.signs()
        state = await link.look.state()
        await self._exchange(partial(link.sync.renew, state))
        await self._load_trial()
        progress = self._progress
        wait = 0 if progress.lease_problem else min(progress.lease_seconds / 3, _LONGEST_RENEWAL_SECONDS)
        self._renew_at = time.monotonic() + wait
        self._asked_at = time.time()
        self._has_asked.set()
        return state

    async def _say_farewell(self) -> str:
        """Returns the problem, if there is one. No problem keeps a device from leaving."""
        try:
            if link := await self._open_link():
                await run_detached(link.sync.say_farewell, await link.look.state())
                return ""
        except WardkeepError as error:
            return str(error)
        return self._progress.problem

    async def _load_trial(self) -> None:
        from wardkeep.ledger.team import TRIAL_FILE

        number = self._progress.trial
        if self._gate.trial and self._gate.trial.number == number:
            return
        self._gate.trial = None
        if number:
            with contextlib.suppress(InputError):  # The next report says that this device is not taking part.
                source = await run_detached(read_source, self._home.file(TRIAL_FILE), "team")
                self._gate.trial = Trial(number, source.file)

    async def _exchange(self, errand: Callable[[Progress], Progress]) -> None:
        self._advance(await run_detached(errand, self._progress))

    def _advance(self, progress: Progress) -> None:
        before = self._progress
        if progress != before:
            store_progress(self._gate.store, progress)
        if progress.policy not in (0, before.policy):
            self._record.note("team-policy", serial=progress.policy)
        if progress.conflict and not before.conflict:
            self._record.note("ledger-rewritten", checkpoints=progress.conflict)

    def _ledger_key(self) -> str:
        with contextlib.suppress(WardkeepError):  # Enrolling again is the remedy for a damaged enrolment.
            if enrolment := Enrolment.load(self._home):
                return enrolment.ledger
        return ""

    def _switch_to(self, enrolment: Enrolment | None) -> None:
        from wardkeep.daemon.unguarded_work import UnguardedWork
        from wardkeep.ledger import team

        if enrolment:
            enrolment.save(self._home)
        else:
            Enrolment.erase(self._home)
        team.forget(self._home)
        self._gate.trial = None
        UnguardedWork(self._gate).forget()
        self._advance(Progress())
        if self._link:
            self._link.sync.close()
        self._link = None
        self._wake.set()


def _next_pause(pause: float, progress: Progress) -> float:
    """It grows while there is a problem, but not so far that the ledger would take the device for offline."""
    if not progress.problem:
        return _PAUSE_SECONDS
    longer = min(2 * pause, _LONGEST_PAUSE_SECONDS)
    return min(longer, progress.lease_seconds / 3) if progress.lease_seconds else longer


# These import httpx, which is slow, so they do it in the thread that runs them.


def _start_sync(home: Home, enrolment: Enrolment) -> "Sync":
    from wardkeep.ledger.sync import Sync

    return Sync(home, enrolment)


def _enrol(joining: Joining, device: Device) -> Enrolment:
    from wardkeep.ledger.client import Client
    from wardkeep.ledger.messages import Token

    return Client.enrol(joining.url.rstrip("/"), Token.parse(joining.token), device)
