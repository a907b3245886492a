"""The routes under /v1. What a device posts is signed, and what can be fetched is public."""

import base64
import re
from collections.abc import Callable
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as Http
from starlette.responses import Response

from wardkeep.ledger.messages import MAX_REQUEST_BYTES, Batch, Enrolling, LedgerRefusedError
from wardkeep.ledger.server.members import Terms
from wardkeep.ledger.server.opening import Ledger
from wardkeep.ledger.server.requests import Endpoint, json_response, read_body
from wardkeep.ledger.server.transparency_log import TransparencyLog
from wardkeep.ledger.state import State
from wardkeep.ledger.statements import Request
from wardkeep.record.events import digest

_SMALL_BODY_BYTES = 8192
_INCIDENTS = ("replay", "fork", "broken")


class Api:
    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        self._log = TransparencyLog(ledger.database, ledger.signer, terms.lease_seconds)
        self._members = ledger.members
        self._policies = ledger.policies
        self._terms = terms

    def endpoints(self) -> list[tuple[str, str, Endpoint]]:
        return [
            ("POST", "/v1/enrol", self._enrol),
            ("POST", "/v1/events", self._events),
            ("POST", "/v1/lease", self._lease),
            ("POST", "/v1/policy", self._policy),
            ("POST", "/v1/trial", self._trial),
            ("GET", "/v1/key", self._key),
            ("GET", "/v1/checkpoint", self._checkpoint),
            ("GET", "/v1/inclusion/{index}", self._inclusion),
            ("GET", "/v1/consistency", self._consistency),
        ]

    async def _enrol(self, http: Http) -> Response:
        request = _statement(http)
        body = await _signed_body(http, request, _SMALL_BODY_BYTES)
        await run_in_threadpool(self._members.enrol, request, _parsed(body, Enrolling))
        return json_response({})

    async def _events(self, http: Http) -> Response:
        def append(request: Request, body: bytes) -> object:
            return self._log.append(request.device, _parsed(body, Batch))

        return await self._from_member(http, MAX_REQUEST_BYTES, append)

    async def _lease(self, http: Http) -> Response:
        def grant(request: Request, body: bytes) -> object:
            state = _parsed(body, State | None) if body else None
            self._members.note_report(request.device, self._terms)
            return self._log.lease(request, state)

        return await self._from_member(http, _SMALL_BODY_BYTES, grant)

    async def _policy(self, http: Http) -> Response:
        return await self._from_member(http, _SMALL_BODY_BYTES, lambda *_: self._policies.statement("policies"))

    async def _trial(self, http: Http) -> Response:
        return await self._from_member(http, _SMALL_BODY_BYTES, lambda *_: self._policies.statement("trials"))

    async def _key(self, _: Http) -> Response:
        return Response(f"{self._log.key}\n", media_type="text/plain")

    async def _checkpoint(self, _: Http) -> Response:
        checkpoint = await run_in_threadpool(self._log.checkpoint)
        return Response(checkpoint, media_type="text/plain", headers={"Cache-Control": "no-store"})

    async def _inclusion(self, http: Http) -> Response:
        index = _whole_number(http.path_params["index"])
        return json_response(await run_in_threadpool(self._log.entry, index))

    async def _consistency(self, http: Http) -> Response:
        old = _whole_number(http.query_params.get("old", ""))
        new = _whole_number(http.query_params.get("new", ""))
        return json_response(await run_in_threadpool(self._log.consistency, old, new))

    async def _from_member(self, http: Http, limit: int, work: Callable[[Request, bytes], object]) -> Response:
        """A stranger is turned away before the body is read."""
        request = _statement(http)
        try:
            await run_in_threadpool(self._members.admit, request, self._terms)
            body = await _signed_body(http, request, limit)
            return json_response(await run_in_threadpool(work, request, body))
        except LedgerRefusedError as refusal:
            if refusal.code in _INCIDENTS:
                await run_in_threadpool(self._members.note_incident, request.device, refusal)
            raise


def _statement(http: Http) -> Request:
    scheme, _, encoded = http.headers.get("authorization", "").partition(" ")
    try:
        request = msgspec.json.decode(base64.b64decode(encoded, validate=True), type=Request)
    except ValueError as error:
        raise LedgerRefusedError("unknown", "the Authorization header is missing or malformed") from error
    if scheme != "Wardkeep" or not http.url.path.endswith(request.path):
        raise LedgerRefusedError("unknown", "the request was signed for something else")
    return request


async def _signed_body(http: Http, request: Request, limit: int) -> bytes:
    body = await read_body(http, limit)
    if digest(body) != request.body:
        raise LedgerRefusedError("unknown", "the body is not the one that was signed")
    return body


def _parsed(body: bytes, shape: Any) -> Any:
    try:
        # msgspec does not check the UTF-8 of a field that it passes over.
        return msgspec.json.decode(body.decode(), type=shape)
    except (ValueError, RecursionError) as error:
        raise LedgerRefusedError("malformed", str(error)) from error


def _whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,100}", text):
        raise LedgerRefusedError("malformed", "sizes and indexes must be whole numbers")
    return int(text)
