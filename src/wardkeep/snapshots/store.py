"""The one database behind the present, the journal and the contents. Any thread may use it."""

import contextlib
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wardkeep.database import OpenDatabaseFiles, database_errors, open_database
from wardkeep.home import Home

FORMAT_VERSION = 1

# Paths are bytes, as on the disk. Versions and calls are JSON.
_SCHEMA = """
CREATE TABLE workspaces (root BLOB PRIMARY KEY, used_at REAL, has_baseline INTEGER, problems TEXT);
CREATE TABLE present (folder BLOB, name BLOB, version TEXT, PRIMARY KEY (folder, name)) WITHOUT ROWID;
CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, path BLOB, before TEXT, after TEXT, call TEXT, undone_by TEXT
);
CREATE INDEX changes_by_call ON changes (call) WHERE call != '';
CREATE TABLE calls (id TEXT UNIQUE, session TEXT, ended INTEGER, call TEXT);
CREATE INDEX calls_by_session ON calls (session);
CREATE INDEX open_calls ON calls (ended) WHERE ended IS NULL;
CREATE TABLE contents (digest TEXT UNIQUE, size INTEGER, bytes BLOB)
"""
_MAX_LOG_PAGES = 256


def folder_in(home: Home) -> str:
    return home.file("undo")


def path_in(home: Home) -> str:
    return home.file("undo", "history.db")


def raw(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def named(path: bytes) -> str:
    return path.decode(errors="surrogateescape")


def under(folder: str) -> tuple[bytes, bytes]:
    """The bounds of all paths below a folder. "0" is the character after "/"."""
    return raw(f"{folder}/"), raw(f"{folder}0")


class SnapshotStore:
    """Raises UnavailableError if the database cannot be used."""

    def __init__(self, home: Home, *, write: bool = True) -> None:
        self.folder = folder_in(home)
        self._path = path_in(home)
        self._lock = threading.RLock()
        if write:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
        self._database = open_database(self._path, _SCHEMA, FORMAT_VERSION, write=write, shrinks=True)
        self._files = OpenDatabaseFiles(self._path, self._database) if write else None
        self.rows(f"PRAGMA wal_autocheckpoint = {_MAX_LOG_PAGES}")
        self.rows(f"PRAGMA journal_size_limit = {_MAX_LOG_PAGES * 4096}")

    @property
    def in_place(self) -> bool:
        with self._lock:  # Not in the middle of `shrink`.
            return not self._files or self._files.are_in_place()

    def rows(self, statement: str, *parameters: object) -> list[Any]:
        with self._lock, database_errors(self._path):
            return self._database.execute(statement, parameters).fetchall()

    def value(self, statement: str, *parameters: object) -> Any:
        rows = self.rows(statement, *parameters)
        return rows[0][0] if rows else None

    def each_value(self, statement: str) -> Iterator[Any]:
        """For more rows than should be in memory at once. It holds up no other thread."""
        with (
            contextlib.closing(open_database(self._path, _SCHEMA, FORMAT_VERSION, write=False)) as reader,
            database_errors(self._path),
        ):
            for (value,) in reader.execute(statement):
                yield value

    def for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock, database_errors(self._path):
            self._database.executemany(statement, rows)

    @contextlib.contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Other threads wait for it, so keep it short. With `durable` it survives a power cut."""
        with self._lock, database_errors(self._path):
            self._database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            try:
                with self._database:
                    self._database.execute("BEGIN IMMEDIATE")
                    yield
            finally:
                self._database.execute("PRAGMA synchronous = NORMAL")

    def size(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def shrink(self) -> None:
        with self._lock, database_errors(self._path):
            self._database.executescript("PRAGMA incremental_vacuum")
            if self._files:
                self._files.expect_shrinking()
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._lock:
            if self._files:
                self._files.close_writer()
            else:
                self._database.close()
