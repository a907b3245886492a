"""What confinement keeps across restarts. It can be read with the daemon stopped."""

import time

from wardkeep.store import Store

_USED = "used"


class Marks:
    def __init__(self, store: Store) -> None:
        self._facts = store.mapping("confinement", bool)
        self._unconfined = store.mapping("unconfined", float)

    @property
    def has_been_used(self) -> bool:
        """Until then, a caller without the daemon's key is only a door of an earlier release."""
        return _USED in self._facts

    @property
    def unconfined(self) -> dict[str, float]:
        """The clients whose latest command ran without claiming its plan, each with the time."""
        return dict(self._unconfined)

    def note_use(self) -> None:
        if not self.has_been_used:
            self._facts[_USED] = True

    def note_unconfined(self, client: str) -> None:
        self._unconfined[client] = time.time()

    def note_confined(self, client: str) -> None:
        self._unconfined.pop(client, None)
