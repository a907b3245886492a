"""`wardkeep stop`."""

import contextlib
import time

import psutil

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import say
from wardkeep.ipc import controls
from wardkeep.ipc.connection import connect_if_running

PANEL = "Daemon"
app = new_app()


@app.command(epilog=examples("wardkeep stop"))
def stop() -> None:
    """End the daemon. The next call starts it again; to stop calls, use `wardkeep lock`."""
    if not (connection := connect_if_running(home())):
        say("The daemon is not running.")
        return
    with connection, contextlib.suppress(OSError, psutil.Error):
        daemon, give_up = psutil.Process(connection.request(controls.STOP, None)), time.monotonic() + 10
        while daemon.status() != psutil.STATUS_ZOMBIE and time.monotonic() < give_up:
            time.sleep(0.01)
    say("Stopped.")
