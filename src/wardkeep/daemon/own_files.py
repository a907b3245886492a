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

from wardkeep.database import identities_of_own_databases
from wardkeep.home import Home

# A snapshot opens thousands of files in this way, and has checked each one's identity itself.
_CHECKED = getattr(os, "O_NOFOLLOW", 0)


def refuse_plain_opens(home: Home) -> None:
    """From now until the process ends, opening one raises PermissionError."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open":
            return
        path, _, flags = arguments
        if not (isinstance(path, int) or flags & _CHECKED) and _is_own(path, home):
            raise PermissionError(errno.EACCES, "it is one of Wardkeep's own databases", path)

    sys.addaudithook(on_event)


def _is_own(path: Any, home: Home) -> bool:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return False
    if not status.st_size:
        return False  # No database is empty. The files in /proc are, and each hook has several opened.
    return (status.st_dev, status.st_ino) in identities_of_own_databases(home.path)
