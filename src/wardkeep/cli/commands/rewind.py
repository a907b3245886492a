"""`wardkeep rewind`."""

from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Exit, Option

from wardkeep.cli import restoring
from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import AsJson, examples, new_app, request
from wardkeep.cli.options import Project
from wardkeep.cli.output import say_json
from wardkeep.cli.progress import progress
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.snapshots.reports import Restoring, Scope

app = new_app()


@app.command(
    epilog=examples("wardkeep rewind --session last", "wardkeep rewind --turn last", "wardkeep rewind --to 20m src")
)
def rewind(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help="Only these files and folders.")] = None,
    session: Annotated[str, Option(metavar="ID", help='To before a session, by its id or "last".')] = "",
    turn: Annotated[str, Option(metavar="N", help='To before a turn of that session, by its number or "last".')] = "",
    before: Annotated[str, Option(metavar="CALL", help="To before a call.")] = "",
    to: Annotated[str, Option(metavar="TIME", help="To a time: 2h, yesterday or 2026-03-01T14:30.")] = "",
    project: Project = None,
    include_others: Annotated[
        bool, Option("--include-others", help="Also take back what you and other sessions changed since.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would be done.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Put the workspace back as it was. The present is saved first, so a rewind can be undone."""
    if sum(map(bool, (session or turn, before, to))) != 1:
        raise InputError("say how far to go back, with one of --session, --turn, --before and --to")
    if as_json and not (yes or dry_run):
        raise InputError("--json shows no preview to agree to; add --dry-run or --yes")
    scope = Scope(
        folder=restoring.project(project),
        session=session,
        turn=turn,
        call=before,
        since=restoring.seconds_at(to),
        paths=restoring.located(paths or ()),
    )
    wanted = Restoring(scope=scope, is_rewind=True, include_others=include_others, dry_run=dry_run)
    if not (yes or dry_run):
        preview = request(controls.RESTORE, replace(wanted, dry_run=True))
        restoring.show(preview)
        if not (preview.restored or preview.removed):
            raise Exit(bool(preview.failed))
        confirm("Rewind?", default=False)
        wanted = replace(wanted, previewed=preview.plan)
    with progress("Rewinding"):
        report = request(controls.RESTORE, wanted)
    (say_json if as_json else restoring.show)(report)
    raise Exit(bool(report.failed))
