"""Puts a call's question to the person, and turns what comes of it into consent or a refusal."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from wardkeep.approvals.questions import Question
from wardkeep.approvals.queue import QuestionQueue
from wardkeep.gate.consent import Consent, undo_covers
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_arguments
from wardkeep.model import Verdict
from wardkeep.policy.schema import Approval
from wardkeep.privacy.secrets import mask
from wardkeep.quantities import seconds


def question_about(examination: Examination, verdict: Verdict, time_left: float) -> Question:
    call = examination.call
    wait = min(seconds(examination.policy.settings.approval.timeout), max(0.0, time_left))
    now = time.time()
    return Question(
        call=call.id,
        fingerprint=examination.arrival.fingerprint,
        session=examination.session.id,
        client=call.origin.client,
        server=call.server,
        tool=mask(call.tool),
        arguments=masked_arguments(examination.arguments, examination.flow.fragments),
        cwd=call.origin.cwd,
        pid=call.origin.pid,
        rule=verdict.rule,
        reason=verdict.reason,
        because=verdict.because,
        deed=verdict.deed,
        asks=tuple(ask.as_stored() for ask in verdict.asks),
        undoable=all(map(undo_covers, verdict.asks)),
        asked_at=now,
        waits_until=now + wait,
    )


async def await_answer(
    questions: QuestionQueue,
    question: Question,
    verdict: Verdict,
    approval: Approval,
    consent: Consent,
    still_needed: Callable[[], bool],
) -> Consent:
    """`consent` is what had been given before this question."""
    try:
        answer, grant = await questions.wait(question, question.waits_until - question.asked_at, still_needed)
    except TimeoutError:
        may_go_ahead = approval.unanswered == "allow-if-saved" and question.undoable
        if may_go_ahead and not questions.denials.stands_against(question):
            return consent._replace(is_left_to_undo=True)
        return consent._replace(refusal=_unanswered(verdict, question))
    if not answer:
        return consent
    if answer.choice == "deny":
        return consent._replace(refusal=_denied(verdict, answer.channel))
    grants = (*consent.grants, grant) if grant else consent.grants
    return consent._replace(channel=answer.channel, grants=grants)


def _unanswered(verdict: Verdict, question: Question) -> Verdict:
    reason = f"{verdict.reason} That needs the user's approval, and nobody answered."
    instead = f"Go on with other work. It is question {question.id}; once the user allows it, retry the same call."
    return replace(verdict, decision="deny", reason=reason, instead=f"{instead} {verdict.instead}")


def _denied(verdict: Verdict, channel: str) -> Verdict:
    reason = f"{verdict.reason} The user said no."
    instead = "Do not try another way to do it; ask the user."
    return replace(verdict, decision="deny", reason=reason, instead=instead, approver=channel, answered_by="person")
