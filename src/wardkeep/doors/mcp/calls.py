"""What the relay keeps about calls: those that it holds, those that it has released, and those that will go on."""

from typing import NamedTuple

from wardkeep.bounded import BoundedDict
from wardkeep.doors.mcp.messages import Message, encode, member, members_of, part
from wardkeep.ipc.messages import Status

MAX_REMEMBERED = 10_000
"""Peers may never answer, so what is kept for them is bounded."""

_TASK_FAILURES: dict[str, Status] = {"failed": "error", "cancelled": "cancelled"}


class Released(NamedTuple):
    call: str
    tool: str
    review: bool
    """Whether the daemon must see the result before the client does."""


class Held:
    """A line that waits on the daemon: one message, or a batch, which goes on as a whole."""

    def __init__(self, line: bytes, parsed: Message | list[Message]) -> None:
        self._line: bytes | None = line
        """None once a message in it has been changed."""
        self._is_batch = isinstance(parsed, list)
        self.members = list(members_of(parsed))
        self.waiting: dict[str, Message] = {}
        """By the id of the request to the daemon."""
        self.refusals: list[Message] = []
        self.released: dict[str, Released] = {}

    def remove(self, message: Message) -> None:
        self.members = [other for other in self.members if other is not message]
        self._line = None

    def replace(self, message: Message, by: Message) -> None:
        self.members = [by if other is message else other for other in self.members]
        self._line = None

    def line(self) -> bytes:
        """The bytes that came, unless something had to change."""
        return self._line or self.line_of(self.members)

    def line_of(self, members: list[Message]) -> bytes:
        return encode(members if self._is_batch else members[0]) + b"\n"

    def bytes_of(self, message: Message) -> bytes:
        """One message alone, as it came where that can be had."""
        return self._line if self._line and not self._is_batch else encode(message)


class Paused:
    """Calls whose result will come in reply to a later request: a task, or another round of input."""

    def __init__(self) -> None:
        self._tasks = BoundedDict[str, Released](MAX_REMEMBERED)
        self._rounds = BoundedDict[str, str](MAX_REMEMBERED)

    def note_reply(self, released: Released, reply: Message) -> Status:
        """Returns how the call stands after its reply."""
        result = member(reply, "result")
        if result.get("resultType") == "input_required":
            self._rounds[f"{released.tool} {result.get('requestState')}"] = released.call
            return "paused"
        task = member(result, "task").get("taskId")
        if not task and result.get("resultType") == "task":
            task = result.get("taskId")
        if task:
            self._tasks[str(task)] = released
            return "paused"
        return _status(reply)

    def resumed_by(self, tool: str, request: Message) -> str:
        return self._rounds.pop(f"{tool} {part(request, 'params', 'requestState')}", "")

    def ended_in(self, notice: Message) -> tuple[Released, Status] | None:
        """A notification about a task holds all that a reply to `tasks/get` would."""
        task = member(notice, "params")
        return self.ended_by({"method": "tasks/get", "params": task}, {"result": task})

    def ended_by(self, request: Message, reply: Message) -> tuple[Released, Status] | None:
        """The call whose task this exchange ends, and how."""
        released = self._tasks.get(str(part(request, "params", "taskId")))
        if not released:
            return None
        # In 2025-11-25 a task's result comes from tasks/result; later, inside tasks/get.
        standing = str(part(reply, "result", "status"))
        if request["method"] == "tasks/result" or (standing == "completed" and part(reply, "result", "result")):
            return released, _status(reply)
        return (released, _TASK_FAILURES[standing]) if standing in _TASK_FAILURES else None


def _status(reply: Message) -> Status:
    result = member(reply, "result")
    failed = "error" in reply or result.get("isError") or member(result, "result").get("isError")
    return "error" if failed else "ok"
