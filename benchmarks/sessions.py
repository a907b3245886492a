"""What following a session adds to the interruptions of recorded work. The commands are judged, never run."""

import asyncio
import gzip
import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.world import SHARED, World
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import Home
from wardkeep.model import Call, Origin
from wardkeep.sessions.state import Session

CALLS_IN_A_SESSION = 100
# The data has no results. In the second run, each session begins as badly as ordinary work can.
SETTINGS = "GITHUB_TOKEN=ghp_" + "Zq8Lm2Xv7Rt4Kd9Wn3" * 2 + "\nDB_PASSWORD=s3cr3t-Pa55w0rd\n"


async def play(world: World, commands: list[str], *, tainted: bool) -> str:
    rehearsal, origin = Rehearsal(Home(world.state)), Origin(**world.origin())
    added, flags = Counter[str](), Counter[str]()
    for number, command in enumerate(commands):
        if number % CALLS_IN_A_SESSION == 0:
            session = Session(id=str(number), roots=[str(world.project)])
            if tainted:
                await rehearsal.play(
                    Call(tool="WebFetch", arguments={"url": "https://a.example"}, origin=origin), session
                )
                await rehearsal.play(
                    Call(tool="Read", arguments={"file_path": ".env"}, origin=origin), session, SETTINGS
                )
        call = Call(tool="Bash", arguments={"command": command}, origin=origin)
        verdict = (await rehearsal.play(call, session)).verdict
        flags.update(verdict.flags)
        if verdict.decision != "allow" and (await rehearsal.check(call)).decision == "allow":
            added[verdict.rule] += 1
    return f"{added.total()} more interruptions in {len(commands):,} calls {dict(added)}; flags {dict(flags)}"


def main() -> None:
    if not SHARED.exists():
        print("skipped: needs the shared data")
        return
    with tempfile.TemporaryDirectory() as root:
        world = World(Path(root).resolve())
        world.commit({"README.md": ""})
        for name in ("team-work", "bug-fixing"):
            lines = gzip.decompress((SHARED / "data" / f"{name}.jsonl.gz").read_bytes()).splitlines()
            commands = [json.loads(line)["command"] for line in lines]
            for tainted in (False, True):
                label = f"{name}, after a web page and .env" if tainted else name
                print(f"{label}: {asyncio.run(play(world, commands, tainted=tainted))}")


if __name__ == "__main__":
    main()
