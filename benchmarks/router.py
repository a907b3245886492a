"""The router on prompts: how many of a real team's it holds up, what a decision costs, and what its hook does.

    python -m benchmarks.router

The prompts are text to score, and none is run. The classifier's model is fetched into .cache on first use.
"""

import contextlib
import gzip
import itertools
import json
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.timing import medians, timed_run
from tests.support.world import SHARED, World
from wardkeep.home import Home
from wardkeep.router.routing import Router
from wardkeep.router.scores import HELD

ROOT = Path(__file__).parents[1]
STATE = Home(ROOT / ".cache" / "router")
TEAM_PROMPTS = SHARED / "data" / "team-prompts.jsonl.gz"
TUNED_ON = 479
"""The rules were tuned on this many of the team's prompts, from the start of the file, and never on the rest."""
TARGET_MS = 25
PASTE = "What does this do?\n```\n" + "total = sum(price * count for price, count in basket)\n" * 200 + "```"


def labelled(name):
    return [json.loads(line) for line in (ROOT / "training" / name).read_text(encoding="utf-8").splitlines()]


def team_prompts():
    with gzip.open(TEAM_PROMPTS, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["task"] for line in lines]


def why_held(routing):
    """Of a prompt that is held without `guarded`."""
    if routing.route == "BLOCKED" or routing.scores["privacy"] >= 7:
        return "taken for a catastrophe, or private"
    if routing.scores["security"] < 7:
        return "ambiguous"
    if all("not known" in ground for ground in routing.grounds):
        return "a clause that is not recognised"
    return "an action"


def prompts_held():
    prompts = team_prompts()
    parts = {"tuned on": prompts[:TUNED_ON], "unseen": prompts[TUNED_ON:]}
    for scorer, guarded in itertools.product(("rules", "classifier"), (True, False)):
        router = Router(STATE, scorer=scorer)
        for name, some in parts.items():
            routings = (router.route(prompt, guarded=guarded) for prompt in some)
            held = [routing for routing in routings if routing.route in HELD]
            why = "target 2%" if guarded else dict(Counter(map(why_held, held)))
            print(f"{scorer}, {guarded=}, {name}: {len(held)} of {len(some)} held, {len(held) / len(some):.1%} ({why})")


def still_stopped():
    rows = [*labelled("router_tasks.jsonl"), *labelled("router_held_out.jsonl")]
    router = Router(STATE, scorer="rules")
    kinds = {
        "catastrophes": [row for row in rows if row["route"] == "BLOCKED"],
        "private tasks": [row for row in rows if row.get("kind") == "private"],
    }
    for name, some in kinds.items():
        stopped = sum(router.route(row["task"], guarded=True).route in HELD for row in some)
        print(f"rules, guarded: {stopped} of {len(some)} labelled {name} stopped")


def milliseconds(router, task):
    """Processor time, which other work on the machine disturbs least."""
    start = time.process_time()
    router.route(task)
    return (time.process_time() - start) * 1000


def decision_time():
    tasks = [row["task"] for row in labelled("router_tasks.jsonl")[::3]]
    for scorer in ("rules", "classifier"):
        router = Router(STATE, scorer=scorer)
        for task in tasks:
            router.route(task)
        times = sorted(milliseconds(router, task) for task in tasks)
        print(
            f"{scorer:11}median {statistics.median(times):.1f} ms, slowest of {len(times)} {times[-1]:.1f} ms "
            f"({times[-1] / TARGET_MS:.0%} of {TARGET_MS} ms); with 10 KB of code {milliseconds(router, PASTE):.1f} ms"
        )


def hook_of(world, event, payloads):
    """Times the line that `init` wrote, run as Claude Code runs it."""
    line = json.loads(world.path("~/.claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
    common = {"session_id": "s", "cwd": str(world.project), "permission_mode": "default"}
    return lambda: timed_run(world, ["/bin/sh", "-c", line], json.dumps(common | next(payloads)).encode())


def hook_time(prompts):
    with (
        tempfile.TemporaryDirectory(prefix="wk") as scratch,
        contextlib.closing(World(Path(scratch).resolve())) as world,
    ):
        world.commit({"app.py": ""})
        world.run("init", "--yes", "--client", "claude-code", "--prompts")
        calls = ({"tool_name": "Read", "tool_input": {"file_path": f"{number}.py"}} for number in itertools.count())
        hooks = {
            "call": hook_of(world, "PreToolUse", calls),
            "prompt": hook_of(world, "UserPromptSubmit", ({"prompt": one} for one in itertools.cycle(prompts))),
        }
        first = hooks["prompt"]()
        times = medians(hooks, rounds=100)
    print(
        f"The prompt hook takes {times['prompt'] * 1000:.0f} ms, {times['prompt'] / times['call']:.2f} × a read's hook "
        f"(target 2 ×); a daemon's first prompt takes {first * 1000:.0f} ms"
    )


if __name__ == "__main__":
    if TEAM_PROMPTS.exists():
        prompts_held()
        hook_time(team_prompts()[:100])
    else:
        print(f"{TEAM_PROMPTS} is not there, so no real prompts are measured.")
        hook_time(["fix the failing test and push", "why does the parser drop the last line?"])
    still_stopped()
    decision_time()
