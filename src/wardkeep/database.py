"""Opens the SQLite files in the state folder, explains their errors, and notices when one is taken away."""

import contextlib
import errno
import os
import sqlite3
import urllib.parse
from collections.abc import Iterator
from typing import Literal

from wardkeep.errors import DamagedError, UnavailableError
from wardkeep.syncing import sync_to_drive
from wardkeep.visible import shortened, visible

_OWN = ("record.db", "state.db", "receipts.db", "undo/history.db")
_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some disk space",
    sqlite3.SQLITE_BUSY: "close the program that has it open for writing",
}
# Our statements are fixed, so a plain error or a broken constraint also means that the file is not as it was left.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_CANNOT_SHARE = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY_DIRECTORY,
    sqlite3.SQLITE_READONLY_CANTINIT,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
)
# The daemon's loop must not stall behind someone else's lock.
_WRITER_WAITS_SECONDS = 0.25


def open_database(
    path: str, schema: str, version: int, *, write: bool = True, shrinks: bool = False, newest: int = 0
) -> sqlite3.Connection:
    """A SQLite file in WAL mode. For a reader, one that does not exist yet is an empty one.

    One that `shrinks` can give its free pages back to the disk. `newest` is a later version that can be read too.
    """
    with database_errors(path):
        if write:
            database = sqlite3.connect(
                path, timeout=_WRITER_WAITS_SECONDS, isolation_level=None, check_same_thread=False
            )
        elif os.path.exists(path):
            database = _reader_of(path)
        else:
            database = _reader(":memory:")
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found > max(version, newest):
            raise UnavailableError(f"{path}: format {found} is newer than this Wardkeep reads; upgrade Wardkeep")
        if found == 0:
            if not write:
                database.close()  # Left to the collector, it would keep this process on a -shm that may be replaced.
                database = _reader(":memory:")
            if shrinks:
                database.execute("PRAGMA auto_vacuum = INCREMENTAL")
            database.execute("PRAGMA journal_mode = WAL")
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA fullfsync = ON")  # On macOS, a plain sync stops at the drive's cache.
    return database


def _reader_of(path: str) -> sqlite3.Connection:
    """Readers share a -shm file with the writer. Where none can be made, there can be no writer either."""
    database = _reader(database_uri(path, "ro"))
    try:
        database.execute("PRAGMA user_version").fetchone()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode not in _CANNOT_SHARE:
            raise
        database.close()
        return _lone_reader(path)
    return database


