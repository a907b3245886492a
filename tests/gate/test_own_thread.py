import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from wardkeep.gate.own_thread import THREADS, THREADS_PER_SESSION, in_own_thread
from wardkeep.machine.abandonment import AbandonedError
from wardkeep.machine.disk import DISK


def test_busy_sessions_hold_up_no_other():
    release, running = threading.Event(), []

    def slow():
        running.append(1)
        release.wait(60)

    async def scene():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        sessions = ["greedy"] * 2 * THREADS + [f"other {number}" for number in range(8)]
        busy = [asyncio.create_task(in_own_thread(session, slow)) for session in sessions]
        await asyncio.sleep(0)
        await asyncio.to_thread(int)
        await in_own_thread("quiet", int)
        assert not any(task.done() for task in busy)
        assert len(running) <= THREADS_PER_SESSION + 8
        release.set()
        await asyncio.gather(*busy)

    asyncio.run(scene())


def test_work_stops_once_its_caller_has_given_up(tmp_path):
    started, stopped = threading.Event(), threading.Event()

    def endless():
        started.set()
        with pytest.raises(AbandonedError):
            for _ in range(10**8):
                DISK.names_in(str(tmp_path))
        stopped.set()

    async def scene():
        task = asyncio.create_task(in_own_thread("one", endless))
        await asyncio.to_thread(started.wait)
        task.cancel()
        assert await asyncio.to_thread(stopped.wait, 60)

    asyncio.run(scene())
