"""What some calls did to files, all told, from what the record says that each was seen to change."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from wardkeep.home import near_home
from wardkeep.record.tally import CallChanges
from wardkeep.snapshots.versions import GIT_STATE


class ChangedFile(NamedTuple):
    path: str
    change: str
    call: str
    """The last call during which it changed."""


class ChangedFiles(NamedTuple):
    files: list[ChangedFile]
    unnamed: int
    """Further changes. The record names only so many for each call."""


def changed_files(observed: Iterable[CallChanges], undone: Container[str]) -> ChangedFiles:
    """`observed` comes oldest first. A file that was added and deleted again is left out, as are undone calls."""
    was_new: dict[str, bool] = {}
    latest: dict[str, tuple[str, str]] = {}
    unnamed = 0
    for call, changes in observed:
        if call in undone:
            continue
        unnamed += changes.count - len(changes.listed)
        for one in changes.listed:
            was_new.setdefault(one.path, one.change == "added")
            latest[one.path] = one.change, call
    files = []
    for path, (change, call) in sorted(latest.items()):
        if GIT_STATE in path or (was_new[path] and change == "deleted"):
            continue
        if change == "deleted":
            files.append(ChangedFile(path, "deleted", call))
        else:
            files.append(ChangedFile(path, "added" if was_new[path] else "modified", call))
    return ChangedFiles(files, unnamed)


def name_of(path: str, roots: Sequence[str]) -> str:
    """As a person in the workspace would write it."""
    path = path.replace(GIT_STATE, "/.git: ")
    inside = (path.removeprefix(f"{root}/") for root in roots if root and path.startswith(f"{root}/"))
    return next(inside, near_home(path))
