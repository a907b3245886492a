"""Timing side by side: the contestants take turns, so that the machine's noise falls on all of them alike."""

import itertools
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.programs import CACHE, install

SERVER = [sys.executable, "-IS", str(Path(__file__).with_name("server.py"))]
EMPTY_PYTHON = [sys.executable, "-IS", "-c", "pass"]


class Row(NamedTuple):
    what: str
    measured: str
    target: str
    met: bool


def peer(requirement, command=""):
    """Another guard's command, installed in an environment of its own. By default it is named as its package is."""
    name = requirement.partition("=")[0]
    folder, uv = CACHE / "py" / name, Path(sys.executable).with_name("uv")
    program = folder / "bin" / (command or name)
    if not program.exists():
        install(uv, "venv", "-q", "--clear", "--python", sys.executable, folder)
        install(uv, "pip", "install", "-q", "--python", folder, "--compile-bytecode", requirement)
    return program


def medians(contestants, rounds, seed=1):
    """The median of what each function returns. The first tenth of the rounds only warms up."""
    times = {name: [] for name in contestants}
    order, shuffle = list(contestants), random.Random(seed).shuffle
    for _ in range(rounds):
        shuffle(order)  # Nobody always follows the same neighbour, whose work may not have ended.
        for name in order:
            times[name].append(contestants[name]())
    return {name: statistics.median(taken[max(1, rounds // 10) :]) for name, taken in times.items()}


def timed_run(world, command, stdin=b""):
    start = time.perf_counter()
    subprocess.run(command, input=stdin, env=world.env, cwd=world.project, capture_output=True, check=True)
    return time.perf_counter() - start


class Client:
    """An MCP client of the minimal server, which runs behind `prefix`."""

    def __init__(self, world, *prefix):
        self._project = world.project
        self._numbers = itertools.count()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([*prefix, *SERVER], cwd=world.project, env=world.env, **pipes)
        world.processes.append(self.process)
        info = {"name": "benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=info)
        self._request("tools/list")

    def read(self, size=1024):
        """Seconds for one call. Each names a new file, and a refusal cannot pass as speed."""
        path = f"{self._project}/src/{size}_{next(self._numbers)}.py"
        reply, seconds = self._request("tools/call", name="read_file", arguments={"path": path})
        assert len(reply) > size and f'"{path}\\n'.encode() in reply[:500], reply[:500]
        return seconds

    def _request(self, method, **params):
        line = json.dumps({"jsonrpc": "2.0", "id": next(self._numbers), "method": method, "params": params}).encode()
        start = time.perf_counter()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline(), time.perf_counter() - start
