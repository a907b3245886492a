"""One small interface over SQLite and PostgreSQL. Queries are written once, with `?` for values."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from wardkeep.database import database_errors
from wardkeep.documents.versions import too_new
from wardkeep.errors import InputError, UnavailableError, WardkeepError, missing_extra

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS ledger (version INTEGER NOT NULL, key TEXT NOT NULL, size BIGINT NOT NULL);
CREATE TABLE IF NOT EXISTS nodes (id BIGINT PRIMARY KEY, hash BYTEA NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    leaf BIGINT PRIMARY KEY, device TEXT NOT NULL, seq BIGINT NOT NULL, head TEXT NOT NULL, time TEXT NOT NULL,
    nonce TEXT NOT NULL, header TEXT NOT NULL, signature BYTEA NOT NULL, UNIQUE (device, seq), UNIQUE (device, nonce));
CREATE TABLE IF NOT EXISTS devices (
    id TEXT PRIMARY KEY, label TEXT NOT NULL, request_key TEXT NOT NULL, standing TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tokens (
    hash TEXT PRIMARY KEY, label TEXT NOT NULL, device TEXT NOT NULL, expires TEXT NOT NULL, used_by TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS requests (device TEXT, nonce TEXT, time TEXT NOT NULL, PRIMARY KEY (device, nonce));
CREATE TABLE IF NOT EXISTS incidents (
    device TEXT, kind TEXT, detail TEXT, time TEXT NOT NULL, PRIMARY KEY (device, kind, detail));
CREATE TABLE IF NOT EXISTS policies (serial BIGINT PRIMARY KEY, statement BYTEA NOT NULL)
"""
_LOCK = int.from_bytes(b"wardkeep") >> 1
_CONNECTIONS = 8
_NO_LEDGER = "no ledger is there; give the --database that `wardkeep ledger serve` runs on"


class Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def run(self, query: str, *values: object) -> Any:
        return self._connection.execute(query, values)

    def row(self, query: str, *values: object) -> Any:
        return self.run(query, *values).fetchone()

    def among(self, query: str, *values: object, choices: Sequence[object]) -> list[Any]:
        """The rows of a query that ends with a column, where that column is one of `choices`."""
        marks = ", ".join("?" * len(choices))
        return list(self.run(f"{query} IN ({marks})", *values, *choices)) if choices else []

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        self._connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


class _PostgresTransaction(Transaction):
    def run(self, query: str, *values: object) -> Any:
        return super().run(query.replace("?", "%s"), *values)

    def among(self, query: str, *values: object, choices: Sequence[object]) -> list[Any]:
        return list(self.run(f"{query} = ANY(?)", *values, list(choices))) if choices else []

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


class _Sqlite:
    def __init__(self, path: str) -> None:
        self._path = path
        self._turn = threading.Lock()
        with database_errors(path):
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            # A receipt must outlast a power cut, or devices would find that history was rewritten.
            self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    @contextlib.contextmanager
    def transaction(self, *, alone: bool = False) -> Iterator[Transaction]:
        with self._turn, database_errors(self._path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield Transaction(self._connection)

    def close(self) -> None:
        self._connection.close()


class _Postgres:
    def __init__(self, url: str) -> None:
        try:
            import psycopg
            from psycopg_pool import ConnectionPool
        except ImportError as error:
            raise missing_extra("ledger") from error
        self._failures = psycopg.Error
        # A replica that is cut off in the middle of an append must not hold the lock for the others.
        settings = "SET idle_in_transaction_session_timeout = '15s'; SET synchronous_commit = on; COMMIT"
        try:
            psycopg.connect(url, connect_timeout=10).close()  # The pool would hide the cause.
        except psycopg.ProgrammingError:
            # Its message quotes the address, password and all.
            raise InputError("--database is malformed; write it like postgresql://user@host/name") from None
        except psycopg.Error as error:
            raise UnavailableError(f"cannot use PostgreSQL ({str(error).splitlines()[0]}); check --database") from error
        self._pool = ConnectionPool(
            url,
            kwargs={"connect_timeout": 10},
            min_size=1,
            max_size=_CONNECTIONS,
            timeout=10,
            open=True,
            configure=lambda connection: connection.execute(settings).close(),
            check=ConnectionPool.check_connection,
        )

    @contextlib.contextmanager
    def transaction(self, *, alone: bool = False) -> Iterator[Transaction]:
        try:
            with self._pool.connection() as connection:
                if alone:
                    connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
                yield _PostgresTransaction(connection)
        except self._failures as error:
            raise UnavailableError(f"PostgreSQL failed ({type(error).__name__}); check that it is up") from error

    def close(self) -> None:
        self._pool.close()


Database = _Sqlite | _Postgres
"""`transaction(alone=True)` waits for every other such transaction, on any replica."""


def connect(address: str, key: str, *, create: bool) -> Database:
    """`address` is a PostgreSQL URL or a SQLite file. A new database is bound to the ledger's key.

    An administrator's command creates none: it would succeed there, and no device would ever hear of it.
    """
    if "://" in address and not address.startswith(("postgres://", "postgresql://")):
        raise InputError("--database takes a file's path, or a URL like postgresql://user@host/name")
    if not (create or "://" in address or os.path.exists(os.path.expanduser(address))):
        raise InputError(f"{address}: {_NO_LEDGER}")
    database = _Postgres(address) if "://" in address else _Sqlite(os.path.expanduser(address))
    try:
        with database.transaction(alone=True) as sql:
            _claim(sql, key, create=create)
    except WardkeepError:
        database.close()
        raise
    return database


def _claim(sql: Transaction, key: str, *, create: bool) -> None:
    """A refusal takes back the tables that were made on the way."""
    for statement in _SCHEMA.split(";"):
        sql.run(statement)
    if not (found := sql.row("SELECT version, key FROM ledger")):
        if not create:
            raise InputError(f"--database: {_NO_LEDGER}")
        sql.insert("ledger", [(FORMAT_VERSION, key, 0)])
    elif found[0] != FORMAT_VERSION:
        raise InputError(f"the database's {too_new(found[0])}")
    elif found[1] != key:
        raise InputError(f"the database belongs to the ledger {found[1]}; give that key's file with --key")
