"""Checks a chain of events, one at a time, in constant memory. The steps are numbered as in docs/record.md."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from wardkeep.documents.versions import too_new
from wardkeep.errors import DamagedError, InputError, WardkeepError
from wardkeep.record.events import (
    FORMAT_VERSION,
    GENESIS,
    SIGNING_PREFIX,
    Digest,
    Event,
    Header,
    PublicKey,
    canonical,
    digest,
)

_decode_header = msgspec.json.Decoder(Header).decode
_ANCHOR = re.compile(r"wardkeep-anchor:1:([1-9][0-9]{0,14}):([0-9a-f]{64}):([0-9a-f]{64})\b")
_ANCHOR_REMAINS = re.compile(r"wardkeep-anchor|[0-9a-f]{64}:[0-9a-f]{64}", re.IGNORECASE)


class BrokenChainError(WardkeepError):
    def __init__(self, seq: int, reason: str) -> None:
        super().__init__(f"event {seq}: {reason}")
        self.seq = seq
        self.reason = reason


class Anchor(NamedTuple):
    """Names one event and the key that signed it. Kept elsewhere, it exposes truncation and re-signing."""

    seq: int
    head: Digest
    key: PublicKey

    def __str__(self) -> str:
        return f"wardkeep-anchor:1:{self.seq}:{self.head}:{self.key}"

    @classmethod
    def parse(cls, text: str) -> "Anchor":
        """The last anchor in `text`."""
        return cls.all_in(text)[-1]

    @classmethod
    def all_in(cls, text: str) -> list["Anchor"]:
        if newer := re.search(r"wardkeep-anchor:([2-9]):", text):
            number = text.count("\n", 0, newer.start()) + 1
            raise InputError(f"the anchor on line {number} is damaged, or its {too_new(newer[1])}")
        if not (found := _ANCHOR.findall(text)):
            raise InputError(
                "that is not an anchor; give the whole line that `wardkeep anchor` printed, or a file with it"
            )
        # The one that was passed over could be the one that exposes a change.
        for number, line in enumerate(text.splitlines(), start=1):
            if _ANCHOR_REMAINS.search(_ANCHOR.sub("", line)):
                raise InputError(f"the anchor on line {number} is damaged; mend that line, or leave it out")
        return [cls(int(seq), head, key) for seq, head, key in found]

    @classmethod
    def at(cls, event: Event) -> "Anchor":
        header = header_of(event, 0)
        return cls(header.seq, digest(event.header), header.key)


class Verified(NamedTuple):
    events: int
    without_body: int
    head: Anchor | None


class Walk:
    """Takes a chain's events in order. It can start in the middle, from what was known there."""

    def __init__(self, seq: int = 0, head: str = GENESIS, key: str = "", device: str = "") -> None:
        self.seq = seq
        self.head = Digest(head)
        self.key = key
        """The one that must sign the next event."""
        self.device = device

    def step(self, event: Event) -> Header:
        seq = self.seq + 1
        # 1. The header is well formed and canonical.
        header = header_of(event, seq)
        # 2. It comes next, and names the header before it.
        if header.seq != seq:
            raise BrokenChainError(seq, f"it is missing or out of order: event {header.seq} stands in its place")
        if header.prev != self.head or header.device != (self.device or header.device):
            raise BrokenChainError(seq, "it does not follow from the event before it")
        # 3. The chain's key signed it. Only a handover changes that key.
        if header.key != (self.key or header.key):
            raise BrokenChainError(seq, "it is signed with another key than the events before it call for")
        if not is_signed(header.key, SIGNING_PREFIX + event.header, event.signature):
            raise BrokenChainError(seq, "its signature is missing or wrong")
        # 4. Its body, unless erased or withheld, is the one that was signed.
        salt = event.salt or b""
        if event.body is not None and (len(salt) != 16 or digest(salt, event.body) != header.body):
            raise BrokenChainError(seq, "its body was changed")
        self.seq, self.head, self.device = seq, digest(event.header), header.device
        self.key = header.next_key or header.key
        return header


def verify(events: Iterable[Event], *anchors: Anchor | None) -> Verified:
    """Raises BrokenChainError at the first event that fails."""
    walk, head, without_body = Walk(), None, 0
    ahead = sorted(filter(None, anchors), reverse=True)
    for event in _as_far_as_readable(events, walk):
        header = walk.step(event)
        head = Anchor(walk.seq, walk.head, header.key)
        if event.body is None:
            without_body += 1
        # 5. If an anchor names it, it is the event that was anchored.
        while ahead and ahead[-1].seq == head.seq:
            if (anchor := ahead.pop()) != head:
                cause = (
                    "not the anchored event" if anchor.key == head.key else "signed with another key than the anchor's"
                )
                raise BrokenChainError(head.seq, f"it is {cause}, so the record was rewritten or is another one")
    # 9. The chain reaches every anchor.
    if ahead:
        raise BrokenChainError(
            walk.seq + 1, f"it is missing: the record ends here, and the anchor names event {ahead[0].seq}"
        )
    return Verified(walk.seq, without_body, head)


def _as_far_as_readable(events: Iterable[Event], walk: Walk) -> Iterator[Event]:
    try:
        yield from events
    except DamagedError as error:
        raise BrokenChainError(walk.seq + 1, f"nothing can be read from here on: {error}") from error


def header_of(event: Event, seq: int) -> Header:
    try:
        header = _decode_header(event.header or b"")
    except ValueError as error:
        raise BrokenChainError(seq, f"its header is malformed ({error})") from error
    if header.version != FORMAT_VERSION:
        raise BrokenChainError(seq, f"its format is version {header.version}; upgrade Wardkeep to check it")
    if canonical(header) != event.header:
        raise BrokenChainError(seq, "its header is not in canonical form")
    if (header.kind == "handover") != bool(header.next_key):
        raise BrokenChainError(seq, "its header is malformed (a handover, and nothing else, names the next key)")
    return header


def is_signed(key: str, message: bytes, signature: bytes | None) -> bool:
    try:
        VerifyKey(bytes.fromhex(key)).verify(message, signature or b"")
    except (CryptoError, ValueError):
        return False
    return True
