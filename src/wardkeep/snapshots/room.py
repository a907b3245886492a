"""Keeps the store under its cap, and the disk above a floor of free space.

Room is made from the least valuable first:

1. versions that a session made and replaced itself, and builds' outputs;
2. the present of workspaces that have not been used for a day;
3. what was there before an agent changed it, oldest first, once that is a day ago.

A more recent only copy is never dropped. The new copy is then not made, and a call that needs it is asked about.
"""

import shutil
import threading
import time
from collections import defaultdict

import msgspec

from wardkeep.policy.schema import Undo
from wardkeep.quantities import byte_count, seconds
from wardkeep.snapshots import bounds, git_state
from wardkeep.snapshots.contents import SMALL_BYTES
from wardkeep.snapshots.history import History
from wardkeep.snapshots.journal import Change
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import Gap, Version

RECENT_SECONDS = 86400
KEPT_SESSIONS = 5
"""The newest stay however old they seem, since the clock may have jumped."""
_FLOOR_BYTES = 2**30
_FLOOR_SHARE = 20
_LEAST_FLOOR_BYTES = 16 * 2**20
_HEADROOM_BYTES = 64 * 2**20
"""Large files leave this much, or a tenth of the cap, for the small ones that every edit needs."""
_LISTS_BYTES = 16 * 2**20
"""What the lists of paths may take beside the cap."""
_RETRY_SECONDS = 60
_PORTION_BYTES = 2**20

_IN_GIT = """
SELECT version FROM present WHERE json_extract(version, '$[5]') != ''
UNION ALL SELECT before FROM changes WHERE json_extract(before, '$[5]') != ''
UNION ALL SELECT after FROM changes WHERE json_extract(after, '$[5]') != ''
"""


