"""Puts the moves of a call on the record, with its secrets masked."""

import asyncio
import hashlib
import logging
import os
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from wardkeep.approvals.questions import Answer, Closure, Question
from wardkeep.bounded import BoundedDict
from wardkeep.gate.cards import without_cards
from wardkeep.gate.examination import Arrival, Examination
from wardkeep.gate.masking import masked_arguments
from wardkeep.gate.open_calls import OpenCall
from wardkeep.gate.verdicts import shown_effects
from wardkeep.machine.names import as_text
from wardkeep.message_limits import LARGE_BYTES, Buffer
from wardkeep.model import IRREVERSIBLE, Effect, Outcome, Verdict
from wardkeep.privacy.secrets import mask
from wardkeep.record.events import (
    CallBody,
    Digest,
    EventKind,
    RecordedChange,
    RecordedChanges,
    RecordedEffect,
    canonical,
)
from wardkeep.record.life import Move
from wardkeep.record.writer import SALT_BYTES, RecordWriter, salted
from wardkeep.snapshots.keeper import Observation

MAX_CHANGES_LISTED = 100
_MAX_SESSIONS = 1000
_MAX_NAME = 500

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, record: RecordWriter) -> None:
        self._record = record
        self._with_transcript = BoundedDict[str, None](_MAX_SESSIONS)
        """The sessions whose transcript has been named on the record."""

    def record_question(self, examination: Examination, verdict: Verdict, question: str) -> None:
        self._append("question", "asked", examination.arrival, body_of_question(examination, verdict, question))

    def record_answer(self, question: Question, answer: Answer) -> None:
        details = {"choice": answer.choice, "width": answer.width, "channel": answer.channel}
        self._record.note("answered", everywhere=answer.everywhere, **about(question), **details)

    def record_late_refusal(self, call: str, question: Question, asked: CallBody, answer: Answer | None) -> None:
        """For a paused call whose question got a no, or has lapsed."""
        salt = os.urandom(SALT_BYTES)
        approver = answer.channel if answer else ""
        body = replace(asked, decision="deny", approver=approver, raw=salted(question.fingerprint, salt))
        self._record.append(
            "intent", "refused", body, call=call, session=question.session, client=question.client, private_salt=salt
        )

    def record_lapse(self, question: Question, closure: Closure) -> None:
        """A kept question has closed with no answer."""
        self._record.note("lapsed", cause=closure.cause, **about(question))

    def record_release(self, examination: Examination, verdict: Verdict, question: str, is_saved: bool) -> Move:
        arrival = examination.arrival
        first = arrival.first_crossing
        if not first or question or is_saved != first.saved:
            body = _body(arrival, examination, verdict, question, is_saved)
            is_final = not IRREVERSIBLE.isdisjoint(examination.kinds)
            # An overwrite can be taken back once it is saved, and its copy has been synced already.
            self._append("intent", "released", arrival, body, durable=is_final or (examination.loses and not is_saved))
        if not first:
            return "leave_to_client" if verdict.decision == "ask" and verdict.enforced else "release"
        call, origin = arrival.call, arrival.call.origin
        details = {"door": origin.door, "confined": origin.confined} if origin.confined else {"door": origin.door}
        self._record.append(
            "control", "started", details, call=call.id, session=arrival.session.id, client=origin.client
        )
        return "start"

    def record_refusal(
        self, arrival: Arrival, examination: Examination | None, verdict: Verdict, question: str, status: str
    ) -> None:
        """A refusal stands even if it cannot be recorded."""
        try:
            if examination and not verdict.effects:
                verdict = replace(verdict, effects=shown_effects(examination))
            self._append("intent", status, arrival, _body(arrival, examination, verdict, question))
        except Exception:
            log.exception("the refusal of %s could not be recorded", arrival.call.id)

    async def record_outcome(self, call: OpenCall, outcome: Outcome, result: Buffer, seen: Observation | None) -> None:
        is_large = len(result) > LARGE_BYTES
        hasher = await asyncio.to_thread(hashlib.sha256, result) if is_large else hashlib.sha256(result)
        salt = os.urandom(SALT_BYTES)
        body: dict[str, object] = {"raw": salted(hasher.hexdigest(), salt), "bytes": len(result)}
        if seen:
            body["changes"] = _as_recorded_changes(seen, salt)
        if outcome.usage:
            body["usage"] = outcome.usage
        status = "started" if outcome.in_background and outcome.status == "ok" else outcome.status
        session, client = call.session.id, call.origin.client
        self._record.append("outcome", status, body, call=call.id, session=session, client=client, private_salt=salt)

    def record_changes(self, seen: Observation) -> None:
        """For a call that has no outcome to carry them."""
        salt = os.urandom(SALT_BYTES)
        body = {"changes": msgspec.to_builtins(_as_recorded_changes(seen, salt))}
        self._record.append(
            "control", "observed", body, call=seen.call.id, session=seen.call.session, private_salt=salt
        )

    def _append(self, kind: EventKind, status: str, arrival: Arrival, body: CallBody, *, durable: bool = False) -> None:
        if kind == "intent" and arrival.call.transcript and arrival.session.id not in self._with_transcript:
            self._with_transcript[arrival.session.id] = None
            body = replace(body, transcript=_as_recorded_name(arrival.call.transcript))
        salt = os.urandom(SALT_BYTES)
        self._record.append(
            kind,
            status,
            replace(body, raw=salted(arrival.fingerprint, salt)),
            call=arrival.call.id,
            session=arrival.session.id,
            client=arrival.call.origin.client,
            private_salt=salt,
            durable=durable,
        )


