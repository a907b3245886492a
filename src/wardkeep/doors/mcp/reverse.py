"""`wardkeep proxy --listen`: the relay between HTTP clients and a remote server, each speaking as it would directly."""

import contextlib
import json
from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple

import httpx

from wardkeep.doors.http import listener
from wardkeep.doors.http.exchange import Exchange, RejectedError
from wardkeep.doors.http.upstream import Upstream, whole
from wardkeep.doors.mcp import messages
from wardkeep.doors.mcp.async_relay import AsyncRelay
from wardkeep.doors.mcp.headers import Mirror
from wardkeep.doors.mcp.messages import Message, UnreadableError, one_line, part
from wardkeep.doors.mcp.relays import Relays
from wardkeep.home import Home
from wardkeep.ipc.gate_client import ENDED
from wardkeep.ipc.messages import Status
from wardkeep.sse import StreamEvent, is_stream, read_events


def run(upstream: Upstream, address: str, home: Home, name: str, client: str, deadline: float) -> None:
    listener.serve(address, upstream, _Proxy(upstream, Relays(home, name, client, deadline)).handle)


class _Route(NamedTuple):
    url: httpx.URL
    relay: AsyncRelay
    stream: Exchange | None = None
    """In legacy SSE, the open request on which every reply goes, ours too."""


