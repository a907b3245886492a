"""How much of the disk the record takes, and whether it can take more."""

import contextlib
import errno
import os
import tempfile

from wardkeep.home import Home
from wardkeep.record import index

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ROOM_FOR_A_CALL = 64 * 1024


def size_on_disk(home: Home) -> int:
    """In bytes, with its write-ahead log and its search index."""
    size = 0
    for path in (home.record, f"{home.record}-wal", index.path_of(home)):
        with contextlib.suppress(OSError):
            size += os.path.getsize(path)
    return size


def lack_of_room(home: Home) -> str:
    """Empty if there is room. It is tried and not looked up, since free space says nothing of quotas."""
    try:
        with tempfile.TemporaryFile(dir=home.path) as trial:
            trial.write(os.urandom(_ROOM_FOR_A_CALL))
    except OSError as error:
        if error.errno in _NO_ROOM:
            return f"The disk of {home.path} is full, and a call that cannot be recorded is refused; free some space."
    return ""
