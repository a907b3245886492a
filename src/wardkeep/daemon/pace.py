"""Lets the daemon's regular tasks rest while nobody uses it, so that an idle daemon takes no processor time."""

import asyncio
import contextlib
import time

IDLE_AFTER_SECONDS = 30
_REST_SECONDS = 30


class Pace:
    def __init__(self) -> None:
        self._used_at = time.monotonic()
        self._used = asyncio.Event()

    def note_use(self, *_: object) -> None:
        self._used_at = time.monotonic()
        self._used.set()

    @property
    def is_idle(self) -> bool:
        return time.monotonic() - self._used_at > IDLE_AFTER_SECONDS

    async def rest(self, at_most: float) -> None:
        """Waits only while the daemon is idle."""
        if self.is_idle:
            self._used.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(at_most):
                    await self._used.wait()

    async def pause(self, seconds: float) -> None:
        """While the daemon is idle, the pause is longer. It is cut short when the daemon is next used."""
        await self.rest(_REST_SECONDS)
        await asyncio.sleep(seconds)  # So the call that ended a rest does not wait for every task.
