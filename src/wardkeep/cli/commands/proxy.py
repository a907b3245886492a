"""`wardkeep proxy`. The usual spelling for a local server never gets here: `wardkeep.__main__` takes it first."""

from typing import Annotated, Literal

from typer import Argument, Option

from wardkeep.cli.context import examples, home, new_app
from wardkeep.doors.mcp import stdio
from wardkeep.errors import InputError
from wardkeep.ipc.multiplexer import DEFAULT_DEADLINE

app = new_app()


@app.command(
    context_settings={"allow_interspersed_args": False},
    epilog=examples(
        "wardkeep proxy -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
        "wardkeep proxy --url https://mcp.example.com/mcp",
    ),
)
def proxy(
    command: Annotated[
        list[str] | None, Argument(metavar="-- CMD...", help="A local server's own command line.")
    ] = None,
    url: Annotated[str, Option("--url", metavar="URL", help="A remote server's address, in place of CMD.")] = "",
    header: Annotated[
        list[str] | None,
        Option(metavar="'NAME: VALUE'", help="Send this header to URL. ${VAR} is read from the environment."),
    ] = None,
    transport: Annotated[
        Literal["http", "sse"] | None, Option(help="Streamable HTTP or legacy SSE. By default, whichever URL speaks.")
    ] = None,
    listen: Annotated[
        str, Option(metavar="[HOST:]PORT", help="Serve URL over HTTP on this loopback port, in place of stdio.")
    ] = "",
    name: Annotated[
        str, Option(metavar="NAME", help="The server's name in rules and the record. By default, from CMD or URL.")
    ] = "",
    client: Annotated[str, Option(metavar="NAME", help="The client's name. By default, what it calls itself.")] = "",
    deadline: Annotated[
        int,
        Option(
            metavar="SECONDS", min=1, help="Seconds that a call may be held. Keep it under the client's own timeout."
        ),
    ] = int(DEFAULT_DEADLINE),
) -> None:
    """Put a local or remote MCP server behind the gate."""
    if bool(command) == bool(url):
        raise InputError("name one server: a local one with -- CMD, or a remote one with --url URL")
    if command and (header or transport or listen):
        raise InputError("--header, --transport and --listen are for a remote server; give --url, or leave them out")
    if command:
        stdio.run(command, home(), name, client, deadline)

    from wardkeep.doors.http.upstream import Upstream
    from wardkeep.doors.mcp import bridge, reverse

    upstream = Upstream(url, header or ())
    if listen:
        reverse.run(upstream, listen, home(), name or upstream.name, client, deadline)
    else:
        bridge.run(upstream, transport, home(), name or upstream.name, client, deadline)
