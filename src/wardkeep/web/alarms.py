"""The warnings above every view: a client is not guarded, the policy stops nothing or all, or the disk is full."""

import time
from typing import Any

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.record.room import lack_of_room
from wardkeep.views import standing

_FRESH_SECONDS = 5


class Alarms:
    """A tab asks each second, and reading every client's settings is too much work for that."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._state: dict[str, Any] = {}
        self._read_at = 0.0

    def state(self) -> dict[str, Any]:
        if not self._state or time.monotonic() - self._read_at > _FRESH_SECONDS:
            guarding = standing.guarding_in(self._home, "")
            full = lack_of_room(self._home)
            alarms = list(filter(None, (full, *guarding.alarms, self._about_the_policy())))
            self._state = {"alarms": alarms, "guards_nothing": guarding.guards_nothing, "is_disk_full": bool(full)}
            self._read_at = time.monotonic()
        return self._state

    def _about_the_policy(self) -> str:
        try:
            return standing.observing_note(standing.policy_in(self._home, ""))
        except InputError as error:
            return standing.bad_policy_note(error)
