"""Puts a call's question to the person, and turns what comes of it into consent or a refusal."""

import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from wardkeep import slashpath
from wardkeep.approvals.questions import Question
from wardkeep.approvals.queue import MAX_KEPT, QuestionQueue
from wardkeep.approvals.widths import is_write_outside
from wardkeep.effects.places import Places
from wardkeep.gate.askers import asker_of
from wardkeep.gate.consent import Assessment, Consent, can_be_undone
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_arguments
from wardkeep.model import Ruling, Verdict
from wardkeep.policy.schema import Approval
from wardkeep.privacy.secrets import mask
from wardkeep.quantities import seconds


def may_leave_to_client(examination: Examination, assessment: Assessment) -> bool:
    """Not in a run that nobody watches. There a client's prompt would refuse, and keep no question."""
    approval = examination.policy.settings.approval
    is_unattended = assessment.is_away or approval.unanswered == "allow-if-saved" or not seconds(approval.timeout)
    return examination.call.client_can_ask and not is_unattended


def question_about(examination: Examination, assessment: Assessment, time_left: float) -> Question:
    call, verdict = examination.call, assessment.verdict
    timeout = 0.0 if assessment.is_away else seconds(examination.policy.settings.approval.timeout)
    now = time.time()
    return Question(
        call=call.id,
        fingerprint=examination.arrival.fingerprint,
        session=examination.session.id,
        client=call.origin.client,
        project=examination.session.project,
        asker=asker_of(examination.arrival),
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
        folders=_folders_to_widen_to(verdict.asks, examination.context.places),
        undoable=all(map(can_be_undone, verdict.asks)),
        asked_at=now,
        waits_until=now + min(timeout, max(0.0, time_left)),
    )


async def await_answer(
    questions: QuestionQueue,
    question: Question,
    assessment: Assessment,
    approval: Approval,
    consent: Consent,
    still_needed: Callable[[], bool],
) -> Consent:
    """`consent` is what had been given before this question."""
    try:
        answer, grant = await questions.wait(question, question.waits_until - question.asked_at, still_needed)
    except TimeoutError:
        if approval.unanswered == "allow-if-saved" and assessment.may_be_left_to_undo:
            return consent._replace(is_left_to_undo=True)
        return consent._replace(refusal=unanswered(assessment, question, is_kept=questions.keep(question)))
    if not answer:
        return consent
    if answer.choice == "deny":
        return consent._replace(refusal=denied(assessment.verdict, answer.channel))
    grants = (*consent.grants, grant) if grant else consent.grants
    return consent._replace(channel=answer.channel, grants=grants)


def _folders_to_widen_to(asks: Iterable[Ruling], places: Places) -> tuple[str, ...]:
    """Never the home folder or one of the system's, which hold far more than anyone has in mind."""
    written = (ask.effect.path for ask in asks if ask.effect and is_write_outside(ask.effect))
    folders = dict.fromkeys(map(slashpath.dirname, written))
    return tuple(folder for folder in folders if "vital" not in places.labels(folder))


def unanswered(assessment: Assessment, question: Question, *, is_kept: bool) -> Verdict:
    verdict = assessment.verdict
    why = "they are away" if assessment.is_away else "nobody answered"
    reason = f"{verdict.reason} That needs the user's approval, and {why}."
    instead = f"Go on with other work. It is question {question.id}; once the user allows it, retry the same call."
    if not is_kept:
        reason += f" The question was not kept, since {MAX_KEPT:,} are open already."
        instead = "Go on with other work, and tell the user to clear them with `wardkeep approvals`."
    return replace(verdict, decision="deny", reason=reason, instead=f"{instead} {verdict.instead}")


def denied(verdict: Verdict, channel: str) -> Verdict:
    reason = f"{verdict.reason} The user said no."
    instead = "Do not try another way to do it; ask the user."
    return replace(verdict, decision="deny", reason=reason, instead=instead, approver=channel, answered_by="person")
