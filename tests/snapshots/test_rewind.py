"""Whatever an agent did to the workspace can be taken back."""

import os
import shutil
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.gate import LocalGate
from tests.support.workbench import Workbench, tree
from tests.support.world import World
from wardkeep.errors import InputError

NAMES = st.sampled_from(["a", "b", "c d", "é\n'*", os.fsdecode(b"caf\xe9"), "build", "-"])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
CONTENTS = st.binary(max_size=20) | st.just("large")
OPERATIONS = st.one_of(
    st.tuples(st.just("write"), PATHS, CONTENTS),
    st.tuples(st.just("append"), PATHS, CONTENTS),
    st.tuples(st.just("folder"), PATHS, st.none()),
    st.tuples(st.just("remove"), PATHS, st.none()),
    st.tuples(st.just("move"), PATHS, PATHS),
    st.tuples(st.just("link"), PATHS, NAMES),
    st.tuples(st.just("chmod"), PATHS, st.sampled_from([0o755, 0o700, 0o750])),
)


def carry_out(root, operation):
    """Inside `root` alone: no path has `..` in it, and no link is followed."""
    what, name, value = operation
    path = root / name
    others = [root / value] if what == "move" else []
    if any(part.is_symlink() for one in (path, *others) for part in one.parents):
        return
    if what in ("write", "folder", "link", "remove"):
        remove(path)
    try:
        (others or [path])[0].parent.mkdir(parents=True, exist_ok=True)
        if what in ("write", "append") and not path.is_symlink():
            with path.open("ab") as file:
                file.write(b"x" * 200_000 if value == "large" else value)
        elif what == "folder":
            path.mkdir()
        elif what == "move":
            path.rename(root / value)
        elif what == "link":
            path.symlink_to(value)
        elif what == "chmod" and not path.is_symlink():
            path.chmod(value)
    except OSError:
        pass  # A file is in a folder's place, say.


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def random_work(tmp_path_factory, start, calls, with_git, back_to):
    world = World(tmp_path_factory.mktemp("rewind").resolve())
    for operation in start:
        carry_out(world.project, operation)
    if with_git:
        world.git("init")
        world.git("add", "-A")
    bench = Workbench(world, LocalGate(world))
    states = []
    try:
        for operations in calls:
            before = tree(world.project)
            with bench.call() as call:
                for operation in operations:
                    carry_out(world.project, operation)
            states.append((call, before))
        after = tree(world.project)
        call, before = states[back_to % len(states)]
        report = bench.rewind(call=call)
        assert (report.failed, tree(world.project)) == ({}, before)
        if report.reverse:
            assert (bench.undo(call=report.reverse).failed, tree(world.project)) == ({}, after)
    finally:
        bench.gate.close()


WORK = {
    "start": st.lists(OPERATIONS, min_size=2, max_size=10),
    "calls": st.lists(st.lists(OPERATIONS, min_size=1, max_size=6), min_size=1, max_size=4),
    "with_git": st.booleans(),
    "back_to": st.integers(0, 3),
}


@settings(max_examples=20)
@given(**WORK)
@pytest.mark.slow
def test_random_file_operations_are_taken_back_and_so_is_the_rewind(tmp_path_factory, start, calls, with_git, back_to):
    random_work(tmp_path_factory, start, calls, with_git, back_to)


@pytest.mark.slow
@pytest.mark.timeout(600)
@settings(max_examples=200)
@given(**WORK)
def test_many_more_random_file_operations(tmp_path_factory, start, calls, with_git, back_to):
    random_work(tmp_path_factory, start, calls, with_git, back_to)


def test_persons_later_edits_are_left_alone_unless_told(world, bench):
    for name in ("both.md", "agents.md", "persons.md"):
        world.write(name, "first")
    with bench.call():
        world.write("both.md", "agent")
        world.write("agents.md", "agent")
    world.write("both.md", "person")
    world.write("persons.md", "person")
    report = bench.rewind()
    assert (list(report.failed), report.left) == ([str(world.path("both.md"))], [str(world.path("persons.md"))])
    assert [world.path(name).read_text() for name in ("both.md", "agents.md", "persons.md")] == [
        "person",
        "first",
        "person",
    ]
    assert not bench.rewind(include_others=True).failed
    assert {content for _, content in tree(world.project).values()} == {b"first"}


