"""Python values as the JSON that the daemon reads, and back again where it has changed some."""

import copy
import dataclasses
import enum
import math
import os
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence, Set, ValuesView
from decimal import Decimal
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

from wardkeep.message_limits import MAX_DEPTH


class LazyError(TypeError):
    """Reading a generator to judge it would use it up."""


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """What has no JSON form stands as its text. Raises LazyError, or RecursionError if it is nested too deeply."""
    if isinstance(value, enum.Enum):
        return plain(value.value, within)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if Decimal(value).is_finite() and math.isfinite(value) else str(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="replace")
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return _plain_container(value, within)


def _plain_container(value: Any, within: tuple[int, ...]) -> Any:
    if id(value) in within:
        return "(itself)"
    within = (*within, id(value))
    if len(within) > MAX_DEPTH:
        raise RecursionError
    if (fields := _fields(value)) is not None:
        return {name: plain(item, within) for name, item in fields.items()}
    if isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, range):
        return [plain(item, within) for item in value]
    # Files and cursors are iterators too, but are handles more than data.
    if isinstance(value, Iterator | AsyncIterator) and type(value).__module__ in ("builtins", "itertools"):
        raise LazyError(f"a {type(value).__name__} cannot be read without using it up; give a list instead")
    return str(value)


def amended(value: Any, before: Any, after: Any) -> Any:
    """A copy of `value` with the changes that turned its plain form `before` into `after`."""
    if before == after:
        return value
    if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
        return _with_fields(value, before, after)
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        items = list(map(amended, value, before, after))
        return type(value)(items) if isinstance(value, tuple | set | frozenset) else items
    if isinstance(after, str) and isinstance(value, bytes):
        return after.encode(errors="replace")
    if isinstance(after, str) and isinstance(value, PurePath):
        return type(value)(after)
    return after


def _with_fields(value: Any, before: dict[str, Any], after: dict[str, Any]) -> Any:
    fields = _fields(value) or {}
    changes = {name: amended(item, before[name], after[name]) for name, item in fields.items()}
    if isinstance(value, Mapping):
        return {key: changes[_name(key)] for key in value}
    if isinstance(value, tuple):
        return type(value)(**changes)
    changed = copy.copy(value)
    for name, item in changes.items():
        if item is not fields[name]:
            object.__setattr__(changed, name, item)  # It may be frozen.
    return changed


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Mapping):
        fields = {_name(key): item for key, item in value.items()}
        return fields if len(fields) == len(value) else None
    if isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    if isinstance(value, SimpleNamespace):
        return dict(vars(value))
    # attrs and Pydantic, which need not be installed.
    if declared := getattr(type(value), "__attrs_attrs__", None):
        return {field.name: getattr(value, field.name, None) for field in declared}
    return dict(value) if hasattr(type(value), "model_fields") else None


def _name(key: Any) -> str:
    return str(plain(key))
