"""Loaded by pytest wherever Wardkeep is installed, so it imports nothing more until a test has used Wardkeep."""

import os
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from wardkeep.testing import IsolatedGate

_BEGAN = time.time()


@pytest.fixture
def wardkeep_gate() -> Iterator["IsolatedGate"]:
    """A Wardkeep gate for this test alone, with a state folder and a daemon that are gone afterwards."""
    from wardkeep.testing import isolated_gate

    with isolated_gate() as gate:
        yield gate


def pytest_unconfigure() -> None:
    """End the daemons that tests without the fixture have started. One that was there before is left alone."""
    if "wardkeep.doors.invocation" not in sys.modules:
        return
    from wardkeep.doors.invocation import hang_up, homes_in_use
    from wardkeep.ipc.stopping import retire_daemon

    for home in homes_in_use():
        hang_up(home)
        # A daemon writes its lock file as it starts.
        if os.path.exists(home.lock) and os.path.getmtime(home.lock) >= _BEGAN:
            retire_daemon(home)  # Under pytest-xdist, another worker may still be calling it.
