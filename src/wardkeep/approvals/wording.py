"""A question in words, for the channels that show plain text. Whatever an agent wrote is masked and made visible."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from wardkeep.approvals.bursts import Burst
from wardkeep.approvals.call_line import call_line, shell_command, without_incidentals
from wardkeep.approvals.questions import Answer, Question
from wardkeep.home import near_home
from wardkeep.privacy.secrets import mask
from wardkeep.quantities import counted
from wardkeep.visible import visible

_LONGEST_LINE = 700


class Wording(NamedTuple):
    title: str
    items: list[tuple[str, str]]
    """What would happen, and the calls that would do it, one to a line."""
    notes: list[str]

    def __str__(self) -> str:
        gap = "\n\n" if len(self.items) == 1 else "\n"
        return "\n\n".join((self.title, gap.join(map(gap.join, self.items)), "\n".join(self.notes)))


def wording(burst: Burst, room: int) -> Wording:
    """`room` is shared among the items, and counted in UTF-16 units."""
    first = burst[0]
    client = fitted(first.client, 40) or "An agent"
    title, numbers = f"{client} asks", f"#{first.id}"
    if len(burst) > 1:
        title += f" about {len(burst)} calls"
        numbers += " and on"
    notes = [
        f"{fitted(first.because, 200)} {undo_note(first)}".strip(),
        _waiting_note(burst),
        f"Rule {fitted(first.rule, 60)} · in {fitted(place(first), 100)} · {numbers}",
    ]
    return Wording(title, _items(burst, room), notes)


def place(question: Question) -> str:
    """The project, and the folder too where the call is not made at its root."""
    if question.project in ("", question.cwd):
        return near_home(question.cwd)
    return f"{near_home(question.project)}, from {near_home(question.cwd)}"


def reach(questions: Sequence[Question], answer: Answer) -> str:
    """What a yes covers, beyond the calls themselves."""
    if answer.choice == "once":
        return "Each of these calls may run once."
    what = "the same effects"
    if answer.width == "folder":
        folders = dict.fromkeys(near_home(folder) for question in questions for folder in question.folders)
        what += f", and making or changing any file in {' and '.join(folders)},"
    elif answer.width != "shown":
        names = (one.server if answer.width == "server" else f"{one.server}/{one.tool}" for one in questions)
        what = f"every call to {' and '.join(dict.fromkeys(names))}"
    if answer.choice == "session":
        return f"It covers {what} for the rest of {counted(len({one.session for one in questions}), 'session')}."
    projects = dict.fromkeys(near_home(question.project) or "no project" for question in questions)
    where = "every project" if answer.everywhere else " and ".join(projects)
    return f"It covers {what} in {where}, until you revoke it."


def undo_note(question: Question) -> str:
    return "Undo can take it back." if question.undoable else "Wardkeep cannot undo it."


def _waiting_note(burst: Burst) -> str:
    if not burst[0].is_held:
        return "Refused for now. A yes lets the agent's retry through."
    until = time.localtime(min(question.waits_until for question in burst))
    return f"Held until {time.strftime('%H:%M:%S', until)}. After that, a yes lets the agent's retry through."


def _items(burst: Burst, room: int) -> list[tuple[str, str]]:
    calls: dict[str, list[str]] = {}
    for question in burst:
        calls.setdefault(deed(question), []).append(whole_call(question))
    share = min(_LONGEST_LINE, room // (len(calls) + len(burst)))
    return [(fitted(what, share), "\n".join(fitted(call, share) for call in like)) for what, like in calls.items()]


def deed(question: Question) -> str:
    """What the call would do, without the rule's reason for asking."""
    return question.deed or question.reason


def whole_call(question: Question) -> str:
    """A command that comes with a host, a folder or variables is not shown without them."""
    command = shell_command(question.server, question.arguments)
    if command is None:
        return call_line(question.server, question.tool, question.arguments, None)
    rest = without_incidentals(question.server, question.arguments)
    del rest["command"]
    return f"{call_line('', question.tool, rest, None)} {command}" if rest else command


def fitted(text: str, room: int) -> str:
    """Cut in the middle, since a long harmless start must not push the end out of sight."""
    units = visible(mask(text)).encode("utf-16-le")
    if len(units) <= 2 * room:
        return units.decode("utf-16-le")
    side = (room - 5) // 2 * 2
    return " […] ".join(part.decode("utf-16-le", "ignore") for part in (units[:side], units[-side:]))
