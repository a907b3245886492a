"""Lets a dashboard or a terminal that waits for questions count as a channel before there is a daemon.

They start none, so that waiting never undoes a `wardkeep stop`. The call that starts one would then find nobody
watching, and go to its client's prompt. So they touch a file while they wait, and a new daemon believes it.
"""

import contextlib
import os
import time
from pathlib import Path

from wardkeep.approvals.questions import Closure, Notice, Question
from wardkeep.home import Home

_BELIEVED_SECONDS = 5
_FILE = "daemon.awaited"


def say_waiting(home: Home) -> None:
    """To be said again each second, for as long as there is no daemon."""
    with contextlib.suppress(OSError):
        Path(home.file(_FILE)).touch(0o600)


def stop_waiting(home: Home) -> None:
    with contextlib.suppress(OSError):
        os.unlink(home.file(_FILE))


class Awaited:
    """The channel of a watcher that is about to connect. It is shown the open questions once it has."""

    def __init__(self, home: Home) -> None:
        self._file = home.file(_FILE)

    def reaches_person(self, pid: int) -> bool:
        try:
            return abs(time.time() - os.path.getmtime(self._file)) < _BELIEVED_SECONDS
        except OSError:
            return False

    def show(self, question: Question) -> None: ...

    def withdraw(self, question: Question, closure: Closure) -> None: ...

    def tell(self, notice: Notice) -> None: ...
