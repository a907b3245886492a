"""The copies: one JSON manifest for each call, and each distinct content once, named by its hash."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
import stat
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from wardkeep import slashpath
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import UnavailableError
from wardkeep.home import Home, write_whole
from wardkeep.machine.names import as_text, on_disk
from wardkeep.model import Effect
from wardkeep.policy.schema import Undo
from wardkeep.quantities import byte_count, seconds, spell_size
from wardkeep.undo.databases import copy_database, is_live_database

FORMAT_VERSION = 1
_MAX_SINGLE_SYNCS = 50
SPARE_BYTES = 32 * 1024 * 1024
"""For each call, how much is also saved of what exists elsewhere, so that one undo brings all of it back."""


class Entry(Struct, frozen=True, omit_defaults=True):
    path: str
    type: Literal["file", "link", "folder", "ref"]
    content: str = ""
    """A file's hash, a link's target, or a ref's commit."""
    mode: int = 0
    size: int = 0
    ref: str = ""
    """The branch or stash, in the repository at `path`."""


class Manifest(Struct, kw_only=True):
    version: int = FORMAT_VERSION
    call: str
    session: str
    summary: str
    saved_at: float = msgspec.field(default_factory=time.time)
    number: int = 0
    """Gives the order, which the time does not once the clock has been set back."""
    entries: list[Entry] = []


def obstacle(effects: Iterable[Effect], settings: Undo) -> str:
    """Why the only copies among `effects` cannot all be saved, if that is known beforehand."""
    if not (losses := [effect.loss for effect in effects if effect.loss]):
        return ""
    if not all(loss.complete for loss in losses):
        return "there is more than can be counted"
    if (size := sum(loss.size for loss in losses)) > byte_count(settings.max_size):
        return f"it takes {spell_size(size)}, and undo.max_size is {settings.max_size}"
    return ""


