"""The way of a call: effects, policy, session, reviewers, person, snapshot, record. A failure ends in a refusal.

Each wait gives the world time to change, so each is followed by a fresh run of the checks. A call is released only
straight after such a run, with no wait in between.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wardkeep.approvals.questions import Question
from wardkeep.approvals.queue import QuestionQueue
from wardkeep.approvals.switches import Switches
from wardkeep.errors import UnavailableError, WardkeepError
from wardkeep.gate import person
from wardkeep.gate.app_questions import AppQuestion, AppQuestions
from wardkeep.gate.askers import asker_of, asks_app
from wardkeep.gate.assessor import Assessor
from wardkeep.gate.confinement import Confinement
from wardkeep.gate.consent import Assessment, Consent
from wardkeep.gate.device import DeviceReader
from wardkeep.gate.examination import Arrival, Examination, fingerprint
from wardkeep.gate.observer import Observer, surprise_text
from wardkeep.gate.open_calls import OpenCall, OpenCalls
from wardkeep.gate.passage import Passage
from wardkeep.gate.recorder import Recorder
from wardkeep.gate.steps import ALREADY_RAN
from wardkeep.gate.trial import Trial
from wardkeep.gate.verdicts import refusal
from wardkeep.gate.writing import can_write
from wardkeep.home import Home
from wardkeep.message_limits import Buffer
from wardkeep.model import Call, Origin, Outcome, Verdict
from wardkeep.policy_files.loading import PolicyFiles
from wardkeep.record.life import Move
from wardkeep.record.writer import RecordWriter
from wardkeep.sessions.state import Session
from wardkeep.store import Store

OnQuestion = Callable[[Question], object]

_NO_QUESTION = refusal("no-question", "The call was only looked at for a question, and raises none.")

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
    for_app: AppQuestion | None = None
    """If the call is paused, for its app to ask about."""
    was_paused: bool = False
    """Whether it paused its framework's step when that was run before."""
    runs_once: bool = False
    """Whether its step has made it, now or before, and will not make it again after a pause."""
    has_run_before: bool = False
    """Whether it is refused because an earlier run of its step has made it."""


OnRelease = Callable[[Judgement], object]


class Completion(Struct, frozen=True):
    replacement: bytes
    """What the model is to see in place of the result, if that was redacted."""
    ends_session: bool
    surprise: str = ""
    """For the agent, if the call did a harm that was not expected of it."""
    confinement_note: str = ""

    @property
    def note(self) -> str:
        surprise = self.surprise and f"Wardkeep: {self.surprise} Tell the user, who can run that."
        return " ".join(filter(None, (self.confinement_note, surprise)))


