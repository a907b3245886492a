"""Says during which calls each change was made, and whose it is taken to be."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from wardkeep.globs import is_within
from wardkeep.machine.names import as_text
from wardkeep.snapshots.journal import Change, Journal, ObservedCall


class History:
    """The journal after some number."""

    def __init__(self, journal: Journal, after: int = 0) -> None:
        self.changes = [change for change in journal.changes(after) if not change.is_void]
        self.calls = {call.id: call for call in journal.calls()}
        self.by_path = by_path(self.changes)
        self._during: dict[int, list[ObservedCall]] = defaultdict(list)
        numbers = [change.number for change in self.changes]
        for call in self.calls.values():
            last = len(numbers) if call.ended is None else bisect_right(numbers, call.ended)
            for change in self.changes[bisect_right(numbers, call.began) : last]:
                if not change.call and is_in_any(change.path, call.roots):
                    self._during[change.number].append(call)

    def during(self, change: Change) -> list[ObservedCall]:
        """The calls that ran while a change was made. Empty for one that was made between calls."""
        if change.call:
            return [self.calls[change.call]] if change.call in self.calls else []
        return self._during.get(change.number, [])

    def makers(self, change: Change) -> list[ObservedCall]:
        """The likeliest of the calls during which it was made: those that named the path, else those with a program.

        Failing both, a call that was seen to end may have done more than was predicted.
        """
        calls = self.during(change)
        if change.call:
            return calls
        naming = [call for call in calls if _names(call, change)]
        running_programs = [call for call in calls if not call.names_all]
        return naming or running_programs or [call for call in calls if call.was_seen_to_end and not call.is_file_tool]

    def is_by_restore(self, change: Change) -> bool:
        return any(call.is_restore for call in self.during(change))

    def is_undone(self, change: Change) -> bool:
        """Whether a restore took it back, and that restore has not itself been undone."""
        if not change.undone_by:
            return False
        undoing = (later for later in self.by_path[change.path] if later.call == change.undone_by)
        return not any(self.is_undone(later) for later in undoing if later.number > change.number)

    def by_call(self) -> dict[str, list[Change]]:
        made: dict[str, list[Change]] = defaultdict(list)
        for change in self.changes:
            for call in self.makers(change):
                made[call.id].append(change)
        return made


def _names(call: ObservedCall, change: Change) -> bool:
    """Whether the call named the changed path. A folder that had to be made for a named path counts too."""
    is_above = not change.before.is_there and any(is_within(name, as_text(change.path)) for name in call.names)
    return is_above or is_in_any(change.path, call.names)


def by_path(changes: Iterable[Change]) -> dict[str, list[Change]]:
    trails: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        trails[change.path].append(change)
    return trails


def is_in_any(path: str, folders: Iterable[str]) -> bool:
    path = as_text(path)
    return any(is_within(path, folder) for folder in folders)
