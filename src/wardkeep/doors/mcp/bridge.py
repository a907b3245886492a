"""`wardkeep proxy --url`: a remote server made to look like a local one, with two pipes and HTTP behind them."""

import asyncio
import contextlib
import os
import threading
from typing import IO, NoReturn

from wardkeep.doors.http.upstream import Upstream
from wardkeep.doors.mcp import messages, stdio
from wardkeep.doors.mcp.relay import Relay
from wardkeep.doors.mcp.remote import RemoteClient, Transport
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc.origin import own_origin

_FAREWELL_SECONDS = 1.0


def run(
    upstream: Upstream, transport: Transport | None, home: Home, name: str, client: str, deadline: float
) -> NoReturn:
    origin = own_origin("mcp-remote", client=client) | {"connection": new_id()}
    stdio.serve(Relay(name, origin), _Piped(upstream, transport), home, deadline)


class _Piped:
    def __init__(self, upstream: Upstream, transport: Transport | None) -> None:
        (source, stdin), (stdout, sink) = os.pipe(), os.pipe()
        self.stdin: IO[bytes] = os.fdopen(stdin, "wb")
        self.stdout: IO[bytes] = os.fdopen(stdout, "rb")
        self._source, self._sink = os.fdopen(source, "rb"), os.fdopen(sink, "wb")
        self._loop = asyncio.new_event_loop()
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._client = RemoteClient(upstream, transport, self._write)
        self._serving = asyncio.run_coroutine_threadsafe(self._client.serve(self._lines), self._loop)
        for work in (self._loop.run_forever, self._read):
            threading.Thread(target=work, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._serving.done()

    def end(self, grace: float) -> int:
        """Wait `grace` seconds for replies that are due, then end the session."""
        with contextlib.suppress(TimeoutError):
            self._serving.result(grace)
        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result(_FAREWELL_SECONDS)
        self._loop.call_soon_threadsafe(self._sink.close)
        return 0

    def _read(self) -> None:
        for line in self._source:
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)
        self._loop.call_soon_threadsafe(self._lines.put_nowait, b"")

    def _write(self, message: bytes) -> None:
        if not self._sink.closed:
            self._sink.write(messages.one_line(message) + b"\n")
            self._sink.flush()
