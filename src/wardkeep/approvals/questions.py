"""What a person is asked, and what they may answer."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from wardkeep.errors import InputError
from wardkeep.model import Ruling

Choice = Literal["once", "session", "always", "deny"]
Width = Literal["shown", "tool", "server", "folder"]

CONFIRMATIONS: dict[Choice, str] = {
    "once": "Allowed once",
    "session": "Allowed for this session",
    "always": "Always allowed",
    "deny": "Denied",
}


class Asker(Struct, frozen=True, kw_only=True):
    """Who makes a call, and which call it is. An answer belongs to these."""

    client: str
    project: str
    session: str
    is_customer: bool = False
    """Whether an app named the session. Each of those stands for another of its users, and they share no answer."""
    asks_app: bool = False
    """Whether the call's questions go to the app that makes it. An answer to those covers no other kind of call."""
    gist: str
    """Equal for calls that differ only in fields which change nothing, such as a command's description."""
    fingerprint: str

    @property
    def owner(self) -> str:
        """Whose an app's call is, across the app's restarts: its customer's, or else the app's as a whole."""
        return self.session if self.is_customer else self.project

    def is_same_for_app(self, other: "Asker") -> bool:
        return (self.asks_app, self.owner, self.gist) == (other.asks_app, other.owner, other.gist)


class Question(Struct, kw_only=True):
    """Secrets are masked throughout. Everything else is as the agent wrote it, so show it as text."""

    id: str = ""
    call: str
    fingerprint: str
    session: str
    client: str
    project: str = ""
    """The first root of the session's workspace. Empty if it has none."""
    asker: Asker | None = None
    """The first release stored none, and no project."""
    server: str
    tool: str
    arguments: dict[str, Any]
    cwd: str
    pid: int = 0
    """The door's process, whose environment names the screen to ask on."""
    rule: str
    reason: str
    because: str = ""
    deed: str = ""
    """The two parts of the reason, as in a verdict. An earlier release stored neither."""
    asks: tuple[Ruling, ...]
    folders: tuple[str, ...] = ()
    """Those to which a yes can be widened."""
    undoable: bool = False
    asked_at: float
    waits_until: float
    """After this the call is refused, and a yes lets one identical retry through."""

    @property
    def rules(self) -> frozenset[str]:
        """Every rule that asks about the call. `rule` names only one of them."""
        return frozenset(ask.rule for ask in self.asks)

    @property
    def is_held(self) -> bool:
        """Whether its call still waits for the answer."""
        return self.waits_until > time.time()

    @property
    def is_widening(self) -> bool:
        """Whether it asks to open a path to confined commands, and not to let a call through."""
        return any(ask.about == "widening" for ask in self.asks)

    @property
    def needs_own_yes(self) -> bool:
        """No standing grant covers a loss that could not be counted, or spending past a cap."""
        is_counted = all(ask.effect.loss.complete for ask in self.asks if ask.effect and ask.effect.loss)
        return not is_counted or any(ask.about == "cap" for ask in self.asks)

    def is_about(self, asker: Asker) -> bool:
        """Whether this is that call, from that session. An app's question outlasts the app's process."""
        if asker.asks_app or (self.asker and self.asker.asks_app):
            return bool(self.asker and self.asker.is_same_for_app(asker))
        if self.session != asker.session:
            return False
        return self.asker.gist == asker.gist if self.asker else self.fingerprint == asker.fingerprint


class Answer(Struct, frozen=True):
    choice: Choice
    channel: str
    width: Width = "shown"
    everywhere: bool = False
    """Whether an Always holds in every project, and not only in the one that asked."""


class Closure(Struct, frozen=True):
    """Why a question is no longer open. It is `settled` when a lock, a snooze or a grant decided its call."""

    cause: Literal["answered", "settled", "replaced", "cancelled", "expired", "overflowed"]
    answer: Answer | None = None

    def __str__(self) -> str:
        if self.answer:
            return f"{CONFIRMATIONS[self.answer.choice].lower()} on {self.answer.channel}"
        return self.cause


Answerer = Callable[[Sequence[str], Answer], list[Question]]
"""Gives one answer to those of some questions that are still open. Raises InputError if none is."""


class Notice(Struct, frozen=True):
    """Something that the person should know at once, and need not answer. Its text is masked."""

    notice: str
    pid: int = 0
    """The door's process, as for a question."""


class Channel(Protocol):
    """A way to reach the person. Its methods must not block."""

    def reaches_person(self, pid: int) -> bool:
        """Whether someone would really notice a question from that process. If not, a hook lets its client ask."""

    def show(self, question: Question) -> None:
        """Called again, with the same id, when a kept question's call is retried."""

    def withdraw(self, question: Question, closure: Closure) -> None: ...

    def tell(self, notice: Notice) -> None: ...


def not_open(numbers: str) -> InputError:
    return InputError(
        f"no open question {numbers}: it was answered, or its call was cancelled; "
        "`wardkeep approvals list` shows the open ones"
    )


def confirmation(choice: Choice, answered: Sequence[Question], which: str = "") -> str:
    """What the person is told after answering. `which` names the questions."""
    words = f"{CONFIRMATIONS[choice]}: {which}." if which else f"{CONFIRMATIONS[choice]}."
    needs_retry = any(question.is_widening or not question.is_held for question in answered)
    if choice != "deny" and needs_retry:
        words += " Have the agent try the call again."
    return words
