"""The shape of an event, and the bytes that are hashed and signed."""

import hashlib
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple, NewType

import msgspec
from msgspec import Struct

FORMAT_VERSION = 1

Digest = NewType("Digest", str)
"""SHA-256, in lower-case hex."""
PublicKey = NewType("PublicKey", str)
"""Ed25519, in lower-case hex."""

EventKind = Literal["question", "intent", "outcome", "control", "turn", "handover"]
GENESIS = Digest("0" * 64)
# Keeps a signature on an event from being passed off as one on anything else.
SIGNING_PREFIX = b"wardkeep event v1\n"

# Headers, and all bodies but a control event's, hold only ASCII keys, text, booleans and small integers.
# For those, this is RFC 8785.
canonical = msgspec.json.Encoder(order="sorted").encode


class Header(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    version: int
    kind: str
    seq: int
    time: str
    nonce: str
    device: str
    key: PublicKey
    client: str
    session: str
    call: str
    status: str
    prev: Digest
    body: Digest
    next_key: PublicKey = PublicKey("")
    """In a handover, the key that signs from the next event on. It is here because a body can be erased."""


class Event(NamedTuple):
    """As stored. An erased or withheld body takes its salt with it."""

    header: bytes
    signature: bytes
    body: bytes | None
    salt: bytes | None


class RecordedEffect(Struct, frozen=True, omit_defaults=True):
    kind: str
    target: str
    path: str = ""
    host: str = ""
    command: str = ""
    traits: tuple[str, ...] = ()
    amount: str = ""
    recipients: tuple[str, ...] = ()


class CallBody(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The body of a `question` or an `intent`."""

    tool: str
    server: str = ""
    arguments: str
    """Masked, and as JSON text, since RFC 8785 cannot carry every number or string."""
    door: str
    cwd: str
    workspace: tuple[str, ...] = ()
    """Its first folder is the call's project."""
    conversation: str = ""
    """The client's own id for the session."""
    transcript: str = ""
    """Where the client keeps its transcript. Only a session's first call says it."""
    effects: tuple[RecordedEffect, ...] = ()
    more_effects: int = 0
    decision: str
    rule: str
    reason: str = ""
    flags: tuple[str, ...] = ()
    policy: str = ""
    question: str = ""
    approver: str = ""
    enforced: bool = True
    saved: bool = False
    confined: str = ""
    """The tier of a server that was confined. A command's is in the event that says it started."""
    raw: Digest
    """Salted hash of the unmasked call."""


class RecordedChange(Struct, frozen=True):
    path: str
    change: str


class RecordedChanges(Struct, frozen=True, omit_defaults=True):
    """What changed in the workspace during a call. It is a part of the call's outcome."""

    listed: list[RecordedChange]
    count: int
    raw: Digest
    """Salted hash of the whole list, unmasked."""
    whole: bool
    """False if a part of the workspace could not be looked at, or there is no workspace."""
    surprise: str = ""
    """A harm that was not expected of the call."""


class RefusedAccess(Struct, frozen=True):
    deed: str
    path: str


class TurnBody(Struct, frozen=True, omit_defaults=True):
    """A client's transcript as it stood when a turn ended."""

    path: str
    bytes: int
    sha256: Digest
    rewritten: bool = False
    """It no longer began with what the turn before had left."""


class UndoneBody(Struct, frozen=True):
    """The body of the control event for an undo."""

    calls: list[str]
    restored: int
    reverse: str
    """The id under which what the undo replaced was saved. Undoing that takes the undo back."""
    failed: int = 0


def digest(*parts: bytes) -> Digest:
    return Digest(hashlib.sha256(b"".join(parts)).hexdigest())


def timestamp(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1e6) // 1000, 1000)
    return f"{_to_the_second(whole)}.{str(milliseconds).zfill(3)}Z"


def seconds_of(time: str) -> float:
    """The reverse of `timestamp`."""
    return datetime.fromisoformat(time).timestamp()


@lru_cache(maxsize=1)
def _to_the_second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat()


def decoded(body: bytes | str | None) -> dict[str, Any]:
    return msgspec.json.decode(body, type=dict[str, Any]) if body else {}
