"""Decides which relay an HTTP request belongs to. Clients choose their own request ids, so they cannot share one."""

import contextlib
from collections.abc import Iterator

from wardkeep.bounded import BoundedDict
from wardkeep.doors.mcp.async_relay import AsyncRelay, SessionState
from wardkeep.doors.mcp.calls import MAX_REMEMBERED, Paused
from wardkeep.doors.mcp.messages import Message, key_of, part, requests_in
from wardkeep.doors.mcp.relay import Relay
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.ipc.origin import own_origin
from wardkeep.ipc.waiting import DaemonClient


class Relays:
    """Each MCP session is one of Wardkeep's. Requests with no session cannot be told apart, and share one."""

    def __init__(self, home: Home, server: str, client: str, deadline: float) -> None:
        self._daemon = DaemonClient(home)
        self._server = server
        self._deadline = deadline
        # With a pid, they would all share a session with whatever else this terminal has started.
        self._origin = own_origin("mcp-http", client=client) | {"pid": 0}
        self._named = BoundedDict[str, AsyncRelay](MAX_REMEMBERED)
        self._shared = self._origin | {"connection": new_id()}
        self._paused, self._session_state = Paused(), SessionState()
        self._in_flight: dict[str, AsyncRelay] = {}

    def new(self, client: str = "") -> AsyncRelay:
        origin = self._origin | {"connection": new_id(), "client": self._origin["client"] or client}
        return AsyncRelay(Relay(self._server, origin), self._daemon, self._deadline, SessionState())

    def named(self, session: str, client: str = "") -> AsyncRelay:
        relay = self._named.get(session) or self.new(client)
        self._named[session] = relay
        return relay

    @contextlib.contextmanager
    def nameless(self, parsed: Message | list[Message]) -> Iterator[AsyncRelay]:
        """A relay for one exchange. A cancellation gets the relay of the request that it names."""
        relay = self._cancelled_by(parsed) or self._sharing()
        keys = [key_of(request["id"]) for request in requests_in(parsed)]
        self._in_flight |= dict.fromkeys(keys, relay)
        try:
            yield relay
        finally:
            for key in keys:
                if self._in_flight.get(key) is relay:
                    del self._in_flight[key]

    def _cancelled_by(self, parsed: Message | list[Message]) -> AsyncRelay | None:
        if part(parsed, "method") != "notifications/cancelled":
            return None
        return self._in_flight.get(key_of(part(parsed, "params", "requestId")))

    def _sharing(self) -> AsyncRelay:
        relay = Relay(self._server, self._shared.copy(), self._paused)
        return AsyncRelay(relay, self._daemon, self._deadline, self._session_state)
