"""Asks git and the disk what destructive effects would lose: committed, rebuildable, made here, or the only copy."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from wardkeep import slashpath
from wardkeep.documents import bundled
from wardkeep.effects.places import Places
from wardkeep.effects.repositories import find_git_root
from wardkeep.globs import PathLabels, is_within
from wardkeep.machine.disk import DISK
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.last_commit import plainly_committed
from wardkeep.machine.names import on_disk
from wardkeep.model import Discard, Effect, Loss

MAX_ENTRIES = 20_000
"""Files and folders looked at for one call. Past this, the rest is taken for only copies."""
MAX_NAMED = 10
"""Only copies that one call may delete by name. More than this is a sweep, however it is spelled."""

# One small file there can be all that keeps much work.
_IN_GIT_STORE = re.compile(r"/\.git/((refs|objects|reftable|logs)/.*|packed-refs)(?<!\.lock)$")
_STATUSES: dict[str, Callable[[str], bool]] = {
    "changes": lambda letters: letters[0] not in "?!",
    "unstaged": lambda letters: letters[1] in "MTAU",
    "untracked": lambda letters: letters == "??",
    "ignored": lambda letters: letters == "!!",
}


class History(NamedTuple):
    made: Collection[str]
    """Paths that this session made."""
    moved_in: Collection[str]
    """Paths that older work was moved to, by any session."""

    def is_own(self, path: str) -> bool:
        lineage = list(_lineage(path))
        return any(step in self.made for step in lineage) and not any(step in self.moved_in for step in lineage)

    def moved_at(self, path: str) -> list[str]:
        """The parts of `path` that were moved in."""
        if any(step in self.moved_in for step in _lineage(path)):
            return [path]
        return [moved for moved in self.moved_in if is_within(moved, path)]


def destroys(effect: Effect) -> bool:
    if not effect.path or effect.traits & {"guard", "vital", "moved"}:
        return False
    return effect.kind in ("file.delete", "git.discard", "db.destroy") or "overwrite" in effect.traits


def estimate_losses(effects: tuple[Effect, ...], places: Places, history: History) -> tuple[Effect, ...]:
    """The same effects, the destructive ones with their loss."""
    estimator = _Estimator(places, history, list(filter(destroys, effects)))
    moves: list[Effect] = []
    weighed = []
    for effect in effects:
        weighed.append(estimator.weighed(effect, moves) if destroys(effect) else effect)
        if effect.source:
            moves.append(effect)
    named = {
        index
        for index, effect in enumerate(weighed)
        if effect.kind == "file.delete" and "only-copy" not in effect.traits and _loses_older_work(effect.loss, history)
    }
    if len(named) > MAX_NAMED:
        for index in named:
            weighed[index] = replace(weighed[index], traits=weighed[index].traits | {"only-copy"})
    return tuple(weighed)


def _sweeps(effect: Effect) -> bool:
    """Whether it may take more than one file that the call names."""
    return bool(effect.discard or effect.traits & {"recursive", "wildcard"} or _IN_GIT_STORE.search(effect.path))


def _loses_older_work(loss: Loss | None, history: History) -> bool:
    """What the session made needs no question, but is saved like any only copy: a person may have added to it."""
    return loss is not None and bool(loss.refs or not loss.complete or not all(map(history.is_own, loss.only_copies)))


def _arrivals(path: str, moves: list[Effect]) -> list[str]:
    """What earlier parts of the call move to this path. On disk it is still at its old place, which is given."""
    found = []
    for move in moves:
        if is_within(path, move.path):
            found.append(move.source + path[len(move.path) :])
        elif is_within(move.path, path):
            found.append(move.source)
    return found


def _lineage(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    while path != (parent := slashpath.dirname(path)):
        yield path
        path = parent


@cache
def _rebuildable() -> PathLabels[str]:
    return PathLabels(bundled(__file__, "rebuildable.yaml", dict[str, list[str]]))


def has_rebuildable_name(path: str) -> bool:
    """`path` is the part inside a project."""
    return bool(_rebuildable().of(path))


class _Estimator:
    """Weighs one call's effects, asking each repository each question once."""

    def __init__(self, places: Places, history: History, effects: list[Effect]) -> None:
        self._places = places
        self._history = history
        self._targets = [effect.path for effect in effects]
        # Every edit comes this way. The quick look may take a committed file for an only copy, which is then saved.
        self._is_one_file = len(effects) == 1 and not _sweeps(effects[0])
        self._entries_left = MAX_ENTRIES
        self._unlisted = ""
        """A folder in the present effect's way that cannot be read."""
        self._doubt = ""
        """Why git could not say which files it has."""
        self._root = cache(partial(find_git_root, exists=cache(_exists)))
        self._repository = cache(partial(Repository, home=places.home))
        self._committed = cache(self._committed_in)
        self._ignored = cache(self._ignored_in)

    def weighed(self, effect: Effect, moves: list[Effect]) -> Effect:
        arrivals = _arrivals(effect.path, moves)
        try:
            if effect.discard:
                loss = self._discarded(effect.path, effect.discard)
            else:
                loss = self._loss([effect.path, *arrivals])
        except GitError as error:
            loss = Loss(complete=False, doubt=error.reason)
        sweeping = _sweeps(effect) or (arrivals and DISK.type_of(arrivals[0]) == "folder")
        if sweeping and _loses_older_work(loss, self._history):
            return replace(effect, loss=loss, traits=effect.traits | {"only-copy"})
        return replace(effect, loss=loss)

    def _discarded(self, root: str, discard: Discard) -> Loss:
        repository = self._repository(root)
        if discard.what == "branch":
            return Loss(refs=repository.lone_branches(discard.names))
        if discard.what == "stash":
            stashes = repository.stashes()
            if discard.names:
                stashes = {name: tip for name, tip in stashes.items() if name in discard.names}
            return Loss(refs=stashes)
        entries = repository.status(discard.names, ignored=discard.what == "ignored")
        return self._loss([path for letters, path in entries if _STATUSES[discard.what](letters)], known_dirty=True)

    def _loss(self, paths: list[str], *, known_dirty: bool = False) -> Loss:
        only: list[str] = []
        spare: list[str] = []
        self._unlisted = ""
        for top in paths:
            starts = [top]
            if self._places.region(top) == "temp":
                starts = self._history.moved_at(top)  # All else in temp is rebuildable.
            if not starts and DISK.type_of(top) == "file" and not self._history.is_own(top):
                spare.append(top)
            for path, safe in self._walk(starts, known_dirty):
                (spare if safe else only).append(path)
        files = len(only) + len([path for path in spare if DISK.type_of(path) != "folder"])
        is_complete = self._entries_left > 0 and not self._unlisted
        doubt = f"{self._places.short(self._unlisted)} cannot be listed" if self._unlisted else self._doubt
        return Loss(files, tuple(only), tuple(spare), sum(map(_size, only)), complete=is_complete, doubt=doubt)

    def _walk(self, starts: list[str], known_dirty: bool) -> Iterator[tuple[str, bool]]:
        """Each file, link and empty folder that is not rebuildable, and whether its content exists elsewhere."""
        stack = [(start, known_dirty) for start in reversed(starts)]
        while stack and self._entries_left > 0:
            path, uncommitted = stack.pop()
            kind = DISK.type_of(path)
            if kind in ("absent", "device"):
                self._note_if_unlisted(slashpath.dirname(path))
                continue
            if self._is_rebuildable(path) and (moved := self._history.moved_at(path)) != [path]:
                stack += [(part, True) for part in moved]
                continue
            self._entries_left -= 1
            if kind != "folder":
                yield path, not uncommitted and self._exists_elsewhere(path)
            elif path.endswith("/.git") and not self._loses_history(slashpath.dirname(path)):
                continue
            elif names := DISK.names_in(path):
                # A commit is no copy if the repository goes too, with work that was never pushed.
                if ".git" in names and DISK.type_of(f"{path}/.git") == "folder" and self._loses_history(path):
                    uncommitted = True
                names.sort(key=lambda name: name == ".git")  # Last, so that the user's own files are named first.
                stack += [(f"{path}/{name}", uncommitted) for name in reversed(names)]
            else:
                self._note_if_unlisted(path)
                yield path, True

    def _note_if_unlisted(self, folder: str) -> None:
        if not DISK.can_list(folder):
            self._unlisted = folder

    def _exists_elsewhere(self, path: str) -> bool:
        if path.endswith("/.git"):
            return True  # In a worktree or a submodule, this file only points to the repository.
        root = self._root(slashpath.dirname(path))
        return root is not None and path in self._committed(root)

    def _is_rebuildable(self, path: str) -> bool:
        root = self._root(slashpath.dirname(path))
        # Only the part inside the project counts: a repository may itself live under a folder called build.
        base = root or next((root for root in self._places.workspace if is_within(path, root)), "")
        labels = _rebuildable().of(path[len(base) :])
        if "output" in labels and root and "/.git/" not in path:
            return "cache" in labels or not self._ignored(root).isdisjoint(_lineage(path))
        return "cache" in labels

    def _ignored_in(self, root: str) -> set[str]:
        git, targets = self._repository(root), self._targets_in(root)
        try:
            return git.ignored(targets) if self._is_one_file else git.ignored_under(targets)
        except GitError as error:
            self._doubt = error.reason
            return set()

    def _committed_in(self, root: str) -> set[str]:
        git, targets = self._repository(root), self._targets_in(root)
        try:
            if self._is_one_file:
                return plainly_committed(root, targets[0], self._places.home)
            return git.committed(targets)
        except GitError as error:
            self._doubt = error.reason
            return set()

    def _targets_in(self, root: str) -> list[str]:
        return list(dict.fromkeys(target if is_within(target, root) else root for target in self._targets))

    def _loses_history(self, root: str) -> bool:
        try:
            return self._repository(root).has_unpushed_work()
        except GitError:
            return True


def _exists(path: str) -> bool:
    return DISK.type_of(path) != "absent"


def _size(path: str) -> int:
    try:
        return os.lstat(on_disk(path)).st_size
    except OSError:
        return 0
