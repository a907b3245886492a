"""`wardkeep undo`."""

from typing import Annotated

import msgspec
from typer import Argument, Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.cli.progress import progress
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.quantities import spell_size
from wardkeep.record.log import Log
from wardkeep.undo.restoration import Restoration
from wardkeep.undo.store import UndoStore

PANEL = "Record"
app = new_app()


@app.command(epilog=examples("wardkeep undo", "wardkeep undo --last"))
def undo(
    call: Annotated[str, Argument(metavar="ID", help="The call to undo. With none, list what can be.")] = "",
    last: Annotated[bool, Option("--last", help="Undo the newest call that is not undone yet.")] = False,
    session: Annotated[str, Option(metavar="ID", help='Undo a whole session, by its id or "last".')] = "",
    as_json: AsJson = False,
) -> None:
    """Bring back what a call deleted or overwrote. Newer work is never deleted, and an undo can be undone."""
    if bool(call) + last + bool(session) > 1:
        raise InputError("give one of an ID, --last and --session")
    if not (call or last or session):
        _list(as_json)
        return
    if last and not UndoStore(home()).manifests():
        raise InputError("nothing is saved for undo; copies are made when an agent's call deletes or overwrites a file")
    with Log(home()) as record:
        session = session and record.session_named(session)
    with progress("Restoring"):
        result = request(controls.UNDO, controls.Undoing(call, session))
    (say_json if as_json else _report)(result)
    raise Exit(bool(result.failed))


def _list(as_json: bool) -> None:
    manifests = UndoStore(home()).manifests()
    if as_json:
        for saved in manifests:
            say_json({"id": saved.call, **msgspec.structs.asdict(saved)})
    elif manifests:
        say_table(
            (
                saved.call,
                (local_time(saved.saved_at), "dim"),
                spell_size(sum(e.size for e in saved.entries)),
                saved.summary,
            )
            for saved in manifests
        )
    else:
        remark("Nothing is saved for undo.")


def _report(result: Restoration) -> None:
    for name in result.restored:
        say(("restored ", "green"), name)
    for name, why in result.failed.items():
        say(("failed   ", "bold red"), f"{name}: {why}")
    if not (result.restored or result.failed):
        say("Everything is already as it was.")
    if result.reverse:
        say(f"What stood there is saved: `wardkeep undo {result.reverse}` brings it back.")
