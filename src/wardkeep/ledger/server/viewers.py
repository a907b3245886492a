"""Who may read the page and the metrics. Only a hash of each token is kept, and every request looks it up."""

import secrets
import time
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.ledger.server.database import Database
from wardkeep.record.events import digest, timestamp


class Viewer(NamedTuple):
    name: str
    issued: str
    expires: str


class Viewers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, seconds: float) -> str:
        """Returns the token."""
        token = f"wardkeep-viewer-{secrets.token_hex(24)}"
        now = time.time()
        with self._database.transaction(alone=True) as sql:
            sql.run("DELETE FROM viewers WHERE name = ? AND expires <= ?", name, timestamp(now))
            if sql.row("SELECT 1 FROM viewers WHERE name = ?", name):
                remedy = f"choose another name, or first run `wardkeep ledger viewers revoke {name}`"
                raise InputError(f'"{name}" has a token already; {remedy}')
            sql.insert("viewers", [(name, _hashed(token), timestamp(now), timestamp(now + seconds))])
        return token

    def revoke(self, name: str) -> None:
        with self._database.transaction() as sql:
            if not sql.run("DELETE FROM viewers WHERE name = ?", name).rowcount:
                raise InputError(f'no viewer "{name}"; `wardkeep ledger viewers list` names them')

    def listed(self) -> list[Viewer]:
        with self._database.transaction() as sql:
            return [Viewer(*row) for row in sql.rows("SELECT name, issued, expires FROM viewers ORDER BY name")]

    def holder_of(self, token: str) -> str | None:
        """The viewer's name, if the token is live."""
        if not token:
            return None
        query = "SELECT name FROM viewers WHERE hash = ? AND expires > ?"
        with self._database.transaction() as sql:
            name: str | None = sql.value(query, _hashed(token), timestamp(time.time()))
        return name


def _hashed(token: str) -> str:
    return digest(token.encode(errors="replace"))
