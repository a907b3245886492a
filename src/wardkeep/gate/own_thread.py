"""Runs a slow analysis so that it holds up no other session, and stops when its caller has given up."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakValueDictionary

from wardkeep.machine.abandonment import ABANDONED

T = TypeVar("T")

THREADS = 128
"""What the daemon's loop may use. One is started only when none is idle."""
THREADS_PER_SESSION = 2

_shares: WeakValueDictionary[tuple[object, str], asyncio.Semaphore] = WeakValueDictionary()


async def in_own_thread(session: str, work: Callable[[], T]) -> T:
    loop, abandoned = asyncio.get_running_loop(), threading.Event()

    def run() -> T:
        ABANDONED.set(abandoned)
        return work()

    async with _shares.setdefault((loop, session), asyncio.Semaphore(THREADS_PER_SESSION)):
        try:
            return await asyncio.to_thread(run)
        except asyncio.CancelledError:
            abandoned.set()
            raise
