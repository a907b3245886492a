"""Countersigns devices' events, and proves what it has countersigned."""

import re
import time
from typing import NamedTuple

from wardkeep.ledger import merkle
from wardkeep.ledger.keys import key_of, signed_note
from wardkeep.ledger.messages import Accepted, Batch, Consistency, Entry, Granted, LedgerRefusedError, Remark
from wardkeep.ledger.server import counts, history, policies
from wardkeep.ledger.server.database import Database, Transaction
from wardkeep.ledger.server.tree import Tree
from wardkeep.ledger.state import State
from wardkeep.ledger.statements import Inclusion, Lease, Receipt, Request, leaf
from wardkeep.record.device import Device
from wardkeep.record.events import GENESIS, Event, Header, timestamp
from wardkeep.record.verify import BrokenChainError, Walk, header_of

_MAX_SEQ = 10**15
_NONCE = re.compile(r"[0-9a-f]{32}")
_WELL_FORMED = re.compile(r"[a-z-]{1,32} [a-z-]{1,32} [0-9T:.-]{23}Z (?:[0-9a-f]{64})?")


class _Checked(NamedTuple):
    header: Header
    head: str
    event: Event


class _ChainEnd(NamedTuple):
    """Where the ledger's copy of a device's chain ends, and the key that must sign the next event."""

    seq: int = 0
    head: str = GENESIS
    next_key: str = ""


class TransparencyLog:
    def __init__(self, database: Database, signer: Device, lease_seconds: int) -> None:
        self._database = database
        self._signer = signer
        self._lease_seconds = lease_seconds
        self.key = str(key_of(signer))

    def append(self, device: str, batch: Batch) -> Accepted:
        """Events that are already here are passed over, so a retry gets the same receipt."""
        events = _checked(device, batch)  # Signatures are the slow part, and need no lock.
        last = events[-1]
        with self._database.transaction(alone=True) as sql:
            tree = Tree(sql)
            new = _continuation(sql, device, events)
            if new:
                arrived = timestamp(time.time())
                _store(sql, tree, new, arrived)
                counts.add(sql, [one.header for one in new], _on_published_policies(sql, batch.remarks), arrived)
                index = tree.size - 1
            else:
                query = "SELECT leaf, time FROM entries WHERE device = ? AND seq = ?"
                index, arrived = sql.row(query, device, last.header.seq)
            inclusion = self._inclusion(tree, index)
        receipt = Receipt(
            ledger=self.key, device=device, seq=last.header.seq, head=last.head, index=index, time=arrived
        )
        return Accepted(receipt.signed_by(self._signer), inclusion)

    def lease(self, request: Request, state: State | None) -> Granted:
        """The device's report is kept even if it gets no lease."""
        with self._database.transaction() as sql:
            history.note_state(sql, request.device, state)
            standing = sql.value("SELECT standing FROM devices WHERE id = ?", request.device)
            policy, trial = policies.current_serials(sql)
            checkpoint = signed_note(self._signer, Tree(sql).checkpoint())
        if standing != "good":
            raise LedgerRefusedError("revoked", "this device's record has forked, so it gets no lease")
        lease = Lease(
            ledger=self.key,
            device=request.device,
            nonce=request.nonce,
            time=timestamp(time.time()),
            seconds=self._lease_seconds,
            policy=policy,
        )
        return Granted(lease.signed_by(self._signer), checkpoint, takes_remarks=True, trial=trial)

    def checkpoint(self) -> str:
        with self._database.transaction() as sql:
            return signed_note(self._signer, Tree(sql).checkpoint())

    def entry(self, index: int) -> Entry:
        with self._database.transaction() as sql:
            tree = Tree(sql)
            if index >= tree.size:
                raise LedgerRefusedError("gap", f"the tree has only {tree.size} leaves")
            device, seq, head, arrived = sql.row("SELECT device, seq, head, time FROM entries WHERE leaf = ?", index)
            return Entry(device, seq, head, arrived, self._inclusion(tree, index))

    def consistency(self, old: int, new: int) -> Consistency:
        with self._database.transaction() as sql:
            tree = Tree(sql)
            if not 0 < old <= new <= tree.size:
                raise LedgerRefusedError("gap", f"sizes must be in order, from 1 to {tree.size}")
            return Consistency(tree.proof(merkle.consistency_spans(old, new)))

    def _inclusion(self, tree: Tree, index: int) -> Inclusion:
        checkpoint = signed_note(self._signer, tree.checkpoint())
        return Inclusion(checkpoint, tree.proof(merkle.inclusion_spans(index, tree.size)))


