"""A backup takes the place of a database that is open for writing."""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from wardkeep.database import OpenDatabaseFiles, open_database
from wardkeep.home import Home
from wardkeep.record.reader import every_event
from wardkeep.record.verify import verify
from wardkeep.record.writer import RecordWriter

# In a process of its own, as a dashboard or `log | less` is.
READER = """
import sqlite3, sys
database = sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True)
rows = database.execute("SELECT * FROM events")
rows.fetchone() if sys.argv[2] == "in mid-read" else rows.fetchall()
print(flush=True)
sys.stdin.read()
"""


@contextlib.contextmanager
def reading(path, reader):
    if reader == "none":
        yield
        return
    command = [sys.executable, "-IS", "-c", READER, path, reader]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield


def add(chain, events):
    for number in range(events):
        chain.note("noted", number=number)


def writer_with(folder, events):
    """Its main file has so many events."""
    (home := Home(folder)).create()
    chain = RecordWriter(home)
    add(chain, events)
    chain.flush_log()
    return home, chain


@pytest.mark.parametrize("reader", ["none", "at rest", "in mid-read"])
@pytest.mark.parametrize(("restore", "later"), [(os.replace, 60), (os.replace, 0), (shutil.copyfile, 60)])
def test_restored_record_is_not_damaged_by_the_log_of_the_one_before(tmp_path, restore, later, reader):
    home, chain = writer_with(tmp_path / "state", 10)
    shutil.copytree(home.path, tmp_path / "backup", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    backup, its_chain = writer_with(tmp_path / "backup", 20)
    its_chain.close()
    add(chain, later)  # With none, the backup is the longer file.
    chain.flush_log()
    add(chain, 5)
    with reading(home.record, reader):
        add(chain, 5)
        restore(backup.record, home.record)
        chain.close()
        with contextlib.closing(RecordWriter(home)) as successor:
            add(successor, 1)
        assert verify(every_event(home), its_chain.anchor).events == 31


def test_backup_that_is_copied_back_with_its_log_keeps_the_events_in_that_log(tmp_path):
    home, chain = writer_with(tmp_path / "state", 10)
    add(chain, 5)
    # Not in this process, which would lose its locks.
    subprocess.run(["cp", "-R", home.path, tmp_path / "backup"], check=True)
    add(chain, 60)
    chain.flush_log()
    add(chain, 5)
    subprocess.run(["cp", "-R", f"{tmp_path}/backup/.", home.path], check=True)
    chain.close()
    assert verify(every_event(home)).events == 15


def test_record_that_was_moved_away_gets_its_newest_events(tmp_path):
    home, chain = writer_with(tmp_path / "state", 10)
    add(chain, 5)
    (moved := Home(tmp_path / "moved")).create()
    os.replace(home.record, moved.record)
    chain.close()
    assert verify(every_event(moved)).events == 15


@pytest.mark.parametrize("cut", [1, 4096])
def test_record_that_was_cut_short_is_not_taken_for_a_backup(tmp_path, cut):
    home, chain = writer_with(tmp_path / "state", 30)
    chain.note("noted", mark="the newest event")
    os.truncate(home.record, os.path.getsize(home.record) - cut)
    chain.close()
    assert b"the newest event" in b"".join(path.read_bytes() for path in (tmp_path / "state").glob("record.db*"))


def test_newest_events_outlast_a_writer_that_closes_beside_a_reader(tmp_path):
    home, chain = writer_with(tmp_path / "state", 10)
    with reading(home.record, "in mid-read"):
        add(chain, 5)
        chain.close()
    assert verify(every_event(home)).events == 15


def test_file_that_shrinks_in_two_steps_stays_in_place(tmp_path):
    path = str(tmp_path / "a.db")
    database = open_database(path, "CREATE TABLE t (bytes)", 1, shrinks=True)
    database.execute("INSERT INTO t VALUES (zeroblob(400000))")
    database.executescript("DELETE FROM t; PRAGMA wal_checkpoint")
    files = OpenDatabaseFiles(path, database)
    for _ in range(2):
        database.executescript("PRAGMA wal_checkpoint; PRAGMA incremental_vacuum(20)")
        files.expect_shrinking()
    assert files.are_in_place()
    database.execute("PRAGMA wal_checkpoint")
    assert files.are_in_place()
    files.close_writer()


def test_shrinking_that_a_crashed_writer_began_is_not_taken_for_a_backup(tmp_path):
    path = str(tmp_path / "a.db")
    crashed = open_database(path, "CREATE TABLE t (text)", 1, shrinks=True)
    crashed.executemany("INSERT INTO t VALUES (?)", [("x" * 4000,)] * 50)
    crashed.executescript("PRAGMA wal_checkpoint(TRUNCATE); DELETE FROM t; PRAGMA incremental_vacuum")
    left = str(tmp_path / "left.db")
    for ending in ("", "-wal"):
        shutil.copy(path + ending, left + ending)
    crashed.close()
    writer = open_database(left, "", 1)
    files = OpenDatabaseFiles(left, writer)
    writer.executescript("PRAGMA wal_checkpoint; INSERT INTO t VALUES ('kept')")
    files.close_writer()
    with contextlib.closing(open_database(left, "", 1, write=False)) as reader:
        assert reader.execute("SELECT text FROM t").fetchall() == [("kept",)]
