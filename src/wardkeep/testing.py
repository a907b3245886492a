"""A gate of its own for each of an app's tests. Under pytest, the fixture `wardkeep_gate` gives one."""

import contextlib
import os
import tempfile
import textwrap
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

import msgspec

from wardkeep.doors.invocation import hang_up
from wardkeep.home import Home, write_whole
from wardkeep.ipc.stopping import stop_daemon
from wardkeep.record.life import OPEN
from wardkeep.record.log import Filter, Log

__all__ = ["IsolatedGate", "isolated_gate"]

_OUTCOME_SECONDS = 3
# A test would otherwise be held for 45 s by a question that nobody sees, or put a dialog on the screen.
_UNATTENDED = "{approval: {timeout: 0s}, channels: {desktop: false}}"


class IsolatedGate:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.home = home.path
        """Its state folder."""

    def policy(self, text: str) -> None:
        """Put this policy in force, in place of any that `WARDKEEP_POLICY` names."""
        os.environ.pop("WARDKEEP_POLICY", None)
        write_whole(self._home.file("policy.yaml"), textwrap.dedent(text).encode())

    def calls(self) -> list[dict[str, Any]]:
        """The calls so far, oldest first, as `wardkeep log --json` gives them."""
        # A guarded call does not wait for its outcome to be recorded.
        give_up = time.monotonic() + _OUTCOME_SECONDS
        while True:
            with Log(self._home) as record:
                calls = list(record.calls(Filter()))
            if time.monotonic() > give_up or not any(call.state in OPEN for call in calls):
                return [msgspec.json.decode(msgspec.json.encode(call)) for call in calls]
            time.sleep(0.01)

    def restart(self) -> None:
        """End the daemon. The next call starts another, which has the same sessions and questions."""
        hang_up(self._home)
        stop_daemon(self._home)


@contextlib.contextmanager
def isolated_gate() -> Iterator[IsolatedGate]:
    """Guarded calls in this process, and in those that it starts, go to a fresh state folder. Nothing is left of it.

    A policy that `WARDKEEP_POLICY` names applies, so that the app's own can be tested. The user's does not.
    """
    # A short name, since a Unix socket's path has a low limit.
    with tempfile.TemporaryDirectory(prefix="wk") as folder, mock.patch.dict(os.environ, WARDKEEP_HOME=folder):
        gate = IsolatedGate(Home(folder))
        write_whole(os.path.join(folder, "policy.yaml"), _UNATTENDED.encode())
        try:
            yield gate
        finally:
            gate.restart()
