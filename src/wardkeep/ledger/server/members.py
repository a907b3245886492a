"""Who may use the ledger: tokens, devices, the check on each request, and what went wrong."""

import logging
import os
import time
from typing import Literal, NamedTuple

from wardkeep.errors import InputError
from wardkeep.ledger.keys import LedgerKey
from wardkeep.ledger.messages import Enrolling, LedgerRefusedError, Token, fingerprint_of
from wardkeep.ledger.server import history
from wardkeep.ledger.server.database import Database, Transaction
from wardkeep.ledger.statements import Request
from wardkeep.quantities import spell_duration
from wardkeep.record.events import digest, seconds_of, timestamp

CLOCK_SECONDS = 300
"""How far a request's time may be from the ledger's. Its nonce is remembered for longer than that lets it live."""
_TO_THE_MINUTE = len("2026-01-31T23:59")

log = logging.getLogger(__name__)


class Terms(NamedTuple):
    """What a replica grants each device."""

    lease_seconds: int
    requests_a_minute: int


class Incident(NamedTuple):
    time: str
    device: str
    kind: str
    detail: str


class _Invitation(NamedTuple):
    label: str = ""
    device: str = ""
    expires: str = ""
    used_by: str = ""
    replaces: int = 0


class _Member(NamedTuple):
    label: str = ""
    request_key: str = ""
    standing: str = ""
    """`good`, `forked`, `revoked` or `retired`. Empty for a stranger."""
    last_contact: str = ""
    expected_by: str = ""
    state: str = ""


class Members:
    def __init__(self, database: Database, key: LedgerKey) -> None:
        self._database = database
        self._key = key

    def invite(self, label: str, seconds: float, device: str = "", *, replace: bool = False) -> Token:
        """A device can enrol a second time only with a token that names it, or that replaces its label."""
        token = Token(os.urandom(16).hex(), fingerprint_of(self._key))
        if device:
            device = self.named(device)
        if replace and not self.labelled(label):
            raise InputError(f'no device is called "{label}", so there is none to replace; leave out --replace')
        invitation = _Invitation(label, device, timestamp(time.time() + seconds), replaces=int(replace))
        with self._database.transaction() as sql:
            sql.insert("tokens", [(digest(token.secret.encode()), *invitation)])
        return token

    def enrol(self, request: Request, enrolling: Enrolling) -> None:
        self._check(request, enrolling.key)
        device = request.device
        secret = digest(enrolling.secret.encode())
        user = f"{device} {enrolling.key}"
        with self._database.transaction(alone=True) as sql:
            invitation = _invitation(sql, secret)
            member = _member(sql, device)
            # The first answer may have been lost. But a device that is told yes drops its team's policy, and a
            # revoked one would never get it back.
            if invitation.used_by == user and member.standing == "good":
                return
            _check_invitation(invitation, device, member)
            sql.run("UPDATE tokens SET used_by = ? WHERE hash = ?", user, secret)
            sql.run("DELETE FROM devices WHERE id = ?", device)
            if invitation.replaces:
                for earlier in _labelled(sql, invitation.label):
                    _shut_out(sql, earlier, "retired")
            query = "INSERT INTO devices (id, label, request_key, standing) VALUES (?, ?, ?, 'good')"
            sql.run(query, device, invitation.label, enrolling.key)
            history.note(sql, device, "enrolled")

    def admit(self, request: Request, terms: Terms) -> None:
        with self._database.transaction() as sql:
            member = _member(sql, request.device)
            self._check(request, member.request_key)
            if member.standing in ("revoked", "retired"):
                raise LedgerRefusedError("revoked", f"this device has been {member.standing}")
            now = time.time()
            _count_request(sql, request, member, terms, now)
            sql.run("UPDATE devices SET last_contact = ? WHERE id = ?", timestamp(now), request.device)
            if not member.state:
                _expect_again(sql, request.device, member, terms, now)

    def note_report(self, device: str, terms: Terms) -> None:
        """Only a report keeps a reporting device online. If its events did, a blocked report would leave it healthy."""
        with self._database.transaction() as sql:
            _expect_again(sql, device, _member(sql, device), terms, time.time())

    def note_incident(self, device: str, refusal: LedgerRefusedError) -> None:
        detail = str(refusal).encode("unicode_escape").decode()
        with self._database.transaction() as sql:
            query = "INSERT INTO incidents VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
            is_new = sql.run(query, device, refusal.code, detail, timestamp(time.time())).rowcount
            if is_new:
                log.warning("device %s: %s: %s", device, refusal.code, detail)
            query = "UPDATE devices SET standing = 'forked' WHERE id = ? AND standing = 'good'"
            if refusal.code == "fork" and sql.run(query, device).rowcount:
                history.note(sql, device, "forked")

    def shut_out(self, name: str, standing: Literal["revoked", "retired"]) -> str:
        """Refuse a device from now on. A retired one also leaves the list. Returns its id."""
        device = self.named(name)
        with self._database.transaction(alone=True) as sql:
            label = _member(sql, device).label
            sql.run("DELETE FROM tokens WHERE label = ? AND replaces = 1 AND used_by = ''", label)
            _shut_out(sql, device, standing)
        return device

    def incidents(self) -> list[Incident]:
        with self._database.transaction() as sql:
            rows = sql.rows("SELECT time, device, kind, detail FROM incidents ORDER BY time")
        return [Incident(*row) for row in rows]

    def labelled(self, label: str) -> list[str]:
        with self._database.transaction() as sql:
            return _labelled(sql, label)

    def named(self, name: str) -> str:
        """The id of the device with this id or label."""
        with self._database.transaction() as sql:
            if _member(sql, name).standing:
                return name
            found = _labelled(sql, name)
        if len(found) != 1:
            problem = "several devices are called" if found else "no device"
            raise InputError(f'{problem} "{name}"; `wardkeep ledger devices --all` lists their ids')
        return found[0]

    def _check(self, request: Request, key: str) -> None:
        if request.ledger != str(self._key) or not request.is_signed_by(key):
            raise LedgerRefusedError("unknown", "the request is not signed by a device that is enrolled here")
        now = time.time()
        if not timestamp(now - CLOCK_SECONDS) <= request.time <= timestamp(now + CLOCK_SECONDS):
            raise LedgerRefusedError("clock", f"the ledger's time is {timestamp(now)}; set this device's clock")


