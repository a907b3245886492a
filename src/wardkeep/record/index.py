"""A cache beside the record that makes searches quick, filled in the background so that appends pay nothing.

For a search it only proposes candidates: the reader checks each against the record, and scans what is not indexed yet.
It also keeps the sums that `tally` adds up.
"""

import contextlib
import os
import sqlite3
from typing import NamedTuple

from wardkeep.database import database_errors, database_uri, open_database
from wardkeep.home import Home
from wardkeep.record import marks

FORMAT_VERSION = 2
STEP = 20 * marks.BLOCK
"""Events indexed at a time. Fewer than this are quick to scan."""
_MAX_TRIGRAMS = 40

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
CREATE INDEX changes_by_block ON changes (block)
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
    """Makes the index `search` in a reader's connection, and returns the last event that it covers."""
    with contextlib.suppress(sqlite3.Error):  # Absent or damaged, it is only slower.
        if os.path.exists(home.record) and os.path.exists(path_of(home)):
            record.execute("ATTACH ? AS search", (database_uri(path_of(home), "ro"),))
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
    """Indexes the next `STEP` events, if there are so many, and returns the last event covered."""
    path = path_of(home)
    with database_errors(path), contextlib.closing(_open(home)) as database:
        if _is_useless(database):
            database.close()
            discard(home)
            return 0
        reach = int((database.execute(_REACH).fetchone() or database.execute(_BEFORE_FIRST).fetchone())[0])
        if not database.execute("SELECT 1 FROM events WHERE seq = ?", (reach + STEP,)).fetchone():
            return reach
        events = range(reach + 1, reach + STEP + 1)
        database.execute("BEGIN")
        _sum_up(database, events)
        for statement in _FILL:
            database.execute(statement, marks.bounds(events))
        database.execute("COMMIT")
        return reach + STEP


def discard(home: Home) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(OSError):
            os.unlink(path_of(home) + suffix)


def _is_useless(database: sqlite3.Connection) -> bool:
    """Whether an earlier release made it, or it was made from another record."""
    if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
        return True
    return bool(database.execute("SELECT 1 FROM reach").fetchone()) and not database.execute(_REACH).fetchone()


def _sum_up(database: sqlite3.Connection, events: range) -> None:
    outdated = database.execute(marks.OUTDATED_BLOCKS, marks.bounds(events)).fetchall()
    stretches = [*(marks.events_of(block) for (block,) in outdated), events]
    for table, rows in marks.ROWS.items():
        database.executemany(f"DELETE FROM {table} WHERE block = ?", outdated)
        database.executemany(f"INSERT INTO {table} {rows}", map(marks.bounds, stretches))


def _open(home: Home) -> sqlite3.Connection:
    open_database(path_of(home), _SCHEMA, FORMAT_VERSION).close()
    database = sqlite3.connect(database_uri(path_of(home), "rwc"), uri=True, isolation_level=None)
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("ATTACH ? AS record", (database_uri(home.record, "ro"),))
    return database


def path_of(home: Home) -> str:
    return home.file("search.db")
