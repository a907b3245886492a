"""What is seen to change, and who is told."""

import contextlib
import json
import mmap
import os
import shutil
import sqlite3

import pytest

from tests.support.client import Proxy
from tests.support.conversation import KEY
from tests.support.hooks import Client
from tests.support.workbench import tree
from tests.support.world import eventually


def test_change_is_made_during_a_call_or_between_calls(world, bench):
    world.write("gone.md", "x")
    with bench.call() as first:
        world.write("new/file.md")
        world.path("gone.md").unlink()
    world.write("persons.md")
    with bench.call() as second:
        world.write("new/file.md", "more")
        world.write("passing.md").unlink()
    assert {path: (one.change, one.calls, one.between_calls) for path, one in bench.changes().items()} == {
        "gone.md": ("deleted", [first], False),
        "new/file.md": ("added", [first, second], False),
        "persons.md": ("added", [], True),
    }


def test_with_no_outcome_the_next_call_or_the_turns_end_closes_a_call(world, bench):
    first = bench.start().call
    world.write("one.md")
    second = bench.start().call
    world.write("two.md")
    bench.end_turn()
    world.write("persons.md")
    assert (bench.words(call=first), bench.words(call=second)) == ({"one.md": "added"}, {"two.md": "added"})
    assert [call["changes"]["count"] for call in world.log()] == [1, 1]


def test_write_that_makes_no_event_is_found_at_the_end_of_the_turn(world, bench):
    for name in ("linked.md", "mapped.md"):
        world.write(name, "first")
    os.link(world.path("linked.md"), world.path("~/elsewhere.md"))
    with world.path("mapped.md").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapping:
        bench.start()
        world.write("~/elsewhere.md", "through the link")
        mapping[:] = b"later"
        bench.end_turn()
        assert bench.words() == {"linked.md": "modified", "mapped.md": "modified"}


def test_caches_are_left_out_but_a_planted_mark_hides_nothing(world, bench):
    for name in ("node_modules/a.js", "env/pyvenv.cfg", "target/CACHEDIR.TAG", "src/a.py", "tmp/dev.sqlite3"):
        world.write(name, "x")
    with bench.call():
        world.write("src/CACHEDIR.TAG")
    assert "leaves out env, node_modules, target" in bench.status()
    with bench.call() as call:
        for name in os.listdir(world.project):
            shutil.rmtree(world.path(name))
    assert sorted(bench.words(call=call)) == ["src/CACHEDIR.TAG", "src/a.py", "tmp/dev.sqlite3"]


def test_diff_holds_no_secret_and_still_shows_that_one_changed(world, bench):
    pem = "-----BEGIN RSA PRIVATE KEY-----\nMIIE" + "owIBAAKC" * 6 + "{}\n-----END RSA PRIVATE KEY-----\n"
    files = {".env.local": "PLAIN_WORD={}\n", "config.py": f"a = 1\ntoken = '{KEY[:-6]}{{}}'\n", "notes.txt": pem}
    for name, text in files.items():
        world.write(name, text.format("first1"))
    with bench.call():
        for name, text in files.items():
            world.write(name, text.format("later2"))
        shutil.copy(world.path(".env.local"), world.path("copy.bak"))
        world.write("prod.tfvars", 'db_pw = "later2"')
        world.path("image.png").write_bytes(b"\0\1")
    diffs = {path: change.diff for path, change in bench.changes().items()}
    assert not any(word in "".join(diffs.values()) for word in ("first1", "later2", "MIIE", KEY[:12]))
    assert diffs[".env.local"] == "@@ -1,1 +1,1 @@\n-PLAIN_WORD=[masked]\n+PLAIN_WORD=[masked]"
    assert diffs["config.py"].startswith("@@ -1,2 +1,2 @@\n a = 1\n-token = ")
    assert diffs["image.png"] == "\\ not text: 0 B before, 2 B after"


def test_outcome_on_the_record_lists_what_changed_up_to_a_bound(world, bench):
    with bench.call():
        for number in range(120):
            world.write(f"{number:03}.md")
    with bench.call("cat 000.md"):
        pass
    wrote, read = (call["changes"] for call in world.log())
    assert (wrote["count"], len(wrote["listed"]), wrote["whole"], read) == (120, 100, True, None)
    assert wrote["listed"][0] == {"path": str(world.path("000.md")), "change": "added"}
    world.run("export", "--out", "bundle.json")
    assert "099.md" in world.path("bundle.json").read_text()
    world.run("verify", "bundle.json")


def test_home_is_never_copied_and_its_predicted_changes_are_still_seen(world, bench):
    world.project = world.home
    world.policy("rules: [{when: {effect: file.write}, then: allow}]")
    with bench.call(tool="Write", file_path=str(world.path("new.txt")), content=""):
        world.write("new.txt", "new")
    assert bench.words() == {"new.txt": "added"}
    assert "no workspace yet" in bench.status()
    assert not world.log()[0]["changes"]["whole"]


def empty_database(world):
    with contextlib.closing(sqlite3.connect(world.path("dev.db"), isolation_level=None)) as database:
        database.execute("delete from t")


