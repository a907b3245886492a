"""Follows the git repositories in a workspace: the top one, submodules and nested ones."""

import os

from wardkeep.machine.git import GitError
from wardkeep.machine.names import as_text
from wardkeep.snapshots import git_state
from wardkeep.snapshots.committed import CommittedFiles
from wardkeep.snapshots.copier import Copier
from wardkeep.snapshots.findings import Findings
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.git_state import GitState
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import ABSENT, GIT_STATE, UNSURE, Version


class Repositories:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._stamps: dict[str, int] = {}
        self.problems: dict[str, str] = {}
        """By repository."""

    def add(self, root: str) -> None:
        self._stamps.setdefault(root, UNSURE)

    def committed_in(self, root: str, room: int) -> CommittedFiles | None:
        """None if git cannot say, or its objects cannot be kept. The files are then copied."""
        try:
            return CommittedFiles(root, self._storage.git_objects, room)
        except (GitError, OSError):
            return None

    def look(self, findings: Findings, copier: Copier, room: int) -> None:
        for root in list(self._stamps):
            if not os.path.lexists(f"{root}/.git"):
                del self._stamps[root]
                self.problems.pop(root, None)
                self._note(root, {}, findings)
                continue
            try:
                self._look_at(root, findings, copier, room)
            except (GitError, OSError) as error:
                self.problems[root] = f"git cannot read the branches and index of {as_text(root)}: {_last_line(error)}"

    def _look_at(self, root: str, findings: Findings, copier: Copier, room: int) -> None:
        repository = GitFolder.of(root)
        stamp = git_state.stamp(repository)
        if stamp != UNSURE and stamp == self._stamps[root]:
            return
        self._stamps[root] = stamp
        state = git_state.read(repository)
        self.problems.pop(root, None)
        try:
            name = self._storage.git_objects.keep(repository, state.some_id, room)
        except OSError as error:
            name = ""
            self.problems[root] = f"the commits of {as_text(root)} are not kept from `git gc`: {_last_line(error)}"
        self._note(root, _versions_of(state, name, copier), findings)

    def _note(self, root: str, state: dict[str, Version], findings: Findings) -> None:
        known = dict(self._storage.present.below(f"{root}/.git/"))
        found = {root + GIT_STATE + name: version for name, version in state.items()}
        for path in sorted(known.keys() | found.keys()):
            findings.note(path, known.get(path, ABSENT), found.get(path, ABSENT), is_news=bool(known))


def ref_version(target: str, kept_in: str) -> Version:
    is_kept = kept_in and not target.startswith(git_state.SYMBOLIC)
    return Version("ref", as_text(target), in_git=f"{kept_in}:{target}" if is_kept else "")


def _versions_of(state: GitState, kept_in: str, copier: Copier) -> dict[str, Version]:
    versions = {name: ref_version(target, kept_in) for name, target in state.refs.items()}
    if state.staged:
        in_git = f"{kept_in}:" if kept_in else ""
        versions[git_state.INDEX] = Version("index", copier.keep(state.staged), size=len(state.staged), in_git=in_git)
    return versions


def _last_line(error: Exception) -> str:
    return as_text(str(error).strip().rpartition("\n")[2])
