"""The released shell calls whose commands have yet to start.

A ticket holds what a call's plan will be made from. It is used once, expires, and is bound to the client's process, the
folder and the very command. Tickets are not stored: after a restart a command gets the default plan.
"""

import time
from collections.abc import Iterable

from msgspec import Struct

from wardkeep.bounded import BoundedDict
from wardkeep.gate.context import CallContext
from wardkeep.model import Effect, Origin, Ruling

LASTS_SECONDS = 1800
"""Long enough for a person to come back to their client's own prompt."""
_MAX_TICKETS = 1000


class Ticket(Struct, frozen=True, kw_only=True):
    """With no call, it is for the default plan."""

    origin: Origin
    context: CallContext
    cwd: str
    session: str = ""
    call: str = ""
    fingerprint: str = ""
    tool: str = ""
    command: str = ""
    process: str = ""
    effects: tuple[Effect, ...] = ()
    granted: tuple[Ruling, ...] = ()
    starts_late: bool = False
    """Whether the client may report on the call before its command has started."""
    issued_at: float = 0.0


class Tickets:
    def __init__(self) -> None:
        self._by_call = BoundedDict[str, Ticket](_MAX_TICKETS)

    def add(self, ticket: Ticket) -> None:
        self._by_call[ticket.call] = ticket

    def get(self, call: str) -> Ticket | None:
        return self._by_call.get(call)

    def take(self, call: str) -> Ticket | None:
        return self._by_call.pop(call, None)

    def claim(self, process: str, cwd: str, commands: Iterable[str]) -> Ticket | None:
        """The newest that fits: an older one like it is for a call that its client declined to make."""
        fresh = [one for one in reversed(self.of_process(process)) if time.monotonic() - one.issued_at < LASTS_SECONDS]
        for command in commands:
            for ticket in fresh:
                if (ticket.command.strip(), ticket.cwd) == (command, cwd):
                    return self.take(ticket.call)
        return None

    def of_process(self, process: str) -> list[Ticket]:
        return [ticket for ticket in self._by_call.values() if process and ticket.process == process]

    def end_turn(self, session: str) -> None:
        for ticket in [ticket for ticket in self._by_call.values() if ticket.session == session]:
            self.take(ticket.call)
