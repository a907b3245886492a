"""The record, a page at a time."""

import time
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from wardkeep.approvals.call_line import call_line, shell_command
from wardkeep.home import Home, near_home
from wardkeep.quantities import Duration, seconds
from wardkeep.record.events import timestamp
from wardkeep.record.index import trigrams
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.record.tally import Tally
from wardkeep.visible import shortened
from wardkeep.web.changes import name_of
from wardkeep.web.shown import fields

_PAGE = 50
_STRETCH = 4000
"""How many events one request searches for text that is too short for the index."""
Seq = Annotated[int, Meta(ge=0, le=2**62)]


class Search(Struct):
    session: str = ""
    text: str = ""
    tool: str = ""
    verdict: str = ""
    within: Duration = "0"
    before: Seq = 0
    after: Seq | None = None
    """Given, the oldest come first."""


class Page(Struct):
    before: Seq = 0


def sessions(home: Home, page: Page) -> dict[str, Any]:
    with Tally(home) as tally:
        found = tally.sessions(_PAGE + 1, before=page.before)
    listed = [msgspec.structs.replace(session, cwd=near_home(session.cwd)) for session in found[:_PAGE]]
    return {"sessions": listed, "more": len(found) > _PAGE}


def calls(home: Home, search: Search) -> dict[str, Any]:
    wanted = Filter(
        since=timestamp(max(0, time.time() - length)) if (length := seconds(search.within)) else "",
        session=search.session,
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
    # Where the next page begins, if there is one.
    more = found[_PAGE - 1].seq if len(found) > _PAGE else floor and floor + 1
    return {"calls": [_detailed(call) for call in found[:_PAGE]], "more": more}


def line(call: LoggedCall) -> str:
    """A call in brief. A file is named by its path, since what is written to it says little."""
    if not call.tool:
        return "(erased)"
    text = shell_command(call.server, call.arguments) or call_line(call.server, call.tool, call.arguments, None)
    paths = list(dict.fromkeys(near_home(effect.path) for effect in call.effects if effect.path))
    if paths and not any(effect.command for effect in call.effects) and "command" not in (call.arguments or {}):
        text = f"{call_line(call.server, call.tool, None)} {', '.join(paths)}"
    return shortened(text, 300)


def _detailed(call: LoggedCall) -> dict[str, Any]:
    return msgspec.structs.asdict(call) | {
        "line": line(call),
        "arguments": fields(call.arguments),
        "cwd": near_home(call.cwd),
        "changed": [(one.change, name_of(one.path, call.workspace)) for one in call.changes.listed]
        if call.changes
        else [],
        "effects": [(one.kind, near_home(one.path or one.target), one.traits) for one in call.effects],
    }
