"""Finds the cells of tables, since a column's heading is the label of every value under it.

A heading may hold any characters, and a table may stand under any number of titles. So a header is known by its
place: it is one of the first lines, it has a ruler under it, or it is the first full row in a run of CSV lines.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

Engine = Callable[[bytes], Any]
"""Compiles a pattern, with `re` or a faster library."""

_RULER = re.compile(rb"\n[|+: ]{0,3}:?---[-|+: ]*\r?\n")
_MARK = re.compile(rb"[,;\t|]")
_LINE = re.compile(rb"[^\n]+")
# As programs write CSV. Prose and code have a space after the comma.
_CSV_CELL = rb'(?:(?:"[^"\n]*")+\r?|[^\n,;\t|" ][^\n,;\t|]*)?'
_CSV_LINES = rb"(?:\n%b(?:[,;\t|]%b)+){2,}(?m:$)" % (_CSV_CELL, _CSV_CELL)
# A quoted cell may hold line breaks.
_ROW = re.compile(rb"""(?:[^\n"]++|(?<![^,;\t\n])"(?:[^"]|""){0,2000}+"|")++""")
_CELLS = {
    bytes([mark]): re.compile(rb'(?:^|[%c]) *(?:"((?:[^"]|"")*)"|([^%c\r]*))' % (mark, mark)) for mark in b",;\t|"
}
_REMARK = re.compile(rb" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_LIKE_CODE = re.compile(rb"""[{}(\[\])]| = |\w=\S|"\s*:""")
_LIKE_DATA = re.compile(rb"://|\w@\w|^(?!(?:19|20)\d\d$)[\d.,/ -]+$")
_TOP_LINES = 5
_LONGEST_HEADING = 80
_LONGEST_HEADER = 16 * 1024
_MAX_RUNS = 200
_MAX_PADDED_TITLES = 50
_MAX_SECOND_HEADERS = 8


class _Header(NamedTuple):
    mark: bytes
    headings: list[bytes]
    end: int

    @property
    def width(self) -> int:
        """A title is padded with empty cells, which do not count."""
        return sum(map(bool, self.headings))


def cells_under(data: bytes, heading: bytes, engine: Engine) -> Iterator[tuple[bytes, int, int]]:
    """The heading, start and end of each cell whose heading matches that pattern. A cell may come more than once."""
    is_wanted = engine(heading).search
    done = width = second_headers = 0
    for top in _places_for_headers(data, engine):
        line = _ROW.match(data, top, top + _LONGEST_HEADER)
        if not (line and _MARK.search(line[0]) and is_wanted(line[0])):
            continue
        header = _as_header(line)
        if not header:
            continue
        wanted = {index: name for index, name in enumerate(header.headings) if name and is_wanted(name)}
        if not wanted:
            continue
        # What was taken for a header may have been a title, or that of an earlier table. Both are heeded.
        if top < done:
            begins_anew = header.width > width or data.endswith((b"\n\n", b"\n\r\n"), 0, top)
            if not begins_anew or second_headers == _MAX_SECOND_HEADERS:
                continue
            second_headers += 1
        width = header.width
        for row in _rows_under(data, header):
            done = max(done, row.end())
            for index, (start, end) in enumerate(_cells(row[0], header.mark)):
                if index in wanted and start < end:
                    yield wanted[index], row.start() + start, row.start() + end


def _places_for_headers(data: bytes, engine: Engine) -> list[int]:
    tops = [line.start() for line in islice(_LINE.finditer(data), _TOP_LINES)]
    if len(tops) < _TOP_LINES:
        return tops
    return sorted({*tops, *_ruled_lines(data), *_first_full_rows(data, engine)})


def _ruled_lines(data: bytes) -> list[int]:
    return [data.rfind(b"\n", 0, ruler.start()) + 1 for ruler in _RULER.finditer(data)]


def _first_full_rows(data: bytes, engine: Engine) -> Iterator[int]:
    """In each run of CSV lines, those that fill more cells than any before them."""
    for run in islice(engine(_CSV_LINES).finditer(data), _MAX_RUNS):
        above = data[data.rfind(b"\n", 0, run.start()) + 1 : run.start()]
        widest = 0 if b", " in above else _filled(above[:_LONGEST_HEADER])
        for line in islice(_LINE.finditer(data, run.start(), run.end()), _MAX_PADDED_TITLES):
            filled = _filled(line[0])
            if filled > max(widest, 1):
                yield line.start()
            widest = max(widest, filled) if filled else 0


def _filled(line: bytes) -> int:
    return sum(map(bool, line.rstrip().split(max(_CELLS, key=line.count))))


def _as_header(line: re.Match[bytes]) -> _Header | None:
    # "Amount (net, in $)" is one heading, and the commas in it say nothing about the table's own mark.
    mark = max(_CELLS, key=_REMARK.sub(b"", line[0]).count)
    if mark not in line[0]:
        return None
    cells = [line[0][start:end] for start, end in _cells(line[0], mark)]
    is_plain_csv = (
        mark + b" " not in line[0] and not line[0].startswith((b" ", b"{", b"[")) and _is_like_next(line, mark)
    )
    if not is_plain_csv and any(_LIKE_CODE.search(_REMARK.sub(b"", cell)) for cell in cells):
        return None
    if not (is_plain_csv and line.start() == 0) and any(map(_LIKE_DATA.search, cells)):
        return None
    header = _Header(mark, [_as_label(cell) for cell in cells], line.end())
    return header if header.width > 1 or not cells[0] else None


def _is_like_next(line: re.Match[bytes], mark: bytes) -> bool:
    following = _ROW.match(line.string, line.end() + 1, line.end() + _LONGEST_HEADER)
    return following is not None and _count_cells(following[0], mark) == _count_cells(line[0], mark)


def _count_cells(line: bytes, mark: bytes) -> int:
    return len(list(_cells(line, mark)))


def _as_label(heading: bytes) -> bytes:
    """On one line, and without the marks that a form adds to it. A sentence is no label."""
    if len(heading) > _LONGEST_HEADING:
        return b"-"
    return b" ".join(heading.split()).rstrip(b" *:?")


def _rows_under(data: bytes, header: _Header) -> Iterator[re.Match[bytes]]:
    """A line that is no row, such as a section's title, does not end the table if a row like the header follows."""
    rows = _ROW.finditer(data, header.end)
    for row in rows:
        if header.mark in row[0] or not row[0].strip(b"-+ \r"):
            yield row
            continue
        following = next(rows, None)
        if not following or _count_cells(following[0], header.mark) != len(header.headings):
            return
        yield following


def wordings(heading: bytes) -> set[bytes]:
    """The label may be in brackets, as in "ID (SSN)", or before them, as in "Password (temporary)"."""
    return {heading, _REMARK.sub(b"", heading)}


def _cells(line: bytes, mark: bytes) -> Iterator[tuple[int, int]]:
    for cell in _CELLS[mark].finditer(line):
        group = cell.lastindex or 0
        yield cell.start(group), cell.start(group) + len(cell[group].rstrip())
