"""The two switches that a person can throw over every call: lock and snooze."""

import time

from wardkeep.clock import age
from wardkeep.store import Store


class Switches:
    def __init__(self, store: Store) -> None:
        self._times = store.mapping("switches", float)

    @property
    def locked(self) -> bool:
        return "locked" in self._times

    @property
    def snooze_left(self) -> float:
        end = self._times.get("snoozed-until")
        if end is None:
            return 0.0
        start = self._times.get("snoozed", 0.0)
        return max(0.0, end - start - age(start, self._times.get("snoozed-steady")))

    def lock(self) -> None:
        self._times["locked"] = time.time()

    def unlock(self) -> None:
        self._times.pop("locked", None)

    def snooze(self, seconds: float) -> None:
        self._times.pop("snoozed-until", None)  # So that a crash in between cannot renew an earlier snooze.
        self._times["snoozed-steady"] = time.monotonic()
        now = time.time()
        self._times["snoozed"] = now
        self._times["snoozed-until"] = now + seconds
