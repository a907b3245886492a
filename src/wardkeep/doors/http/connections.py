"""Keeps connections that say nothing from using up a listening door's file descriptors."""

import asyncio
import contextlib
import sys
from collections.abc import Iterator

MAX_CONNECTIONS = 512
# Each may need another to the upstream, and a burst is accepted before any can be closed.
_DESCRIPTORS_PER_CONNECTION = 4


class Connections:
    """When there are too many, the one that has waited longest for a request makes room."""

    def __init__(self) -> None:
        self._limit = _affordable()
        self._open: set[asyncio.StreamWriter] = set()
        self._waiting: dict[asyncio.StreamWriter, None] = {}
        """In the order in which they began to wait."""

    def admit(self, writer: asyncio.StreamWriter) -> bool:
        """False if all the others are being served."""
        if len(self._open) >= self._limit:
            if not self._waiting:
                return False
            oldest = next(iter(self._waiting))
            self.release(oldest)
            oldest.transport.abort()
        self._open.add(writer)
        return True

    def release(self, writer: asyncio.StreamWriter) -> None:
        self._open.discard(writer)
        self._waiting.pop(writer, None)

    @contextlib.contextmanager
    def awaiting_request(self, writer: asyncio.StreamWriter) -> Iterator[None]:
        self._waiting[writer] = None
        try:
            yield
        finally:
            self._waiting.pop(writer, None)


def _affordable() -> int:
    """macOS starts a process with leave to open 256 files, and lets it ask for more."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    wanted = MAX_CONNECTIONS * _DESCRIPTORS_PER_CONNECTION
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or allowed >= wanted:
        return MAX_CONNECTIONS
    if most != resource.RLIM_INFINITY:
        wanted = min(wanted, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    return wanted // _DESCRIPTORS_PER_CONNECTION
