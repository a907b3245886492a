"""The ledger over HTTP. Administration is not here: it needs the database and the key."""

import base64
import logging
import re
import socket
import time
from collections import Counter
from collections.abc import Awaitable, Callable

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Http
from starlette.responses import Response
from starlette.routing import Route

from wardkeep.errors import InputError, UnavailableError
from wardkeep.ledger.messages import MAX_REQUEST_BYTES, Batch, Code, Enrolling, LedgerRefusedError, Refusal
from wardkeep.ledger.server.opening import Ledger
from wardkeep.ledger.server.transparency_log import TransparencyLog
from wardkeep.ledger.statements import Request
from wardkeep.record.events import digest

REQUESTS_A_SECOND = 500
"""From one address, to one replica."""
_SMALL_BODY_BYTES = 1024
_STATUS: dict[Code, int] = {
    "malformed": 400, "unknown": 401, "clock": 401, "revoked": 403, "token": 403,
    "replay": 409, "fork": 409, "gap": 409, "size": 413, "broken": 422, "rate": 429,
}  # fmt: skip
_REPORTED = ("replay", "fork", "broken")

Endpoint = Callable[[Http], Awaitable[Response]]

log = logging.getLogger(__name__)


def serve(
    ledger: Ledger,
    address: tuple[str, int],
    tls: str | None,
    lease_seconds: int,
    per_minute: int,
    on_ready: Callable[[str], object],
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    app = create_app(ledger, lease_seconds, per_minute)
    config = uvicorn.Config(app, ssl_certfile=tls, log_level="warning", limit_concurrency=2000, server_header=False)
    try:
        config.load()
    except OSError as error:
        raise InputError(f"{tls}: {error.strerror}; give one PEM file with the certificate and its key") from error
    host = f"[{address[0]}]" if ":" in address[0] else address[0]
    try:
        listener = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{address[1]} ({error.strerror}); change --host or --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    on_ready(f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}")
    uvicorn.Server(config).run([listener])


def create_app(ledger: Ledger, lease_seconds: int, per_minute: int) -> Starlette:
    api = _Api(ledger, lease_seconds, per_minute)
    throttle = _Throttle()
    endpoints: list[tuple[str, str, Endpoint]] = [
        ("POST", "/v1/enrol", api.enrol),
        ("POST", "/v1/events", api.events),
        ("POST", "/v1/lease", api.lease),
        ("POST", "/v1/policy", api.policy),
        ("GET", "/v1/key", api.key),
        ("GET", "/v1/checkpoint", api.checkpoint),
        ("GET", "/v1/inclusion/{index}", api.inclusion),
        ("GET", "/v1/consistency", api.consistency),
    ]
    routes = [Route(path, throttle.around(endpoint), methods=[method]) for method, path, endpoint in endpoints]
    explained = (LedgerRefusedError, UnavailableError, msgspec.DecodeError, ClientDisconnect)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(explained, _explain))


class _Api:
    """What a device posts is signed. What can be fetched is public."""

    def __init__(self, ledger: Ledger, lease_seconds: int, per_minute: int) -> None:
        self._log = TransparencyLog(ledger.database, ledger.signer, lease_seconds)
        self._members = ledger.members
        self._per_minute = per_minute

    async def enrol(self, http: Http) -> Response:
        request = _statement(http)
        enrolling = msgspec.json.decode(await _body(http, request, _SMALL_BODY_BYTES), type=Enrolling)
        await run_in_threadpool(self._members.enrol, request, enrolling)
        return _json({})

    async def events(self, http: Http) -> Response:
        def append(request: Request, body: bytes) -> object:
            return self._log.append(request.device, msgspec.json.decode(body, type=Batch))

        return await self._from_member(http, MAX_REQUEST_BYTES, append)

    async def lease(self, http: Http) -> Response:
        return await self._from_member(http, _SMALL_BODY_BYTES, lambda request, _: self._log.lease(request))

    async def policy(self, http: Http) -> Response:
        return await self._from_member(http, _SMALL_BODY_BYTES, lambda *_: msgspec.Raw(self._log.policy()))

    async def key(self, _: Http) -> Response:
        return Response(f"{self._log.key}\n", media_type="text/plain")

    async def checkpoint(self, _: Http) -> Response:
        checkpoint = await run_in_threadpool(self._log.checkpoint)
        return Response(checkpoint, media_type="text/plain", headers={"Cache-Control": "no-store"})

    async def inclusion(self, http: Http) -> Response:
        index = _whole_number(http.path_params["index"])
        return _json(await run_in_threadpool(self._log.entry, index))

    async def consistency(self, http: Http) -> Response:
        old = _whole_number(http.query_params.get("old", ""))
        new = _whole_number(http.query_params.get("new", ""))
        return _json(await run_in_threadpool(self._log.consistency, old, new))

    async def _from_member(self, http: Http, limit: int, work: Callable[[Request, bytes], object]) -> Response:
        """A stranger is turned away before the body is read."""
        request = _statement(http)
        try:
            await run_in_threadpool(self._members.admit, request, self._per_minute)
            return _json(await run_in_threadpool(work, request, await _body(http, request, limit)))
        except LedgerRefusedError as refusal:
            if refusal.code in _REPORTED:
                await run_in_threadpool(self._members.report, request.device, refusal)
            raise


def _whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,100}", text):
        raise LedgerRefusedError("malformed", "sizes and indexes must be whole numbers")
    return int(text)


class _Throttle:
    def __init__(self) -> None:
        self._second = 0
        self._counts: Counter[str] = Counter()

    def around(self, endpoint: Endpoint) -> Endpoint:
        async def throttled(http: Http) -> Response:
            self._count(http)
            return await endpoint(http)

        return throttled

    def _count(self, http: Http) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._counts = second, Counter()
        self._counts[address := http.client.host if http.client else ""] += 1
        if self._counts[address] > REQUESTS_A_SECOND:
            raise LedgerRefusedError("rate", f"more than {REQUESTS_A_SECOND} requests a second from one address")


def _statement(http: Http) -> Request:
    scheme, _, encoded = http.headers.get("authorization", "").partition(" ")
    try:
        request = msgspec.json.decode(base64.b64decode(encoded, validate=True), type=Request)
    except ValueError as error:
        raise LedgerRefusedError("unknown", "the Authorization header is missing or malformed") from error
    if scheme != "Wardkeep" or not http.url.path.endswith(request.path):
        raise LedgerRefusedError("unknown", "the request was signed for something else")
    return request


async def _body(http: Http, request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > limit:
            raise LedgerRefusedError("size", f"the body is larger than {limit} bytes")
    if digest(bytes(body)) != request.body:
        raise LedgerRefusedError("unknown", "the body is not the one that was signed")
    return bytes(body)


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


async def _explain(_: Http, error: Exception) -> Response:
    if isinstance(error, UnavailableError):
        log.error("%s", error)
        return Response("the database is unavailable\n", 503, media_type="text/plain")
    code: Code = error.code if isinstance(error, LedgerRefusedError) else "malformed"
    return _json(Refusal(code, str(error)[:500]), _STATUS[code])