class _Proxy:
    def __init__(self, upstream: Upstream, relays: Relays) -> None:
        self._upstream = upstream
        self._relays = relays
        self._mirror = Mirror()
        self._endpoints: dict[bytes, _Route] = {}

    async def handle(self, exchange: Exchange) -> None:
        """Only MCP's own addresses are served: `--header` must not open the rest of the server's site."""
        line = one_line(exchange.body)
        parsed = _parsed(line)
        if route := self._endpoints.get(exchange.target):
            await self._relay(exchange, route, line, parsed)
        elif exchange.target.partition(b"?")[0].rstrip(b"/") != self._upstream.path.rstrip(b"/"):
            await self._describe(exchange)
        elif session := exchange.headers.get("mcp-session-id"):
            await self._relay(exchange, _Route(self._upstream.url, self._relays.named(session)), line, parsed)
        else:
            with self._relays.nameless(parsed) as relay:
                await self._relay(exchange, _Route(self._upstream.url, relay), line, parsed)

    async def _describe(self, exchange: Exchange) -> None:
        """The documents that tell a client where to sign in."""
        url = self._upstream.at(exchange.target)
        if not (url and url.path.startswith("/.well-known/") and ".." not in url.path and exchange.method == "GET"):
            raise RejectedError(404, f"Wardkeep serves this MCP server at {self._upstream.path.decode()}.")
        async with contextlib.aclosing(await self._upstream.send("GET", url, exchange.onward_headers())) as response:
            await exchange.pass_on(response)

    async def _relay(self, exchange: Exchange, route: _Route, line: bytes, parsed: Message | list[Message]) -> None:
        if route.relay.session_state.has_ended and exchange.method != "DELETE":
            raise RejectedError(403, ENDED)
        if not line.strip():
            return await self._forward(exchange, route, b"", [], [])
        exchange.require_json()
        lines = await route.relay.from_client(line)
        refusals = [refusal.rstrip() for refusal in lines.to_client]
        if route.stream:
            for refusal in refusals:
                await route.stream.interject(_event(refusal))
            refusals = []
        if lines.to_server:
            onward = _joined(lines.to_server)
            return await self._forward(exchange, route, onward, parsed if onward == line else _parsed(onward), refusals)
        if refusals:
            return await exchange.answer(200 if parsed else 400, _joined(refusals))
        # The request was cancelled, or is the cancellation, or has its reply on the stream.
        return await exchange.answer(202)

    async def _forward(
        self, exchange: Exchange, route: _Route, line: bytes, parsed: Message | list[Message], refusals: list[bytes]
    ) -> None:
        headers = self._headers(exchange, line, parsed)
        # A session outlives its requests: the reply to one that broke off may yet come on another stream.
        may_resume = bool(route.stream or "mcp-session-id" in exchange.headers)
        ending: Status = "cancelled"
        try:
            response = await self._upstream.follow(exchange.method, route.url, headers, line)
            async with contextlib.aclosing(response):
                if not response.is_success:
                    may_resume = False
                    ending = "error"
                session = response.headers.get("mcp-session-id")
                if session and part(parsed, "method") == "initialize":
                    self._relays.named(session, str(part(parsed, "params", "clientInfo", "name") or "")[:64])
                await self._return(exchange, route.relay, response, refusals)
            if response.is_success:
                ending = "lost"
        except httpx.HTTPError as error:
            ending = "error"
            if isinstance(error, httpx.ConnectError):
                may_resume = False
            raise
        finally:
            if not may_resume:
                route.relay.abandon(messages.requests_in(parsed), ending)

    def _headers(self, exchange: Exchange, line: bytes, parsed: Message | list[Message]) -> list[tuple[bytes, bytes]]:
        headers = exchange.onward_headers(readable=True)
        if not isinstance(parsed, dict) or line == one_line(exchange.body):
            return headers
        # Headers that repeat arguments would still hold what was redacted.
        kept = [(name, value) for name, value in headers if not _repeats_argument(name)]
        return kept + [(name, value) for name, value in self._mirror.headers(parsed).items() if _repeats_argument(name)]

    async def _return(self, exchange: Exchange, relay: AsyncRelay, response: httpx.Response, ours: list[bytes]) -> None:
        if is_stream(response):
            async with contextlib.aclosing(self._events(exchange, relay, response, ours)) as events:
                return await exchange.respond(response, events)
        body = await whole(response.aiter_bytes())
        # An error page, or the "Accepted" of legacy SSE, is no message.
        if response.status_code == httpx.codes.OK or b'"jsonrpc"' in body:
            shown = await self._shown(relay, body)
            if not shown and response.status_code == httpx.codes.OK and exchange.body and body.strip():
                raise httpx.DecodingError("what it sent is not an MCP message")
            body = _joined([*shown, *ours]) or body
        elif ours and response.is_success:
            return await exchange.answer(200, _joined(ours))
        return await exchange.respond(response, body)

    async def _events(
        self, exchange: Exchange, relay: AsyncRelay, response: httpx.Response, ours: list[bytes]
    ) -> AsyncGenerator[bytes]:
        endpoint = None
        try:
            for refusal in ours:
                yield _event(refusal)
            async for event in read_events(response.aiter_bytes()):
                if not event.data:
                    yield event.encode()
                elif event.field(b"event") == b"endpoint" and not endpoint:
                    if not (url := self._upstream.own(event.data.decode(errors="replace"), response.url)):
                        raise httpx.ProtocolError("it named an endpoint on another server")
                    # As a bare path, so that the client posts to us.
                    endpoint, relay = url.raw_path, self._relays.new()
                    self._endpoints[endpoint] = _Route(url, relay, exchange)
                    yield event._replace(data=endpoint).encode()
                else:
                    yield event._replace(data=_joined(await self._shown(relay, event.data)) or None).encode()
        finally:
            self._endpoints.pop(endpoint or b"", None)

    async def _shown(self, relay: AsyncRelay, content: bytes) -> list[bytes]:
        """What the client may see of a message from the server."""
        if b'"x-mcp-header"' in content:
            with contextlib.suppress(UnreadableError):
                self._mirror.learn(part(messages.read_server(content), "result", "tools"))
        shown = await relay.from_server(content) if content.strip() else []
        return [line if line is content else line.rstrip() for line in shown]


def _parsed(line: bytes) -> Message | list[Message]:
    """The relay answers for what cannot be read."""
    try:
        return messages.read_client(line)
    except UnreadableError:
        return []


def _joined(lines: Sequence[bytes]) -> bytes:
    """One body. There is more than one line only where part of a batch was refused."""
    if len(lines) < 2:
        return b"".join(lines)
    return messages.encode([message for line in lines for message in messages.members_of(json.loads(line))])


def _event(message: bytes) -> bytes:
    return StreamEvent(message, (b"event: message",)).encode()


def _repeats_argument(header: bytes) -> bool:
    return header.lower().startswith((b"mcp-param-", b"mcp-name"))
