"""`wardkeep proxy`: the relay between this process's stdio and a server's.

One thread reads each of the client, the server and the daemon, so a call that waits holds up nothing else.
"""

import contextlib
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import IO, Any, NoReturn, Protocol

from wardkeep.doors.booting import shell_door
from wardkeep.doors.mcp.child import Child, database_in, folders_in, name_of
from wardkeep.doors.mcp.commands import End, RelayCommand, ToClient, ToDaemon, ToLog, ToServer, Withdraw
from wardkeep.doors.mcp.messages import TOO_LARGE, UnreadableError
from wardkeep.doors.mcp.relay import Relay
from wardkeep.errors import WardkeepError
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc.connection import request_once
from wardkeep.ipc.messages import SERVER_TIER, Request
from wardkeep.ipc.multiplexer import DEFAULT_DEADLINE, Multiplexer
from wardkeep.ipc.origin import launch_request, own_origin
from wardkeep.message_limits import MAX_MESSAGE_BYTES

_GRACE_SECONDS = 2.0
LAST_REPLIES_SECONDS = 60.0
"""How long the server may take over what it was sent before the client closed its end."""
_TICK_SECONDS = 0.2
_POLL_SECONDS = 0.005
_ENDS = 1024
"""How much is kept of each end of a line that is too long, to find its id in."""


class Server(Protocol):
    """A child process, or whatever else takes lines on one pipe and gives lines on another."""

    stdin: IO[bytes]
    stdout: IO[bytes]

    @property
    def has_ended(self) -> bool: ...

    def end(self, grace: float) -> int: ...


def run(
    command: list[str], home: Home, name: str = "", client: str = "", deadline: float = DEFAULT_DEADLINE
) -> NoReturn:
    origin = own_origin("mcp-stdio", client=client) | {
        "connection": new_id(),
        "folders": folders_in(command),
        "database": database_in(command),
    }
    name = name or name_of(command)
    if tier := _tier_for(home, client, name):
        origin["confined"] = tier
        command = [*shell_door(home.path), client, name, *origin["folders"], "--", *command]
    serve(Relay(name, origin), Child(command), home, deadline)


def _tier_for(home: Home, client: str, name: str) -> str:
    """With no answer the server starts unconfined, and the gate refuses its calls if the policy wanted otherwise."""
    if sys.platform == "win32":
        return ""
    try:
        return request_once(home, SERVER_TIER, launch_request("mcp-stdio", client, server=name))
    except WardkeepError:
        return ""


def serve(relay: Relay, server: Server, home: Home, deadline: float) -> NoReturn:
    status = _Proxy(relay, server, home, deadline).run()
    # A plain exit would wait on the lock of a thread that is still reading stdin.
    os._exit(status)


def _skip_rest(stream: IO[bytes], start: bytes) -> bytes:
    """Read on to the end of a line. Returns its last bytes."""
    tail = start[-_ENDS:]
    while not tail.endswith(b"\n") and (more := stream.readline(2**20)):
        tail = (tail + more)[-_ENDS:]
    return tail


class _Output:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._lock = threading.Lock()

    def write(self, content: bytes) -> None:
        with self._lock:
            try:
                self._stream.write(content)
                self._stream.flush()
            except (OSError, ValueError):
                pass  # A reader that has gone is noticed at its other pipe.

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._stream.close()


