"""`wardkeep rotate`."""

from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.output import say
from wardkeep.ipc import controls

app = new_app()


@app.command(epilog=examples("wardkeep rotate && wardkeep anchor"))
def rotate() -> None:
    """Replace the signing key. The old one signs a handover and is erased; earlier anchors still hold."""
    say(f"Events are now signed with {request(controls.ROTATE, None)}.")
