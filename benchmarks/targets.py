"""`make bench`: the gate against its speed and memory targets, beside two peers, through real doors.

    python -m benchmarks.targets [NAME…]

NAME picks some of the measurements below. Each works in scratch homes, under the default policy unless it says so.
"""

import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks.confinement import added_seconds, output_delays
from benchmarks.evidence import fill
from benchmarks.snapshots import snapshot_costs, snapshot_size, snapshot_without_git
from benchmarks.timing import EMPTY_PYTHON, Client, Row, medians, peer, timed_run
from tests.support.confined import ConfinedClient
from tests.support.releases import FIRST_RELEASE, install_version
from tests.support.world import WARDKEEP, World
from wardkeep.daemon.pace import IDLE_AFTER_SECONDS
from wardkeep.home import Home
from wardkeep.record import index
from wardkeep.record.writer import RecordWriter

PROXY = (*WARDKEEP, "proxy", "--name", "files", "--")
# A session is that of the proxy's parent, so a proxy needs this to have a session of its own.
OWN_PARENT = (sys.executable, "-IS", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])")
MB = 1_000_000
# Text to judge: these reach a hook's stdin, and never a shell.
COMMANDS = ("git status", "ls -la src", "grep -rn TODO src | head -20", "git diff --stat")
RULE_SHAPES = (
    "{{effect: [file.read], path: 'private/{0}/**'}}",
    "{{effect: [net.send], host: '*.team{0}.example.com'}}",
    "{{command: 'deploy{0} *'}}",
    "{{server: files, tool: 'tool_{0}'}}",
    "{{path: '**/*.kind{0}'}}",
)


def mcp_call(new_world):
    floor = Client(new_world(), sys.executable, Path(__file__).with_name("floor.py"))
    ours, least, theirs = _added(new_world, 3000, Client(new_world(), *PROXY), floor, _agentward(new_world()))
    measured = f"{ours * 1e3:.2f} ms, {ours / theirs:.2f} × AgentWard's {theirs * 1e3:.2f} ms"
    measured += f"; only relaying, signing and committing takes {least / theirs:.2f} ×"
    yield Row("Added to an MCP call", measured, "0.7 ×", ours <= 0.7 * theirs)


def busy_clients(new_world):
    world = new_world()
    crowds = {
        "ours": [Client(world, *OWN_PARENT, *PROXY) for _ in range(8)],
        "theirs": [_agentward(new_world()) for _ in range(8)],
    }

    def calls_a_second(clients):
        start = time.perf_counter()
        with ThreadPoolExecutor(len(clients)) as pool:
            list(pool.map(lambda client: [client.read() for _ in range(100)], clients))
        return 100 * len(clients) / (time.perf_counter() - start)

    rates = medians({name: partial(calls_a_second, clients) for name, clients in crowds.items()}, 10)
    measured = f"{rates['ours']:,.0f} calls a second; eight AgentWard proxies make {rates['theirs']:,.0f}"
    yield Row("Eight busy clients", measured, "More", rates["ours"] > rates["theirs"])


def large_results(new_world):
    """The call after a result waits until that has been inspected, so both are timed."""

    def with_next(client, size):
        return client.read(size) + client.read()

    clients = {"direct": Client(new_world()), "guarded": Client(new_world(), *PROXY)}
    added = {}
    for megabytes, rounds in ((1, 30), (8, 6), (63, 4)):
        times = medians({name: partial(with_next, one, megabytes * MB) for name, one in clients.items()}, rounds)
        added[megabytes] = (times["guarded"] - times["direct"]) * 1e3 / megabytes
    yield Row("Added for a 1 MB result of source code", f"{added[1]:.0f} ms", "60 ms", added[1] < 60)
    measured = f"{added[8]:.0f} and {added[63]:.0f} ms for each MB"
    yield Row("The same at 8 and 63 MB", measured, "Linear", max(added.values()) < 1.5 * added[1])


def hook(new_world):
    ours, theirs = new_world(), new_world()
    ours.run("init", "--yes", "--client", "claude-code")
    timed_run(theirs, [peer("nah==0.11.0"), "install", "claude"])
    empty = partial(timed_run, ours, EMPTY_PYTHON)
    hooks = {"ours": _hook_of(ours), "edit": _hook_of(ours, _edits(ours)), "nah": _hook_of(theirs), "empty": empty}
    times = {name: seconds * 1e3 for name, seconds in medians(hooks, rounds=60).items()}
    assert [call["decision"] for call in ours.log()] == ["allow"] * 120
    for name, what, beside, target in (
        ("ours", "A read's hook, whole process", f"; nah takes {times['nah']:.0f} ms", 1.5),
        ("edit", "The same for an edit, with its snapshot synced to disk", "", 2),
    ):
        ratio = times[name] / times["empty"]
        yield Row(what, f"{times[name]:.0f} ms, {ratio:.2f} × an empty Python{beside}", f"{target} ×", ratio <= target)


