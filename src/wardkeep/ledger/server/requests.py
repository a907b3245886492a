"""What the devices' routes and the page share: reading a request within a limit, and answering with JSON."""

from collections.abc import Awaitable, Callable

import msgspec
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Http
from starlette.responses import Response

from wardkeep.ledger.messages import LedgerRefusedError

Endpoint = Callable[[Http], Awaitable[Response]]


async def read_body(http: Http, limit: int) -> bytes:
    body = bytearray()
    try:
        async for chunk in http.stream():
            body += chunk
            if len(body) > limit:
                raise LedgerRefusedError("size", f"the body is larger than {limit} bytes")
    except ClientDisconnect as error:
        raise LedgerRefusedError("malformed", "the body was cut short") from error
    return bytes(body)


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
