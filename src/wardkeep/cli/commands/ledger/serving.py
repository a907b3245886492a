"""Running a ledger, and its key."""

from typing import Annotated

from typer import Option

from wardkeep.cli.commands.ledger.options import Database, KeyFile, key_file, opened
from wardkeep.cli.context import examples, home, new_app
from wardkeep.cli.output import say
from wardkeep.errors import InputError, missing_extra
from wardkeep.quantities import seconds

app = new_app()


@app.command(epilog=examples("wardkeep ledger serve --host 0.0.0.0 --tls ledger.pem"))
def serve(
    host: Annotated[str, Option(metavar="HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="PORT", min=0, max=65535, help="0 takes any free one.")] = 8470,
    tls: Annotated[str | None, Option(metavar="FILE", help="A PEM file with the certificate and its key.")] = None,
    lease: Annotated[str, Option(metavar="DURATION", help="How long a lease lasts.")] = "2m",
    rate: Annotated[int, Option(metavar="N", min=1, help="Requests a minute from one device.")] = 1200,
    name: Annotated[str, Option(metavar="NAME", help="The name in checkpoints, for a new key.")] = "",
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Run a ledger, or one replica of it. The first run makes its key."""
    try:
        from wardkeep.ledger.server.app import serve
    except ImportError as error:
        raise missing_extra("ledger") from error
    from wardkeep.ledger.server.members import Terms
    from wardkeep.ledger.server.opening import ensure_key

    if not 2 <= seconds(lease) <= seconds("7d"):
        raise InputError(f'--lease cannot be "{lease}"; choose from 2s to 7d')
    if not (key and database):
        home().create()
    ensure_key(key_file(key), name)
    terms = Terms(round(seconds(lease)), rate)
    with opened(database, key, create=True) as ledger:
        serve(ledger, (host, port), tls, terms, lambda url: say(f"Serving {ledger.key} at {url}"))


@app.command("key", epilog=examples("wardkeep ledger key"))
def show_key(database: Database = "", key: KeyFile = "") -> None:
    """Print the ledger's public key. Auditors give it to `verify --ledger`."""
    with opened(database, key) as ledger:
        print(ledger.key)
