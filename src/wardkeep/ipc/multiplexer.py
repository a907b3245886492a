"""A proxy's line to the daemon: many requests at once, each answered exactly once, across restarts."""

import threading
import time
from collections.abc import Callable
from typing import Any

from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.ipc.connection import Connection, connect
from wardkeep.ipc.messages import CANCEL, Asking, Failure, Reply, Request, read_body

DEFAULT_DEADLINE = 50.0
"""Under the 60 s after which the least patient clients give up."""
# A call that kills every daemon it meets must not be sent for ever.
_MAX_SENDS = 3


class _Pending:
    def __init__(self, request: Request, due: float) -> None:
        self.request = request
        self.due = due
        self.sends = 0
        self.connection: Connection | None = None


class Multiplexer:
    """`on_reply` is called from any thread. A failure that belongs to no request comes with no id."""

    def __init__(self, home: Home, on_reply: Callable[[Reply], None]) -> None:
        self._home = home
        self._on_reply = on_reply
        self._connection: Connection | None = None
        self._sending = threading.Lock()
        self._pending: dict[str, _Pending] = {}

    def warm_up(self) -> None:
        """Start the daemon before the first call needs it."""
        try:
            with self._sending:
                self._connected()
        except WardkeepError as error:
            self._on_reply(Reply("", Failure(str(error))))

    def ask(self, request: Request, seconds: float) -> None:
        self._pending[request.id] = _Pending(request, time.monotonic() + seconds)
        self._send_pending(request.id)

    def tell(self, request: Request) -> None:
        """Send with no reply wanted."""
        for _ in range(_MAX_SENDS):
            try:
                with self._sending:
                    connection = self._connected()
                    connection.send(request)
                return
            except OSError:
                self._drop(connection)
            except WardkeepError as error:
                self._on_reply(Reply("", Failure(str(error))))
                return

    def send_if_free(self, request: Request, seconds: float = 0) -> bool:
        """As `ask`, or as `tell` for a request with no id, but only if that cannot block. False if nothing was done."""
        if not self._sending.acquire(blocking=False):
            return False
        try:
            connection = self._connection
            if not (connection and connection.has_room_for(request)):
                return False
            if request.id:
                pending = self._pending[request.id] = _Pending(request, time.monotonic() + seconds)
                pending.sends, pending.connection = 1, connection
                request.params["deadline"] = seconds
            try:
                connection.send(request)
            except OSError:
                self._drop(connection)
                return bool(request.id)  # The connection's reader sends such a request again.
            return True
        finally:
            self._sending.release()

    def withdraw(self, request_id: str) -> None:
        """Even if it has been answered: the daemon must hear that a call which it released will not be made."""
        self._pending.pop(request_id, None)
        if self._connection:  # Hanging up has withdrawn it already.
            self.tell(Request(CANCEL, request_id))

    def close(self) -> None:
        """Hang up, and fail the requests that still wait."""
        for request_id in list(self._pending):
            self._fail(request_id, "the line to Wardkeep's daemon was closed")
        if connection := self._connection:
            self._drop(connection)

    def expire(self) -> None:
        """Fail the requests that are past their time. Call this regularly."""
        for request_id, pending in list(self._pending.items()):
            if time.monotonic() > pending.due:
                self._fail(request_id, "Wardkeep's daemon did not answer in time; see `wardkeep status`")
                # Hanging up withdraws the call, and frees any thread that is stuck sending to a frozen daemon.
                if pending.connection:
                    self._drop(pending.connection)

    def _send_pending(self, request_id: str) -> None:
        try:
            with self._sending:
                connection = self._connected()
                pending = self._pending.get(request_id)
                if not pending:
                    return
                pending.sends += 1
                pending.connection = connection
                # Starting the daemon, or losing one, has used up some of the time.
                left = max(0.0, pending.due - time.monotonic())
                pending.request.params["deadline"] = round(left * 1000) / 1000  # Short numbers are quicker to write.
                connection.send(pending.request)
        except OSError:
            self._drop(connection)  # Its reader sends the request again.
        except WardkeepError as error:
            self._fail(request_id, str(error))

    def _connected(self) -> Connection:
        connection = self._connection
        if not connection:
            connection = connect(self._home)
            self._connection = connection
            threading.Thread(target=self._read, args=(connection,), daemon=True).start()
        return connection

    def _drop(self, connection: Connection) -> None:
        if self._connection is connection:
            self._connection = None
        connection.interrupt()

    def _read(self, connection: Connection) -> None:
        try:
            while True:
                self._deliver(*connection.receive())
        except OSError:
            self._drop(connection)
        with self._sending:
            connection.close()
            orphans = [pending for pending in list(self._pending.values()) if pending.connection is connection]
        for pending in orphans:
            if pending.sends < _MAX_SENDS:
                self._send_pending(pending.request.id)
            else:
                self._fail(pending.request.id, f"Wardkeep's daemon keeps stopping; {self._home.log} may say why")

    def _deliver(self, header: dict[str, Any], payload: bytes) -> None:
        request_id = header["id"]
        if not request_id:
            self._on_reply(Reply("", Failure(header["error"])))
        elif pending := self._pending.get(request_id):
            body = read_body(header, pending.request.operation)
            # Taking it out is what makes a reply the only one, should another thread be failing it just now.
            if isinstance(body, Asking) or self._pending.pop(request_id, None) is not None:
                self._on_reply(Reply(request_id, body, payload))

    def _fail(self, request_id: str, why: str) -> None:
        if self._pending.pop(request_id, None):
            self._on_reply(Reply(request_id, Failure(why)))
