"""One look at a workspace: compares some paths, and all below them, with the present, and copies what differs."""

import os
import stat
from collections import deque
from collections.abc import Iterable
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from wardkeep.policy.schema import Undo
from wardkeep.quantities import byte_count
from wardkeep.snapshots import bounds, databases
from wardkeep.snapshots.committed import CommittedFiles
from wardkeep.snapshots.contents import SMALL_BYTES
from wardkeep.snapshots.copier import Copier, stamp_with_logs, without_copy
from wardkeep.snapshots.findings import Findings
from wardkeep.snapshots.repositories import Repositories
from wardkeep.snapshots.room import Allowance
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import ABSENT, UNSURE, Gap, Version, folder_of, name_of, stamp_of, status_of
from wardkeep.snapshots.watcher import Watcher

_WORTH_ANOTHER_TRY: tuple[Gap, ...] = ("no-room", "unreadable")


class Surroundings(NamedTuple):
    """What a folder hands down to all that is in it."""

    is_news: bool
    """False while it is looked into for the first time, when nothing in it counts as added.

    A change to a known path is news even then, since another workspace may have that path too.
    """
    is_output: bool = False
    committed: CommittedFiles | None = None


class _Found(NamedTuple):
    path: str
    status: os.stat_result
    known: Version
    surroundings: Surroundings


class Tools(NamedTuple):
    storage: Storage
    watcher: Watcher
    repositories: Repositories
    copier: Copier
    allowance: Allowance
    findings: Findings


