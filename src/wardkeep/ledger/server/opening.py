"""Opens a ledger from its key and its database, for a replica or for an administrator's command."""

import contextlib
import os
import re

from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError, UnavailableError, WardkeepError
from wardkeep.ledger.keys import NAME_PATTERN, key_of
from wardkeep.ledger.server import schema
from wardkeep.ledger.server.database import Database, connect
from wardkeep.ledger.server.members import Members
from wardkeep.ledger.server.policies import Policies
from wardkeep.ledger.server.viewers import Viewers
from wardkeep.record.device import Device


class Ledger:
    """An administrator's command does not `create` a database: it would succeed there, and no device would hear."""

    def __init__(self, database: str, key_file: str, *, create: bool = True) -> None:
        self.signer = _signer(key_file)
        self.key = key_of(self.signer)
        self.database = _prepared(database, str(self.key), create=create)
        self.members = Members(self.database, self.key)
        self.policies = Policies(self.database, self.signer)
        self.viewers = Viewers(self.database)

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()


def ensure_key(path: str, name: str) -> None:
    """Replicas that start together on one volume all end up with the first one's key."""
    if name and not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f'"{name}" cannot name a ledger; write it like ledger.example.com/team')
    if os.path.exists(path):
        return
    draft = f"{os.path.abspath(path)}.{os.urandom(4).hex()}.new"
    try:
        Device(name or f"wardkeep-ledger/{os.urandom(8).hex()}", os.urandom(32)).save(draft)
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
        os.unlink(draft)
    except OSError as error:
        raise InputError(f"{path}: cannot write the ledger's key ({error.strerror}); choose another --key") from error


def _signer(key_file: str) -> Device:
    if not os.path.isfile(key_file):
        raise InputError(f"{key_file}: no ledger's key is there; `wardkeep ledger serve` makes one, or give --key")
    with contextlib.suppress(OSError), open(key_file, "rb") as file:
        refuse_newer(key_file, file.read())
    try:
        return Device.load(key_file)
    except UnavailableError as error:
        raise InputError(f"{key_file}: not a ledger's key, or unreadable; restore it from a backup") from error


def _prepared(address: str, key: str, *, create: bool) -> Database:
    is_absent_file = "://" not in address and not os.path.exists(os.path.expanduser(address))
    if is_absent_file and not create:
        raise InputError(f"{address}: {schema.NO_LEDGER}")
    database = connect(address)
    try:
        with database.transaction(alone=True) as sql:
            schema.prepare(sql, key, create=create)
    except WardkeepError:
        database.close()
        raise
    return database
