"""The lines with which `wardkeep status` opens: what is guarded, confined and protected in one project, now."""

from msgspec import Struct

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.ipc.status import DaemonStatus
from wardkeep.quantities import counted
from wardkeep.views import standing
from wardkeep.views.standing import Guarding


class Here(Struct, kw_only=True):
    project: str
    """Empty in the home folder."""
    profile: str
    """With the project's own policy. Empty if there is no good one."""
    policy_note: str = ""
    away: list[str] = []
    """Each `wardkeep away` that holds here, in words."""
    guarding: Guarding
    protected: bool
    """Whether a snapshot holds the project, so that what a call does to its files can be taken back."""
    protection: str


def here_and_now(home: Home, project: str, status: DaemonStatus) -> Here:
    profile, takes_snapshots = "", True
    try:
        policy = standing.policy_in(home, project)
        profile = policy.profile
        note = standing.observing_note(policy)
        takes_snapshots = policy.settings.undo.snapshots
    except InputError as error:
        note = standing.bad_policy_note(error)
    guarding = standing.guarding_in(home, project)
    why_not = _why_unprotected(project, status, guarding, takes_snapshots)
    return Here(
        project=project,
        profile=profile,
        policy_note=note,
        away=standing.absences_in(home, project),
        guarding=guarding,
        protected=not why_not,
        protection=why_not or _what_is_held(project, status),
    )


def _why_unprotected(project: str, status: DaemonStatus, guarding: Guarding, takes_snapshots: bool) -> str:
    workspace = next((one for one in status.snapshots.workspaces if one.root == project), None)
    if status.snapshots.problem:
        return f"nothing: {status.snapshots.problem}"
    if guarding.guards_nothing:
        return "nothing new, since snapshots are taken only for guarded calls"
    if not takes_snapshots:
        return "only the losses that are predicted, since `undo.snapshots` is off"
    if not project:
        return "only the losses that are predicted, since this folder is no project"
    if not workspace:
        return "no snapshot yet; an agent's first call here takes one"
    if workspace.problems:
        return f"not all: {workspace.problems[0]}"
    return "" if workspace.has_baseline else "only a part, until the first snapshot is complete"


def _what_is_held(project: str, status: DaemonStatus) -> str:
    workspace = next(one for one in status.snapshots.workspaces if one.root == project)
    held = f"{counted(workspace.files, 'file')} in a snapshot"
    return f"{held}, and {len(workspace.unprotected):,} unprotected (below)" if workspace.unprotected else held
