"""The questions that an app puts to its own user.

Such a call is never held. Its question is kept in the queue, the app gets a ticket for it, and the call is paused: it
is on record as asked, and is neither released nor refused.

The answer comes in one of three ways: with the ticket, with the call when the door sends it again, or from the person
who runs Wardkeep. A yes becomes a grant. When the same session makes the same call again, that takes up the paused
one, so the record shows one call from its question to its outcome.
"""

import hashlib
import time
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Answer, Asker, Closure, Notice, Question
from wardkeep.approvals.queue import QuestionQueue
from wardkeep.bounded import sweep
from wardkeep.errors import InputError
from wardkeep.gate import person
from wardkeep.gate.askers import asker_of, asks_app
from wardkeep.gate.consent import Consent
from wardkeep.gate.passage import Passage
from wardkeep.gate.recorder import Recorder, body_of_question
from wardkeep.gate.steps import Steps
from wardkeep.gate.tickets import Tickets, question_named_by
from wardkeep.home import Home
from wardkeep.model import Effect, Verdict
from wardkeep.privacy.secrets import mask
from wardkeep.record.events import CallBody
from wardkeep.store import Store

_KEPT_SECONDS = 14 * 86400


class TicketAnswer(Struct):
    ticket: str
    choice: Literal["once", "session", "deny"]
    """Never "always", which would reach beyond the app."""
    by: str = ""


class AppQuestion(Struct, frozen=True):
    """What the app is given."""

    reason: str
    rule: str
    effects: tuple[Effect, ...]
    tool: str
    arguments: dict[str, Any]
    ticket: str
    shown: str
    """The app sends this back with its choice."""


class _Paused(Struct, frozen=True):
    call: str
    question: str
    body: CallBody
    """As it is on record, for the refusal that follows a no. The call may never be made again."""
    since: float
    answer: Answer | None = None


