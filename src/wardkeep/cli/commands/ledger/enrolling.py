"""The commands that are run on a device, and not on the server."""

import re
import sys
from typing import Annotated

from typer import Argument, Option, prompt

from wardkeep.cli.context import examples, new_app, request
from wardkeep.cli.enrolled import report_wiring
from wardkeep.cli.output import remark, say
from wardkeep.cli.wiring import Clients
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.hosts import is_in_the_clear
from wardkeep.ipc import controls

app = new_app()


@app.command(epilog=examples("wardkeep ledger enrol https://ledger.example.com --init"))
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
    init: Annotated[bool, Option("--init", help="Also wire this user's clients, as `init --yes` does.")] = False,
    client: Clients = None,
) -> None:
    """Have a ledger countersign this device's record. Its team's policy then applies here.

    With --init, it exits 1 if a client could not be wired.
    """
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        raise InputError(f'"{url}" is not a ledger\'s address; write it like https://ledger.example.com')
    if client and not init:
        raise InputError("--client is for --init; add that, or leave it out")
    if token == "-":
        token = _token_from_stdin()
    say(f"Enrolled with {request(controls.ENROL, controls.Joining(url, token))}.")
    if is_in_the_clear(url):
        remark("Without https, others on the network can read the headers and the team's policy.")
    report_wiring()
    if init:
        from wardkeep.cli.commands import init as wiring

        # A script may be run from any folder, so that folder's project is left alone.
        wiring.init(client=client, project=False, yes=True)


@app.command(epilog=examples("wardkeep ledger leave"))
def leave() -> None:
    """Leave the ledger, and drop its team's policy. Receipts are kept."""
    problem = request(controls.LEAVE, None)
    say("This device is not enrolled with any ledger.")
    if problem:
        remark(f"The ledger was not told, so ask its administrator to retire this device: {problem}")


def _token_from_stdin() -> str:
    if sys.stdin.isatty():
        return str(prompt("Token", hide_input=True, err=True))
    return decode_text(sys.stdin.buffer.read())
