"""What confinement adds to a command, beside Anthropic's sandbox-runtime. `benchmarks.targets` reports it."""

import json
import os
import subprocess
import time
from functools import partial

from benchmarks.timing import EMPTY_PYTHON, medians, timed_run
from tests.support.browser import apt
from tests.support.confined import ConfinedClient
from tests.support.programs import npm
from tests.support.world import WARDKEEP

PEER = "@anthropic-ai/sandbox-runtime@0.0.84"
ROUNDS = 40
# It says the time, and stays until told to go, so that only a line that was passed on at once can be read.
_SAYS_THE_TIME = "import sys, time; print(time.monotonic(), flush=True); sys.stdin.read()"


def added_seconds(world):
    """By each way of running `true`, and the time of an empty Python."""
    claude = ConfinedClient(world, policy="version: 1")
    apt("socat")
    apt("rg", "ripgrep")
    files = {"allowWrite": [".", os.fspath(claude.temp)], "denyRead": ["~/.ssh"], "denyWrite": []}
    settings = {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": files}
    peer = [npm(PEER) / ".bin/srt", "--settings", world.write("~/srt.json", json.dumps(settings)), "true"]

    def with_its_own_plan():
        payload = claude.announce("true")
        seconds = timed_run(world, [claude.prefix, f"true && eval true && pwd -P >| {claude.temp}/cwd"])
        claude.report(payload)
        return seconds

    contestants = {
        "bare": partial(timed_run, world, ["bash", "-c", f"true && eval true && pwd -P >| {claude.temp}/cwd"]),
        "empty": partial(timed_run, world, EMPTY_PYTHON),
        "launcher": with_its_own_plan,
        "run": partial(timed_run, world, [*WARDKEEP, "run", "--", "true"]),
        "peer": partial(timed_run, world, peer),
    }
    times = medians(contestants, ROUNDS)
    assert {call["confined"] for call in world.log()} == {"full"}
    return {name: times[name] - times["bare"] for name in ("launcher", "run", "peer")} | {"empty": times["empty"]}


def output_delays(world):
    """Seconds from a line's being written to its being read: with no Wardkeep, and through `run`'s tap."""

    def delay(*start):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [*start, *EMPTY_PYTHON[:-1], _SAYS_THE_TIME]
        with subprocess.Popen(command, cwd=world.project, env=world.env, **pipes) as process:
            written = float(process.stdout.readline())
            return time.monotonic() - written

    return medians({"bare": delay, "run": partial(delay, *WARDKEEP, "run", "--")}, ROUNDS // 2)
