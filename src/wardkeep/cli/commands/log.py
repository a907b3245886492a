"""`wardkeep log`."""

import heapq
import time
from collections import deque
from collections.abc import Iterable
from typing import Annotated, Literal

from typer import Option

from wardkeep.approvals.call_line import call_line
from wardkeep.approvals.queue import open_questions
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, Session, Since, Until, chosen_project
from wardkeep.cli.output import decision, local_time, remark, say, say_json
from wardkeep.cli.timespec import period
from wardkeep.model import split_tool_name
from wardkeep.record.log import Control, Filter, Log, LoggedCall
from wardkeep.views.controls import controls_about, in_words
from wardkeep.views.fate import OpenQuestions, story_of
from wardkeep.views.projects import project_name

app = new_app()

_POLL_SECONDS = 0.25

Entry = LoggedCall | Control


@app.command(epilog=examples("wardkeep log --since 2h --verdict deny", "wardkeep log --project . --all"))
def log(
    since: Since = "",
    until: Until = "",
    project: Project = None,
    session: Session = "",
    tool: Annotated[str, Option(metavar="NAME", help="One tool, also as mcp__server__tool; * is a wildcard.")] = "",
    verdict: Annotated[
        Literal["allow", "ask", "deny", "flag"] | None, Option(help="Only calls with this verdict.")
    ] = None,
    text: Annotated[str, Option(metavar="TEXT", help="Text in the tool, arguments, rule or reason.")] = "",
    with_controls: Annotated[
        bool, Option("--all", help="Also list what was done to the guard: answers, snoozes, trust, undos.")
    ] = False,
    last: Annotated[
        int | None, Option("--last", "-n", metavar="N", min=0, max=10**9, help="Only the newest N lines.")
    ] = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Keep printing calls as they are made.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the recorded calls, oldest first."""
    folder = chosen_project(project)
    server, name = split_tool_name(tool)
    with Log(home()) as record:
        session_id = record.session_named(session, folder or None) if session else ""
        wanted = Filter(*period(since, until), session_id, project=folder)
        wanted = wanted._replace(tool=name, server=server, verdict=verdict or "", text=text)
        seen = record.length()
        count = _show(_entries(record, wanted._replace(before=seen + 1), with_controls, last), as_json)
    if not (count or follow or as_json):
        remark("No calls match." if seen else "Nothing is recorded yet.")
    while follow:
        time.sleep(_POLL_SECONDS)
        with Log(home()) as record:
            after, seen = seen, record.length()
            if seen != after:
                _show(_entries(record, wanted._replace(after=after, before=seen + 1), with_controls), as_json)


def _entries(record: Log, wanted: Filter, with_controls: bool, last: int | None = None) -> Iterable[Entry]:
    calls: Iterable[LoggedCall] = record.calls(wanted)
    if last is not None:
        calls = reversed(list(record.calls(wanted, newest_first=True, limit=last)))
    if not with_controls:
        return calls
    kinds: list[Iterable[Entry]] = [calls, controls_about(record, wanted)]
    entries = heapq.merge(*kinds, key=lambda entry: entry.seq)
    return entries if last is None else deque(entries, maxlen=last)


def _show(entries: Iterable[Entry], as_json: bool) -> int:
    """Returns how many there were."""
    questions = {} if as_json else open_questions(home())
    count = 0
    for entry in entries:
        count += 1
        if as_json:
            say_json(entry)
        elif isinstance(entry, Control):
            say((f"{local_time(entry.time)}  ", "dim"), (in_words(entry), "cyan"))
        else:
            _show_call(entry, questions)
    return count


def _show_call(call: LoggedCall, questions: OpenQuestions) -> None:
    notes = [call.named_rule, story_of(call, questions)]
    if call.why_unconfined:
        notes.append(f"unconfined: {call.why_unconfined}")
    notes += [f"held from {access.path or access.deed}" for access in call.refused]
    notes += [f"flag {flag}" for flag in call.flags]
    what = call_line(call.server, call.tool, call.arguments) if call.tool else f"(erased; {call.status})"
    where = f"{call.session[-8:]:8}  {project_name(call.project):12}  {call.client or 'no client':11}"
    stamp = f"{local_time(call.time)}  {where}  "
    say((stamp, "dim"), decision(call.decision), "  ", what, (f"  [{'; '.join(filter(None, notes))}]", "dim"))
