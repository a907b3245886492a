"""The way of a call: effects, policy, session, reviewers, person, undo, record. Any failure ends in a refusal.

Each wait gives the world time to change, so each is followed by a fresh run of the checks. A call is released only
straight after such a run, with no wait in between.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Question
from wardkeep.approvals.queue import QuestionQueue
from wardkeep.approvals.switches import Switches
from wardkeep.effects.describe import describe
from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.gate import person
from wardkeep.gate.assessor import Assessor
from wardkeep.gate.checks import why_no_undo
from wardkeep.gate.consent import NOT_ASKED, Assessment, Consent
from wardkeep.gate.device import DeviceReader
from wardkeep.gate.examination import Arrival, Examination, fingerprint
from wardkeep.gate.open_calls import OpenCall, OpenCalls
from wardkeep.gate.recorder import Recorder
from wardkeep.gate.verdicts import refusal
from wardkeep.home import Home
from wardkeep.ids import new_id
from wardkeep.message_limits import Buffer
from wardkeep.model import Call, Outcome, Verdict
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.privacy.secrets import mask
from wardkeep.record.writer import RecordWriter
from wardkeep.session.state import Session
from wardkeep.store import Store
from wardkeep.undo.store import Manifest, UndoStore

_MARGIN_SECONDS = 2.0
"""Kept back from a door's deadline, for the refusal to reach it."""

_NO_SESSION = Session(id="")
"""For the record of a call that fails before it is placed."""

OnQuestion = Callable[[Question], object]

log = logging.getLogger(__name__)


class Judgement(Struct, frozen=True):
    """The verdict is `ask` only if the client is to put the question, or if it is not enforced."""

    call: str
    verdict: Verdict
    question: str = ""
    arguments: dict[str, Any] | None = None
    """What the tool is to get in place of the agent's arguments, if they were redacted."""
    needs_review: bool = False
    """Whether the gate must see the result before the model does."""
    ends_session: bool = False


class Completion(Struct, frozen=True):
    replacement: bytes
    """What the model is to see in place of the result, if that was redacted."""
    ends_session: bool


