"""`wardkeep backtest`."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wardkeep.approvals.call_line import call_line
from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, Since, Until, chosen_project
from wardkeep.cli.output import decision, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.cli.timespec import period
from wardkeep.errors import InputError
from wardkeep.quantities import counted

if TYPE_CHECKING:
    from wardkeep.clients.transcripts import Transcript
    from wardkeep.probe.backtest import Backtest, Stop

app = new_app()

_CAVEAT = "Calls are judged against today's files, not those of the time. Nothing was run or recorded."
_EXAMPLES = 3


@app.command(epilog=examples("wardkeep backtest --since 30d"))
def backtest(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH...", help="Transcripts, or folders of them. By default, Claude Code's and Codex's own."),
    ] = None,
    since: Since = "",
    until: Until = "",
    project: Project = None,
    policy: Annotated[str | None, Option(metavar="FILE", help="Try this policy in place of yours.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what would have been asked or refused in past Claude Code and Codex sessions."""
    import asyncio

    from wardkeep.clients import transcripts
    from wardkeep.clients.site import Site
    from wardkeep.gate.rehearsal import Rehearsal
    from wardkeep.probe import backtest

    start, end = period(since, until)
    folder = chosen_project(project)
    files = transcripts.find(Site(os.path.expanduser("~")), paths or (), start)
    rehearsal = Rehearsal(home(), policy and os.path.abspath(policy), remembers=False)
    with progress("Judging", "transcripts") as track:
        read = transcripts.read(track(files), start, results=True)
        result = asyncio.run(backtest.backtest(rehearsal, _chosen(read, end, folder)))
    if paths and result.unreadable_lines and not result.calls:
        raise InputError(f"{', '.join(paths)}: not a transcript; name a .jsonl file of Claude Code or Codex")
    if as_json:
        say_json(_summary(result))
    elif result.calls:
        _show(result)
    else:
        say("No tool calls were found in Claude Code's or Codex's transcripts.")


def _chosen(read: Iterable["Transcript"], until: str, project: str) -> Iterator["Transcript"]:
    from wardkeep.views.projects import is_in_project

    for transcript in read:
        if is_in_project(transcript.folder, project):
            transcript.calls = [call for call in transcript.calls if not until or call.time <= until]
            yield transcript


def _allowed(result: "Backtest") -> int:
    return result.calls - len(result.stops) - result.unknown


def _summary(result: "Backtest") -> dict[str, object]:
    from msgspec.structs import asdict

    asked = [stop for stop in result.stops if stop.decision == "ask"]
    return asdict(result) | {
        "allowed": _allowed(result),
        "asked": len(asked),
        "asked_with_always": sum(not stop.repeat for stop in asked),
        "refused": len(result.stops) - len(asked),
        "note": _CAVEAT,
    }


def _show(result: "Backtest") -> None:
    counts = _summary(result)
    say((f"{counted(result.calls, 'call')} in {counted(result.sessions, 'session')}", "bold"))
    rows = [
        (decision("allow"), f"{counts['allowed']:,}", f"{_allowed(result) / result.calls:.1%} pass in silence"),
        (decision("ask"), f"{counts['asked']:,}", f"{counts['asked_with_always']:,} if you answer Always"),
        (decision("deny"), f"{counts['refused']:,}", ""),
    ]
    if result.unknown:
        rows.append((("unknown", "dim"), f"{result.unknown:,}", "what they would have deleted is no longer there"))
    say_table(rows, indent="  ")
    groups: dict[tuple[str, str], list[Stop]] = {}
    for stop in result.stops:
        groups.setdefault((stop.decision, stop.rule), []).append(stop)
    for (word, rule), stops in sorted(groups.items(), key=lambda group: (group[0][0] == "ask", -len(group[1]))):
        say()
        say(decision(word), (rule, "bold"), f", {counted(len(stops), 'call')}")
        examples = {call_line(stop.call.server, stop.call.tool, stop.call.arguments): stop for stop in stops}
        for line, stop in list(examples.items())[-_EXAMPLES:]:
            say(f"  {stop.call.time[:10]}  {line}")
            say((f"{'':14}{stop.reason}", "dim"))
    say()
    say(_CAVEAT)
    if result.missing_folders:
        say(f"{counted(len(result.missing_folders), 'working folder')} no longer there: what was in them is unknown.")
    if result.unreadable_lines:
        say(f"{counted(result.unreadable_lines, 'line')} could not be read.")
