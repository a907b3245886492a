"""Runs slow work off the daemon's loop and outside its pool, which a dead drive or collector would otherwise fill."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


async def run_detached(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """In a thread of its own, which does not hold up the daemon's end."""
    result: concurrent.futures.Future[T] = concurrent.futures.Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work(*arguments, **options))
        except Exception as error:  # noqa: BLE001 (raised again in the waiting task)
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