class Gate:
    """One for each state folder, in the process that holds the daemon's lock. Use it from one event loop."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.store = Store(home.state)
        self.record = RecordWriter(home)
        self.undo = UndoStore(home)
        self.switches = Switches(self.store)
        self.assessor = Assessor(home, self.store, PolicyFiles(home, self.store, forgiving=True))
        self.contexts = self.assessor.contexts
        self.memory = self.assessor.memory
        self.questions = QuestionQueue(self.store, self.memory.grants)
        self.open_calls = OpenCalls(home, self.memory.sessions)
        self._device = DeviceReader(self.store)
        self._recorder = Recorder(self.record)

    async def judge(self, call: Call, on_question: OnQuestion = lambda _: None) -> Judgement:
        """The verdict is on record when this returns."""
        due = time.monotonic() + call.deadline - min(_MARGIN_SECONDS, call.deadline / 4)
        call = call if call.id else replace(call, id=new_id())
        arrival = Arrival(call, fingerprint(call), _NO_SESSION)
        examination: Examination | None = None
        consent = NOT_ASKED
        try:
            # 1. The call joins its session.
            arrival = self._place(arrival)
            if call.fault:
                return self._refuse(arrival, None, consent, refusal("malformed", call.fault, author="door"))
            if self.open_calls:
                await asyncio.sleep(0)  # A result that came in the same instant, through another door, goes first.

            # 2. Its effects, and what they add up to in the session.
            examination = await self.assessor.examine(arrival)

            # 3. The policy, and every other check. A model judges only what those would let through.
            assessment = self._assess(examination, consent)
            if examination.policy.settings.judge and not (assessment.verdict.refuses or arrival.first_crossing):
                examination = await self._consult_judge(examination, due)
                assessment = self._assess(examination, consent)

            is_saved = bool(arrival.first_crossing and arrival.first_crossing.saved)
            needs_saving = examination.loses and not is_saved
            while not assessment.verdict.refuses:
                if assessment.needs_answer and not self._leaves_to_client(call, consent):
                    # 4. The person.
                    question = self.questions.post(person.question_about(examination, assessment.verdict, _left(due)))
                    consent = Consent(question.id, grants=consent.grants)
                    consent = await self._ask(examination, assessment.verdict, question, consent, on_question)
                    if consent.refusal:
                        return self._refuse(arrival, examination, consent, consent.refusal)
                    examination = await self.assessor.examine_again(examination)
                    needs_saving = examination.loses
                elif needs_saving:
                    # 5. A copy of what would be lost.
                    examination, is_saved = await self._save(examination)
                    needs_saving = False
                else:
                    # 6. The record.
                    return self._release(examination, consent, assessment, is_saved)
                assessment = self._assess(examination, consent)
            self.memory.note_refusal(examination, assessment)
            return self._refuse(arrival, examination, consent, assessment.verdict)
        except asyncio.CancelledError:
            withdrawn = refusal("cancelled", "The call was withdrawn before it ran.")
            self._refuse(arrival, examination, consent, withdrawn, status="cancelled")
            raise
        except Exception as error:  # noqa: BLE001 (fail closed)
            return self._refuse(arrival, examination, consent, _refusal_for(error))

    async def finish(self, outcome: Outcome, result: Buffer) -> Completion:
        """Inspect a released call's result, and record how the call ended."""
        call = await self._call_of(outcome)
        if call.left_to_client and outcome.status == "ok":
            self.memory.pins.accept(call.server, call.crossing.answered)  # It ran, so the client's prompt got a yes.
        self.open_calls.note_outcome(call.id, outcome.status)
        try:
            replacement = await self.memory.results.take(call.session, call.awaited, result) if result else b""
        finally:
            if call.id:
                await self._recorder.record_outcome(
                    call.id, call.session.id, call.origin.client, outcome.status, result
                )
        return Completion(replacement, bool(call.session.ended))

    @property
    def is_in_place(self) -> bool:
        """Whether what it writes still goes to the files in the state folder."""
        return self.store.in_place and self.record.in_place

    def close(self) -> None:
        self.record.close()
        self.store.close()

    def _place(self, arrival: Arrival) -> Arrival:
        """A call that crosses a second time keeps the id, the session and the place that it had."""
        call = arrival.call
        if first := self.open_calls.claim(call, arrival.fingerprint):
            return Arrival(replace(call, id=first.id), arrival.fingerprint, first.session, first.number, first.crossing)
        session = self.memory.sessions.of(call.origin)
        return Arrival(call, arrival.fingerprint, session, session.trail.next_number())

    def _assess(self, examination: Examination, consent: Consent) -> Assessment:
        return self.assessor.assess(examination, consent, self._device.state(), time.time())

    async def _consult_judge(self, examination: Examination, due: float) -> Examination:
        said = await self.assessor.reviewers.ask_judge(examination, examination.session.view(), _left(due))
        return replace(examination, judge_says=said)

    def _leaves_to_client(self, call: Call, consent: Consent) -> bool:
        """Where no channel reaches the person, a client that has a prompt of its own asks them."""
        return call.client_can_ask and not consent.question and not self.questions.reaches_person(call.origin.pid)

    async def _ask(
        self, examination: Examination, verdict: Verdict, question: Question, consent: Consent, on_question: OnQuestion
    ) -> Consent:
        self._recorder.record_question(examination, verdict, question.id)
        on_question(question)
        approval = examination.policy.settings.approval
        return await person.await_answer(
            self.questions,
            question,
            verdict,
            approval,
            consent,
            still_needed=lambda: self._assess(examination, consent).needs_answer,
        )

    async def _save(self, examination: Examination) -> tuple[Examination, bool]:
        """Also returns whether anything was saved. A failure becomes a question at the next run of the checks."""
        if why_no_undo(examination):
            return examination, False  # The person has been told that no copy can be kept.
        losing = [effect for effect in examination.effects if effect.loss]
        summary = mask(describe(losing, examination.context.places))
        manifest = Manifest(call=examination.call.id, session=examination.session.id, summary=summary)
        settings = examination.policy.settings.undo
        try:
            return examination, await asyncio.to_thread(self.undo.save, manifest, losing, settings)
        except UnavailableError as error:
            return replace(examination, why_unsaved=str(error)), False

    def _release(self, examination: Examination, consent: Consent, assessment: Assessment, is_saved: bool) -> Judgement:
        if not self.store.in_place:
            raise UnavailableError(f"{self.home.state} was moved, deleted or cut short; try again")
        verdict = assessment.verdict
        if assessment.needs_answer:
            verdict = replace(verdict, approver="client", answered_by="client")
        self.memory.note_release(examination, assessment, time.time())
        move = self._recorder.record_release(examination, verdict, consent.question, is_saved)
        self.open_calls.add(examination, assessment.asks, move, is_saved)
        if verdict.approver:
            self.questions.settle(examination.arrival.fingerprint)
        redaction = examination.redaction
        return Judgement(examination.call.id, verdict, consent.question, redaction.arguments, bool(redaction.in_result))

    def _refuse(
        self,
        arrival: Arrival,
        examination: Examination | None,
        consent: Consent,
        verdict: Verdict,
        status: str = "refused",
    ) -> Judgement:
        self._recorder.record_refusal(arrival, examination, verdict, consent.question, status)
        if arrival.first_crossing:
            self.open_calls.note_move(arrival.call.id, "refuse")
        return Judgement(arrival.call.id, verdict, consent.question, ends_session=bool(arrival.session.ended))

    async def _call_of(self, outcome: Outcome) -> OpenCall:
        """Even where the call is no longer known, its result is inspected, as far as can be."""
        sessions = self.memory.sessions
        if not outcome.of:
            if known := self.open_calls.get(outcome.call):
                return known
            session, client = self.record.caller_of(outcome.call)
            return OpenCall.unknown(outcome.call, sessions.get(session) or Session(id=session), client)
        arrival = Arrival(outcome.of, fingerprint(outcome.of), sessions.of(outcome.of.origin))
        if known := self.open_calls.find(arrival.session, arrival.fingerprint):
            return known
        return OpenCall.of(await self.assessor.examine(replace(arrival, number=arrival.session.trail.next_number())))


def _left(due: float) -> float:
    return due - time.monotonic()


def _refusal_for(error: Exception) -> Verdict:
    if isinstance(error, WardkeepError):
        return refusal("cannot-judge", f"{error}.", "Tell the user.")
    log.error("judging a call failed", exc_info=error)
    because = f"Wardkeep failed ({type(error).__name__}); daemon.log in its state folder has the details."
    return refusal("internal-error", because, "Tell the user.")
