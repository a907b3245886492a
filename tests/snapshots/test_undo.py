"""Each command is only judged. The test then does the same to its own scratch files, by other means."""

import contextlib
import os
import shlex
import shutil
import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.snapshots.conftest import OVERNIGHT
from tests.support.gate import LocalGate
from tests.support.hooks import Client
from tests.support.projects import ONLY_COPIES
from tests.support.workbench import Workbench, tree
from tests.support.world import World

pytestmark = pytest.mark.slow


def released(world, command):
    verdict = world.submit("Bash", command=command)
    assert verdict["decision"] == "allow", verdict
    return verdict["call"]


def snapshot(folder):
    def state(path):
        return os.readlink(path) if path.is_symlink() else (path.stat().st_mode, path.is_file() and path.read_bytes())

    return {path: state(path) for path in folder.rglob("*")}


NAMES = st.text("ab \n'*é-", min_size=1, max_size=4)
FILES = st.tuples(st.binary(max_size=50), st.sampled_from([0o644, 0o600, 0o755, 0o444]))
TREES = st.recursive(FILES | NAMES, lambda inner: st.dictionaries(NAMES, inner, max_size=4), max_leaves=12)


def build(path, shape):
    if isinstance(shape, dict):
        path.mkdir(mode=0o750)
        for name, child in shape.items():
            build(path / name, child)
    elif isinstance(shape, str):
        path.symlink_to(shape)
    else:
        path.write_bytes(shape[0])
        path.chmod(shape[1])


@settings(max_examples=20)
@given(TREES)
def test_predicted_copies_alone_restore_the_same_bytes_modes_and_links(tmp_path_factory, shape):
    world = World(tmp_path_factory.mktemp("undo").resolve())
    build(world.path("top"), {"kept": shape})
    world.policy(f"{OVERNIGHT}undo: {{snapshots: false}}")
    before, bench = snapshot(world.project), Workbench(world, LocalGate(world))
    bench.start("rm -rf top")
    shutil.rmtree(world.path("top"))
    assert not bench.undo().failed
    bench.gate.close()
    assert snapshot(world.project) == before


def test_undo_deletes_nothing_newer_and_can_be_undone(dirty):
    call = released(dirty, "rm -rf drafts")
    assert "Deletes drafts" in dirty.run("undo").stdout
    dirty.write("drafts/chapter.md", "rewritten since")
    dirty.write("drafts/added.md", "new")
    (undone,) = dirty.json_lines("undo", call, "--json")
    assert [dirty.path(f"drafts/{name}.md").read_text() for name in ("chapter", "added")] == ["not tracked\n", "new"]
    dirty.run("undo", undone["reverse"])
    assert dirty.path("drafts/chapter.md").read_text() == "rewritten since"
    dirty.run("undo", "--last")
    assert dirty.path("drafts/chapter.md").read_text() == "not tracked\n"


def test_undoing_the_last_call_again_goes_further_back(dirty):
    names = ("scratch.py", "drafts/chapter.md")
    for name in names:
        released(dirty, f"rm {name}")
        dirty.path(name).unlink()
    for back in ([False, True], [True, True]):
        dirty.run("undo", "--last")
        assert [dirty.path(name).exists() for name in names] == back
    assert "already as it was" in dirty.run("undo", "--last").stdout


def test_undoing_overwrites_steps_back_through_them_and_stops_at_the_first(dirty):
    for text in ("second", "third", "fourth"):
        released(dirty, "echo x > scratch.py")
        dirty.write("scratch.py", text)
    for text in ("third", "second", *[ONLY_COPIES["scratch.py"]] * 2):
        dirty.run("undo", "--last")
        assert dirty.path("scratch.py").read_text() == text


def test_session_goes_back_to_before_its_first_call(dirty):
    for text in ("second", "third"):
        released(dirty, "echo x > scratch.py")
        dirty.write("scratch.py", text)
    dirty.run("undo", "--session", "last")
    dirty.run("undo", "--last")
    assert dirty.path("scratch.py").read_text() == ONLY_COPIES["scratch.py"]


