"""MCP between a client and a server, with calls held until the daemon has ruled.

It does no I/O: each event returns the commands that follow from it. Messages are passed on as the bytes
that came, and rebuilt only where part of one was refused or the daemon changed it.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from wardkeep.bounded import BoundedDict
from wardkeep.doors.mcp import messages
from wardkeep.doors.mcp.calls import MAX_REMEMBERED, Held, Paused, Released
from wardkeep.doors.mcp.commands import End, RelayCommand, ToClient, ToDaemon, ToLog, ToServer, Withdraw
from wardkeep.doors.mcp.messages import Message, UnreadableError, encode, key_of, member, part
from wardkeep.ids import new_id
from wardkeep.ipc import messages as daemon
from wardkeep.ipc.messages import Asking, CallFields, Failure, Finished, Judged, OriginFields, Reply, Status

_JUDGED = ("tools/call", "resources/read")
_WATCHED = ("tools/list", "tasks/get", "tasks/result", "tasks/cancel")
_ABOUT_A_TASK = ("notifications/tasks", "notifications/tasks/status")
_NEVER_ANSWERED = "subscriptions/listen"
_MAX_TOOL_NAME = 1024


class Relay:
    """One for each space of request ids. Relays may share what is `paused`, since that is not kept by id."""

    def __init__(self, server: str, origin: OriginFields, paused: Paused | None = None) -> None:
        self._server = server
        self._origin = origin
        self._paused = paused or Paused()
        self._notices: Sequence[str] = []
        # By the id of a request to the daemon:
        self._calls: dict[str, Held] = {}
        self._results: dict[str, Held] = {}
        self._asking: set[str] = set()
        # By the id of a JSON-RPC request:
        self._running = BoundedDict[str, Released](MAX_REMEMBERED)
        self._watched = BoundedDict[str, Message](MAX_REMEMBERED)
        """Client requests, other than calls, whose replies matter."""
        self._reviewed = BoundedDict[str, None](MAX_REMEMBERED)
        self._roots_requests: set[str] = set()
        self._unanswered = BoundedDict[str, Any](MAX_REMEMBERED)
        """The ids of requests of any kind that have gone to the server."""

    @property
    def expects_replies(self) -> bool:
        return bool(self._unanswered)

    @property
    def is_settled(self) -> bool:
        """Whether nothing waits on the daemon, except for a person's answer."""
        return not self._results and self._calls.keys() <= self._asking

    def from_client(self, line: bytes) -> list[RelayCommand]:
        if line.isspace():
            return []
        try:
            held = Held(line, messages.read_client(line))
        except UnreadableError as error:
            return self.unreadable_from_client(line, line, error)
        commands = [command for message in held.members for command in self._client_message(message, held)]
        return [*commands, *self._pass_on(held)]

    def from_server(self, line: bytes) -> list[RelayCommand]:
        try:
            held = Held(line, messages.read_server(line))
        except UnreadableError as error:
            return self.unreadable_from_server(line, line, error)
        commands = [command for message in held.members for command in self._server_message(message, held)]
        if not held.waiting:
            commands.append(ToClient(held.line()))
        return commands

    def from_daemon(self, reply: Reply) -> list[RelayCommand]:
        body = reply.body
        if isinstance(body, Asking):
            if reply.id in self._calls:
                self._asking.add(reply.id)
            return []
        self._asking.discard(reply.id)
        commands: list[RelayCommand] = []
        if reply.id in self._calls:
            commands += self._on_verdict(reply)
        elif reply.id in self._results:
            commands += self._on_review(reply)
        elif isinstance(body, Failure):
            commands.append(ToLog(f"wardkeep: {body.message}"))
        if isinstance(body, (Judged, Finished)) and body.end:
            commands.append(End())
        return commands

    def unreadable_from_client(self, head: bytes, tail: bytes, error: UnreadableError) -> list[RelayCommand]:
        text = f"Wardkeep refused this message: {error}."
        code = messages.INVALID_REQUEST if error.is_json else messages.PARSE_ERROR
        line = encode(messages.error_reply(messages.guess_id(head, tail), code, text)) + b"\n"
        # A client's reply to a request from the server has the server waiting, not the client.
        is_reply = error.is_json and b'"method"' not in head[:1024] + tail[-1024:] and b'"result"' in head[:1024]
        return [self._report_fault("(unreadable)", text), ToServer(line) if is_reply else ToClient(line)]

    def unreadable_from_server(self, head: bytes, tail: bytes, error: UnreadableError) -> list[RelayCommand]:
        message_id = messages.guess_id(head, tail)
        is_reply = message_id is not None and b'"method"' not in head[:64]
        if is_reply and (error.is_json or key_of(message_id) in self._running):
            text = f"Wardkeep withheld the server's reply: {error}. The call did run; ask for less at a time."
            return self.from_server(encode(messages.error_reply(message_id, messages.INTERNAL_ERROR, text)) + b"\n")
        if error.is_json:
            return [ToLog(f"wardkeep: dropped a message from the server: {error}")]
        return [ToLog(head.decode(errors="replace").rstrip())]  # The server's own logging.

    def client_left(self) -> list[RelayCommand]:
        """Calls that are still held must never run."""
        withdrawn: list[RelayCommand] = [Withdraw(request_id) for request_id in self._calls]
        self._calls.clear()
        return withdrawn

    def give_up_on_replies(self, why: str) -> list[RelayCommand]:
        """Each request that is still open gets an error in place of its reply."""
        errors = [messages.error_reply(one, messages.INTERNAL_ERROR, why) for one in self._unanswered.values()]
        self._unanswered.clear()
        return [ToClient(encode(error) + b"\n") for error in errors]

    def forget(self, request_id: str) -> list[RelayCommand]:
        """Nobody waits any more for the line that this request to the daemon was about."""
        self._results.pop(request_id, None)
        self._asking.discard(request_id)
        held = self._calls.pop(request_id, None)
        if not held:
            return []
        never_sent = [_report_end(released, "cancelled") for released in held.released.values()]
        held.released.clear()
        return [Withdraw(request_id), *never_sent]

    def abandon(self, requests: list[Message], status: Status) -> list[RelayCommand]:
        """No reply will come to those of these requests that have none yet. Their ids are free again."""
        calls = (self._running.pop(key_of(request["id"]), None) for request in requests)
        return [_report_end(released, status) for released in calls if released]

    # From the client.

    def _client_message(self, message: Message, held: Held) -> Iterator[RelayCommand]:
        method, key = message.get("method"), key_of(message.get("id"))
        if not self._origin.get("client"):
            self._origin["client"] = _client_name(message)
        if method:
            self._reviewed.pop(key, None)  # The id is being used anew.
        if isinstance(answers := part(message, "params", "inputResponses"), dict):
            self._learn_roots(answers)
        if method in _JUDGED:
            yield self._hold(message, held)
        elif method == "notifications/cancelled":
            yield from self._cancel(message, held)
        elif method in _WATCHED:
            self._watched[key] = message
        elif method is None and key in self._roots_requests:
            self._roots_requests.discard(key)
            self._origin = self._origin | {"roots": _folders_in(part(message, "result", "roots"))}

    def _learn_roots(self, answers: Message) -> None:
        """From revision 2026-07-28, a client names its roots as it repeats the request that needed them."""
        for answer in answers.values():
            if isinstance(roots := part(answer, "roots"), list):
                self._origin = self._origin | {"roots": _folders_in(roots)}

    def _hold(self, message: Message, held: Held) -> ToDaemon:
        params = member(message, "params")
        tool: Any
        if message["method"] == "tools/call":
            tool, arguments = params.get("name"), params.get("arguments")
        else:
            tool, arguments = "resources/read", {"uri": params.get("uri")}
        if fault := self._fault_in(message, tool):
            held.remove(message)
            if "id" in message:
                held.refusals.append(messages.error_reply(message["id"], messages.INVALID_REQUEST, fault))
            return self._report_fault(str(tool), fault, arguments)
        request_id = new_id()
        held.waiting[request_id] = message
        self._calls[request_id] = held
        call = CallFields(id=request_id, tool=tool, server=self._server, origin=self._origin)
        if params.get("inputResponses") or params.get("requestState"):
            call["resumes"] = self._paused.resumed_by(tool, message)
        return ToDaemon(daemon.judge(call, encode({} if arguments is None else arguments), request_id))

    def _fault_in(self, message: Message, tool: Any) -> str:
        if type(message.get("id")) not in (str, int, float):
            return "Wardkeep refused a call that has no id."
        is_name = isinstance(tool, str) and 0 < len(tool) <= _MAX_TOOL_NAME
        if not (is_name and isinstance(message.get("params"), dict)):
            return "Wardkeep refused a call that names no tool."
        key = key_of(message["id"])
        if key in self._running or self._request_holding(key):
            return "Wardkeep refused a call whose id is in use."
        return ""

    def _report_fault(self, tool: str, fault: str, arguments: Any = None) -> ToDaemon:
        """The call has been refused here. The daemon only puts that on record."""
        call = CallFields(tool=tool[:200], server=self._server, origin=self._origin, fault=fault)
        return ToDaemon(daemon.judge(call, encode(arguments or {})))

    def _request_holding(self, key: str) -> str | None:
        """The request to the daemon on which the call with this id waits."""
        for request_id, held in self._calls.items():
            if key_of(held.waiting[request_id]["id"]) == key:
                return request_id
        return None

    def _cancel(self, message: Message, notice: Held) -> Iterator[RelayCommand]:
        key = key_of(part(message, "params", "requestId"))
        self._unanswered.pop(key, None)
        if request_id := self._request_holding(key):
            # The server never heard of the call, so it need not hear of this.
            notice.remove(message)
            held = self._calls.pop(request_id)
            self._asking.discard(request_id)
            held.remove(held.waiting.pop(request_id))
            yield Withdraw(request_id)
            if held is not notice:
                yield from self._pass_on(held)
        elif batch := next((held for held in self._calls.values() if key in held.released), None):
            # It was released, but the rest of its batch still waits.
            batch.remove(next(one for one in batch.members if key_of(one.get("id")) == key))
            yield _report_end(batch.released.pop(key), "cancelled")
        elif released := self._running.get(key):
            # It stays known: the server may answer all the same.
            yield _report_end(released, "cancelled")

    def _pass_on(self, held: Held) -> Iterator[RelayCommand]:
        """Once nothing in a client's line waits, what was released goes on, and what was refused is answered."""
        if held.waiting:
            return
        for key, released in held.released.items():
            self._running[key] = released
        for request in messages.requests_in(held.members):
            if request["method"] != _NEVER_ANSWERED:
                self._unanswered[key_of(request["id"])] = request["id"]
        if held.members:
            yield ToServer(held.line())
        if held.refusals:
            yield ToClient(held.line_of(held.refusals))

    # From the server.

    def _server_message(self, message: Message, held: Held) -> Iterator[RelayCommand]:
        if message.get("method") in _ABOUT_A_TASK and (ended := self._paused.ended_in(message)):
            yield self._report_result(*ended, message, held)
            return
        if "id" not in message:
            return
        key = key_of(message["id"])
        if "method" in message:
            if message["method"] == "roots/list":
                self._roots_requests.add(key)
            return
        self._unanswered.pop(key, None)
        request = self._watched.pop(key, {})
        if released := self._running.pop(key, None):
            yield self._report_result(released, self._paused.note_reply(released, message), message, held)
        elif request.get("method") == "tools/list" and isinstance(tools := part(message, "result", "tools"), list):
            yield ToDaemon(daemon.listed(self._server, encode(tools)))
        elif ended := self._paused.ended_by(request, message):
            yield self._report_result(*ended, message, held)
        elif key in self._reviewed:
            # A resumed stream repeats what the server first sent, which the daemon may have changed.
            held.replace(message, _withheld(message, "the server sent it a second time"))

    def _report_result(self, released: Released, status: Status, reply: Message, held: Held) -> ToDaemon:
        request_id = ""
        if released.review:
            request_id = new_id()
            held.waiting[request_id] = reply
            self._results[request_id] = held
            if "id" in reply:
                self._reviewed[key_of(reply["id"])] = None
        return ToDaemon(daemon.finish(released.call, status, held.bytes_of(reply), request_id))

    # From the daemon.

    def _on_verdict(self, reply: Reply) -> Iterator[RelayCommand]:
        held = self._calls.pop(reply.id)
        message = held.waiting.pop(reply.id)
        judged = reply.body
        if isinstance(judged, Judged) and judged.decision == "allow":
            tool = member(message, "params").get("name") or message["method"]
            held.released[key_of(message["id"])] = Released(judged.call, tool, judged.review)
            if reply.payload:
                held.replace(message, _with_arguments(message, json.loads(reply.payload)))
        else:
            held.remove(message)
            held.refusals.append(messages.refusal(message, _why_refused(reply)))
        if isinstance(judged, Judged) and judged.notices != self._notices:
            yield from (ToLog(f"wardkeep: {notice}") for notice in judged.notices if notice not in self._notices)
            self._notices = judged.notices
        yield from self._pass_on(held)

    def _on_review(self, reply: Reply) -> Iterator[RelayCommand]:
        held = self._results.pop(reply.id)
        result = held.waiting.pop(reply.id)
        if isinstance(reply.body, Failure):
            held.replace(result, _withheld(result, reply.body.message))
        elif reply.payload:
            held.replace(result, json.loads(reply.payload))
        if not held.waiting:
            yield ToClient(held.line())