class Collector:
    def __init__(self, root: str, settings: Undo, tools: Tools, files_left: int) -> None:
        self._root = root
        self._tools = tools
        self._present = tools.storage.present
        self._findings = tools.findings
        self._left_out = bounds.names().caches.union(settings.leave_out)
        self._max_file = byte_count(settings.max_file)
        self._bytes_left = byte_count(settings.max_size) // bounds.SHARE_OF_CAP
        self._output_bytes_left = bounds.MAX_OUTPUT_BYTES
        self._reading_left = bounds.MAX_READ_BYTES
        self.files_left = files_left
        self.blind_spots: set[str] = set()
        """Folders that could not be looked into."""
        # Where a bound is reached, it should be outputs and large files that go without, so they wait.
        self._folders: deque[_Found] = deque()
        self._output_folders: deque[_Found] = deque()
        self._large_files: list[_Found] = []

    def look_at(self, paths: Iterable[str], *, is_news: bool) -> None:
        for folder, group in groupby(sorted(self._topmost(paths), key=folder_of), folder_of):
            self._look_at_some(folder, {name_of(path) for path in group}, is_news)
        while self._folders or self._output_folders:
            self._look_into((self._folders or self._output_folders).popleft())
        for found in sorted(self._large_files, key=lambda found: (found.surroundings.is_output, found.status.st_size)):
            self._copy_large(found)
        self._findings.store()
        self._tools.repositories.look(self._findings, self._tools.copier, self._bytes_left)
        self._findings.store()

    def _topmost(self, paths: Iterable[str]) -> set[str]:
        """The paths that lie below no other. A `.git` or a cache's mark stands for the folder that it is in."""
        telling = bounds.names().marks | {".git"}
        wanted = {folder_of(path) if name_of(path) in telling and path != self._root else path for path in paths}

        def is_covered(path: str) -> bool:
            while len(path := folder_of(path)) >= len(self._root):
                if path in wanted:
                    return True
            return False

        return {path for path in wanted if not is_covered(path)}

    def _look_at_some(self, folder: str, names: set[str], is_news: bool) -> None:
        is_followed = self._present.at(folder).is_followed_folder
        if not is_followed and f"{folder}/{min(names)}" != self._root:
            return  # The event comes from a folder that has been moved away.
        for name in list(names):
            names.update(databases.relatives_of(folder, name))
        try:
            statuses = {name: status_of(f"{folder}/{name}") for name in names}
        except OSError:
            return  # The folder has been closed to us, and an event about it will say so.
        known = {name: self._present.at(f"{folder}/{name}") for name in names}
        is_output = is_followed and bounds.is_output(f"{folder}/", self._root)
        self._compare(folder, statuses, known, Surroundings(is_news, is_output))

    def _look_into(self, found: _Found) -> None:
        folder, known_as, around = found.path, found.known, found.surroundings
        statuses, gap = self._list(found)
        version = Version("folder", mode=stat.S_IMODE(found.status.st_mode), gap=gap)
        if gap == "cache" and known_as.kind == "folder" and known_as.gap != "cache":
            self._present.forget_below(folder)
        if gap not in ("", "cache"):
            self.blind_spots.add(folder)
        if not gap:
            known = self._present.in_folder(folder)
            around = around._replace(is_news=around.is_news and not known_as.gap)
            if ".git" in statuses:
                self._tools.repositories.add(folder)
            if ".git" in statuses and not (".git" in known and around.is_news):
                around = around._replace(committed=self._tools.repositories.committed_in(folder, self._bytes_left))
            self._compare(folder, dict.fromkeys(known) | statuses, known, around)
        self._findings.note(folder, known_as, version, is_news=found.surroundings.is_news)

    def _list(self, found: _Found) -> tuple[dict[str, os.stat_result | None], Gap]:
        folder = found.path
        is_followed = folder == self._root or found.known.is_followed_folder
        if folder != self._root and name_of(folder) in self._left_out:
            return {}, "cache"
        # A mark does not hide a folder that is followed already, or a program could plant one before it strikes.
        if not is_followed and any(os.path.lexists(f"{folder}/{mark}") for mark in bounds.names().marks):
            return {}, "cache"
        room = bounds.MAX_FILES if found.known.is_followed_folder else self.files_left
        if room <= 0:
            return {}, "too-many"
        self._tools.watcher.watch(folder)
        try:
            with os.scandir(folder) as listing:
                names = [entry.name for entry in islice(listing, room + 1)]
            if len(names) > room:
                return {}, "too-many"
            return {name: status_of(f"{folder}/{name}") for name in names}, ""
        except (FileNotFoundError, NotADirectoryError):
            return {}, ""  # It has just gone, and an event will say so.
        except OSError:
            return {}, "unreadable"

    def _compare(
        self, folder: str, statuses: dict[str, os.stat_result | None], known: dict[str, Version], around: Surroundings
    ) -> None:
        with_logs = {
            name.rpartition("-")[0] for name, status in statuses.items() if status and name.endswith(databases.LOGS)
        }
        is_in_git_folder = "/.git" in folder
        for name, status in statuses.items():
            path, known_as = f"{folder}/{name}", known.get(name, ABSENT)
            if (is_in_git_folder and bounds.is_gits_own(folder, name)) or path == self._tools.storage.state_folder:
                continue
            if not status or (name.endswith(databases.SIDECARS) and databases.database_beside(path)):
                self._note_gone(path, known_as)
                continue
            if known_as is ABSENT:
                self.files_left -= 1
            if stat.S_ISDIR(status.st_mode):
                self._queue_folder(_Found(path, status, known_as, around), name)
                continue
            stamp = stamp_with_logs(path, status) if name in with_logs else stamp_of(status)
            if stamp != UNSURE and stamp == known_as.stamp and known_as.gap not in _WORTH_ANOTHER_TRY:
                continue
            self._take_in(_Found(path, status, known_as, around), stamp, has_logs=name in with_logs)

    def _take_in(self, found: _Found, stamp: int, *, has_logs: bool) -> None:
        """A new file that git holds already is only referred to."""
        around = found.surroundings
        is_new = found.known is ABSENT and not has_logs and found.status.st_size <= self._max_file
        if is_new and around.committed and (committed := around.committed.version_of(found.path, found.status, stamp)):
            self._findings.note(found.path, ABSENT, committed, is_news=around.is_news)
        else:
            self._queue_or_copy(found)

    def _queue_folder(self, found: _Found, name: str) -> None:
        if name in bounds.names().outputs and found.path != self._root:
            found = found._replace(surroundings=found.surroundings._replace(is_output=True))
        (self._output_folders if found.surroundings.is_output else self._folders).append(found)

    def _queue_or_copy(self, found: _Found) -> None:
        if found.known.kind == "folder":
            self._note_all_gone_below(found.path)
        if found.status.st_size > SMALL_BYTES:
            self._large_files.append(found)
        else:
            self._copy(found)

    def _copy_large(self, found: _Found) -> None:
        if found.status.st_size > self._max_file:
            self._note(found, without_copy(found.status, "too-large"))
        elif found.status.st_size > self._reading_left:
            self._note(found, without_copy(found.status, "too-much"))
        else:
            self._reading_left -= found.status.st_size
            self._copy(found)

    def _copy(self, found: _Found) -> None:
        budget = partial(self._spend, found)
        self._note(found, self._tools.copier.take(found.path, found.status, budget))

    def _spend(self, found: _Found, size: int) -> Gap:
        is_output = found.surroundings.is_output or bounds.has_products_ending(found.path)
        if is_output and size > SMALL_BYTES and databases.is_database(found.path):
            is_output = False
        if size > self._max_file or (is_output and size > bounds.MAX_OUTPUT_FILE_BYTES):
            return "too-large"
        if size > self._bytes_left or (is_output and size > self._output_bytes_left):
            return "too-much"
        if gap := self._tools.allowance.take(size):
            return gap
        self._bytes_left -= size
        if is_output:
            self._output_bytes_left -= size
        return ""

    def _note(self, found: _Found, version: Version) -> None:
        known, status = found.known, found.status
        is_only_copied_late = bool(known.gap) and known.is_like(without_copy(status, known.gap))
        is_news = (found.surroundings.is_news or known.is_there) and not is_only_copied_late
        self._findings.note(found.path, known, version, is_news=is_news, when=max(status.st_mtime, status.st_ctime))

    def _note_gone(self, path: str, known: Version) -> None:
        if known.kind == "folder":
            self._note_all_gone_below(path)
        if known is not ABSENT:
            self.files_left += 1
        self._findings.note(path, known, ABSENT, is_news=True)

    def _note_all_gone_below(self, folder: str) -> None:
        for path, known in self._present.below(folder):
            self.files_left += 1
            self._findings.note(path, known, ABSENT, is_news=True)
