"""Every kind of entry that the first release stored. `tests/formats` opens a store that it really wrote."""

import hashlib
import json
import os


def store_manifest(world, number, call, entries, session="s", summary="Deletes drafts"):
    about = {"version": 1, "call": call, "session": session, "summary": summary, "saved_at": 1.0, "number": number}
    world.write(f"~/.wardkeep/undo/calls/{call}.json", json.dumps(about | {"entries": entries}))


def saved_file(world, name, text):
    digest = hashlib.sha256(text.encode()).hexdigest()
    world.write(f"~/.wardkeep/undo/contents/{digest}", text)
    return {"path": str(world.path(name)), "type": "file", "content": digest, "mode": 0o600, "size": len(text)}


def test_files_links_folders_and_branches_restore(world, bench):
    world.commit({"README.md": ""})
    commit = world.git("rev-parse", "HEAD")
    entries = [
        saved_file(world, "drafts/a.md", "a"),
        {"path": str(world.path("drafts/link")), "type": "link", "content": "a.md"},
        {"path": str(world.path("drafts")), "type": "folder", "mode": 0o750},
        {"path": str(world.project), "type": "ref", "content": commit, "ref": "refs/heads/gone"},
    ]
    store_manifest(world, 1, "first", entries)
    assert not bench.undo(call="first").failed
    assert (world.path("drafts/link").read_text(), world.path("drafts").stat().st_mode & 0o777) == ("a", 0o750)
    assert world.git("rev-parse", "gone") == commit


def test_what_was_undone_stays_so_and_a_damaged_manifest_keeps_its_contents(world, bench):
    store_manifest(world, 1, "first", [saved_file(world, "a.md", "first")])
    store_manifest(world, 2, "second", [saved_file(world, "b.md", "first")])
    store_manifest(world, 3, "third", [saved_file(world, "b.md", "second")], session="", summary="Undo of second")
    world.write("b.md", "edited since")
    world.write("~/.wardkeep/undo/calls/damaged.json", "{")
    unnamed = saved_file(world, "c.md", "named by the damaged one")["content"]
    assert bench.undo().restored == [str(world.path("a.md"))]
    assert unnamed in os.listdir(world.path("~/.wardkeep/undo/contents"))
