"""Who may use the ledger: tokens, devices, the check on each request, and what went wrong."""

import logging
import os
import time
from typing import NamedTuple

from wardkeep.errors import InputError
from wardkeep.ledger.keys import LedgerKey
from wardkeep.ledger.messages import Enrolling, LedgerRefusedError, Token, fingerprint_of
from wardkeep.ledger.server.database import Database
from wardkeep.ledger.server.transparency_log import newest
from wardkeep.ledger.statements import Request
from wardkeep.record.events import Digest, digest, timestamp
from wardkeep.record.verify import Anchor

CLOCK_SECONDS = 300
"""How far a request's time may be from the ledger's. Its nonce is remembered for longer than that lets it live."""

log = logging.getLogger(__name__)


class Member(NamedTuple):
    id: str
    label: str
    standing: str
    """`good`, `forked` or `revoked`."""
    last_event: str
    anchor: str


class Incident(NamedTuple):
    time: str
    device: str
    kind: str
    detail: str


class Members:
    def __init__(self, database: Database, key: LedgerKey) -> None:
        self._database = database
        self._key = key

    def invite(self, label: str, seconds: float, device: str = "") -> Token:
        """Only a token that names a device lets that device enrol a second time."""
        token = Token(os.urandom(16).hex(), fingerprint_of(self._key))
        row = (
            digest(token.secret.encode()),
            label,
            device and self._named(device),
            timestamp(time.time() + seconds),
            "",
        )
        with self._database.transaction() as sql:
            sql.insert("tokens", [row])
        return token

    def enrol(self, request: Request, enrolling: Enrolling) -> None:
        self._check(request, enrolling.key)
        secret, user = digest(enrolling.secret.encode()), f"{request.device} {enrolling.key}"
        with self._database.transaction(alone=True) as sql:
            found = sql.row("SELECT label, device, expires, used_by FROM tokens WHERE hash = ?", secret)
            label, device, expires, used_by = found or ("", "", "", "")
            enrolled = sql.row("SELECT standing FROM devices WHERE id = ?", request.device)
            # The first answer may have been lost. But a device that is told yes drops its team's policy, and a
            # revoked one would never get it back.
            if used_by == user and enrolled and enrolled[0] == "good":
                return
            if used_by or expires < timestamp(time.time()):
                raise LedgerRefusedError("token", "the token is unknown, used or expired; ask for a new one")
            if device != (request.device if enrolled else ""):
                remedy = f"`wardkeep ledger invite{f' --device {request.device}' if enrolled else ''}`"
                raise LedgerRefusedError("token", f"the token is not for this device; ask for one from {remedy}")
            sql.run("UPDATE tokens SET used_by = ? WHERE hash = ?", user, secret)
            sql.run("DELETE FROM devices WHERE id = ?", request.device)
            sql.insert("devices", [(request.device, label, enrolling.key, "good")])

    def admit(self, request: Request, per_minute: int) -> None:
        """The nonces of recent requests also serve as a rate count that every replica shares."""
        device, now = request.device, time.time()
        with self._database.transaction() as sql:
            key, standing = sql.row("SELECT request_key, standing FROM devices WHERE id = ?", device) or ("", "")
            self._check(request, key)
            if standing == "revoked":
                raise LedgerRefusedError("revoked", "this device has been revoked")
            recent = sql.row("SELECT count(*) FROM requests WHERE device = ? AND time > ?", device, timestamp(now - 60))
            if recent[0] >= per_minute:
                raise LedgerRefusedError("rate", f"more than {per_minute} requests a minute")
            sql.run("DELETE FROM requests WHERE device = ? AND time < ?", device, timestamp(now - 3 * CLOCK_SECONDS))
            query = "INSERT INTO requests VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            if not sql.run(query, device, request.nonce, timestamp(now)).rowcount:
                raise LedgerRefusedError("replay", f"the request with nonce {request.nonce} was sent twice")

    def report(self, device: str, refusal: LedgerRefusedError) -> None:
        with self._database.transaction() as sql:
            query = "INSERT INTO incidents VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
            detail = str(refusal).encode("unicode_escape").decode()
            if sql.run(query, device, refusal.code, detail, timestamp(time.time())).rowcount:
                log.warning("device %s: %s: %s", device, refusal.code, detail)
            if refusal.code == "fork":
                sql.run("UPDATE devices SET standing = 'forked' WHERE id = ? AND standing = 'good'", device)

    def revoke(self, name: str) -> str:
        device = self._named(name)
        with self._database.transaction(alone=True) as sql:
            sql.run("UPDATE devices SET standing = 'revoked' WHERE id = ?", device)
            sql.run("DELETE FROM tokens WHERE device = ? AND used_by = ''", device)
        return device

    def devices(self) -> list[Member]:
        members = []
        with self._database.transaction() as sql:
            for device, label, standing in sql.run("SELECT id, label, standing FROM devices ORDER BY label").fetchall():
                header, head, arrived = newest(sql, device) or (None, "", "")
                anchor = str(Anchor(header.seq, Digest(head), header.key)) if header else ""
                members.append(Member(device, label, standing, arrived, anchor))
        return members

    def incidents(self) -> list[Incident]:
        with self._database.transaction() as sql:
            return [Incident(*row) for row in sql.run("SELECT time, device, kind, detail FROM incidents ORDER BY time")]

    def _named(self, name: str) -> str:
        with self._database.transaction() as sql:
            found = sql.run("SELECT id FROM devices WHERE id = ? OR label = ?", name, name).fetchall()
        if len(found) != 1:
            problem = "several devices are called" if found else "no device"
            raise InputError(f'{problem} "{name}"; `wardkeep ledger devices` lists their ids')
        return str(found[0][0])

    def _check(self, request: Request, key: str) -> None:
        if request.ledger != str(self._key) or not request.is_signed_by(key):
            raise LedgerRefusedError("unknown", "the request is not signed by a device that is enrolled here")
        now = time.time()
        if not timestamp(now - CLOCK_SECONDS) <= request.time <= timestamp(now + CLOCK_SECONDS):
            raise LedgerRefusedError("clock", f"the ledger's time is {timestamp(now)}; set this device's clock")
