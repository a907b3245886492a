"""The way in: follows workspaces, and marks where each call begins and ends. Any thread may call it."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep.errors import UnavailableError
from wardkeep.globs import is_within
from wardkeep.home import Home, near_home
from wardkeep.machine.names import as_text, on_disk
from wardkeep.policy.schema import Undo
from wardkeep.snapshots import bounds
from wardkeep.snapshots.ahead import Ahead, Wanted
from wardkeep.snapshots.history import is_in_any
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.listing import NetChange, net_changes
from wardkeep.snapshots.migration import take_in_manifests
from wardkeep.snapshots.room import Room
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.surprises import surprise
from wardkeep.snapshots.versions import GAPS
from wardkeep.snapshots.workspace import Workspace

_MAX_FOLLOWED = 16


class UnsavedOutputError(UnavailableError):
    """A file in a folder such as `out` cannot be saved."""


class Observation(NamedTuple):
    """What changed during a call."""

    call: ObservedCall
    changes: list[NetChange]
    is_whole: bool
    """False if a part of its workspace could not be looked at, or if it has none."""
    surprise: str = ""


class Keeper:
    """Its methods raise UnavailableError or OSError if the store fails."""

    def __init__(self, home: Home) -> None:
        self.storage = Storage(home)
        self.room = Room(self.storage)
        self.ahead = Ahead(self.storage, self.room)
        self.settings = Undo()
        """The latest that any call came with."""
        self._journal = self.storage.journal
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()
        try:
            self.storage.contents.sweep(is_all_known=take_in_manifests(self.storage))
        except BaseException:
            self.close()
            raise

    def follow(self, roots: Iterable[str], settings: Undo) -> None:
        """Take the baseline, or see what has changed since these workspaces were last followed."""
        self.settings = settings
        with self.holding(roots, settings) as workspaces:
            for workspace in workspaces:
                workspace.catch_up()

    def begin(self, call: ObservedCall, settings: Undo, *, goes_on: bool = False) -> list[Observation]:
        """Note that a call begins. Returns what changed during the earlier calls that are now taken to have ended.

        It `goes_on` if it has been released before, at another door. Otherwise any earlier beginning is forgotten.
        """
        self.settings = settings
        earlier = self._journal.call(call.id)
        if earlier and not goes_on:
            self._journal.forget_call(call.id)
        ending = [other for other in self._journal.open_calls() if other.id != call.id and _is_ended_by(other, call)]
        roots = {*call.roots, *(root for other in ending for root in other.roots)}
        with self.holding(roots) as workspaces:
            for workspace in workspaces:
                if as_text(workspace.root) in call.roots:
                    workspace.settings = settings
                # An event is not the only way to learn of a change, and these paths are about to be lost.
                workspace.catch_up(path for path in map(on_disk, call.names) if _is_below(path, workspace.root))
            observations = [self._close(other) for other in ending]
            self._journal.save_call(replace(earlier, ended=None) if earlier and goes_on else self._placed(call))
        return [self._with_surprise(one) for one in observations]

    def save_ahead(self, call: ObservedCall, wanted: Wanted, settings: Undo, *, has_begun: bool) -> None:
        """Copy what the present does not hold. It holds up no other call."""
        followed = [on_disk(root) for root in call.roots] if has_begun else []
        if not has_begun:
            self._journal.save_call(self._placed(replace(call, roots=())))
        self.ahead.save(call.id, wanted, followed, settings)
        try:
            outputs = [path for root in followed for path in self._unsaved_outputs(wanted.swept, root)]
            self.ahead.save(call.id, Wanted(outputs), followed, settings)
        except UnavailableError as error:
            raise UnsavedOutputError(str(error)) from error

    def end(self, call_id: str, *, was_seen: bool) -> Observation | None:
        """None if the call is not one that is observed."""
        call = self._journal.call(call_id)
        if not call or call.was_seen_to_end or (call.ended is not None and not was_seen):
            return None
        with self.holding(call.roots) as workspaces:
            for workspace in workspaces:
                workspace.catch_up()
            observation = self._close(replace(call, was_seen_to_end=was_seen))
        return self._with_surprise(observation)

    def end_turn(self, session: str) -> list[Observation]:
        """End a session's open calls. This walks, since events miss writes through a mapping or a hard link."""
        last = self._journal.last_call_of(session)
        if not last or last.ends_turn:
            return []
        ending = [call for call in self._journal.open_calls() if call.session == session]
        with self.holding({root for call in (last, *ending) for root in call.roots}) as workspaces:
            for workspace in workspaces:
                workspace.catch_up([workspace.root])
            observations = [self._close(call) for call in ending]
            self._journal.save_call(replace(self._journal.call(last.id) or last, ends_turn=True))
        return [self._with_surprise(one) for one in observations]

    def tidy(self, settings: Undo) -> None:
        self.room.tidy(settings)

    def close_calls(self, calls: Iterable[ObservedCall]) -> list[Observation]:
        """End these calls. The caller holds their workspaces, and has brought them up to date."""
        return [self._close(call) for call in calls if call.ended is None]

    @contextlib.contextmanager
    def holding(self, roots: Iterable[str], settings: Undo | None = None) -> Iterator[list[Workspace]]:
        """Nobody else looks at these workspaces meanwhile."""
        workspaces = [self._workspace(on_disk(root), settings or self.settings) for root in sorted(set(roots))]
        with contextlib.ExitStack() as stack:
            for workspace in workspaces:
                stack.enter_context(workspace.lock)
            yield workspaces

    def close(self) -> None:
        for workspace in list(self._workspaces.values()):
            workspace.close()
        self.storage.store.close()

    def _workspace(self, root: str, settings: Undo) -> Workspace:
        with self._lock:
            workspace = self._workspaces.pop(root, None) or Workspace(root, self.storage, self.room, settings)
            self._workspaces[root] = workspace  # As the newest.
            for idle in list(self._workspaces.values())[:-_MAX_FOLLOWED]:
                if idle.lock.acquire(blocking=False):
                    self._workspaces.pop(idle.root).close()
                    idle.lock.release()
            self.room.followed = set(self._workspaces)
        return workspace

    def _placed(self, call: ObservedCall) -> ObservedCall:
        """The call, with its place in the journal and its turn filled in."""
        call = replace(call, began=self._journal.last_number)
        last = self._journal.last_call_of(call.session)
        if not last:
            return call
        is_new_turn = last.prompt != call.prompt if last.prompt and call.prompt else last.ends_turn
        turn = last.turn + 1 if is_new_turn else last.turn
        return replace(call, turn=turn, gets_outcomes=last.gets_outcomes or last.was_seen_to_end)

    def _close(self, call: ObservedCall) -> Observation:
        self.ahead.look_again(call.id, self.settings)
        call = replace(call, ended=self._journal.last_number)
        self._journal.save_call(call)
        changes = [
            change
            for change in self._journal.changes(call.began)
            if change.call == call.id or (not change.call and is_in_any(change.path, call.roots))
        ]
        is_whole = bool(call.roots) and not any(
            self._workspace(on_disk(root), self.settings).is_partial for root in call.roots
        )
        return Observation(call, net_changes(changes), is_whole)

    def _with_surprise(self, observation: Observation) -> Observation:
        return observation._replace(surprise=surprise(self.storage, observation.call, observation.changes))

    def _unsaved_outputs(self, folders: Iterable[str], root: str) -> Iterator[str]:
        """What is in a folder such as `out` is not known to be rebuildable, unless a tool surely made it."""
        present = self.storage.present
        for folder in (folder for folder in folders if is_within(folder, root)):
            for path, version in ((folder, present.at(folder)), *present.gaps_below(folder)):
                name = f"{path}/" if version.kind == "folder" else path
                if version.gap in ("", "cache") or not bounds.is_output(name, root):
                    continue
                if version.kind == "folder":
                    raise UnavailableError(f"{near_home(as_text(path))} was not looked into: {GAPS[version.gap]}")
                if not bounds.is_product(path):
                    yield path


def _is_below(path: str, root: str) -> bool:
    return path.startswith(f"{root}/")


def _is_ended_by(other: ObservedCall, call: ObservedCall) -> bool:
    """Whether an open call is taken to end as this one begins. If its outcome comes after all, that counts instead."""
    if other.session == call.session:
        return True
    return not other.gets_outcomes and not set(other.roots).isdisjoint(call.roots)
