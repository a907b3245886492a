"""Old events whose bodies are erased, compressed a block at a time.

A header and its signature take most of an event's room, and the chain needs them from its first event on. Packed, they
take a fraction of it, and every anchor, receipt and bundle is as good as before. Searches do not reach into packs.
"""

import sqlite3
import zlib
from collections.abc import Iterator

import msgspec

from wardkeep.errors import DamagedError
from wardkeep.record.events import Event

PACKED_VERSION = 2
"""Of a file that holds packs. An earlier Wardkeep would take their events for missing."""
EVENTS_IN_A_PACK = 500
_MAX_PACK_BYTES = 16 * 2**20

_TABLE = "CREATE TABLE IF NOT EXISTS packs (last INTEGER PRIMARY KEY, events BLOB NOT NULL)"
_OLDEST = """SELECT seq, CAST(header AS BLOB), CAST(signature AS BLOB), body IS NULL FROM events
    WHERE seq < (SELECT max(seq) FROM events) ORDER BY seq LIMIT ?"""

_Packed = tuple[int, bytes, bytes]
"""An event's number, header and signature."""


def pack_oldest(database: sqlite3.Connection) -> bool:
    """Makes one pack, if enough of the oldest events have no body. The newest event always stays, to chain from."""
    rows = database.execute(_OLDEST, (EVENTS_IN_A_PACK,)).fetchall()
    if len(rows) < EVENTS_IN_A_PACK or not all(is_erased for *_, is_erased in rows):
        return False
    events: list[_Packed] = [(seq, header or b"", signature or b"") for seq, header, signature, _ in rows]
    last = events[-1][0]
    with database:
        database.execute("BEGIN IMMEDIATE")
        database.execute(_TABLE)
        database.execute(f"PRAGMA user_version = {PACKED_VERSION}")
        database.execute("INSERT INTO packs VALUES (?, ?)", (last, zlib.compress(msgspec.msgpack.encode(events))))
        database.execute("DELETE FROM events WHERE seq <= ?", (last,))
    return True


class Packs:
    """Reads them. The last one that was opened is kept, since feeds ask for one event after another."""

    def __init__(self, database: sqlite3.Connection, path: str) -> None:
        self._database = database
        self._path = path
        self._opened: tuple[int, list[_Packed]] = (0, [])

    def events(self, after: int) -> Iterator[tuple[int, Event]]:
        """Each with its number."""
        if not self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'packs'").fetchone():
            return
        query = "SELECT last, CAST(events AS BLOB) FROM packs WHERE last > ? ORDER BY last"
        for last, content in self._database.execute(query, (after,)):
            if self._opened[0] != last:
                self._opened = last, self._unpacked(content)
            for seq, header, signature in self._opened[1]:
                if seq > after:
                    yield seq, Event(header, signature, None, None)

    def _unpacked(self, content: bytes) -> list[_Packed]:
        try:
            return msgspec.msgpack.decode(zlib.decompressobj().decompress(content, _MAX_PACK_BYTES), type=list[_Packed])
        except (zlib.error, msgspec.DecodeError, TypeError) as error:
            raise DamagedError(f"{self._path}: a pack of old events is damaged; restore it from a backup") from error
