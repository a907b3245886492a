"""Appends to the record. Only the daemon does, so the chain has one writer."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator

import msgspec

from wardkeep.database import OpenDatabaseFiles, database_error, database_errors, open_database, sync_log
from wardkeep.errors import UnavailableError
from wardkeep.home import Home
from wardkeep.record.device import Device
from wardkeep.record.events import (
    FORMAT_VERSION,
    GENESIS,
    SIGNING_PREFIX,
    Digest,
    EventKind,
    Header,
    PublicKey,
    canonical,
    digest,
    timestamp,
)
from wardkeep.record.jcs import jcs
from wardkeep.record.packs import PACKED_VERSION, pack_oldest
from wardkeep.record.schema import SCHEMA
from wardkeep.record.verify import Anchor

SALT_BYTES = 16
# Clients choose some names, and a header that is too large for a ledger would hold up all that follow it.
_MAX_NAME = 200
_ERASED_AT_ONCE = 200
_PAGES_FREED_AT_ONCE = 500
_MAX_LOG_PAGES = 1000
"""Reached only when calls leave no gap for `flush_log`. A longer log is slower to write, and stalls a call longer."""

# Cast, so that a damaged header is still bytes to chain from.
_LAST = "SELECT seq, CAST(ifnull(header, '') AS BLOB) FROM events ORDER BY seq DESC LIMIT 1"
_INSERT = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)"


def salted(fingerprint: str, salt: bytes) -> Digest:
    """A hash of a hash, which nobody can guess at without the salt. The salt stays on the device."""
    return digest(salt, bytes.fromhex(fingerprint))


class RecordWriter:
    def __init__(self, home: Home) -> None:
        self._path = home.record
        self._database = open_database(home.record, SCHEMA, FORMAT_VERSION, shrinks=True, newest=PACKED_VERSION)
        self._files = OpenDatabaseFiles(home.record, self._database)
        self._inserting = self._database.cursor()
        with database_errors(home.record):
            # From the start: a page that was reorganised would otherwise keep copies that `erase` cannot reach.
            self._database.execute("PRAGMA secure_delete = ON")
            self._database.execute(f"PRAGMA wal_autocheckpoint = {_MAX_LOG_PAGES}")
            last = self._database.execute(_LAST).fetchone()
        self.seq = 0
        self.head = GENESIS
        self._last: Header | None = None
        if last:
            self.seq, signed = last
            self.head = digest(signed)
            self._last = _readable(signed)
        self._key_file = home.device
        self.device = self._signer()
        self.listeners: list[Callable[[Header], None]] = []
        """Told of each event once it is committed. They must neither block nor raise."""

    def _signer(self) -> Device:
        """The key that the chain calls for next. Only a record with no events may get a new one."""
        if self._last:
            return Device.load(self._key_file, self._last.next_key or self._last.key)
        if self.seq or os.path.exists(self._key_file):
            return Device.load(self._key_file)
        return Device.create(self._key_file)

    @property
    def anchor(self) -> Anchor | None:
        """From memory, so it can still be kept after the record has been deleted."""
        return Anchor(self.seq, self.head, self._last.key) if self._last else None

    @property
    def in_place(self) -> bool:
        return self._files.are_in_place()

    def append(
        self,
        kind: EventKind,
        status: str,
        body: object,
        *,
        call: str = "",
        session: str = "",
        client: str = "",
        private_salt: bytes | None = None,
        durable: bool = False,
        next_key: str = "",
    ) -> Header:
        """Committed on return, which survives a crash of the daemon; `durable` also survives a power cut."""
        if not self.in_place:
            raise UnavailableError(f"{self._path} was moved, deleted or cut short; try again")
        random = os.urandom(2 * SALT_BYTES)
        salt, nonce = random[:SALT_BYTES], random[SALT_BYTES:]
        content = jcs(body) if kind == "control" else canonical(body)
        header = Header(
            version=FORMAT_VERSION,
            kind=kind,
            seq=self.seq + 1,
            time=timestamp(time.time()),
            nonce=nonce.hex(),
            device=self.device.id,
            key=self.device.key,
            client=client[:_MAX_NAME],
            session=session,
            call=call[:_MAX_NAME],
            status=status,
            prev=self.head,
            body=digest(salt, content),
            next_key=PublicKey(next_key),
        )
        signed = canonical(header)
        signature = self.device.sign(SIGNING_PREFIX + signed)
        went_back = self._last is not None and header.time < self._last.time
        self._insert((header.seq, signed.decode(), signature, content.decode(), salt, private_salt, went_back), durable)
        self.seq = header.seq
        self.head = digest(signed)
        self._last = header
        for listener in self.listeners:
            listener(header)
        return header

    def note(self, status: str, **details: object) -> None:
        """Record something that the person did to the guard, or that happened to it."""
        self.append("control", status, details)

    def rotate(self) -> PublicKey:
        """The old key signs a handover to a new one, and is then erased."""
        successor = Device(self.device.id, os.urandom(32))
        self.device.save(self._key_file, successor)
        self.append("handover", "rotated", {}, next_key=successor.key, durable=True)
        self.device = successor
        successor.save(self._key_file)
        # So that the next anchor names the new key, and shows that the device holds it.
        self.note("rotated")
        return successor.key

    def erase(self, events: range) -> Iterator[int]:
        """Overwrites these events' bodies and salts, a few at a time. Yields how many each step erased."""
        statement = """UPDATE events SET body = NULL, salt = NULL, private_salt = NULL
            WHERE seq >= ? AND seq < ? AND body IS NOT NULL"""
        with database_errors(self._path):
            for start in events[::_ERASED_AT_ONCE]:
                yield self._database.execute(statement, (start, min(start + _ERASED_AT_ONCE, events.stop))).rowcount

    def has_bodies(self, events: range) -> bool:
        query = "SELECT 1 FROM events WHERE seq >= ? AND seq < ? AND body IS NOT NULL LIMIT 1"
        with database_errors(self._path):
            return self._database.execute(query, (events.start, events.stop)).fetchone() is not None

    def compact(self) -> Iterator[None]:
        """Packs the erased events, and gives the free pages back to the disk. Calls can go on between its steps."""
        with database_errors(self._path):
            while pack_oldest(self._database):
                yield
            if not self._pragma("auto_vacuum") and self._pragma("freelist_count"):
                # The first release's file can shrink only after it has been rewritten once.
                self._database.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
                self._files.expect_shrinking()
            for _ in range(0, self._pragma("freelist_count"), _PAGES_FREED_AT_ONCE):
                self._database.executescript(f"PRAGMA incremental_vacuum({_PAGES_FREED_AT_ONCE})")
                self._files.expect_shrinking()
                yield

    def flush_log(self) -> None:
        """Moves the write-ahead log into the main file. What is wrong with the file, the next append says.

        On this connection and no other: SQLite before 3.51.3 can corrupt a log that is flushed beside a writer.
        """
        with contextlib.suppress(sqlite3.Error):
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def drop_old_pages(self) -> bool:
        """Erased bodies stay on the disk until this succeeds, which it cannot while someone is in mid-read."""
        with database_errors(self._path):
            is_busy, _, _ = self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy

    def caller_of(self, call: str) -> tuple[str, str]:
        """The session and client of a call that an earlier daemon released."""
        query = "SELECT session, json_extract(header, '$.client') FROM events WHERE call = ? LIMIT 1"
        with database_errors(self._path):
            session, client = self._database.execute(query, (call,)).fetchone() or ("", "")
        return session, client

    def close(self) -> None:
        self._files.close_writer()

    def _pragma(self, name: str) -> int:
        return int(self._database.execute(f"PRAGMA {name}").fetchone()[0])

    def _insert(self, row: tuple[object, ...], durable: bool) -> None:
        try:
            if durable:
                self._database.execute("PRAGMA synchronous = FULL")
            self._inserting.execute(_INSERT, row)
            if durable:
                self._database.execute("PRAGMA synchronous = NORMAL")
        except sqlite3.Error as error:
            raise database_error(self._path, error) from error


def make_durable(home: Home) -> None:
    """Call it before others hear of an event. One that a power cut took back would look like a truncation."""
    sync_log(home.record)


def _readable(header: bytes) -> Header | None:
    try:
        return msgspec.json.decode(header, type=Header)
    except ValueError:
        return None  # Damage, which `verify` names. Recording goes on.
