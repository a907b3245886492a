"""Closing any descriptor of a file drops all of a process's locks on it, so the daemon must leave its own alone."""

import contextlib
import os
import sqlite3

import pytest


def open_and_close(database):
    """If the daemon holds no lock, this takes itself for the last user, and deletes the write-ahead log."""
    with contextlib.closing(sqlite3.connect(database)) as other:
        other.execute("SELECT count(*) FROM sqlite_master").fetchall()


@pytest.mark.parametrize("name", ["record.db", "state.db"])
@pytest.mark.parametrize(
    "command",
    [
        "cp ~/.wardkeep/{name} /tmp/backup.db",
        "sh linked",
        "tar xf linked",
        "rm hard-linked",
        "cat ~/.wardkeep/{name}-shm ~/.wardkeep/{name} > copy",
    ],
)
def test_nothing_is_lost_after_a_call_that_names_the_daemons_database(world, name, command):
    world.git("init")
    world.submit("Read", file_path="a")
    database = world.state / name
    world.path("linked").symlink_to(database)
    world.path("hard-linked").hardlink_to(database)
    world.policy("approval: {timeout: 0s}")
    daemon = world.daemon_pid()
    world.submit("Bash", command=command.format(name=name))
    open_and_close(database)
    assert database.with_name(f"{name}-wal").exists()
    world.submit("Read", file_path="b")
    assert (len(world.log()), world.daemon_pid()) == (3, daemon)


@pytest.mark.parametrize("name", ["record.db-wal", "state.db-wal", "state.db"])
def test_no_call_is_released_once_a_file_of_the_stores_is_gone(world, proxy, name):
    assert not proxy.call("get_x").refused
    daemon = world.daemon_pid()
    os.unlink(world.state / name)
    assert proxy.call("get_x").refused or world.daemon_pid() != daemon
