"""Reads what is at a path, and keeps a copy of it if the bounds allow."""

import errno
import hashlib
import os
import stat
from collections.abc import Callable
from io import BufferedReader

from msgspec.structs import replace

from wardkeep.snapshots import databases
from wardkeep.snapshots.contents import SMALL_BYTES, Contents, space_taken
from wardkeep.snapshots.store import raw
from wardkeep.snapshots.versions import ABSENT, UNSURE, Gap, Version, stamp_of

# Never through a link, and never waiting, should a pipe have taken the file's place.
_READING = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_FULL = (errno.ENOSPC, errno.EDQUOT)

Budget = Callable[[int], Gap]
"""Takes so many bytes, or says why they cannot be had."""


def stamp_with_logs(path: str, status: os.stat_result) -> int:
    """One stamp for a database and its logs, since it changes when they do."""
    stamps = [stamp_of(part) for part in (status, *map(os.lstat, databases.logs_of(path)))]
    if UNSURE in stamps:
        return UNSURE
    return hash(tuple(stamps)) if stamps[1:] else stamps[0]


def without_copy(status: os.stat_result, gap: Gap) -> Version:
    """The version of an uncopied file. Its size and time stand in for its content, so a change is still seen."""
    content = f"{status.st_size} bytes at {status.st_mtime_ns}"
    return Version("file", content, stat.S_IMODE(status.st_mode), status.st_size, stamp_of(status), gap=gap)


class Copier:
    """Small contents wait in `small`, for whoever stores the versions to store them in the same transaction.

    One that `keeps` nothing only reads.
    """

    def __init__(self, contents: Contents, held: set[str], own_files: set[tuple[int, int]], *, keeps: bool) -> None:
        self._contents = contents
        self._held = held
        self._own_files = own_files
        self._keeps = keeps
        self.small: dict[str, bytes] = {}

    def take(self, path: str, status: os.stat_result | None, budget: Budget) -> Version:
        """A socket, a pipe or a device counts as absent."""
        if not status:
            return ABSENT
        try:
            if stat.S_ISREG(status.st_mode):
                return self._file(path, status, budget)
            if stat.S_ISLNK(status.st_mode):
                target = raw(os.readlink(path))
                return Version("link", self.keep(target), size=len(target), stamp=stamp_of(status))
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT if not os.path.lexists(path) else replace(without_copy(status, "unreadable"), stamp=UNSURE)
        except OSError as error:
            gap: Gap = "no-room" if error.errno in _FULL else "unreadable"
            return without_copy(status, gap)
        return Version("folder", mode=stat.S_IMODE(status.st_mode)) if stat.S_ISDIR(status.st_mode) else ABSENT

    def keep(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        self.small[digest] = content
        self._held.add(digest)
        return digest

    def _file(self, path: str, status: os.stat_result, budget: Budget) -> Version:
        if (status.st_dev, status.st_ino) in self._own_files:
            return without_copy(status, "unreadable")
        stamp = stamp_of(status)
        descriptor = os.open(path, _READING)
        try:
            start = os.read(descriptor, min(status.st_size, SMALL_BYTES) + 1)
            if start.startswith(databases.MAGIC) and databases.logs_of(path):
                return self._live_database(path, status, budget)
            if not len(start) == status.st_size <= SMALL_BYTES:
                with open(descriptor, "rb", closefd=False) as file:
                    return self._large(file, status, stamp, budget)
        finally:
            os.close(descriptor)
        if gap := budget(len(start)):
            return self._unless_kept(hashlib.sha256(start).hexdigest(), status, stamp, gap)
        return Version("file", self.keep(start), stat.S_IMODE(status.st_mode), len(start), stamp)

    def _large(self, file: BufferedReader, status: os.stat_result, stamp: int, budget: Budget) -> Version:
        gap = budget(space_taken(status))
        file.seek(0)
        if gap == "no-room":
            return self._unless_kept(hashlib.file_digest(file, "sha256").hexdigest(), status, stamp, gap)
        if gap:
            return without_copy(status, gap)
        digest, size = self._add_large(file, status.st_size + SMALL_BYTES)
        return Version("file", digest, stat.S_IMODE(status.st_mode), size, stamp)

    def _live_database(self, path: str, status: os.stat_result, budget: Budget) -> Version:
        stamp = stamp_with_logs(path, status)
        if gap := budget(status.st_size + sum(map(os.path.getsize, databases.logs_of(path)))):
            return replace(without_copy(status, gap), stamp=stamp)
        with self._contents.draft() as draft:
            databases.copy_whole(path, draft)
            with open(draft, "rb") as whole:
                digest, size = self._add_large(whole, os.path.getsize(draft))
        return Version("file", digest, stat.S_IMODE(status.st_mode), size, stamp)

    def _add_large(self, file: BufferedReader, limit: int) -> tuple[str, int]:
        if self._keeps:
            return self._contents.add_large(file, limit, self._held)
        return hashlib.file_digest(file, "sha256").hexdigest(), file.tell()

    def _unless_kept(self, digest: str, status: os.stat_result, stamp: int, gap: Gap) -> Version:
        """The version of a file that there is no room for. If the store has its content already, it needs none."""
        self._held.add(digest)
        if self._contents.has(digest):
            return Version("file", digest, stat.S_IMODE(status.st_mode), status.st_size, stamp)
        return without_copy(status, gap)
