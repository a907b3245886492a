"""The lock, the snooze, `away` and the ledger's lease, read from the store. No background task has to be alive."""

from wardkeep.approvals.away import Absences
from wardkeep.approvals.switches import Switches
from wardkeep.gate.checks import DeviceState
from wardkeep.ledger.enrolment import stored_progress
from wardkeep.store import Store


class DeviceReader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._switches = Switches(store)
        self._absences = Absences(store)

    def state(self) -> DeviceState:
        has_lease = stored_progress(self._store).lease_left > 0
        return DeviceState(self._switches.locked, self._switches.snooze_left > 0, has_lease, self._absences.current())
