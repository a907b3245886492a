"""Projects, as people name them and read them. A call's project is the first folder of its session's workspace."""

import os

from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.home import Home, near_home
from wardkeep.machine.disk import DISK, slashed
from wardkeep.machine.names import as_text
from wardkeep.machine.workspace import roots_for
from wardkeep.model import Origin
from wardkeep.record.tally import Tally

NO_PROJECT = "no project"
_MOST_OFFERED = 10


def project_name(project: str) -> str:
    return os.path.basename(project) or NO_PROJECT


def project_named(home: Home, name: str) -> str:
    """The project with this folder's name, or at this path, or that holds this path. It may be gone by now."""
    with Tally(home) as tally:
        known = tally.project_folders()
    path = DISK.real_path(slashed(as_text(os.path.abspath(os.path.expanduser(name)))))
    if path in known:
        return path
    namesakes = [project for project in known if project_name(project) == name.rstrip("/")]
    if len(namesakes) > 1:
        raise InputError(f'several projects are called "{name}"; give one\'s path: {_listed(namesakes)}')
    if namesakes:
        return namesakes[0]
    if os.path.isdir(path) and (project := _project_holding(path, known)):
        return project
    offer = f", such as {_listed(known)}" if known else ""
    raise InputError(f'no project "{name}"; give its folder{offer}')


def project_at(folder: str) -> str:
    """The one that a session would have if it began there. Empty in the home folder, which is never a project."""
    roots = roots_for(Origin(cwd=folder, home=os.path.expanduser("~")))
    return roots[0] if roots else ""


def sessions_in(home: Home, project: str) -> frozenset[str]:
    """The ids of a project's sessions."""
    with Tally(home) as tally:
        return frozenset(session.id for session in tally.sessions(project=project))


def is_in_project(folder: str, project: str) -> bool:
    """With no project, every folder is."""
    return not project or is_within(DISK.real_path(folder or "/"), project)


def _project_holding(folder: str, known: list[str]) -> str:
    own = project_at(folder)
    if own in known or os.path.lexists(f"{own}/.git"):
        return own
    # Outside git, only the record shows where a project begins.
    return max((project for project in known if is_within(folder, project)), key=len, default=own)


def _listed(projects: list[str]) -> str:
    return ", ".join(map(near_home, projects[:_MOST_OFFERED]))
