"""Checks a bundle as it is read. The chain's own checks are in `record.verify`; these are the bundle's.

The numbers in the comments are those of the steps in docs/record.md.
"""

import base64
import codecs
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from wardkeep.errors import InputError
from wardkeep.evidence.bundle import FORMAT, VERSION
from wardkeep.evidence.jsonstream import JsonStream
from wardkeep.ledger.keys import LedgerKey, ProofError
from wardkeep.ledger.statements import Inclusion, Receipt, Strict
from wardkeep.record.events import Event, Header, canonical, digest
from wardkeep.record.jcs import jcs
from wardkeep.record.verify import Anchor, BrokenChainError, Verified, verify

_Hex = Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{2})*\Z")]
_MEMBERS = ("format", "version", "head", "events", "countersigned")


class _Entry(Strict, frozen=True):
    header: Header
    signature: _Hex = ""
    body: Any = None
    salt: _Hex = ""
    private_salt: _Hex = ""
    transcript: str | None = None
    receipt: Receipt | None = None
    inclusion: Inclusion | None = None


class Audit:
    """`ledger` is the key that must have countersigned. `originals` are hashes to look for among disclosed calls."""

    def __init__(self, ledger: LedgerKey | None = None, originals: Sequence[str] = ()) -> None:
        self.ledger = ledger
        self.receipt: Receipt | None = None
        """The newest."""
        self.transcripts: list[int] = []
        """The events whose transcripts are attached."""
        self.rewritten_transcripts = 0
        self.disclosed = 0
        self.matched: dict[str, int] = {}
        """The event that each original belongs to."""
        self._must_be_countersigned = ledger is not None
        self._originals = originals
        self._claims: dict[str, Any] = {}
        self._checked = 0
        self._has_proof = False
        """Whether the newest receipt came with its inclusion proof."""
        self._shown_sessions: set[str] = set()
        self._withheld: Counter[str] = Counter()

    @property
    def gaps(self) -> int:
        """How many bodies are missing from sessions that are otherwise shown. Anyone can take a body out."""
        return sum(self._withheld[session] for session in self._shown_sessions if session)

    def check(self, path: str, anchors: Sequence[Anchor] = ()) -> Verified:
        """Raises BrokenChainError at the first event that fails, and InputError for what is no bundle at all."""
        try:
            with open(path, "rb") as file:
                # PowerShell's redirection saves UTF-16.
                wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
                text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="surrogateescape")
                verified = verify(self._events(JsonStream(text), path), *anchors)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; check the path") from error
        self._check_claims(verified)
        return verified

    def _events(self, stream: JsonStream, path: str) -> Iterator[Event]:
        try:
            for key in stream.keys():  # noqa: SIM118 (not a dictionary)
                if key not in _MEMBERS:
                    raise ValueError(f'unknown key "{key}"')
                if key == "events":
                    self._claims[key] = None
                    yield from self._entries(stream)
                else:
                    self._claims[key] = stream.value()
                if self._claims.get("version", VERSION) != VERSION:
                    raise InputError(f"{path}: its format is not version {VERSION}; upgrade Wardkeep to check it")
            if self._claims.get("format") != FORMAT or len(self._claims) != len(_MEMBERS):
                raise ValueError(f"it needs {', '.join(_MEMBERS)}")
            if not self._checked:
                raise ValueError("it has no events")
            msgspec.convert([self._claims["version"], self._claims["countersigned"]], list[int])
        except (ValueError, RecursionError) as error:
            if self._claims.get("format") != FORMAT and not self._checked:
                raise InputError(f"{path}: not a bundle ({error}); `wardkeep export` writes one") from error
            raise BrokenChainError(self._checked + 1, f"the bundle is malformed here ({error})") from error

    def _entries(self, stream: JsonStream) -> Iterator[Event]:
        """Each event goes to the chain's checks first. What the bundle adds to it is checked when those are done."""
        for item in stream.items():
            entry = msgspec.convert(item, _Entry)
            if item["header"].get("next_key") == "":  # The canonical header would drop it unseen.
                raise ValueError("next_key is empty")
            body = None if entry.body is None else jcs(entry.body)
            event = Event(canonical(entry.header), bytes.fromhex(entry.signature), body, bytes.fromhex(entry.salt))
            yield event
            self._check_extras(entry, event)
            self._checked += 1

    def _check_extras(self, entry: _Entry, event: Event) -> None:
        seq = entry.header.seq
        body = entry.body if isinstance(entry.body, dict) else {}
        if entry.body is None:
            self._withheld[entry.header.session] += 1
        else:
            self._shown_sessions.add(entry.header.session)
        if entry.header.kind == "turn" and body.get("rewritten"):
            self.rewritten_transcripts += 1
        # 6. An attached transcript is the one that was measured when that turn ended.
        if entry.transcript is not None:
            content = base64.b64decode(entry.transcript, validate=True)
            if (entry.header.kind, len(content), digest(content)) != ("turn", body.get("bytes"), body.get("sha256")):
                raise BrokenChainError(seq, "its transcript was changed")
            self.transcripts.append(seq)
        # 7. A receipt is the ledger's, and is about this event. 8. Its proof leads to a checkpoint of that ledger.
        try:
            self._check_receipt(entry, event)
        except (ProofError, InputError) as error:
            raise BrokenChainError(seq, str(error)) from error
        if entry.private_salt:
            self.disclosed += 1
            salt = bytes.fromhex(entry.private_salt)
            for original in self._originals:
                if digest(salt, bytes.fromhex(original)) == body.get("raw"):
                    self.matched[original] = seq

    def _check_receipt(self, entry: _Entry, event: Event) -> None:
        if not (receipt := entry.receipt):
            if entry.inclusion:
                raise ProofError("the receipt is missing")
            return
        self.ledger = self.ledger or LedgerKey.parse(receipt.ledger)
        receipt.check_for(event, self.ledger)
        if entry.inclusion:
            entry.inclusion.check(receipt, self.ledger)
        self.receipt = receipt
        self._has_proof = entry.inclusion is not None

    def _check_claims(self, verified: Verified) -> None:
        """10. The bundle is what it says it is. Anyone can edit those claims, so this only catches the careless."""
        if self._claims["head"] != str(verified.head):
            stated = str(self._claims["head"]).split(":")[2:3]
            if stated == [str(verified.events)]:
                raise BrokenChainError(verified.events, "it is not the head that the bundle names")
            raise BrokenChainError(verified.events + 1, "it is missing: the events do not end at the bundle's own head")
        reached = self.receipt.seq if self.receipt else 0
        if reached != self._claims["countersigned"] or (self._must_be_countersigned and not reached):
            raise BrokenChainError(min(reached + 1, verified.events), "the receipt is missing")
        if reached and not self._has_proof:
            raise BrokenChainError(reached, "the inclusion proof is missing")
