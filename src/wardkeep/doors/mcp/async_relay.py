"""A relay driven by coroutines, so that what follows from a message comes back to the request that brought it."""

import asyncio
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from wardkeep.doors.mcp.commands import End, RelayCommand, ToClient, ToDaemon, ToLog, ToServer, Withdraw
from wardkeep.doors.mcp.messages import Message
from wardkeep.doors.mcp.relay import Relay
from wardkeep.ipc.messages import Reply, Request, Status
from wardkeep.ipc.waiting import DaemonClient
from wardkeep.visible import shortened, visible


@dataclass
class Lines:
    """What the relay lets through, in each direction."""

    to_server: list[bytes] = field(default_factory=list)
    to_client: list[bytes] = field(default_factory=list)


@dataclass
class SessionState:
    """What lasts as long as one of Wardkeep's sessions."""

    has_ended: bool = False
    last_logged: str = ""


class AsyncRelay:
    def __init__(self, relay: Relay, daemon: DaemonClient, deadline: float, session_state: SessionState) -> None:
        self._relay = relay
        self._daemon = daemon
        self._deadline = deadline
        self._inboxes: dict[str, asyncio.Queue[list[RelayCommand]]] = {}
        self.session_state = session_state

    async def from_client(self, line: bytes) -> Lines:
        return await self._settle(self._relay.from_client(line))

    async def from_server(self, line: bytes) -> list[bytes]:
        return (await self._settle(self._relay.from_server(line))).to_client

    def abandon(self, requests: list[Message], status: Status) -> None:
        self._carry_out(self._relay.abandon(requests, status), Lines(), asyncio.Queue())

    async def _settle(self, commands: list[RelayCommand]) -> Lines:
        lines, inbox = Lines(), asyncio.Queue[list[RelayCommand]]()
        try:
            awaited = self._carry_out(commands, lines, inbox)
            while awaited:
                following = await inbox.get()
                awaited -= 1
                awaited += self._carry_out(following, lines, inbox)
        except asyncio.CancelledError:
            for request_id in [request_id for request_id, owner in self._inboxes.items() if owner is inbox]:
                del self._inboxes[request_id]
                self._carry_out(self._relay.forget(request_id), lines, inbox)
            raise
        return lines

    def _on_reply(self, request_id: str, reply: asyncio.Future[Reply]) -> None:
        if not reply.cancelled() and (inbox := self._inboxes.pop(request_id, None)):
            inbox.put_nowait(self._relay.from_daemon(reply.result()))

    def _carry_out(
        self, commands: Iterable[RelayCommand], lines: Lines, inbox: asyncio.Queue[list[RelayCommand]]
    ) -> int:
        """Returns how many requests it made of the daemon. What follows from each will come to `inbox`."""
        asked, rest = 0, iter(commands)
        for command in rest:
            match command:
                case ToServer(line):
                    lines.to_server.append(line)
                case ToClient(line):
                    lines.to_client.append(line)
                case ToDaemon(request) if request.id:
                    self._ask(request, inbox)
                    asked += 1
                case ToDaemon(request):
                    self._daemon.tell_soon(request)
                case Withdraw(request_id):
                    self._withdraw(request_id, rest)
                case ToLog(text):
                    self._log(text)
                case End():
                    self.session_state.has_ended = True
        return asked

    def _ask(self, request: Request, inbox: asyncio.Queue[list[RelayCommand]]) -> None:
        self._inboxes[request.id] = inbox
        reply = self._daemon.ask_soon(request, self._deadline)
        reply.add_done_callback(partial(self._on_reply, request.id))

    def _withdraw(self, request_id: str, rest: Iterator[RelayCommand]) -> None:
        self._daemon.withdraw_soon(request_id)
        # A cancellation comes in a request of its own. The rest of a batch belongs to the one that waits.
        if waiting := self._inboxes.pop(request_id, None):
            waiting.put_nowait(list(rest))

    def _log(self, text: str) -> None:
        if text != self.session_state.last_logged:
            self.session_state.last_logged = text
            print(visible(shortened(text, 1000)), file=sys.stderr)
