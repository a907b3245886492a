"""Ends the daemon."""

import contextlib
import time

import psutil

from wardkeep.home import Home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import connect_if_running

_WAIT_SECONDS = 10


def stop_daemon(home: Home) -> bool:
    """Calls that wait are refused. Returns once it has ended, and False if none was running."""
    connection = connect_if_running(home)
    if not connection:
        return False
    with connection, contextlib.suppress(OSError, psutil.Error):
        _await_end(psutil.Process(connection.request(controls.STOP, None)))
    return True


def retire_daemon(home: Home) -> None:
    """Calls that wait are sent to the next daemon, which their doors start."""
    with contextlib.suppress(OSError, ValueError, psutil.Error), open(home.lock, "rb") as lock:
        daemon = psutil.Process(int(lock.readline()))
        # The daemon may have ended, or be in another container. Its number is then some other process's.
        if daemon.cmdline()[-2:] == ["wardkeep.daemon", home.path]:
            daemon.terminate()
            _await_end(daemon)


def _await_end(daemon: psutil.Process) -> None:
    give_up = time.monotonic() + _WAIT_SECONDS
    while daemon.status() != psutil.STATUS_ZOMBIE and time.monotonic() < give_up:
        time.sleep(0.01)
