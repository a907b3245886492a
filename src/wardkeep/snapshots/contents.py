"""Each distinct content once, under its SHA-256: a small one in the database, and a large one in `contents/`."""

import contextlib
import hashlib
import io
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from typing import IO

from wardkeep.snapshots.store import SnapshotStore
from wardkeep.syncing import sync_to_drive

SMALL_BYTES = 128 * 1024
_PIECE_BYTES = 64 * 1024
_ZEROS = bytes(_PIECE_BYTES)


def copy_bytes(source: IO[bytes], target: IO[bytes], limit: int = 2**62) -> tuple[str, int]:
    """Returns the digest and the length. Zeros are left as holes, so a sparse file stays sparse."""
    hasher, length = hashlib.sha256(), 0
    while length < limit and (piece := source.read(min(_PIECE_BYTES, limit - length))):
        hasher.update(piece)
        length += len(piece)
        if piece == _ZEROS:
            target.seek(length)
        else:
            target.write(piece)
    target.truncate(length)
    return hasher.hexdigest(), length


def space_taken(status: os.stat_result) -> int:
    return min(status.st_size, 512 * getattr(status, "st_blocks", status.st_size))


class Contents:
    def __init__(self, store: SnapshotStore) -> None:
        self._store = store
        self._folder = os.path.join(store.folder, "contents")
        self._drafts = os.path.join(store.folder, "drafts")
        self._held: dict[object, set[str]] = {}
        self.lock = threading.RLock()
        """Whoever drops contents holds it from choosing them on, so that none comes into use meanwhile."""
        self.size_in_database = 0
        self.size_in_files = 0
        """Both are kept up to date, since adding them up reads the whole table."""
        self._measure()

    @property
    def size(self) -> int:
        return self.size_in_database + self.size_in_files

    def sweep(self, *, is_all_known: bool) -> None:
        """Remove what a daemon that was killed left behind. Contents stay if something unread may name them."""
        shutil.rmtree(self._drafts, ignore_errors=True)
        for folder in (self._folder, self._drafts):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        for name in os.listdir(self._folder):
            if is_all_known and not self.has(name):
                os.unlink(self.path_of(name))

    @contextlib.contextmanager
    def holding(self, digests: Iterable[str] = ()) -> Iterator[set[str]]:
        """Keep the contents in the set from being dropped. It is for those that no stored version refers to yet."""
        key = object()
        with self.lock:
            self._held[key] = set(digests)
        try:
            yield self._held[key]
        finally:
            with self.lock:
                del self._held[key]

    @contextlib.contextmanager
    def draft(self) -> Iterator[str]:
        """A path for a temporary file, in a folder that is removed afterwards."""
        folder = os.path.join(self._drafts, os.urandom(8).hex())
        os.makedirs(folder, mode=0o700)
        try:
            yield os.path.join(folder, "draft")
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def add_small(self, contents: dict[str, bytes]) -> None:
        """Call it in the same transaction that stores the versions with these contents."""
        query = "SELECT ifnull(sum(size), 0) FROM contents WHERE rowid > ?"
        last = self._store.value("SELECT ifnull(max(rowid), 0) FROM contents")
        rows = ((digest, len(content), content) for digest, content in contents.items())
        self._store.for_each("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", rows)
        self.size_in_database += self._store.value(query, last)

    def add_large(self, source: IO[bytes], limit: int, held: set[str]) -> tuple[str, int]:
        """Returns the digest and the length. No more than `limit` bytes are read, should the file be growing."""
        with self.draft() as draft:
            with open(draft, "wb") as copy:
                digest, length = copy_bytes(source, copy, limit)
                with self.lock:
                    held.add(digest)
                if self.has(digest):
                    return digest, length
                copy.flush()
                sync_to_drive(copy.fileno())
            os.replace(draft, self.path_of(digest))
        self.adopt(digest)
        return digest, length

    def adopt(self, digest: str) -> None:
        """Take note of a file that is in `contents/`."""
        size = space_taken(os.stat(self.path_of(digest)))
        with self._store.transaction():
            if not self.has(digest):
                self._store.rows("INSERT INTO contents VALUES (?, ?, NULL)", digest, size)
                self.size_in_files += size

    def has(self, digest: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM contents WHERE digest = ?", digest))

    def open(self, digest: str) -> IO[bytes]:
        """Raises FileNotFoundError if it is gone."""
        small = self._store.value("SELECT bytes FROM contents WHERE digest = ?", digest)
        return open(self.path_of(digest), "rb") if small is None else io.BytesIO(small)

    def not_in_present(self) -> dict[str, int]:
        """The sizes of the contents that no workspace has now, oldest first."""
        query = """SELECT digest, size FROM contents
            WHERE digest NOT IN (SELECT json_extract(version, '$[1]') FROM present WHERE json_array_length(version) > 1)
            ORDER BY rowid"""
        return dict(self._store.rows(query))

    def drop(self, digests: Iterable[str]) -> None:
        """Remove these contents, except those that someone is `holding`."""
        with self.lock:
            dropped = set(digests).difference(*self._held.values())
            with self._store.transaction():
                self._store.for_each("DELETE FROM contents WHERE digest = ?", [(digest,) for digest in dropped])
                self._measure()
            for digest in dropped.intersection(os.listdir(self._folder)):
                os.unlink(self.path_of(digest))

    def path_of(self, digest: str) -> str:
        return os.path.join(self._folder, digest)

    def _measure(self) -> None:
        query = "SELECT ifnull(sum(size), 0) FROM contents WHERE typeof(bytes) = ?"
        self.size_in_database = self._store.value(query, "blob")
        self.size_in_files = self._store.value(query, "null")
