"""A workspace that is being followed."""

import threading
import time
from collections.abc import Collection, Iterable

from wardkeep.policy.schema import Undo
from wardkeep.snapshots import bounds
from wardkeep.snapshots.collector import Collector, Tools
from wardkeep.snapshots.findings import Findings
from wardkeep.snapshots.present import KnownWorkspace
from wardkeep.snapshots.repositories import Repositories
from wardkeep.snapshots.room import Allowance, Room
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.watcher import Watcher

_USE_PRECISION_SECONDS = 3600


class Workspace:
    """Hold `lock` to use it."""

    def __init__(self, root: str, storage: Storage, room: Room, settings: Undo) -> None:
        self.root = root
        self.settings = settings
        self.lock = threading.RLock()
        self._storage = storage
        self._room = room
        self._watcher = Watcher(root)
        self._repositories = Repositories(storage)
        stored = (known for known in storage.present.workspaces() if known.root == root)
        self._known = next(stored, KnownWorkspace(root, 0, False, []))
        self._files_left = bounds.MAX_FILES - storage.present.count_below(root)
        self._may_have_missed = True
        self._blind_spots: set[str] = set()

    @property
    def is_partial(self) -> bool:
        """Whether a change could have gone unseen, other than in a cache."""
        return bool(self._blind_spots or self._repositories.problems)

    def catch_up(self, also: Iterable[str] = (), restore: str = "", restored: Collection[str] = ()) -> None:
        """Bring the present up to date. `also` are paths to look at even with no event; the root stands for all.

        Raises UnavailableError or OSError if the store fails. The next look then walks.
        """
        paths = {*self._watcher.drain(), *also}
        if self._may_have_missed:
            paths = {self.root}
            self._repositories = Repositories(self._storage)  # What they last found may never have been stored.
        if not self._known.has_baseline:
            self._store_state(has_baseline=False)  # So that `status` says so, should this be cut short.
        self._may_have_missed = True
        allowance = Allowance(self._room, self.settings)
        with self._storage.copier() as copier:
            findings = Findings(self._storage, copier, allowance)
            findings.restore, findings.restored = restore, restored
            tools = Tools(self._storage, self._watcher, self._repositories, copier, allowance, findings)
            collector = Collector(self.root, self.settings, tools, self._files_left)
            try:
                collector.look_at(paths, is_news=self._known.has_baseline)
            finally:
                allowance.settle()
        self._files_left = collector.files_left
        spots = self._blind_spots | collector.blind_spots
        self._blind_spots = {folder for folder in spots if self._storage.present.at(folder).gap}
        self._may_have_missed = False
        self._store_state(has_baseline=True)

    def close(self) -> None:
        self._watcher.close()

    def _store_state(self, *, has_baseline: bool) -> None:
        problems = list(self._repositories.problems.values())
        if self._watcher.problem:
            problems.append(f"every call walks the whole workspace, since {self._watcher.problem}")
        is_stale = abs(time.time() - self._known.used_at) > _USE_PRECISION_SECONDS
        if is_stale or (has_baseline, problems) != (self._known.has_baseline, self._known.problems):
            self._known = KnownWorkspace(self.root, time.time(), has_baseline, problems)
            with self._storage.store.transaction(durable=has_baseline):
                self._storage.present.note_workspace(self._known)
