"""A connection to the daemon, which is started if it is not running."""

import contextlib
import select
import socket
import sys
import time
from collections.abc import Callable
from typing import Any, Self

from wardkeep.errors import InputError, UnavailableError
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc import frames
from wardkeep.ipc.dial import dial
from wardkeep.ipc.messages import Asking, Failure, Operation, Params, Request, Result, read_body

START_SECONDS = 10.0
_SMALL_BYTES = 16 * 1024


class Connection:
    """Sending and receiving raise OSError once the daemon is gone. One thread may send while another receives."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self._input = connected.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, request: Request) -> None:
        operation = request.operation
        header = frames.to_json({"op": operation.name, "id": request.id, "params": operation.write(request.params)})
        self.socket.sendall(frames.frame(header, request.payload))

    def has_room_for(self, request: Request) -> bool:
        """Whether `send` is sure to return at once. Linux calls a socket writable only while most of it is free."""
        if sys.platform != "linux" or self.socket.family != socket.AF_UNIX or len(request.payload) > _SMALL_BYTES:
            return False
        poller = select.poll()
        poller.register(self.socket, select.POLLOUT)
        return bool(poller.poll(0))

    def receive(self) -> tuple[dict[str, Any], bytes]:
        return frames.read_frame(self._read)

    def request(
        self,
        operation: Operation[Params, Result],
        params: Params,
        payload: bytes = b"",
        on_asking: Callable[[Asking], object] = lambda _: None,
    ) -> Result:
        """Send, and wait for the result. The daemon's own errors are raised as WardkeepError."""
        request = Request(operation, params, payload, new_id())
        self.send(request)
        while True:
            header, _ = self.receive()
            if header.get("id") != request.id:
                continue
            body = read_body(header, operation)
            if isinstance(body, Failure):
                raise InputError(body.message) if body.is_input else UnavailableError(body.message)
            if not isinstance(body, Asking):
                return body
            on_asking(body)

    def interrupt(self) -> None:
        """Make a send or a receive in another thread fail."""
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def _read(self, size: int) -> bytes:
        content = self._input.read(size)
        if len(content) < size:
            raise ConnectionResetError("the daemon closed the connection")
        return content


def connect(home: Home, timeout: float = START_SECONDS) -> Connection:
    """Raises UnavailableError, with the cause, if no daemon answers within `timeout`."""
    give_up = time.monotonic() + timeout

    def time_left() -> float:
        return max(0.1, give_up - time.monotonic())

    while not (connection := connect_if_running(home, time_left())):
        if time.monotonic() > give_up:
            raise UnavailableError(f"Wardkeep's daemon did not start; {home.log} may say why")
        from wardkeep.ipc.starting import start_daemon  # Seldom needed, and `subprocess` is slow to import.

        start_daemon(home, time_left())
    return connection


def connect_if_running(home: Home, timeout: float = START_SECONDS) -> Connection | None:
    dialled = dial(home.path, timeout)
    return Connection(socket.socket(fileno=dialled.detach())) if dialled else None


def request_once(home: Home, operation: Operation[Params, Result], params: Params, payload: bytes = b"") -> Result:
    """One operation on the daemon, which is started if need be."""
    try:
        with connect(home) as connection:
            return connection.request(operation, params, payload)
    except OSError as error:
        raise UnavailableError("the daemon stopped before it answered; try again") from error
