"""How quickly `report`, `sessions` and the activity view answer on a long record, and what an open tab costs the gate.

Usage: python -m benchmarks.dashboard [EVENTS]
"""

import contextlib
import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from tests.support.browser import browser_page
from tests.support.client import Proxy
from tests.support.dashboard import Dashboard
from tests.support.world import World
from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record.events import GENESIS, CallBody, RecordedChange, RecordedChanges, RecordedEffect
from wardkeep.record.writer import RecordWriter

COMMANDS = ("git diff src/part@@.py", "pytest tests/test_@@.py -q", "rg -n name@@ src", "npm run build -- --id @@")
PATTERN = 2000
"""So many events are really recorded, and the rest are copies of them."""
PAIRS = 24
# The page refreshes once a second, so a shorter round could miss what it costs.
ROUND_SECONDS = 1.0

_COPY = f"""
INSERT INTO events (seq, header, signature, body, salt)
SELECT seq + :by,
    json_set(header, '$.seq', seq + :by, '$.call', printf('c%015d', (seq + :by - 1) / 2),
        '$.session', printf('s%08d', (seq + :by - 1) / 500)),
    signature, replace(body, '@@', (seq + :by) * 3959 / 2 % 100000), salt
FROM events WHERE seq <= {PATTERN}"""


def fill(home, events):
    """Shaped and indexed as the daemon would, but the copies would not verify.

    There are four projects. One call in a thousand is denied, one in a hundred pushes, and one in five changes a file.
    """
    home.create()
    chain = RecordWriter(home)
    for number in range(PATTERN // 2):
        command = COMMANDS[number % len(COMMANDS)]
        project = f"/srv/app{number // 250}"
        effect = RecordedEffect("process.run", command.split()[0], command=command)
        if number % 100 == 50:
            effect = RecordedEffect("net.send", "origin", command="git push")
        outcome = {"raw": GENESIS, "bytes": 100}
        if number % 5 == 1:
            changed = RecordedChange(f"{project}/src/part@@.py", "modified")
            outcome["changes"] = RecordedChanges([changed], 1, GENESIS, whole=True)
        body = CallBody(
            tool="Bash",
            arguments=json.dumps({"command": command}),
            door="hook",
            cwd=project,
            workspace=(project,),
            effects=(effect,),
            decision="allow" if number else "deny",
            rule="default",
            raw=GENESIS,
        )
        caller = {"call": f"c{number:015}", "session": f"s{number // 250:08}", "client": "claude-code"}
        chain.append("intent", "released" if number else "refused", body, **caller)
        chain.append("outcome", "ok", outcome, **caller)
    chain.close()
    with contextlib.closing(sqlite3.connect(home.record)) as record:
        record.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        with record:
            record.executemany(_COPY, ({"by": by} for by in range(PATTERN, events, PATTERN)))
        record.execute("PRAGMA journal_mode = WAL")
    covered = -1
    while covered != (covered := index.extend(home)):
        pass


def timings(action, times):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return [once() for _ in range(times)]


def activity(ui, events):
    requests = {
        "sessions": ("sessions", {}),
        "report": ("report", {}),
        "newest calls": ("calls", {}),
        "calls half-way back": ("calls", {"before": events // 2}),
        "an old session": ("calls", {"session": "s00000001"}),
        "one project": ("calls", {"project": "/srv/app1"}),
        "denied calls": ("calls", {"verdict": "deny"}),
        "search, common word": ("calls", {"text": "pytest"}),
        "search, rare word": ("calls", {"text": "part4242.py"}),
        "search, absent word": ("calls", {"text": "kubectl"}),
        "search, two absent letters": ("calls", {"text": "zq"}),
        "absent tool": ("calls", {"tool": "Write"}),
    }
    for label, (name, query) in requests.items():
        took = timings(partial(ui.get, name, **query), 9)
        print(f"{label:28} median {statistics.median(took) * 1e3:6.1f} ms, slowest {max(took) * 1e3:6.1f} ms")


def commands(world):
    """Whole commands, from the start of Python. The report's day holds every event, which is its worst case."""
    for line in ("--version", "sessions", "sessions --json --project app1", "report", "report --json"):
        before = os.times()
        took = timings(partial(world.run, *line.split()), 5)
        after = os.times()
        cpu = (after.children_user + after.children_system - before.children_user - before.children_system) / len(took)
        print(f"wardkeep {line:31} median {statistics.median(took):.2f} s, slowest {max(took):.2f} s, CPU {cpu:.2f} s")


def one_round(proxy, daemon):
    """A call's median time, and the daemon's CPU time for each call."""
    took, until, before = [], time.monotonic() + ROUND_SECONDS, sum(daemon.cpu_times()[:2])
    while time.monotonic() < until:
        took += timings(partial(proxy.call, "get_x"), 10)
    return statistics.median(took), (sum(daemon.cpu_times()[:2]) - before) / len(took)


def gate(world, ui):
    """Each round with the tab on the activity view is set against its neighbour, in which the tab is blank."""
    proxy, rounds = Proxy(world), {False: [], True: []}
    timings(partial(proxy.call, "get_x"), 200)
    daemon = psutil.Process(world.daemon_pid())
    with browser_page() as page:
        page.goto(ui.another_link())
        page.wait_for_selector(".entry")
        for is_open in (False, True, True, False) * (PAIRS // 2):
            page.goto(f"{ui.address}/#activity" if is_open else "about:blank")
            if is_open:
                page.wait_for_selector(".activity .entry")
            rounds[is_open].append(one_round(proxy, daemon))
    for place, label in enumerate(("a proxied call's median time", "the daemon's CPU time for a call")):
        closed, opened = ([one[place] for one in rounds[is_open]] for is_open in (False, True))
        low, middle, high = statistics.quantiles(a / b for a, b in zip(opened, closed, strict=True))
        print(f"{label}: {statistics.median(closed) * 1e6:.0f} µs closed", end="; ")
        print(f"open to closed {middle:.2f}, the middle half of {PAIRS} pairs {low:.2f} to {high:.2f}")


def main():
    events = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory(prefix="wk") as root:
        world = World(Path(root).resolve())
        try:
            fill(Home(world.state), events)
            print(f"{events:,} events")
            commands(world)
            ui = Dashboard(world).signed_in()
            activity(ui, events)
            gate(world, ui)
        finally:
            world.close()


if __name__ == "__main__":
    main()
