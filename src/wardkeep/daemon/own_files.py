"""Keeps the daemon from opening its own databases other than through SQLite.

SQLite guards a database with POSIX locks, and a process loses all its locks on a file when it closes any descriptor of
that file. The next program to open the database would take itself for the last user, and delete the write-ahead log
under the daemon. An agent's call can lead analysis or undo to any path, by any link, so the rule is held for every
`open` in the process, by the file's identity and not by its name.
"""

import errno
import os
import sys
from typing import Any

from wardkeep.home import Home

_DATABASES = ("record.db", "state.db", "search.db", "receipts.db")


def refuse_plain_opens(home: Home) -> None:
    """From now until the process ends, opening one raises PermissionError."""
    # The locks are on the database and on its shared memory. There are none on its log.
    locked = [home.file(name + ending) for name in _DATABASES for ending in ("", "-shm")]

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and _is_one_of(arguments[0], locked):
            raise PermissionError(errno.EACCES, "it is one of Wardkeep's own databases", arguments[0])

    sys.addaudithook(on_event)


def _is_one_of(path: Any, others: list[str]) -> bool:
    identity = _identity(path)
    return identity is not None and identity in map(_identity, others)


def _identity(path: Any) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
