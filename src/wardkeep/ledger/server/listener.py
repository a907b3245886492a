"""A listening socket that idle connections cannot fill.

uvicorn times a connection only between two requests. One that never finishes its first request, or its TLS handshake,
would keep a file descriptor for good, and a few hundred of those stop a server. So they are watched from `accept` on.
"""

import asyncio
import contextlib
import socket
import sys
from typing import Any, NamedTuple

from starlette.types import ASGIApp, Receive, Scope, Send

from wardkeep.errors import InputError

MAX_CONNECTIONS = 4000
FIRST_REQUEST_SECONDS = 15
"""From `accept` until the first request's headers are in."""
REQUEST_SECONDS = 300
"""From one request's headers until the next one's."""
_SPARE_FILES = 64
_BACKLOG = 2048

Peer = tuple[str, int]


class _Watched(NamedTuple):
    connection: socket.socket
    deadline: asyncio.TimerHandle


class Listener(socket.socket):
    """For asyncio's own loop, which calls `accept`. At the cap, the connection that has waited longest makes room."""

    def __init__(self, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._host = f"[{host}]" if ":" in host else host
        try:
            bound = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        except OSError as error:
            problem = f"cannot listen on {self._host}:{port} ({error.strerror}); change --host or --port"
            raise InputError(problem) from error
        super().__init__(fileno=bound.detach())
        # Accepted connections inherit it.
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._cap = _connections_possible()
        self._watched: dict[Peer, _Watched] = {}
        """The longest waiting first. Some may have closed since."""

    @property
    def address(self) -> str:
        return f"{self._host}:{self.getsockname()[1]}"

    def accept(self) -> tuple[socket.socket, Any]:
        if len(self._watched) >= self._cap:
            self._forget_closed()
        if len(self._watched) >= self._cap:
            self._drop(next(iter(self._watched)))
            raise BlockingIOError  # The loop comes back once it has had a turn in which to close that one.
        connection, address = super().accept()
        self._watch(address[:2], connection, FIRST_REQUEST_SECONDS)
        return connection, address

    def around(self, app: ASGIApp) -> ASGIApp:
        """It must be outermost, where the client's address is still the socket's and not a proxy's word."""

        async def watching(scope: Scope, receive: Receive, send: Send) -> None:
            peer = scope.get("client")
            if peer in self._watched:
                self._watch(peer, self._watched[peer].connection, REQUEST_SECONDS)
            await app(scope, receive, send)

        return watching

    def _watch(self, peer: Peer, connection: socket.socket, seconds: float) -> None:
        if peer in self._watched:
            self._forget(peer)
        deadline = asyncio.get_running_loop().call_later(seconds, self._drop, peer)
        self._watched[peer] = _Watched(connection, deadline)

    def _drop(self, peer: Peer) -> None:
        """The loop owns the socket, and closes it when it reads the end."""
        with contextlib.suppress(OSError):
            self._forget(peer).shutdown(socket.SHUT_RDWR)

    def _forget(self, peer: Peer) -> socket.socket:
        connection, deadline = self._watched.pop(peer)
        deadline.cancel()
        return connection

    def _forget_closed(self) -> None:
        for peer, watched in list(self._watched.items()):
            if watched.connection.fileno() < 0:
                self._forget(peer)


def _connections_possible() -> int:
    """Raises the process's limit on open files as far as is needed and allowed."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    wanted = MAX_CONNECTIONS + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return MAX_CONNECTIONS
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(allowed - _SPARE_FILES, 1)
