"""Works out what a restore is to do with each path.

A path goes back to what it was before the first change that is to be taken back, unless there is a reason to hold it
back. The reasons are tried in this order:

| The path                                     | A rewind   | An undo                                          |
|----------------------------------------------|------------|--------------------------------------------------|
| was changed by someone else afterwards       | fails      | restores it, having saved that, but removes none |
| changed while another session's call ran     | fails      | restores it only if it is gone or empty          |
| was added by a call that was not seen to end | removes it | removes it only if the call named it             |
| has no copy, and was not merely moved        | fails      | fails                                            |

An undo goes further in restoring, since the person has named one thing that they want back.
"""

import hashlib
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec.structs import replace

from wardkeep.machine.names import as_text
from wardkeep.snapshots import git_plan
from wardkeep.snapshots.history import History, by_path, is_in_any
from wardkeep.snapshots.journal import Change, ObservedCall
from wardkeep.snapshots.listing import net_changes, shown_name, why_unsaved
from wardkeep.snapshots.reports import Restoration, Restoring
from wardkeep.snapshots.selection import Selection
from wardkeep.snapshots.steps import Step
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.store import raw
from wardkeep.snapshots.versions import ABSENT, GIT_STATE, Version, folder_of

_REMEDY = "`wardkeep rewind --include-others` takes that back too"
_WHY_CONTESTED = {
    "changed-since": f"someone else has changed it since; {_REMEDY}",
    "overlapped": f"another session's call ran at the same time, and may have changed it; {_REMEDY}",
}
_IN_THE_WAY = {
    "link": "a link now leads from there to somewhere else; remove it and undo again",
    "folder": "a folder stands there now; move it aside and undo again",
    "file": "a file stands there now; move it aside and undo again",
}

Look = Callable[[str, Version], Version]
"""Gives what is at a path now, from what it was last known to be."""


class Plan(NamedTuple):
    steps: list[Step]
    in_place: list[Step]
    """What needs nothing done, and counts as taken back."""
    report: Restoration
    """As a preview."""


class _Decision(NamedTuple):
    what: Literal["do", "in-place", "fail", "leave", "skip"]
    why: str = ""


_DO = _Decision("do")


