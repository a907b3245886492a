"""`wardkeep ledger viewers`."""

from typing import Annotated

from typer import Argument, Option

from wardkeep.cli.commands.ledger.options import Database, KeyFile, check_name, lifetime, opened
from wardkeep.cli.context import AsJson, examples, new_app
from wardkeep.cli.output import local_time, remark, say, say_json, say_table

app = new_app(
    help="Issue and revoke the tokens that open the page and the metrics.",
    epilog=examples("wardkeep ledger viewers add ana"),
    no_args_is_help=True,
)


@app.command("add", epilog=examples("wardkeep ledger viewers add prometheus --valid 365d"))
def add_viewer(
    name: Annotated[str, Argument(metavar="NAME", help="Who it is for.")],
    valid: Annotated[str, Option(metavar="DURATION", help="How long the token can be used.")] = "90d",
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Print a token that opens the page and the metrics. It can change nothing."""
    check_name(name, "a viewer's name")
    with opened(database, key) as ledger:
        print(ledger.viewers.add(name, lifetime(valid)))


@app.command("list", epilog=examples("wardkeep ledger viewers list"))
def list_viewers(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List who has a token, and until when."""
    with opened(database, key) as ledger:
        found = ledger.viewers.listed()
    if as_json:
        for viewer in found:
            say_json(viewer._asdict())
    elif found:
        say_table((viewer.name, f"until {local_time(viewer.expires)}") for viewer in found)
    else:
        remark("Nobody has a token; `wardkeep ledger viewers add` makes one.")


@app.command("revoke", epilog=examples("wardkeep ledger viewers revoke ana"))
def revoke_viewer(
    name: Annotated[str, Argument(metavar="NAME", help="Whose token.")], database: Database = "", key: KeyFile = ""
) -> None:
    """End a token at once, in every browser that has signed in with it."""
    with opened(database, key) as ledger:
        ledger.viewers.revoke(name)
    say(f"Revoked the token of {name}.")
