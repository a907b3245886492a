"""The two switches that a person can throw over every call: lock and snooze.

The lock is also an empty file. That takes no room on a full disk, and outlives a store that is deleted or replaced.
"""

import contextlib
import os
import time

from wardkeep.clock import age
from wardkeep.store import Store
from wardkeep.syncing import sync_to_drive

LONGEST_SNOOZE_SECONDS = 86400
_LOCK_FILE = "locked"


def leave_lock_file(folder: str) -> None:
    """Locks the gate with no help from the daemon. It is on the disk when this returns. Raises OSError."""
    os.close(os.open(os.path.join(folder, _LOCK_FILE), os.O_WRONLY | os.O_CREAT, 0o600))
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_to_drive(descriptor)
        finally:
            os.close(descriptor)


class Switches:
    def __init__(self, store: Store) -> None:
        self._times = store.mapping("switches", float)
        self._folder = store.folder
        self._lock_file = os.path.join(store.folder, _LOCK_FILE) if store.folder else ""

    @property
    def locked(self) -> bool:
        return "locked" in self._times or os.access(self._lock_file, os.F_OK)

    @property
    def snooze_left(self) -> float:
        end = self._times.get("snoozed-until")
        if end is None:
            return 0.0
        start = self._times.get("snoozed", 0.0)
        return max(0.0, end - start - age(start, self._times.get("snoozed-steady")))

    def lock(self) -> None:
        with contextlib.suppress(OSError):  # Either one is enough.
            leave_lock_file(self._folder)
        self._times["locked"] = time.time()

    def adopt_lock(self) -> bool:
        """Puts a lock that is in only one place in both. Returns whether the store did not know of it."""
        was_stored = "locked" in self._times
        if was_stored == os.access(self._lock_file, os.F_OK):
            return False
        self.lock()
        return not was_stored

    def unlock(self) -> None:
        self._times.pop("locked", None)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._lock_file)

    def snooze(self, seconds: float) -> None:
        self._times.pop("snoozed-until", None)  # So that a crash in between cannot renew an earlier snooze.
        self._times["snoozed-steady"] = time.monotonic()
        now = time.time()
        self._times["snoozed"] = now
        self._times["snoozed-until"] = now + seconds
