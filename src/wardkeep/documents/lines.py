"""Reads a stream of lines without ever holding one that is too long."""

from collections.abc import Iterator
from typing import IO

MAX_LINE_MIB = 64
LINE_TOO_LONG = f"it is longer than {MAX_LINE_MIB} MiB"
_MAX_LINE_BYTES = MAX_LINE_MIB * 2**20


def bounded_lines(stream: IO[bytes]) -> Iterator[bytes | None]:
    """None stands for a line past the limit. It comes before the rest of that line is read, which may never end."""
    while line := stream.readline(_MAX_LINE_BYTES + 1):
        if len(line) <= _MAX_LINE_BYTES or line.endswith(b"\n"):
            yield line
            continue
        yield None
        while line and not line.endswith(b"\n"):
            line = stream.readline(2**20)
