"""Writes a bundle: the whole chain of headers, with the bodies that were asked for. docs/record.md gives the format."""

import base64
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

import msgspec

from wardkeep.errors import InputError, WardkeepError
from wardkeep.evidence import transcripts
from wardkeep.home import Home
from wardkeep.ledger.receipts import Receipts
from wardkeep.ledger.statements import Inclusion, Receipt
from wardkeep.privacy.secrets import holds_secret
from wardkeep.record.events import Event, Header, TurnBody
from wardkeep.record.reader import Reader
from wardkeep.record.verify import Anchor, header_of

FORMAT = "wardkeep-bundle"
VERSION = 1
_CHUNK_BYTES = 256 * 1024


class Selection(NamedTuple):
    """Which bodies a bundle shows, and what it adds. By default every body, and nothing else."""

    session: str = ""
    since: str = ""
    until: str = ""
    disclose: tuple[str, ...] = ()
    """Calls whose private salts go with them."""
    transcripts: bool = False
    allow_secrets: bool = False
    among: frozenset[str] | None = None
    """Only these sessions, such as those of one project."""

    def shows(self, header: Header) -> bool:
        if header.call in self.disclose:
            return True
        in_time = self.since <= header.time <= (self.until or header.time)
        is_among = self.among is None or header.session in self.among
        return in_time and is_among and self.session in ("", header.session)


def stream(home: Home, selection: Selection | None = None) -> Iterator[bytes]:
    """The bundle, in pieces, in flat memory. A bad selection raises before the first piece."""
    selection = selection or Selection()
    with Reader(home) as record:
        if not (last := record.last()):
            raise WardkeepError("nothing is recorded yet, so there is nothing to export")
        with Receipts(home, header_of(last, record.length()).device) as receipts:
            yield from _pieces(record, iter(receipts), selection)


def _pieces(
    record: Reader, receipts: Iterator[tuple[Receipt, Inclusion | None]], selection: Selection
) -> Iterator[bytes]:
    # The receipts are read before the head is chosen. Only the newest has a proof, and it must be in the bundle.
    due = next(receipts, None)
    countersigned = 0
    last = record.last()
    assert last
    head = Anchor.at(last)
    salts = _private_salts(record, selection.disclose)
    attached = _attachable(record, selection) if selection.transcripts else {}
    buffer = bytearray(f'{{"format":"{FORMAT}","version":{VERSION},"head":"{head}","events":['.encode())
    for seq, event in enumerate(record.events(limit=head.seq), start=1):
        extras: dict[str, object] = {}
        if seq in salts:
            extras["private_salt"] = salts[seq].hex()
        if seq in attached:
            extras["transcript"] = _encoded_transcript(attached[seq])
        if due and due[0].seq == seq:
            extras["receipt"], inclusion = due
            if inclusion:
                extras["inclusion"] = inclusion
            countersigned = seq
            due = next(receipts, None)
        buffer += b"\n" if seq == 1 else b",\n"
        buffer += _entry(event, selection.shows(header_of(event, seq)), extras)
        if len(buffer) > _CHUNK_BYTES:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer) + b'\n],"countersigned":%d}\n' % countersigned


def verifier_page() -> bytes:
    return resources.files(__package__).joinpath("verifier.html").read_bytes()


def _entry(event: Event, shown: bool, extras: dict[str, object]) -> bytes:
    entry: dict[str, object] = {"header": msgspec.Raw(event.header), "signature": (event.signature or b"").hex()}
    if shown and event.body is not None:
        entry |= {"body": msgspec.Raw(event.body), "salt": (event.salt or b"").hex()}
    return msgspec.json.encode(entry | extras)


def _private_salts(record: Reader, calls: tuple[str, ...]) -> dict[int, bytes]:
    salts: dict[int, bytes] = {}
    for call in calls:
        if not (found := record.private_salts(call)):
            raise InputError(f'no call "{call}" to disclose, or it was pruned; `wardkeep replay` shows each call\'s id')
        salts |= found
    return salts


def _attachable(record: Reader, selection: Selection) -> dict[int, TurnBody]:
    """By event: for each transcript, the latest turn that still matches the file. Every transcript must have one."""
    turns: dict[int, TurnBody] = {}
    has_match: dict[str, bool] = {}
    for header, turn in record.turns(selection.session):  # The newest first.
        if not selection.shows(header) or has_match.get(turn.path):
            continue
        content = transcripts.content_at(turn)
        has_match[turn.path] = content is not None
        if content is not None:
            if not selection.allow_secrets:
                _refuse_secrets(turn.path, content)
            turns[header.seq] = turn
    if not has_match:
        raise InputError("no transcript is recorded for that selection; leave out --transcripts")
    for path, is_matched in has_match.items():
        if not is_matched:
            raise _changed(path)
    return turns


def _encoded_transcript(turn: TurnBody) -> str:
    """It is read a second time here, so that only one is in memory at once."""
    content = transcripts.content_at(turn)
    if content is None:
        raise _changed(turn.path)
    return base64.b64encode(content).decode()


def _changed(path: str) -> InputError:
    return InputError(f"{path}: changed or deleted since it was recorded; restore it, or choose another --session")


def _refuse_secrets(path: str, content: bytes) -> None:
    for number, line in enumerate(content.split(b"\n"), start=1):
        if holds_secret(line.decode(errors="replace")):
            raise InputError(
                f"{path}:{number}: this looks like a secret, and masking it would break the transcript's hash; "
                "read the line, then add --allow-secrets or leave out --transcripts"
            )
