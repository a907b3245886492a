"""What a person asks of the store: to list changes, and to take them back."""

import contextlib
import os
import shlex
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep.errors import InputError
from wardkeep.ids import new_id
from wardkeep.machine.names import as_text
from wardkeep.snapshots import listing
from wardkeep.snapshots.ahead import look_unless_same
from wardkeep.snapshots.git_restore import GitRestore
from wardkeep.snapshots.history import History, is_in_any
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.keeper import Keeper, Observation
from wardkeep.snapshots.plan import Plan, Planner
from wardkeep.snapshots.reports import LAST, ChangeList, Restoration, Restoring, SavedCall, Scope
from wardkeep.snapshots.restore import FileRestore
from wardkeep.snapshots.selection import LISTED, Selection, select
from wardkeep.snapshots.steps import Step
from wardkeep.snapshots.versions import ABSENT, GAPS, GIT_STATE, Gap, Version, leads_elsewhere
from wardkeep.snapshots.workspace import Workspace


class Restored(NamedTuple):
    report: Restoration
    selection: Selection
    undone: list[str] = []
    """The calls whose changes have now all been taken back."""
    closed: list[Observation] = []


class Recovery:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._storage = keeper.storage
        self._journal = keeper.storage.journal

    def changes(self, scope: Scope, *, with_diffs: bool) -> ChangeList:
        selection = select(self._journal.calls(), scope)
        with self._caught_up(selection, walks=False):
            history = History(self._journal, selection.start)
        return listing.change_list(self._storage, history, selection, with_diffs=with_diffs)

    def saved_calls(self) -> list[SavedCall]:
        with self._caught_up(Selection(self._journal.open_calls(), Scope()), walks=False):
            return list(listing.saved_calls(History(self._journal)))

    def restore(self, request: Restoring) -> Restored:
        """Raises InputError if nothing is known of what it names."""
        scope = request.scope
        if scope.paths and _wants_the_latest(request):
            scope = replace(scope, folder=scope.paths[0])  # The path says which project is meant.
        selection = select(self._journal.calls(), scope, onwards=request.is_rewind)
        if not selection.calls:
            raise InputError(_nothing_for(request.scope))
        if _wants_the_latest(request):
            selection = self._latest(selection, request)
        with self._caught_up(selection, walks=True) as workspaces:
            history = History(self._journal, selection.start)
            plan = Planner(self._storage, history, request, self._look).plan(selection)
            if request.dry_run:
                return Restored(plan.report, selection)
            if request.previewed not in ("", plan.report.plan):
                raise InputError("files have changed since the preview, so nothing was restored; look again")
            closed = self._keeper.close_calls(call for call in self._journal.open_calls() if _touches(call, selection))
            with self._storage.contents.holding(step.target.content for step in plan.steps):
                report = self._carry_out(plan, selection, workspaces, history, request)
            return Restored(report, selection, self._undone(selection), closed)

    @contextlib.contextmanager
    def _caught_up(self, selection: Selection, *, walks: bool) -> Iterator[list[Workspace]]:
        with self._keeper.holding(selection.roots) as workspaces:
            for workspace in workspaces:
                workspace.catch_up([workspace.root] if walks else [])
            for call in selection.calls:
                if call.ended is None:
                    self._keeper.ahead.look_again(call.id, self._keeper.settings)
            yield workspaces

    def _latest(self, selection: Selection, request: Restoring) -> Selection:
        """The newest call that has something left to take back, so that each time goes one further."""
        still_open = Selection([call for call in selection.calls if call.ended is None], Scope())
        with self._caught_up(selection if selection.scope.paths else still_open, walks=False):
            history = History(self._journal, selection.start)
        made = history.by_call()
        for call in reversed(selection.calls):
            one = Selection([call], selection.scope)
            if all(history.is_undone(change) or not one.covers(change) for change in made.get(call.id, [])):
                continue
            plan = Planner(self._storage, history, request, self._look).plan(one)
            if plan.steps or plan.report.failed:
                return one
        if selection.scope.paths and not selection.own(history):
            raise InputError(_no_calls_change(selection, history))
        return Selection([], selection.scope)

    def _look(self, path: str, known: Version) -> Version:
        """What is at a path now. No copy is kept."""
        if GIT_STATE in path:
            return self._storage.present.at(path)
        with self._storage.copier(keeps=False) as copier:
            return look_unless_same(copier, path, known, _any_size)

    def _carry_out(
        self, plan: Plan, selection: Selection, workspaces: list[Workspace], history: History, request: Restoring
    ) -> Restoration:
        report = replace(plan.report, dry_run=False)
        call = ObservedCall(
            id=new_id(),
            summary=_summary(request, selection),
            time=time.time(),
            roots=tuple(selection.roots),
            is_restore=True,
            was_seen_to_end=True,
            began=self._journal.last_number,
            ended=self._journal.last_number,  # Its changes bear its id.
        )
        failed: dict[str, str] = {}
        if plan.steps:
            self._journal.save_call(call)
            steps = [self._made_readable(step) for step in plan.steps]
            failed = self._save_the_present(call, steps)
            failed |= self._put_back([step for step in steps if step.path not in failed], history, report)
            self._observe(call, plan.steps, workspaces)
            report.reverse = call.id if any(not one.is_void for one in self._journal.changes_for(call.id)) else ""
        done = [step for step in (*plan.steps, *plan.in_place) if step.path not in failed]
        self._journal.mark_undone([change.number for step in done for change in step.changes], call.id)
        report.failed |= {listing.shown_name(path): why for path, why in failed.items()}
        report.restored = [name for name in report.restored if name not in report.failed]
        report.removed = [name for name in report.removed if name not in report.failed]
        return report

    def _save_the_present(self, call: ObservedCall, steps: list[Step]) -> dict[str, str]:
        """Returns why each path that could not be saved was not.

        The cap does not count here, since making room could drop what is about to be restored.
        """

        def needs_copy(step: Step) -> bool:
            held = self._storage.present.at(step.path)
            is_held = is_in_any(step.path, call.roots) and held.is_like(step.now) and not held.gap
            return not (is_held or step.is_moved_away or step.moved_to or GIT_STATE in step.path)

        def spend(size: int) -> Gap:
            return "no-room" if size > self._keeper.room.free_on_disk() else ""

        gaps = self._keeper.ahead.save_all(call.id, [step.path for step in steps if needs_copy(step)], spend)
        return {path: f"what is there now could not be saved first: {GAPS[gap]}" for path, gap in gaps.items()}

    def _made_readable(self, step: Step) -> Step:
        """A file that the call has closed to us gets its mode back first, so that it can be saved."""
        if step.now.gap == "unreadable" and step.now.kind == step.target.kind == "file":
            with contextlib.suppress(OSError):
                if not leads_elsewhere(step.path):
                    os.chmod(step.path, step.target.mode)
            return replace(step, now=self._look(step.path, ABSENT))
        return step

    def _put_back(self, steps: list[Step], history: History, report: Restoration) -> dict[str, str]:
        """Returns why each path that failed did."""

        def former_mode(folder: str) -> int | None:
            modes = [change.before.mode for change in history.by_path.get(folder, []) if change.before.kind == "folder"]
            return modes[-1] if modes else None

        files = FileRestore(self._storage, self._look, former_mode)
        files.run([step for step in steps if GIT_STATE not in step.path])
        for folder in files.kept_folders:
            with contextlib.suppress(ValueError):
                report.removed.remove(as_text(folder))
            if not any(other.startswith(f"{folder}/") for other in files.kept_folders):
                report.notes.append(f"{as_text(folder)} stays: it holds a cache, or files that others made.")
        by_repository: dict[str, dict[str, Step]] = defaultdict(dict)
        for step in steps:
            root, is_gits, name = step.path.partition(GIT_STATE)
            if is_gits:
                by_repository[root][name] = step
        failed = files.failed
        for root, its_steps in by_repository.items():
            git = GitRestore(self._storage, root, its_steps)
            git.run()
            failed |= git.failed
            report.notes += git.notes
        return failed

    def _observe(self, call: ObservedCall, steps: list[Step], workspaces: list[Workspace]) -> None:
        paths = {step.path for step in steps}
        self._keeper.ahead.look_again(call.id, self._keeper.settings)
        for workspace in workspaces:
            workspace.catch_up(restore=call.id, restored=paths)

    def _undone(self, selection: Selection) -> list[str]:
        history = History(self._journal, selection.start)
        made = history.by_call()
        return [call.id for call in selection.calls if made.get(call.id) and all(map(history.is_undone, made[call.id]))]


