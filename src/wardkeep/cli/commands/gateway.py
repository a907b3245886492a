"""`wardkeep gateway`."""

import os
from typing import Annotated

from typer import Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.errors import InputError
from wardkeep.ipc.multiplexer import DEFAULT_DEADLINE

app = new_app()

_OPENCLAW_WORKSPACE = "~/.openclaw/workspace"


@app.command(epilog=examples("wardkeep gateway --upstream http://127.0.0.1:18789 --listen 18780"))
def gateway(
    upstream: Annotated[str, Option(metavar="URL", help="The gateway to guard.")] = "http://127.0.0.1:18789",
    listen: Annotated[str, Option(metavar="[HOST:]PORT", help="The loopback port that callers use.")] = "18780",
    path: Annotated[str, Option(metavar="PATH", help="Where the gateway takes its calls.")] = "/tools/invoke",
    cwd: Annotated[
        str,
        Option(
            metavar="FOLDER",
            help=f"The folder that its tools run in. By default, {_OPENCLAW_WORKSPACE} if that exists.",
        ),
    ] = "",
    client: Annotated[str, Option(metavar="NAME", help="The client's name in rules and the record.")] = "openclaw",
    deadline: Annotated[
        int,
        Option(
            metavar="SECONDS", min=1, help="Seconds that a call may be held. Keep it under the caller's own timeout."
        ),
    ] = int(DEFAULT_DEADLINE),
) -> None:
    """Put an HTTP tool gateway, such as OpenClaw's, behind the gate."""
    from wardkeep.doors.gateway import run

    if not os.path.isdir(folder := os.path.expanduser(cwd or _OPENCLAW_WORKSPACE)):
        if cwd:
            raise InputError(f"--cwd: there is no folder {cwd}; name the one that the gateway's tools run in")
        folder = ""
    run(upstream, listen, path, folder, home(), client, deadline)
