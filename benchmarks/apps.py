"""What a guarded function costs an app, beside the MCP proxy in the same run.

python -m benchmarks.apps [call] [conversations] [sessions]
"""

import asyncio
import contextlib
import itertools
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

import wardkeep
from benchmarks.server import source
from benchmarks.timing import Client, Row, medians
from tests.support.world import WARDKEEP, World
from wardkeep.doors.invocation import hang_up
from wardkeep.home import Home

CONVERSATIONS = 200
TURNS = 5
MODEL_SECONDS = 1
_numbers = itertools.count()


def read_file(path):
    return f"{path}\n{source(1024)}"


async def read_file_async(path):
    return read_file(path)


def call(world):
    """The same read, with the same result of 1 KB, through each door."""
    direct, proxied = Client(world), Client(world, *WARDKEEP, "proxy", "--name", "files", "--")
    guard = wardkeep.guard(name="read_file", effect="file.read")
    plain, later = guard(read_file), guard(read_file_async)

    def new_path():
        return f"{world.project}/src/1024_{next(_numbers)}.py"

    def time_plain():
        path, start = new_path(), time.perf_counter()
        plain(path)
        return time.perf_counter() - start

    async def time_async():
        path, start = new_path(), time.perf_counter()
        await later(path)
        return time.perf_counter() - start

    with wardkeep.session("ana"), asyncio.Runner() as loop:
        ways = {"direct": direct.read, "proxy": proxied.read, "plain": time_plain}
        times = medians(ways | {"async": lambda: loop.run(time_async())}, 1000)
    proxy = times["proxy"] - times["direct"]
    for way in ("plain", "async"):
        measured = f"{times[way] * 1e3:.2f} ms, {times[way] / proxy:.2f} × the proxy's {proxy * 1e3:.2f} ms"
        yield Row(f"Added to a call of a function ({way})", measured, "1 ×", times[way] <= proxy)


def conversations(world):
    """Each takes turns between a model and a tool. As many again wait for a yes throughout."""
    look_up = wardkeep.guard(name="look_up", effect="db.read")(read_file_async)
    calls, lags = [], []

    async def main():
        is_over = asyncio.Event()

        async def answer_last(_):
            await is_over.wait()
            return "once"

        refund = wardkeep.guard(name="refund", effect="money.spend", on_ask=answer_last)(read_file_async)

        async def wait(customer):
            with wardkeep.session(f"waiting {customer}"):
                await refund("order")

        async def talk(customer):
            await asyncio.sleep(MODEL_SECONDS * customer / CONVERSATIONS)
            with wardkeep.session(customer):
                for _ in range(TURNS):
                    await asyncio.sleep(MODEL_SECONDS)
                    start = time.perf_counter()
                    await look_up("order")
                    calls.append(time.perf_counter() - start)

        async def watch_loop():
            while not is_over.is_set():
                start = time.perf_counter()
                await asyncio.sleep(0.005)
                lags.append(time.perf_counter() - start - 0.005)

        await look_up("starts the daemon")
        waiting = asyncio.gather(*map(wait, range(CONVERSATIONS)))
        await asyncio.sleep(MODEL_SECONDS)
        watching = asyncio.create_task(watch_loop())
        before = _cpu_seconds(world)
        await asyncio.gather(*map(talk, range(CONVERSATIONS)))
        busy = _cpu_seconds(world) - before
        is_over.set()
        await asyncio.gather(waiting, watching)
        return busy

    busy = asyncio.run(main())
    slow_call, slow_loop = (statistics.quantiles(times, n=100)[-1] for times in (calls, lags))
    what = f"{CONVERSATIONS} conversations, beside {CONVERSATIONS} that wait for a yes"
    measured = f"a call takes {statistics.median(calls) * 1e3:.1f} ms, and 99% under {slow_call * 1e3:.0f} ms; "
    measured += f"99% of the event loop's turns are under {slow_loop * 1e3:.0f} ms late; "
    measured += f"the daemon uses {busy / len(calls) * 1e3:.2f} ms of CPU a call"
    yield Row(what, measured, "50 ms", max(slow_call, slow_loop) < 0.05)


def _cpu_seconds(world):
    times = psutil.Process(world.daemon_pid()).cpu_times()
    return times.user + times.system


def sessions(world):
    """Each session gets a grant, uses a limit, and reads a secret."""
    world.policy("""
        rules: [{when: {effect: db.read}, then: ask}]
        limits: [{when: {effect: db.read}, max: 100, per: day}]
    """)
    guard = wardkeep.guard(name="look_up", effect="db.read", on_ask=lambda _: "session")
    look_up = guard(lambda number: f"The token is ghp_a1B2c3D4{number:032}")
    sizes = {}
    for number in range(1, 10_001):
        with wardkeep.session(number):
            look_up(number)
        if number in (2000, 10_000):
            sizes[number] = psutil.Process(world.daemon_pid()).memory_info().rss / 1e6
    measured = f"{sizes[2000]:.0f} MB after 2,000, and {sizes[10_000]:.0f} MB after 10,000"
    yield Row("The daemon's memory, by sessions", measured, "Flat", sizes[10_000] < 1.1 * sizes[2000])


@contextlib.contextmanager
def _inside_a_new_world():
    with (
        tempfile.TemporaryDirectory(prefix="wk") as scratch,
        contextlib.closing(World(Path(scratch).resolve())) as world,
    ):
        world.commit({"src/app.py": ""})
        with mock.patch.dict(os.environ, world.env, clear=True), contextlib.chdir(world.project):
            yield world
            hang_up(Home())  # An outcome that is still on its way would start the daemon again.


if __name__ == "__main__":
    print("| | Measured | Target | |\n|---|---|---|---|")
    for measure in (call, conversations, sessions):
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            with _inside_a_new_world() as world:
                for row in measure(world):
                    print(f"| {row.what} | {row.measured} | {row.target} | {'Met' if row.met else 'Missed'} |")
