"""How long calls take to judge in a repository of 100,000 files, and whether they hold up another session.

The commands are text to judge, and nothing here runs them.
"""

import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.projects import make_project
from tests.support.world import World

PACKAGES = 2000
CALLS = [
    "git clean -fdx",
    "rm -rf packages/*/dist",
    "wc -l packages/*/src/*.ts",
    "ls **/*.md",
    "find . -path ./node_modules -prune -o -name '*.pyc' -delete",
    "git reset --hard",
]


def fill(world: World) -> None:
    """46,000 source files, 44,000 built ones, and 10,000 folders in node_modules with a file each."""
    names = [f"packages/{package}/src/{file}.ts" for package in range(PACKAGES) for file in range(23)]
    names += [f"packages/{package}/dist/{file}.js" for package in range(PACKAGES) for file in range(22)]
    names += [f"node_modules/{package}/README.md" for package in range(10_000)]
    for name in names:
        path = world.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    world.commit({".gitignore": "node_modules/\ndist/\n"})
    world.git("add", ".")
    world.git("commit", "--allow-empty", "-qm", "Fill")


def cpu_seconds() -> float:
    """Of this process and of git."""
    return sum(os.times()[:4])


def time_each(world: World) -> None:
    world.shell("ls")
    start = cpu_seconds()
    world.git("status", "--porcelain", "--ignored")
    print(f"{cpu_seconds() - start:5.2f} s of CPU for git status, as a yardstick")
    for command in CALLS:
        start = cpu_seconds()
        decision = world.shell(command).decision
        print(f"{cpu_seconds() - start:5.2f} s of CPU  {decision:5}  {command}")


def time_a_neighbour(world: World) -> None:
    large = world.origin(door="hook")
    make_project(world, "clean")

    def edit() -> float:
        start = time.perf_counter()
        world.submit("Edit", "neighbour", file_path="README.md", old_string="App", new_string="Ape")
        return time.perf_counter() - start

    def judge(number: int) -> None:
        call = {"tool": "Bash", "origin": large | {"conversation": f"busy {number}"}}
        # With sudo it ends in a question, so nothing is saved for undo and only the analysis is timed.
        world.request("judge", call, json.dumps({"command": f"{CALLS[number]}; sudo id"}).encode())

    world.policy("approval: {timeout: 0s}")
    edit()
    alone = edit()
    with ThreadPoolExecutor(len(CALLS)) as threads:
        busy = [threads.submit(judge, number) for number in range(len(CALLS))]
        beside = []
        while not all(call.done() for call in busy):
            beside.append(edit())
        for call in busy:
            call.result()
    print(
        f"An edit in another project: {alone:.2f} s alone, at worst {max(beside):.2f} s beside all {len(CALLS)} at once"
    )
    world.run("stop")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder).resolve())
        fill(world)
        time_each(world)
        time_a_neighbour(world)


if __name__ == "__main__":
    main()
