"""Changed files, named as a person in the workspace would name them."""

from collections.abc import Sequence

from wardkeep.home import near_home
from wardkeep.record.tally import ChangedPaths
from wardkeep.snapshots.versions import GIT_STATE


def without_git_state(changed: ChangedPaths | None) -> ChangedPaths:
    """The record lists a moved branch or a changed index among the paths, and those are no files."""
    if not changed:
        return ChangedPaths()
    return ChangedPaths([one for one in changed.paths if GIT_STATE not in one.path], changed.unnamed)


def name_of(path: str, roots: Sequence[str]) -> str:
    path = path.replace(GIT_STATE, "/.git: ")
    inside = (path.removeprefix(f"{root}/") for root in roots if root and path.startswith(f"{root}/"))
    return next(inside, near_home(path))
