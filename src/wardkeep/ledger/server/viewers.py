"""Who may read the page and the metrics.

A viewer has a token. A browser trades it for a cookie, which signing out ends. Only hashes of both are kept, and every
request looks one up, so that a revocation holds at once on every replica.
"""

import secrets
import time
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.ledger.server.database import Database
from wardkeep.record.events import digest, timestamp

SIGN_IN_SECONDS = 7 * 86_400
MAX_SIGN_INS = 100
"""With one token. A further one ends the oldest."""

_KEEP_NEWEST_SIGN_INS = """DELETE FROM sign_ins WHERE token_hash = ? AND hash NOT IN
    (SELECT hash FROM sign_ins WHERE token_hash = ? ORDER BY expires DESC LIMIT ?)"""
_VIEWER_SIGNED_IN = """SELECT name FROM sign_ins JOIN viewers ON viewers.hash = sign_ins.token_hash
    WHERE sign_ins.hash = ? AND sign_ins.expires > ? AND viewers.expires > ?"""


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
        query = "SELECT name FROM viewers WHERE hash = ? AND expires > ?"
        with self._database.transaction() as sql:
            name: str | None = sql.value(query, _hashed(token), timestamp(time.time()))
        return name

    def sign_in(self, token: str) -> str | None:
        """Returns the value for a browser's cookie, if the token is live."""
        if not self.holder_of(token):
            return None
        cookie = secrets.token_hex(24)
        token_hash = _hashed(token)
        now = time.time()
        with self._database.transaction() as sql:
            sql.run("DELETE FROM sign_ins WHERE expires <= ?", timestamp(now))
            sql.run(_KEEP_NEWEST_SIGN_INS, token_hash, token_hash, MAX_SIGN_INS - 1)
            sql.insert("sign_ins", [(_hashed(cookie), token_hash, timestamp(now + SIGN_IN_SECONDS))])
        return cookie

    def signed_in_with(self, cookie: str) -> str | None:
        """The viewer's name, if both the sign-in and the token that it was made with are live."""
        now = timestamp(time.time())
        with self._database.transaction() as sql:
            name: str | None = sql.value(_VIEWER_SIGNED_IN, _hashed(cookie), now, now)
        return name

    def sign_out(self, cookie: str) -> None:
        with self._database.transaction() as sql:
            sql.run("DELETE FROM sign_ins WHERE hash = ?", _hashed(cookie))


def _hashed(secret: str) -> str:
    return digest(secret.encode(errors="replace"))
