"""Finds the cells of a JSON table inside text, as tools for spreadsheets and databases print them.

Its columns are named in a list before its rows, or else in its first row.
"""

import re
from collections.abc import Iterator

from wardkeep.privacy.columns import Engine

# Source code is full of lists of lists, so rows count only under such a key, or as the whole text.
_OPENING = rb"""((?:columns|fields|headers?)["']+\s*:\s*\[)|(?:^|(?:rows|data|values)["']+\s*:)\s*\[\s*\["""
# Folding has doubled each escaped quote, so the first form is a string inside a string. Python prints single quotes.
_JSON_CELL = re.compile(rb"""\s*+(?:""([^"\s,\]][^"]*+)""|"((?:[^"]|"")*+)"|'([^']*+)'|([\w.+-]++))\s*+[,\]]""")
_CELL_FORMS = (1, 2, 3, 4)
"""The groups of `_JSON_CELL`."""
_NEXT_JSON_ROW = re.compile(rb"\s*+,\s*+\[")
_DESCRIBED_COLUMNS = re.compile(rb"(?:\s*+\{[^{}]*+\}\s*+,?)++")
_COLUMN_NAME = re.compile(rb"""["'][Nn]ame["']++\s*+:\s*+["']++([^"']*+)""")
_NO_DATA = (b"null", b"None", b"true", b"false")

_Extent = tuple[int, int]
"""A start and an end."""


def json_cells_under(data: bytes, heading: bytes, engine: Engine) -> Iterator[tuple[bytes, int, int]]:
    """The heading, start and end of each cell whose heading matches that pattern. `data` is folded text."""
    columns: list[_Extent] = []
    done = 0
    for opening in engine(_OPENING).finditer(data):
        if opening.start() < done:
            continue
        lists_columns = bool(opening[1])
        if lists_columns:
            columns, done = _json_columns(data, opening.end())
            continue
        first, done = _json_row(data, opening.end())
        headings = [data[left:right] for left, right in columns or first]
        # A list of pairs has its names down the first column, and no header.
        skipped = 1 if len(headings) == 2 and not columns else 0
        wanted = [index for index in range(skipped, len(headings)) if engine(heading).search(headings[index])]
        if columns:
            yield from _wanted_cells(data, first, headings, wanted)
        columns = []
        while wanted and (following := _NEXT_JSON_ROW.match(data, done)):
            cells, done = _json_row(data, following.end())
            yield from _wanted_cells(data, cells, headings, wanted)


def _json_columns(data: bytes, start: int) -> tuple[list[_Extent], int]:
    """Each is a name, or an object that has one."""
    if described := _DESCRIBED_COLUMNS.match(data, start):
        return [name.span(1) for name in _COLUMN_NAME.finditer(data, *described.span())], described.end()
    return _json_row(data, start)


def _json_row(data: bytes, start: int) -> tuple[list[_Extent], int]:
    """The cells from `start` to the closing bracket, or to the first that is no plain value, and where they end."""
    cells = []
    while cell := _JSON_CELL.match(data, start):
        cells.append(max(map(cell.span, _CELL_FORMS)))  # The forms that did not match are at -1.
        start = cell.end()
        if cell[0].endswith(b"]"):
            break
    return cells, start


def _wanted_cells(
    data: bytes, cells: list[_Extent], headings: list[bytes], wanted: list[int]
) -> Iterator[tuple[bytes, int, int]]:
    for index in wanted:
        if index >= len(cells):
            return
        start, end = cells[index]
        if start < end and data[start:end] not in _NO_DATA:
            yield headings[index][-40:], start, end
