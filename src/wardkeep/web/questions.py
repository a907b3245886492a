"""The open questions as the page shows them, and what a person does about them there."""

import re
from typing import Any

from msgspec import Struct

from wardkeep.approvals.away import Absences, Cap, Leaving, length_of_absence
from wardkeep.approvals.bursts import Burst, bursts, most_pressing_first
from wardkeep.approvals.questions import Answer, Choice, Question, Width
from wardkeep.approvals.queue import stored_questions
from wardkeep.approvals.wording import deed, whole_call
from wardkeep.home import Home, near_home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import request_once
from wardkeep.store import Store
from wardkeep.views.projects import project_named
from wardkeep.visible import shortened
from wardkeep.web.shown import Verbatim, fields

_MOST_ON_PAGE = 500
_MOST_LOSSES = 50
_MOST_COMPARED = 2000


class Answering(Struct):
    questions: list[str]
    choice: Choice
    width: Width = "shown"
    everywhere: bool = False


class GoingAway(Struct):
    duration: str
    """Or "off"."""
    project: str = ""
    """Empty for every project."""
    cap: str = ""


def answer(home: Home, answering: Answering) -> None:
    given = Answer(answering.choice, "dashboard", answering.width, answering.everywhere)
    request_once(home, controls.ANSWER_BURST, controls.AnsweringBurst(answering.questions, given))


def go_away(home: Home, going: GoingAway) -> None:
    if going.duration == "off":
        # The page sends the folder as it was stored. It may be gone by now, and so is not looked up.
        request_once(home, controls.COME_BACK, going.project or None)
        return
    project = project_named(home, going.project) if going.project else None
    length = length_of_absence(going.duration)
    cap = Cap.read(going.cap) if going.cap else None
    request_once(home, controls.GO_AWAY, Leaving(seconds=length, project=project, cap=cap))


def state(store: Store) -> dict[str, Any]:
    """The counts are of all the questions, even where the page is given only the first."""
    questions = stored_questions(store).values()
    on_page = most_pressing_first(questions)[:_MOST_ON_PAGE]
    return {
        "bursts": [_burst(burst) for burst in bursts(on_page, _MOST_ON_PAGE)],
        "waiting": len(questions),
        "held": sum(question.is_held for question in questions),
        "away": [{"project": Verbatim(away.project or ""), "words": str(away)} for away in Absences(store).current()],
    }


def _burst(burst: Burst) -> dict[str, Any]:
    first, soonest = burst[0], min(burst, key=lambda question: question.waits_until)
    losses = (ask.effect.loss for question in burst for ask in question.asks if ask.effect and ask.effect.loss)
    lost = list(dict.fromkeys(name for loss in losses for name in (*loss.only_copies, *loss.refs)))
    return {name: getattr(first, name) for name in ("client", "session", "server", "tool", "undoable", "is_held")} | {
        "rule": ", ".join(sorted(first.rules)),
        "project": near_home(first.project),
        "because": first.because,
        "asked_at": soonest.asked_at,
        "waits_until": soonest.waits_until,
        "lost": [near_home(name) for name in lost[:_MOST_LOSSES]],
        "lost_count": len(lost),
        "questions": [_line(question, differs) for question, differs in zip(burst, _differences(burst), strict=True)],
    }


def _line(question: Question, differs: str) -> dict[str, Any]:
    return {
        "id": question.id,
        "deed": deed(question),
        "differs": differs,
        "cwd": near_home(question.cwd),
        "folders": [near_home(folder) for folder in question.folders],
        "fields": fields(question.arguments),
    }


def _differences(burst: Burst) -> list[str]:
    """For each call, the words that the others do not all have."""
    words = [dict.fromkeys(re.findall(r'[^\s"{},]+', whole_call(question)[:_MOST_COMPARED])) for question in burst]
    common = set(words[0]).intersection(*words)
    return [shortened(" ".join(word for word in own if word not in common), 120) for own in words]
