"""Holds the open questions, shows them on every channel, and takes the first answer.

A question is held while its call waits. If nobody answers in time the call is refused, but the question is kept: a
later yes becomes a grant, which lets the agent's retry through. No question makes way for a newer one, and
whenever a kept one closes unanswered, `on_lapse` is told, for the record.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep.approvals.denials import Denials
from wardkeep.approvals.grants import Grant, Grants
from wardkeep.approvals.questions import Answer, Asker, Channel, Closure, Notice, Question, not_open
from wardkeep.approvals.widths import check_width
from wardkeep.home import Home
from wardkeep.store import PersistentDict, Store, read_only_store

MAX_KEPT = 10_000
KEPT_SECONDS = 7 * 86400

log = logging.getLogger(__name__)


class Resolution(NamedTuple):
    """How a wait ended. With no answer, the question became moot."""

    answer: Answer | None = None
    grant: Grant | None = None
    """For this call alone."""


class _Waiter(NamedTuple):
    resolution: asyncio.Future[Resolution]
    still_needed: Callable[[], bool]


def stored_questions(store: Store) -> PersistentDict[Question]:
    """The open questions, by their numbers."""
    return store.mapping("questions", Question)


def open_questions(home: Home) -> dict[str, Question]:
    """Read from the store, so it needs no daemon."""
    with read_only_store(home) as store:
        return dict(stored_questions(store))


class QuestionQueue:
    def __init__(self, store: Store, grants: Grants, on_lapse: Callable[[Question, Closure], None]) -> None:
        self.channels: list[Channel] = []
        self.denials = Denials(store)
        self.closing = False
        """Set when the daemon ends: its questions then pass to the next one."""
        self._grants = grants
        self._on_lapse = on_lapse
        self._questions = stored_questions(store)
        self._counters = store.mapping("counters", int)
        self._waiters: dict[str, _Waiter] = {}

    def reaches_person(self, pid: int) -> bool:
        return any(self._on_each_channel(lambda channel: channel.reaches_person(pid)))

    @contextlib.contextmanager
    def asking_on(self, channel: Channel) -> Iterator[None]:
        self.channels.append(channel)
        try:
            yield
        finally:
            self.channels.remove(channel)

    def tell(self, notice: Notice) -> None:
        self._on_each_channel(lambda channel: channel.tell(notice))

    def is_open(self, question_id: str) -> bool:
        return question_id in self._questions

    def get(self, question_id: str) -> Question | None:
        return self._questions.get(question_id)

    def questions(self) -> list[Question]:
        return list(self._questions.values())

    def post(self, question: Question) -> Question:
        """Number and keep a question. A retry takes over its kept question, if that showed the same thing."""
        number = ""
        for kept in self._kept_about(question.asker):
            if kept.asks == question.asks:
                number = kept.id
            elif kept.cwd == question.cwd:
                self._lapse(kept, Closure("replaced"))
        question = replace(question, id=number or self._next_number())
        self._questions[question.id] = question
        return question

    def keep(self, question: Question) -> bool:
        """For a question whose call has stopped waiting. False if there is no room, and it has been closed."""
        if len(self._questions) - len(self._waiters) <= MAX_KEPT:
            return True
        self._lapse(question, Closure("overflowed"))
        return False

    def offer(self, question: Question) -> str:
        """Put a question for which no call waits. Returns its number, or nothing if it has been answered no."""
        if self.denials.stands_against_loss(question.asks):
            return ""
        in_session = (kept for kept in self._kept() if kept.session == question.session)
        if twin := next((kept for kept in in_session if kept.asks == question.asks), None):
            self._questions[twin.id] = replace(question, id=twin.id)  # A "once" is for the latest such call.
            return twin.id
        question = self.post(question)
        self._on_each_channel(lambda channel: channel.show(question))
        return question.id

    async def wait(self, question: Question, seconds: float, still_needed: Callable[[], bool]) -> Resolution:
        """Raises TimeoutError if nobody answers; the question is then kept. Cancelling withdraws it."""
        waiter = _Waiter(asyncio.get_running_loop().create_future(), still_needed)
        self._waiters[question.id] = waiter
        self._on_each_channel(lambda channel: channel.show(question))
        try:
            async with asyncio.timeout(seconds):
                return await waiter.resolution
        except asyncio.CancelledError:
            if not self.closing:
                self._close(question, Closure("cancelled"))
            raise
        finally:
            del self._waiters[question.id]

    def answer(self, question_id: str, answer: Answer) -> Question:
        question = self.answerable(question_id, answer)
        self.denials.note(question, answer)
        if answer.choice in ("session", "always"):
            self._grants.add(Grant.answering(question, answer))
        once = _grant_for_this_call(question, answer)
        waiter = self._waiters.get(question_id)
        if waiter and not waiter.resolution.done():
            # The grant goes straight to the waiting call and is stored nowhere, so it dies with that call.
            waiter.resolution.set_result(Resolution(answer, once))
        elif once:
            self._grants.add(once)
        self._close(question, Closure("answered", answer))
        self.reconsider()
        return question

    def reconsider(self) -> None:
        """Release the waiting calls that no longer need an answer."""
        for question_id, waiter in list(self._waiters.items()):
            if not waiter.resolution.done() and not waiter.still_needed():
                self._close(self._questions[question_id], Closure("settled"))
                waiter.resolution.set_result(Resolution())

    def settle(self, asker: Asker, cwd: str) -> None:
        """Close the kept question about a call that has now been released."""
        for question in self._kept_about(asker):
            if question.cwd == cwd:
                self._lapse(question, Closure("settled"))

    def forget_expired(self, now: float) -> None:
        self.denials.forget_expired(now)
        for question in self._kept():
            if abs(now - question.waits_until) > KEPT_SECONDS:
                self._lapse(question, Closure("expired"))

    def answerable(self, question_id: str, answer: Answer) -> Question:
        """Raises InputError if the question is not open, or cannot take this answer."""
        question = self._questions.get(question_id)
        if not question:
            raise not_open(question_id)
        check_width(question, answer)
        return question

    def _kept(self) -> list[Question]:
        """Those whose calls no longer wait."""
        return [question for question in self._questions.values() if question.id not in self._waiters]

    def _kept_about(self, asker: Asker | None) -> list[Question]:
        return [question for question in self._kept() if asker and question.is_about(asker)]

    def _next_number(self) -> str:
        # Numbers are never reused, so a late answer cannot land on another question.
        self._counters["question"] = self._counters.get("question", 0) + 1
        return str(self._counters["question"])

    def _lapse(self, question: Question, closure: Closure) -> None:
        self._on_lapse(question, closure)
        self._close(question, closure)

    def _close(self, question: Question, closure: Closure) -> None:
        if self._questions.pop(question.id, None):
            self._on_each_channel(lambda channel: channel.withdraw(question, closure))

    def _on_each_channel(self, action: Callable[[Channel], object]) -> list[object]:
        results = []
        for channel in list(self.channels):
            try:
                results.append(action(channel))
            except Exception:
                # A broken channel must not silence the others. The call stays held either way.
                log.exception("channel %s failed", type(channel).__name__)
        return results


def _grant_for_this_call(question: Question, answer: Answer) -> Grant | None:
    """Any yes holds for the call that was shown, even where no standing grant can cover it."""
    if answer.choice == "deny" or (answer.choice != "once" and not question.needs_own_yes):
        return None
    return Grant.answering(question, Answer("once", answer.channel))