def first_release(new_world):
    """Small differences: two daemons of the same code differ by 3%, so each pair of them is only one sample."""
    first = [install_version(FIRST_RELEASE, new_world().home) / "bin" / "python", "-m", "wardkeep"]
    for what, timer, pairs, rounds in (
        ("An MCP call, beside the first release", _proxy_timer, 60, 300),
        ("A read's hook, beside the first release", _hook_timer, 12, 60),
        ("An edit's hook, beside the first release", partial(_hook_timer, calls_in=_edits), 12, 60),
        ("The same for a file's first edit", partial(_hook_timer, calls_in=_first_edits), 12, 60),
    ):
        ratios = [_ratio_to(first, timer, rounds, seed) for seed in range(pairs)]
        mean, error = statistics.mean(ratios), statistics.stdev(ratios) / pairs**0.5
        yield Row(what, f"{mean:.3f} ± {error:.3f} ×", "1 ×", mean <= 1)


def _ratio_to(other_program, timer, rounds, seed):
    with _worlds() as new_world:
        ours, theirs = new_world(), new_world()
        theirs.program = other_program
        times = medians({"ours": timer(ours), "theirs": timer(theirs), "direct": Client(ours).read}, rounds, seed)
    unguarded = times["direct"] if timer is _proxy_timer else 0
    return (times["ours"] - unguarded) / (times["theirs"] - unguarded)


def _proxy_timer(world):
    return Client(world, *world.program, "proxy", "--name", "files", "--").read


def _hook_timer(world, calls_in=lambda _: None):
    world.run("init", "--yes", "--client", "claude-code")
    return _hook_of(world, calls_in(world))


def whole_call(new_world):
    """Both hooks, and the command's run through the prefix, less that run in a bare shell."""
    ours, theirs = new_world(), new_world()
    claude = ConfinedClient(ours, policy="version: 1")
    timed_run(theirs, [peer("nah==0.11.0"), "install", "claude"])
    line = f"true && eval 'touch src/app.py' && pwd -P >| {claude.temp}/cwd"
    touches = partial(itertools.repeat, ("Bash", {"command": "touch src/app.py"}))
    before, after = _hook_of(ours, touches()), _hook_of(ours, touches(), "PostToolUse")
    contestants = {
        "ours": lambda: before() + timed_run(ours, [claude.prefix, line]) + after(),
        "bare": partial(timed_run, theirs, ["bash", "-c", line]),
        "nah": _hook_of(theirs, touches()),
    }
    times = medians(contestants, rounds=40)
    assert {(call["confined"], call["ran"]) for call in ours.log()} == {("full", "yes")}
    added = times["ours"] - times["bare"]
    measured = f"{added * 1e3:.0f} ms, {added / times['nah']:.2f} × nah's one hook"
    yield Row("A whole shell call: judged, snapshotted, confined, recorded", measured, "1 ×", added < times["nah"])


def idle(new_world):
    world = new_world()
    world.run("init", "--yes", "--client", "claude-code")
    _hook_of(world, _edits(world))()
    time.sleep(IDLE_AFTER_SECONDS + 10)
    daemon = psutil.Process(world.daemon_pid())
    before = sum(daemon.cpu_times()[:2])
    time.sleep(60)
    spent = sum(daemon.cpu_times()[:2]) - before
    measured = f"{spent * 1e3:.0f} ms of CPU in a minute, {spent / 60:.2%} of a core"
    yield Row("An idle daemon", measured, "Under 0.1%", spent / 60 < 0.001)


def first_call(new_world):
    world = new_world()
    world.run("init", "--yes", "--client", "claude-code")
    call = _hook_of(world)

    def cold():
        world.run("stop")
        return call()

    times = medians({"cold": cold, "empty": partial(timed_run, world, EMPTY_PYTHON)}, 15)
    ratio = times["cold"] / times["empty"]
    measured = f"{times['cold'] * 1e3:.0f} ms, {ratio:.0f} × an empty Python"
    yield Row("First call with no daemon running", measured, "40 ×", ratio <= 40)


def memory(new_world):
    client = Client(world := new_world(), *PROXY)
    sizes = []
    for calls in (10_000, 90_000):
        for _ in range(calls):
            client.read()
        sizes.append(psutil.Process(world.daemon_pid()).memory_info().rss / MB)
    proxy = psutil.Process(client.process.pid).memory_info().rss / MB
    yield Row("The proxy's memory after 100,000 calls", f"{proxy:.0f} MB", "20 MB", proxy < 20)
    measured, met = f"{sizes[0]:.0f} and {sizes[1]:.0f} MB", sizes[1] < min(100, 1.1 * sizes[0])
    yield Row("The daemon's after 10,000 and 100,000", measured, "100 MB, flat", met)


def many_rules(new_world):
    rules = (shape.format(number) for number in range(200) for shape in RULE_SHAPES)
    (world := new_world()).policy("rules:\n" + "".join(f"  - {{when: {when}, then: deny}}\n" for when in rules))
    yield _beside_plain(new_world, world, "With 1,000 rules")


def long_record(new_world):
    (home := Home((world := new_world()).state)).create()
    with contextlib.closing(RecordWriter(home)) as chain:
        fill(chain, 1_000_000)
    while index.extend(home) + index.STEP <= chain.seq:
        pass
    yield _beside_plain(new_world, world, "With a million events on record")


