"""Measures a client's transcript when a turn ends, and later finds the part of it that the record vouches for."""

import hashlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

from wardkeep.errors import InputError
from wardkeep.record.events import Digest, TurnBody, digest

MAX_ATTACHED_BYTES = 128 * 1024 * 1024
_CHUNK_BYTES = 1024 * 1024


def measure(path: str, earlier: TurnBody | None) -> TurnBody | None:
    """None if there is no such file: some clients name a transcript that they have not written."""
    try:
        with _opened(path) as file:
            size = os.fstat(file.fileno()).st_size
            hasher = hashlib.sha256()
            # The part that an earlier turn measured comes first, to see whether it is still the same.
            for chunk in _chunks(file, min(size, earlier.bytes if earlier else 0)):
                hasher.update(chunk)
            rewritten = bool(earlier and earlier.sha256 != hasher.hexdigest())
            for chunk in _chunks(file, size - file.tell()):
                hasher.update(chunk)
            return TurnBody(path, file.tell(), Digest(hasher.hexdigest()), rewritten)
    except (OSError, ValueError):
        return None


def content_at(turn: TurnBody) -> bytes | None:
    """The transcript as it stood at that turn, if the file still begins so."""
    if turn.bytes > MAX_ATTACHED_BYTES:
        raise InputError(f"{turn.path}: too large to attach; choose an earlier --until, or hand it over separately")
    try:
        with _opened(turn.path) as file:
            content = file.read(turn.bytes)
    except OSError:
        return None
    return content if digest(content) == turn.sha256 else None


def _opened(path: str) -> BinaryIO:
    # Opening a pipe or a device could block, or set something off.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(f"{path} is not a file")
    return open(path, "rb")


def _chunks(file: BinaryIO, count: int) -> Iterator[bytes]:
    while count > 0 and (chunk := file.read(min(count, _CHUNK_BYTES))):
        count -= len(chunk)
        yield chunk
