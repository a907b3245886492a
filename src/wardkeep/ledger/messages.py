"""The bodies of a ledger's requests and answers. They are unsigned envelopes around `statements`."""

import hashlib
import re
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from wardkeep.errors import InputError, WardkeepError
from wardkeep.ledger.keys import LedgerKey
from wardkeep.ledger.state import Stopping
from wardkeep.ledger.statements import Count, Hash, Inclusion, Lease, Nonce, Receipt, Signature, Strict

MAX_BATCH = 500
MAX_HEADER_CHARACTERS = 4096
MAX_RULE_CHARACTERS = 200
MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_POLICY_BYTES = 24 * 1024 * 1024

Code = Literal["malformed", "unknown", "revoked", "token", "clock", "replay", "fork", "broken", "gap", "size", "rate"]


class LedgerRefusedError(WardkeepError):
    """The ledger understood, and said no."""

    def __init__(self, code: Code, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Refusal(Struct):
    code: Code
    detail: Annotated[str, Meta(max_length=1000)]


class Enrolling(Strict, frozen=True):
    secret: Nonce
    key: Hash
    """Signs this device's requests, this one included."""


class SignedHeader(Strict, frozen=True):
    header: Annotated[str, Meta(max_length=MAX_HEADER_CHARACTERS)]
    signature: Signature


class Remark(Strict, frozen=True):
    """The call of event `seq` was asked about or refused. With a `trial`, that policy would have done so."""

    seq: Count
    decision: Stopping
    rule: Annotated[str, Meta(pattern=r"^[^\x00-\x1f]*\Z", max_length=MAX_RULE_CHARACTERS)]
    trial: Count = 0


class Batch(Strict, frozen=True, omit_defaults=True):
    events: Annotated[list[SignedHeader], Meta(min_length=1, max_length=MAX_BATCH)]
    remarks: Annotated[list[Remark], Meta(max_length=2 * MAX_BATCH)] = []


class Accepted(Struct):
    receipt: Receipt
    inclusion: Inclusion


class Granted(Struct):
    lease: Lease
    checkpoint: str
    takes_remarks: bool = False
    """A ledger of the first release does not, and would refuse a batch that has any."""
    trial: Count = 0
    """The number of the policy that is on trial, or 0."""


class Consistency(Struct):
    proof: Annotated[tuple[Hash, ...], Meta(max_length=128)]


class Entry(Struct):
    """A leaf, with the proof that it is in the tree."""

    device: str
    seq: Count
    head: Hash
    time: str
    inclusion: Inclusion


class Token(NamedTuple):
    """Good for one enrolment. It also names the ledger's key, so the device need not trust the network for that."""

    secret: str
    fingerprint: str

    def __str__(self) -> str:
        return f"wardkeep-token:1:{self.secret}:{self.fingerprint}"

    @classmethod
    def parse(cls, text: str) -> "Token":
        match = re.fullmatch(r"wardkeep-token:1:([0-9a-f]{32}):([0-9a-f]{32})", text.strip())
        if not match:
            raise InputError("that is not a token; give the whole line that `wardkeep ledger invite` printed")
        return cls(match[1], match[2])


def fingerprint_of(key: LedgerKey | str) -> str:
    return hashlib.sha256(str(key).encode()).hexdigest()[:32]
