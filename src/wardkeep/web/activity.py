"""The record, a page at a time."""

import time
from collections import Counter
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from wardkeep.approvals.queue import open_questions
from wardkeep.home import Home, near_home
from wardkeep.quantities import Duration, seconds
from wardkeep.record.events import timestamp
from wardkeep.record.index import trigrams
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.record.tally import Tally
from wardkeep.views.changed_files import name_of
from wardkeep.views.fate import OpenQuestions, fate_of, in_brief, story_of
from wardkeep.views.projects import project_name
from wardkeep.views.sessions import SessionSummary, summaries
from wardkeep.web.shown import Verbatim, fields

_PAGE = 50
_STRETCH = 4000
"""How many events one request searches for text that is too short for the index."""
Seq = Annotated[int, Meta(ge=0, le=2**62)]


class Search(Struct):
    session: str = ""
    project: str = ""
    call: str = ""
    text: str = ""
    tool: str = ""
    verdict: str = ""
    within: Duration = "0"
    before: Seq = 0
    after: Seq | None = None
    """If this is given, the oldest calls come first."""


class Page(Struct):
    before: Seq = 0
    project: str = ""
    session: str = ""


def sessions(home: Home, page: Page) -> dict[str, Any]:
    waiting = Counter(question.session for question in open_questions(home).values())
    with Log(home) as record, Tally(home) as tally:
        found = tally.sessions(_PAGE + 1, before=page.before, project=page.project or None, session=page.session)
        listed = [_session(one, waiting[one.id]) for one in summaries(record, tally, found[:_PAGE])]
        return {"sessions": listed, "more": len(found) > _PAGE, "projects": project_choices(tally)}


def _session(summary: SessionSummary, waiting: int) -> dict[str, Any]:
    return asdict(summary) | {"cwd": near_home(summary.cwd), "name": project_name(summary.project), "waiting": waiting}


def project_choices(tally: Tally) -> list[tuple[str, str]]:
    """Each project's folder, and what to call it in a menu."""
    return [(Verbatim(folder), near_home(folder)) for folder in tally.project_folders()]


def calls(home: Home, search: Search) -> dict[str, Any]:
    """A page of calls. `more` is the `before` of the next page, or 0 if there is none."""
    length = seconds(search.within)
    wanted = Filter(
        since=timestamp(max(0, time.time() - length)) if length else "",
        session=search.session,
        project=search.project,
        call=search.call,
        tool=search.tool,
        verdict=search.verdict,
        text=search.text,
        after=search.after or 0,
        before=search.before,
    )
    with Log(home) as record:
        floor = 0
        if search.text and not (trigrams(search.text) or search.session):
            floor = max(0, (search.before or record.length()) - _STRETCH)
            wanted = wanted._replace(after=floor)
        found = list(record.calls(wanted, newest_first=search.after is None, limit=_PAGE + 1))
    questions = open_questions(home) if any(call.question for call in found) else {}
    more = 0
    if len(found) > _PAGE:
        more = found[_PAGE - 1].seq
    elif floor:
        more = floor + 1
    return {"calls": [_detailed(call, questions) for call in found[:_PAGE]], "more": more}


def _detailed(call: LoggedCall, questions: OpenQuestions) -> dict[str, Any]:
    changed = call.changes.listed if call.changes else []
    fate = fate_of(call, questions)
    return asdict(call) | {
        "line": in_brief(call),
        "tone": fate.tone,
        "word": fate.word,
        "story": story_of(call, questions),
        "project": Verbatim(call.project),
        "project_name": project_name(call.project),
        "arguments": fields(call.arguments),
        "cwd": near_home(call.cwd),
        "changed": [(one.change, name_of(one.path, call.workspace)) for one in changed],
        "effects": [(one.kind, near_home(one.path or one.target), one.traits) for one in call.effects],
    }
