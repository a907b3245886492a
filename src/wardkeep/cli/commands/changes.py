"""`wardkeep changes`."""

from typing import Annotated

from typer import Argument, Option

from wardkeep.cli import restoring
from wardkeep.cli.context import AsJson, examples, new_app, request
from wardkeep.cli.options import Project, Since, Until
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.cli.timespec import period
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.record.events import seconds_of, timestamp
from wardkeep.snapshots.reports import LAST, ChangeList, PathChange, Scope
from wardkeep.snapshots.versions import GIT_STATE

app = new_app()

_STYLES = {"added": "green", "modified": "yellow", "deleted": "red"}
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
_ID_END = 8
_MOST_CALLS = 3


@app.command(
    epilog=examples("wardkeep changes", "wardkeep changes --turn last --diff", "wardkeep changes --since 2h src")
)
def changes(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help="Only these files and folders.")] = None,
    session: Annotated[str, Option(metavar="ID", help="In one session. By default, this project's last.")] = "",
    turn: Annotated[str, Option(metavar="N", help='In one turn of that session, by its number or "last".')] = "",
    call: Annotated[str, Option(metavar="ID", help="During one call.")] = "",
    since: Since = "",
    until: Until = "",
    project: Project = None,
    diff: Annotated[bool, Option("--diff", help="Show the lines too, with secrets masked.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the files that were added, modified and deleted, and the calls during which that happened."""
    if call and (session or turn or since or until):
        raise InputError("--call goes with none of --session, --turn, --since and --until")
    start, end = period(since, until)
    if not (session or turn or call or start):
        if end:
            start = timestamp(0)
        else:
            session = LAST
    scope = Scope(
        folder=restoring.project(project),
        session=session,
        turn=turn,
        call=call,
        since=seconds_of(start) if start else None,
        until=seconds_of(end) if end else None,
        paths=restoring.located(paths or ()),
    )
    found = request(controls.CHANGES, controls.ListingChanges(scope, diff))
    if as_json:
        for change in found.changes:
            say_json(change)
    elif not found.changes:
        remark(
            "No change was seen, or all were undone." if found.roots else "No call that could write has been seen here."
        )
    else:
        _show(found, with_diffs=diff)


def _show(found: ChangeList, *, with_diffs: bool) -> None:
    rows = [((one.change, _STYLES[one.change]), _name(one), (_when(one), "dim")) for one in found.changes]
    if with_diffs:
        for row, change in zip(rows, found.changes, strict=True):
            say_table([row])
            for line in (change.diff or "").split("\n"):
                say((line.replace("\t", "    "), _LINE_STYLES.get(line[:1], "")))
            say()
    else:
        say_table(rows)
        say()
    say_table(
        (
            call.id[-_ID_END:],
            (local_time(call.time), "dim"),
            (f"turn {call.turn}" if call.session else "", "dim"),
            call.summary,
        )
        for call in found.calls
    )


def _name(change: PathChange) -> str:
    root, is_gits, name = change.path.partition(GIT_STATE)
    if is_gits:
        return f"{restoring.near(f'{root}/.git')}: {name}"
    return restoring.near(change.path) + ("/" if change.kind == "folder" else "")


def _when(change: PathChange) -> str:
    calls = [call[-_ID_END:] for call in change.calls[-_MOST_CALLS:]]
    if earlier := len(change.calls) - len(calls):
        calls.append(f"and {earlier:,} earlier")
    parts = [f"during {', '.join(calls)}" if calls else "", "between calls" if change.between_calls else ""]
    if change.undone:
        parts.append("since undone")
    return "; ".join(filter(None, (*parts, change.not_saved)))
