"""The ledger over HTTP. Administration is not here: it needs the database and the key."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from typing import cast

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request as Http
from starlette.responses import Response
from starlette.routing import Route

from wardkeep.errors import InputError, UnavailableError
from wardkeep.ledger.messages import Code, LedgerRefusedError, Refusal
from wardkeep.ledger.server.api import Api
from wardkeep.ledger.server.listener import Listener
from wardkeep.ledger.server.members import Terms
from wardkeep.ledger.server.opening import Ledger
from wardkeep.ledger.server.page import Page
from wardkeep.ledger.server.requests import Endpoint, json_response

REQUESTS_A_SECOND = 500
"""From one address, to one replica."""
_STATUS: dict[Code, int] = {
    "malformed": 400, "unknown": 401, "clock": 401, "revoked": 403, "token": 403,
    "replay": 409, "fork": 409, "gap": 409, "size": 413, "broken": 422, "rate": 429,
}  # fmt: skip

log = logging.getLogger(__name__)


def serve(
    ledger: Ledger, address: tuple[str, int], tls: str | None, terms: Terms, on_ready: Callable[[str], object]
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    app = create_app(ledger, terms)
    config = uvicorn.Config(app, ssl_certfile=tls, loop="asyncio", ws="none", log_level="warning", server_header=False)
    try:
        config.load()
    except OSError as error:
        raise InputError(f"{tls}: {error.strerror}; give one PEM file with the certificate and its key") from error
    listener = Listener(*address)
    config.loaded_app = listener.around(config.loaded_app)
    scheme = "https" if tls else "http"
    on_ready(f"{scheme}://{listener.address}")
    uvicorn.Server(config).run([listener])


def create_app(ledger: Ledger, terms: Terms) -> Starlette:
    endpoints = [*Api(ledger, terms).endpoints(), *Page(ledger).endpoints()]
    throttle = _Throttle()
    routes = [Route(path, throttle.around(endpoint), methods=[method]) for method, path, endpoint in endpoints]
    handlers = {LedgerRefusedError: _explain_refusal, UnavailableError: _explain_outage}
    return Starlette(routes=routes, exception_handlers=handlers)


class _Throttle:
    def __init__(self) -> None:
        self._second = 0
        self._counts: Counter[str] = Counter()

    def around(self, endpoint: Endpoint) -> Endpoint:
        async def throttled(http: Http) -> Response:
            self._count(http.client.host if http.client else "")
            return await endpoint(http)

        return throttled

    def _count(self, address: str) -> None:
        second = int(time.monotonic())
        if second != self._second:
            self._second = second
            self._counts.clear()
        self._counts[address] += 1
        if self._counts[address] > REQUESTS_A_SECOND:
            raise LedgerRefusedError("rate", f"more than {REQUESTS_A_SECOND} requests a second from one address")


async def _explain_refusal(_: Http, error: Exception) -> Response:
    code = cast("LedgerRefusedError", error).code
    return json_response(Refusal(code, str(error)[:500]), _STATUS[code])


async def _explain_outage(_: Http, error: Exception) -> Response:
    log.error("%s", error)
    return Response("the ledger is unavailable; its log says why\n", 503, media_type="text/plain")
