"""`wardkeep undo`."""

import os
import string
import sys
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Exit, Option

from wardkeep.cli import restoring
from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project, Since, chosen_project
from wardkeep.cli.output import local_time, remark, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import spell_size
from wardkeep.snapshots.reports import Restoring, SavedCall, Scope
from wardkeep.views.projects import project_name

app = new_app()

_SURELY_AN_ID = 8


@app.command(epilog=examples("wardkeep undo", "wardkeep undo --last --dry-run", "wardkeep undo README.md"))
def undo(
    what: Annotated[
        str, Argument(metavar="ID", help="A call, or a path whose last change to undo. With none, list the calls.")
    ] = "",
    last: Annotated[bool, Option("--last", help="Undo this project's newest call that is not undone yet.")] = False,
    session: Annotated[str, Option(metavar="ID", help='Undo a whole session, by its id or "last".')] = "",
    project: Project = None,
    since: Since = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be done.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Take back what one call did to files. What it replaces is saved, so an undo can be undone."""
    if sum(map(bool, (what, last, session))) > 1:
        raise InputError("give one of an ID, --last and --session")
    if not (what or last or session):
        _list(chosen_project(project), restoring.seconds_at(since) or 0, as_json)
        return
    if since:
        raise InputError("--since is for the list of calls; `wardkeep rewind --to` goes back to a time")
    wanted = Restoring(scope=_scope(what, session, project), dry_run=dry_run)
    # Only `--last` leaves it to us to choose. A script is not asked.
    if last and sys.stdin.isatty() and not (yes or dry_run or as_json):
        preview = request(controls.RESTORE, replace(wanted, dry_run=True))
        if preview.restored or preview.removed:
            restoring.show(preview)
            confirm("Undo it?")
            wanted = replace(wanted, previewed=preview.plan)
    with progress("Restoring"):
        report = request(controls.RESTORE, wanted)
    (say_json if as_json else restoring.show)(report)
    raise Exit(bool(report.failed))


def _scope(what: str, session: str, project: str | None) -> Scope:
    if not what:
        return Scope(folder=restoring.project(project), session=session)
    is_path = os.path.lexists(what) or not _could_be_id(what)
    return Scope(paths=restoring.located([what])) if is_path else Scope(call=what)


def _could_be_id(name: str) -> bool:
    if len(name) >= _SURELY_AN_ID and set(name) <= set(string.hexdigits):
        return True
    return any(call.id.startswith(name) or call.id.endswith(name) for call in _saved_calls())


def _saved_calls() -> list[SavedCall]:
    return request(controls.SAVED_CALLS, None) if os.path.exists(home().file("undo")) else []


def _described(call: SavedCall) -> str:
    if call.undone:
        return f"{call.summary} (undone)"
    return call.summary if call.ran == "yes" else f"{call.summary} (not seen to run)"


def _list(project: str, since: float, as_json: bool) -> None:
    calls = [call for call in _saved_calls() if call.saved_at >= since and project in ("", call.project)]
    if as_json:
        for call in calls:
            say_json(call)
    elif calls:
        say_table(
            (
                call.id,
                (local_time(call.saved_at), "dim"),
                spell_size(sum(entry.size for entry in call.entries)),
                project_name(call.project),
                call.client,
                _described(call),
            )
            for call in calls
        )
    else:
        remark("Nothing is saved for undo.")
