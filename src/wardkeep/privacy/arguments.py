"""Masks secrets in a call's arguments. Beside its own text, a value's place can give it away.

That place is its key, its column in a table, or the words before it in a command that is given as a list.
"""

import re
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

from wardkeep.privacy.fields import column_names, label_of
from wardkeep.privacy.secret_rules import SECRET_NAME
from wardkeep.privacy.secrets import MASK, mask, secrets_in

MAX_ITEMS = 500

_ROWS = ("rows", "row", "values", "cells", "data", "records", "results", "result", "items")
_COMMANDS = ("commands", "cmds", "argv", "pipeline")
"""Lists of lists under these keys are no tables: the last word of `gh auth token` heads no column."""
_PROGRAMS = ("command", "cmd", "program", "executable")
_LONGEST_WORD = 200
"""How much of each word is read beside its neighbours. All of it is read alone."""
_AFTER_NAME = r"(?: ?\([^()]*\))?[ *:]*(?: value)?"
"""As in the heading "Password (temporary) *", and in the label of `{"password": {"value": …}}`."""
_SECRET_KEY = re.compile(rf"(?:{SECRET_NAME}|authorization|cookie|\bpass){_AFTER_NAME}$", re.IGNORECASE)
_HARMLESS_KEY = re.compile(rf"(?:page|next|progress|continuation|cursor)[_-]?token{_AFTER_NAME}$", re.IGNORECASE)


def mask_arguments(value: Any, key: str = "", holder: dict[str, Any] | None = None) -> Any:
    """The same structure, with secrets masked and at most `MAX_ITEMS` items in each list or object.

    `holder` is the object that has the value under that key.
    """
    if isinstance(value, dict):
        fields = islice(value.items(), MAX_ITEMS)
        kept = {mask(name): mask_arguments(item, label_of(name, value, key), value) for name, item in fields}
        return kept if len(value) <= MAX_ITEMS else kept | {"…": f"[{len(value):,} keys]"}
    if isinstance(value, list):
        return _masked_list(value, key, holder or {})
    if value and value is not True and _names_a_secret(key):
        return MASK
    return mask(value) if isinstance(value, str) else value


def _masked_list(items: list[Any], key: str, holder: dict[str, Any]) -> list[Any]:
    """It may be a table's rows, its one row, or a command's words."""
    columns = column_names(holder) if key in _ROWS else []
    if columns and items and not isinstance(items[0], list | dict):
        return _masked_row(items, key, columns)
    masked: list[Any] = []
    for item in _without_secret_words(items[:MAX_ITEMS], _program_in(holder)):
        if isinstance(item, list):
            masked.append(_masked_row(item, key, _with_pair_named(columns, item)))
            if key not in _COMMANDS:
                columns = _with_headings(columns, item)
        elif key in _ROWS and (name := _key_of_cells(item)):
            row = _without_secret_cells(item[name], columns)
            masked.append(mask_arguments(item | {name: row}, key))
            columns = _with_headings(columns, item[name])
        else:
            masked.append(mask_arguments(item, key))
    return masked + _note_of_cut(items)


def _without_secret_words(words: list[Any], program: str) -> list[Any]:
    """`["--password", "…"]` is read as the one line that it stands for."""
    if not any(isinstance(word, str) and word.startswith("-") for word in words):
        return words
    beginnings = [word[:_LONGEST_WORD] if isinstance(word, str) else "0" for word in words]
    found = secrets_in(" ".join([program, *beginnings]))
    kept = []
    start = len(program) + 1
    for word, beginning in zip(words, beginnings, strict=True):
        end = start + len(beginning)
        # Where a word shows its own secret, as a script may, the rest of it can stay.
        is_secret = any(span.start < end and start < span.end for span in found) and not secrets_in(beginning)
        kept.append(MASK if is_secret else word)
        start = end + 1
    return kept


def _program_in(holder: dict[str, Any]) -> str:
    return next((holder[key][:_LONGEST_WORD] for key in _PROGRAMS if isinstance(holder.get(key), str)), "")


def _key_of_cells(row: Any) -> str:
    """For a row that is an object, as in `{"id": 1, "values": […]}`."""
    if not isinstance(row, dict):
        return ""
    return next((key for key in _ROWS if isinstance(row.get(key), list)), "")


def _without_secret_cells(cells: list[Any], columns: list[str]) -> list[Any]:
    named = zip(cells, chain(columns, repeat("")), strict=False)
    return [MASK if cell and _names_a_secret(column) else cell for cell, column in named]


def _with_pair_named(columns: list[str], row: list[Any]) -> list[str]:
    """A row of two may be a name and its value, as in `[["X-Api-Token", "…"]]`."""
    if len(row) == 2 and isinstance(row[0], str) and _names_a_secret(row[0]):
        return [columns[0] if columns else "", row[0]]
    return columns


def _with_headings(columns: list[str], row: list[Any]) -> list[str]:
    """A row that is wider than all above it may name the columns. A sheet often has a title above that row."""
    cells = row[:MAX_ITEMS]
    if len(cells) <= len(columns):
        return columns
    headings = [cell if isinstance(cell, str) else "" for cell in cells]
    for place, column in enumerate(columns):
        if _names_a_secret(column):
            headings[place] = column
    return headings


def _masked_row(cells: list[Any], key: str, columns: list[str]) -> list[Any]:
    masked = []
    for cell, column in zip(_without_secret_words(cells[:MAX_ITEMS], ""), chain(columns, repeat("")), strict=False):
        masked.append(mask_arguments(cell, column if _names_a_secret(column) else key))
    return masked + _note_of_cut(cells)


def _note_of_cut(items: list[Any]) -> list[str]:
    return [f"… [{len(items):,} items]"] if len(items) > MAX_ITEMS else []


def _names_a_secret(key: str) -> bool:
    return _ends_in_secret_name(key[-40:])


@lru_cache(maxsize=1024)
def _ends_in_secret_name(key: str) -> bool:
    return bool(_SECRET_KEY.search(key) and not _HARMLESS_KEY.search(key))
