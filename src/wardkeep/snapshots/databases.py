"""SQLite files, which are not whole without their log, and cannot be swapped under a program that has them open."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from typing import IO, Literal

from wardkeep.database import database_uri

MAGIC = b"SQLite format 3\0"
HEADER_BYTES = 100
LOGS = ("-wal", "-journal")
SIDECARS = (*LOGS, "-shm")
_TRIES = 3
_LOCK_SECONDS = 2


class DamagedDatabaseError(OSError):
    pass


def is_database(path: str) -> bool:
    try:
        if os.path.islink(path) or not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False


def database_beside(path: str) -> str:
    """The database whose log or shared memory this is, if it is."""
    main = path.rpartition("-")[0]
    return main if path.endswith(SIDECARS) and is_database(main) else ""


def relatives_of(folder: str, name: str) -> list[str]:
    """The names that have to be looked at together with this one, should it be a part of a database."""
    main = name.rpartition("-")[0] if name.endswith(SIDECARS) else name
    sidecars = [main + ending for ending in SIDECARS if os.path.lexists(f"{folder}/{main}{ending}")]
    return [main, *sidecars] if main else []


def logs_of(path: str) -> list[str]:
    return [path + ending for ending in LOGS if os.path.isfile(path + ending)]


def has_sidecar(path: str) -> bool:
    return any(os.path.lexists(path + ending) for ending in SIDECARS)


def copy_whole(path: str, target: str) -> None:
    """Copy a database, with all that its log holds. Raises OSError.

    Opening the project's own file could fold its log into it, so the bytes are copied and the copy is opened.
    """
    for _ in range(_TRIES):
        before = _marks(path)
        for part in (path, *logs_of(path)):
            shutil.copyfile(part, target + part.removeprefix(path), follow_symlinks=False)
        if _marks(path) == before:
            # What SQLite cannot open is kept as it is.
            with contextlib.suppress(DamagedDatabaseError), _connected(target, "rw") as copy:
                copy.execute("SELECT count(*) FROM sqlite_master")
            return
        remove(target)
    # Something keeps writing to it. So we are not its last user, and SQLite will leave its files as they are.
    _back_up(path, target)


def put_back(copy: str, path: str) -> None:
    """Restore a copy into the existing file, so that a program which has it open sees the rows. Raises OSError."""
    with open(copy, "rb") as file:
        header = file.read(HEADER_BYTES)
    _back_up(copy, path)
    if not has_sidecar(path):
        # SQLite has counted this as one more change. With no log in use, even that can be taken back.
        with open(path, "r+b") as file:
            file.write(header)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    remove_sidecars(path)


def remove_sidecars(path: str) -> None:
    for ending in SIDECARS:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path + ending)


def digest_of_pages(file: IO[bytes]) -> str:
    file.seek(HEADER_BYTES)
    hasher = hashlib.sha256()
    while piece := file.read(2**20):
        hasher.update(piece)
    return hasher.hexdigest()


def count_rows(copy: str) -> int:
    """Raises OSError."""
    with _connected(copy, "rw") as database:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
        quoted = [name.replace('"', '""') for (name,) in database.execute(query)]
        return sum(database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in quoted)


def _marks(path: str) -> list[tuple[int, int]]:
    return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, (path, *logs_of(path)))]


def _back_up(source: str, target: str) -> None:
    def give_up_if_locked(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("the database is locked; stop the program that is writing to it")

    with _connected(source, "rw") as origin, _connected(target, "rwc") as copy:
        origin.backup(copy, progress=give_up_if_locked)


@contextlib.contextmanager
def _connected(path: str, mode: Literal["rw", "rwc"]) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(database_uri(path, mode), timeout=_LOCK_SECONDS, uri=True)) as database:
            yield database
    except sqlite3.OperationalError as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY:  # Its pages have another size.
            raise DamagedDatabaseError(str(error)) from error
        raise OSError(str(error)) from error
    except sqlite3.Error as error:
        raise DamagedDatabaseError(str(error)) from error
