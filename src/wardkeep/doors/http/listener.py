"""An HTTP/1.1 server for this machine alone: it binds loopback, and turns away web pages from elsewhere."""

import asyncio
import contextlib
import errno
import logging
import os
import re
import sys
from collections.abc import Callable, Coroutine
from typing import Any

import h11
import httpx

from wardkeep.doors.http.connections import Connections
from wardkeep.doors.http.exchange import Exchange, RejectedError
from wardkeep.doors.http.upstream import Upstream
from wardkeep.errors import InputError, UnavailableError
from wardkeep.hosts import is_localhost, is_loopback

Handler = Callable[[Exchange], Coroutine[Any, Any, None]]

_ADDRESS = re.compile(r"(?:\[?(.+?)\]?:)?([0-9]{1,5})")
_HOST = re.compile(r"(?:\[([\da-f:]+)\]|([\w.]+))(?::\d+)?")
_TOO_BUSY = "Wardkeep is serving as many requests as it can; try again when some have ended."

log = logging.getLogger("wardkeep")


def serve(address: str, upstream: Upstream, handle: Handler) -> None:
    """Prints the URL that clients should use, then serves until interrupted."""
    if not (match := _ADDRESS.fullmatch(address)) or int(match[2]) >= 2**16:
        raise InputError(f'--listen takes PORT or HOST:PORT, not "{address}"; write it like 127.0.0.1:8931')
    host = match[1] or "localhost"
    port = int(match[2])
    if is_localhost(host):
        host = "127.0.0.1"  # What a resolver makes of the name is not to be relied on.
    if not is_loopback(host):
        raise InputError(f"--listen takes only a loopback address, not {host}; use 127.0.0.1 or [::1]")
    if port == upstream.url.port and upstream.url.host in (host, "localhost"):
        raise InputError(f"--listen names the port that it would forward to; choose another than {port}")
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_listen(host, port, upstream, handle))


async def _listen(host: str, port: int, upstream: Upstream, handle: Handler) -> None:
    connections = Connections()

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = h11.Connection(h11.SERVER)
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            if not connections.admit(writer):
                await Exchange(connection, reader, writer).reject(RejectedError(503, _TOO_BUSY))
                return
            try:
                while True:
                    exchange = Exchange(connection, reader, writer)
                    await _answer(exchange, upstream, handle, connections.awaiting_request(writer))
                    if not connection.our_state is connection.their_state is h11.DONE:
                        return
                    connection.start_next_cycle()
            finally:
                connections.release(writer)

    try:
        server = await asyncio.start_server(converse, host, port)
    except OSError as error:
        cause = os.strerror(error.errno or errno.EINVAL)
        raise UnavailableError(f"cannot listen on {host}:{port}: {cause}; choose another with --listen") from error
    print(
        httpx.URL(scheme="http", host=host, port=server.sockets[0].getsockname()[1], raw_path=upstream.path), flush=True
    )
    print(f"wardkeep: guarding {upstream.host}; Ctrl-C ends it", file=sys.stderr)
    await asyncio.Future()


async def _answer(
    exchange: Exchange, upstream: Upstream, handle: Handler, waiting: contextlib.AbstractContextManager[None]
) -> None:
    try:
        with waiting:
            if not await exchange.read_head():
                return
            _check_caller(exchange)
            await exchange.read_body()
        await exchange.unless_hung_up(handle(exchange))
    except RejectedError as error:
        await exchange.reject(error)
    except h11.RemoteProtocolError as error:
        await exchange.reject(RejectedError(error.error_status_hint, f"This is not valid HTTP: {error}."))
    except httpx.HTTPError as error:
        await exchange.reject(RejectedError(502, upstream.trouble(error)))
    except OSError:
        raise
    except Exception:
        log.exception("wardkeep: a request failed")
        await exchange.reject(RejectedError(500, "Wardkeep failed; its terminal has the details."))


def _check_caller(exchange: Exchange) -> None:
    """A page on another site can reach loopback, even under that site's own name once its DNS points here."""
    if not _is_local(exchange.headers.get("host", "")):
        raise RejectedError(403, "Wardkeep answers only to a loopback name; use 127.0.0.1 or localhost.")
    if (origin := exchange.headers.get("origin")) is not None and not _is_local(re.sub("^https?://", "", origin)):
        raise RejectedError(403, "Wardkeep takes no requests from web pages that are not on this machine.")
    if not exchange.target.startswith(b"/"):
        raise RejectedError(400, "Wardkeep forwards only to its own server; ask for a path that starts with /.")


def _is_local(authority: str) -> bool:
    match = _HOST.fullmatch(authority.lower())
    return match is not None and is_loopback(match[1] or match[2])