class UndoStore:
    """Blocks on the disk, so call it from a worker."""

    def __init__(self, home: Home) -> None:
        self._folder = home.file("undo")
        self._manifests: dict[str, Manifest] | None = None
        self._unsynced: list[str] = []
        self._trimmed_to: Undo | None = None
        self._room = 0
        self.lock = threading.RLock()

    def manifests(self) -> list[Manifest]:
        """Oldest first."""
        with self.lock:
            return list(self._index().values())

    def save(self, manifest: Manifest, effects: Iterable[Effect], settings: Undo) -> bool:
        """Returns whether there was anything to save. Raises UnavailableError if an only copy could not be."""
        losses = [(effect.path, effect.loss) for effect in effects if effect.loss]
        manifest.entries += [
            Entry(root, "ref", tip, ref=name) for root, loss in losses for name, tip in loss.refs.items()
        ]
        needed = dict.fromkeys(path for _, loss in losses for path in loss.only_copies)
        room = min(SPARE_BYTES, byte_count(settings.max_size) // 8)
        spare = _fitting((path for _, loss in losses for path in loss.spare), room)
        tops = {top for top, _ in losses}
        folders = dict.fromkeys(folder for path in (*needed, *spare) for folder in _folders_up_to(path, tops))
        return self.save_paths(manifest, needed, settings, also=[*folders, *spare])

    def save_paths(self, manifest: Manifest, paths: Iterable[str], settings: Undo, also: Iterable[str] = ()) -> bool:
        with self.lock:
            try:
                manifest.entries += filter(None, map(self._capture, paths))
                for path in also:
                    with contextlib.suppress(OSError, sqlite3.Error):
                        manifest.entries += filter(None, [self._capture(path)])
                if manifest.entries:
                    self._sync()
                    index = self._index()
                    manifest.number = index[next(reversed(index))].number + 1 if index else 1
                    write_whole(self._manifest_path(manifest.call), msgspec.json.encode(manifest))
                    index[manifest.call] = manifest
            except (OSError, sqlite3.Error) as error:
                self._sweep()
                raise UnavailableError(str(error)) from error
            # Counting the whole store again would make each edit slower than the last.
            self._room -= sum(entry.size for entry in manifest.entries)
            if self._room < 0 or settings != self._trimmed_to:
                self.trim(settings)
        return bool(manifest.entries)

    def content_path(self, digest: str) -> str:
        return os.path.join(self._folder, "contents", digest)

    def trim(self, settings: Undo) -> None:
        """Drop what is too old, then the oldest of what does not fit. The newest always fits."""
        with self.lock:
            room, oldest = byte_count(settings.max_size), time.time() - seconds(settings.max_age)
            counted: set[str] = set()
            dropped = []
            for age, manifest in enumerate(reversed(self._index().values())):
                sizes = {entry.content: entry.size for entry in manifest.entries if entry.content not in counted}
                room -= sum(sizes.values())
                counted.update(sizes)
                if manifest.saved_at < oldest or (room < 0 and age):
                    dropped.append(manifest.call)
            self._trimmed_to, self._room = settings, room
            for call in dropped:
                del self._index()[call]
                _remove(self._manifest_path(call))
            if dropped:
                self._sweep()

    def _capture(self, path: str) -> Entry | None:
        try:
            status = os.lstat(actual := on_disk(path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISLNK(status.st_mode):
            return Entry(path, "link", as_text(os.readlink(actual)))
        if stat.S_ISDIR(status.st_mode):
            return Entry(path, "folder", mode=mode)
        if not stat.S_ISREG(status.st_mode):
            return None
        digest, size = self._copy(actual)
        return Entry(path, "file", digest, mode, size)

    def _copy(self, path: str) -> tuple[str, int]:
        draft = self.content_path("draft")
        os.makedirs(os.path.dirname(draft), mode=0o700, exist_ok=True)
        if is_live_database(path):
            _remove(draft)
            copy_database(path, draft)
        else:
            shutil.copyfile(path, draft)
        with open(draft, "rb") as copy:
            digest, size = hashlib.file_digest(copy, "sha256").hexdigest(), copy.tell()
        if os.path.exists(self.content_path(digest)):
            os.unlink(draft)
        else:
            os.replace(draft, self.content_path(digest))
            self._unsynced.append(self.content_path(digest))
        return digest, size

    def _sync(self) -> None:
        paths, self._unsynced = self._unsynced, []
        # One flush of everything beats thousands of small ones.
        if sys.platform != "win32" and len(paths) > _MAX_SINGLE_SYNCS:
            return os.sync()
        for path in filter(os.path.exists, paths):
            with open(path, "rb+") as copy:
                os.fsync(copy.fileno())
        return None

    def _index(self) -> dict[str, Manifest]:
        if self._manifests is None:
            found = sorted(self._read_manifests(), key=lambda manifest: (manifest.number, manifest.saved_at))
            self._manifests = {manifest.call: manifest for manifest in found}
        return self._manifests

    def _read_manifests(self) -> Iterator[Manifest]:
        for path in self._listing("calls"):
            # One damaged manifest must not cost the others.
            with contextlib.suppress(OSError, msgspec.MsgspecError), open(path, "rb") as file:
                refuse_newer(path, content := file.read(), FORMAT_VERSION)
                yield msgspec.json.decode(content, type=Manifest)

    def _sweep(self) -> None:
        wanted = {entry.content for manifest in self._index().values() for entry in manifest.entries}
        for path in self._listing("contents"):
            if os.path.basename(path) not in wanted:
                _remove(path)

    def _listing(self, name: str) -> list[str]:
        folder = os.path.join(self._folder, name)
        return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []

    def _manifest_path(self, call: str) -> str:
        return os.path.join(self._folder, "calls", f"{call}.json")


def _fitting(paths: Iterable[str], room: int) -> list[str]:
    fitting = []
    for path in paths:
        with contextlib.suppress(OSError):
            # Each file counts for at least 64 KiB, which bounds the time as well as the space.
            if (size := max(os.lstat(on_disk(path)).st_size, 65536)) <= room:
                room -= size
                fitting.append(path)
    return fitting


def _folders_up_to(path: str, tops: set[str]) -> list[str]:
    folders: list[str] = []
    while path not in tops:
        if path == (path := slashpath.dirname(path)):
            return []
        folders.append(path)
    return folders


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
