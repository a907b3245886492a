"""The cap, and what goes first."""

import contextlib
import os
import shutil
import time

import pytest

from tests.snapshots.conftest import OVERNIGHT
from tests.support.workbench import tree
from wardkeep.home import Home
from wardkeep.policy.schema import Undo
from wardkeep.snapshots import bounds, room
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.keeper import Keeper
from wardkeep.snapshots.recovery import Recovery
from wardkeep.snapshots.reports import Restoring, Scope
from wardkeep.snapshots.store import SnapshotStore

MIB = 2**20


def fill(world, name, size):
    world.write(name).write_bytes(os.urandom(size))


def test_recent_only_copy_is_not_dropped_for_a_new_one(world, bench):
    world.policy(OVERNIGHT + "undo: {max_size: 2MiB}")
    world.write("note.md", "the only copy")
    for name in ("one.bin", "two.bin"):
        fill(world, name, 11 * MIB // 10)
    before = tree(world.project)
    for name in ("note.md", "one.bin"):
        with bench.call(f"rm {name}"):
            world.path(name).unlink()
    verdict = bench.gate.shell("rm two.bin").verdict
    assert (verdict.refuses, verdict.rule, "dropping a recent copy" in verdict.reason) == (True, "cannot-undo", True)
    assert (bench.undo(session="last").failed, tree(world.project)) == ({}, before)


def test_sessions_own_drafts_go_first_and_what_is_gone_is_named(world, bench):
    world.policy("undo: {max_size: 2MiB}")
    fill(world, "model.bin", MIB // 4)
    before = tree(world.project)
    calls = []
    for _ in range(12):
        with bench.call() as call:
            fill(world, "model.bin", MIB // 4)
        calls.append(call)
        assert sum(copy.stat().st_size for copy in world.path("~/.wardkeep/undo/contents").iterdir()) <= 2 * MIB
    assert bench.rewind(call=calls[1]).failed == {str(world.path("model.bin")): "its copy was dropped to make room"}
    assert "dropped" in bench.changes(call=calls[1])["model.bin"].not_saved
    assert (bench.rewind().failed, tree(world.project)) == ({}, before)


def test_only_copy_from_days_ago_makes_way_oldest_first(world, bench, monkeypatch):
    monkeypatch.setattr(room, "RECENT_SECONDS", 0)
    world.policy("undo: {max_size: 2MiB}")
    calls = []
    for name in "abc":
        fill(world, name, 7 * MIB // 10)
        with bench.call(f"rm {name}") as call:
            world.path(name).unlink()
        calls.append(call)
    assert [bool(bench.undo(call=call).failed) for call in calls] == [True, False, False]


def test_newest_sessions_outlast_a_clock_that_jumps_forwards(world, bench, monkeypatch):
    calls = []
    for number in range(room.KEPT_SESSIONS + 1):
        fill(world, "a.bin", 200_000)
        with bench.call(chat=str(number)) as call:
            world.path("a.bin").unlink()
        calls.append(call)
    next_year = time.time() + 365 * 86400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: next_year)
        bench.using(lambda keeper: keeper.tidy(Undo()))
    assert [call.id for call in bench.using(lambda keeper: keeper.storage.journal.calls())] == calls[1:]
    assert len(list(world.path("~/.wardkeep/undo/contents").iterdir())) == room.KEPT_SESSIONS
    assert not bench.undo(call=calls[1]).failed


def test_folder_named_like_an_output_is_saved_or_asked_about(world, bench, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_OUTPUT_FILE_BYTES", 1000)
    world.policy(OVERNIGHT + "undo: {max_size: 1MiB}")
    world.commit({".gitignore": "out/\nenv/\nbuild/\n"})
    world.write("env/prod.env", "KEY=1")
    fill(world, "out/ckpt.pt", 300_000)
    before = tree(world.project)
    with bench.call("rm -rf out env"):
        for name in ("out", "env"):
            shutil.rmtree(world.path(name))
    assert (bench.undo().failed, tree(world.project)) == ({}, before)
    fill(world, "out/ckpt.pt", 2 * MIB)
    fill(world, "build/libapp.so", 2 * MIB)
    world.path("build/app").write_bytes(b"\x7fELF" + os.urandom(2 * MIB))
    world.path("out/ckpt.pt").chmod(0o755)
    assert bench.gate.shell("rm -rf out").verdict.rule == "cannot-undo"
    assert not bench.gate.shell("rm -rf build").verdict.refuses


def test_what_is_past_a_bound_is_named_in_status(world, bench, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_FILES", 20)
    with world.path("video.mov").open("wb") as video:
        video.truncate(2 * 2**30)
    for number in range(30):
        world.write(f"data/{number}.csv")
    with bench.call():
        world.path("video.mov").write_bytes(b"")
        world.write("new.md")
    assert "data (too many files)" in bench.status()
    assert not world.log()[0]["changes"]["whole"]
    assert bench.rewind().failed == {str(world.path("video.mov")): "no copy was kept: too large"}
    assert "which is not all of it" in bench.told.notices[0]


def test_folders_can_be_left_out_and_snapshots_turned_off(world, bench):
    world.policy("undo: {leave_out: [data]}")
    world.write("data/a.csv", "a")
    with bench.call():
        world.write("data/a.csv", "b")
    assert bench.words() == {}
    world.policy("undo: {snapshots: false}")
    with bench.call("rm data/a.csv"):
        world.path("data/a.csv").unlink()
        world.write("unseen.md")
    assert bench.words() == {"data/a.csv": "deleted"}
    assert "snapshots off" in bench.status()


@pytest.mark.parametrize(("old", "in_use"), [("code", "code/app"), ("code/app/docs", "code/app")])
def test_forgetting_an_old_workspace_leaves_one_inside_or_around_it_protected(world, monkeypatch, old, in_use):
    old, in_use = str(world.path(old)), str(world.path(in_use))
    notes = world.write("code/app/docs/notes.md", "the only copy")
    world.write("code/other.md", "elsewhere")
    before, home = tree(in_use), Home(world.state)
    with contextlib.closing(Keeper(home)) as keeper:
        keeper.follow([old], Undo())
    next_year = time.time() + 365 * 86400
    monkeypatch.setattr(time, "time", lambda: next_year)
    with contextlib.closing(Keeper(home)) as keeper:
        keeper.follow([in_use], Undo())
        keeper.tidy(Undo())
        assert [known.root for known in keeper.storage.present.workspaces()] == [in_use]
        assert not keeper.storage.present.at(str(world.path("code/other.md"))).is_there
        keeper.begin(ObservedCall(id="call", session="chat", summary="", time=next_year, roots=(in_use,)), Undo())
        notes.unlink()
        keeper.end("call", was_seen=True)
        Recovery(keeper).restore(Restoring(scope=Scope(session="chat"), is_rewind=True))
    assert tree(in_use) == before


def test_store_that_gave_room_back_is_not_taken_for_a_restored_backup(tmp_path):
    store = SnapshotStore(Home(tmp_path))
    store.for_each("INSERT INTO contents VALUES (?, 0, ?)", [(str(number), bytes(100_000)) for number in range(20)])
    store.shrink()
    assert store.in_place
    store.rows("DELETE FROM contents")
    store.shrink()
    store.rows("INSERT INTO contents VALUES ('new', 0, 'the only copy')")
    store.close()
    with contextlib.closing(SnapshotStore(Home(tmp_path))) as reopened:
        assert reopened.value("SELECT bytes FROM contents") == "the only copy"


def test_copy_that_room_was_made_for_can_be_restored(world, bench):
    for _ in range(4):
        with bench.call():
            for part in range(8):
                fill(world, f"draft-{part}.bin", 100_000)
    world.policy(OVERNIGHT + "undo: {max_size: 2MiB}")
    world.write("note.md", "the only copy")
    with bench.call("rm note.md") as call:
        world.path("note.md").unlink()
    assert not bench.undo(call=call).failed
    assert world.path("note.md").read_text() == "the only copy"
