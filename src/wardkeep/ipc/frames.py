"""The frames that pass between a door and the daemon.

A frame is two 32-bit lengths, a JSON header, and a payload of bytes. Arguments and results travel as the payload, so
that a large one is never parsed on the daemon's loop. A request's header has `op`, `id` and `params`. A reply's has the
same `id`, and `result`, `error` or `asking`.

A hook loads this for every call. `json` and `typing` would double its time, so it uses `json`'s own C code.
"""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

VERSION = 1
PREFIX_BYTES = 8


class _AsJsonReads:
    """What the C parser looks up on a `json.JSONDecoder`."""

    strict = True
    array_hook = None  # From Python 3.15.
    object_hook = None
    object_pairs_hook = None
    parse_int = int
    parse_float = float
    parse_constant = float


def _not_json(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not a JSON value")


def _writer(write_text: "Callable[[str], str]") -> "Callable[[object, int], Iterable[str]]":
    """What `json.dumps` sets up anew for each value."""
    return _json.make_encoder(None, _not_json, write_text, None, ":", ",", False, False, True)


_scan = _json.make_scanner(_AsJsonReads)  # type: ignore[arg-type]
_write = _writer(_json.encode_basestring)
_write_escaped = _writer(_json.encode_basestring_ascii)


def frame(header: bytes, payload: bytes = b"") -> bytes:
    return b"".join((len(header).to_bytes(4), len(payload).to_bytes(4), header, payload))


def lengths(prefix: bytes | bytearray) -> tuple[int, int]:
    """The sizes of the header and the payload that follow a frame's first bytes."""
    return int.from_bytes(prefix[:4]), int.from_bytes(prefix[4:PREFIX_BYTES])


def read_frame(read: "Callable[[int], bytes]") -> "tuple[dict[str, Any], bytes]":
    """`read` returns exactly so many bytes. Raises ValueError if what comes is not a frame."""
    header_size, payload_size = lengths(read(PREFIX_BYTES))
    try:
        header, _ = _scan(read(header_size).decode(), 0)
    except StopIteration:
        header = None
    if not isinstance(header, dict):
        raise ValueError("the header is not a JSON object")
    return header, read(payload_size) if payload_size else b""


def to_json(value: object, *, escape: bool = False) -> bytes:
    """With `escape` it is ASCII, and keeps half a surrogate pair. Without, such a half becomes a question mark."""
    write = _write_escaped if escape else _write
    return "".join(write(value, 0)).encode(errors="replace")