def _any_size(_: int) -> Gap:
    return ""


def _wants_the_latest(request: Restoring) -> bool:
    scope = request.scope
    return not (request.is_rewind or scope.call or scope.session)


def _touches(call: ObservedCall, selection: Selection) -> bool:
    return call.id in {chosen.id for chosen in selection.calls} or not set(call.roots).isdisjoint(selection.roots)


def _summary(request: Restoring, selection: Selection) -> str:
    first = selection.calls[0].id if selection.calls else ""
    if not request.is_rewind:
        return f"Undo of {first}"
    return "Rewind to a time" if request.scope.since is not None else f"Rewind to before {first}"


def _no_calls_change(selection: Selection, history: History) -> str:
    changes = list(filter(selection.covers, history.changes))
    if not changes:
        return _nothing_for(selection.scope)
    path, when = selection.scope.paths[0], datetime.fromtimestamp(changes[-1].time - 1).isoformat(timespec="seconds")
    line = f"wardkeep rewind --to {when} --include-others {shlex.quote(path)}"
    return f"no agent's call changed {path}, but it did change between calls; `{line}` takes that back"


def _nothing_for(scope: Scope) -> str:
    session = "" if scope.session == LAST else scope.session
    if what := scope.call or ", ".join(scope.paths) or session:
        return f"nothing is saved for {what}; {LISTED}"
    if scope.folder:
        return (
            f"nothing is saved for undo in {scope.folder}; go to the project that the agent worked in, or name a call"
        )
    return "nothing is saved for undo, since no agent's call has changed a file"