def _report_end(released: Released, status: Status) -> ToDaemon:
    return ToDaemon(daemon.finish(released.call, status))


def _client_name(message: Message) -> str:
    """A client names itself as it starts, or from revision 2026-07-28 in each request."""
    params = member(message, "params")
    about = params.get("clientInfo") or part(params, "_meta", "io.modelcontextprotocol/clientInfo")
    return str(part(about, "name") or "")[:64]


def _folders_in(roots: Any) -> list[str]:
    if not isinstance(roots, list):
        return []
    folders = []
    for root in roots:
        uri = str(part(root, "uri"))
        if uri.startswith("file://"):
            path = unquote(uri.removeprefix("file://").removeprefix("localhost"))
            is_on_drive = path[2:3] == ":"  # As in /C:/Users.
            folders.append(path[1:] if is_on_drive else path)
    return folders


def _with_arguments(message: Message, arguments: Message) -> Message:
    changed = {"arguments": arguments} if message["method"] == "tools/call" else arguments
    return {**message, "params": {**message["params"], **changed}}


def _why_refused(reply: Reply) -> str:
    if isinstance(reply.body, Failure):
        return f"Wardkeep refused this call: {reply.body.message}. Tell the user."
    assert isinstance(reply.body, Judged)
    return reply.body.message


def _withheld(reply: Message, why: str) -> Message:
    text = f"The call ran, but Wardkeep withheld its result: {why}."
    if "method" not in reply:
        return messages.error_reply(reply["id"], messages.REFUSED, text)
    task = member(reply, "params")
    kept = {name: value for name, value in task.items() if name not in ("result", "statusMessage")}
    return {**reply, "params": {**kept, "status": "failed", "error": {"code": messages.REFUSED, "message": text}}}
