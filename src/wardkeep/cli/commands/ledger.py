"""`wardkeep ledger`: running one, and enrolling with one."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, prompt

from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError, missing_extra
from wardkeep.hosts import is_in_the_clear
from wardkeep.ipc import controls
from wardkeep.quantities import counted, seconds

if TYPE_CHECKING:
    from wardkeep.ledger.server.opening import Ledger

app = new_app(
    help="Countersign devices' records, lease them irreversible effects, and publish a team's policy.",
    epilog=examples("wardkeep ledger serve", "wardkeep ledger invite ana-laptop"),
    no_args_is_help=True,
)

Database = Annotated[
    str,
    Option(
        metavar="URL_OR_FILE",
        envvar="WARDKEEP_LEDGER_DATABASE",
        help="A PostgreSQL URL or a SQLite file, in place of ledger.db.",
    ),
]
KeyFile = Annotated[
    str,
    Option(
        "--key",
        metavar="FILE",
        envvar="WARDKEEP_LEDGER_KEY",
        help="The ledger's key file, in place of keys/ledger.json.",
    ),
]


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
    from wardkeep.ledger.server.opening import ensure_key

    if not 2 <= seconds(lease) <= seconds("7d"):
        raise InputError(f'--lease cannot be "{lease}"; choose from 2s to 7d')
    if not (key and database):
        home().create()
    ensure_key(_key_file(key), name)
    with _opened(database, key, create=True) as ledger:
        serve(ledger, (host, port), tls, round(seconds(lease)), rate, lambda url: say(f"Serving {ledger.key} at {url}"))


@app.command(epilog=examples("wardkeep ledger invite ana-laptop"))
def invite(
    label: Annotated[str, Argument(metavar="LABEL", help="What to call the device.")],
    valid: Annotated[str, Option(metavar="DURATION", help="How long the token can be used.")] = "1d",
    device: Annotated[str, Option(metavar="ID", help="Let this device, which was enrolled before, enrol again.")] = "",
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Print a token that lets one device enrol."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", label):
        raise InputError(f'"{label}" cannot be a label; use up to 64 letters, digits and . _ @ -')
    if not 0 < seconds(valid) <= seconds("365d"):
        raise InputError(f'--valid cannot be "{valid}"; choose up to 365d')
    with _opened(database, key) as ledger:
        print(ledger.members.invite(label, seconds(valid), device))


@app.command(epilog=examples("wardkeep ledger revoke ana-laptop"))
def revoke(
    device: Annotated[str, Argument(metavar="DEVICE", help="Its id or label.")],
    database: Database = "",
    key: KeyFile = "",
) -> None:
    """Refuse a device from now on. Its present lease is its last."""
    with _opened(database, key) as ledger:
        say(f"Revoked {ledger.members.revoke(device)}.")


@app.command(epilog=examples("wardkeep ledger devices --json"))
def devices(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List the devices, each with the anchor of its newest event."""
    with _opened(database, key) as ledger:
        members = ledger.members.devices()
    if as_json:
        for member in members:
            say_json(member._asdict())
    elif members:
        say_table((*one[:3], one.last_event and local_time(one.last_event), one.anchor) for one in members)
    else:
        remark("No device is enrolled; `wardkeep ledger invite` makes a token for one.")


@app.command(epilog=examples("wardkeep ledger incidents --json"))
def incidents(database: Database = "", key: KeyFile = "", as_json: AsJson = False) -> None:
    """List the forks, replays and broken events that were refused. Exits 1 if there are any."""
    with _opened(database, key) as ledger:
        found = ledger.members.incidents()
    if as_json:
        for incident in found:
            say_json(incident._asdict())
    elif found:
        say_table((local_time(incident.time), *incident[1:]) for incident in found)
    else:
        remark("The ledger has refused no fork, replay or broken event.")
    raise Exit(bool(found))


@app.command(epilog=examples("wardkeep ledger publish team.yaml"))
def publish(
    policy: Annotated[str, Argument(metavar="FILE", help="A policy file.")], database: Database = "", key: KeyFile = ""
) -> None:
    """Sign a policy for the team. Every enrolled device applies it, with its Wasm modules."""
    with _opened(database, key) as ledger:
        published = ledger.publish(policy)
    say(f"Published policy {published.serial}, with {counted(len(published.modules), 'Wasm module')}.")


@app.command("key", epilog=examples("wardkeep ledger key"))
def show_key(database: Database = "", key: KeyFile = "") -> None:
    """Print the ledger's public key. Auditors give it to `verify --ledger`."""
    with _opened(database, key) as ledger:
        print(ledger.key)


@app.command(epilog=examples("wardkeep ledger enrol https://ledger.example.com"))
def enrol(
    url: Annotated[str, Argument(metavar="URL", help="The ledger's address.")],
    token: Annotated[
        str,
        Argument(
            metavar="TOKEN",
            help="From `wardkeep ledger invite`. Leave it out to type or pipe it in, where other users cannot see it.",
            show_default=False,
        ),
    ] = "-",
) -> None:
    """Have a ledger countersign this device's record. Its team's policy then applies here."""
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        raise InputError(f'"{url}" is not a ledger\'s address; write it like https://ledger.example.com')
    if token == "-":
        token = (
            prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else decode_text(sys.stdin.buffer.read())
        )
    say(f"Enrolled with {request(controls.ENROL, controls.Joining(url, token))}.")
    if not url.startswith(("https://", "http://")) or is_in_the_clear(url):
        remark("Without https, others on the network can read the headers and the team's policy.")


@app.command(epilog=examples("wardkeep ledger leave"))
def leave() -> None:
    """Stop sending to the ledger, and drop its team's policy. Receipts are kept."""
    request(controls.LEAVE, None)
    say("This device is not enrolled with any ledger.")


def _key_file(key: str) -> str:
    return key or home().file("keys", "ledger.json")


def _opened(database: str, key: str, *, create: bool = False) -> "Ledger":
    from wardkeep.ledger.server.opening import Ledger

    return Ledger(database or home().file("ledger.db"), _key_file(key), create=create)
