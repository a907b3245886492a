"""What one look has found, on its way into the store."""

import hashlib
import time
from collections.abc import Collection

from msgspec.structs import replace

from wardkeep.snapshots.copier import Copier
from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.room import Allowance
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import Version

_BATCH_PATHS = 2000
_BATCH_BYTES = 8 * 2**20


class Findings:
    """A path's content, its change and its new version go into one transaction, so a kill leaves them in step."""

    def __init__(self, storage: Storage, copier: Copier, allowance: Allowance) -> None:
        self._storage = storage
        self._copier = copier
        self._allowance = allowance
        self._versions: list[tuple[str, Version]] = []
        self._changes: list[Change] = []
        self._bytes = 0
        self.restore = ""
        self.restored: Collection[str] = ()
        """The restore that has just run, and the paths that it changed."""

    def note(self, path: str, before: Version, after: Version, *, is_news: bool, when: float = 0) -> None:
        """Update the present, and the journal too if it `is_news`. A path that is first seen now is no news."""
        if after == before:
            return
        self._versions.append((path, after))
        if is_news and not (_is_cache_or_absent(before) and _is_cache_or_absent(after)):
            now = time.time()
            self._changes.append(Change(path, before, after, min(when or now, now), self._maker(path)))
        if not after.in_git:
            self._bytes += after.size
        if len(self._versions) >= _BATCH_PATHS or self._bytes > _BATCH_BYTES:
            self.store()

    def store(self) -> None:
        storage, small = self._storage, self._copier.small
        if self._versions:
            changes = [change for change in self._with_digests(self._changes) if not change.is_void]
            with storage.store.transaction(durable=bool(changes)):
                storage.contents.add_small(small)
                storage.journal.add(changes)
                storage.present.update(self._versions)
        self._allowance.settle()
        small.clear()
        self._versions, self._changes, self._bytes = [], [], 0

    def _with_digests(self, changes: list[Change]) -> list[Change]:
        """Fill in the digests of committed files, which have not been read so far. The journal compares by them."""
        versions = (version for change in changes for version in (change.before, change.after))
        unread = {version for version in versions if version and version.kind == "file" and not version.content}
        read = {version: replace(version, gap="unreadable") for version in unread}
        for version, content in self._storage.git_objects.read(unread):
            read[version] = replace(version, content=hashlib.sha256(content.read()).hexdigest())
        return [
            replace(
                change,
                before=read.get(change.before, change.before),
                after=change.after and read.get(change.after, change.after),
            )
            for change in changes
        ]

    def _maker(self, path: str) -> str:
        return self.restore if path in self.restored else ""


def _is_cache_or_absent(version: Version) -> bool:
    """A cache that comes or goes is no change to the work."""
    return version.gap == "cache" or not version.is_there
