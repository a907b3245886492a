"""`wardkeep unlock`."""

from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.output import say
from wardkeep.ipc import controls

app = new_app()


@app.command(epilog=examples("wardkeep unlock"))
def unlock() -> None:
    """Go back to judging calls after `wardkeep lock`."""
    request(controls.UNLOCK, None)
    say("Unlocked.")