def test_persons_edit_before_the_agents_first_touch_is_what_comes_back(world, bench):
    world.write("notes.md", "first")
    with bench.call():
        pass
    world.write("notes.md", "person")
    with bench.call():
        world.write("notes.md", "agent")
    assert not bench.rewind().failed
    assert world.path("notes.md").read_text() == "person"


def test_two_agents_in_one_project_are_rewound_apart(world, bench):
    for name in ("one.md", "two.md", "unclear.md"):
        world.write(name, "first")
    with bench.call(chat="one"), bench.call(chat="two"):
        pass
    one = bench.start(chat="one", tool="Write", file_path=str(world.path("one.md")), content="")
    two = bench.start(chat="two")
    world.write("one.md", "one")
    world.write("two.md", "two")
    bench.end(one)
    third = bench.start(chat="one")
    world.write("unclear.md", "either")
    bench.end(two)
    bench.end(third)
    assert bench.changes(call=one.call)["two.md"].calls == [one.call, two.call]
    report = bench.rewind(call=one.call)
    assert (report.left, list(report.failed)) == ([str(world.path("two.md"))], [str(world.path("unclear.md"))])
    assert [world.path(name).read_text() for name in ("one.md", "two.md", "unclear.md")] == ["first", "two", "either"]


def test_turn_time_and_path_each_choose_how_much_goes_back(world, bench):
    moments = []
    for turn in ("1", "2", "3"):
        time.sleep(0.02)
        moments.append(time.time())
        time.sleep(0.02)
        with bench.call():
            world.write("src/a", turn)
            world.write("docs/b", turn)
        bench.end_turn()

    def contents():
        return world.path("src/a").read_text() + world.path("docs/b").read_text()

    assert bench.changes(turn="2")["src/a"].diff.endswith(
        "-1\n\\ No newline at end of file\n+2\n\\ No newline at end of file"
    )
    bench.rewind(turn="last", paths=(str(world.path("src")),))
    assert contents() == "23"
    bench.rewind(since=moments[1])
    assert contents() == "11"
    with pytest.raises(InputError, match="from 1 to 3"):
        bench.rewind(turn="4")
    bench.rewind(turn="1")
    assert tree(world.project) == {}


def test_rewind_to_before_a_call_that_only_read(world, bench):
    with bench.call():
        world.write("kept.md")
    time.sleep(0.02)
    with bench.call("ls") as read:
        time.sleep(0.02)
    with bench.call():
        world.write("later.md")
    bench.rewind(call=read)
    assert list(tree(world.project)) == ["kept.md"]


def test_preview_changes_nothing_and_consent_covers_only_what_it_showed(world, bench):
    world.write("a.md", "first")
    judgement = bench.start()
    world.write("a.md", "second")
    preview = bench.rewind(dry_run=True)
    assert (preview.restored, world.path("a.md").read_text()) == ([str(world.path("a.md"))], "second")
    world.write("b.md", "since the preview")
    bench.end(judgement)
    with pytest.raises(InputError, match="since the preview"):
        bench.rewind(previewed=preview.plan)
    assert world.path("b.md").exists()


def test_what_cannot_be_taken_back_is_listed(world, bench):
    world.commit({"README.md": ""})
    world.policy("rules: [{when: {tool: send_email}, then: allow}]")
    with (
        bench.call("git push origin main") as push,
        bench.call(tool="mcp__mail__send_email", to="ana@example.com") as mail,
    ):
        pass
    with bench.call("curl -X POST http://localhost:8000/reload"):
        pass
    assert [(effect.call, effect.kind) for effect in bench.rewind().lasting] == [
        (push, "net.send"),
        (mail, "message.send"),
    ]


def test_link_in_a_folders_place_is_removed_and_never_followed(world, bench):
    world.write("drafts/thesis.txt", "a draft")
    before = tree(world.project)
    with bench.call():
        shutil.rmtree(world.path("drafts"))
        world.path("drafts").symlink_to(world.outside.parent)
    assert bench.words() == {"drafts": "modified", "drafts/thesis.txt": "deleted"}
    assert list(bench.rewind(session="last", paths=(str(world.path("drafts/thesis.txt")),)).failed)
    assert not bench.rewind().failed
    assert (tree(world.project), world.outside.read_text()) == (before, "the only copy")


