"""`wardkeep grants`."""

from typing import Annotated

from typer import Argument, Context, Option

from wardkeep.approvals.grants import stored_grants
from wardkeep.cli.context import AsJson, examples, home, new_app, request
from wardkeep.cli.options import Project, chosen_project
from wardkeep.cli.output import local_time, remark, say, say_json, say_table
from wardkeep.errors import InputError
from wardkeep.ipc import controls

app = new_app(epilog=examples("wardkeep grants revoke 3fa9c1"))

_JSON_KEYS = (
    "id", "scope", "width", "reason", "session", "client", "project", "server", "tool", "channel", "granted_at",
)  # fmt: skip


@app.callback(invoke_without_command=True)
def grants(context: Context, as_json: AsJson = False, project: Project = None) -> None:
    """List or revoke the answers that Wardkeep remembers."""
    if not context.invoked_subcommand:
        list_grants(as_json, project)
    elif as_json or project is not None:
        # If they were ignored, `--project app revoke --all` would revoke every project's grants.
        raise InputError("--project and --json are for the list; write them after `wardkeep grants list`")


@app.command("list", epilog=examples("wardkeep grants list --json"))
def list_grants(as_json: AsJson = False, project: Project = None) -> None:
    """Show each grant and what it covers."""
    folder = chosen_project(project)
    found = [grant for grant in stored_grants(home()) if not folder or grant.project in (None, folder)]
    if as_json:
        for grant in found:
            say_json({key: getattr(grant, key) for key in _JSON_KEYS})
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
    for grant_id in grant_ids or [grant.id for grant in stored_grants(home())]:
        request(controls.REVOKE, grant_id)
        say(f"Revoked {grant_id}.")
