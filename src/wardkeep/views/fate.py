"""What became of a call, in words. Every view takes them from here, so none says more than the record shows."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from wardkeep.approvals.call_line import call_line, shell_command
from wardkeep.approvals.questions import Question
from wardkeep.home import near_home
from wardkeep.record.log import LoggedCall
from wardkeep.visible import shortened

Tone = Literal["quiet", "allow", "ask", "deny"]
OpenQuestions = Mapping[str, Question]

_LONGEST_LINE = 300
_WHY_ALLOWED = {
    "away": "allowed while you were away",
    "earlier": "asked about when it first came",
    "own": "allowed since its session started what it stops",
    "undo": "allowed with no answer, since undo covers it",
}
"""For the approvers whose names do not speak for themselves."""
_REPORTS_FAILURES = ("claude-code",)
"""Other clients' hooks may say the same of a command that failed as of one that worked."""


class Fate(NamedTuple):
    tone: Tone
    word: str
    """For a badge. Empty if nobody objected."""
    decided: str = ""
    """Who or what let it through or stopped it, where that was more than a rule."""


def question_of(call: LoggedCall, questions: OpenQuestions) -> Question | None:
    """The call's question, if it is still open."""
    question = questions.get(call.question)
    if question and not call.late_answer and question.session == call.session:
        return question
    return None


def fate_of(call: LoggedCall, questions: OpenQuestions) -> Fate:
    if call.status == "asked" or call.is_unanswered:
        return _fate_of_question(call, question_of(call, questions))
    if call.status == "cancelled":
        return Fate("quiet", "cancelled", "withdrawn")
    if call.status == "refused":
        return Fate("deny", "denied", f"denied by {call.approver}" if call.approver else "")
    if not call.enforced and call.decision != "allow":
        return Fate("deny" if call.decision == "deny" else "ask", f"would {call.decision}", "not enforced")
    if call.decision == "ask":
        return Fate("ask", "left to client", "left to the client")
    if call.approver:
        return Fate("ask", "approved", _WHY_ALLOWED.get(call.approver, f"allowed by {call.approver}"))
    return Fate("quiet", "")


def _fate_of_question(call: LoggedCall, question: Question | None) -> Fate:
    if call.late_answer == "deny":
        return Fate("deny", "denied later", f"question {call.question} was denied later")
    if call.late_answer:
        return Fate("ask", "allowed later", f"question {call.question} was allowed later, for a retry")
    if not question:
        return Fate("quiet", "unanswered", f"question {call.question} was closed with no answer")
    if call.status == "asked" and question.is_held:
        return Fate("ask", "asking", f"question {call.question} waits for an answer")
    return Fate("ask", "still open", f"question {call.question} is still open")


def whether_it_ran(call: LoggedCall) -> str:
    if call.ran == "no":
        return "did not run"
    if call.ran == "unknown":
        return f"{call.outcome}; not seen to run" if call.outcome else "not seen to run"
    if call.outcome == "started":
        return "started in the background; not seen to end"
    if call.outcome not in ("ok", "error"):
        return f"started, then {call.outcome}" if call.outcome else "started; not seen to end"
    return "ran" if may_have_failed_unseen(call) else f"ran: {call.outcome}"


def may_have_failed_unseen(call: LoggedCall) -> bool:
    return call.outcome == "ok" and call.door in ("hook", "") and call.client not in _REPORTS_FAILURES


def story_of(call: LoggedCall, questions: OpenQuestions) -> str:
    """Such as "left to the client; not seen to run"."""
    parts = [fate_of(call, questions).decided, whether_it_ran(call)]
    if call.state == "undone":
        parts.append("undone")
    return (", " if call.ran == "yes" else "; ").join(filter(None, parts))


def in_brief(call: LoggedCall) -> str:
    """A file is named by its path, since what is written to it says little."""
    if not call.tool:
        return "(erased)"
    text = shell_command(call.server, call.arguments) or call_line(call.server, call.tool, call.arguments, None)
    paths = list(dict.fromkeys(near_home(effect.path) for effect in call.effects if effect.path))
    if paths and not any(effect.command for effect in call.effects) and "command" not in (call.arguments or {}):
        text = f"{call_line(call.server, call.tool, None)} {', '.join(paths)}"
    return shortened(text, _LONGEST_LINE)