def _lone_reader(path: str) -> sqlite3.Connection:
    """For a read-only copy, or a full disk. It takes no locks, and keeps the index of any write-ahead log in memory."""
    if not os.path.exists(f"{os.path.realpath(path)}-wal"):
        return _reader(f"{database_uri(path, 'ro')}&immutable=1")
    database = _reader(f"{database_uri(path, 'ro')}&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database


def _reader(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def database_uri(path: str, mode: Literal["ro", "rw", "rwc"]) -> str:
    return f"file:{urllib.parse.quote(os.fsencode(path))}?mode={mode}"


def database_error(path: str, error: Exception) -> UnavailableError:
    # The low byte is the primary code. A value that cannot be decoded has none.
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    if code in _DAMAGE and not isinstance(error, sqlite3.ProgrammingError):
        # The newest writes are in the -wal file, which SQLite deletes if it finds it alone.
        remedy = "run `wardkeep stop`, then move the file aside together with any -wal and -shm, to start a new one"
        return DamagedError(f"{path} is damaged ({shortened(visible(str(error)), 80)}); {remedy}")
    return UnavailableError(f"{path}: {error}; {_REMEDIES.get(code, 'check that the disk has space and is writable')}")


@contextlib.contextmanager
def database_errors(path: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's own message may quote the damage.
        raise database_error(path, error) from error


class OpenDatabaseFiles:
    """A database and its write-ahead log, as they were when opened for writing.

    SQLite would go on writing to a file that has been moved, deleted or cut short, and what it wrote would be lost.
    """

    def __init__(self, path: str, writer: sqlite3.Connection) -> None:
        self._path = path
        self._writer = writer
        self._log_path = f"{os.path.realpath(path)}-wal"
        self._shared_path = f"{os.path.realpath(path)}-shm"
        status = os.stat(path)
        self._database_inode = status.st_ino
        self._size = status.st_size
        self._log_inode = _inode(self._log_path)
        self._shared_inode = _inode(self._shared_path)
        self._shrinks_to: int | None = None
        with database_errors(path):
            self._data_version = _data_version(writer)
            if _size_by_pages(writer) < self._size:  # A writer that crashed had given up pages.
                self.expect_shrinking()

    def expect_shrinking(self) -> None:
        """Call this after giving up free pages, or the shorter file would pass for a backup that was copied in.

        The file follows at whichever checkpoint comes next.
        """
        self._shrinks_to = _size_by_pages(self._writer)
        with contextlib.suppress(OSError):
            # An earlier shrinking that has gone unseen must not be taken for this one.
            self._size = min(self._size, max(self._shrinks_to, os.path.getsize(self._path)))

    def are_in_place(self) -> bool:
        try:
            now = os.stat(self._path)
        except OSError:
            return False
        if now.st_ino != self._database_inode:
            return False
        if now.st_size < self._size:
            if self._shrinks_to is None or now.st_size < self._shrinks_to:
                return False
            self._shrinks_to = None
        self._size = now.st_size
        return _inode(self._log_path) == self._log_inode

    def close_writer(self) -> None:
        """If a backup has taken the database's place, the log must never be applied to it."""
        is_overwritten = self._is_overwritten()
        if is_overwritten:
            with contextlib.suppress(OSError):
                os.truncate(self._log_path, 0)  # Otherwise closing would write it into the backup.
        # SQLite leaves the checkpoint out for a file that was moved, which would then lack its newest writes.
        with contextlib.suppress(sqlite3.Error):
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if is_overwritten or _inode(self._path) != self._database_inode:
            # A reader keeps both files alive, and one in mid-read keeps the checkpoint from emptying the log.
            _remove_if_same(self._log_path, self._log_inode)
            _remove_if_same(self._shared_path, self._shared_inode)
        self._writer.close()

    def _is_overwritten(self) -> bool:
        """Whether a shorter database was copied onto this one, as `cp` does it, and the log is still this writer's."""
        if self.are_in_place():
            return False
        with contextlib.suppress(OSError, sqlite3.Error, UnicodeDecodeError):
            now = os.stat(self._path)
            is_shorter = now.st_ino == self._database_inode and now.st_size < self._size
            # A file that was only cut short still needs its log.
            return is_shorter and _is_whole(self._path) and _data_version(self._writer) == self._data_version
        return False


def _data_version(database: sqlite3.Connection) -> int:
    """A number that changes when anyone but this connection changes the log."""
    return int(database.execute("PRAGMA data_version").fetchone()[0])


def _is_whole(path: str) -> bool:
    """Whether the file is as long as its own header says."""
    with contextlib.closing(_reader(f"{database_uri(path, 'ro')}&immutable=1")) as database:
        return 0 < _size_by_pages(database) == os.path.getsize(path)


def _size_by_pages(database: sqlite3.Connection) -> int:
    (pages,) = database.execute("PRAGMA page_count").fetchone()
    (page_size,) = database.execute("PRAGMA page_size").fetchone()
    return int(pages * page_size)


def _remove_if_same(path: str, inode: int | None) -> None:
    with contextlib.suppress(OSError):
        if _inode(path) == inode:
            os.unlink(path)


def sync_log(path: str) -> None:
    """What was committed to this database now survives a power cut. SQLite puts no locks on the file that it opens."""
    # Only Windows needs leave to write for this, which a confined command lacks.
    mode = "r+b" if os.name == "nt" else "rb"
    with contextlib.suppress(FileNotFoundError, PermissionError), open(f"{path}-wal", mode) as log:
        try:
            sync_to_drive(log.fileno())
        except OSError as error:
            if error.errno not in (errno.EROFS, errno.EINVAL):  # A read-only disk has nothing to sync.
                raise


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def identities_of_own_databases(state: str) -> set[tuple[int, int]]:
    """The device and inode of each file in the state folder that SQLite puts locks on. It puts none on a log."""
    identities: set[tuple[int, int]] = set()
    if os.name == "nt":
        return identities  # There a lock belongs to its handle, and closing another does it no harm.
    for name in _OWN:
        for ending in ("", "-shm"):
            with contextlib.suppress(OSError):
                status = os.stat(f"{state}/{name}{ending}")
                identities.add((status.st_dev, status.st_ino))
    return identities
