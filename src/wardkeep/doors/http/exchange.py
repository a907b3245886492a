"""One request and its response. Each is framed anew, so that no two parties can disagree on where it ends."""

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine
from typing import Any

import h11
import httpx

from wardkeep.message_limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB

SILENT_SECONDS = 60.0
"""How long a request's head may take, and how long its body may stall. A response may take any time."""
_CHUNK_BYTES = 64 * 1024
_HOP_BY_HOP = (
    "connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection", "te", "trailer",
    "transfer-encoding", "upgrade",
)  # fmt: skip
_UTF8_JSON = re.compile(r'application/json\s*(;\s*charset="?utf-?8"?\s*)?;?', re.IGNORECASE)


class RejectedError(Exception):
    """The request is answered here, with this status and text."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class Exchange:
    method = ""
    target = b""
    body = b""

    def __init__(self, connection: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connection = connection
        self._reader = reader
        self._writer = writer
        self._watch: asyncio.Task[None] | None = None
        self.headers = httpx.Headers()

    async def read_head(self) -> bool:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                request = await self._next()
        except TimeoutError:
            return False
        if not isinstance(request, h11.Request):
            return False
        self.method, self.target = request.method.decode(), request.target
        self.headers = httpx.Headers(request.headers.raw_items())
        return True

    async def read_body(self) -> None:
        if self._connection.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, headers=[]))
        body = bytearray()
        while isinstance(event := await self._next_in_body(), h11.Data):
            body += event.data
            if len(body) > MAX_MESSAGE_BYTES:
                raise RejectedError(413, f"Wardkeep takes no body over {MAX_MESSAGE_MIB} MiB.")
        self.body = bytes(body)

    async def unless_hung_up(self, work: Coroutine[Any, Any, None]) -> None:
        """Do the work, which is cancelled if the client goes."""
        task = asyncio.create_task(work)
        self._watch = asyncio.create_task(self._watch_for_hang_up(task))
        try:
            await task
        finally:
            await self._stop_watching()

    def require_json(self) -> None:
        """In another encoding, the same bytes could be another call to the server than the one that was judged."""
        media_type = self.headers.get("content-type", "application/json")
        if not _UTF8_JSON.fullmatch(media_type) or self.headers.get("content-encoding", "identity") != "identity":
            raise RejectedError(415, "Wardkeep reads only plain UTF-8 JSON; send Content-Type: application/json.")

    def onward_headers(self, *, readable: bool = False) -> list[tuple[bytes, bytes]]:
        """With `readable`, they ask for a response that is not compressed."""
        own = ("host", "content-length", "expect")
        if not readable:
            return _without(self.headers, *own)
        return [*_without(self.headers, *own, "accept-encoding"), (b"Accept-Encoding", b"identity")]

    async def pass_on(self, response: httpx.Response) -> None:
        """The upstream's response, byte for byte and as it comes."""
        await self._respond(response, _without(response.headers), response.aiter_raw())

    async def respond(self, response: httpx.Response, body: bytes | AsyncIterable[bytes]) -> None:
        """This response's status and headers, with a body of ours."""
        headers = _without(response.headers, "content-length", "content-encoding")
        if isinstance(body, bytes) and response.status_code not in (204, 304):
            headers.append((b"Content-Length", b"%d" % len(body)))
        await self._respond(response, headers, body)

    async def interject(self, content: bytes) -> None:
        """Add to a body that another task is streaming, between two of its pieces."""
        if self._connection.our_state is h11.SEND_BODY:
            await self._send(h11.Data(content))

    async def answer(self, status: int, body: bytes = b"") -> None:
        await self.respond(httpx.Response(status, headers={"Content-Type": "application/json"} if body else {}), body)

    async def reject(self, error: RejectedError) -> None:
        """Once a response has begun, all that can be done is to leave it unfinished."""
        if self._connection.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            await self.answer(error.status, json.dumps({"error": {"message": str(error)}}).encode())

    async def tunnel(self, response: httpx.Response) -> None:
        """After the upstream's 101, carry bytes both ways until either side is done."""
        await self._stop_watching()
        await self._send(
            h11.InformationalResponse(status_code=101, headers=response.headers.raw, reason=response.reason_phrase)
        )
        stream = response.extensions["network_stream"]
        await stream.write(self._connection.trailing_data[0])
        ways = [
            asyncio.create_task(_pour(self._reader.read, stream.write)),
            asyncio.create_task(_pour(stream.read, self._write)),
        ]
        try:
            await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for way in ways:
                way.cancel()

    async def _respond(
        self, response: httpx.Response, headers: list[tuple[bytes, bytes]], body: bytes | AsyncIterable[bytes]
    ) -> None:
        await self._send(h11.Response(status_code=response.status_code, headers=headers, reason=response.reason_phrase))
        if isinstance(body, bytes):
            await self._send(h11.Data(b"" if self.method == "HEAD" else body))
        else:
            async for chunk in body:
                await self._send(h11.Data(chunk))
        await self._send(h11.EndOfMessage())

    async def _next_in_body(self) -> object:
        try:
            async with asyncio.timeout(SILENT_SECONDS):
                return await self._next()
        except TimeoutError:
            raise RejectedError(408, f"The request's body stalled for {SILENT_SECONDS:g} s; send it again.") from None

    async def _next(self) -> object:
        while (event := self._connection.next_event()) is h11.NEED_DATA:
            self._connection.receive_data(await self._reader.read(_CHUNK_BYTES))
        return event

    async def _send(self, event: h11.Event) -> None:
        if not isinstance(event, h11.Data) or event.data:
            await self._write(self._connection.send(event) or b"")

    async def _write(self, content: bytes) -> None:
        self._writer.write(content)
        await self._writer.drain()

    async def _watch_for_hang_up(self, work: asyncio.Task[None]) -> None:
        # What comes early is the next request, and is kept for it.
        with contextlib.suppress(OSError):
            while early := await self._reader.read(_CHUNK_BYTES):
                self._connection.receive_data(early)
                if len(self._connection.trailing_data[0]) > _CHUNK_BYTES:
                    return
        work.cancel()

    async def _stop_watching(self) -> None:
        if self._watch and self._watch.cancel():
            await asyncio.wait([self._watch])


def _without(headers: httpx.Headers, *names: str) -> list[tuple[bytes, bytes]]:
    """Headers that `Connection` names do stay: a caller must not be able to shed what a proxy before us added."""
    return [(name, value) for name, value in headers.raw if name.decode().lower() not in (*_HOP_BY_HOP, *names)]


async def _pour(read: Callable[[int], Awaitable[bytes]], write: Callable[[bytes], Awaitable[None]]) -> None:
    with contextlib.suppress(Exception):  # However a connection breaks, the tunnel just ends.
        while chunk := await read(_CHUNK_BYTES):
            await write(chunk)