class AppQuestions:
    """It is also one of the queue's channels, which reaches nobody, so that it hears how each question closes."""

    def __init__(self, home: Home, store: Store, questions: QuestionQueue, recorder: Recorder) -> None:
        self.steps = Steps(store)
        self._questions = questions
        self._recorder = recorder
        self._tickets = Tickets(home)
        self._paused = store.on_disk("paused calls", _Paused)
        questions.channels.append(self)

    def would_pause(self, passage: Passage) -> bool:
        paused = self._paused.get(_key_of(passage))
        return passage.needs_person and asks_app(passage.arrival) and not (paused and _is_denied(paused))

    def take_up(self, passage: Passage) -> Passage:
        """Go on from where this very call was paused, if it was."""
        if passage.refusal or not asks_app(passage.arrival):
            return passage
        pausing = passage.arrival.call.pausing
        if pausing and pausing.choice == "deny" and not passage.needs_person:
            # Someone else said yes while the app was asking.
            passage = replace(passage, refusal=person.denied(passage.assessed.verdict, _channel("")))
        paused = self._paused.pop(_key_of(passage), None)
        if not paused:
            return passage
        arrival = replace(passage.arrival, call=replace(passage.arrival.call, id=paused.call))
        channel = paused.answer.channel if paused.answer else ""
        passage = replace(
            passage,
            arrival=arrival,
            examination=replace(passage.examined, arrival=arrival),
            consent=Consent(paused.question, channel),
        )
        if not _is_denied(paused):
            return passage
        self.steps.note_denial(arrival)
        return replace(passage, refusal=person.denied(passage.assessed.verdict, channel), is_on_record=True)

    def ask(self, passage: Passage) -> Passage:
        """Pause the call, unless it has come with the app's choice on this very question."""
        examination, verdict = passage.examined, passage.assessed.verdict
        question = self._questions.post(person.question_about(examination, passage.assessed, time_left=0))
        if not self._questions.keep(question):
            return replace(passage, refusal=person.unanswered(passage.assessed, question, is_kept=False))
        body = body_of_question(examination, verdict, question.id)
        if passage.consent.question != question.id:
            self._recorder.record_question(examination, verdict, question.id)
        self._paused[_key_of(passage)] = _Paused(examination.call.id, question.id, body, time.time())
        self.steps.note_pause(passage.arrival)
        if choice := _choice_on(question, passage):
            self._answer(question, choice, by="")
            return self.take_up(replace(passage, has_used_choice=True))
        return replace(
            passage,
            question=question,
            consent=Consent(question.id),
            ticket=self._tickets.ticket_for(question),
            refusal=_waiting(verdict),
            is_on_record=True,
        )

    def question_for_app(self, passage: Passage) -> AppQuestion | None:
        """If the call has just been paused."""
        question = passage.question
        if not (question and passage.ticket):
            return None
        effects = passage.assessed.verdict.effects
        return AppQuestion(
            question.reason,
            question.rule,
            effects,
            question.tool,
            question.arguments,
            passage.ticket,
            _digest_of(question),
        )

    def answer(self, given: TicketAnswer) -> None:
        """Raises InputError unless the ticket is for a question that is open."""
        question = self._questions.get(question_named_by(given.ticket))
        # One message for both, so that a guess shows nothing of the questions of others.
        if not (question and self._tickets.is_for(given.ticket, question)):
            raise InputError(
                "no open question has that ticket: it has been answered, has expired or was asked on another machine "
                "or in another state folder; resume the run, which asks again if it needs to"
            )
        self._answer(question, given.choice, given.by)

    def sweep(self, now: float) -> Iterator[None]:
        yield from sweep(self._paused, lambda paused: now - paused.since > _KEPT_SECONDS)
        yield from self.steps.sweep(now)

    def withdraw(self, question: Question, closure: Closure) -> None:
        if not (question.asker and question.asker.asks_app):
            return
        key = _key(question.asker)
        paused = self._paused.get(key)
        if not (paused and paused.question == question.id):
            return
        paused = replace(paused, answer=closure.answer)
        if closure.answer:
            self._paused[key] = paused
        else:
            del self._paused[key]
        if _is_denied(paused) or not closure.answer:
            self._recorder.record_late_refusal(paused.call, question, paused.body, closure.answer)

    def reaches_person(self, pid: int) -> bool:
        return False

    def show(self, question: Question) -> None:
        pass

    def tell(self, notice: Notice) -> None:
        pass

    def _answer(self, question: Question, choice: Literal["once", "session", "deny"], by: str) -> None:
        answer = Answer(choice, _channel(by))
        self._recorder.record_answer(question, answer)
        self._questions.answer(question.id, answer)


def _choice_on(question: Question, passage: Passage) -> Literal["once", "session", "deny"] | None:
    """A yes holds only for what was shown. A no holds in any case."""
    pausing = passage.arrival.call.pausing
    if not pausing or passage.has_used_choice:
        return None
    return pausing.choice if pausing.choice == "deny" or pausing.shown == _digest_of(question) else None


def _digest_of(question: Question) -> str:
    """Of all that a yes would consent to."""
    return hashlib.sha256(msgspec.json.encode(question.asks, order="deterministic")).hexdigest()


def _channel(by: str) -> str:
    return f"app:{mask(by)}" if by else "app"


def _waiting(verdict: Verdict) -> Verdict:
    reason = f"{verdict.reason} That needs an approval, which has been asked for and has not come yet."
    instead = "Tell the user that it is waiting. Once it is approved, make the same call again."
    return replace(verdict, decision="deny", reason=reason, instead=instead)


def _is_denied(paused: _Paused) -> bool:
    return bool(paused.answer and paused.answer.choice == "deny")


def _key_of(passage: Passage) -> str:
    return _key(asker_of(passage.arrival))


def _key(asker: Asker) -> str:
    return f"{asker.owner} {asker.fingerprint}"
