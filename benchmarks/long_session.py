"""The daemon's memory over a long session, and the record's size before and after it is pruned.

`python -m benchmarks.long_session [CALLS]`. No command is run.
"""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.world import World
from wardkeep.home import Home
from wardkeep.ipc import messages
from wardkeep.ipc.connection import connect
from wardkeep.record.events import timestamp
from wardkeep.record.room import size_on_disk

READINGS = 10


def call_for(number: int) -> tuple[str, dict[str, str]]:
    """Each differs from all before it, so that no cache is spared."""
    calls = [
        ("Read", {"file_path": f"src/module{number}.py"}),
        ("Bash", {"command": f"grep -rn name{number} src | head -{number}"}),
        ("Write", {"file_path": f"src/new{number}.py", "content": f"x = {number}"}),
        ("WebFetch", {"url": f"https://docs.example.com/page/{number}"}),
        ("Bash", {"command": f"pytest tests/test_{number}.py"}),
    ]
    return calls[number % len(calls)]


def megabytes(world: World, calls: int) -> list[float]:
    """A reading after each tenth. One call in four gets no outcome, as when a client's own prompt refuses it."""
    readings = []
    origin = world.origin(door="hook", conversation="long")
    with connect(Home(world.state)) as link:
        daemon = psutil.Process(world.daemon_pid())
        for number in range(1, calls + 1):
            tool, arguments = call_for(number)
            link.send(messages.judge({"tool": tool, "origin": origin}, json.dumps(arguments).encode(), "1"))
            verdict = link.receive()[0]["result"]
            if verdict["decision"] == "allow" and number % 4:
                link.send(messages.finish(verdict["call"], "ok", json.dumps(f"line {number}\n" * 20).encode(), "2"))
                link.receive()
            if number % (calls // READINGS) == 0:
                readings.append(daemon.memory_info().rss / 1e6)
    return readings


def main() -> None:
    calls = int(sys.argv[1]) if sys.argv[1:] else 20_000
    with tempfile.TemporaryDirectory(prefix="wk") as root, contextlib.closing(World(Path(root).resolve())) as world:
        world.commit({"src/main.py": "x = 1"})
        world.policy("approval: {timeout: 0s}")
        print(f"MB after each tenth of {calls:,} calls:", *(f"{reading:.1f}" for reading in megabytes(world, calls)))
        for moment in ("before", "after"):
            world.run("stop")
            print(f"bytes a call {moment} pruning: {size_on_disk(Home(world.state)) // calls:,}")
            world.request("prune", timestamp(time.time()))


if __name__ == "__main__":
    main()
