"""SQLite databases, open and closed."""

import contextlib
import sqlite3

from tests.support.workbench import tree

SEED = "create table t (a); insert into t values (7), (8);"


def opened(world, script="", name="app.db"):
    database = sqlite3.connect(world.path(name), isolation_level=None)
    database.executescript(script)
    return contextlib.closing(database)


def rows(database):
    return database.execute("select a from t").fetchall()


def test_closed_database_comes_back_byte_for_byte(world, bench):
    for name, mode in (("plain.db", "delete"), ("logged.db", "wal")):
        with opened(world, f"pragma journal_mode = {mode}; {SEED}", name):
            pass
    before = tree(world.project)
    with bench.call():
        for name in ("plain.db", "logged.db"):
            with opened(world, "drop table t; create table other (b); vacuum", name):
                pass
    assert (bench.rewind().failed, tree(world.project)) == ({}, before)


def test_rows_in_the_log_come_back_under_an_open_connection(world, bench):
    with opened(world, f"pragma journal_mode = wal; {SEED}") as database:
        with bench.call():
            database.execute("delete from t")
        assert bench.words() == {"app.db": "modified"}
        assert not bench.rewind().failed
        assert rows(database) == [(7,), (8,)]


def test_idle_connection_with_no_log_sees_the_rows_too(world, bench):
    with opened(world, SEED) as database:
        with bench.call():
            database.execute("delete from t")
        assert rows(database) == []
        assert not bench.rewind().failed
        assert rows(database) == [(7,), (8,)]


def test_database_that_was_deleted_and_made_anew_by_a_running_app_gets_its_rows(world, bench):
    with opened(world, f"pragma journal_mode = wal; {SEED}"), bench.call("rm d app.db app.db-wal app.db-shm"):
        for ending in ("", "-wal", "-shm"):
            world.path(f"app.db{ending}").unlink()
    with opened(world, "pragma journal_mode = wal; create table t (a)") as restarted:
        assert not bench.undo().failed
        assert rows(restarted) == [(7,), (8,)]


def test_log_that_a_crash_left_is_not_folded_into_the_project(world, bench):
    with opened(world, f"pragma journal_mode = wal; {SEED}", "~/crashed.db"):
        for ending in ("", "-wal"):
            world.path(f"app.db{ending}").write_bytes(world.path(f"~/crashed.db{ending}").read_bytes())
    before = tree(world.project)
    with bench.call():
        assert tree(world.project) == before
        world.path("app.db").unlink()
    assert not bench.rewind().failed
    with opened(world) as database:
        assert rows(database) == [(7,), (8,)]
