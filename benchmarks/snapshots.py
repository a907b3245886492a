"""What snapshots cost, beside a shadow git repository. `benchmarks.targets` prints these rows."""

import itertools
import os
import random
import shutil
import subprocess
import sysconfig
import time
from functools import partial

import psutil

from benchmarks.timing import Row, medians, timed_run
from tests.support.hooks import Client

MB = 1_000_000
FILES = 50_000


def snapshot_costs(new_world):
    small, large = new_world(), new_world()
    _fill(large, large.project)
    yield from _baseline(large, "in git")
    yield from _hooks(small, large)
    yield from _five_workspaces(large)


def snapshot_without_git(new_world):
    world = new_world()
    _fill(world, world.project)
    shutil.rmtree(world.path(".git"))
    yield from _baseline(world, "with no git")


def snapshot_size(new_world):
    """The repository is Python's own library, without its tests."""
    world = new_world()
    ignored = shutil.ignore_patterns("site-packages", "__pycache__", "test", "config-*", "lib-dynload")
    shutil.copytree(sysconfig.get_path("stdlib"), world.path("lib"), ignore=ignored)
    _commit(world, world.project)
    client, choose = Client(world), random.Random(1).choice
    sources = sorted(world.path("lib").rglob("*.py"))[::10]
    written = 0
    for number in range(1000):
        payload = client.payload("Bash", {"command": "./tool"})
        client.send(payload)
        if number % 50 == 49:
            world.git("commit", "-qam", "More")
        else:
            path = choose(sources)
            written += path.write_bytes(path.read_bytes() + b"# %d\n" % number)
        client.send(payload, "PostToolUse")
    statuses = [path.stat() for path in world.path("~/.wardkeep/undo").rglob("*") if path.is_file()]
    size = sum(status.st_size for status in statuses if status.st_nlink == 1)
    measured = f"{size / MB:.0f} MB, {size / written:.2f} × the {written / MB:.0f} MB of files that were written"
    yield Row("The store after 1,000 calls", measured, "About 1 ×", size < 1.25 * written)


def _fill(world, project):
    """Source files of about 1 KB, 25 to a folder, committed and packed as in a clone."""
    for number in range(FILES):
        path = project / f"packages/{number // 1000}/{number // 25}/module_{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value_{number} = {number}\n" * 50)
    _commit(world, project)


def _commit(world, project):
    for line in (("add", "-A"), ("-c", "gc.auto=0", "commit", "-qm", "All"), ("gc", "-q")):
        world.git("-C", str(project), *line)


def _baseline(world, what):
    client = Client(world)

    def ours():
        world.run("stop")
        shutil.rmtree(world.path("~/.wardkeep/undo"), ignore_errors=True)
        client.send(client.payload("Bash", {"command": "./tool"}, cwd=str(world.home), session_id="elsewhere"))
        return _timed(client, client.payload("Bash", {"command": "./tool"}))

    def shadow():
        folder = world.path("~/shadow.git")
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["git", "init", "-q", "--bare", folder], env=world.env, check=True)
        os.sync()
        seconds = _shadow_snapshot(world)
        os.sync()
        return seconds

    times = medians({"ours": ours, "shadow": shadow}, 4)
    ratio = times["ours"] / times["shadow"]
    measured = f"{times['ours']:.2f} s, {ratio:.2f} × a shadow repository's {times['shadow']:.1f} s"
    yield Row(f"The baseline of 50,000 files, {what}", measured, "0.33 ×", ratio <= 1 / 3)


def _shadow_snapshot(world):
    git = ["git", f"--git-dir={world.path('~/shadow.git')}", f"--work-tree={world.project}"]
    return timed_run(world, [*git, "add", "-A"]) + timed_run(world, [*git, "write-tree"])


def _hooks(small, large):
    numbers = itertools.count()

    def one_change(client):
        payload = client.payload("Bash", {"command": "./tool"})
        seconds = _timed(client, payload)
        client.world.write("src/app.py", f"version = {next(numbers)}\n")
        return seconds + _timed(client, payload, "PostToolUse")

    def shadow():
        large.write("src/app.py", f"version = {next(numbers)}\n")
        return _shadow_snapshot(large)

    def read(client):
        return _timed(client, client.payload("Read", {"file_path": "src/app.py"}))

    clients = {"small": Client(small), "large": Client(large, wired=True)}
    times = medians({name: partial(one_change, client) for name, client in clients.items()} | {"shadow": shadow}, 40)
    ratio = times["large"] / times["small"]
    measured = f"{times['large'] * 1e3:.0f} ms, {ratio:.2f} × a small project's"
    measured += f"; one step of a shadow repository takes {times['shadow'] * 1e3:.0f} ms"
    yield Row("Both hooks of a call that changes one file of 50,000", measured, "1.5 ×", ratio <= 1.5)
    small.policy("undo: {snapshots: false}")
    times = medians({name: partial(read, client) for name, client in clients.items()}, 100)
    ratio = times["large"] / times["small"]
    yield Row("A read's hook there", f"{ratio:.2f} × the same with snapshots off", "No added wait", ratio <= 1.05)


def _five_workspaces(world):
    client = Client(world, wired=True)
    for number in range(4):
        project = world.path(f"~/copy-{number}")
        world.git("clone", "-q", ".", str(project))
        client.send(client.payload("Bash", {"command": "./tool"}, cwd=str(project), session_id=f"copy-{number}"))
    assert [one["files"] > FILES for one in world.json_lines("status", "--json")[0]["snapshots"]["workspaces"]] == [
        True
    ] * 5
    size = psutil.Process(world.daemon_pid()).memory_info().rss / MB
    yield Row("The daemon, watching five such workspaces", f"{size:.0f} MB", "150 MB", size < 150)


def _timed(client, payload, event=None):
    line = client.command(event)
    start = time.perf_counter()
    answer = client.send(payload, command=line)
    seconds = time.perf_counter() - start
    assert answer.silent, answer.out + answer.err
    return seconds
