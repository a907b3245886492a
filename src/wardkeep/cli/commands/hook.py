"""`wardkeep hook`. Clients do not come this way: the launcher takes them straight to `doors.hook`."""

from typing import Annotated, Literal

from typer import Argument, Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.doors import hook as door
from wardkeep.errors import InputError

app = new_app()


@app.command(epilog=examples("wardkeep hook claude-code < payload.json"))
def hook(
    client: Annotated[str, Argument(metavar="CLIENT", help="Whose dialect stdin is in.")] = "",
    stage: Annotated[
        Literal["before", "after", "start", "end", "prompt"],
        Argument(metavar="STAGE", help="before or after a call; start or end of a turn; or a prompt."),
    ] = "before",
    deadline: Annotated[
        int, Argument(metavar="SECONDS", min=1, help="Seconds until the call is refused.")
    ] = door.DEFAULT_DEADLINE,
    repair: Annotated[bool, Option("--repair", hidden=True)] = False,
) -> None:
    """Answer one hook call on stdin, as the hooks that `init` wires do."""
    from wardkeep.client_table import clients_named
    from wardkeep.clients import launcher

    if repair:
        launcher.repair(home())
    elif not client:
        raise InputError("name the client, as in `wardkeep hook claude-code`")
    else:
        door.main(home().path, clients_named([client])[0], stage, deadline)
