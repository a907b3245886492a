"""Serves `changes`, `undo` and `rewind`, and holds what they say against the record."""

import asyncio
from collections.abc import Iterator

from msgspec.structs import replace

from wardkeep.daemon.peer import Incoming
from wardkeep.gate.gate import Gate
from wardkeep.home import Home
from wardkeep.ipc.controls import ListingChanges
from wardkeep.model import IRREVERSIBLE
from wardkeep.record.events import RecordedEffect, UndoneBody, seconds_of, timestamp
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.snapshots.keeper import Keeper
from wardkeep.snapshots.recovery import Recovery, Restored
from wardkeep.snapshots.reports import LAST, ChangeList, LastingEffect, Restoration, Restoring, SavedCall, Scope
from wardkeep.snapshots.selection import Selection, matching

_MOST_LASTING = 200


class Restores:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    async def changes(self, incoming: Incoming, listing: ListingChanges) -> ChangeList:
        if listing.with_diffs:
            incoming.peer.refuse_if_confined()  # A diff could show what is hidden from it.

        def work(keeper: Keeper) -> ChangeList:
            scope = _with_whole_ids(self._gate.home, listing.scope)
            return Recovery(keeper).changes(scope, with_diffs=listing.with_diffs)

        await self._gate.observer.settled()
        return await self._gate.observer.using(work)

    async def saved_calls(self, _: Incoming, __: None) -> list[SavedCall]:
        def work(keeper: Keeper) -> list[SavedCall]:
            return list(_as_recorded(self._gate.home, Recovery(keeper).saved_calls()))

        return await self._gate.observer.using(work)

    async def restore(self, _: Incoming, request: Restoring) -> Restoration:
        # Shielded: a restore that has begun is finished and recorded even if the person presses Ctrl-C.
        return await asyncio.shield(self._restore(request))

    async def _restore(self, request: Restoring) -> Restoration:
        await self._gate.observer.settled()
        restored = await self._gate.observer.using(lambda keeper: _restore(self._gate.home, keeper, request))
        report = restored.report
        self._gate.observer.note_ended(restored.closed)
        if not request.dry_run:
            count = len(report.restored) + len(report.removed)
            self._gate.record.append(
                "control", "undone", UndoneBody(restored.undone, count, report.reverse, len(report.failed))
            )
        return report


def _restore(home: Home, keeper: Keeper, request: Restoring) -> Restored:
    scope = _with_whole_ids(home, request.scope)
    if request.is_rewind and scope.call and not matching(keeper.storage.journal.calls(), scope.call):
        scope = _as_a_moment(home, scope)
    restored = Recovery(keeper).restore(replace(request, scope=scope))
    if not scope.paths:
        restored.report.lasting = _lasting_effects(home, restored.selection, request.is_rewind)
    return restored


def _as_recorded(home: Home, saved: list[SavedCall]) -> Iterator[SavedCall]:
    """With what the record says of each. One that was left to the client and has changed nothing is not listed."""
    with Log(home) as record:
        for call in saved:
            logged = next(record.calls(Filter(call=call.call)), None)
            if not logged:
                yield call
            elif logged.state != "left_to_client" or call.entries:
                yield replace(call, project=logged.project or call.project, client=logged.client, ran=logged.ran)


def _with_whole_ids(home: Home, scope: Scope) -> Scope:
    if scope.session in ("", LAST):
        return scope
    with Log(home) as record:
        return replace(scope, session=record.session_named(scope.session))


def _as_a_moment(home: Home, scope: Scope) -> Scope:
    """Only the record knows a call that read, or was refused."""
    with Log(home) as record:
        call = record.call_named(scope.call)
    if not call:
        return scope
    return replace(scope, call="", session=call.session, since=seconds_of(call.time))


def _lasting_effects(home: Home, selection: Selection, is_rewind: bool) -> list[LastingEffect]:
    """From the record, which also has the calls that changed no file."""
    since = selection.scope.since
    calls = [call for call in selection.calls if not call.is_restore and (since is None or call.time >= since)]
    chosen = {call.id for call in calls}
    found = []
    with Log(home) as record:
        for session in dict.fromkeys(call.session for call in calls):
            start = timestamp(min(call.time for call in calls if call.session == session))
            for call in record.calls(Filter(session=session, since=start)):
                if call.id in chosen or is_rewind:
                    found += _lasting_in(call)
    return found[:_MOST_LASTING]


def _lasting_in(call: LoggedCall) -> list[LastingEffect]:
    if call.ran == "no":
        return []
    return [
        LastingEffect(call.id, effect.kind, effect.command or effect.target, call.ran)
        for effect in call.effects
        if _lasts(effect)
    ]


def _lasts(effect: RecordedEffect) -> bool:
    if effect.path and "remote" not in effect.traits:
        return False
    if effect.kind == "net.send":
        return "loopback" not in effect.traits
    return effect.kind in IRREVERSIBLE or effect.kind in ("db.write", "file.write")
