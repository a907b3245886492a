"""The parts of the store, opened together."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import IO

from wardkeep.database import identities_of_own_databases
from wardkeep.home import Home
from wardkeep.snapshots.contents import Contents
from wardkeep.snapshots.copier import Copier
from wardkeep.snapshots.git_objects import GitObjects
from wardkeep.snapshots.journal import Journal
from wardkeep.snapshots.present import Present
from wardkeep.snapshots.store import SnapshotStore
from wardkeep.snapshots.versions import UNSURE, Version, stamp_of


class Storage:
    def __init__(self, home: Home, *, write: bool = True) -> None:
        self.state_folder = os.path.realpath(home.path)
        self.store = SnapshotStore(home, write=write)
        self.present = Present(self.store)
        self.journal = Journal(self.store)
        self.contents = Contents(self.store)
        self.git_objects = GitObjects(self.store.folder)
        self._own: tuple[int, set[tuple[int, int]]] = UNSURE, set()

    @contextlib.contextmanager
    def copier(self, *, keeps: bool = True) -> Iterator[Copier]:
        """What it copies is not dropped before the block ends."""
        with self.contents.holding() as held:
            yield Copier(self.contents, held, self._own_files(), keeps=keeps)

    def _own_files(self) -> set[tuple[int, int]]:
        """Looked up anew only when a file has come or gone in the state folder."""
        stamp = stamp_of(os.stat(self.state_folder))
        if stamp == UNSURE or stamp != self._own[0]:
            self._own = stamp, identities_of_own_databases(self.state_folder)
        return self._own[1]

    def has_copy(self, version: Version) -> bool:
        if not version.has_bytes:
            return not version.gap
        return is_only_in_git(version) or self.contents.has(version.content)

    def read(self, versions: Iterable[Version]) -> Iterator[tuple[Version, IO[bytes]]]:
        """Each version with its bytes, in any order. Those whose copies are gone are left out."""
        in_git = []
        for version in versions:
            if is_only_in_git(version):
                in_git.append(version)
                continue
            try:
                content = self.contents.open(version.content)
            except OSError:
                continue
            with content:
                yield version, content
        yield from self.git_objects.read(in_git)

    def bytes_of(self, version: Version) -> bytes | None:
        for _, content in self.read([version]):
            return content.read()
        return None


def is_only_in_git(version: Version) -> bool:
    return version.kind == "file" and bool(version.in_git)
