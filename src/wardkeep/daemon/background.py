"""Work that nobody waits for."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

_RESTART_SECONDS = 30
_FAREWELL_SECONDS = 3

Task = Callable[[], Awaitable[None]]

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._lasting: list[asyncio.Task[None]] = []
        self._passing: set[asyncio.Task[Any]] = set()

    def keep_running(self, task: Task) -> None:
        """If it fails it is started again. It never stops a call."""
        self._lasting.append(asyncio.create_task(_restarting(task)))

    def start(self, work: Coroutine[Any, Any, Any]) -> None:
        """It outlives the peer that asked for it, and gets a moment to finish when the daemon ends."""
        task = asyncio.create_task(work)
        self._passing.add(task)
        task.add_done_callback(self._on_done)

    async def close(self) -> None:
        for task in self._lasting:
            task.cancel()
        await asyncio.wait([*self._lasting, *self._passing], timeout=_FAREWELL_SECONDS)

    def _on_done(self, task: asyncio.Task[Any]) -> None:
        self._passing.discard(task)
        if not task.cancelled() and task.exception():
            log.error("background work failed", exc_info=task.exception())


async def _restarting(task: Task) -> None:
    while True:
        try:
            return await task()
        except Exception:
            log.exception("%s failed", task)
            await asyncio.sleep(_RESTART_SECONDS)