def _member(sql: Transaction, device: str) -> _Member:
    row = sql.row(f"SELECT {', '.join(_Member._fields)} FROM devices WHERE id = ?", device)
    return _Member(*row) if row else _Member()


def _invitation(sql: Transaction, secret: str) -> _Invitation:
    row = sql.row(f"SELECT {', '.join(_Invitation._fields)} FROM tokens WHERE hash = ?", secret)
    return _Invitation(*row) if row else _Invitation()


def _labelled(sql: Transaction, label: str) -> list[str]:
    rows = sql.rows("SELECT id FROM devices WHERE label = ? AND standing != 'retired'", label)
    return [device for (device,) in rows]


def _check_invitation(invitation: _Invitation, device: str, member: _Member) -> None:
    """A device chooses its own id, so a token must not let it take over that of another."""
    if invitation.used_by or invitation.expires < timestamp(time.time()):
        remedy = "ask for a new one, from `wardkeep ledger invite LABEL --replace` if this laptop was enrolled before"
        raise LedgerRefusedError("token", f"the token is unknown, used or expired; {remedy}")
    if invitation.device == device:
        return
    if invitation.device:
        remedy = (
            f"if the laptop was set up again, ask for one from `wardkeep ledger invite {invitation.label} --replace`"
        )
        raise LedgerRefusedError("token", f"the token is for another device; {remedy}")
    is_replacing_itself = invitation.replaces and invitation.label == member.label
    if member.standing and not is_replacing_itself:
        option = f"--device {device}" if member.standing == "retired" else "--replace"
        remedy = f"ask for a token from `wardkeep ledger invite {member.label} {option}`"
        raise LedgerRefusedError("token", f"this device has been enrolled here before; {remedy}")


def _shut_out(sql: Transaction, device: str, standing: Literal["revoked", "retired"]) -> None:
    sql.run("UPDATE devices SET standing = ? WHERE id = ?", standing, device)
    sql.run("DELETE FROM tokens WHERE device = ? AND used_by = ''", device)
    history.note(sql, device, standing)


def _count_request(sql: Transaction, request: Request, member: _Member, terms: Terms, now: float) -> None:
    """The nonces of recent requests expose a replay, and also serve as a rate count that every replica shares."""
    device = request.device
    recent = sql.value("SELECT count(*) FROM requests WHERE device = ? AND time > ?", device, timestamp(now - 60))
    if recent >= terms.requests_a_minute:
        raise LedgerRefusedError("rate", f"more than {terms.requests_a_minute} requests a minute")
    is_first_this_minute = not member.last_contact.startswith(timestamp(now)[:_TO_THE_MINUTE])
    if is_first_this_minute:
        sql.run("DELETE FROM requests WHERE device = ? AND time < ?", device, timestamp(now - 3 * CLOCK_SECONDS))
    query = "INSERT INTO requests VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    if not sql.run(query, device, request.nonce, timestamp(now)).rowcount:
        raise LedgerRefusedError("replay", f"the request with nonce {request.nonce} was sent twice")


def _expect_again(sql: Transaction, device: str, member: _Member, terms: Terms, now: float) -> None:
    """A device that is up asks again well within its lease, so one that does not is offline."""
    sql.run("UPDATE devices SET expected_by = ? WHERE id = ?", timestamp(now + terms.lease_seconds), device)
    if member.expected_by and member.expected_by < timestamp(now):
        last_heard = seconds_of(member.expected_by) - terms.lease_seconds
        history.note(sql, device, "back", spell_duration(now - last_heard))
