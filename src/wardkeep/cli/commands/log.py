"""`wardkeep log`."""

import time
from typing import Annotated, Literal

from typer import Option

from wardkeep.approvals.call_line import call_line
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import decision, local_time, remark, say, say_json
from wardkeep.cli.timespec import moment
from wardkeep.model import split_tool_name
from wardkeep.record.log import Filter, Log, LoggedCall

PANEL = "Record"
app = new_app()

_POLL_SECONDS = 0.25


@app.command(epilog=examples("wardkeep log --since 2h --verdict deny"))
def log(
    since: Annotated[str, Option(metavar="TIME", help="From this time: 2h, yesterday, 2026-03-01T14:30.")] = "",
    until: Annotated[str, Option(metavar="TIME", help="Up to this time.")] = "",
    session: Annotated[str, Option(metavar="ID", help='One session, by its id or "last".')] = "",
    tool: Annotated[str, Option(metavar="NAME", help="One tool, also as mcp__server__tool; * is a wildcard.")] = "",
    verdict: Annotated[
        Literal["allow", "ask", "deny", "flag"] | None, Option(help="Only calls with this verdict.")
    ] = None,
    text: Annotated[str, Option(metavar="TEXT", help="Text in the tool, arguments, rule or reason.")] = "",
    last: Annotated[int | None, Option("--last", "-n", metavar="N", min=0, help="Only the newest N calls.")] = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Keep printing calls as they are made.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the recorded calls, oldest first."""
    show = say_json if as_json else _show
    with Log(home()) as record:
        session_id = session and record.session_named(session)
        server, name = split_tool_name(tool)
        start, end = moment(since), moment(until, end_of_day=True)
        wanted = Filter(start, end, session_id, tool=name, server=server, verdict=verdict or "", text=text)
        seen = record.length()
        earlier = wanted._replace(before=seen + 1)
        calls = (
            record.calls(earlier) if last is None else list(record.calls(earlier, newest_first=True, limit=last))[::-1]
        )
        count = sum(show(call) is None for call in calls)
    if not (count or follow or as_json):
        remark("No calls match." if seen else "Nothing is recorded yet.")
    while follow:
        time.sleep(_POLL_SECONDS)
        with Log(home()) as record:
            after, seen = seen, record.length()
            for call in record.calls(wanted._replace(after=after, before=seen + 1)):
                show(call)


def _show(call: LoggedCall) -> None:
    notes = [call.named_rule] if call.named_rule else []
    notes += [f"by {call.approver}"] if call.approver else []
    notes += [call.outcome] if call.outcome not in ("", "ok") else []
    notes += [] if call.enforced else ["not enforced"]
    notes += [f"unconfined: {call.why_unconfined}"] if call.why_unconfined else []
    notes += [f"held from {access.path or access.deed}" for access in call.refused]
    notes += [f"flag {flag}" for flag in call.flags]
    what = call_line(call.server, call.tool, call.arguments) if call.tool else f"(erased; {call.status})"
    stamp = f"{local_time(call.time)}  {call.session[-8:] or '-':8}  "
    say((stamp, "dim"), decision(call.decision), "  ", what, (f"  [{', '.join(notes)}]" if any(notes) else "", "dim"))
