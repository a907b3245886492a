"""A ledger's key, and the checkpoints that it signs (c2sp.org/signed-note and c2sp.org/tlog-checkpoint)."""

import base64
import hashlib
import re
from typing import NamedTuple

from wardkeep.errors import InputError, WardkeepError
from wardkeep.record.device import Device
from wardkeep.record.verify import is_signed

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9._/-]{0,127}"
_ED25519 = b"\1"
_HASH = "[A-Za-z0-9+/]{43}="


class ProofError(WardkeepError):
    """Something that a ledger is said to have signed or proved does not hold."""


class Checkpoint(NamedTuple):
    size: int
    root: bytes


class LedgerKey(NamedTuple):
    name: str
    public: str

    def __str__(self) -> str:
        """As a verifier key, which other tools for transparency logs read."""
        return f"{self.name}+{self.id.hex()}+{_base64(_ED25519 + bytes.fromhex(self.public))}"

    @classmethod
    def parse(cls, text: str) -> "LedgerKey":
        match = re.fullmatch(rf"({NAME_PATTERN})\+[0-9a-f]{{8}}\+([A-Za-z0-9+/]{{44}})", text)
        if match:
            key = cls(match[1], base64.b64decode(match[2])[1:].hex())
            if str(key) == text:
                return key
        raise InputError("that is not a ledger's key; give the whole line that `wardkeep ledger key` prints")

    @property
    def id(self) -> bytes:
        return hashlib.sha256(self.name.encode() + b"\n" + _ED25519 + bytes.fromhex(self.public)).digest()[:4]

    def open(self, note: str) -> Checkpoint:
        """The checkpoint in a note that this key has signed."""
        text, _, signatures = note.rpartition("\n\n")
        fields = re.fullmatch(rf"{re.escape(self.name)}\n(0|[1-9][0-9]{{0,14}})\n({_HASH})", text)
        signature = self._own_signature_among(signatures)
        if not (fields and signature and is_signed(self.public, f"{text}\n".encode(), signature)):
            raise ProofError("the checkpoint is not signed by the ledger")
        return Checkpoint(int(fields[1]), base64.b64decode(fields[2]))

    def _own_signature_among(self, lines: str) -> bytes | None:
        """Signatures by other keys, such as witnesses', are passed over."""
        for encoded in re.findall(rf"^— {re.escape(self.name)} ([A-Za-z0-9+/]{{91}}=)\n", lines, re.MULTILINE):
            signed = base64.b64decode(encoded)
            if signed.startswith(self.id):
                return signed.removeprefix(self.id)
        return None


def key_of(signer: Device) -> LedgerKey:
    return LedgerKey(signer.id, signer.key)


def signed_note(signer: Device, checkpoint: Checkpoint) -> str:
    text = f"{signer.id}\n{checkpoint.size}\n{_base64(checkpoint.root)}\n"
    return f"{text}\n— {signer.id} {_base64(key_of(signer).id + signer.sign(text.encode()))}\n"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