def _checked(device: str, batch: Batch) -> list[_Checked]:
    """The batch by itself is a signed stretch of this device's chain."""
    events = [Event(one.header.encode(), bytes.fromhex(one.signature), None, None) for one in batch.events]
    checked = []
    try:
        first = header_of(events[0], 0)
        # The walk then refuses a first number that is out of range.
        seq_before = min(max(first.seq, 1), _MAX_SEQ) - 1
        walk = Walk(seq_before, first.prev, device=device)
        for event in events:
            header = walk.step(event)
            checked.append(_Checked(header, walk.head, event))
    except BrokenChainError as error:
        raise LedgerRefusedError("broken", str(error)[:200]) from error
    for header, _, _ in checked:
        words = f"{header.kind} {header.status} {header.time} {header.next_key}"
        if not (_NONCE.fullmatch(header.nonce) and _WELL_FORMED.fullmatch(words)):
            problem = f"event {header.seq}: its kind, status, time, nonce or next key is malformed"
            raise LedgerRefusedError("broken", problem)
    return checked


def _continuation(sql: Transaction, device: str, events: list[_Checked]) -> list[_Checked]:
    """The events that are new, once it is clear that they continue what the ledger holds."""
    end = _chain_end(sql, device)
    if events[0].header.seq > end.seq + 1:
        raise LedgerRefusedError("gap", f"the ledger has this device's events only up to {end.seq}")
    known = [one for one in events if one.header.seq <= end.seq]
    new = events[len(known) :]
    if known:
        _check_known(sql, known[-1], end)
    if new:
        _check_new(new[0].header, end)
    return new


def _on_published_policies(sql: Transaction, remarks: list[Remark]) -> list[Remark]:
    """A remark on a trial that has not begun would be counted against whatever policy is tried next."""
    if not any(remark.trial for remark in remarks):
        return remarks
    newest_trial = sql.value("SELECT coalesce(max(serial), 0) FROM trials")
    return [remark for remark in remarks if remark.trial <= newest_trial]


def _chain_end(sql: Transaction, device: str) -> _ChainEnd:
    row = sql.row("SELECT header, head FROM entries WHERE device = ? ORDER BY seq DESC LIMIT 1", device)
    if not row:
        return _ChainEnd()
    text, head = row
    header = header_of(Event(text.encode(), b"", None, None), 0)
    return _ChainEnd(header.seq, head, header.next_key or header.key)


def _check_known(sql: Transaction, last: _Checked, end: _ChainEnd) -> None:
    """The last of them covers the others, through the chain."""
    seq = last.header.seq
    held = end.head
    if seq != end.seq:
        held = sql.value("SELECT head FROM entries WHERE device = ? AND seq = ?", last.header.device, seq)
    if held != last.head:
        raise LedgerRefusedError("fork", f"event {seq} is not the one that the ledger already holds")


def _check_new(first: Header, end: _ChainEnd) -> None:
    if first.prev != end.head:
        raise LedgerRefusedError("fork", f"event {first.seq} does not follow from the one that the ledger holds")
    if end.next_key and first.key != end.next_key:
        raise LedgerRefusedError("fork", f"event {first.seq} is signed with another key, with no handover")


def _store(sql: Transaction, tree: Tree, new: list[_Checked], arrived: str) -> None:
    rows = []
    leaves = []
    for index, (header, head, event) in enumerate(new, start=tree.size):
        text = event.header.decode()
        rows.append((index, header.device, header.seq, head, arrived, header.nonce, text, event.signature))
        leaves.append(leaf(header.device, header.seq, head, arrived))
    try:
        sql.insert("entries", rows)
    except sql.duplicate_error as error:
        # The leaves and the sequence numbers are known to be new, which leaves the table's third key.
        raise LedgerRefusedError("replay", f"an event after {new[0].header.seq - 1} repeats a nonce") from error
    tree.append(leaves)
