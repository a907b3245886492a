"""The numbered changes, and the calls that they are held against."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from wardkeep.snapshots.store import SnapshotStore, named, raw
from wardkeep.snapshots.versions import Version


class Change(Struct, frozen=True, gc=False):
    path: str
    before: Version
    after: Version | None
    """None for a copy that was made ahead of a call, until the path has been looked at again."""
    time: float
    call: str = ""
    """Where it is known for certain: the call that a copy was made for, or the restore that made the change."""
    undone_by: str = ""
    number: int = 0

    @property
    def is_void(self) -> bool:
        """Whether a copy was made for a call that then left the path alone."""
        return self.after is not None and self.after.is_like(self.before)


class ObservedCall(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A call that could write, or a restore. Its paths are text, as `machine.names` makes them."""

    id: str
    session: str = ""
    summary: str
    time: float
    roots: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The paths that it was predicted to change."""
    names_all: bool = False
    """Whether it runs no program that could change others."""
    is_file_tool: bool = False
    """Whether it is the client's own tool for writing those files, which surely changes no others."""
    loses: bool = False
    """Whether it was predicted to destroy something."""
    is_restore: bool = False
    prompt: str = ""
    """The client's id for the turn, if it has one."""
    turn: int = 1
    ends_turn: bool = False
    began: int = 0
    ended: int | None = None
    """The journal's last number when the call began, and when it ended."""
    was_seen_to_end: bool = False
    """If not, it is taken to have ended when the next call came, or its turn ended."""
    gets_outcomes: bool = False
    """Whether an earlier call of its session was seen to end."""


_decode_before = msgspec.json.Decoder(Version).decode
_decode_after = msgspec.json.Decoder(Version | None).decode
_decode_call = msgspec.json.Decoder(ObservedCall).decode


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Journal:
    def __init__(self, store: SnapshotStore) -> None:
        self._store = store

    @property
    def last_number(self) -> int:
        return int(self._store.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0)

    def add(self, changes: Iterable[Change]) -> None:
        rows = [(one.time, raw(one.path), _json(one.before), _json(one.after), one.call, "") for one in changes]
        self._store.for_each("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def set_after(self, versions: dict[int, Version]) -> None:
        rows = [(_json(version), number) for number, version in versions.items()]
        self._store.for_each("UPDATE changes SET after = ? WHERE number = ?", rows)

    def mark_undone(self, numbers: Iterable[int], restore: str) -> None:
        self._store.for_each("UPDATE changes SET undone_by = ? WHERE number = ?", [(restore, one) for one in numbers])

    def changes(self, after: int = 0) -> list[Change]:
        return self._changes("number > ?", after)

    def changes_for(self, call: str) -> list[Change]:
        return self._changes("call = ? AND call != ''", call)

    def save_call(self, call: ObservedCall) -> None:
        statement = """INSERT INTO calls VALUES (?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET ended = excluded.ended, call = excluded.call"""
        self._store.rows(statement, call.id, call.session, call.ended, _json(call))

    def call(self, call_id: str) -> ObservedCall | None:
        return next(iter(self._calls("WHERE id = ?", call_id)), None)

    def calls(self) -> list[ObservedCall]:
        """Oldest first."""
        return self._calls("ORDER BY rowid")

    def calls_of(self, session: str) -> list[ObservedCall]:
        return self._calls("WHERE session = ? ORDER BY rowid", session)

    def open_calls(self) -> list[ObservedCall]:
        return self._calls("WHERE ended IS NULL")

    def last_call_of(self, session: str) -> ObservedCall | None:
        return next(iter(self._calls("WHERE session = ? ORDER BY rowid DESC LIMIT 1", session)), None)

    def forget_call(self, call_id: str) -> None:
        with self._store.transaction():
            self._store.rows("DELETE FROM changes WHERE call = ? AND call != ''", call_id)
            self._store.rows("DELETE FROM calls WHERE id = ?", call_id)

    def forget_up_to(self, number: int, calls: Iterable[str]) -> None:
        with self._store.transaction():
            self._store.rows("DELETE FROM changes WHERE number <= ?", number)
            self._store.for_each("DELETE FROM calls WHERE id = ?", [(call,) for call in calls])

    def last_number_before(self, moment: float) -> int:
        """The highest number up to which all changes are older than that moment."""
        newer = self._store.value("SELECT min(number) FROM changes WHERE time >= ?", moment)
        return self.last_number if newer is None else int(newer - 1)

    def _changes(self, condition: str, *parameters: object) -> list[Change]:
        rows = self._store.rows(f"SELECT * FROM changes WHERE {condition} ORDER BY number", *parameters)
        return [_change(*row) for row in rows]

    def _calls(self, clauses: str, *parameters: object) -> list[ObservedCall]:
        return [_decode_call(call) for (call,) in self._store.rows(f"SELECT call FROM calls {clauses}", *parameters)]


def _change(number: int, time: float, path: bytes, before: Any, after: Any, call: str, undone_by: str) -> Change:
    return Change(named(path), _decode_before(before), _decode_after(after), time, call, undone_by, number)
