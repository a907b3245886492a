"""The released shell calls whose commands have yet to start.

Each holds what its plan will be made from. It is used once, expires, and is bound to the client's process, the
folder and the very command. None is stored: after a restart a command gets the default plan.
"""

import time
from collections.abc import Iterable

from msgspec import Struct

from wardkeep.approvals.questions import Asker
from wardkeep.bounded import BoundedDict
from wardkeep.gate.context import CallContext
from wardkeep.model import Effect, Origin, Ruling

LASTS_SECONDS = 1800
"""Long enough for a person to come back to their client's own prompt."""
_MAX_PENDING = 1000


class PendingCommand(Struct, frozen=True, kw_only=True):
    """With no call, it is for the default plan."""

    origin: Origin
    context: CallContext
    cwd: str
    session: str = ""
    call: str = ""
    asker: Asker | None = None
    tool: str = ""
    command: str = ""
    process: str = ""
    effects: tuple[Effect, ...] = ()
    granted: tuple[Ruling, ...] = ()
    starts_late: bool = False
    """Whether the client may report on the call before its command has started."""
    issued_at: float = 0.0


class PendingCommands:
    def __init__(self) -> None:
        self._by_call = BoundedDict[str, PendingCommand](_MAX_PENDING)

    def add(self, pending: PendingCommand) -> None:
        self._by_call[pending.call] = pending

    def get(self, call: str) -> PendingCommand | None:
        return self._by_call.get(call)

    def take(self, call: str) -> PendingCommand | None:
        return self._by_call.pop(call, None)

    def claim(self, process: str, cwd: str, commands: Iterable[str]) -> PendingCommand | None:
        """The newest that fits: an older one like it is for a call that its client declined to make."""
        fresh = [one for one in reversed(self.of_process(process)) if time.monotonic() - one.issued_at < LASTS_SECONDS]
        for command in commands:
            for pending in fresh:
                if (pending.command.strip(), pending.cwd) == (command, cwd):
                    return self.take(pending.call)
        return None

    def of_process(self, process: str) -> list[PendingCommand]:
        return [pending for pending in self._by_call.values() if process and pending.process == process]

    def end_turn(self, session: str) -> None:
        for pending in [pending for pending in self._by_call.values() if pending.session == session]:
            self.take(pending.call)
