"""The frames that pass between a door and the daemon.

A frame is two 32-bit lengths, a JSON header, and a payload of bytes. Arguments and results travel as the payload, so
that a large one is never parsed on the daemon's loop. A request's header has `op`, `id` and `params`. A reply's has the
same `id`, and `result`, `error` or `asking`.

A hook loads this for every call. `json` and `typing` would double its time, so it uses `json`'s own C parser.
"""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VERSION = 1
PREFIX_BYTES = 8


class _AsJsonReads:
    """What the C parser looks up on a `json.JSONDecoder`."""

    strict = True
    object_hook = None
    object_pairs_hook = None
    parse_int = int
    parse_float = float
    parse_constant = float


_scan = _json.make_scanner(_AsJsonReads)  # type: ignore[arg-type]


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


def flat_json(value: object) -> str:
    """Enough JSON for a hook's requests: objects, text and numbers."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{flat_json(key)}:{flat_json(item)}" for key, item in value.items()) + "}"
    return _json.encode_basestring(value) if isinstance(value, str) else str(value)