def body_of_question(examination: Examination, verdict: Verdict, question: str) -> CallBody:
    return _body(examination.arrival, examination, verdict, question)


def about(question: Question) -> dict[str, str]:
    """What names a question in a control event."""
    return {
        "question": question.id,
        "about": question.call,
        "session": question.session,
        "client": question.client,
        "project": question.project,
    }


def _body(
    arrival: Arrival, examination: Examination | None, verdict: Verdict, question: str, is_saved: bool = False
) -> CallBody:
    call = arrival.call
    if examination:
        arguments = masked_arguments(examination.arguments, examination.flow.fragments)
        policy, effects = examination.policy.digest, len(examination.effects)
    else:
        arguments = masked_arguments(call.arguments, ())
        policy, effects = "", 0
    body = CallBody(
        tool=mask(call.tool),
        server=call.server,
        arguments=msgspec.json.encode(arguments).decode(),
        door=call.origin.door,
        cwd=call.origin.cwd,
        workspace=tuple(arrival.session.roots),
        conversation=_as_recorded_name(call.origin.conversation),
        effects=tuple(map(_as_recorded, verdict.effects)),
        more_effects=max(0, effects - len(verdict.effects)),
        decision=verdict.decision,
        rule=verdict.rule,
        reason=verdict.reason,
        flags=verdict.flags,
        policy=policy,
        question=question,
        approver=verdict.approver,
        enforced=verdict.enforced,
        raw=Digest(""),
        saved=is_saved,
        confined=call.origin.confined,
    )
    return without_cards(body) if call.origin.door == "function" else body


@lru_cache(maxsize=_MAX_SESSIONS)
def _as_recorded_name(name: str) -> str:
    """A client chooses it, and an app may name its sessions by anything."""
    return mask(name)[:_MAX_NAME]


def _as_recorded_changes(seen: Observation, salt: bytes) -> RecordedChanges:
    every = [(as_text(net.path), net.word) for net in seen.changes]
    listed = [RecordedChange(mask(path), word) for path, word in every[:MAX_CHANGES_LISTED]]
    all_of_them = salted(hashlib.sha256(canonical(every)).hexdigest(), salt)
    return RecordedChanges(listed, len(every), all_of_them, seen.is_whole, mask(seen.surprise))


def _as_recorded(effect: Effect) -> RecordedEffect:
    """`effect` is masked, but for its real path."""
    return RecordedEffect(
        kind=effect.kind,
        target=effect.target,
        path=effect.path if effect.path == effect.target else mask(effect.path),
        host=effect.host,
        command=effect.command,
        traits=tuple(sorted(effect.traits)),
        amount="" if effect.amount is None else f"{effect.amount:.15g}",
        recipients=effect.recipients,
    )
