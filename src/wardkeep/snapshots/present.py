"""The version of each path in the workspaces, as it was last seen."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from wardkeep.globs import is_within
from wardkeep.snapshots.store import SnapshotStore, named, raw, under
from wardkeep.snapshots.versions import ABSENT, Version, folder_of, name_of

_decode = msgspec.json.Decoder(Version).decode
_encode = msgspec.json.Encoder().encode
_BELOW = "(folder = ? OR (folder >= ? AND folder < ?))"


class KnownWorkspace(Struct, frozen=True):
    root: str
    used_at: float
    has_baseline: bool
    problems: list[str]


class Present:
    def __init__(self, store: SnapshotStore) -> None:
        self._store = store

    def at(self, path: str) -> Version:
        query = "SELECT version FROM present WHERE folder = ? AND name = ?"
        found = self._store.value(query, raw(folder_of(path)), raw(name_of(path)))
        return _decode(found) if found else ABSENT

    def in_folder(self, folder: str) -> dict[str, Version]:
        rows = self._store.rows("SELECT name, version FROM present WHERE folder = ?", raw(folder))
        return {named(name): _decode(version) for name, version in rows}

    def below(self, folder: str) -> Iterator[tuple[str, Version]]:
        return self._select(folder, "")

    def gaps_below(self, folder: str) -> Iterator[tuple[str, Version]]:
        return self._select(folder, "AND json_extract(version, '$[6]') != ''")

    def holding(self, contents: set[str]) -> list[tuple[str, str]]:
        """The paths that have one of these contents, each with its content."""
        query = """SELECT folder, name, json_extract(version, '$[1]') AS content FROM present
            WHERE content IN (SELECT value FROM json_each(?))"""
        rows = self._store.rows(query, _encode(list(contents)).decode())
        return [(named(folder + b"/" + name), content) for folder, name, content in rows]

    def count_below(self, folder: str) -> int:
        return int(self._store.value(f"SELECT count(*) FROM present WHERE {_BELOW}", raw(folder), *under(folder)))

    def count_files_below(self, folder: str) -> int:
        """Only files that have a copy count."""
        is_saved_file = """version LIKE '["file"%' AND ifnull(json_extract(version, '$[6]'), '') = ''"""
        query = f"SELECT count(*) FROM present WHERE {_BELOW} AND {is_saved_file}"
        return int(self._store.value(query, raw(folder), *under(folder)))

    def update(self, versions: Iterable[tuple[str, Version]]) -> None:
        there, gone = [], []
        for path, version in versions:
            folder, _, name = raw(path).rpartition(b"/")
            if version is ABSENT:
                gone.append((folder, name))
            else:
                there.append((folder, name, _encode(version).decode()))
        self._store.for_each("DELETE FROM present WHERE folder = ? AND name = ?", gone)
        self._store.for_each("REPLACE INTO present VALUES (?, ?, ?)", there)

    def forget_below(self, folder: str) -> None:
        self._store.rows(f"DELETE FROM present WHERE {_BELOW}", raw(folder), *under(folder))

    def workspaces(self) -> list[KnownWorkspace]:
        """The one that was used longest ago comes first."""
        return [
            KnownWorkspace(named(root), used_at, bool(has_baseline), msgspec.json.decode(problems))
            for root, used_at, has_baseline, problems in self._store.rows("SELECT * FROM workspaces ORDER BY used_at")
        ]

    def note_workspace(self, workspace: KnownWorkspace) -> None:
        row = raw(workspace.root), workspace.used_at, workspace.has_baseline, _encode(workspace.problems)
        self._store.rows("REPLACE INTO workspaces VALUES (?, ?, ?, ?)", *row)

    def forget_workspace(self, root: str) -> None:
        """One workspace can lie inside another, and they then share paths. Those of the other one stay."""
        with self._store.transaction():
            self._store.rows("DELETE FROM workspaces WHERE root = ?", raw(root))
            others = [known.root for known in self.workspaces()]
            if any(is_within(root, other) for other in others):
                return
            inner = tuple(f"{other}/" for other in others if is_within(other, root))
            paths = [root, *(path for path, _ in self.below(root))]
            self.update((path, ABSENT) for path in paths if not f"{path}/".startswith(inner))

    def _select(self, folder: str, condition: str) -> Iterator[tuple[str, Version]]:
        rows = self._store.rows(f"SELECT * FROM present WHERE {_BELOW} {condition}", raw(folder), *under(folder))
        return ((named(parent + b"/" + name), _decode(version)) for parent, name, version in rows)
