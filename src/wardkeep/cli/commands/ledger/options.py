"""What the commands on a ledger's server share: where the ledger is, and checks on what was typed."""

import re
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wardkeep.cli.context import home
from wardkeep.errors import InputError
from wardkeep.quantities import seconds

if TYPE_CHECKING:
    from wardkeep.ledger.server.opening import Ledger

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


def opened(database: str, key: str, *, create: bool = False) -> "Ledger":
    from wardkeep.ledger.server.opening import Ledger

    return Ledger(database or home().file("ledger.db"), key_file(key), create=create)


def key_file(key: str) -> str:
    return key or home().file("keys", "ledger.json")


def check_name(name: str, what: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError(f'"{name}" cannot be {what}; use up to 64 letters, digits and . _ @ -')


def lifetime(valid: str) -> float:
    if not 0 < seconds(valid) <= seconds("365d"):
        raise InputError(f'--valid cannot be "{valid}"; choose up to 365d')
    return seconds(valid)
