"""The files whose bytes git already has. A baseline refers to those, and neither reads nor copies them."""

import os
import stat
import time

from wardkeep.machine.git import LIST_FILTERS, without_filters
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.git_objects import GitObjects
from wardkeep.snapshots.store import named
from wardkeep.snapshots.versions import CLOCK_TICK_NS, UNSURE, Version

# These can change a file's bytes and keep its size. Converted line ends always show in the size.
_UNCONVERTED = ":(attr:!filter !ident !working-tree-encoding)"
_STRICT = {"core.trustctime": "true", "core.checkStat": "default", "core.ignoreStat": "false"}


class CommittedFiles:
    """Raises GitError or OSError. On another disk, up to `room` bytes of git's objects are copied."""

    def __init__(self, root: str, git_objects: GitObjects, room: int) -> None:
        self._root = root
        self._as_of = time.time() - CLOCK_TICK_NS / 1e9
        repository = GitFolder.of(root)
        self._ids = _unchanged(repository)
        self._kept_in = ""
        self._sizes: dict[str, int] = {}
        if self._ids:
            self._kept_in = git_objects.keep(repository, next(iter(self._ids.values())), room)
            self._sizes = git_objects.sizes(self._kept_in, self._ids.values())

    def version_of(self, path: str, status: os.stat_result, stamp: int) -> Version | None:
        """Its digest is left empty. `Findings` works that out if the file ever changes."""
        object_id = self._ids.get(path[len(self._root) + 1 :], "")
        is_as_git_saw_it = stamp != UNSURE and status.st_ctime < self._as_of and stat.S_ISREG(status.st_mode)
        if not is_as_git_saw_it or self._sizes.get(object_id) != status.st_size:
            return None
        return Version("file", "", stat.S_IMODE(status.st_mode), status.st_size, stamp, f"{self._kept_in}:{object_id}")


def _unchanged(repository: GitFolder) -> dict[str, str]:
    """Each file that is as the index has it, with its object's id."""
    settings = _STRICT | without_filters(repository.text(*LIST_FILTERS, accept=1))
    listed = repository.run("ls-files", "-zsv", "--cached", "--modified", "--", _UNCONVERTED, settings=settings)
    ids, doubtful = {}, []
    for entry in named(listed).split("\0")[:-1]:
        fields, _, path = entry.partition("\t")
        # Any tag but H says that it has changed, is in conflict, or is not looked at.
        if fields.startswith("H 100"):
            ids[path] = fields.split(" ")[2]
        else:
            doubtful.append(path)
    for path in doubtful:
        ids.pop(path, None)
    return ids
