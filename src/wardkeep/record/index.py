"""A cache beside the record that makes searches quick, filled in the background so that appends pay nothing.

For a search it only proposes candidates: the reader checks each against the record, and scans what is not indexed yet.
It also keeps the sums that `tally` adds up.

SQLite reads many kinds of damage without an error, and a search would then miss calls. So the file ends in a checksum
of all that comes before, which every reader checks. It is never changed in place: a longer copy replaces it.
"""

import contextlib
import os
import shutil
import sqlite3
import zlib
from typing import NamedTuple

from wardkeep.database import database_errors, database_uri
from wardkeep.errors import DamagedError
from wardkeep.home import Home
from wardkeep.record import marks

FORMAT_VERSION = 3
STEP = 20 * marks.BLOCK
"""Events indexed at a time. Fewer than this are quick to scan."""
_MAX_TRIGRAMS = 40
_CHECKSUM_BYTES = 4
_CRC_OF_SOUND_FILE = 0x2144DF1C
"""The CRC-32 of any bytes that are followed by their own CRC-32, low byte first."""
_READ_BYTES = 256 * 1024

TOOL = "lower(json_extract(e.body, '$.tool'))"
TEXT = "lower(json_extract(e.body, '$.tool') || ' ' || json_extract(e.body, '$.arguments') || ' '\
 || json_extract(e.body, '$.rule') || ' ' || ifnull(json_extract(e.body, '$.reason'), ''))"
_BIT = "(CASE {} WHEN 'allow' THEN 1 WHEN 'ask' THEN 2 WHEN 'deny' THEN 4 WHEN 'flag' THEN 8 ELSE 0 END)"
VERDICT_BIT = _BIT.format(":verdict")
# A call that was asked about ends as allowed or denied, and is found under both.
VERDICTS = f"""({_BIT.format("json_extract(e.body, '$.decision')")}
    | 2 * (json_extract(e.body, '$.question') IS NOT NULL) | 8 * (json_extract(e.body, '$.flags') IS NOT NULL))"""

_CALL_EVENTS = "FROM events e WHERE e.seq >= :start AND e.seq < :stop AND e.kind IN ('question', 'intent')"
_SCHEMA = f"""
CREATE TABLE reach (seq INTEGER PRIMARY KEY, signature BLOB);
CREATE TABLE calls (seq INTEGER PRIMARY KEY, tool TEXT, verdicts INTEGER, project TEXT);
CREATE VIRTUAL TABLE words USING fts5(text, content='', detail=none, columnsize=0, tokenize='trigram case_sensitive 1');
CREATE TABLE tallies ({marks.TABLES["tallies"]});
CREATE INDEX tallies_by_block ON tallies (block);
CREATE TABLE changes ({marks.TABLES["changes"]});
CREATE INDEX changes_by_block ON changes (block);
PRAGMA user_version = {FORMAT_VERSION}
"""
_FILL = (
    f"INSERT INTO calls SELECT e.seq, {TOOL}, {VERDICTS}, {marks.PROJECT} {_CALL_EVENTS}",
    f"INSERT INTO words (rowid, text) SELECT e.seq, {TEXT} {_CALL_EVENTS}",
    "DELETE FROM reach",
    "INSERT INTO reach SELECT seq, signature FROM events WHERE seq = :stop - 1",
)
# Empty if the index was made from another record.
_REACH = "SELECT seq FROM reach JOIN events USING (seq, signature)"
# Older events may have been packed, and those are not searched.
_BEFORE_FIRST = f"SELECT ifnull(min(seq) - 1, 0) / {marks.BLOCK} * {marks.BLOCK} FROM events"


class Way(NamedTuple):
    """Pieces of a query that reaches the events `e` in the order of `seq`."""

    source: str
    seq: str
    conditions: str = ""


SCAN = Way("events e", "e.seq")
_WORDS_MATCH = " AND words MATCH :trigrams AND c.seq = words.rowid"


def way_for(tool: str, verdict: str, text: str, project: str) -> Way:
    conditions = ""
    if project:
        conditions += " AND c.project = :project"
    if tool:
        conditions += " AND c.tool GLOB lower(:tool)"
    if verdict:
        conditions += f" AND c.verdicts & {VERDICT_BIT}"
    calls = "search.calls c CROSS JOIN events e ON e.seq = c.seq"
    if trigrams(text):
        return Way(f"search.words CROSS JOIN {calls}", "words.rowid", f"{_WORDS_MATCH}{conditions}")
    return Way(calls, "c.seq", conditions) if conditions else SCAN


def trigrams(text: str) -> str:
    """A full-text query that every call with this text in it satisfies."""
    lowered = text.encode(errors="replace").lower().decode()  # ASCII only, as in SQLite.
    found = dict.fromkeys(lowered[start : start + 3].replace('"', '""') for start in range(len(lowered) - 2))
    return " ".join([f'"{trigram}"' for trigram in found if "\0" not in trigram][:_MAX_TRIGRAMS])


