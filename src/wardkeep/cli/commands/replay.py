"""`wardkeep replay`."""

import asyncio
from typing import Annotated

import msgspec
from typer import Argument, Option

from wardkeep.approvals.call_line import call_line
from wardkeep.approvals.queue import open_questions
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, Session, Since, Until, chosen_project
from wardkeep.cli.output import decision, local_time, remark, say, say_json, say_table
from wardkeep.cli.timespec import period
from wardkeep.errors import InputError
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.home import near_home
from wardkeep.model import Verdict
from wardkeep.quantities import counted
from wardkeep.record.log import Filter, Log, LoggedCall
from wardkeep.views.fate import OpenQuestions, story_of

app = new_app()

_INDENT = " " * 11


@app.command(epilog=examples("wardkeep replay last", "wardkeep replay --policy stricter.yaml"))
def replay(
    named: Annotated[
        str,
        Argument(metavar="SESSION", help='As for --session. By default "last", or every one with --policy or a time.'),
    ] = "",
    session: Session = "",
    call: Annotated[str, Option(metavar="ID", help="Only this call.")] = "",
    since: Since = "",
    until: Until = "",
    project: Project = None,
    policy: Annotated[str | None, Option(metavar="FILE", help="Show what this policy would have decided.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a session step by step. Nothing is run."""
    if named and session:
        raise InputError("name the session once: with --session, or without it")
    session = session or named
    if not (session or call or since or until or policy):
        session = "last"
    other = Rehearsal(home(), policy, remembers=False) if policy else None
    if other:
        other.policies.in_force("/")  # A bad policy is an error even with nothing on record.
    with Log(home()) as record:
        wanted = Filter(*period(since, until), call=_whole_id(record, call), project=chosen_project(project))
        if session:
            wanted = wanted._replace(session=record.session_named(session, wanted.project or None))
        steps, judged, changed = _play(record, wanted, other, as_json)
    if as_json:
        return
    if other:
        say(f"{policy} would decide {changed} of {counted(judged, 'call')} differently.")
        if judged < steps:
            say(f"Not judged: {counted(steps - judged, 'call')} with no recorded effects.")
    elif not steps:
        remark("No calls match.")


def _whole_id(record: Log, name: str) -> str:
    if not name:
        return ""
    if call := record.call_named(name):
        return call.id
    raise InputError(f'no call "{name}"; `wardkeep replay` shows the id of each')


def _play(record: Log, wanted: Filter, other: Rehearsal | None, as_json: bool) -> tuple[int, int, int]:
    """Returns how many calls there were, how many the other policy judged, and how many it judged differently."""
    questions = open_questions(home())
    steps = judged = changed = 0
    session = None
    with asyncio.Runner() as loop:
        for call in record.calls(wanted):
            steps += 1
            would = loop.run(other.rejudge(call)) if other else None
            differs = would is not None and would.decision != call.first_decision
            if would:
                judged += 1
            if differs:
                changed += 1
            if as_json:
                extra = {"would": would.decision, "would_rule": would.rule, "changed": differs} if would else {}
                say_json(msgspec.structs.asdict(call) | extra)
                continue
            if call.session != session:
                session = call.session
                about = (session, call.client or "unknown client", local_time(call.time), call.project or call.cwd)
                say((f"Session {' · '.join(map(near_home, filter(None, about)))}", "bold"))
            _show(steps, call, questions, would if differs else None)
    return steps, judged, changed


def _show(step: int, call: LoggedCall, questions: OpenQuestions, would: Verdict | None) -> None:
    what = call_line(call.server, call.tool, call.arguments, 400) if call.tool else "(erased)"
    say(f"{step:3}. ", decision(call.first_decision), " ", what)
    say_table((((effect.kind, "dim"), (effect.target, "dim")) for effect in call.effects[:10]), indent=_INDENT)
    if call.named_rule:
        say(_INDENT, f"{call.reason} [{call.rule}]")
    story = [story_of(call, questions)]
    if call.confined:
        story.append(f"confined ({call.confined})")
    if call.saved and call.ran == "yes":
        story.append("saved for undo")
    if call.changes and call.changes.count:
        story.append(f"{counted(call.changes.count, 'path')} changed")
    told = ", ".join(story)
    say(_INDENT, (f"{local_time(call.time)[11:]} {told} · call {call.id}", "dim"))
    if would:
        say(_INDENT, ("would be ", "bold"), decision(would.decision), f" {would.reason} [{would.rule}]")
