"""`wardkeep grants`."""

from typing import Annotated

from typer import Argument, Context, Option

from wardkeep.approvals.grants import Grant, Grants
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.errors import InputError
from wardkeep.ipc import controls
from wardkeep.store import Store

app = new_app(epilog=examples("wardkeep grants revoke 3fa9c1"))


@app.callback(invoke_without_command=True)
def grants(context: Context, as_json: AsJson = False, project: Project = None) -> None:
    """List or revoke the answers that Wardkeep remembers."""
    if not context.invoked_subcommand:
        list_grants(as_json, project)


@app.command("list", epilog=examples("wardkeep grants list --json"))
def list_grants(as_json: AsJson = False, project: Project = None) -> None:
    """Show each grant and what it covers."""
    folder = chosen_project(project)
    found = [grant for grant in _stored() if not folder or grant.project in (None, folder)]
    if as_json:
        for grant in found:
            say_json(grant)
    elif found:
        say_table((one.id, one.scope, (local_time(one.granted_at), "dim"), one.where, one.covers) for one in found)
    else:
        remark("No grants.")


@app.command(epilog=examples("wardkeep grants revoke --all"))
def revoke(
    grant_ids: Annotated[list[str] | None, Argument(metavar="ID...", help="As `wardkeep grants` shows them.")] = None,
    everything: Annotated[bool, Option("--all", help="Revoke every grant.")] = False,
) -> None:
    """Forget an answer, so that its question is asked again."""
    if everything == bool(grant_ids):
        raise InputError("name the grants to revoke, or give --all")
    for grant_id in grant_ids or [grant.id for grant in _stored()]:
        request(controls.REVOKE, grant_id)
        say(f"Revoked {grant_id}.")


def _stored() -> list[Grant]:
    return Grants(Store(home().state, write=False)).all()
