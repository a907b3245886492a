"""Works out what a restore is to do with each path.

A path goes back to what it was before the first change that is to be taken back. If anyone else changed it after that,
it is *contested*. A rewind leaves a contested path alone. An undo names one thing that the person wants back, so it
restores that all the same, having saved what it replaces; but it removes nothing unless the call surely made it.
"""

import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct

from wardkeep.machine.names import as_text
from wardkeep.snapshots import git_state
from wardkeep.snapshots.history import History, by_path, is_in_any
from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.listing import net_changes, shown_name, why_unsaved
from wardkeep.snapshots.reports import Restoration, Restoring
from wardkeep.snapshots.selection import Selection
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.store import raw
from wardkeep.snapshots.versions import ABSENT, GIT_STATE, Version, folder_of

_CONTESTED = "someone else has changed it since; --include-others takes that back too"

Look = Callable[[str, Version], Version]
"""Gives what is at a path now, from what it was last known to be."""


class Step(Struct, frozen=True):
    path: str
    now: Version
    target: Version
    changes: list[Change]
    """Those that it takes back."""
    is_contested: bool = False


class Plan(NamedTuple):
    steps: list[Step]
    in_place: list[Step]
    """What needs nothing done, and counts as taken back."""
    report: Restoration
    """As a preview."""


class Planner:
    def __init__(self, storage: Storage, history: History, request: Restoring, look: Look) -> None:
        self._storage = storage
        self._history = history
        self._request = request
        self._look = look

    def plan(self, selection: Selection) -> Plan:
        plan = Plan([], [], Restoration(dry_run=True))
        trails = by_path(self._to_take_back(selection))
        steps = [self._step(path, changes) for path, changes in sorted(trails.items())]
        made = tuple(f"{step.path}/" for step in steps if _is_new_repository(step))
        for step in steps:
            if _is_new_repository(step):
                plan.report.notes.append(f"{as_text(step.path)} stays: a repository's history is never removed.")
            if step.now.is_like(step.target) or f"{step.path}/".startswith(made) or self._is_new_ref(step, steps):
                plan.in_place.append(step)
            else:
                self._admit(step, plan)
        self._fill_in(plan, selection, trails)
        return plan

    def _to_take_back(self, selection: Selection) -> list[Change]:
        history = self._history
        own = selection.own(history)
        if self._request.include_others:
            ids = {call.id for call in selection.calls}
            covered = filter(selection.covers, history.changes)
            return [change for change in covered if change.call in ids or is_in_any(change.path, selection.roots)]
        # A call that is named is undone again, if the person wants it.
        return [change for change in own if not history.is_undone(change)] or (own if self._names_one_call else [])

    @property
    def _names_one_call(self) -> bool:
        return bool(self._request.scope.call) and not self._request.is_rewind

    def _step(self, path: str, changes: list[Change]) -> Step:
        history = self._history
        trail = history.by_path[path]
        numbers = {change.number for change in changes}
        others = [change for change in trail if change.number > changes[0].number and change.number not in numbers]
        is_contested = any(not (history.is_undone(change) or history.is_by_restore(change)) for change in others)
        last_seen = trail[-1].after
        now = self._look(path, last_seen or trail[-1].before)
        if last_seen and not last_seen.is_like(now) and not self._request.include_others:
            is_contested = True  # Outside a workspace, nobody saw it happen.
        return Step(path, now, changes[0].before, changes, is_contested)

    def _is_new_ref(self, step: Step, steps: list[Step]) -> bool:
        """A branch, tag or stash that was added loses nothing, so it stays, unless it is checked out."""
        if step.now.kind != "ref" or step.target.is_there:
            return False
        root, _, name = step.path.partition(GIT_STATE)
        head = root + GIT_STATE + git_state.HEAD
        heads = (other.target for other in steps if other.path == head and not other.is_contested)
        return next(heads, self._storage.present.at(head)).content != git_state.SYMBOLIC + as_text(name)

    def _admit(self, step: Step, plan: Plan) -> None:
        name = shown_name(step.path)
        if (
            not self._request.is_rewind
            and step.now.is_there
            and step.now.kind != step.target.kind
            and not self._is_sure(step)
        ):
            if step.target.is_there:
                plan.report.failed[name] = _IN_THE_WAY.get(step.now.kind, _IN_THE_WAY["file"])
            elif step.now.kind != "folder":
                plan.report.left.append(name)
        elif step.is_contested and self._gives_way(step):
            if "folder" in (step.now.kind, step.target.kind) and not step.target.has_bytes and not step.now.has_bytes:
                return  # What is in it decides.
            plan.report.failed[name] = _CONTESTED if self._request.is_rewind else "it has changed again since"
        elif why := why_unsaved(self._storage, step.target):
            plan.report.failed[name] = why
        else:
            plan.steps.append(step)

    def _gives_way(self, step: Step) -> bool:
        if GIT_STATE not in step.path:
            return self._request.is_rewind
        # A contested branch comes back under another name, which takes nothing from anyone.
        return not step.target.is_there or step.path.endswith((GIT_STATE + git_state.HEAD, GIT_STATE + git_state.INDEX))

    def _is_sure(self, step: Step) -> bool:
        """Whether what is there now is the calls' own work. One that was not seen to end is blamed for too much."""
        makers = [call for change in step.changes for call in self._history.makers(change)]
        is_added = not step.target.is_there
        is_theirs = all(
            call.was_seen_to_end or (is_added and _names_exactly(call.names, step.path, call.loses)) for call in makers
        )
        return is_theirs and not step.is_contested

    def _fill_in(self, plan: Plan, selection: Selection, trails: dict[str, list[Change]]) -> None:
        report = plan.report
        for step in _worth_naming(plan.steps):
            (report.restored if step.target.is_there or GIT_STATE in step.path else report.removed).append(
                shown_name(step.path)
            )
        report.unchanged = [shown_name(step.path) for step in plan.in_place if step.target.has_bytes]
        if self._request.is_rewind:
            report.left += self._left_to_others(selection, trails)
        outline = [(raw(step.path), step.now.content, step.target.content, step.target.mode) for step in plan.steps]
        report.plan = hashlib.sha256(repr(outline).encode(errors="replace")).hexdigest()

    def _left_to_others(self, selection: Selection, trails: dict[str, list[Change]]) -> list[str]:
        history = self._history
        changes = (
            change
            for change in filter(selection.covers, history.changes)
            if change.path not in trails and is_in_any(change.path, selection.roots)
        )
        return [shown_name(net.path) for net in net_changes(changes)]


_IN_THE_WAY = {
    "link": "a link now leads from there to somewhere else; remove it and undo again",
    "folder": "a folder stands there now; move it aside and undo again",
    "file": "a file stands there now; move it aside and undo again",
}


def _names_exactly(names: Iterable[str], path: str, loses: bool) -> bool:
    """A call that loses a folder names it too, and did not make what is in it now."""
    shown = as_text(path)
    return any(name == shown or name.startswith(f"{shown}/") for name in names) or (
        not loses and is_in_any(path, names)
    )


def _is_new_repository(step: Step) -> bool:
    return step.path.endswith("/.git") and step.now.kind == "folder" and step.target == ABSENT


def _worth_naming(steps: list[Step]) -> list[Step]:
    """A folder that comes or goes is named only if nothing in it is."""
    implied = {folder_of(step.path) for step in steps}
    return [
        step
        for step in steps
        if not (step.path in implied and {step.now.kind, step.target.kind} == {"folder", "absent"})
    ]
