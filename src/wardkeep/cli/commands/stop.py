"""`wardkeep stop`."""

from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import say
from wardkeep.ipc.stopping import stop_daemon

app = new_app()


@app.command(epilog=examples("wardkeep stop"))
def stop() -> None:
    """End the daemon. The next call starts it again; to stop calls, use `wardkeep lock`."""
    say("Stopped." if stop_daemon(home()) else "The daemon is not running.")
