"""Keeps caches and memories from growing without end."""

from collections.abc import Callable, Iterator, MutableMapping
from itertools import islice
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


def keep_newest(known: MutableMapping[Any, Any], limit: int) -> None:
    """Drop the entries that were added first, until `limit` are left."""
    if len(known) > limit:
        for key in list(islice(known, len(known) - limit)):
            del known[key]


def sweep(known: MutableMapping[K, V], is_unwanted: Callable[[V], bool]) -> Iterator[None]:
    """Drop the unwanted entries. It yields after each that it looks at, so that other work can go on in between."""
    for key in list(known):
        value = known.get(key)
        if value is not None and is_unwanted(value):
            del known[key]
        yield


class BoundedDict(dict[K, V]):
    """A dictionary that forgets the entry that was assigned longest ago, once it has one too many."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: K, value: V) -> None:
        self.pop(key, None)  # So that it counts as the newest.
        dict.__setitem__(self, key, value)
        if len(self) > self._limit:
            del self[next(iter(self))]
