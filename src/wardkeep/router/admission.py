"""Takes a routed task, and later its patch, through the daemon: onto the record, and before a person if need be."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.home import Home
from wardkeep.ipc.connection import connect, request_once
from wardkeep.ipc.messages import FINISH, JUDGE, Asking, CallFields, OutcomeFields, RoutedTaskFields
from wardkeep.ipc.origin import own_origin
from wardkeep.privacy.redaction import redact
from wardkeep.record.events import canonical
from wardkeep.router.scores import Routing
from wardkeep.visible import shortened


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

    def task(
        self, task: str, routing: Routing, goes_to: str, files: tuple[str, ...] = ()
    ) -> contextlib.AbstractContextManager[None]:
        """Raises NotAdmittedError. The record and the question get the task without its personal data."""
        arguments: dict[str, Any] = {
            "task": redact(task).text,
            "route": routing.route,
            "scores": routing.scores,
            "reasons": routing.reasons,
            "goes_to": goes_to,
            "files": files,
        }
        call = CallFields(tool="Task")
        if routing.route in ("CONFIRM", "BLOCKED"):
            target = _target(arguments["task"], goes_to, arguments)
            call["routed"] = RoutedTaskFields(route=routing.route, target=target, because=_because(routing))
        return self._call(call, arguments, lambda asking: self.on_question(asking, True))

    def patch(self, text: str) -> contextlib.AbstractContextManager[None]:
        return self._call(
            CallFields(tool="apply_patch"), {"input": text}, lambda asking: self.on_question(asking, False)
        )

    @contextlib.contextmanager
    def _call(self, call: CallFields, arguments: dict[str, Any], on_asking: Callable[[Asking], None]) -> Iterator[None]:
        origin = own_origin("router", self.cwd, self.client) | {"conversation": self.conversation, "pid": 0}
        call = call | {"origin": origin, "deadline": self.deadline}
        try:
            with connect(self.home) as connection:
                connection.socket.settimeout(self.deadline + 5)
                judged = connection.request(JUDGE, call, msgspec.json.encode(arguments), on_asking)
        except OSError as error:
            raise UnavailableError("the daemon stopped before it answered, so nothing ran; try again") from error
        if judged.decision != "allow":
            remedy = f" Run `wardkeep approvals allow {judged.question}`, and send the same task again."
            raise NotAdmittedError(f"{judged.reason}{remedy if judged.question else ''} [{judged.rule}]")
        outcome = OutcomeFields(call=judged.call, status="error")
        try:
            yield
            outcome["status"] = "ok"
        finally:
            with contextlib.suppress(WardkeepError):
                request_once(self.home, FINISH, outcome, b"null")


def _target(task: str, goes_to: str, arguments: dict[str, Any]) -> str:
    digest = hashlib.sha256(canonical(arguments)).hexdigest()[:16]
    return f'"{shortened(" ".join(task.split()), 60)}" on {shortened(goes_to, 30)} ({digest})'


def _because(routing: Routing) -> str:
    grounds = "; ".join(ground.rstrip(".") for ground in routing.grounds)
    scores = ", ".join(f"{aspect} {score}" for aspect, score in routing.scores.items())
    return f"{routing.reasons[0].rstrip('.')}: {grounds} ({scores})."
