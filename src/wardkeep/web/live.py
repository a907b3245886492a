"""What a tab is told without asking: the open questions, the switches, and how long the record is."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from threading import Thread
from typing import Any

import msgspec

from wardkeep.approvals import presence
from wardkeep.approvals.questions import Notice
from wardkeep.approvals.switches import Switches
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import Connection, connect_if_running
from wardkeep.record.reader import Reader
from wardkeep.store import read_only_store
from wardkeep.web import questions
from wardkeep.web.alarms import Alarms
from wardkeep.web.shown import shown

_TICK_SECONDS = 1.0


async def states(home: Home, noticed: bool, closing: Callable[[], bool]) -> AsyncIterator[bytes]:
    """A line of JSON each second, and at once when a question comes or goes.

    `noticed` says whether the person would notice a question in this tab.
    """
    news, loop = asyncio.Event(), asyncio.get_running_loop()
    watch = _Watch(home, noticed, lambda: loop.call_soon_threadsafe(news.set))
    alarms = Alarms(home)
    try:
        while not closing():
            news.clear()
            await asyncio.to_thread(watch.renew)
            yield await asyncio.to_thread(_state, home, alarms, watch.new_notices())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _TICK_SECONDS)
    finally:
        watch.end()


class _Watch:
    """A tab's connection to the daemon, which then counts the tab as a way to reach the person."""

    def __init__(self, home: Home, noticed: bool, wake: Callable[[], object]) -> None:
        self._home = home
        self._noticed = noticed
        self._wake = wake
        self._connection: Connection | None = None
        self._ended = False
        self._notices: list[str] = []

    def renew(self) -> None:
        """Connect if there is a daemon by now. If not, leave word for the next one that a tab is waiting."""
        with contextlib.suppress(WardkeepError):
            # Not `connect`: an open tab must not undo a `wardkeep stop`.
            if not self._connection and (connection := connect_if_running(self._home)):
                self._connection = connection
                Thread(target=self._listen, args=(connection,), daemon=True).start()
        if self._noticed and not (self._connection or self._ended):
            presence.say_waiting(self._home)

    def new_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def end(self) -> None:
        self._ended = True
        if self._noticed:
            presence.stop_waiting(self._home)
        if connection := self._connection:
            connection.interrupt()

    def _listen(self, connection: Connection) -> None:
        with contextlib.suppress(OSError), connection:
            for event in controls.watch(connection, noticed=self._noticed):
                if self._ended:
                    break
                if isinstance(event, Notice):
                    self._notices.append(event.notice)
                self._wake()
        self._connection = None


def _state(home: Home, alarms: Alarms, notices: list[str]) -> bytes:
    try:
        with read_only_store(home) as store, Reader(home) as record:
            switches = Switches(store)
            state: dict[str, Any] = {
                **questions.state(store),
                **alarms.state(),
                "locked": switches.locked,
                "snoozed": round(switches.snooze_left),
                "events": record.length(),
                "now": time.time(),
                "notices": notices,
            }
    except WardkeepError as error:
        state = {"error": str(error)}
    return msgspec.json.encode(shown(state)) + b"\n"