def attach(record: sqlite3.Connection, home: Home) -> int:
    """Makes the index `search` in a reader's connection, and returns the last event that it covers.

    A damaged index is discarded, so that the daemon makes it anew. Until then, searches are only slower.
    """
    path = path_of(home)
    with contextlib.suppress(OSError, sqlite3.Error):
        if _crc_of(path) != _CRC_OF_SOUND_FILE:
            discard(home)
        elif os.path.exists(home.record):
            record.execute("ATTACH ? AS search", (f"{database_uri(path, 'ro')}&immutable=1",))
            version = record.execute("PRAGMA search.user_version").fetchone()[0]
            if version == FORMAT_VERSION and (reach := record.execute(_REACH).fetchone()):
                return int(reach[0])
    with contextlib.suppress(sqlite3.Error):
        record.execute("DETACH search")
    record.execute("ATTACH ':memory:' AS search")
    for table, columns in marks.TABLES.items():
        record.execute(f"CREATE TABLE search.{table} ({columns})")
    return 0


def extend(home: Home) -> int:
    """Indexes more events, if at least `STEP` are waiting, and returns the last event covered."""
    with database_errors(home.record), contextlib.closing(sqlite3.connect(_record_uri(home), uri=True)) as record:
        covered = attach(record, home)
        reach = covered or int(record.execute(_BEFORE_FIRST).fetchone()[0])
        steps = _next_steps(record, reach)
    if not steps:
        return reach
    try:
        with database_errors(path_of(home)):
            _write_draft(home, steps, is_first=not covered)
        os.replace(_draft_of(home), path_of(home))
    except OSError as error:
        raise home.unusable(error) from error
    return steps[-1][-1]


def discard(home: Home) -> None:
    path = path_of(home)
    for name in (path, _draft_of(home), f"{path}-wal", f"{path}-shm"):  # The first release's index had a log.
        with contextlib.suppress(OSError):
            os.unlink(name)


def _next_steps(record: sqlite3.Connection, reach: int) -> list[range]:
    """Up to a tenth more events than it covers, so that a long index is not copied for each step of a rebuild."""
    steps = []
    furthest = reach + STEP + reach // 10
    for last in range(reach + STEP, furthest + 1, STEP):
        if not record.execute("SELECT 1 FROM events WHERE seq = ?", (last,)).fetchone():
            break
        steps.append(range(last - STEP + 1, last + 1))
    return steps


def _write_draft(home: Home, steps: list[range], *, is_first: bool) -> None:
    draft = _draft_of(home)
    if is_first:
        discard(home)
    else:
        _copy_without_checksum(path_of(home), draft)
    with contextlib.closing(sqlite3.connect(database_uri(draft, "rwc"), uri=True, isolation_level=None)) as database:
        # A draft that is left unfinished has no checksum, and so is never used.
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        if is_first:
            database.executescript(_SCHEMA)
        database.execute("ATTACH ? AS record", (_record_uri(home),))
        for events in steps:
            database.execute("BEGIN")
            _sum_up(database, events)
            for statement in _FILL:
                database.execute(statement, marks.bounds(events))
            database.execute("COMMIT")
    checksum = _crc_of(draft).to_bytes(_CHECKSUM_BYTES, "little")
    with open(draft, "ab") as file:
        file.write(checksum)


def _copy_without_checksum(path: str, draft: str) -> None:
    shutil.copyfile(path, draft)
    if _crc_of(draft) != _CRC_OF_SOUND_FILE:  # A new checksum would vouch for the damage.
        raise DamagedError(f"{path} was damaged while it was copied; it is a cache, and will be made anew")
    os.truncate(draft, os.path.getsize(draft) - _CHECKSUM_BYTES)


def _crc_of(path: str) -> int:
    crc = 0
    with open(path, "rb") as file:
        while piece := file.read(_READ_BYTES):
            crc = zlib.crc32(piece, crc)
    return crc


def _sum_up(database: sqlite3.Connection, events: range) -> None:
    outdated = database.execute(marks.OUTDATED_BLOCKS, marks.bounds(events)).fetchall()
    stretches = [*(marks.events_of(block) for (block,) in outdated), events]
    for table, rows in marks.ROWS.items():
        database.executemany(f"DELETE FROM {table} WHERE block = ?", outdated)
        database.executemany(f"INSERT INTO {table} {rows}", map(marks.bounds, stretches))


def _record_uri(home: Home) -> str:
    return database_uri(home.record, "ro")


def _draft_of(home: Home) -> str:
    return f"{path_of(home)}.new"


def path_of(home: Home) -> str:
    return home.file("search.db")