def test_nothing_is_removed_that_has_no_copy(world, bench):
    world.policy("undo: {max_file: 200KiB}")
    with bench.call():
        world.write("lib/node_modules/pad/index.js")
        world.write("large.bin", "x" * 300_000)
    report = bench.rewind()
    assert list(tree(world.project)) == [
        "lib",
        "lib/node_modules",
        "lib/node_modules/pad",
        "lib/node_modules/pad/index.js",
    ]
    assert "lib stays" in report.notes[0]
    bench.undo(call=report.reverse)
    assert world.path("large.bin").read_text() == "x" * 300_000


def test_missing_folders_come_back_with_their_modes_and_a_sparse_file_stays_sparse(world, bench):
    world.write("data/deep/a.txt", "a").parent.chmod(0o750)
    with world.path("data/disk.img").open("wb") as image:
        image.truncate(50 * 2**20)
    with bench.call():
        shutil.rmtree(world.path("data"))
    paths = (str(world.path("data/deep/a.txt")), str(world.path("data/disk.img")))
    assert not bench.rewind(session="last", paths=paths).failed
    assert [world.path(name).stat().st_mode & 0o777 for name in ("data", "data/deep")] == [0o755, 0o750]
    image = world.path("data/disk.img").stat()
    assert (image.st_size, image.st_blocks < 100) == (50 * 2**20, True)


def test_deleted_workspace_comes_back(world, bench):
    world.write("src/a.py", "a")
    before = tree(world.project)
    with bench.call():
        shutil.rmtree(world.project)
    assert not bench.rewind().failed
    assert tree(world.project) == before
    with bench.call() as call:
        world.write("src/a.py", "b")
    assert bench.words(call=call) == {"src/a.py": "modified"}


def test_damaged_copy_is_found_by_its_hash_and_named(world, bench):
    world.write("large.txt", "x" * 200_000)
    world.write("small.txt", "x")
    with bench.call():
        world.write("large.txt", "y")
        world.write("small.txt", "y")
    (copy,) = world.path("~/.wardkeep/undo/contents").iterdir()
    copy.write_text("damaged")
    assert bench.rewind().failed == {str(world.path("large.txt")): "the saved copy is damaged"}
    assert [world.path(name).read_text() for name in ("large.txt", "small.txt")] == ["y", "x"]
    copy.write_text("x" * 200_000)
    assert not bench.undo().failed
    assert world.path("large.txt").read_text() == "x" * 200_000


def test_file_with_no_copy_that_was_moved_is_moved_back(world, bench):
    world.policy("undo: {max_file: 200KiB}")
    world.write("data/large.bin", "x" * 300_000)
    before = tree(world.project)
    with bench.call("mv data assets"):
        world.path("data").rename(world.path("assets"))
    after = tree(world.project)
    report = bench.rewind()
    assert (report.failed, tree(world.project)) == ({}, before)
    assert (bench.undo(call=report.reverse).failed, tree(world.project)) == ({}, after)
    assert not list(world.path("~/.wardkeep/undo/contents").iterdir())


def test_file_that_cannot_be_saved_first_does_not_hold_up_the_rest(world, bench, monkeypatch):
    for name in ("closed.md", "other.md"):
        world.write(name, "first")
    with bench.call():
        opening = os.open

        def as_an_ordinary_user(path, *arguments, **options):
            if str(path).endswith(".md") and not os.stat(path).st_mode & 0o400:
                raise PermissionError(13, "Permission denied")
            return opening(path, *arguments, **options)

        world.write("closed.md", "second").chmod(0)
        world.write("added.md", "new").chmod(0)
        world.write("other.md", "second")
        monkeypatch.setattr(os, "open", as_an_ordinary_user)
    assert list(bench.rewind().failed) == [str(world.path("added.md"))]
    assert [world.path(name).read_text() for name in ("closed.md", "other.md")] == ["first", "first"]
