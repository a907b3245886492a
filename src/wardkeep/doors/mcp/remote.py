"""Speaks to a remote server for a stdio client.

What a stdio client cannot know about is done here: sessions, their renewal, and headers. Every request gets a reply.
"""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, Literal

import httpx

from wardkeep.doors.http.upstream import Upstream
from wardkeep.doors.mcp import messages
from wardkeep.doors.mcp.headers import MISMATCH, Mirror
from wardkeep.doors.mcp.messages import Message, UnreadableError, encode, key_of, part
from wardkeep.doors.mcp.transports import LegacySse, SessionGoneError, StatusError, Streamable
from wardkeep.ids import new_id

Transport = Literal["http", "sse"]

_INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
_NOT_STREAMABLE = (400, 404, 405)
_TURN_SECONDS = 30.0
_MAX_PAGES = 100


class RemoteClient:
    def __init__(self, upstream: Upstream, transport: Transport | None, write: Callable[[bytes], None]) -> None:
        self._upstream = upstream
        self._write = write
        self._may_fall_back = transport is None
        self._kind: type[Streamable | LegacySse] = LegacySse if transport == "sse" else Streamable
        self._transport: Streamable | LegacySse
        self._mirror = Mirror()
        self._handshake: Message | None = None
        self._renewing = asyncio.Lock()
        self._own_prefix = f"wardkeep-{new_id()}-"
        self._replies: dict[str, asyncio.Future[Message]] = {}
        self._carrying: dict[asyncio.Task[None], Message] = {}

    async def serve(self, lines: asyncio.Queue[bytes]) -> None:
        self._transport = self._kind(self._upstream, self._deliver)
        turn: asyncio.Future[Any] | None = None
        while line := await lines.get():
            parsed = messages.read_client(line)
            message = parsed if isinstance(parsed, dict) else {"method": "(batch)", "id": None}
            if message.get("method") == "notifications/cancelled" and self._hang_up(message):
                continue
            requests = messages.requests_in(parsed)
            answered = asyncio.gather(*map(self._expect, requests))
            # The server may be waiting for the client's reply, so that never waits in line.
            after = turn if "method" in message else None
            task = asyncio.create_task(self._carry(line, message, requests, answered, after))
            self._carrying[task] = message
            task.add_done_callback(self._carrying.pop)
            # A pipe keeps order and separate posts do not, which matters for the handshake.
            if message.get("method") in ("initialize", _INITIALIZED["method"]):
                turn = answered if requests else task
        await asyncio.gather(*self._carrying, return_exceptions=True)

    async def close(self) -> None:
        await self._transport.close()

    def _hang_up(self, notice: Message) -> bool:
        """Drop a cancelled request's stream. Returns whether that says it all, as it does from 2026-07-28."""
        key = key_of(part(notice, "params", "requestId"))
        for task, request in self._carrying.items():
            if "method" in request and key_of(request.get("id")) == key:
                task.cancel()
                self._replies.pop(key, None)
        return self._handshake is None

    async def _carry(
        self,
        line: bytes,
        message: Message,
        requests: list[Message],
        answered: asyncio.Future[Any],
        turn: asyncio.Future[Any] | None,
    ) -> None:
        if turn and not turn.done():
            await asyncio.wait([turn], timeout=_TURN_SECONDS)
        try:
            await self._send(line, message, answered)
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the client must not be left waiting)
            problem = self._problem(error)
            for request in requests:
                if key_of(request["id"]) in self._replies:
                    self._deliver(encode({"jsonrpc": "2.0", "id": request["id"], "error": problem}))
            if not requests:
                self._write(f"wardkeep: {problem.get('message')}".encode(errors="replace"))

    async def _send(self, line: bytes, message: Message, answered: asyncio.Future[Any]) -> None:
        """A message is sent a second time only after the server has said that it did not take it."""
        if message.get("method") == "initialize":
            self._handshake = message
            await self._start_afresh()
        async with self._renewing:
            transport, headers = self._transport, self._mirror.headers(message)
        try:
            await transport.send(line, headers, answered)
        except SessionGoneError:
            await self._renew(transport)
            await self._transport.send(line, headers, answered)
        except StatusError as error:
            if message is self._handshake and self._may_fall_back and error.response.status_code in _NOT_STREAMABLE:
                await self._fall_back(line, answered, error)
            elif headers and message["method"] == "tools/call" and self._problem(error).get("code") == MISMATCH:
                await self._list_tools(message)
                await self._transport.send(line, self._mirror.headers(message), answered)
            else:
                raise
        if message.get("method") == _INITIALIZED["method"]:
            self._transport.listen()

    async def _start_afresh(self) -> None:
        stale, self._transport = self._transport, self._kind(self._upstream, self._deliver)
        await stale.close()

    async def _fall_back(self, line: bytes, answered: asyncio.Future[Any], first: StatusError) -> None:
        self._transport = LegacySse(self._upstream, self._deliver)
        try:
            await self._transport.send(line, {}, answered)
        except (StatusError, httpx.HTTPError) as error:
            await self._start_afresh()
            raise (error if _wants_sign_in(error) else first) from None
        self._kind = LegacySse
        self._may_fall_back = False

    async def _renew(self, stale: Streamable | LegacySse) -> None:
        async with self._renewing:
            if self._transport is not stale:
                return
            try:
                await self._start_afresh()
                if self._handshake:
                    await self._ask(self._handshake)
                    await self._transport.send(encode(_INITIALIZED), {}, asyncio.gather())
                    self._transport.listen()
            except BaseException:
                await self._transport.close()
                self._transport = stale  # So that the next message tries again.
                raise

    async def _list_tools(self, call: Message) -> None:
        """A client may call from a cached list, which leaves us not knowing the headers that a tool needs."""
        meta = {key: value for key, value in call["params"]["_meta"].items() if key != "progressToken"}
        params = {"_meta": meta}
        for _ in range(_MAX_PAGES):
            reply = await self._ask({"jsonrpc": "2.0", "method": "tools/list", "params": params})
            if (cursor := part(reply, "result", "nextCursor")) is None:
                return
            params = {"_meta": meta, "cursor": cursor}

    async def _ask(self, request: Message) -> Message:
        """A request of our own, whose reply the client does not see."""
        request = {**request, "id": self._own_prefix + new_id()}
        reply = self._expect(request)
        await self._transport.send(encode(request), self._mirror.headers(request), reply)
        return reply.result()

    def _expect(self, request: Message) -> asyncio.Future[Message]:
        return self._replies.setdefault(key_of(request["id"]), asyncio.Future())

    def _deliver(self, content: bytes) -> None:
        try:
            parsed = messages.read_server(content)
        except UnreadableError as error:
            # The relay answers for a reply that it cannot read, if it can tell whose it is.
            parsed = [{"id": messages.guess_id(content, content)}] if error.is_json else []
        for message in messages.members_of(parsed):
            if "method" not in message and (reply := self._replies.pop(key_of(message.get("id")), None)):
                reply.set_result(message)
                self._mirror.learn(part(message, "result", "tools"))
                if self._handshake and isinstance(version := part(message, "result", "protocolVersion"), str):
                    self._transport.agree(version)
        if content.strip() and not str(part(parsed, "id")).startswith(self._own_prefix):
            self._write(content)

    def _problem(self, error: Exception) -> Message:
        if not isinstance(error, StatusError):
            return {"code": messages.INTERNAL_ERROR, "message": self._upstream.trouble(error)}
        response = error.response
        text = f"{self._upstream.host} answered {response.status_code} {response.reason_phrase}."
        data: Message = {"status": response.status_code}
        if _wants_sign_in(error):
            data["wwwAuthenticate"] = response.headers.get("www-authenticate", "")
            text += (
                " It wants credentials: give `wardkeep proxy` a valid --header 'Authorization: Bearer …', or, if"
                " it signs in through a browser, put its own URL back in the client's configuration."
            )
        else:
            # Clients tell the server's revision from its own errors.
            with contextlib.suppress(UnreadableError):
                if isinstance(own := part(messages.read_server(error.body), "error"), dict):
                    return own
        return {"code": messages.INTERNAL_ERROR, "message": text, "data": data}


def _wants_sign_in(error: Exception) -> bool:
    return isinstance(error, StatusError) and (
        error.response.status_code == httpx.codes.UNAUTHORIZED or "www-authenticate" in error.response.headers
    )
