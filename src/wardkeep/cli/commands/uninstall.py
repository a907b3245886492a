"""`wardkeep uninstall`."""

from typing import TYPE_CHECKING

from typer import Exit

from wardkeep.cli.consent import Yes, confirm
from wardkeep.cli.context import examples, new_app
from wardkeep.cli.enrolled import report_to_ledger
from wardkeep.cli.output import say
from wardkeep.cli.wiring import Clients, DryRun, for_each, show_edits, wiring_here

if TYPE_CHECKING:
    from wardkeep.clients.wiring import Edit

app = new_app()


@app.command(epilog=examples("wardkeep uninstall --client cursor"))
def uninstall(client: Clients = None, dry_run: DryRun = False, yes: Yes = False) -> None:
    """Take Wardkeep out of the clients' files. Your own edits, the policy and the record stay."""
    from wardkeep.client_table import clients, clients_named

    wiring = wiring_here()
    targets = wiring.wired(clients_named(client or []) or list(clients()))
    edits: list[Edit] = []
    sound = for_each(targets, lambda target: edits.append(wiring.edit_to_unwire(target)))
    edits = [edit for edit in edits if edit.changes]
    show_edits(edits, in_full=dry_run)
    if edits and not (yes or dry_run):
        confirm()
    if not dry_run:
        sound = for_each(sound, wiring.unwire)
    if not edits and len(sound) == len(targets):
        say("Nothing is wired.")
    elif edits and not dry_run:
        say(f"Restart the clients that are running. The record and the backups stay in {wiring.home.path}.")
        report_to_ledger()
    raise Exit(len(sound) < len(targets))
