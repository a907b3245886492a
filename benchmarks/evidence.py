"""Speed of the ledger, of verifying bundles and of searching the record.

    python -m benchmarks.evidence [EVENTS]

EVENTS is the longest record, 100,000 by default. A million takes several minutes and 3 GB of disk.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.ledger import Laptop, Served
from tests.support.postgres import postgres
from tests.support.world import WARDKEEP, World
from wardkeep.evidence.bundle import stream
from wardkeep.home import Home
from wardkeep.ledger.enrolment import Progress
from wardkeep.ledger.sync import Sync
from wardkeep.record import index
from wardkeep.record.events import CallBody, RecordedEffect, timestamp
from wardkeep.record.log import Filter, Log
from wardkeep.record.writer import SALT_BYTES, RecordWriter, salted

LEDGER_EVENTS = 20_000


def fill(chain, events):
    """Calls and their outcomes, fifty calls to a session."""
    salt = bytes(SALT_BYTES)
    raw = salted("00", salt)
    for number in range(chain.seq // 2, events // 2):
        command = f"pytest -q tests/unit/test_module_{number % 977}.py -k case_{number}"
        body = CallBody(
            tool="Bash",
            arguments=json.dumps({"command": command}),
            door="hook",
            cwd="/home/dev/app",
            effects=(RecordedEffect("process.run", "pytest", command=command),),
            decision="deny" if number % 20_000 == 0 else "allow",
            rule="default",
            raw=raw,
        )
        names = {"call": f"{number:019x}", "session": f"{number // 50:019x}", "client": "codex", "private_salt": salt}
        chain.append("intent", "released", body, **names)
        chain.append("outcome", "ok", {"raw": raw, "bytes": 100}, **names)


def ledger(world):
    print(f"One device draining {LEDGER_EVENTS:,} events over HTTP, checking each receipt and proof")
    with postgres() as url:
        for name, database in (("SQLite", None), ("PostgreSQL", url)):
            laptop = Laptop(served := Served(world, database=database))
            fill(laptop.chain, LEDGER_EVENTS)
            courier, progress, start = Sync(laptop.home, laptop.enrolment), Progress(), time.perf_counter()
            while progress.sent < LEDGER_EVENTS:
                progress = courier.deliver(progress)
                assert not progress.problem, progress.problem
            print(f"  {name:11}{LEDGER_EVENTS / (time.perf_counter() - start):8,.0f} events/s")
            served.kill()


def verification(world, longest):
    print("wardkeep verify BUNDLE, with start-up")
    home, bundle = Home(world.state), world.path("bundle.json")
    home.create()
    chain = RecordWriter(home)
    for events in (longest // 100, longest // 10, longest):
        fill(chain, events)
        with bundle.open("wb") as file:
            file.writelines(stream(home))
        process, peak = psutil.Popen([*WARDKEEP, "verify", bundle], env=world.env, stdout=subprocess.DEVNULL), 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak, spent = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.02)
        assert process.returncode == 0
        size = bundle.stat().st_size / 1e6
        print(f"  {events:>9,} events {size:6.0f} MB {spent:6.1f} s of CPU {spent / events * 1e6:5.0f} µs each", end="")
        print(f" {peak / 1e6:4.0f} MB peak", flush=True)
    chain.close()


def searches(home, longest):
    start = time.perf_counter()
    while index.extend(home) + index.STEP <= longest:
        pass
    print(f"The newest 50 of {longest:,} events, once indexed (which took {time.perf_counter() - start:.0f} s)")
    with Log(home) as record:
        early = next(record.calls(Filter(after=200))).time
    filters = {
        "no filter": Filter(),
        "an early page": Filter(before=500),
        "until, early": Filter(until=early),
        "since, no match": Filter(since=timestamp(time.time() + 60)),
        "session": Filter(session=f"{1:019x}"),
        "tool, no match": Filter(tool="write*"),
        "verdict, rare": Filter(verdict="deny"),
        "text, common": Filter(text="pytest"),
        "text, rare": Filter(text="module_23.py -k case_1000"),
        "text, no match": Filter(text="terraform"),
    }
    for name, wanted in filters.items():
        start = time.perf_counter()
        with Log(home) as record:
            found = list(record.calls(wanted, newest_first=True, limit=50))
        print(f"  {name:16}{(time.perf_counter() - start) * 1000:6.1f} ms {len(found):3} found")


def main():
    longest = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory(prefix="wk") as root, contextlib.closing(World(Path(root))) as world:
        ledger(world)
        verification(world, longest)
        searches(Home(world.state), longest)


if __name__ == "__main__":
    main()
