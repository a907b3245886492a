"""Takes a routed task, and later its patch, through the daemon: onto the record, and before a person if need be."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import Home
from wardkeep.ipc.connection import connect, request_once
from wardkeep.ipc.messages import FINISH, JUDGE, Asking, CallFields, OutcomeFields
from wardkeep.ipc.origin import own_origin
from wardkeep.llm.replies import Usage
from wardkeep.router.task_calls import TOOL, TaskCall, why_held

_GRACE_SECONDS = 5


class NotAdmittedError(WardkeepError):
    """The task or its patch was refused, or nobody said yes."""


class Admission(NamedTuple):
    home: Home
    cwd: str
    client: str
    conversation: str
    deadline: float
    on_question: Callable[[Asking, bool], None] = lambda *_: None
    """Also told whether the question is about the task, and not its patch."""

    def task(self, task: TaskCall, usages: Sequence[Usage] = ()) -> contextlib.AbstractContextManager[None]:
        """Raises NotAdmittedError. What `usages` holds when the block ends goes on record."""
        call = CallFields(tool=TOOL)
        if task.routed:
            call["routed"] = msgspec.to_builtins(task.routed)
        return self._call(call, task.arguments, usages)

    def patch(self, text: str) -> contextlib.AbstractContextManager[None]:
        return self._call(CallFields(tool="apply_patch"), {"input": text}, ())

    @contextlib.contextmanager
    def _call(self, call: CallFields, arguments: dict[str, Any], usages: Sequence[Usage]) -> Iterator[None]:
        outcome = OutcomeFields(call=self._released(call, arguments), status="error")
        try:
            yield
            outcome["status"] = "ok"
        finally:
            if usages:
                outcome["usage"] = summed(usages)
            with contextlib.suppress(WardkeepError):
                request_once(self.home, FINISH, outcome, b"null")

    def _released(self, call: CallFields, arguments: dict[str, Any]) -> str:
        """The call's id."""
        origin = own_origin("router", self.cwd, self.client) | {"conversation": self.conversation, "pid": 0}
        call = call | {"origin": origin, "deadline": self.deadline}

        def on_asking(asking: Asking) -> None:
            self.on_question(asking, call["tool"] == TOOL)

        try:
            with connect(self.home) as connection:
                connection.socket.settimeout(self.deadline + _GRACE_SECONDS)
                judged = connection.request(JUDGE, call, msgspec.json.encode(arguments), on_asking)
        except OSError as error:
            raise UnavailableError("the daemon stopped before it answered, so nothing ran; try again") from error
        if judged.decision != "allow":
            raise NotAdmittedError(why_held(judged.reason, judged.rule, judged.question))
        return judged.call


def summed(usages: Sequence[Usage]) -> dict[str, int]:
    """A count that the service did not report is absent, and not zero."""
    total = {"requests": len(usages)}
    if inputs := [usage.input for usage in usages if usage.input is not None]:
        total["input_tokens"] = sum(inputs)
    if outputs := [usage.output for usage in usages if usage.output is not None]:
        total["output_tokens"] = sum(outputs)
    return total
