"""What a tab is told without asking: the open questions, the switches, and how long the record is."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Callable
from itertools import takewhile
from threading import Thread
from typing import Any

import msgspec

from wardkeep.approvals.bursts import Burst, bursts
from wardkeep.approvals.questions import Notice, Question
from wardkeep.approvals.queue import stored_questions
from wardkeep.approvals.switches import Switches
from wardkeep.approvals.wording import deed, whole_call
from wardkeep.errors import WardkeepError
from wardkeep.home import Home, near_home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import Connection, connect_if_running
from wardkeep.record.reader import Reader
from wardkeep.store import Store
from wardkeep.visible import shortened
from wardkeep.web.shown import fields, shown

_TICK_SECONDS = 1.0
_MOST_LOSSES = 50
_MOST_ON_A_CARD = 200
_MOST_COMPARED = 2000


async def snapshots(home: Home, noticed: bool, closing: Callable[[], bool]) -> AsyncIterator[bytes]:
    """A line of JSON each second, and at once when a question comes or goes."""
    news, loop = asyncio.Event(), asyncio.get_running_loop()
    watch = _Watch(home, noticed, lambda: loop.call_soon_threadsafe(news.set))
    try:
        while not closing():
            news.clear()
            await asyncio.to_thread(watch.renew)
            yield await asyncio.to_thread(_snapshot, home, watch.new_notices())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _TICK_SECONDS)
    finally:
        watch.end()


class _Watch:
    """A tab's place among the daemon's channels. It ends with the tab."""

    def __init__(self, home: Home, noticed: bool, wake: Callable[[], object]) -> None:
        self._home = home
        self._noticed = noticed
        self._wake = wake
        self._connection: Connection | None = None
        self._ended = False
        self._notices: list[str] = []

    def renew(self) -> None:
        with contextlib.suppress(WardkeepError):
            # Not `connect`: an open tab must not undo a `wardkeep stop`.
            if not self._connection and (connection := connect_if_running(self._home)):
                self._connection = connection
                Thread(target=self._listen, args=(connection,), daemon=True).start()

    def new_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def end(self) -> None:
        self._ended = True
        if connection := self._connection:
            connection.interrupt()

    def _listen(self, connection: Connection) -> None:
        with contextlib.suppress(OSError), connection:
            for event in takewhile(lambda _: not self._ended, controls.watch(connection, noticed=self._noticed)):
                if isinstance(event, Notice):
                    self._notices.append(event.notice)
                self._wake()
        self._connection = None


def _snapshot(home: Home, notices: list[str]) -> bytes:
    try:
        with contextlib.closing(Store(home.state, write=False)) as store, Reader(home) as record:
            switches = Switches(store)
            state: dict[str, Any] = {
                "bursts": [_burst(burst) for burst in bursts(stored_questions(store).values(), _MOST_ON_A_CARD)],
                "locked": switches.locked,
                "snoozed": round(switches.snooze_left),
                "events": record.length(),
                "now": time.time(),
                "notices": notices,
            }
    except WardkeepError as error:
        state = {"error": str(error)}
    return msgspec.json.encode(shown(state)) + b"\n"


def _burst(burst: Burst) -> dict[str, Any]:
    first, soonest = burst[0], min(burst, key=lambda question: question.waits_until)
    losses = (ask.effect.loss for question in burst for ask in question.asks if ask.effect and ask.effect.loss)
    lost = list(dict.fromkeys(name for loss in losses for name in (*loss.only_copies, *loss.refs)))
    return {name: getattr(first, name) for name in ("client", "server", "tool", "rule", "undoable", "is_held")} | {
        "folders": list(dict.fromkeys(near_home(question.cwd) for question in burst)),
        "because": first.because,
        "asked_at": soonest.asked_at,
        "waits_until": soonest.waits_until,
        "lost": [near_home(name) for name in lost[:_MOST_LOSSES]],
        "lost_count": len(lost),
        "questions": [_line(question, differs) for question, differs in zip(burst, _differences(burst), strict=True)],
    }


def _line(question: Question, differs: str) -> dict[str, Any]:
    return {
        "id": question.id,
        "deed": deed(question),
        "differs": differs,
        "cwd": near_home(question.cwd),
        "fields": fields(question.arguments),
    }


def _differences(burst: Burst) -> list[str]:
    """For each call, the words that the others do not all have."""
    words = [dict.fromkeys(re.findall(r'[^\s"{},]+', whole_call(question)[:_MOST_COMPARED])) for question in burst]
    common = set(words[0]).intersection(*words)
    return [shortened(" ".join(word for word in own if word not in common), 120) for own in words]
