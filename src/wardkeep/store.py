"""The daemon's small state, kept across restarts: sessions, grants, questions, switches. Not the record."""

import contextlib
import os
from collections.abc import Callable, Iterator, MutableMapping
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec

from wardkeep.bounded import keep_newest
from wardkeep.database import OpenDatabaseFiles, database_error, database_errors, open_database, sync_log
from wardkeep.home import Home

T = TypeVar("T")

FORMAT_VERSION = 1
_SCHEMA = "CREATE TABLE IF NOT EXISTS shelves (shelf TEXT, key TEXT, value BLOB, PRIMARY KEY (shelf, key))"


class Store:
    """With `write=False`, changes last as long as the object: that is how `check` leaves no trace."""

    def __init__(self, path: str, *, write: bool = True) -> None:
        self._path = path
        self._database = open_database(path, _SCHEMA, FORMAT_VERSION, write=write)
        self._files = OpenDatabaseFiles(path, self._database) if write else None
        self._mappings: dict[str, PersistentDict[Any]] = {}

    @classmethod
    def in_memory(cls) -> "Store":
        return cls("", write=False)

    @property
    def in_place(self) -> bool:
        return not self._files or self._files.are_in_place()

    @property
    def folder(self) -> str:
        """Empty for a store in memory."""
        return os.path.dirname(self._path)

    def make_durable(self) -> None:
        """What has been stored now survives a power cut."""
        sync_log(self._path)

    def mapping(self, name: str, shape: type[T], limit: int | None = None) -> "PersistentDict[T]":
        """The same object for everyone who names it. Past `limit` entries, it forgets the oldest."""
        if name not in self._mappings:
            self._mappings[name] = PersistentDict(self._load(name, shape), partial(self._save, name), limit)
        return self._mappings[name]

    def on_disk(self, name: str, shape: type[T]) -> "DiskDict[T]":
        """For what there may be too much of to keep in memory. Each look-up reads the file."""
        return DiskDict(
            partial(self._read, name, shape),
            partial(self._keys, name),
            partial(self._save, name),
            self._files is not None,
        )

    def count(self, name: str) -> int:
        with database_errors(self._path):
            return int(self._database.execute("SELECT count(*) FROM shelves WHERE shelf = ?", (name,)).fetchone()[0])

    def close(self) -> None:
        if self._files:
            self._files.close_writer()
        else:
            self._database.close()

    def _load(self, name: str, shape: type[T]) -> dict[str, T]:
        with database_errors(self._path):
            rows = self._database.execute("SELECT key, value FROM shelves WHERE shelf = ? ORDER BY rowid", (name,))
            try:
                return {key: msgspec.json.decode(value, type=shape) for key, value in rows}
            except (msgspec.DecodeError, TypeError) as error:
                raise database_error(self._path, error) from error

    def _read(self, name: str, shape: type[T], key: str) -> T | None:
        with database_errors(self._path):
            row = self._database.execute(
                "SELECT value FROM shelves WHERE shelf = ? AND key = ?", (name, key)
            ).fetchone()
            try:
                return msgspec.json.decode(row[0], type=shape) if row else None
            except (msgspec.DecodeError, TypeError) as error:
                raise database_error(self._path, error) from error

    def _keys(self, name: str) -> list[str]:
        with database_errors(self._path):
            return [key for (key,) in self._database.execute("SELECT key FROM shelves WHERE shelf = ?", (name,))]

    def _save(self, name: str, key: str, value: object) -> None:
        """None deletes the entry."""
        if not self._files:
            return
        with database_errors(self._path):
            if value is None:
                self._database.execute("DELETE FROM shelves WHERE shelf = ? AND key = ?", (name, key))
            else:
                self._database.execute("REPLACE INTO shelves VALUES (?, ?, ?)", (name, key, msgspec.json.encode(value)))


def read_only_store(home: Home) -> contextlib.closing[Store]:
    """For a `with` block. It needs no daemon, and writes nothing."""
    return contextlib.closing(Store(home.state, write=False))


class PersistentDict(MutableMapping[str, T], Generic[T]):
    """A dictionary that is written through. After changing a value in place, assign it again."""

    def __init__(self, items: dict[str, T], save: Callable[[str, T | None], None], limit: int | None) -> None:
        self._items = items
        self._save = save
        self._limit = limit
        # The inherited one raises and catches an error for each miss, and every call makes several.
        self.get = items.get  # type: ignore[method-assign]

    def __getitem__(self, key: str) -> T:
        return self._items[key]

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __setitem__(self, key: str, value: T) -> None:
        self._save(key, value)
        self._items[key] = value
        if self._limit:
            keep_newest(self, self._limit)

    def __delitem__(self, key: str) -> None:
        self._save(key, None)
        del self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def discard_where(self, unwanted: Callable[[T], bool]) -> None:
        for key in [key for key, value in self._items.items() if unwanted(value)]:
            del self[key]


class DiskDict(MutableMapping[str, T], Generic[T]):
    """A dictionary that keeps nothing in memory, but for the changes that a read-only store cannot take."""

    def __init__(
        self,
        read: Callable[[str], T | None],
        list_keys: Callable[[], list[str]],
        save: Callable[[str, T | None], None],
        is_writable: bool,
    ) -> None:
        self._read = read
        self._list_keys = list_keys
        self._unsaved: dict[str, T | None] = {}
        self._save = save if is_writable else self._unsaved.__setitem__

    def __getitem__(self, key: str) -> T:
        value = self._unsaved[key] if key in self._unsaved else self._read(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: T) -> None:
        self._save(key, value)

    def __delitem__(self, key: str) -> None:
        self._save(key, None)

    def __iter__(self) -> Iterator[str]:
        saved = [key for key in self._list_keys() if key not in self._unsaved]
        return iter([*saved, *(key for key, value in self._unsaved.items() if value is not None)])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def clear(self) -> None:
        for key in list(self):
            del self[key]
