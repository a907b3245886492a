"""Keeps git's objects alive, so that a committed file needs no copy and a lost commit survives `git gc`.

Git never changes an object file or a pack, so a hard link keeps one at no cost until git removes its own.
"""

import contextlib
import hashlib
import io
import os
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

from wardkeep.home import write_whole
from wardkeep.machine.git import GitError
from wardkeep.snapshots.contents import space_taken
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.store import named, raw
from wardkeep.snapshots.versions import UNSURE, Version, stamp_of

IN_USE_SECONDS = 120
_OWN_PACK = "kept"
_WORTH_REPACKING_BYTES = 16 * 2**20
_BATCH_BYTES = 16 * 2**20


def blob_id(content: bytes, length: int) -> str:
    """`length` is that of the repository's ids."""
    kind = "sha256" if length == 64 else "sha1"
    return hashlib.new(kind, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class GitObjects:
    """A bare repository for each of the user's, named by a hash of its path."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.join(folder, "git")
        self._linked: dict[str, int] = {}
        """The stamps that folders of objects had when they were last linked."""
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._in_use_until: dict[str, float] = {}
        self.size = 0
        """The bytes of the objects that only we still have, as `measure` last found it."""

    def keep(self, repository: GitFolder, object_id: str, room: int) -> str:
        """Returns our name for the repository. On another disk up to `room` bytes are copied. Raises OSError."""
        name = hashlib.sha256(raw(f"{repository.common} {len(object_id)}")).hexdigest()[:12]
        ours = self.repository(name)
        with self._locks[name]:
            self._in_use_until[name] = time.monotonic() + IN_USE_SECONDS
            if not os.path.exists(f"{ours.own}/source"):
                ours.create(object_id)
                write_whole(f"{ours.own}/source", raw(repository.common))
                self._linked.clear()
            # Packs come last: git makes the new pack before it removes the loose objects that went into it.
            for folder in sorted(os.scandir(f"{repository.common}/objects"), key=lambda entry: entry.name):
                if len(folder.name) == 2 or folder.name == "pack":
                    room = self._link_folder(folder.path, f"{ours.own}/objects/{folder.name}", room)
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{repository.common}/shallow", f"{ours.own}/shallow")
        return name

    def repository(self, name: str) -> GitFolder:
        return GitFolder(os.path.join(self._folder, name))

    def sizes(self, name: str, object_ids: Iterable[str]) -> dict[str, int]:
        """The size of each of these objects that is kept."""
        asked = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        found = self.repository(name).run(
            "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)", stdin=asked
        )
        words = found.decode().split()
        return {object_id: int(size) for object_id, size in zip(words[::2], words[1::2], strict=True) if size.isdigit()}

    def read(self, versions: Iterable[Version]) -> Iterator[tuple[Version, IO[bytes]]]:
        """In batches, since starting git takes longer than reading a file. Those that are gone are left out."""
        batch: list[Version] = []
        size = 0
        for version in sorted(versions, key=lambda version: version.in_git):
            if batch and (size > _BATCH_BYTES or _name_in(version) != _name_in(batch[0])):
                yield from self._read_batch(batch)
                batch, size = [], 0
            batch.append(version)
            size += version.size
        if batch:
            yield from self._read_batch(batch)

    def tidy(self, needed: dict[str, set[str]]) -> None:
        """`needed` has the objects that something stored names, by repository."""
        for name in self._names():
            with self._locks[name], contextlib.suppress(OSError, GitError):
                if time.monotonic() < self._in_use_until.get(name, 0):
                    continue  # A look may be about to name more.
                if name not in needed:
                    shutil.rmtree(self.repository(name).own)
                else:
                    self._repack(name, needed[name])
        self.measure()

    def measure(self) -> None:
        self.size = sum(_own_size(path) for name in self._names() for path in self._files(name))

    def _link_folder(self, source: str, target: str, room: int) -> int:
        """Returns the room that is left."""
        try:
            stamp = stamp_of(os.stat(source))
            if stamp != UNSURE and self._linked.get(source) == stamp:
                return room
            names = os.listdir(source)
        except FileNotFoundError:
            return room
        os.makedirs(target, exist_ok=True)
        # A pack comes before its index, by which git finds it.
        for name in sorted(set(filter(_holds_objects, names)) - set(os.listdir(target)), reverse=True):
            with contextlib.suppress(FileNotFoundError):  # Git has just packed it.
                room -= _link_or_copy(f"{source}/{name}", f"{target}/{name}", room)
        self._linked[source] = stamp
        return room

    def _read_batch(self, batch: list[Version]) -> Iterator[tuple[Version, IO[bytes]]]:
        asked = "".join(version.in_git.partition(":")[2] + "\n" for version in batch).encode()
        try:
            answer = io.BytesIO(self.repository(_name_in(batch[0])).run("cat-file", "--batch", stdin=asked))
        except GitError:
            return
        for version in batch:
            size = answer.readline().split()[-1]
            if size.isdigit():
                yield version, io.BytesIO(answer.read(int(size) + 1)[:-1])

    def _repack(self, name: str, needed: set[str]) -> None:
        """Each `git gc` leaves us a whole old pack. Of those, keep what is needed and no present pack has."""
        ours = self.repository(name)
        with open(f"{ours.own}/source", "rb") as file:
            source = named(file.read())
        files = self._files(name)
        dropped = [path for path in files if not os.path.exists(source + path.removeprefix(ours.own))]
        if sum(_own_size(path) for path in dropped if f"/{_OWN_PACK}-" not in path) < _WORTH_REPACKING_BYTES:
            return
        live = [f"--keep-pack={os.path.basename(path)}" for path in set(files) - set(dropped) if path.endswith(".pack")]
        wanted = "".join(f"{object_id}\n" for object_id in self.sizes(name, needed)).encode()
        base = f"{ours.own}/objects/pack/{_OWN_PACK}"
        made = ours.run("pack-objects", "--quiet", "--revs", "--missing=allow-any", *live, base, stdin=wanted)
        for path in dropped:
            if not path.startswith(f"{base}-{made.decode().strip()}."):
                os.unlink(path)

    def _names(self) -> list[str]:
        return os.listdir(self._folder) if os.path.isdir(self._folder) else []

    def _files(self, name: str) -> list[str]:
        walk = os.walk(f"{self.repository(name).own}/objects")
        return [f"{folder}/{file}" for folder, _, files in walk for file in files]


def _name_in(version: Version) -> str:
    return version.in_git.partition(":")[0]


def _holds_objects(name: str) -> bool:
    return not name.startswith(("tmp", ".")) and (name.endswith((".pack", ".idx")) or name.isalnum())


def _link_or_copy(source: str, target: str, room: int) -> int:
    """Returns the room that it took."""
    try:
        os.link(source, target)
    except OSError:
        size = os.path.getsize(source)
        if size > room:
            raise OSError("it is on another disk, and too large to copy") from None
        shutil.copyfile(source, f"{target}.tmp")
        os.replace(f"{target}.tmp", target)
        return size
    return 0


def _own_size(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return space_taken(status) if status.st_nlink == 1 else 0
