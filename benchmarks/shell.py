"""How long a shell call takes to judge, beside a bare tree-sitter parse of the same text.

The commands come from the public data beside the checkout where that is present, else from the tests' cases.
They are text to judge, and nothing here runs them.
"""

import asyncio
import gzip
import json
import statistics
import tempfile
import time
import tomllib
from pathlib import Path

import tree_sitter
import tree_sitter_bash

from tests.support.projects import make_project
from tests.support.world import SHARED, World
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.model import Call, Origin


def commands() -> list[str]:
    if paths := [path for name in ("team-work", "bug-fixing") if (path := SHARED / f"data/{name}.jsonl.gz").exists()]:
        return [
            json.loads(line)["command"] for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()
        ]
    cases = tomllib.loads((Path(__file__).parents[1] / "tests/effects/cases/everyday.toml").read_text())
    return [command for kind in cases["kind"] for command in kind["commands"]]


async def measure(world: World) -> None:
    rehearsal, origin = Rehearsal(Home(world.state)), Origin(**world.origin())
    session = rehearsal.memory.sessions.of(origin)
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    judged, parsed = [], []
    for command in commands():
        call = Call(tool="Bash", arguments={"command": command.replace("/home/dev", str(world.home))}, origin=origin)
        start = time.perf_counter()
        await rehearsal.play(call, session)
        judged.append((middle := time.perf_counter()) - start)
        parser.parse(command.encode())
        parsed.append(time.perf_counter() - middle)
    median, bare = statistics.median(judged), statistics.median(parsed)
    print(f"{len(judged):,} shell calls: median {median * 1e6:.0f} µs, {median / bare:.1f} times a bare parse")
    print(f"99th percentile {statistics.quantiles(judged, n=100)[-1] * 1e3:.1f} ms, slowest {max(judged) * 1e3:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(make_project(World(Path(scratch).resolve()), "dirty")))
