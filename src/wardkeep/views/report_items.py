"""The report's statements, one function for each kind, and the lines that act on them."""

import time

from wardkeep.approvals.call_line import call_line, shell_command
from wardkeep.approvals.questions import Question
from wardkeep.approvals.wording import fitted, whole_call
from wardkeep.clients.transcripts import PastCall
from wardkeep.ipc.status import PaidResource
from wardkeep.quantities import counted, spell_duration
from wardkeep.record.events import timestamp
from wardkeep.record.log import Control, LoggedCall
from wardkeep.views.controls import in_words
from wardkeep.views.fate import OpenQuestions, in_brief, may_have_failed_unseen, question_of, story_of
from wardkeep.views.report import Item
from wardkeep.views.sessions import SessionSummary, counts_in_words
from wardkeep.views.shell_words import quoted
from wardkeep.views.standing import Lapse
from wardkeep.visible import shortened

_LONGEST_SUBJECT = 300
_LONGEST_QUESTION = 700


def line(*words: str, project: str = "") -> str:
    """A command of Wardkeep's, quoted for a shell."""
    option = ("--project", project) if project else ()
    return " ".join(("wardkeep", *map(quoted, (*words, *option))))


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def call_item(call: LoggedCall, questions: OpenQuestions, remark: str = "", command: str = "") -> Item:
    return Item(
        subject=in_brief(call),
        says=f"{remark} {_sentence(story_of(call, questions))}".strip(),
        command=command or line("replay", "--call", call.id),
        time=call.time,
        client=call.client,
        session=call.session,
        call=call.id,
        question=call.question,
        state=call.state,
        ran=call.ran,
    )


def harm(call: LoggedCall, questions: OpenQuestions) -> Item:
    surprise = f"It looked harmless, and {call.changes.surprise}." if call.changes else ""
    return call_item(call, questions, surprise, "" if call.state == "undone" else line("undo", call.id))


def refusal(call: LoggedCall, questions: OpenQuestions) -> Item:
    if not call.is_unanswered:
        return call_item(call, questions, call.reason)
    answering = line("approvals", "allow", call.question) if question_of(call, questions) else ""
    return call_item(call, questions, f"Rule {call.rule} asked.", answering)


def far_reaching(call: LoggedCall, questions: OpenQuestions) -> Item:
    kinds = dict.fromkeys(effect.kind for effect in call.effects if not effect.path and effect.kind != "process.run")
    item = call_item(call, questions, f"Judged as {', '.join(kinds)}." if kinds else "")
    if may_have_failed_unseen(call):
        item.says += " Its client does not say whether it worked."
    return item


def unchecked(call: LoggedCall, questions: OpenQuestions) -> Item:
    remarks = []
    if call.why_unconfined:
        remarks.append(f"It was not confined, since {call.why_unconfined}.")
    if call.approver == "snooze" or (call.decision != "allow" and not call.enforced):
        remarks.append(f"Rule {call.rule} would have stopped it.")
    return call_item(call, questions, " ".join(remarks))


def bypass(call: PastCall, command: str) -> Item:
    text = shell_command(call.server, call.arguments) or call_line(call.server, call.tool, call.arguments, None)
    return Item(
        subject=shortened(text, _LONGEST_SUBJECT),
        says=f"In {call.client}'s transcript, and never judged. What it did was not seen.",
        command=command,
        time=call.time,
        client=call.client,
        ran="unknown",
    )


def lapse(found: Lapse, project: str = "") -> Item:
    init = line("init", "--client", found.client)
    if found.fix == f"run `{init}`":
        return Item(subject=found.title, says=f"Not guarded now. {found.what}.", command=init, client=found.client)
    says = f"Not guarded now. {found.what}; {found.fix}."
    return Item(subject=found.title, says=says, command=line("doctor", project=project), client=found.client)


def waiting(question: Question) -> Item:
    return Item(
        subject=fitted(whole_call(question), _LONGEST_QUESTION).removeprefix("Bash "),
        says=question.reason if question.is_held else f"Refused for now. {question.reason}",
        command=line("approvals", "allow", question.id),
        time=timestamp(question.asked_at),
        client=question.client,
        session=question.session,
        call=question.call,
        question=question.id,
    )


def paid(resource: PaidResource) -> Item:
    forget = line("status", "--forget", resource.call)
    remedy = "Stop it at its provider, then take it off this list."
    if resource.stop:
        remedy = f"Stop it, then run `{forget}`."
    return Item(
        subject=resource.title,
        says=f"{_sentence(resource.standing(time.time()))} {remedy}",
        command=resource.stop or forget,
        time=timestamp(resource.since),
        client=resource.client,
        session=resource.session,
        call=resource.call,
    )


def session(summary: SessionSummary) -> Item:
    parts = [f"{summary.client or 'An unknown client'} for {spell_duration(summary.seconds)}", counts_in_words(summary)]
    if summary.changed_files:
        parts.append(f"{counted(summary.changed_files, 'file')} changed")
    return Item(
        subject=summary.first_prompt,
        says=f"{'; '.join(parts)}.",
        command=line("replay", summary.id),
        time=summary.started,
        client=summary.client,
        session=summary.id,
    )


def control(event: Control, command: str) -> Item:
    words = in_words(event)
    # A file's name keeps its case.
    says = _sentence(words) if words.partition(" ")[0].isalpha() else f"{words}."
    return Item(says=says, command=command, time=event.time)