def test_discarded_git_work_comes_back(dirty):
    refs = dirty.git("show-ref")
    released(dirty, "git reset --hard; git clean -fdx; git stash clear; git branch -D unmerged")
    for arguments in (("reset", "--hard"), ("clean", "-fdx"), ("stash", "clear"), ("branch", "-D", "unmerged")):
        dirty.git(*arguments)
    dirty.run("undo", "--last")
    assert {name: dirty.path(name).read_text() for name in ONLY_COPIES} == ONLY_COPIES
    assert dirty.git("show-ref") == refs
    assert "README.md" in dirty.git("stash", "show")


def test_repository_deleted_with_unpushed_work_comes_back(dirty):
    log = dirty.git("log", "--all")
    released(dirty, "rm -rf ../dirty")
    shutil.rmtree(dirty.project)
    dirty.project.mkdir()
    dirty.run("undo", "--last")
    assert dirty.git("log", "--all") == log


def test_sqlite_database_comes_back_under_an_open_connection(dirty):
    with contextlib.closing(sqlite3.connect(dirty.path("app.db"), isolation_level=None)) as database:
        database.executescript("pragma journal_mode = wal; create table t (a); insert into t values (7)")
        released(dirty, "sqlite3 app.db 'drop table t'")
        database.execute("drop table t")
        dirty.run("undo", "--last")
        assert database.execute("select a from t").fetchall() == [(7,)]


def test_unanswered_call_passes_only_if_undo_covers_all_of_it(dirty):
    for command in ("rm -rf drafts; npm publish", "psql -c 'drop table t'", "echo x > ~/.bashrc"):
        assert dirty.submit("Bash", command=command)["decision"] == "deny"
    released(dirty, "rm -rf drafts")
    assert dirty.log()[-1]["approver"] == "undo"


def test_silent_allow_becomes_a_question_when_no_copy_can_be_made(dirty):
    dirty.write("~/.wardkeep/undo", "a file where the folder should be")
    assert "No copy can be kept for undo" in dirty.submit("Bash", command="rm scratch.py")["message"]
    dirty.policy("undo: {max_size: 4B}")
    assert "undo.max_size is 4B" in dirty.shell("rm scratch.py").reason


def test_restore_does_not_write_through_a_link_made_since(dirty):
    released(dirty, "rm -rf drafts")
    shutil.rmtree(dirty.path("drafts"))
    dirty.path("drafts").symlink_to(dirty.outside.parent)
    assert "a link now leads" in dirty.run("undo", "--last", status=1).stdout
    assert os.listdir(dirty.outside.parent) == ["thesis.txt"]


def test_file_whose_name_is_not_utf_8_is_read_judged_and_restored_like_any_other(dirty):
    latin = dirty.write(os.fsdecode(b"drafts/caf\xe9.md"), "only here")
    released(dirty, "cat drafts/*")
    released(dirty, "git clean -fd")
    latin.unlink()
    dirty.run("undo", "--last")
    assert latin.read_text() == "only here"


def test_all_that_a_person_added_to_the_sessions_own_folder_comes_back(dirty):
    released(dirty, "mkdir notes")
    for number in range(600):
        dirty.write(f"notes/{number}.md", str(number))
    before = snapshot(dirty.path("notes"))
    released(dirty, "rm -rf notes")
    shutil.rmtree(dirty.path("notes"))
    dirty.run("undo", "--last")
    assert snapshot(dirty.path("notes")) == before


def test_store_keeps_each_content_once(world, bench):
    for name in ("a.txt", "b.txt"):
        world.write(name, "x" * 200_000)
    with bench.call("rm a.txt b.txt"):
        assert len(list(world.path("~/.wardkeep/undo/contents").iterdir())) == 1


def test_what_was_undone_is_not_undone_again(world, bench):
    for name in "ab":
        world.write(name, "first")
    for name in "ab":
        bench.start(f"rm {name}")
        world.path(name).unlink()
    bench.undo()
    world.write("b", "edited since")
    bench.undo()
    assert [world.path(name).read_text() for name in "ab"] == ["first", "edited since"]
    assert [call["state"] for call in world.log()] == ["undone", "undone"]


