"""`wardkeep replay`."""

import asyncio
from typing import Annotated

import msgspec
from typer import Argument, Option

from wardkeep.approvals.call_line import call_line
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import decision, local_time, say, say_json, say_table
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.model import Verdict
from wardkeep.quantities import counted
from wardkeep.record.log import Filter, Log, LoggedCall

PANEL = "Record"
app = new_app()

_INDENT = " " * 11


@app.command(epilog=examples("wardkeep replay last", "wardkeep replay --policy stricter.yaml"))
def replay(
    session: Annotated[
        str, Argument(metavar="SESSION", help='A session\'s id, or "last". With --policy, every session by default.')
    ] = "",
    policy: Annotated[str | None, Option(metavar="FILE", help="Show what this policy would have decided.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a session step by step. Nothing is run."""
    other = Rehearsal(home(), policy, remembers=False) if policy else None
    if other:
        other.policies.in_force("/")  # A bad policy is an error even with nothing on record.
    judged = changes = steps = 0
    shown = None
    with Log(home()) as record, asyncio.Runner() as loop:
        wanted = Filter(session=record.session_named(session or "last") if session or not other else "")
        for steps, call in enumerate(record.calls(wanted), start=1):
            would = loop.run(other.rejudge(call)) if other else None
            changed = would is not None and would.decision != call.first_decision
            judged, changes = judged + (would is not None), changes + changed
            if as_json:
                extra = {"would": would.decision, "would_rule": would.rule, "changed": changed} if would else {}
                say_json(msgspec.structs.asdict(call) | extra)
            else:
                if call.session != shown:
                    about = (call.session, call.client or "unknown client", local_time(call.time), call.cwd)
                    say((f"Session {' · '.join(filter(None, about))}", "bold"))
                shown = call.session
                _show(steps, call, would if changed else None)
    if other and not as_json:
        say(f"{policy} would decide {changes} of {counted(judged, 'call')} differently.")
        if judged < steps:
            say(f"Not judged: {counted(steps - judged, 'call')} with no recorded effects.")


def _show(step: int, call: LoggedCall, would: Verdict | None) -> None:
    what = call_line(call.server, call.tool, call.arguments, 400) if call.tool else "(erased)"
    say(f"{step:3}. ", decision(call.first_decision), " ", what)
    say_table((((effect.kind, "dim"), (effect.target, "dim")) for effect in call.effects[:10]), indent=_INDENT)
    if call.named_rule:
        say(_INDENT, f"{call.reason} [{call.rule}]")
    story = [f"{'allowed' if call.decision != 'deny' else 'denied'} by {call.approver}"] if call.approver else []
    story += ["saved for undo"] if call.saved else []
    story += [f"{counted(call.changes.count, 'path')} changed"] if call.changes and call.changes.count else []
    story += [f"ran: {call.outcome or 'no outcome recorded'}" if call.status == "released" else call.status]
    say(_INDENT, (f"{local_time(call.time)[11:]} {', '.join(story)} · call {call.id}", "dim"))
    if would:
        say(_INDENT, ("would be ", "bold"), decision(would.decision), f" {would.reason} [{would.rule}]")
