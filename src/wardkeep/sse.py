"""Server-sent events, each handed on the moment that it is complete."""

from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

import httpx

from wardkeep.http_client import TooLargeError
from wardkeep.message_limits import MAX_MESSAGE_BYTES

MEDIA_TYPE = "text/event-stream"
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class StreamEvent(NamedTuple):
    data: bytes | None = None
    others: tuple[bytes, ...] = ()
    """Its other lines as they came: name, id, retry and comments."""

    def field(self, name: bytes) -> bytes | None:
        for key, value in map(_split, reversed(self.others)):
            if key == name:
                return value
        return None

    def encode(self) -> bytes:
        lines = list(self.others)
        if self.data is not None:
            lines += [b"data: " + line for line in self.data.split(b"\n")]
        return b"\n".join([*lines, b"\n"])


def is_stream(response: httpx.Response) -> bool:
    return str(response.headers.get("content-type", "")).lower().startswith(MEDIA_TYPE)


async def read_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[StreamEvent]:
    reader = EventReader()
    async for chunk in chunks:
        for event in reader.feed(chunk):
            yield event


class EventReader:
    """Takes a stream's bytes, however they are cut. It does no I/O."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._is_first_line = True
        self._is_after_return = False
        self._data: list[bytes] = []
        self._others: list[bytes] = []
        self._size = 0

    def feed(self, chunk: bytes) -> Iterator[StreamEvent]:
        for line in self._whole_lines(chunk):
            if self._completes_event(line):
                yield self._take_event()

    def _whole_lines(self, chunk: bytes) -> Iterator[bytes]:
        """Lines end in CR, LF or both, and a chunk may end between the two."""
        if not chunk:
            return
        rest = chunk.removeprefix(b"\n") if self._is_after_return else chunk
        self._is_after_return = chunk.endswith(b"\r")
        for piece in rest.splitlines(keepends=True):
            self._line += piece
            if piece.endswith((b"\r", b"\n")):
                yield self._take_line()
        if len(self._line) > MAX_MESSAGE_BYTES:
            raise TooLargeError

    def _take_line(self) -> bytes:
        line = bytes(self._line).rstrip(b"\r\n")
        if self._is_first_line:
            line = line.removeprefix(_BYTE_ORDER_MARK)
        self._line = bytearray()
        self._is_first_line = False
        return line

    def _completes_event(self, line: bytes) -> bool:
        self._size += len(line)
        if self._size > MAX_MESSAGE_BYTES:
            raise TooLargeError
        if not line:
            return bool(self._data or self._others)
        name, value = _split(line)
        if name == b"data":
            self._data.append(value)
        else:
            self._others.append(line)
        # A comment between events keeps the connection alive, so it does not wait for a blank line.
        return not name and not self._data and len(self._others) == 1

    def _take_event(self) -> StreamEvent:
        data = b"\n".join(self._data) if self._data else None
        event = StreamEvent(data, tuple(self._others))
        self._data = []
        self._others = []
        self._size = 0
        return event


def _split(line: bytes) -> tuple[bytes, bytes]:
    name, _, value = line.partition(b":")
    return name, value.removeprefix(b" ")
