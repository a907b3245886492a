"""What the relay asks of whoever drives it."""

from typing import NamedTuple

from wardkeep.ipc.messages import Request


class ToServer(NamedTuple):
    line: bytes


class ToClient(NamedTuple):
    line: bytes


class ToLog(NamedTuple):
    text: str


class ToDaemon(NamedTuple):
    """If the request has an id, the daemon's reply must come back through `Relay.from_daemon`."""

    request: Request


class Withdraw(NamedTuple):
    id: str


class End(NamedTuple):
    """The daemon has ended the session: close the server."""


RelayCommand = ToServer | ToClient | ToLog | ToDaemon | Withdraw | End