def neighbour(new_world):
    world = new_world()
    quiet, heavy = Client(world, *PROXY), Client(world, *OWN_PARENT, *PROXY)

    def longest_wait():
        reading = threading.Thread(target=lambda: (heavy.read(20 * MB), heavy.read()))
        reading.start()
        waits = []
        while reading.is_alive():
            waits.append(quiet.read())
            time.sleep(0.002)
        return max(waits)

    waits = [longest_wait() * 1e3 for _ in range(11)][1:]
    assert len({call["session"] for call in world.log()}) == 2
    measured = f"{statistics.median(waits):.0f} ms; {max(waits):.0f} ms in the worst of {len(waits)} rounds"
    yield Row("Longest call while another session's 20 MB result is inspected", measured, "50 ms", max(waits) < 50)


def confinement(new_world):
    world = new_world()
    times = {name: seconds * 1e3 for name, seconds in added_seconds(world).items()}
    to_empty, to_peer = times["launcher"] / times["empty"], times["launcher"] / times["peer"]
    measured = f"{times['launcher']:.0f} ms, {to_empty:.2f} × an empty Python"
    yield Row("Confinement adds to a command", measured, "2.5 ×", to_empty <= 2.5)
    measured = f"{to_peer:.2f} × its {times['peer']:.0f} ms; `wardkeep run`, which also judges, {times['run']:.0f} ms"
    yield Row("The same beside sandbox-runtime", measured, "0.2 ×", to_peer <= 0.2)
    delays = {name: seconds * 1e3 for name, seconds in output_delays(world).items()}
    measured = f"{delays['run']:.2f} ms, against {delays['bare']:.2f} ms"
    yield Row("A line's way through `wardkeep run`", measured, "Under 1 ms more", delays["run"] - delays["bare"] < 1)


def _agentward(world):
    policy = world.write("~/policy.yaml", 'version: "1.0"\ndefault_action: allow\n')
    return Client(world, peer("agentward==0.5.2"), "inspect", "--policy", policy, "--log", world.path("~/log"), "--")


def _added(new_world, rounds, *clients):
    """The seconds that each client's proxy adds to a call."""
    direct, *others = medians(dict(enumerate(one.read for one in (Client(new_world()), *clients))), rounds).values()
    return [seconds - direct for seconds in others]


def _beside_plain(new_world, world, what):
    plain, loaded = _added(new_world, 2000, Client(new_world(), *PROXY), Client(world, *PROXY))
    return Row(what, f"{loaded / plain:.2f} × the plain added time", "1.5 ×", loaded <= 1.5 * plain)


def _hook_of(world, calls=None, stage="PreToolUse"):
    """Times the hook line that a guard's own installer wrote, run as Claude Code runs it."""
    settings = json.loads(world.path("~/.claude/settings.json").read_text())
    line = settings["hooks"][stage][0]["hooks"][0]["command"]
    calls = enumerate(calls or (("Bash", {"command": command}) for command in itertools.cycle(COMMANDS)))

    def call():
        number, (tool, arguments) = next(calls)
        event = {"session_id": "s", "cwd": str(world.project), "hook_event_name": stage}
        event |= {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{number}"}
        return timed_run(world, ["/bin/sh", "-c", line], json.dumps(event | {"permission_mode": "default"}).encode())

    return call


def _edits(world):
    for number in itertools.count():
        path = world.write("src/app.py", f"version = {number}\n" * 200)
        yield "Edit", {"file_path": str(path), "old_string": "version", "new_string": "release"}


def _first_edits(world):
    """Git has to be asked about each of these files."""
    names = [f"src/module_{number}.py" for number in range(100)]
    world.commit({name: f"version = {name!r}\n" * 200 for name in names})
    for name in names:
        yield "Edit", {"file_path": str(world.path(name)), "old_string": "version", "new_string": "release"}


@contextlib.contextmanager
def _worlds():
    with contextlib.ExitStack() as stack:

        def new_world():
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="wk"))
            world = stack.enter_context(contextlib.closing(World(Path(scratch).resolve())))
            world.commit({"src/app.py": ""})
            return world

        yield new_world


MEASUREMENTS = (mcp_call, busy_clients, large_results, hook, whole_call, first_call, idle, memory, many_rules)
MEASUREMENTS += (long_record, neighbour, snapshot_costs, snapshot_without_git, snapshot_size, confinement)
MEASUREMENTS += (first_release,)

if __name__ == "__main__":
    # An installer would have compiled the package.
    subprocess.run([sys.executable, "-m", "compileall", "-q", Path(__file__).parents[1] / "src"], check=True)
    print("| | Measured | Target | |\n|---|---|---|---|")
    for measure in (one for one in MEASUREMENTS if one.__name__ in (sys.argv[1:] or [one.__name__])):
        with _worlds() as maker:
            for row in measure(maker):
                print(f"| {row.what} | {row.measured} | {row.target} | {'Met' if row.met else 'Missed'} |", flush=True)
