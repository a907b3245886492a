"""Reaches a running daemon, and makes sure that it is ours and is not ending. Hooks load this, so it imports little."""

import _socket
import sys

import wardkeep
from wardkeep.errors import UnavailableError
from wardkeep.ipc import frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_SOCKET_PATH = 100
_REQUEST_ID = "1"


def socket_file(state: str) -> str:
    return f"{state}/daemon.sock"


def address_file(state: str) -> str:
    return f"{state}/daemon.address"


def key_file(state: str) -> str:
    """It takes this key to answer a question or flip a switch. A confined command cannot read it."""
    return f"{state}/keys/daemon.key"


def uses_socket_file(state: str) -> bool:
    """Where there can be no Unix socket, the daemon listens on loopback, and each side proves a token."""
    return sys.platform != "win32" and len(socket_file(state).encode(errors="surrogateescape")) <= _MAX_SOCKET_PATH


def dial(state: str, timeout: float) -> _socket.socket | None:
    """None if no daemon serves this state folder. Raises UnavailableError if one is there and does not answer."""
    family = _socket.AF_INET
    if sys.platform != "win32" and uses_socket_file(state):
        family = _socket.AF_UNIX
    connection = _socket.socket(family)
    try:
        connection.settimeout(timeout)
        if _greet(connection, *_connect(connection, state), _key(state)):
            connection.settimeout(None)
            return connection
    except TimeoutError:
        connection.close()
        remedy = f"end the process named in {state}/daemon.lock"
        raise UnavailableError(f"Wardkeep's daemon does not answer; {remedy}") from None
    except (OSError, ValueError, LookupError, TypeError):
        pass  # Nothing is there, or something that is not our daemon.
    connection.close()
    return None


def exchange(
    connection: _socket.socket, operation: str, params: object, payload: bytes = b""
) -> "tuple[dict[str, Any], bytes]":
    """Send one request, and wait for its result or its error. Raises OSError if the daemon goes."""
    header = frames.to_json({"op": operation, "id": _REQUEST_ID, "params": params})
    connection.sendall(frames.frame(header, payload))
    while True:
        reply, content = frames.read_frame(lambda size: _read(connection, size))
        if "result" in reply or "error" in reply:
            return reply, content


def _connect(connection: _socket.socket, state: str) -> tuple[str, str]:
    """Returns the token to give, and the one to expect."""
    if uses_socket_file(state):
        connection.connect(socket_file(state))
        return "", ""
    with open(address_file(state), "rb") as file:
        port, ours, theirs = file.read().decode().split()
    connection.connect(("127.0.0.1", int(port)))
    connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    return ours, theirs


def _key(state: str) -> str:
    try:
        with open(key_file(state), "rb", buffering=0) as file:
            return file.read().decode()
    except OSError:
        return ""


def _greet(connection: _socket.socket, our_token: str, their_token: str, key: str) -> bool:
    hello = {"wire": frames.VERSION, "version": wardkeep.__version__, "token": our_token, "key": key}
    reply, _ = exchange(connection, "hello", hello)
    return bool(reply["result"]["token"] == their_token and not reply["result"]["ending"])


def _read(connection: _socket.socket, size: int) -> bytes:
    content = bytearray()
    while len(content) < size:
        piece = connection.recv(size - len(content))
        if not piece:
            raise ConnectionResetError("the daemon closed the connection")
        content += piece
    return bytes(content)
