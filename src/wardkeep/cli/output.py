"""Writes to the terminal. Text is never read as markup, and characters that could deceive are spelled out."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from wardkeep.visible import visible

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Part = str | tuple[str, str]
"""Text, or text with a Rich style."""

_DECISION_STYLES = {"allow": "green", "ask": "yellow", "deny": "bold red"}


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console  # Scripts that ask for JSON are spared the import.

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def text(*parts: Part) -> "Text":
    from rich.text import Text

    return Text.assemble(*(visible(part) if isinstance(part, str) else (visible(part[0]), part[1]) for part in parts))


def say(*parts: Part) -> None:
    """A result, on stdout."""
    console().print(text(*parts))


def remark(*parts: Part) -> None:
    """Anything that is not a result, on stderr."""
    console(stderr=True).print(text(*parts))


def say_json(value: object) -> None:
    """One line. Unicode's own line breaks are escaped too, for readers that split on them."""
    line = msgspec.json.encode(value).decode()
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.flush()


def say_table(rows: Iterable[Sequence[Part]], indent: str = "") -> None:
    """Aligned columns with no rules. The last column is never cut or padded."""
    cells = [[text(cell) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line = text(indent)
        for cell, width in zip(row[:-1], widths, strict=False):
            line += cell + " " * (width - cell.cell_len + 2)
        console().print(line + row[-1])


def decision(word: str) -> Part:
    return f"{word or '-':5}", _DECISION_STYLES.get(word, "")


def diff_line(line: str) -> Part:
    """A line of a unified diff, coloured by its sign."""
    return line, {"+": "green", "-": "red"}.get(line[:1], "dim")


def local_time(moment: float | str) -> str:
    when = datetime.fromisoformat(moment) if isinstance(moment, str) else datetime.fromtimestamp(moment)
    return when.astimezone().strftime("%Y-%m-%d %H:%M:%S")
