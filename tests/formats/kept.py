"""Puts a kept home folder into a scratch world, as if it had been written there a moment ago."""

import hashlib
import re
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.support.programs import ROOT

ROOT_THEN = "/tmp/wardkeep-fixture"
V1 = ROOT / "tests/fixtures/v1"
V2 = ROOT / "tests/fixtures/v2"
# With these, the daemon would call ports that belong to somebody else by now.
CALLING_OUT = ("enrolment.json", "telegram.json")
_SNAPSHOT_COLUMNS = {
    "workspaces": ("root", "used_at"),
    "present": ("folder",),
    "changes": ("time", "path"),
    "calls": ("call",),
}

# What the second folder was made from.
GREET = 'def greet():\n    return "Hello"\n'
LARGE = "Too long to be kept in the database itself.\n" * 3000
SETTINGS = '{"env": {"EDITOR": "vi"}}\n'
QUESTION_TASK = "What does greet return?"
PATCH_TASK = "Refactor the greet function to say Howdy"


def router_policy(url):
    return f"router: {{local: {{url: '{url}'}}}}\n"


def unpack(world, folder=V1):
    """Only paths and times change, and nothing that is signed or hashed."""
    since = time.time() - float((folder / "made-at.txt").read_text())

    def moved(text):
        text = text.replace(ROOT_THEN, str(world.home.parent))
        text = re.sub(r'(?<=_steady":)[\d.]+', str(time.monotonic()), text)
        return re.sub(r"(?<![\w.])1\d{9}\.\d+", lambda moment: str(float(moment[0]) + since), text)

    for source in filter(Path.is_file, folder.rglob("*")):
        if source.name not in CALLING_OUT:
            target = world.home / source.relative_to(folder).as_posix().replace("dot-", ".")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
    launcher = world.state / "launcher/wardkeep"
    for path in (*world.state.glob("undo/calls/*"), world.state / "wired.json", launcher):
        path.write_text(moved(path.read_text()))
    here = launcher.read_text().replace("/python-then", sys.executable).replace("/code-then", str(ROOT / "src"))
    launcher.write_text(here)
    _move_columns(world.state / "state.db", {"shelves": ("key", "value")}, moved)
    if folder == V2:
        _move_snapshots(world, moved)
        _move_tasks(world)
        _move_viewers(world, since)
    world.git("init")
    return world


def _move_columns(path, tables, moved):
    def moved_value(value):
        if isinstance(value, bytes):
            return moved(value.decode()).encode()
        return type(value)(moved(str(value)))

    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("moved", 1, moved_value)
        for table, columns in tables.items():
            for column in columns:
                database.execute(f"UPDATE {table} SET {column} = moved({column})")


def _move_snapshots(world, moved):
    _move_columns(world.state / "undo/history.db", _SNAPSHOT_COLUMNS, moved)
    for repository in world.state.glob("undo/git/*"):
        (repository / "source").write_text(moved((repository / "source").read_text()))
        (repository / "refs").mkdir()  # A checkout keeps no empty folder.


def _move_tasks(world):
    """Their files are named by a hash of the project's path."""
    for folder, rest in (("tasks", ""), ("patches", f" {PATCH_TASK}")):
        then, now = (
            world.state / folder / f"{hashlib.sha256(f'{project}{rest}'.encode()).hexdigest()}.json"
            for project in (f"{ROOT_THEN}/home/app", world.project)
        )
        then.rename(now)


def _move_viewers(world, since):
    with closing(sqlite3.connect(world.path("~/ledger/ledger.db"))) as database, database:
        later = "strftime('%Y-%m-%dT%H:%M:%fZ', expires, ?)"
        database.execute(f"UPDATE viewers SET expires = {later}", (f"{since:.0f} seconds",))


def point(world, name, url, folder=V1):
    """Adds one of the files that call out, with a server of this test in it."""
    text = (folder / "dot-wardkeep/keys" / name).read_text()
    return world.write(f"~/.wardkeep/keys/{name}", re.sub(r"http://127\.0\.0\.1:\d+", url, text))