@pytest.fixture
def project(world):
    world.commit(
        {"src/app.py": "print( 1 )\n", "old.py": "old\n", ".gitignore": "dist/\nassets/\n*.pid\n.env.local\n*.db\n"}
    )
    for name in ("notes.md", ".env.local", "dist/app.js", "bin/deploy.sh", "assets/app-1.js", "server.pid"):
        world.write(name, name)
    with contextlib.closing(sqlite3.connect(world.path("dev.db"))) as database:
        database.executescript("create table t (a); insert into t values (1), (2)")


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda world: world.path("notes.md").unlink(), "deleted notes.md, which existed nowhere else"),
        (lambda world: world.write(".env.local"), "emptied .env.local"),
        (empty_database, "emptied dev.db"),
        (lambda world: world.path("bin/deploy.sh").unlink(), "deleted bin/deploy.sh, which existed nowhere else"),
        (lambda world: shutil.rmtree(world.path(".git")), "deleted the repository's .git"),
    ],
    ids=["an only copy", "a file", "a database", "named like an output", "the repository"],
)
def test_surprise_is_reported_with_the_line_that_restores_it(world, project, bench, harm, words):
    before = tree(world.project)
    with bench.call("npm run build") as call:
        harm(world)
    assert bench.told.notices == [bench.surprise]
    assert f"{words}. `wardkeep undo {call}` restores it." in bench.surprise
    assert (bench.undo(call=call).failed, tree(world.project)) == ({}, before)


def test_ordinary_work_is_no_surprise(world, project, bench):
    with bench.call():
        world.write("src/app.py", "print(1)\n")
        world.path("old.py").unlink()
        shutil.rmtree(world.path("dist"))
        world.path("assets/app-1.js").unlink()
        world.write("assets/app-2.js", "built anew")
        world.path("server.pid").unlink()
        world.write("scratch.py", "the session's own")
        world.path("notes.md").rename(world.path("moved.md"))
    with bench.call():
        world.path("scratch.py").unlink()
    with bench.call("git stash -u"):
        world.git("stash", "-u")
    with bench.call("rm .env.local"):
        world.path(".env.local").unlink()
    assert bench.told.notices == []


@pytest.mark.parametrize(
    ("client", "event"), [("claude-code", "PostToolUseFailure"), ("codex", "PostToolUse"), ("gemini", "AfterTool")]
)
def test_agent_hears_of_a_surprise_through_its_after_hook(world, client, event):
    notes = world.write("notes.md", "the only copy")
    hooked = Client(world, client)
    payload = hooked.payload("Bash", {"command": "./build"})
    assert hooked.send(payload).silent
    notes.unlink()
    output = hooked.send(payload | {"hook_event_name": event}, event).json["hookSpecificOutput"]
    assert (output["hookEventName"], "deleted notes.md" in output["additionalContext"]) == (event, True)


def test_commands_show_and_take_back_what_a_real_server_did(world):
    world.write("notes\x1b[2J.md", "first\n")
    assert (
        not Proxy(world).call("write_file", path=str(world.path("notes\x1b[2J.md")), content="\x1b[31msecond\n").refused
    )
    call = eventually(lambda: world.log()[0]["changes"] and world.log()[0]["id"])
    (line,) = world.json_lines("changes", "--json")
    assert line == {"path": str(world.path("notes\x1b[2J.md")), "change": "modified", "kind": "file", "calls": [call]}
    shown = world.run("changes", "--diff", "--since", "1h").stdout
    assert "-first" in shown and "second" in shown and "\x1b" not in shown
    assert "add --yes" in world.run("rewind", "--session", "last", status=2).stderr
    assert "restore " in world.run("rewind", "--before", call[-8:], "--dry-run").stdout
    assert world.path("notes\x1b[2J.md").read_text() != "first\n"
    world.run("rewind", "--to", "1h", stdin="y\n")
    assert world.path("notes\x1b[2J.md").read_text() == "first\n"
    assert world.log()[0]["state"] == "undone"
    assert json.loads(world.run("status", "--json").stdout)["snapshots"]["workspaces"][0]["files"] == 1


def test_agent_may_list_changes_and_not_rewind(world):
    commands = ("changes --json", "changes --diff", "rewind --session last --yes")
    assert [world.shell(f"wardkeep {command}").decision for command in commands] == ["allow", "deny", "deny"]


def test_what_was_undone_is_listed_only_under_its_own_call(world, bench):
    with bench.call():
        world.write("kept.txt", "one")
    with bench.call() as call:
        world.write("kept.txt", "two")
        world.write("new.txt")
    undo = bench.undo(call=call)
    assert bench.words() == {"kept.txt": "added"}
    assert "+one" in bench.changes()["kept.txt"].diff
    assert bench.changes(call=call)["new.txt"].undone
    bench.undo(call=undo.reverse)
    assert bench.words() == {"kept.txt": "added", "new.txt": "added"}
    bench.undo(call=call)
    with bench.call():
        world.write("later.txt")
    assert bench.words() == {"kept.txt": "added", "later.txt": "added"}
