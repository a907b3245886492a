"""Copies that are made ahead of one call, of paths that the present does not hold.

Those are paths outside every workspace, and files past a snapshot's bounds. Each is a change that bears its call's id,
and whose `after` is filled in when the call ends.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wardkeep.errors import UnavailableError
from wardkeep.globs import is_within
from wardkeep.home import near_home
from wardkeep.machine.git import GitError
from wardkeep.machine.names import as_text
from wardkeep.policy.schema import Undo
from wardkeep.quantities import byte_count
from wardkeep.snapshots import databases, git_state
from wardkeep.snapshots.contents import SMALL_BYTES
from wardkeep.snapshots.copier import Budget, Copier, stamp_with_logs, without_copy
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.repositories import ref_version
from wardkeep.snapshots.room import Allowance, Room
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import ABSENT, GAPS, GIT_STATE, UNSURE, Gap, Version, leads_elsewhere, status_of

_SPARE_BYTES = 32 * 2**20
_BATCH_BYTES = 8 * 2**20
_NO_ROOM = "there is no room for {} without dropping a recent copy or filling the disk; see `undo.max_size`"


class Wanted(NamedTuple):
    needed: Sequence[str] = ()
    """Paths that exist nowhere else. If one cannot be saved, the call is asked about."""
    spare: Sequence[str] = ()
    """Paths that could be had again. They are saved as far as is cheap."""
    written: Sequence[str] = ()
    """Files that it adds or adds to. Saved likewise, where no workspace has them."""
    refs: Mapping[str, Mapping[str, str]] = {}
    """By repository, the commits that only these branches and stashes keep."""
    swept: Sequence[str] = ()
    """Folders that go with all that is in them."""


class Ahead:
    def __init__(self, storage: Storage, room: Room) -> None:
        self._storage = storage
        self._room = room

    def save(self, call: str, wanted: Wanted, followed: Sequence[str], settings: Undo) -> None:
        """`followed` are the workspaces whose present is up to date. Raises UnavailableError."""
        allowance = Allowance(self._room, settings)
        spare_left = min(_SPARE_BYTES, byte_count(settings.max_size) // 8)

        def spend_spare(size: int) -> Gap:
            nonlocal spare_left
            if size > spare_left:
                return "too-much"
            spare_left -= max(size, SMALL_BYTES // 2)  # Which bounds the time as well as the space.
            return allowance.take(size)

        try:
            if unsaved := self.save_all(call, self._unheld(wanted.needed, followed), allowance.take):
                path, gap = next(iter(unsaved.items()))
                raise UnavailableError(_why_not(path, gap))
            outside = [path for path in wanted.written if not _is_in(path, followed)]
            spare = [*self._unheld(wanted.spare, followed), *outside]
            self.save_all(call, spare, spend_spare)
        finally:
            allowance.settle()
        for root, refs in wanted.refs.items():
            if not (_is_in(root, followed) and self._storage.present.at(root + GIT_STATE + git_state.HEAD).is_there):
                self._save_refs(call, root, refs)

    def save_all(self, call: str, paths: Sequence[str], budget: Budget) -> dict[str, Gap]:
        """Copy these paths. Returns why each that could not be saved was not."""
        gaps: dict[str, Gap] = {}
        if not paths:
            return gaps
        saved = {change.path for change in self._storage.journal.changes_for(call)}
        changes: list[Change] = []
        size = 0
        with self._storage.copier() as copier:
            for path in dict.fromkeys(paths):
                if path in saved or databases.database_beside(path):
                    continue
                version = _look(copier, path, budget)
                if version.gap:
                    gaps[path] = version.gap
                    continue
                changes.append(Change(path, version, None, time.time(), call))
                size += version.size
                if size > _BATCH_BYTES:
                    self._store(copier, changes)
                    changes, size = [], 0
            self._store(copier, changes)
        return gaps

    def look_again(self, call: str, settings: Undo) -> None:
        """Fill in what the call's paths are now."""
        changes = [change for change in self._storage.journal.changes_for(call) if change.before.kind != "ref"]
        if not changes:
            return
        allowance = Allowance(self._room, settings)

        def spend(size: int) -> Gap:
            return "too-large" if size > byte_count(settings.max_file) else allowance.take(size)

        with self._storage.copier() as copier, contextlib.ExitStack() as stack:
            stack.callback(allowance.settle)
            found = {change.number: look_unless_same(copier, change.path, change.before, spend) for change in changes}
            with self._storage.store.transaction():
                self._storage.contents.add_small(copier.small)
                self._storage.journal.set_after(found)

    def _unheld(self, paths: Iterable[str], followed: Sequence[str]) -> list[str]:
        def is_held(path: str) -> bool:
            version = self._storage.present.at(path)
            return version.is_there and not version.gap

        return [path for path in paths if not (_is_in(path, followed) and is_held(path))]

    def _save_refs(self, call: str, root: str, refs: Mapping[str, str]) -> None:
        try:
            kept_in = self._storage.git_objects.keep(
                GitFolder.of(root), min(refs.values()), self._room.above_floor() // 2
            )
        except (GitError, OSError) as error:
            raise UnavailableError(f"the commits of {as_text(root)} cannot be kept: {error}") from error
        changes = [
            Change(ref_path(root, name, commit), ref_version(commit, kept_in), None, time.time(), call)
            for name, commit in refs.items()
        ]
        with self._storage.store.transaction(durable=True):
            self._storage.journal.add(changes)

    def _store(self, copier: Copier, changes: list[Change]) -> None:
        if changes:
            with self._storage.store.transaction(durable=True):
                self._storage.contents.add_small(copier.small)
                self._storage.journal.add(changes)
        copier.small.clear()


def ref_path(root: str, name: str, commit: str) -> str:
    """`name` is a ref's, or a stash's number."""
    return root + GIT_STATE + (git_state.STASHES + commit if name.startswith("stash@") else name)


def look_unless_same(copier: Copier, path: str, known: Version, budget: Budget) -> Version:
    """What is at a path now. It is not read again if it shows no sign of having changed from `known`."""
    with contextlib.suppress(OSError):
        status = status_of(path)
        if status and known.stamp != UNSURE and known.stamp == stamp_with_logs(path, status):
            return known
        if status and known.gap and known.is_like(without_copy(status, known.gap)):
            return known
    return _look(copier, path, budget)


def _look(copier: Copier, path: str, budget: Budget) -> Version:
    try:
        if leads_elsewhere(os.path.dirname(path)):
            return ABSENT
        return copier.take(path, status_of(path), budget)
    except OSError:
        return Version("file", gap="unreadable")


def _is_in(path: str, roots: Sequence[str]) -> bool:
    return any(is_within(path, root) for root in roots)


def _why_not(path: str, gap: Gap) -> str:
    shown = near_home(as_text(path))
    return _NO_ROOM.format(shown) if gap == "no-room" else f"{shown} is {GAPS[gap]}"
