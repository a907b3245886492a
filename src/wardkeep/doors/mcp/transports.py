"""The client's side of MCP's two HTTP transports. They carry lines, and leave their meaning to the relay."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import httpx

import wardkeep
from wardkeep.doors.http.upstream import Upstream, whole
from wardkeep.sse import MEDIA_TYPE, is_stream, read_events

Deliver = Callable[[bytes], None]

_COMMON = {
    b"Accept": f"application/json, {MEDIA_TYPE}".encode(),
    b"User-Agent": f"wardkeep/{wardkeep.__version__}".encode(),
}
_POSTING = _COMMON | {b"Content-Type": b"application/json"}
_LISTENING = _COMMON | {b"Accept": MEDIA_TYPE.encode()}
_MAX_FAILED_RESUMES = 3
_MAX_PAUSE_SECONDS = 30.0
_ENDPOINT_SECONDS = 30.0


class StatusError(Exception):
    """The server did not take the message."""

    def __init__(self, response: httpx.Response, body: bytes) -> None:
        self.response, self.body = response, body


class SessionGoneError(httpx.RemoteProtocolError):
    """The message was not taken, and may be sent again in a new session."""

    def __init__(self) -> None:
        super().__init__("it no longer knows the session")


@dataclass
class _Place:
    """How far a stream has been read, and how long its server wants us to stay away."""

    event_id: bytes = b""
    pause: float = 1.0


class Streamable:
    def __init__(self, upstream: Upstream, deliver: Deliver) -> None:
        self._upstream = upstream
        self._deliver = deliver
        self._session: dict[bytes, bytes] = {}
        self._listening: asyncio.Task[None] | None = None

    async def send(self, line: bytes, headers: dict[bytes, bytes], answered: asyncio.Future[Any]) -> None:
        """Returns once the requests in `line` are `answered`."""
        place, failures = _Place(), 0
        await self._read(await self._request("POST", _POSTING | headers, line), place)
        while not answered.done():
            if not place.event_id or failures == _MAX_FAILED_RESUMES:
                raise httpx.RemoteProtocolError("it ended the stream before the reply, so the call may have run")
            await asyncio.sleep(place.pause)
            before = place.event_id
            # Whatever goes wrong now, the call was taken and must not be sent again.
            with contextlib.suppress(StatusError, httpx.TransportError):
                await self._read(await self._resume(place), place, answered)
            failures = failures + 1 if place.event_id == before else 0

    def agree(self, version: str) -> None:
        self._session[b"MCP-Protocol-Version"] = version.encode("unicode_escape")

    def listen(self) -> None:
        """Open the stream on which the server speaks unprompted."""
        self._listening = self._listening or asyncio.create_task(self._listen())

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
        if b"Mcp-Session-Id" in self._session:
            with contextlib.suppress(StatusError, httpx.HTTPError):
                await (await self._request("DELETE", _COMMON)).aclose()

    async def _listen(self) -> None:
        place, failures = _Place(), 0
        while True:
            try:
                response = await self._resume(place)
                if not is_stream(response):
                    return await response.aclose()  # It offers none, and answers every GET with a page.
                await self._read(response, place)
                failures = 0
            except SessionGoneError:
                return None
            except (StatusError, httpx.HTTPError) as error:
                if isinstance(error, StatusError) and _is_final(error.response.status_code):
                    return None
                failures = min(failures + 1, 10)
            await asyncio.sleep(min(max(place.pause, 0.1) * 2**failures, _MAX_PAUSE_SECONDS))

    def _resume(self, place: _Place) -> Awaitable[httpx.Response]:
        headers = dict(_LISTENING)
        if place.event_id:
            headers[b"Last-Event-ID"] = place.event_id
        return self._request("GET", headers)

    async def _request(self, method: str, headers: dict[bytes, bytes], body: bytes = b"") -> httpx.Response:
        headers = self._session | headers
        response = await self._upstream.follow(method, self._upstream.url, headers.items(), body)
        if response.status_code == httpx.codes.NOT_FOUND and b"Mcp-Session-Id" in headers:
            await response.aclose()
            raise SessionGoneError
        await _check(response)
        if session := response.headers.get("mcp-session-id"):
            self._session[b"Mcp-Session-Id"] = session.encode()
        return response

    async def _read(self, response: httpx.Response, place: _Place, until: asyncio.Future[Any] | None = None) -> None:
        async with contextlib.aclosing(response):
            if not is_stream(response):
                return await self._hand_on(await whole(response.aiter_bytes()))
            with contextlib.suppress(httpx.TransportError):  # A broken stream is resumed like one that ended.
                async for event in read_events(response.aiter_bytes()):
                    place.event_id = event.field(b"id") or place.event_id
                    if (retry := event.field(b"retry") or b"").isdigit():
                        place.pause = int(retry[:9]) / 1000
                    if event.data and event.field(b"event") in (None, b"message"):
                        await self._hand_on(event.data)
                    if until and until.done():
                        break
        return None

    async def _hand_on(self, content: bytes) -> None:
        self._deliver(content)
        await asyncio.sleep(0)  # A future that gathers replies is done one turn after the last of them.


class LegacySse:
    """One stream carries all that the server says. Its first event names the address to post to."""

    def __init__(self, upstream: Upstream, deliver: Deliver) -> None:
        self._upstream = upstream
        self._deliver = deliver
        self._endpoint: asyncio.Future[httpx.URL] = asyncio.Future()
        self._stream: asyncio.Task[None] | None = None

    async def send(self, line: bytes, headers: dict[bytes, bytes], answered: asyncio.Future[Any]) -> None:
        if self._stream and self._stream.done():
            raise SessionGoneError
        self._stream = self._stream or asyncio.create_task(self._read())
        await self._before_the_stream_ends(self._endpoint, _ENDPOINT_SECONDS)
        response = await self._upstream.follow("POST", self._endpoint.result(), (_POSTING | headers).items(), line)
        await _check(response)
        await response.aread()
        await self._before_the_stream_ends(answered)

    def agree(self, version: str) -> None:
        """This transport has no header for it."""

    def listen(self) -> None:
        """The stream is open already."""

    async def close(self) -> None:
        if self._stream:
            self._stream.cancel()

    async def _before_the_stream_ends(self, awaited: asyncio.Future[Any], seconds: float | None = None) -> None:
        assert self._stream
        await asyncio.wait([awaited, self._stream], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if awaited.done():
            return
        if not self._stream.done():
            raise httpx.ReadTimeout("it named no endpoint; it may need --transport http")
        error = None if self._stream.cancelled() else self._stream.exception()
        raise error or httpx.ReadError("it ended the stream")

    async def _read(self) -> None:
        response = await self._upstream.follow("GET", self._upstream.url, _LISTENING.items())
        await _check(response)
        async with contextlib.aclosing(response):
            with contextlib.suppress(httpx.ReadError, httpx.RemoteProtocolError):
                async for event in read_events(response.aiter_bytes()):
                    if event.data and event.field(b"event") == b"endpoint" and not self._endpoint.done():
                        if not (url := self._upstream.own(event.data.decode(errors="replace"), response.url)):
                            raise httpx.ProtocolError("it named an endpoint on another server")
                        self._endpoint.set_result(url)
                    elif event.data and event.field(b"event") in (None, b"message"):
                        self._deliver(event.data)


def _is_final(status: int) -> bool:
    """405 says that there is no such stream. 409 says only that the server has yet to miss the last one."""
    return status < 500 and status != httpx.codes.CONFLICT


async def _check(response: httpx.Response) -> None:
    if not response.is_success:
        async with contextlib.aclosing(response):
            raise StatusError(response, await whole(response.aiter_bytes()))
