"""The lock, the snooze and the ledger's lease, read from the store. No background task has to be alive for them."""

from wardkeep.approvals.switches import Switches
from wardkeep.gate.checks import DeviceState
from wardkeep.ledger.enrolment import stored_progress
from wardkeep.store import Store


def device_state(store: Store) -> DeviceState:
    switches = Switches(store)
    return DeviceState(switches.locked, switches.snooze_left > 0, stored_progress(store).lease_left > 0)
