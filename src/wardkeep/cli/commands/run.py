"""`wardkeep run`. Its usual spelling never gets here: `wardkeep.__main__` takes it first."""

import sys
from typing import Annotated

from typer import Argument

from wardkeep.cli.context import examples, home, new_app
from wardkeep.errors import UnavailableError

app = new_app()


@app.command(context_settings={"allow_interspersed_args": False}, epilog=examples("wardkeep run -- make test"))
def run(command: Annotated[list[str], Argument(metavar="-- CMD...", help="A program and its arguments.")]) -> None:
    """Run one command judged, confined, observed and recorded.

    Exits with the command's own status, or with 126 if it was refused or could not be confined.
    """
    if sys.platform == "win32":
        raise UnavailableError("Windows has no confinement that Wardkeep can use; run it under WSL 2")
    from wardkeep.doors import run as door

    door.run(command, home())
