"""One small interface over SQLite and PostgreSQL. Queries are written once, with `?` for values."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from wardkeep.database import database_errors
from wardkeep.errors import InputError, UnavailableError, missing_extra

_LOCK = int.from_bytes(b"wardkeep") >> 1
_CONNECTIONS = 8
_FEW_ROWS = 10
"""Up to this many, one INSERT costs less than setting up a COPY."""


class Transaction:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self.duplicate_error: type[Exception] = connection.IntegrityError
        """What the driver raises for a row that repeats a unique key."""

    def run(self, query: str, *values: object) -> Any:
        return self._connection.execute(query, values)

    def row(self, query: str, *values: object) -> Any:
        return self.run(query, *values).fetchone()

    def rows(self, query: str, *values: object) -> list[Any]:
        return list(self.run(query, *values).fetchall())

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.row(query, *values)
        return row[0] if row else None

    def among(self, query: str, *values: object, choices: Sequence[object]) -> list[Any]:
        """The rows of a query that ends with a column, where that column is one of `choices`."""
        if not choices:
            return []
        return self.rows(f"{query} IN ({_marks(len(choices))})", *values, *choices)

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        self._connection.executemany(f"INSERT INTO {table} VALUES ({_marks(len(rows[0]))})", rows)


def _marks(count: int) -> str:
    return ", ".join("?" * count)


class _PostgresTransaction(Transaction):
    def run(self, query: str, *values: object) -> Any:
        return super().run(query.replace("?", "%s"), *values)

    def among(self, query: str, *values: object, choices: Sequence[object]) -> list[Any]:
        if not choices:
            return []
        return self.rows(f"{query} = ANY(?)", *values, list(choices))

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if len(rows) <= _FEW_ROWS:
            marks = ", ".join(f"({_marks(len(row))})" for row in rows)
            self.run(f"INSERT INTO {table} VALUES {marks}", *chain.from_iterable(rows))
            return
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
            cause = str(error).partition("\n")[0]
            raise UnavailableError(f"cannot use PostgreSQL ({cause}); check --database") from error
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
"""`transaction(alone=True)` waits for every other such transaction, on any replica. In SQLite, all are alone."""


def connect(address: str) -> Database:
    """`address` is a PostgreSQL URL, or a SQLite file, which is made if it is absent."""
    if "://" not in address:
        return _Sqlite(os.path.expanduser(address))
    if not address.startswith(("postgres://", "postgresql://")):
        raise InputError("--database takes a file's path, or a URL like postgresql://user@host/name")
    return _Postgres(address)
