"""Everything that is signed between a device and a ledger, and the pattern of every identifier in it.

The signed bytes are a line that names the purpose, then the statement's other fields in canonical JSON. A ledger's
name holds no space, so none of them can be taken for a checkpoint.
"""

from typing import Annotated, ClassVar, Self

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from wardkeep.ledger import merkle
from wardkeep.ledger.keys import NAME_PATTERN, LedgerKey, ProofError
from wardkeep.record.device import Device
from wardkeep.record.events import Event, canonical, digest
from wardkeep.record.verify import header_of, is_signed

DeviceId = Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
Nonce = Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Signature = Annotated[str, Meta(pattern=r"^[0-9a-f]{128}\Z")]
Time = Annotated[str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z\Z")]
Count = Annotated[int, Meta(ge=0, lt=10**15)]
KeyLine = Annotated[str, Meta(pattern=rf"^{NAME_PATTERN}\+[0-9a-f]{{8}}\+[A-Za-z0-9+/]{{44}}\Z")]


class Strict(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A message in which an unknown field is an error."""


class Statement(Strict, frozen=True, kw_only=True):
    purpose: ClassVar[str]
    ledger: KeyLine
    signature: Signature = ""

    def signed_by(self, signer: Device) -> Self:
        return replace(self, signature=signer.sign(self._message()).hex())

    def is_signed_by(self, key: str) -> bool:
        return is_signed(key, self._message(), bytes.fromhex(self.signature))

    def check(self, key: LedgerKey) -> None:
        if self.ledger != str(key) or not self.is_signed_by(key.public):
            raise ProofError(f"the {self.purpose} is not signed by the ledger")

    def _message(self) -> bytes:
        fields = asdict(self)
        del fields["signature"]
        return f"wardkeep {self.purpose} v1\n".encode() + canonical(fields)


class Request(Statement, frozen=True, kw_only=True):
    """Travels in the Authorization header. `body` is the hash of the request's body."""

    purpose = "request"
    device: DeviceId
    path: Annotated[str, Meta(pattern=r"^/v1/[a-z]{1,20}\Z")]
    time: Time
    nonce: Nonce
    body: Hash


class Receipt(Statement, frozen=True, kw_only=True):
    """The ledger had this event, and so every event before it, by this time on its own clock."""

    purpose = "receipt"
    device: DeviceId
    seq: Count
    head: Hash
    index: Count
    time: Time

    def check_for(self, event: Event, key: LedgerKey) -> None:
        self.check(key)
        header = header_of(event, self.seq)
        if (self.device, self.seq, self.head) != (header.device, header.seq, digest(event.header)):
            raise ProofError("the receipt is for another event")


class Lease(Statement, frozen=True, kw_only=True):
    """Runs for `seconds` from when the device sent the request with this nonce, so the clocks need not agree."""

    purpose = "lease"
    device: DeviceId
    nonce: Nonce
    time: Time
    seconds: Count
    policy: Count
    """The serial number of the team's policy, or 0."""


class TeamPolicy(Statement, frozen=True, kw_only=True):
    purpose = "policy"
    serial: Count
    text: str
    modules: tuple[tuple[str, str], ...]
    """Each Wasm module's relative path, and its content in base64."""


class TrialPolicy(Statement, frozen=True, kw_only=True):
    """A policy that is only to be observed. It has its own purpose, so it cannot be passed off as one to enforce."""

    purpose = "trial"
    serial: Count
    text: str


class Inclusion(Strict, frozen=True):
    checkpoint: Annotated[str, Meta(max_length=16384)]
    proof: Annotated[tuple[Hash, ...], Meta(max_length=64)]

    def check(self, receipt: Receipt, key: LedgerKey) -> None:
        size, root = key.open(self.checkpoint)
        entry = leaf(receipt.device, receipt.seq, receipt.head, receipt.time)
        proof = [bytes.fromhex(step) for step in self.proof]
        if not merkle.is_included(entry, receipt.index, size, proof, root):
            raise ProofError("the inclusion proof does not lead to the ledger's checkpoint")


def leaf(device: str, seq: int, head: str, time: str) -> bytes:
    return merkle.leaf_hash(canonical({"device": device, "seq": seq, "head": head, "time": time}))
