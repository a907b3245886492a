"""The state folder's files are deleted, replaced, read-only or out of room."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from tests.support.world import WARDKEEP, eventually, is_alive
from wardkeep.home import Home
from wardkeep.record.reader import every_event


def back_up(path, copy):
    with contextlib.closing(sqlite3.connect(path)) as source, contextlib.closing(sqlite3.connect(copy)) as target:
        source.backup(target)


LOSSES = {
    "deleted": lambda path, _: path.unlink(),
    "emptied": lambda path, _: os.truncate(path, 0),
    "replaced": lambda path, copy: copy.replace(path),
}


def lost_files(world):
    events = every_event(Home(world.state))
    return [json.loads(event.body)["file"] for event in events if json.loads(event.header)["status"] == "lost"]


@pytest.mark.parametrize("name", ["state.db", "record.db"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("daemon", ["running", "stopped"])
@pytest.mark.slow
def test_lock_holds_and_the_loss_is_on_the_record_and_in_status(world, name, loss, daemon):
    world.submit("Read", file_path="a")
    back_up(world.state / name, copy := world.home / "copy.db")
    world.run("stop")
    world.run("lock")
    pid = world.daemon_pid()
    if daemon == "stopped":
        world.run("stop")
    LOSSES[loss](world.state / name, copy)
    eventually(lambda: not is_alive(pid))
    if "is damaged" in world.start("status", text=True).communicate()[1]:
        (world.state / name).unlink()  # As the message says.
    assert f"{name} was deleted, emptied or replaced" in world.run("status").stdout
    assert world.submit("Read", file_path="a")["rule"] == "locked"
    assert lost_files(world) == [name]
    assert f"{name} was deleted, emptied or replaced" in world.run("status").stdout
    world.run("unlock")
    assert world.submit("Read", file_path="a")["decision"] == "allow"


def test_even_a_read_is_refused_while_what_its_session_learns_would_be_lost(world, gate):
    (world.state / "state.db").unlink()
    assert gate.judge(gate.call("Read", file_path=str(world.path("a.md")))).verdict.rule == "cannot-judge"


def test_stop_and_a_crash_are_no_loss(world):
    for end in (lambda: world.run("stop"), world.kill_daemon, lambda: None):
        world.submit("Read", file_path="a")
        end()
    assert (lost_files(world), world.request("status")["problems"]) == ([], [])


def in_own_mounts(world, script):
    """Runs the test's own script where it may mount things. `wardkeep` in it is this one."""
    if sys.platform != "linux" or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("it needs a mount namespace")
    define = f'wardkeep() {{ {" ".join(WARDKEEP)} "$@"; }}\n'
    env = {name: value for name, value in world.env.items() if name != "PYTHONPATH"}
    command = ["unshare", "-rm", "sh", "-ec", define + script]
    done = subprocess.run(command, cwd=world.home, env=env, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("left_out", [("*-wal", "*-shm"), ("*-shm",), ()], ids=["at rest", "with a log", "whole"])
@pytest.mark.slow
def test_read_only_copy_can_be_verified_listed_and_exported(world, left_out):
    world.submit("Read", file_path="notes.md")
    if "*-wal" in left_out:
        world.run("stop")
    shutil.copytree(world.state, world.home / "copy", ignore=shutil.ignore_patterns("*.sock", *left_out))
    said = in_own_mounts(
        world,
        """mount --bind -o ro copy copy
        wardkeep verify --home copy --anchor "$(wardkeep anchor --home copy)"
        wardkeep log --home copy
        wardkeep export --home copy --out bundle.json""",
    )
    assert "1 event" in said
    assert "notes.md" in said
    world.run("verify", world.home / "bundle.json")


@pytest.mark.parametrize("daemon", ["true", "wardkeep stop"], ids=["running", "stopped"])
@pytest.mark.slow
def test_on_a_full_disk_status_and_doctor_say_so_and_lock_works(world, daemon):
    world.state.mkdir()
    world.write("~/.claude/settings.json", "{}")
    said = in_own_mounts(
        world,
        f"""mount -t tmpfs -o size=4m,mode=700 none .wardkeep
        trap 'wardkeep stop > /dev/null' EXIT
        wardkeep init --yes --no-confine > /dev/null
        wardkeep unlock
        {daemon}
        cat /dev/zero > .wardkeep/filler || true
        wardkeep status
        wardkeep doctor && exit 1
        wardkeep lock
        rm .wardkeep/filler
        wardkeep stop
        wardkeep snooze 1s
        wardkeep status --json""",
    )
    assert said.count("is full, and a call that cannot be recorded is refused") == 2
    status = json.loads(said.splitlines()[-1])
    assert (status["locked"], status["lack_of_room"], status["problems"]) == (True, "", [])
