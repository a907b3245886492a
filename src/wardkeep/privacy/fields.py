"""Walks the text in a JSON value, each piece with the name of the field or column that holds it."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

_ROWS = frozenset({"rows", "data", "values"})
_COLUMNS = ("columns", "fields", "headers", "header", "cols", "column_names", "columnNames")
_COLUMN_NAMING = ("name", "Name", "field", "key", "title", "label")
_NAMING = ("name", "Name", "key", "Key", "ParameterKey", "OptionName")
_HOLDING = ("value", "Value", "ParameterValue")
_SECRETS_DATA = "data of a Secret"


def rewrite(value: Any, change: Callable[[str, str], str], label: str = "") -> Any:
    """A JSON value with `change(text, label)` applied to each key, string and whole number in it."""
    if isinstance(value, dict):
        return _rewritten_record(value, change, label)
    if isinstance(value, list):
        return [rewrite(item, change, label) for item in value]
    if type(value) is int and label:
        changed = change(str(value), label)
        return value if changed == str(value) else changed
    return change(value, label) if isinstance(value, str) else value


def _rewritten_record(record: dict[str, Any], change: Callable[[str, str], str], label: str) -> dict[str, Any]:
    rewritten: dict[str, Any] = {}
    for key, item in record.items():
        name = change(key, "")
        if name in rewritten:  # Two spellings of one address get one placeholder, and neither value may be lost.
            name = f"{name} ({len(rewritten) + 1})"
        if key in _ROWS and (rows := _labelled_rows(record, key)):
            rewritten[name] = [[rewrite(cell, change, heading) for heading, cell in row] for row in rows]
        elif key in _binary_keys(record):
            rewritten[name] = item
        else:
            rewritten[name] = rewrite(item, change, label_of(key, record, label))
    return rewritten


def texts_in(value: Any, *, labelled: bool = True, everything: bool = False) -> list[str]:
    """A JSON value's text, for inspection: its one-line fields together, each after its name, and the others apart.

    Images and sound are left out, unless `everything` is wanted.
    """
    fields: list[str] = []
    documents: list[str] = []
    pending = [("", value)]
    while pending:
        label, item = pending.pop()
        if isinstance(item, dict):
            skipped = () if everything else _binary_keys(item)
            for key in reversed(item):
                if key in _ROWS and (rows := _labelled_rows(item, key)):
                    pending += reversed([cell for row in rows for cell in row])
                elif key not in skipped:
                    pending.append((label_of(key, item, label), item[key]))
            # A key can be data too, such as an address or a token. A short name is taken for a field's.
            fields += [key for key in item if not key.isidentifier() or len(key) > 15]
        elif isinstance(item, list):
            pending += [(label, member) for member in reversed(item)]
        elif isinstance(item, str) and "\n" in item:
            documents.append(item)
        elif item and item is not True:
            fields.append(f'{label}: "{item}"' if labelled and label else str(item))
    # Not by line feeds, which would have the fields searched for tables.
    return [("\r" if labelled else "\n").join(fields), *documents]


def _binary_keys(record: dict[str, Any]) -> tuple[str, ...]:
    """Those under which MCP puts an image, a sound or a file in base64."""
    if record.get("type") in ("image", "audio"):
        return ("data",)
    return ("blob",) if "uri" in record else ()


def _labelled_rows(table: dict[str, Any], key: str) -> list[list[tuple[str, Any]]]:
    """Each cell with its column's name, if this is a table as databases and spreadsheets return them."""
    rows = table[key]
    if not (rows and isinstance(rows, list) and all(isinstance(row, list) for row in rows)):
        return []
    if names := column_names(table):
        return [_labelled_row(names, row, key) for row in rows]
    header, *others = rows
    names = [cell[-40:] if cell and isinstance(cell, str) else key for cell in header]
    if len(names) == 2:
        names[0] = key  # A list of pairs has its names down the first column, and no header.
    return [_labelled_row([], header, key), *(_labelled_row(names, row, key) for row in others)]


def _labelled_row(names: list[str], cells: list[Any], otherwise: str) -> list[tuple[str, Any]]:
    return list(zip(chain(names, repeat(otherwise)), cells, strict=False))


def column_names(table: dict[str, Any]) -> list[str]:
    """Empty unless the object lists its columns."""
    for key in _COLUMNS:
        if isinstance(columns := table.get(key), list) and columns:
            return [_column_name(column)[-40:] for column in columns]
    return []


def _column_name(column: Any) -> str:
    if not isinstance(column, dict):
        return str(column)
    return next((str(column[key]) for key in _COLUMN_NAMING if key in column), "")


def label_of(key: str, record: dict[str, Any], outer: str = "") -> str:
    """Some keys say nothing alone: `passport.number`, the `value` of a named field, or any in a Kubernetes Secret."""
    if outer == _SECRETS_DATA:
        return f"{key}.password"
    if key in ("data", "stringData") and record.get("kind") == "Secret":
        return _SECRETS_DATA
    if key in _HOLDING:
        for naming in _NAMING:
            if isinstance(name := record.get(naming), str):
                return name
    return f"{outer} {key}" if key in ("number", "id", "no", "value", "date", "code") else key
