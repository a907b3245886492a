"""An app's own questions: what `on_ask` is given, and `wardkeep.answer`."""

import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any, Literal, get_args

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.ipc.connection import request_once
from wardkeep.ipc.messages import ANSWER_TICKET, TicketAnswerFields

Choice = Literal["once", "session", "deny"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
MAX_BY_CHARACTERS = 200


@dataclasses.dataclass(frozen=True)
class Effect:
    kind: str
    target: str
    path: str = ""
    host: str = ""
    amount: float | None = None
    recipients: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True)
class Question:
    """Secrets are masked throughout. Everything else is as the model wrote it, so show it as text."""

    reason: str
    rule: str
    effects: tuple[Effect, ...]
    tool: str
    arguments: dict[str, Any]
    # Not in `repr`, since frameworks show the model the text of an exception, which may hold the question.
    ticket: str = dataclasses.field(repr=False)
    """Whoever has it can answer, so keep it from the model."""
    tool_call_id: str = ""
    """The framework's id for the call, where resuming takes one."""

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Question":
        known = _known(cls, fields)
        known["effects"] = tuple(map(_effect, fields["effects"]))
        return cls(**known)


OnAsk = Callable[[Question], Choice | Awaitable[Choice | None] | None]


def answer(ticket: str, choice: Choice, by: str = "") -> None:
    """Answer one of this app's questions, from any of its processes. The record names `by` as the one who answered.

    After a yes, the same call in the same session goes through. Raises WardkeepError if the question is no longer open.
    """
    if choice not in CHOICES:
        raise InputError(f'answer: the choice must be "once", "session" or "deny", not {choice!r}')
    if not (isinstance(ticket, str) and ticket.isascii()):
        raise InputError("answer: that is not a ticket; give the `ticket` of the question")
    if not (isinstance(by, str) and by.isprintable() and len(by) <= MAX_BY_CHARACTERS):
        raise InputError(f"answer: `by` must be one line of at most {MAX_BY_CHARACTERS} characters, such as a name")
    request_once(Home(), ANSWER_TICKET, TicketAnswerFields(ticket=ticket, choice=choice, by=by))


def _effect(fields: dict[str, Any]) -> Effect:
    known = _known(Effect, fields)
    known["recipients"] = tuple(fields.get("recipients", ()))
    return Effect(**known)


def _known(shape: Any, fields: dict[str, Any]) -> dict[str, Any]:
    """The daemon says more than an app needs."""
    return {field.name: fields[field.name] for field in dataclasses.fields(shape) if field.name in fields}
