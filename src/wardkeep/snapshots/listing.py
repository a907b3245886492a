"""Sums up changes for a person: one line for each path, and one for each call that can be undone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wardkeep.machine.names import as_text
from wardkeep.snapshots.diff import diff, secret_contents
from wardkeep.snapshots.history import History, by_path, is_in_any
from wardkeep.snapshots.journal import Change, ObservedCall
from wardkeep.snapshots.reports import CallSummary, ChangeList, ChangeWord, PathChange, SavedCall, SavedEntry
from wardkeep.snapshots.selection import Selection
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import GAPS, GIT_STATE, Version, folder_of

DROPPED = "its copy was dropped to make room"


class NetChange(NamedTuple):
    path: str
    before: Version
    after: Version
    changes: list[Change]

    @property
    def word(self) -> ChangeWord:
        if not self.before.is_there:
            return "added"
        return "modified" if self.after.is_there else "deleted"


def net_changes(changes: Iterable[Change]) -> list[NetChange]:
    """Each path's first version and its last, where they differ. A folder is left out if a path in it is listed."""
    found = []
    for path, trail in sorted(by_path(change for change in changes if change.after).items()):
        before, after = trail[0].before, trail[-1].after
        if after and not before.is_like(after):
            found.append(NetChange(path, before, after, trail))
    implied = {folder_of(net.path) for net in found}
    return [
        net for net in found if not (net.path in implied and {net.before.kind, net.after.kind} == {"folder", "absent"})
    ]


def change_list(storage: Storage, history: History, selection: Selection, *, with_diffs: bool) -> ChangeList:
    listed = []
    calls: dict[str, ObservedCall] = {}
    secret = secret_contents(storage, history.changes) if with_diffs else set()
    in_view = list(_in_view(history, selection))
    if not selection.scope.call:
        in_view = _without_later_undos(history, in_view)
    for net in net_changes(in_view):
        versions = (version for change in history.by_path[net.path] for version in (change.before, change.after))
        is_secret = any(version and version.content in secret for version in versions)
        during = {call.id: call for change in net.changes for call in history.during(change)}
        calls |= during
        listed.append(
            PathChange(
                path=as_text(net.path),
                change=net.word,
                kind=net.after.kind if net.after.is_there else net.before.kind,
                calls=list(during),
                between_calls=not all(map(history.during, net.changes)),
                undone=all(map(history.is_undone, net.changes)),
                not_saved=why_unsaved(storage, net.before),
                diff=diff(storage, net.before, net.after, is_secret=is_secret) if with_diffs else None,
            )
        )
    summaries = [CallSummary(one.id, one.session, one.turn, one.time, one.summary) for one in calls.values()]
    return ChangeList(listed, sorted(summaries, key=lambda call: call.time), selection.roots)


def _without_later_undos(history: History, changes: list[Change]) -> list[Change]:
    """Leaves out what was taken back after them. An undo among them cancels out by itself."""
    makers = {change.call for change in changes}
    return [change for change in changes if change.undone_by in makers or not history.is_undone(change)]


def why_unsaved(storage: Storage, version: Version) -> str:
    if version.gap:
        return f"no copy was kept: {GAPS[version.gap]}"
    return "" if storage.has_copy(version) else DROPPED


def saved_calls(history: History) -> Iterator[SavedCall]:
    """The calls that changed something, and those that are about to lose something."""
    made = history.by_call()
    for number, call in enumerate(history.calls.values(), 1):
        changes = made.get(call.id, [])
        if changes or (call.loses and call.ended is None):
            yield SavedCall(
                id=call.id,
                call=call.id,
                session=call.session,
                summary=call.summary,
                saved_at=call.time,
                number=number,
                project=call.roots[0] if call.roots else "",
                undone=bool(changes) and all(map(history.is_undone, changes)),
                entries=[_entry(trail[0]) for trail in by_path(changes).values()],
            )


def shown_name(path: str) -> str:
    root, separator, name = as_text(path).partition(GIT_STATE)
    return f"{name} in {root}" if separator else root


def _entry(change: Change) -> SavedEntry:
    root, _, ref = as_text(change.path).partition(GIT_STATE)
    before = change.before
    return SavedEntry(root, before.kind, "" if before.gap else before.content, before.mode, before.size, ref)


def _in_view(history: History, selection: Selection) -> Iterator[Change]:
    """What changed during the chosen calls, and between them. Since a time, all that changed in their workspaces."""
    ids, roots = {call.id for call in selection.calls}, selection.roots
    last = max((2**62 if call.ended is None else call.ended for call in selection.calls), default=0)
    is_by_time = selection.scope.since is not None and not selection.scope.session
    for change in filter(selection.covers, history.changes):
        during = history.during(change)
        is_between = not during and change.number <= last
        if any(call.id in ids for call in during) or ((is_between or is_by_time) and is_in_any(change.path, roots)):
            yield change
