"""Nothing already saved is lost, the project is never altered, and what is partial says so."""

import asyncio
import contextlib
import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import inotify_simple
import pytest

from tests.support.workbench import tree
from tests.support.world import eventually
from wardkeep.home import Home
from wardkeep.policy.schema import Undo
from wardkeep.snapshots import contents, findings, git_state
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.keeper import Keeper
from wardkeep.snapshots.present import Present
from wardkeep.snapshots.recovery import Recovery
from wardkeep.snapshots.reports import Restoring, Scope
from wardkeep.snapshots.status import snapshot_status
from wardkeep.snapshots.store import SnapshotStore
from wardkeep.snapshots.versions import UNSURE


def test_lost_event_queue_loses_no_change(world, bench):
    world.write("notes.md", "first")
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    noisy = [world.write(name) for name in "ab"]
    with bench.call():
        for path in itertools.islice(itertools.cycle(noisy), most + 2):
            os.utime(path)
        world.write("notes.md", "after the overflow")
    assert bench.words() == {"notes.md": "modified"}


def test_with_no_watches_left_it_walks_and_says_so(world, bench, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(inotify_simple.INotify, "add_watch", refuse)
    world.write("deep/notes.md", "first")
    with bench.call():
        world.write("deep/notes.md", "second")
    assert bench.words() == {"deep/notes.md": "modified"}
    assert "fs.inotify.max_user_watches" in bench.status()


def test_call_that_spans_a_restart_is_still_seen(world, bench):
    world.write("notes.md", "first")
    judgement = bench.start()
    bench.gate.restart()
    world.write("notes.md", "second")
    bench.end(judgement)
    assert bench.changes()["notes.md"].calls == [judgement.call]


def test_unreadable_folder_is_unknown_and_not_empty(world, bench, monkeypatch):
    world.write("private/a.md", "a")
    scandir = os.scandir

    def refusing(folder):
        if str(folder).endswith("private"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(folder)

    with monkeypatch.context() as patch, bench.call():
        patch.setattr(os, "scandir", refusing)
        os.utime(world.path("private"))
        assert bench.words() == {}
        assert "private (unreadable)" in bench.status()
        assert bench.rewind().removed == []
    assert world.path("private/a.md").exists()


def test_store_that_fails_says_so_once_and_lets_harmless_work_through(world, bench):
    world.write("notes.md", "the only copy")
    world.write("~/.wardkeep/undo/history.db", "not a database, and long enough to be read as one" * 10)
    for _ in range(2):
        with bench.call():
            pass
    assert len(bench.told.notices) == 1 and "cannot be taken back for now" in bench.told.notices[0]
    assert "nothing is protected" in bench.status()
    assert bench.gate.shell("rm notes.md").verdict.rule == "cannot-undo"
    shutil.rmtree(world.path("~/.wardkeep/undo"))
    with bench.call():
        world.write("notes.md", "changed")
    assert "problem" not in bench.status()
    assert (bench.rewind().failed, world.path("notes.md").read_text()) == ({}, "the only copy")


def test_long_copy_holds_up_no_other_sessions_edit(world, bench, monkeypatch):
    world.policy("undo: {max_file: 1KiB}")
    world.write("large.bin", "x" * 300_000)
    copying, may_end = threading.Event(), threading.Event()
    copy_bytes = contents.copy_bytes

    def slowly(*arguments):
        copying.set()
        assert may_end.wait(20)
        return copy_bytes(*arguments)

    async def both():
        calls = [
            world.call("Bash", {"command": line}, door="function", conversation=line)
            for line in ("rm large.bin", "./edit")
        ]
        deleting = asyncio.create_task(bench.gate.gate.judge(calls[0]))
        await asyncio.to_thread(copying.wait)
        editing = await bench.gate.gate.judge(calls[1])
        may_end.set()
        return editing.verdict.decision, (await deleting).verdict.decision

    monkeypatch.setattr(contents, "copy_bytes", slowly)
    assert bench.gate.run(both()) == ("allow", "allow")


def everything(folder):
    """Git's files too, and when each was written."""
    return {path: path.lstat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def one_call(world, harm):
    keeper = Keeper(Home(world.state))
    keeper.begin(
        ObservedCall(id="1", session="s", summary="", time=0, roots=(str(world.project),)), Undo(), goes_on=True
    )
    harm()
    keeper.end("1", was_seen=True)
    return keeper


def killed_at(step, work):
    """Whether a child process that does the work was killed, just before its so-manyth write to the store."""
    child = os.fork()
    if not child:
        steps = itertools.count(1)

        def dying(function):
            def wrapper(*arguments, **options):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return function(*arguments, **options)

            return wrapper

        findings._BATCH_PATHS = 2
        SnapshotStore.for_each = dying(SnapshotStore.for_each)
        os.replace, os.link = dying(os.replace), dying(os.link)
        try:
            work()
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


@pytest.mark.parametrize("every", [7, pytest.param(1, marks=pytest.mark.slow)])
def test_kill_at_each_step_loses_nothing_and_leaves_the_project_as_it_is(world, every):
    world.commit({"committed.md": "committed"})
    world.write("drafts/a.md", "a")
    world.write("drafts/large.bin", "x" * 200_000)
    before = tree(world.project)

    def harm():
        shutil.rmtree(world.path("drafts"), ignore_errors=True)
        world.write("committed.md", "y" * 200_000)

    for step in itertools.count(1, every):
        shutil.rmtree(world.state, ignore_errors=True)
        untouched = everything(world.project)
        was_killed = killed_at(step, lambda: one_call(world, harm))
        if tree(world.project) == before:
            assert everything(world.project) == untouched
            stored = snapshot_status(Home(world.state), {}).workspaces
            assert all(workspace.files == 4 for workspace in stored if workspace.has_baseline)
        keeper = one_call(world, harm)
        report = Recovery(keeper).restore(Restoring(scope=Scope(session="s"), is_rewind=True)).report
        keeper.close()
        assert (step, report.failed, tree(world.project)) == (step, {}, before)
        assert os.listdir(world.state / "undo/drafts") == []
        if not was_killed:
            break
    assert step > 20


ON_A_SMALL_DISK = """
import os, sys
from pathlib import Path
from tests.support.gate import LocalGate
from tests.support.workbench import Workbench
from tests.support.world import World

world = World(Path(sys.argv[1]))
store = world.write("~/.wardkeep/undo/mount").parent
assert os.spawnlp(os.P_WAIT, "mount", "mount", "-t", "tmpfs", "-o", "size=20m", "none", str(store)) == 0
world.policy("approval: {timeout: 0s}")
world.commit({"committed.md": "committed"})
world.write("notes.md", "the only copy")
world.path("large.bin").write_bytes(os.urandom(5 * 2**20))
bench = Workbench(world, LocalGate(world))
with bench.call() as first:
    world.path("notes.md").unlink()
    world.path("committed.md").unlink()
assert "large.bin (no room for a copy)" in bench.status(), bench.status()
assert bench.gate.shell("rm large.bin").verdict.rule == "cannot-undo"
with (store / "filler").open("wb", buffering=0) as filler:
    filler.write(bytes(20 * 2**20))
for number in range(40):
    with bench.call():
        world.write(f"{number}.md", str(number) * 50_000)
assert "cannot be taken back for now" in bench.told.notices[-1] or "no room" in bench.status()
(store / "filler").unlink()
assert not bench.undo(call=first).failed
assert world.path("notes.md").read_text() + world.path("committed.md").read_text() == "the only copycommitted"
"""


@pytest.mark.slow
def test_full_disk_loses_nothing_that_was_saved(world):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False, capture_output=True).returncode:
        pytest.skip("this needs a mount namespace")
    line = [*private, sys.executable, "-c", ON_A_SMALL_DISK, str(world.home / "inner")]
    done = subprocess.run(
        line, cwd=Path(__file__).parents[2], env=world.env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_branch_made_while_the_store_failed_is_not_blamed_on_a_later_call(world, bench, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    world.commit({"app.py": ""})
    with bench.call():
        pass
    world.git("branch", "mine")
    eventually(lambda: git_state.stamp(GitFolder.of(str(world.project))) != UNSURE)
    with monkeypatch.context() as patch:
        patch.setattr(Present, "update", fail)
        with bench.call(chat="chat-2"):
            pass
    with bench.call(chat="chat-3") as call:
        world.git("branch", "theirs")
    assert list(bench.changes(call=call)) == [".git//refs/heads/theirs"]


@pytest.mark.parametrize(("first", "second"), [("code", "code/app"), ("code/app", "code")])
def test_baseline_of_a_workspace_inside_or_around_another_hides_no_loss(world, first, second):
    first, second = str(world.path(first)), str(world.path(second))
    notes, draft = (world.write(f"code/app/{name}", f"the only {name}") for name in ("notes.md", "draft.md"))
    before = tree(world.project)
    with contextlib.closing(Keeper(Home(world.state))) as keeper:
        keeper.begin(ObservedCall(id="call", session="chat", summary="", time=0, roots=(first,)), Undo())
        notes.unlink()
        draft.write_text("")
        keeper.follow([second], Undo())
        keeper.end("call", was_seen=True)
        Recovery(keeper).restore(Restoring(scope=Scope(session="chat"), is_rewind=True))
    assert tree(world.project) == before