class Room:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._lock = threading.RLock()
        self._promised = 0
        """The bytes that are set aside for copies that are being made."""
        self._nothing_to_drop_until = 0.0
        self.followed: set[str] = set()
        """The workspaces whose present is in use."""

    def used(self) -> int:
        storage = self._storage
        lists = storage.store.size() - storage.contents.size_in_database
        return storage.contents.size + storage.git_objects.size + max(0, lists - _LISTS_BYTES)

    def claim(self, size: int, settings: Undo) -> int:
        """Promise that many bytes, or a few more. Returns how many, which is 0 if there is no room."""
        with self._lock:
            cap = byte_count(settings.max_size)
            margin = min(_HEADROOM_BYTES, cap // 10)
            needed = size + margin if size > SMALL_BYTES else size
            free = self._free(cap)
            if free < needed <= cap and time.monotonic() > self._nothing_to_drop_until:
                self._make(needed + margin, cap)  # More than is needed, so that the next edit need not do it again.
                free = self._free(cap)
            if free < needed:
                return 0
            promised = max(size, min(free // 2, _PORTION_BYTES))
            self._promised += promised
            return promised

    def give_back(self, size: int) -> None:
        with self._lock:
            self._promised -= size

    def free_on_disk(self) -> int:
        return shutil.disk_usage(self._storage.store.folder).free

    def above_floor(self) -> int:
        disk = shutil.disk_usage(self._storage.store.folder)
        return disk.free - max(_LEAST_FLOOR_BYTES, min(_FLOOR_BYTES, disk.total // _FLOOR_SHARE))

    def tidy(self, settings: Undo) -> None:
        """Forget what is too old, and drop what nothing names."""
        storage = self._storage
        with self._lock:
            self._forget_before(time.time() - seconds(settings.max_age))
            with storage.contents.lock:
                named = {version.content for change in storage.journal.changes() for version in _versions(change)}
                storage.contents.drop(storage.contents.not_in_present().keys() - named)
            storage.git_objects.tidy(self._needed_from_git())
            cap = byte_count(settings.max_size)
            if self.used() > cap:
                self._make(0, cap)
            storage.store.shrink()

    def _free(self, cap: int) -> int:
        return min(cap - self.used(), self.above_floor()) - self._promised

    def _make(self, wanted: int, cap: int) -> None:
        storage, a_day_ago = self._storage, time.time() - RECENT_SECONDS
        self._drop(wanted - self._free(cap), older_than=0)
        for workspace in storage.present.workspaces():
            if self._free(cap) < wanted and workspace.used_at < a_day_ago and workspace.root not in self.followed:
                storage.present.forget_workspace(workspace.root)
                self._drop(wanted - self._free(cap), older_than=0)
        self._drop(wanted - self._free(cap), older_than=a_day_ago)
        storage.store.shrink()
        if self._free(cap) < min(wanted, SMALL_BYTES):
            self._nothing_to_drop_until = time.monotonic() + _RETRY_SECONDS

    def _drop(self, wanted: int, older_than: float) -> None:
        """Up to `wanted` bytes: first what is no only copy, then only copies that were lost before that time."""
        if wanted <= 0:
            return
        contents = self._storage.contents
        with contents.lock:
            sizes = contents.not_in_present()
            lost_at = _only_copies(History(self._storage.journal))
            chosen = []
            for digest in sorted(sizes, key=lambda digest: lost_at.get(digest, 0)):
                if wanted <= 0 or lost_at.get(digest, -1) >= older_than:
                    break
                chosen.append(digest)
                wanted -= sizes[digest]
            contents.drop(chosen)

    def _forget_before(self, moment: float) -> None:
        journal, present = self._storage.journal, self._storage.present
        calls = journal.calls()
        sessions = list(dict.fromkeys(call.session for call in reversed(calls) if call.session))[:KEPT_SESSIONS]
        kept = [call for call in calls if call.session in sessions or call.time >= moment]
        last = min([journal.last_number_before(moment), *(call.began for call in kept)])
        journal.forget_up_to(last, {call.id for call in calls} - {call.id for call in kept})
        in_use = self.followed.union(*(call.roots for call in kept))
        for workspace in present.workspaces():
            if workspace.used_at < moment and workspace.root not in in_use:
                present.forget_workspace(workspace.root)

    def _needed_from_git(self) -> dict[str, set[str]]:
        needed: dict[str, set[str]] = defaultdict(set)
        for stored in self._storage.store.each_value(_IN_GIT):
            version = msgspec.json.decode(stored, type=Version)
            name, _, object_id = version.in_git.partition(":")
            needed[name].update(filter(None, [object_id]))
            if version.kind == "index":
                needed[name] |= git_state.staged_ids(self._storage.bytes_of(version) or b"")
        return needed


class Allowance:
    """Room for one look's copies. Call `settle` once they are stored."""

    def __init__(self, room: Room, settings: Undo) -> None:
        self._room = room
        self._settings = settings
        self._promised = 0
        self._left = 0

    def take(self, size: int) -> Gap:
        if size > self._left:
            promised = self._room.claim(size, self._settings)
            if not promised:
                return "no-room"
            self._promised += promised
            self._left += promised
        self._left -= size
        return ""

    def settle(self) -> None:
        if self._promised:
            self._room.give_back(self._promised)
        self._promised = self._left = 0


def _versions(change: Change) -> list[Version]:
    return [change.before, change.after] if change.after else [change.before]


def _only_copies(history: History) -> dict[str, float]:
    """For each content that may have existed nowhere else, when it was last replaced or deleted."""
    lost_at: dict[str, float] = {}
    for trail in history.by_path.values():
        made_by: set[str] = set()
        for change in trail:
            makers = history.makers(change)
            sessions = {call.session for call in makers if call.session}
            roots = (root for call in makers for root in call.roots)
            is_output = not change.call and any(bounds.is_output(change.path, root) for root in roots)
            if not is_output and made_by.isdisjoint(sessions):
                lost_at[change.before.content] = max(change.time, lost_at.get(change.before.content, 0))
            made_by = sessions
    return lost_at
