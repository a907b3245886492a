"""The options that choose what a view shows. They read alike in every command."""

from typing import Annotated

from typer import Option

from wardkeep.cli.context import home
from wardkeep.errors import InputError

Project = Annotated[
    str | None, Option("--project", metavar="FOLDER", help='One project, by its name or its path; "." is this one.')
]
Session = Annotated[
    str, Option("--session", metavar="ID", help='One session, by its id, the client\'s own, or "last".')
]
Since = Annotated[
    str, Option("--since", metavar="TIME", help="From this time: 2h, 22:00, yesterday, 2026-03-01T14:30.")
]
Until = Annotated[str, Option("--until", metavar="TIME", help="Up to this time.")]


def chosen_project(name: str | None) -> str:
    """The folder of the project that `--project` names. Empty if it was not given."""
    if name is None:
        return ""
    if not name:  # As an unset variable leaves it.
        raise InputError("--project is empty; give a project's name or its path, or leave it out")
    from wardkeep.views.projects import project_named  # Most runs name none, and are spared the import.

    return project_named(home(), name)
