"""The ledger's tables. A new database is made as the first release made it, and then migrated like any other."""

import msgspec

from wardkeep.documents.versions import too_new
from wardkeep.errors import InputError
from wardkeep.ledger.server import counts
from wardkeep.ledger.server.database import Transaction
from wardkeep.ledger.statements import TeamPolicy
from wardkeep.record.events import Header, seconds_of, timestamp

FORMAT_VERSION = 3
NO_LEDGER = "no ledger is there; give the --database that `wardkeep ledger serve` runs on"

_LEDGER = "CREATE TABLE IF NOT EXISTS ledger (version INTEGER NOT NULL, key TEXT NOT NULL, size BIGINT NOT NULL)"
_VERSION_1 = """
CREATE TABLE nodes (id BIGINT PRIMARY KEY, hash BYTEA NOT NULL);
CREATE TABLE entries (
    leaf BIGINT PRIMARY KEY, device TEXT NOT NULL, seq BIGINT NOT NULL, head TEXT NOT NULL, time TEXT NOT NULL,
    nonce TEXT NOT NULL, header TEXT NOT NULL, signature BYTEA NOT NULL, UNIQUE (device, seq), UNIQUE (device, nonce));
CREATE TABLE devices (id TEXT PRIMARY KEY, label TEXT NOT NULL, request_key TEXT NOT NULL, standing TEXT NOT NULL);
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, label TEXT NOT NULL, device TEXT NOT NULL, expires TEXT NOT NULL, used_by TEXT NOT NULL);
CREATE TABLE requests (device TEXT, nonce TEXT, time TEXT NOT NULL, PRIMARY KEY (device, nonce));
CREATE TABLE incidents (device TEXT, kind TEXT, detail TEXT, time TEXT NOT NULL, PRIMARY KEY (device, kind, detail));
CREATE TABLE policies (serial BIGINT PRIMARY KEY, statement BYTEA NOT NULL)
"""
_VERSION_2 = """
ALTER TABLE devices ADD COLUMN last_contact TEXT NOT NULL DEFAULT '';
ALTER TABLE devices ADD COLUMN expected_by TEXT NOT NULL DEFAULT '';
ALTER TABLE devices ADD COLUMN state TEXT NOT NULL DEFAULT '';
ALTER TABLE tokens ADD COLUMN replaces INTEGER NOT NULL DEFAULT 0;
ALTER TABLE policies ADD COLUMN published TEXT NOT NULL DEFAULT '';
ALTER TABLE policies ADD COLUMN text TEXT NOT NULL DEFAULT '';
CREATE TABLE trials (
    serial BIGINT PRIMARY KEY, statement BYTEA NOT NULL, published TEXT NOT NULL, text TEXT NOT NULL,
    ended TEXT NOT NULL);
CREATE TABLE history (device TEXT NOT NULL, time TEXT NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
CREATE INDEX history_of_device ON history (device, time);
CREATE TABLE stopped_calls (
    device TEXT, call TEXT, trial BIGINT, decision TEXT, rule TEXT NOT NULL, time TEXT NOT NULL,
    PRIMARY KEY (device, call, trial, decision));
CREATE INDEX stopped_calls_by_time ON stopped_calls (time);
CREATE TABLE totals (
    device TEXT, trial BIGINT, decision TEXT, rule TEXT, calls BIGINT NOT NULL,
    PRIMARY KEY (device, trial, decision, rule));
CREATE TABLE viewers (name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, issued TEXT NOT NULL, expires TEXT NOT NULL)
"""
_VERSION_3 = """
CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL, expires TEXT NOT NULL)
"""
_LEAVES_AT_ONCE = 10_000
_DEFAULT_LEASE_SECONDS = 120


def prepare(sql: Transaction, key: str, *, create: bool) -> None:
    """Make or migrate the tables, in a transaction that is alone. A failure takes all of it back."""
    sql.run(_LEDGER)
    if not sql.row("SELECT 1 FROM ledger"):
        if not create:
            raise InputError(f"--database: {NO_LEDGER}")
        _run_all(sql, _VERSION_1)
        sql.insert("ledger", [(1, key, 0)])
    version, owner, size = sql.row("SELECT version, key, size FROM ledger")
    if version > FORMAT_VERSION:
        raise InputError(f"the database's {too_new(version)}")
    if owner != key:
        raise InputError(f"the database belongs to the ledger {owner}; give that key's file with --key")
    if version < 2:
        _run_all(sql, _VERSION_2)
        _fill_in_contacts(sql)
        _fill_in_policies(sql)
        _fill_in_counts(sql, size)
    if version < 3:
        _run_all(sql, _VERSION_3)
        sql.run("UPDATE ledger SET version = 3")


def _run_all(sql: Transaction, statements: str) -> None:
    for statement in statements.split(";"):
        sql.run(statement)


def _fill_in_contacts(sql: Transaction) -> None:
    """Version 1 kept each device's latest requests, against replays. It did not keep the length of a lease."""
    for device, last in sql.rows("SELECT device, max(time) FROM requests GROUP BY device"):
        expected_by = timestamp(seconds_of(last) + _DEFAULT_LEASE_SECONDS)
        sql.run("UPDATE devices SET last_contact = ?, expected_by = ? WHERE id = ?", last, expected_by, device)


def _fill_in_policies(sql: Transaction) -> None:
    for (serial,) in sql.rows("SELECT serial FROM policies"):
        statement = sql.value("SELECT statement FROM policies WHERE serial = ?", serial)
        text = msgspec.json.decode(statement, type=TeamPolicy).text
        sql.run("UPDATE policies SET text = ? WHERE serial = ?", text, serial)


def _fill_in_counts(sql: Transaction, size: int) -> None:
    query = "SELECT header, time FROM entries WHERE leaf >= ? AND leaf < ? AND (header LIKE ? OR header LIKE ?)"
    for start in range(0, size, _LEAVES_AT_ONCE):
        rows = sql.rows(query, start, start + _LEAVES_AT_ONCE, '%"refused"%', '%"question"%')
        for header, arrived in rows:
            counts.add(sql, [msgspec.json.decode(header, type=Header)], [], arrived)