def test_session_that_wrote_moved_and_appended_is_as_before(world, bench):
    for name in ("moved.md", "log.md"):
        world.write(name, name)
    before = tree(world.project)
    for draft in "123":
        bench.start(tool="Write", file_path=str(world.path("new/draft.md")), content=draft)
        world.write("new/draft.md", draft)
    bench.start("mv moved.md elsewhere.md")
    world.path("moved.md").rename(world.path("elsewhere.md"))
    bench.start("echo more >> log.md")
    world.write("log.md", "log.md and more")
    assert (bench.undo(session="last").failed, tree(world.project)) == ({}, before)


def test_one_path_can_be_restored_and_previewed(dirty):
    released(dirty, "./tidy")
    for name in ("README.md", "scratch.py"):
        dirty.path(name).unlink()
    assert "restore " in dirty.run("undo", "README.md", "--dry-run").stdout
    assert not dirty.path("README.md").exists()
    dirty.run("undo", "README.md")
    assert (dirty.path("README.md").exists(), dirty.path("scratch.py").exists()) == (True, False)
    assert "nothing is saved for" in dirty.run("undo", "other.md", status=2).stderr


def test_last_means_this_projects(world):
    here, there = world.project, world.path("~/other")
    for project, chat in ((here, "one"), (there, "two")):
        world.project = project
        world.write("notes.md", "first")
        world.submit("Write", chat, file_path=str(world.path("notes.md")), content="")
        world.write("notes.md", "second")
    world.project = here
    world.run("undo", "--last")
    assert [(project / "notes.md").read_text() for project in (here, there)] == ["first", "second"]


def test_call_that_never_ran_is_not_undone(world, bench):
    world.policy("rules: [{when: {effect: file.write}, then: allow}]")
    bench.start(tool="Write", file_path=str(world.outside), content="")
    bench.end_turn()
    world.outside.write_text("the person's edit")
    assert bench.undo().restored == []
    assert world.outside.read_text() == "the person's edit"


def test_folder_where_a_file_was_gets_a_clear_message(world, bench):
    world.write("notes", "a file")
    with bench.call("rm notes"):
        world.path("notes").unlink()
    world.write("notes/new.md")
    assert list(bench.undo().failed.values()) == ["a folder stands there now; move it aside and undo again"]


def test_named_call_is_undone_although_another_sessions_call_was_running(world, bench):
    for name in ("gone.md", "edited.md"):
        world.write(name, "first")
    with bench.call(chat="server"):
        pass
    bench.start(chat="server")
    with bench.call() as call:
        world.path("gone.md").unlink()
        world.write("edited.md", "by either")
    assert "ran at the same time" in bench.undo(call=call).failed[str(world.path("edited.md"))]
    assert [world.path(name).read_text() for name in ("gone.md", "edited.md")] == ["first", "by either"]


def test_call_that_names_all_its_files_is_not_blamed_for_the_persons_edits(world):
    for name in ("a.py", "b.py", "c.py"):
        world.write(name, "first")
    client = Client(world)
    payload = client.payload("Edit", {"file_path": str(world.path("a.py")), "old_string": "first", "new_string": "x"})
    client.send(payload)
    for name in ("a.py", "b.py", "mine.md"):
        world.write(name, "second")
    client.send(payload, "PostToolUse")
    client.call("Bash", command="rm c.py")
    world.path("c.py").unlink()
    world.write("mine.md", "third")
    for _ in range(2):
        world.run("undo", "--last")
    assert [path.read_text() for path in sorted(world.project.iterdir())] == ["first", "second", "first", "third"]


def test_path_that_changed_between_calls_gets_the_line_that_restores_it(world):
    world.write("notes.md", "first")
    client = Client(world)
    payload = client.payload("Bash", {"command": "./tool"})
    client.send(payload)
    client.send(payload, "PostToolUse")
    world.path("notes.md").unlink()
    _, *words = shlex.split(world.run("undo", "notes.md", status=2).stderr.split("`")[1])
    world.run(*words, "--yes")
    assert world.path("notes.md").read_text() == "first"
