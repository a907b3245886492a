"""`wardkeep lock`."""

from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.output import say
from wardkeep.ipc import controls

app = new_app()


@app.command(epilog=examples("wardkeep lock"))
def lock() -> None:
    """Refuse every call, from every agent, until `wardkeep unlock`."""
    request(controls.LOCK, None)
    say("Locked: every call is refused until `wardkeep unlock`.")
