"""Cuts a file into fragments that are small enough to rank and to send, at its definitions where it has any."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from wardkeep.router.symbols import Symbol, symbols_in
from wardkeep.router.texts import lines_of

_MOST_CHARACTERS = 1200
"""About seven of these fit a local model's default context."""
_LEAST_CHARACTERS = 400
_MAX_COMMENT_LINES = 40
_LEADS_IN = re.compile(r"\s*(?:#|//|/?\*|@)")
"""A comment or a decorator, which belongs to the definition below it."""


class Fragment(NamedTuple):
    start: int
    end: int
    """Lines count from 0, and `end` is the one after the last."""
    text: str
    symbols: str
    """The names of what it defines, or is a part of."""


def fragments_of(path: str, text: str) -> Iterator[Fragment]:
    lines = lines_of(text)
    symbols = symbols_in(path, text)
    offsets = [0, *accumulate(map(len, lines))]
    definitions = {_with_its_comments(lines, symbol.start) for symbol in symbols}
    start = 0
    while start < len(lines):
        end = _end_of_fragment(lines, offsets, definitions, start)
        yield Fragment(start, end, "".join(lines[start:end]), _names_between(symbols, start, end))
        start = end


def _with_its_comments(lines: list[str], start: int) -> int:
    earliest = max(0, start - _MAX_COMMENT_LINES)
    while start > earliest and _LEADS_IN.match(lines[start - 1]):
        start -= 1
    return start


def _end_of_fragment(lines: list[str], offsets: list[int], definitions: set[int], start: int) -> int:
    """Before the next definition, once it is large enough. Failing that, after the last blank line that fits."""
    after_blank = 0
    for end in range(start + 1, len(lines)):
        if offsets[end] - offsets[start] >= _LEAST_CHARACTERS:
            if end in definitions:
                return end
            if lines[end - 1].isspace():
                after_blank = end
        if offsets[end + 1] - offsets[start] > _MOST_CHARACTERS:
            return after_blank or end
    return len(lines)


def _names_between(symbols: list[Symbol], start: int, end: int) -> str:
    return " ".join(dict.fromkeys(symbol.name for symbol in symbols if symbol.start < end and symbol.end > start))
