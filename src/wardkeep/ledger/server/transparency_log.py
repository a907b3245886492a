"""Countersigns devices' events, and proves what it has countersigned."""

import re
import time
from typing import NamedTuple

from wardkeep.ledger import merkle
from wardkeep.ledger.keys import key_of, signed_note
from wardkeep.ledger.messages import Accepted, Batch, Consistency, Entry, Granted, LedgerRefusedError
from wardkeep.ledger.server.database import Database, Transaction
from wardkeep.ledger.server.tree import Tree
from wardkeep.ledger.statements import Inclusion, Lease, Receipt, Request, leaf
from wardkeep.record.device import Device
from wardkeep.record.events import GENESIS, Event, Header, timestamp
from wardkeep.record.verify import BrokenChainError, Walk, header_of

_NONCE = re.compile(r"[0-9a-f]{32}")
_WELL_FORMED = re.compile(r"[a-z-]{1,32} [a-z-]{1,32} [0-9T:.-]{23}Z (?:[0-9a-f]{64})?")


class _Checked(NamedTuple):
    header: Header
    head: str
    event: Event


class TransparencyLog:
    def __init__(self, database: Database, signer: Device, lease_seconds: int) -> None:
        self._database = database
        self._signer = signer
        self._lease_seconds = lease_seconds
        self.key = str(key_of(signer))

    def append(self, device: str, batch: Batch) -> Accepted:
        """Events that are already here are passed over, so a retry gets the same receipt."""
        events = _checked(device, batch)  # Signatures are the slow part, and need no lock.
        with self._database.transaction(alone=True) as sql:
            tree = Tree(sql)
            if new := _continuation(sql, device, events):
                now = timestamp(time.time())
                rows = [
                    (index, device, header.seq, head, now, header.nonce, event.header.decode(), event.signature)
                    for index, (header, head, event) in enumerate(new, start=tree.size)
                ]
                sql.insert("entries", rows)
                tree.append([leaf(device, one.header.seq, one.head, now) for one in new])
            seq, head = events[-1].header.seq, events[-1].head
            index, then = sql.row("SELECT leaf, time FROM entries WHERE device = ? AND seq = ?", device, seq)
            inclusion = self._inclusion(tree, index)
        receipt = Receipt(ledger=self.key, device=device, seq=seq, head=head, index=index, time=then)
        return Accepted(receipt.signed_by(self._signer), inclusion)

    def lease(self, request: Request) -> Granted:
        with self._database.transaction() as sql:
            if sql.row("SELECT standing FROM devices WHERE id = ?", request.device)[0] != "good":
                raise LedgerRefusedError("revoked", "this device's record has forked, so it gets no lease")
            serial = sql.row("SELECT coalesce(max(serial), 0) FROM policies")[0]
        lease = Lease(
            ledger=self.key,
            device=request.device,
            nonce=request.nonce,
            time=timestamp(time.time()),
            seconds=self._lease_seconds,
            policy=serial,
        )
        return Granted(lease.signed_by(self._signer), self.checkpoint())

    def policy(self) -> bytes:
        with self._database.transaction() as sql:
            if not (row := sql.row("SELECT statement FROM policies ORDER BY serial DESC LIMIT 1")):
                raise LedgerRefusedError("gap", "no policy is published")
        return bytes(row[0])

    def checkpoint(self) -> str:
        with self._database.transaction() as sql:
            return signed_note(self._signer, Tree(sql).checkpoint())

    def entry(self, index: int) -> Entry:
        with self._database.transaction() as sql:
            if index >= (tree := Tree(sql)).size:
                raise LedgerRefusedError("gap", f"the tree has only {tree.size} leaves")
            device, seq, head, then = sql.row("SELECT device, seq, head, time FROM entries WHERE leaf = ?", index)
            return Entry(device, seq, head, then, self._inclusion(tree, index))

    def consistency(self, old: int, new: int) -> Consistency:
        with self._database.transaction() as sql:
            tree = Tree(sql)
            if not 0 < old <= new <= tree.size:
                raise LedgerRefusedError("gap", f"sizes must be in order, from 1 to {tree.size}")
            return Consistency(tree.proof(merkle.consistency_spans(old, new)))

    def _inclusion(self, tree: Tree, index: int) -> Inclusion:
        return Inclusion(
            signed_note(self._signer, tree.checkpoint()), tree.proof(merkle.inclusion_spans(index, tree.size))
        )


def newest(sql: Transaction, device: str) -> tuple[Header, str, str] | None:
    """A device's last header, its hash, and when it arrived."""
    row = sql.row("SELECT header, head, time FROM entries WHERE device = ? ORDER BY seq DESC LIMIT 1", device)
    return (header_of(Event(row[0].encode(), b"", None, None), 0), row[1], row[2]) if row else None


def _checked(device: str, batch: Batch) -> list[_Checked]:
    """The batch by itself is a signed stretch of this device's chain."""
    events = [Event(one.header.encode(), bytes.fromhex(one.signature), None, None) for one in batch.events]
    try:
        first = header_of(events[0], 0)
        walk = Walk(min(max(first.seq, 1), 10**15) - 1, first.prev, device=device)
        checked = [_Checked(walk.step(event), walk.head, event) for event in events]
    except BrokenChainError as error:
        raise LedgerRefusedError("broken", str(error)[:200]) from error
    for header, _, _ in checked:
        words = f"{header.kind} {header.status} {header.time} {header.next_key}"
        if not (_NONCE.fullmatch(header.nonce) and _WELL_FORMED.fullmatch(words)):
            raise LedgerRefusedError(
                "broken", f"event {header.seq}: its kind, status, time, nonce or next key is malformed"
            )
    return checked


def _continuation(sql: Transaction, device: str, events: list[_Checked]) -> list[_Checked]:
    """The events that are new, once it is clear that they continue what the ledger holds."""
    last, head, _ = newest(sql, device) or (None, GENESIS, "")
    held, first = last.seq if last else 0, events[0].header.seq
    if first > held + 1:
        raise LedgerRefusedError("gap", f"the ledger has this device's events only up to {held}")
    known, new = events[: held + 1 - first], events[held + 1 - first :]
    if known:
        seq = known[-1].header.seq
        if sql.row("SELECT head FROM entries WHERE device = ? AND seq = ?", device, seq)[0] != known[-1].head:
            raise LedgerRefusedError("fork", f"event {seq} is not the one that the ledger already holds")
    if new and new[0].header.prev != head:
        raise LedgerRefusedError("fork", f"event {held + 1} does not follow from the one that the ledger holds")
    if new and last and new[0].header.key != (last.next_key or last.key):
        raise LedgerRefusedError("fork", f"event {held + 1} is signed with another key, with no handover")
    nonces = [one.header.nonce for one in new]
    if len(set(nonces)) < len(nonces) or sql.among(
        "SELECT 1 FROM entries WHERE device = ? AND nonce", device, choices=nonces
    ):
        raise LedgerRefusedError("replay", f"an event after {held} repeats a nonce")
    return new
