"""What the report says is unguarded now, as opposed to the calls that went unguarded."""

import os
from collections.abc import Iterator

from wardkeep.approvals.switches import Switches
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.record.room import lack_of_room
from wardkeep.store import read_only_store
from wardkeep.views import standing
from wardkeep.views.report import Item
from wardkeep.views.report_items import lapse, line


class Gaps:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._guarding = standing.guarding_in(home, "")
        self._observing = self._observing_in("")

    def everywhere(self) -> Iterator[Item]:
        if self._guarding.guards_nothing:
            says = f"{standing.NONE_GUARDED} now, so clients' calls are not judged or recorded."
            yield Item(says=says, command=line("init"))
        if self._guarding.why_unknown:
            yield Item(says=self._guarding.alarms[0], command=line("doctor"))
        yield from map(lapse, self._guarding.lapses)
        if self._observing:
            yield Item(says=self._observing, command=line("init", "--profile", "balanced"))
        with read_only_store(self._home) as store:
            switches = Switches(store)
        if switches.snooze_left and not switches.locked:
            yield Item(says=standing.switch_note(self._home), command=line("snooze", "off"))
        if full := lack_of_room(self._home):
            yield Item(says=f"{full} Such calls are missing here.", command=line("status"))

    def only_in(self, project: str) -> Iterator[Item]:
        """What the project's own files turn off."""
        if not os.path.isdir(project):
            return
        for found in standing.guarding_in(self._home, project, looks_for_doors=False).lapses:
            if found not in self._guarding.lapses:
                yield lapse(found, project)
        if (note := self._observing_in(project)) and note != self._observing:
            yield Item(says=note, command=line("trust", "--revoke", project))

    def _observing_in(self, project: str) -> str:
        try:
            return standing.observing_note(standing.policy_in(self._home, project))
        except InputError:
            return ""  # With no good policy every call is refused, and the refusals say so.
