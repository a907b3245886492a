"""Masks secrets in what Wardkeep records or shows. It errs towards masking: nothing here changes a call."""

import re
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

from wardkeep.privacy.fields import column_names, label_of
from wardkeep.privacy.quick import QuickScanner
from wardkeep.privacy.secret_rules import SECRET_NAME, SECRET_RULES

MASK = "[masked]"
MAX_TEXT = 16_384
MAX_ITEMS = 500

_ROWS = ("rows", "row", "values", "data", "records", "results", "result", "items")
_SHORTEST = len("://:x@")
_SCANNER = QuickScanner(SECRET_RULES, checked=False)
_LONGEST_REMEMBERED = 512
_MAX_REMEMBERED = 64
_clean: set[str] = set()
"""Texts that were found to hold no secret. A call's path or command is masked in several places."""
_AFTER_NAME = r"(?: ?\([^()]*\))?[ *:]*(?: value)?"
"""As in the heading "Password (temporary) *", and in the label of `{"password": {"value": …}}`."""
_SECRET_KEY = re.compile(rf"(?:{SECRET_NAME}|authorization|cookie|\bpass){_AFTER_NAME}$", re.IGNORECASE)
_HARMLESS_KEY = re.compile(rf"(?:page|next|progress|continuation|cursor)[_-]?token{_AFTER_NAME}$", re.IGNORECASE)


def mask(text: str) -> str:
    """`text` with its secrets masked, cut to `MAX_TEXT` characters."""
    if len(text) < _SHORTEST or text in _clean:
        return text
    # The margin lets a secret that straddles the cut be seen whole.
    with_margin = text[: MAX_TEXT + 4096].encode(errors="replace").decode()
    masked = with_margin[:MAX_TEXT]
    for span in reversed(_SCANNER.find(with_margin)):
        if span.start < MAX_TEXT:
            masked = masked[: span.start] + MASK + masked[span.end :]
    if masked == text and len(text) <= _LONGEST_REMEMBERED:
        if len(_clean) >= _MAX_REMEMBERED:
            _clean.clear()
        _clean.add(text)
    return masked if len(text) <= MAX_TEXT else f"{masked[:MAX_TEXT]}… [{len(text):,} characters]"


def mask_lines(text: str) -> str:
    """`text` with its secrets masked. Nothing is cut, and every line stays where it is."""
    pieces = []
    done = 0
    for span in _SCANNER.find(text):
        pieces += [text[done : span.start], re.sub(r"[^\n]+", MASK, text[span.start : span.end])]
        done = span.end
    return "".join([*pieces, text[done:]])


def mask_arguments(value: Any, key: str = "", holder: dict[str, Any] | None = None) -> Any:
    """The same structure, with secrets masked and at most `MAX_ITEMS` items in each list or object.

    `holder` is the object that has the value under that key.
    """
    if isinstance(value, dict):
        fields = islice(value.items(), MAX_ITEMS)
        kept = {mask(name): mask_arguments(item, label_of(name, value, key), value) for name, item in fields}
        return kept if len(value) <= MAX_ITEMS else kept | {"…": f"[{len(value):,} keys]"}
    if isinstance(value, list):
        return _masked_list(value, key, column_names(holder) if holder and key in _ROWS else [])
    if value and value is not True and _names_a_secret(key[-40:]):
        return MASK
    return mask(value) if isinstance(value, str) else value


def _masked_list(items: list[Any], key: str, columns: list[str]) -> list[Any]:
    """It may be a table's rows, or its one row."""
    if columns and items and not isinstance(items[0], list | dict):
        return _masked_row(items, key, columns)
    masked = []
    for item in items[:MAX_ITEMS]:
        if isinstance(item, list):
            masked.append(_masked_row(item, key, _with_pair_named(columns, item)))
            columns = _with_headings(columns, item)
        else:
            masked.append(mask_arguments(item, key))
    return masked + _note_of_cut(items)


def _with_pair_named(columns: list[str], row: list[Any]) -> list[str]:
    """A row of two may be a name and its value, as in `[["X-Api-Token", "…"]]`."""
    if len(row) == 2 and isinstance(row[0], str) and _names_a_secret(row[0][-40:]):
        return [columns[0] if columns else "", row[0]]
    return columns


def _with_headings(columns: list[str], row: list[Any]) -> list[str]:
    """A row that is wider than all above it may name the columns. A sheet often has a title above that row."""
    cells = row[:MAX_ITEMS]
    if len(cells) <= len(columns):
        return columns
    headings = [cell if isinstance(cell, str) else "" for cell in cells]
    for place, column in enumerate(columns):
        if _names_a_secret(column[-40:]):
            headings[place] = column
    return headings


def _masked_row(cells: list[Any], key: str, columns: list[str]) -> list[Any]:
    masked = []
    for cell, column in zip(cells[:MAX_ITEMS], chain(columns, repeat("")), strict=False):
        masked.append(mask_arguments(cell, column if _names_a_secret(column[-40:]) else key))
    return masked + _note_of_cut(cells)


def _note_of_cut(items: list[Any]) -> list[str]:
    return [f"… [{len(items):,} items]"] if len(items) > MAX_ITEMS else []


@lru_cache(maxsize=1024)
def _names_a_secret(key: str) -> bool:
    return bool(_SECRET_KEY.search(key) and not _HARMLESS_KEY.search(key))


def holds_secret(text: str) -> bool:
    return bool(_SCANNER.find(text))