class _Proxy:
    def __init__(self, relay: Relay, child: Server, home: Home, deadline: float) -> None:
        self._relay = relay
        self._child = child
        self._deadline = deadline
        self._daemon = Multiplexer(home, partial(self._step, relay.from_daemon))
        # Its own buffer, since PYTHONUNBUFFERED would make stdout one that writes in part.
        self._client = _Output(open(sys.stdout.fileno(), "wb", closefd=False))  # noqa: SIM115
        self._server = _Output(child.stdin)
        self._log = _Output(sys.stderr.buffer)
        self._turn = threading.Lock()
        self._steps_in_progress = 0
        self._ending = threading.Event()
        self._grace = _GRACE_SECONDS
        self._gave_up = False
        self._handlers: dict[type[RelayCommand], Callable[..., None]] = {
            ToServer: self._server.write,
            ToClient: self._client.write,
            ToDaemon: self._to_daemon,
            Withdraw: self._daemon.withdraw,
            ToLog: lambda text: self._log.write(text.encode(errors="replace") + b"\n"),
            End: self._end,
        }

    def run(self) -> int:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), self._on_signal)
        self._spawn(self._daemon.warm_up)
        self._spawn(self._serve_client)
        server_reader = self._spawn(self._serve_server)
        parent = os.getppid()
        # The client's own children may hold our stdin open after it has died.
        while not self._ending.wait(_TICK_SECONDS) and self._grace and os.getppid() == parent:
            self._daemon.expire()
            if self._child.has_ended:
                break
        with self._turn:
            self._relay.client_left()
        status = self._child.end(self._grace)
        self._await_last_lines(server_reader)
        return 1 if self._gave_up else status

    def _await_last_lines(self, reader: threading.Thread) -> None:
        """The daemon may still be reviewing one, or the client may be slow to read it."""
        give_up = time.monotonic() + LAST_REPLIES_SECONDS
        reader.join(_GRACE_SECONDS)
        while reader.is_alive() and self._grace and not self._is_settled() and time.monotonic() < give_up:
            self._daemon.expire()
            reader.join(_TICK_SECONDS)

    def _spawn(self, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except Exception:  # noqa: BLE001 (a proxy with a dead thread must end, not hang)
                self._log.write(traceback.format_exc().encode())
                self._ending.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _serve_client(self) -> None:
        self._read(sys.stdin.buffer, self._relay.from_client, self._relay.unreadable_from_client)
        # A script may send its calls and close at once; they still deserve their verdicts.
        self._await_settled()
        self._step(self._relay.client_left)
        self._server.close()
        self._await_last_replies()
        self._ending.set()

    def _await_last_replies(self) -> None:
        give_up = time.monotonic() + LAST_REPLIES_SECONDS
        while self._relay.expects_replies and not self._ending.wait(_POLL_SECONDS):
            if time.monotonic() > give_up:
                self._gave_up = True
                why = (
                    f"Wardkeep ended the server {LAST_REPLIES_SECONDS:g} s after stdin closed; keep stdin open to wait."
                )
                self._step(self._relay.give_up_on_replies, why)

    def _serve_server(self) -> None:
        self._read(self._child.stdout, self._relay.from_server, self._relay.unreadable_from_server)
        self._await_settled()
        self._ending.set()

    def _read(
        self,
        stream: IO[bytes],
        on_line: Callable[..., list[RelayCommand]],
        on_unreadable: Callable[..., list[RelayCommand]],
    ) -> None:
        limit = MAX_MESSAGE_BYTES + len(b"\r\n")
        while line := stream.readline(limit):
            if line.endswith(b"\n"):
                self._step(on_line, line)
            elif len(line) < limit:
                self._step(on_line, line + b"\n")  # The last one.
            else:
                self._step(on_unreadable, line[:_ENDS], _skip_rest(stream, line), UnreadableError(TOO_LARGE))

    def _await_settled(self) -> None:
        # Polled, since it is needed once and a condition would cost every call.
        while not self._is_settled():
            time.sleep(_POLL_SECONDS)

    def _is_settled(self) -> bool:
        with self._turn:
            return self._relay.is_settled and not self._steps_in_progress

    def _step(self, event: Callable[..., list[RelayCommand]], *arguments: Any) -> None:
        with self._turn:
            commands = event(*arguments)
            self._steps_in_progress += 1
        try:
            for command in commands:
                self._handlers[type(command)](*command)
        finally:
            with self._turn:
                self._steps_in_progress -= 1

    def _to_daemon(self, request: Request) -> None:
        if request.id:
            self._daemon.ask(request, self._deadline)
        else:
            self._daemon.tell(request)

    def _on_signal(self, *_: object) -> None:
        # Not `_end`: setting an event takes a lock, which the interrupted thread may hold.
        self._grace = 0.0

    def _end(self) -> None:
        self._grace = 0.0
        self._ending.set()