class Planner:
    def __init__(self, storage: Storage, history: History, request: Restoring, look: Look) -> None:
        self._storage = storage
        self._history = history
        self._request = request
        self._look = look

    def plan(self, selection: Selection) -> Plan:
        plan = Plan([], [], Restoration(dry_run=True))
        trails = by_path(self._to_take_back(selection))
        steps = [self._step(path, changes, selection) for path, changes in sorted(trails.items())]
        new_repositories = tuple(f"{step.path}/" for step in steps if _is_new_repository(step))
        plan.report.notes += [
            f"{as_text(path[:-1])} stays: a repository's history is never removed." for path in new_repositories
        ]
        steps = [step for step in steps if not f"{step.path}/".startswith(new_repositories)]
        steps = git_plan.with_fates(self._storage.present, self._with_moves(steps))
        for step in steps:
            self._enter(step, self._decide(step), plan)
        if self._request.is_rewind:
            plan.report.left += self._left_to_others(selection, trails)
        _sum_up(plan)
        return plan

    def _to_take_back(self, selection: Selection) -> list[Change]:
        history = self._history
        if self._request.include_others:
            ids = {call.id for call in selection.calls}
            covered = filter(selection.covers, history.changes)
            return [change for change in covered if change.call in ids or is_in_any(change.path, selection.roots)]
        own = selection.own(history)
        not_yet_undone = [change for change in own if not history.is_undone(change)]
        is_undone_again = self._request.scope.call and not (self._request.is_rewind or not_yet_undone)
        return own if is_undone_again else not_yet_undone

    def _step(self, path: str, changes: list[Change], selection: Selection) -> Step:
        history = self._history
        trail = history.by_path[path]
        last_seen = trail[-1].after
        step = Step(path, self._look(path, last_seen or trail[-1].before), changes[0].before, changes)
        if self._request.include_others:
            return step
        numbers = {change.number for change in changes}
        later = [change for change in trail if change.number > changes[0].number and change.number not in numbers]
        by_others = [change for change in later if not (history.is_undone(change) or history.is_by_restore(change))]
        changed_unseen = last_seen and not last_seen.is_like(step.now)  # As happens outside a workspace.
        if by_others or changed_unseen:
            return replace(step, contest="changed-since")
        if {call.session for call in self._makers(step)} - {call.session for call in selection.calls}:
            return replace(step, contest="overlapped")
        return step

    def _with_moves(self, steps: list[Step]) -> list[Step]:
        """A file with no copy that was only moved is known again by its size and time."""
        removable = [step for step in steps if step.now.gap and not step.target.is_there and self._decide(step) == _DO]
        sources = {step.now.content: step for step in removable if step.now.kind == "file"}
        moved: dict[str, Step] = {}
        for step in steps:
            if step.target.gap and not step.now.is_there and (source := sources.pop(step.target.content, None)):
                moved[step.path] = replace(step, moved_to=source.path)
                moved[source.path] = replace(source, is_moved_away=True)
        return [moved.get(step.path, step) for step in steps]

    def _decide(self, step: Step) -> _Decision:
        if step.now.is_like(step.target) or step.ref_fate == "stays":
            return _Decision("in-place")
        if GIT_STATE in step.path and step.contest and step.ref_fate != "renamed":
            return _Decision("fail", _WHY_CONTESTED[step.contest])
        if GIT_STATE not in step.path:
            decision = self._for_rewind(step) if self._request.is_rewind else self._for_undo(step)
            if decision != _DO:
                return decision
        why = "" if step.moved_to else why_unsaved(self._storage, step.target)
        return _Decision("fail", why) if why else _DO

    def _for_rewind(self, step: Step) -> _Decision:
        if not step.contest:
            return _DO
        if {step.now.kind, step.target.kind} <= {"folder", "absent"}:
            return _Decision("skip")  # What is in it decides.
        return _Decision("fail", _WHY_CONTESTED[step.contest])

    def _for_undo(self, step: Step) -> _Decision:
        removes = step.now.is_there and step.now.kind != step.target.kind
        if removes and (step.contest or not self._is_surely_theirs(step)):
            if step.target.is_there:
                return _Decision("fail", _IN_THE_WAY[step.now.kind])
            return _Decision("skip" if step.now.kind == "folder" else "leave")
        if step.contest == "overlapped" and step.now.size:
            return _Decision("fail", _WHY_CONTESTED[step.contest])
        return _DO

    def _is_surely_theirs(self, step: Step) -> bool:
        """A call that was not seen to end is blamed for all that happened until the next one."""
        return all(call.was_seen_to_end or _set_out_to_add(call, step) for call in self._makers(step))

    def _makers(self, step: Step) -> list[ObservedCall]:
        return [call for change in step.changes for call in self._history.makers(change)]

    def _enter(self, step: Step, decision: _Decision, plan: Plan) -> None:
        match decision.what:
            case "do":
                plan.steps.append(step)
            case "in-place":
                plan.in_place.append(step)
            case "fail":
                plan.report.failed[shown_name(step.path)] = decision.why
            case "leave":
                plan.report.left.append(shown_name(step.path))

    def _left_to_others(self, selection: Selection, trails: dict[str, list[Change]]) -> list[str]:
        covered = filter(selection.covers, self._history.changes)
        changes = (
            change for change in covered if change.path not in trails and is_in_any(change.path, selection.roots)
        )
        return [shown_name(net.path) for net in net_changes(changes)]


def _set_out_to_add(call: ObservedCall, step: Step) -> bool:
    if step.target.is_there:
        return False
    path = as_text(step.path)
    if any(name == path or name.startswith(f"{path}/") for name in call.names):
        return True
    # A call that loses a folder names it too, and did not make what is in it now.
    return not call.loses and is_in_any(step.path, call.names)


def _is_new_repository(step: Step) -> bool:
    return step.path.endswith("/.git") and step.now.kind == "folder" and step.target == ABSENT


def _sum_up(plan: Plan) -> None:
    report = plan.report
    implied = {folder_of(step.path) for step in plan.steps}
    for step in plan.steps:
        name = shown_name(step.path)
        if step.path in implied and {step.now.kind, step.target.kind} == {"folder", "absent"}:
            continue  # A folder that comes or goes is named only if nothing in it is.
        if step.ref_fate == "elsewhere":
            report.left.append(name)
        elif step.ref_fate == "renamed":
            report.failed[name] = git_plan.why_not_moved(step)
        elif step.target.is_there or GIT_STATE in step.path:
            report.restored.append(name)
        else:
            report.removed.append(name)
    report.unchanged = [shown_name(step.path) for step in plan.in_place if step.target.has_bytes]
    outline = [(raw(step.path), step.now.content, step.target.content, step.target.mode) for step in plan.steps]
    report.plan = hashlib.sha256(repr(outline).encode(errors="replace")).hexdigest()