class Gate:
    """One for each state folder, in the process that holds the daemon's lock. Use it from one event loop."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.store = Store(home.state)
        self.record = RecordWriter(home)
        self.switches = Switches(self.store)
        self.assessor = Assessor(home, self.store, PolicyFiles(home, self.store, forgiving=True))
        self.contexts = self.assessor.contexts
        self.memory = self.assessor.memory
        self.open_calls = OpenCalls(home, self.memory.sessions)
        self._device = DeviceReader(self.store)
        self.recorder = Recorder(self.record)
        self.questions = QuestionQueue(self.store, self.memory.grants, self.recorder.record_lapse)
        self.app_questions = AppQuestions(home, self.store, self.questions, self.recorder)
        self._steps = self.app_questions.steps
        self.observer = Observer(home, self.store, self.recorder, self.questions.tell)
        self.confinement = Confinement(home, self.store, self.record, self.assessor, self.questions)
        self.catch_up: Callable[[float], Awaitable[None]] | None = None
        """On an enrolled device: waits, for at most so many seconds, if the team's policy may be out of date."""
        self.trial: Trial | None = None

    async def judge(
        self, call: Call, on_question: OnQuestion = lambda _: None, on_release: OnRelease = lambda _: None
    ) -> Judgement:
        """The verdict is on record before anyone hears it. A stage that has nothing to do returns what it was given.

        `on_release` hears of a release at once. What comes after it does not concern the door, and never waits.
        """
        passage = Passage.of(call)
        try:
            passage = self._join_session(passage)
            if self.catch_up:
                await self.catch_up(passage.time_left / 2)
            passage = await self._find_effects_and_check(passage)
            passage = await self._consult_judge(passage)
            if call.pausing:  # Only an app's call can be paused.
                if call.pausing.only_asks and not self.app_questions.would_pause(passage):
                    return Judgement("", _NO_QUESTION)
                passage = self._take_up_paused(passage)
            while passage.needs_person or passage.needs_saving:  # More than once, if a wait raised a new question.
                passage = self._ask_app(passage)
                passage = self._post_question(passage)
                passage = await self._await_person(passage, on_question)
                passage = await self._save(passage)
            if passage.refusal:
                return self._refuse(passage)
            judgement, move = self._release(passage)
        except asyncio.CancelledError:
            withdrawn = refusal("cancelled", "The call was withdrawn before it ran.")
            self._refuse(replace(passage, refusal=withdrawn), status="cancelled")
            raise
        except Exception as error:  # noqa: BLE001 (fail closed)
            return self._refuse(replace(passage, refusal=_refusal_for(error)))
        try:
            on_release(judgement)
            self._follow(passage, move)
        except Exception:  # The release is on record, and stands. An unknown call's result is still inspected.
            log.exception("call %s could not be followed", judgement.call)
        return judgement

    async def finish(self, outcome: Outcome, result: Buffer) -> Completion:
        """Inspect a released call's result, see what it changed, and record how it ended."""
        call = await self._call_of(outcome)
        if call.left_to_client and outcome.status == "ok":
            self.memory.pins.accept(call.server, call.crossing.answered)  # It ran, so the client's prompt got a yes.
        self.memory.deferred_uses.count(call.id, call.session.id, time.time())
        self.memory.paid_resources.note_outcome(call.id, outcome, result)
        confinement_note = await self.confinement.conclude(call.id, outcome.status, result)
        self.open_calls.note_outcome(call.id, outcome.status)
        self._steps.note_outcome(call.id, has_failed=outcome.status == "error")
        observing = self.observer.after(call, outcome.status)
        try:
            replacement = await self.memory.results.take(call.session, call.awaited, result) if result else b""
        finally:
            observation = await observing if observing else None
            if call.id:
                await self.recorder.record_outcome(call, outcome, result, observation)
        surprise = surprise_text(observation) if observation and observation.surprise else ""
        return Completion(replacement, bool(call.session.ended), surprise, confinement_note)

    async def end_turn(self, origin: Origin) -> None:
        session = self.memory.sessions.of(origin)
        self.open_calls.end_turn(session)
        self.confinement.end_turn(session.id)
        await self.observer.end_turn(session.id, origin.pid)

    @property
    def is_in_place(self) -> bool:
        """Whether what it writes still goes to the files in the state folder."""
        return self.store.in_place and self.record.in_place

    def close(self) -> None:
        self.observer.close()
        self.record.close()
        self.store.close()

    def _join_session(self, passage: Passage) -> Passage:
        """A call that crosses a second time keeps the id, the session and the place that it had."""
        call, identity = passage.arrival.call, passage.arrival.fingerprint
        if first := self.open_calls.claim(call, identity):
            arrival = Arrival(replace(call, id=first.id), identity, first.session, first.number, first.crossing)
            return replace(passage, arrival=arrival, is_saved=first.crossing.saved)
        session = self.memory.sessions.of(call.origin)
        return replace(passage, arrival=Arrival(call, identity, session, session.trail.next_number()))

    async def _find_effects_and_check(self, passage: Passage) -> Passage:
        if fault := passage.arrival.call.fault:
            return replace(passage, refusal=refusal("malformed", fault, author="door"))
        if self.open_calls:
            await asyncio.sleep(0)  # A result that came in the same instant, through another door, goes first.
        examination = await self.assessor.examine(passage.arrival)
        return self._check(replace(passage, is_to_be_saved=can_write(examination)), examination)

    async def _consult_judge(self, passage: Passage) -> Passage:
        """A model judges only what the other checks would let through."""
        if passage.refusal or passage.arrival.first_crossing or not passage.examined.policy.settings.judge:
            return passage
        examination = passage.examined
        said = await self.assessor.reviewers.ask_judge(examination, examination.session.view(), passage.time_left)
        return self._check(passage, replace(examination, judge_says=said))

    def _take_up_paused(self, passage: Passage) -> Passage:
        taken_up = self.app_questions.take_up(passage)
        if taken_up is passage or taken_up.refusal:
            return taken_up
        return self._check(taken_up, taken_up.examined)

    def _ask_app(self, passage: Passage) -> Passage:
        """An app that asks its own user does so in place of the person who runs Wardkeep."""
        while passage.needs_person and asks_app(passage.arrival):
            passage = self.app_questions.ask(passage)
            if not passage.refusal:
                passage = self._check(passage, passage.examined)
        return passage

    def _post_question(self, passage: Passage) -> Passage:
        if not passage.needs_person:
            return passage
        question = person.question_about(passage.examined, passage.assessed, passage.time_left)
        question = self.questions.post(question)
        return replace(passage, question=question, consent=Consent(question.id, grants=passage.consent.grants))

    async def _await_person(self, passage: Passage, on_question: OnQuestion) -> Passage:
        if not (passage.needs_person and passage.question):
            return passage
        examination, verdict = passage.examined, passage.assessed.verdict
        self.recorder.record_question(examination, verdict, passage.question.id)
        on_question(passage.question)
        consent = await person.await_answer(
            self.questions,
            passage.question,
            passage.assessed,
            examination.policy.settings.approval,
            passage.consent,
            still_needed=lambda: self._check(passage, examination).assessed.needs_answer,
        )
        if consent.refusal:
            return replace(passage, consent=consent, refusal=consent.refusal)
        examination = await self.assessor.examine_again(examination)
        return self._check(replace(passage, consent=consent, is_to_be_saved=can_write(examination)), examination)

    async def _save(self, passage: Passage) -> Passage:
        """Bring the snapshot up to date. A loss that has no copy becomes a question at the next run of the checks."""
        if passage.needs_person or not passage.needs_saving:
            return passage
        examination = passage.examined
        saving = await self.observer.before(examination)
        passage = replace(passage, is_to_be_saved=False, is_observed=True, is_saved=saving.is_saved)
        if saving.why_not and not examination.why_unsaved:
            examination = replace(examination, why_unsaved=saving.why_not, has_unsaved_outputs=saving.is_about_outputs)
        return self._check(passage, examination)

    def _release(self, passage: Passage) -> tuple[Judgement, Move]:
        if not self.store.in_place:
            raise UnavailableError(f"{self.home.state} was moved, deleted or cut short; try again")
        examination, assessment, question = passage.examined, passage.assessed, passage.consent.question
        verdict = assessment.verdict
        if assessment.needs_answer:
            verdict = replace(verdict, approver="client", answered_by="client")
        pending = self.confinement.pending_command_of(examination)
        self.memory.note_release(examination, assessment, time.time())
        if examination.call.pausing:
            self._steps.note_release(examination, was_asked=bool(question))
        move = self.recorder.record_release(examination, self._tried(verdict, examination), question, passage.is_saved)
        if pending:
            self.confinement.issue(pending)
        if verdict.approver:
            self.questions.settle(asker_of(examination.arrival), examination.call.origin.cwd)
        redaction = examination.redaction
        judgement = Judgement(examination.call.id, verdict, question, redaction.arguments, bool(redaction.in_result))
        if examination.call.pausing:
            judgement = self._for_app(judgement, passage)
        return judgement, move

    def _follow(self, passage: Passage, move: Move) -> None:
        """Get ready for the outcome of a call that has been released."""
        self.open_calls.add(passage.examined, passage.assessed.asks, move, passage.is_saved, passage.is_observed)
        if not passage.is_observed:
            self.observer.prepare(passage.examined)

    def _refuse(self, passage: Passage, status: str = "refused") -> Judgement:
        arrival, verdict, question = passage.arrival, passage.refusal, passage.consent.question
        assert verdict
        if passage.examination and passage.assessment:
            self.memory.note_refusal(passage.examination, passage.assessment)
        if not passage.is_on_record:
            recorded = self._tried(verdict, passage.examination)
            self.recorder.record_refusal(arrival, passage.examination, recorded, question, status)
        if arrival.first_crossing:
            self.open_calls.note_move(arrival.call.id, "refuse")
        if passage.is_observed:
            self.observer.withdraw(arrival.call.id)
        judgement = Judgement(arrival.call.id, verdict, question, ends_session=bool(arrival.session.ended))
        return self._for_app(judgement, passage) if arrival.call.pausing else judgement

    def _for_app(self, judgement: Judgement, passage: Passage) -> Judgement:
        """With what an app needs to pause the call, or to replay its step."""
        return replace(
            judgement,
            for_app=self.app_questions.question_for_app(passage) if passage.refusal else None,
            was_paused=self._steps.was_paused(passage.arrival),
            runs_once=self._steps.has_run(passage.arrival),
            has_run_before=passage.refusal is ALREADY_RAN,
        )

    def _tried(self, verdict: Verdict, examination: Examination | None) -> Verdict:
        """The verdict for the record, with a flag if a policy on trial would have stopped the call."""
        if not (self.trial and examination):
            return verdict
        return self.trial.flagged(verdict, examination, has_lease=self._device.state().has_lease)

    def _check(self, passage: Passage, examination: Examination) -> Passage:
        """Run every check. This follows each wait."""
        assessment = self.assessor.assess(examination, passage.consent, self._device.state(), time.time())
        # A call that has run must be told so, and not that it is over the limit which it has used up itself.
        objection = self._steps.objection(passage.arrival) if passage.arrival.call.pausing else None
        if not objection and assessment.verdict.refuses:
            objection = assessment.verdict
        return replace(
            passage,
            examination=examination,
            assessment=assessment,
            refusal=objection,
            is_to_be_asked=assessment.needs_answer
            and not self._leaves_to_client(examination, assessment, passage.consent),
        )

    def _leaves_to_client(self, examination: Examination, assessment: Assessment, consent: Consent) -> bool:
        """Where no channel reaches the person, a client that has a prompt of its own asks them."""
        if consent.question or not person.may_leave_to_client(examination, assessment):
            return False
        return not self.questions.reaches_person(examination.call.origin.pid)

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


def _refusal_for(error: Exception) -> Verdict:
    if isinstance(error, WardkeepError):
        return refusal("cannot-judge", f"{error}.", "Tell the user.")
    log.error("judging a call failed", exc_info=error)
    because = f"Wardkeep failed ({type(error).__name__}); daemon.log in its state folder has the details."
    return refusal("internal-error", because, "Tell the user.")
