"""A call that is left to the client's prompt may never run, so it counts towards limits only once it is seen to."""

from collections.abc import Iterable

from wardkeep.model import Effect
from wardkeep.sessions.limits import Charge, Usage
from wardkeep.store import Store

_MAX_CALLS = 1000


class DeferredUses:
    def __init__(self, store: Store, usage: Usage) -> None:
        self._usage = usage
        self._charges = store.mapping("deferred uses", list[Charge], _MAX_CALLS)

    def defer(self, call: str, charges: Iterable[Charge]) -> None:
        # A target may hold a secret, and the count does not need it.
        if kept := [charge._replace(effect=Effect(charge.effect.kind, "")) for charge in charges]:
            self._charges[call] = kept

    def count(self, call: str, session: str, now: float) -> None:
        if call in self._charges:
            self._usage.count(self._charges.pop(call), session, now)
