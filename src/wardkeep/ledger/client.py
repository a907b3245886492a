"""A device's requests to its ledger. It returns nothing whose signature it has not checked."""

import base64
import os
import time
from collections.abc import Sequence
from typing import TypeVar

import httpx
import msgspec

from wardkeep.errors import InputError, UnavailableError
from wardkeep.http_client import HTTP_ERRORS, client_for
from wardkeep.ledger import merkle, messages
from wardkeep.ledger.enrolment import Enrolment
from wardkeep.ledger.keys import LedgerKey, ProofError
from wardkeep.ledger.messages import Accepted, Consistency, Granted, LedgerRefusedError, Remark, Token
from wardkeep.ledger.state import State
from wardkeep.ledger.statements import Request, TeamPolicy, TrialPolicy
from wardkeep.record.device import Device
from wardkeep.record.events import Event, digest, timestamp

T = TypeVar("T")

_TIMEOUT_SECONDS = 15
_CHECK_THE_LEDGER = "check the address, and that the ledger is up"


class RewrittenError(ProofError):
    """Two checkpoints, both signed by the ledger, that cannot both be true."""

    def __init__(self, earlier: str, later: str) -> None:
        super().__init__("a checkpoint does not extend the one before it")
        self.checkpoints = [earlier, later]


class Client:
    def __init__(self, enrolment: Enrolment) -> None:
        self._enrolment = enrolment
        self._key = LedgerKey.parse(enrolment.ledger)
        self._signer = Device(enrolment.device, bytes.fromhex(enrolment.seed))
        self._http = client_for(httpx.Client, enrolment.url, timeout=_TIMEOUT_SECONDS)

    @classmethod
    def enrol(cls, url: str, token: Token, device: Device) -> Enrolment:
        with client_for(httpx.Client, url, timeout=_TIMEOUT_SECONDS) as http:
            offered = _exchange(http, "GET", f"{url}/v1/key").decode(errors="replace").strip()
        if messages.fingerprint_of(offered) != token.fingerprint:
            raise InputError(f"{url} is not the ledger that issued this token; check the address")
        # Derived, so that enrolling again after a lost answer presents the same key.
        seed = digest(device.sign(f"wardkeep enrolment v1\n{token}".encode()))
        enrolment = Enrolment(url=url, ledger=offered, device=device.id, seed=seed)
        client = cls(enrolment)
        try:
            client._post("enrol", messages.Enrolling(token.secret, client._signer.key))
        finally:
            client.close()
        return enrolment

    def send(self, events: Sequence[Event], remarks: Sequence[Remark] = ()) -> Accepted:
        headers = [messages.SignedHeader(event.header.decode(), event.signature.hex()) for event in events]
        accepted = _parsed(self._post("events", messages.Batch(headers, list(remarks))), Accepted)
        accepted.receipt.check_for(events[-1], self._key)
        accepted.inclusion.check(accepted.receipt, self._key)
        return accepted

    def lease(self, state: State | None = None) -> Granted:
        nonce = os.urandom(16).hex()
        granted = _parsed(self._post("lease", state, nonce), Granted)
        granted.lease.check(self._key)
        if (granted.lease.device, granted.lease.nonce) != (self._signer.id, nonce):
            raise ProofError("the lease answers another request")
        return granted

    def policy(self, at_least: int) -> TeamPolicy:
        policy = _parsed(self._post("policy", None), TeamPolicy)
        policy.check(self._key)
        if policy.serial < at_least:
            raise ProofError(f"the ledger offers policy {policy.serial}, which is older than {at_least}")
        return policy

    def trial(self) -> TrialPolicy:
        trial = _parsed(self._post("trial", None), TrialPolicy)
        trial.check(self._key)
        return trial

    def follow(self, earlier: str, later: str) -> str:
        """Returns the later checkpoint, once it is proved to extend the earlier."""
        new = self._key.open(later)
        if not earlier:
            return later
        old = self._key.open(earlier)
        if old == new or old.size == 0:
            return later
        if old.size >= new.size:
            raise RewrittenError(earlier, later)
        url = f"{self._enrolment.url}/v1/consistency?old={old.size}&new={new.size}"
        proof = _parsed(_exchange(self._http, "GET", url), Consistency).proof
        if not merkle.is_consistent(*old, *new, [bytes.fromhex(step) for step in proof]):
            raise RewrittenError(earlier, later)
        return later

    def close(self) -> None:
        self._http.close()

    def _post(self, name: str, message: object, nonce: str = "") -> bytes:
        path = f"/v1/{name}"
        body = msgspec.json.encode(message)
        headers = {"Authorization": self.authorization(path, body, nonce), "Content-Type": "application/json"}
        return _exchange(self._http, "POST", self._enrolment.url + path, body, headers)

    def authorization(self, path: str, body: bytes, nonce: str = "") -> str:
        request = Request(
            ledger=str(self._key),
            device=self._signer.id,
            path=path,
            time=timestamp(time.time()),
            nonce=nonce or os.urandom(16).hex(),
            body=digest(body),
        )
        signed = msgspec.json.encode(request.signed_by(self._signer))
        return f"Wardkeep {base64.b64encode(signed).decode()}"


def _exchange(
    http: httpx.Client, method: str, url: str, body: bytes | None = None, headers: dict[str, str] | None = None
) -> bytes:
    content = bytearray()
    try:
        with http.stream(method, url, content=body, headers=headers) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > messages.MAX_POLICY_BYTES:
                    raise UnavailableError(f"{url}: the answer is too large; check the address")
    except HTTP_ERRORS as error:
        # The daemon makes the request, and keeps the environment that it was started with.
        private = "for a private authority, set SSL_CERT_FILE and run `wardkeep stop`"
        remedy = private if "CERTIFICATE_VERIFY_FAILED" in str(error) else _CHECK_THE_LEDGER
        raise UnavailableError(f"cannot reach {url} ({str(error) or type(error).__name__}); {remedy}") from error
    if response.status_code == 200:
        return bytes(content)
    try:
        refusal = msgspec.json.decode(content, type=messages.Refusal)
    except ValueError:
        raise UnavailableError(f"{url} answered with status {response.status_code}; {_CHECK_THE_LEDGER}") from None
    raise LedgerRefusedError(refusal.code, refusal.detail)


def _parsed(content: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except ValueError as error:
        raise ProofError(f"the ledger's answer is malformed ({error})") from error
