"""Turns what a person names into the calls and the changes that are meant."""

from collections.abc import Sequence
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.snapshots.history import History, is_in_any
from wardkeep.snapshots.journal import Change, ObservedCall
from wardkeep.snapshots.reports import LAST, Scope

LISTED = "`wardkeep undo` lists what can be restored"


class Selection(NamedTuple):
    calls: list[ObservedCall]
    """Oldest first."""
    scope: Scope

    @property
    def roots(self) -> list[str]:
        return sorted({root for call in self.calls for root in call.roots})

    @property
    def start(self) -> int:
        """The journal's last number before any of it."""
        return 0 if self.scope.since is not None else min((call.began for call in self.calls), default=0)

    def covers(self, change: Change) -> bool:
        """Whether it is in the time and the place that are meant, whoever made it."""
        scope = self.scope
        if (scope.since is not None and change.time < scope.since) or change.number <= self.start:
            return False
        if scope.until is not None and change.time > scope.until:
            return False
        return not scope.paths or is_in_any(change.path, scope.paths)

    def own(self, history: History) -> list[Change]:
        """Another session's call may as well have made some of them."""
        ids = {call.id for call in self.calls}
        covered = filter(self.covers, history.changes)
        return [change for change in covered if any(call.id in ids for call in history.makers(change))]


def select(calls: Sequence[ObservedCall], scope: Scope, *, onwards: bool = False) -> Selection:
    """With `onwards`, a turn or a call stands for itself and the rest of its session. Raises InputError."""
    if scope.call:
        return Selection(_from_call(calls, scope.call, onwards), scope)
    chosen = [call for call in calls if not call.is_restore]
    if scope.session in ("", LAST):
        chosen = [call for call in chosen if is_in_project(call, scope.folder)]
    session = scope.session or (LAST if scope.turn else "")
    if session == LAST and chosen:
        session = chosen[-1].session
    if session:
        chosen = [call for call in chosen if call.session == session]
    if scope.turn and chosen:
        chosen = _of_turn(chosen, scope.turn, onwards)
    return Selection(chosen, scope)


def is_in_project(call: ObservedCall, folder: str) -> bool:
    if not folder or any(is_within(folder, root) for root in call.roots):
        return True
    is_named = any(is_within(folder, path) or is_within(path, folder) for path in call.names)
    return is_named or any(is_within(root, folder) for root in call.roots)


def matching(calls: Sequence[ObservedCall], name: str) -> list[ObservedCall]:
    """A call goes by its id, or by either end of that."""
    exact = [call for call in calls if call.id == name]
    return exact or [call for call in calls if call.id.startswith(name) or call.id.endswith(name)]


def _from_call(calls: Sequence[ObservedCall], name: str, onwards: bool) -> list[ObservedCall]:
    found = matching(calls, name)
    if len(found) > 1:
        raise InputError(f"several saved calls match {name}; {LISTED}")
    if not found or not onwards or found[0].is_restore:
        return found
    return [call for call in calls[calls.index(found[0]) :] if call.session == found[0].session]


def _of_turn(calls: list[ObservedCall], name: str, onwards: bool) -> list[ObservedCall]:
    last = calls[-1].turn
    if name != LAST and not (name.isascii() and name.isdecimal() and len(name) < 10 and 1 <= int(name) <= last):
        raise InputError(f'that session has no turn "{name}"; give a number from 1 to {last}, or "last"')
    turn = last if name == LAST else int(name)
    return [call for call in calls if call.turn == turn or (onwards and call.turn > turn)]
