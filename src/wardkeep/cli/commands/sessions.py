"""`wardkeep sessions`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.options import Project, Session, Since, Until, chosen_project
from wardkeep.cli.output import Part, local_time, remark, say_json, say_table
from wardkeep.cli.timespec import period
from wardkeep.quantities import spell_duration
from wardkeep.record.log import Log
from wardkeep.record.tally import Tally
from wardkeep.visible import shortened

if TYPE_CHECKING:
    from wardkeep.views.sessions import SessionSummary

app = new_app()

_USUALLY_SHOWN = 20
_HEADINGS = ("Session", "Started", "Length", "Project", "Client", "Calls", "Refused", "Files", "First prompt")


@app.command(epilog=examples("wardkeep sessions", "wardkeep sessions --project . --since 7d --json"))
def sessions(
    since: Since = "",
    until: Until = "",
    project: Project = None,
    session: Session = "",
    last: Annotated[
        int | None,
        Option("--last", "-n", metavar="N", min=0, max=10**9, help="Only the newest N. With no --since, 20."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the agents' sessions, the latest first, with what each was asked to do and what came of it."""
    from wardkeep.views.sessions import summaries

    start, end = period(since, until)
    folder = chosen_project(project) or None
    limit = _USUALLY_SHOWN if last is None and not since else last
    with Log(home()) as record, Tally(home()) as tally:
        only = tally.session_named(session, folder) if session else ""
        found = tally.sessions(-1 if limit is None else limit + 1, project=folder, session=only, since=start, until=end)
        shown = summaries(record, tally, found[:limit])
    if as_json:
        for one in shown:
            say_json(one)
    elif shown:
        say_table([[(heading, "dim") for heading in _HEADINGS], *map(_row, shown)])
    elif not found:
        remark("No sessions match." if since or until or project else "Nothing is recorded yet.")
    if last is None and len(found) > len(shown):
        remark(f"These are the latest {len(shown)}; -n or --since lists more.")


def _row(session: "SessionSummary") -> list[Part]:
    from wardkeep.views.projects import project_name
    from wardkeep.views.sessions import ID_END

    return [
        session.id[-ID_END:],
        (local_time(session.started)[:-3], "dim"),
        spell_duration(session.seconds),
        project_name(session.project),
        session.client or "unknown",
        f"{session.calls:,}",
        (f"{session.refused:,}", "red" if session.refused else ""),
        f"{session.changed_files:,} or more" if session.partly_seen else f"{session.changed_files:,}",
        shortened(session.first_prompt, 70),
    ]
