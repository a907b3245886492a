"""Puts git's own state back, and loses no commit in doing so. `git_plan` has decided what becomes of each ref."""

import os
from collections import defaultdict
from collections.abc import Callable

from wardkeep.machine.git import LIST_FILTERS, GitError, without_filters
from wardkeep.machine.names import as_text, on_disk
from wardkeep.snapshots import git_state
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.git_plan import new_name
from wardkeep.snapshots.git_state import HEAD, INDEX, STASHES, SYMBOLIC
from wardkeep.snapshots.steps import Step
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import GIT_STATE, Version

_REASON = ("-m", "Restored by Wardkeep")
# Git wants to know who moves a ref, for its log, and the user's settings are not read.
_WHO = {"user.name": "Wardkeep", "user.email": "wardkeep@localhost"}


class GitRestore:
    """For one repository. `steps` are by the names that follow `GIT_STATE`."""

    def __init__(self, storage: Storage, root: str, steps: dict[str, Step]) -> None:
        self._storage = storage
        self._root = root
        self._steps = steps
        self._git = GitFolder.of(root)
        self.failed: dict[str, str] = {}
        self.notes: list[str] = []

    def run(self) -> None:
        try:
            self._revive()
            commit_before = self._git.commit_of(HEAD)
        except (GitError, OSError) as error:
            self.failed = {step.path: as_text(str(error)) for step in self._steps.values()}
            return
        for name, step in sorted(self._steps.items(), key=self._age):
            if name.startswith(STASHES):
                self._try(step, self._put_stash_back)
            elif step.ref_fate == "moved":
                self._try(step, self._move)
            elif name not in (HEAD, INDEX):
                self._try(step, self._put_ref_back)
        if HEAD in self._steps:
            self._try(self._steps[HEAD], self._move)
        if INDEX in self._steps or self._git.commit_of(HEAD) != commit_before:
            index = self._storage.present.at(self._root + GIT_STATE + INDEX)
            as_it_is = Step(self._root + GIT_STATE + INDEX, index, index, [])
            self._try(self._steps.get(INDEX, as_it_is), self._put_index_back)

    def _try(self, step: Step, action: Callable[[Step], None]) -> None:
        try:
            action(step)
        except (GitError, OSError) as error:
            self.failed[step.path] = as_text(str(error).strip().partition("\n")[0])

    def _revive(self) -> None:
        """Make the repository again, if its folder was deleted."""
        if os.path.exists(f"{self._git.own}/HEAD"):
            return
        if "/worktrees/" in self._git.own or not os.path.lexists(f"{self._root}/.git"):
            raise OSError("the repository is gone")
        config = f"{self._git.own}/config"
        had_config = os.path.exists(config)
        if had_config:
            os.replace(config, f"{config}.kept")
        ids = [step.target.in_git.partition(":")[2] for step in self._steps.values()]
        self._git.create(max(ids, key=len))
        if had_config:
            os.replace(f"{config}.kept", config)
        else:
            self._git.run("config", "core.bare", "false")

    def _age(self, item: tuple[str, Step]) -> int:
        """Stashes go back oldest first, which gives them their order."""
        name, step = item
        if not name.startswith(STASHES):
            return 0
        try:
            return int(self._about(step.target, "%ct"))
        except (GitError, ValueError):
            return 0

    def _about(self, version: Version, template: str) -> str:
        line = ("rev-list", "-1", f"--format={template}", version.content, "--")
        return os.fsdecode(self._git.run(*line, borrowing=self._kept_objects(version))).split("\n")[1]

    def _put_stash_back(self, step: Step) -> None:
        commit = step.target.content
        if commit not in git_state.stashes(self._git):
            self._fetch(step.target, {commit})
            reason = self._about(step.target, "%s")
            self._git.run("update-ref", "--create-reflog", "-m", reason, "refs/stash", commit, settings=_WHO)

    def _put_ref_back(self, step: Step) -> None:
        name, commit = _name(step), step.target.content
        self._fetch(step.target, {commit})
        now = self._git.commit_of(name)
        if now == commit or (step.ref_fate == "elsewhere" and self._has_in_history(now, commit)):
            return
        if now:
            name = new_name(step)
        if now and step.ref_fate != "renamed":  # The report has not said so yet.
            self.notes.append(f"{as_text(_name(step))} is in use, so what it was is named {as_text(name)}.")
        self._git.run("update-ref", *_REASON, name, commit, settings=_WHO)

    def _move(self, step: Step) -> None:
        """Move HEAD, or the branch that is checked out."""
        name, target = _name(step), step.target.content
        is_symbolic = target.startswith(SYMBOLIC)
        now = self._git.commit_of(name)
        if target and not is_symbolic:
            self._fetch(step.target, {target})
        self._keep_later_commits(now, moving=name, to="" if is_symbolic else target)
        if is_symbolic:
            self._git.run("symbolic-ref", *_REASON, HEAD, on_disk(target.removeprefix(SYMBOLIC)), settings=_WHO)
        elif target:
            self._git.run("update-ref", "--no-deref", *_REASON, name, target, settings=_WHO)
        else:
            self._git.run("update-ref", "--no-deref", "-d", name, settings=_WHO)

    def _keep_later_commits(self, commit: str, moving: str, to: str) -> None:
        if not commit or (to and self._has_in_history(to, commit)):
            return
        holders = self._git.text("for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/tags")
        if set(holders.split("\n")) <= {"", moving}:
            branch = f"wardkeep/before-rewind-{commit[:7]}"
            self._git.run("update-ref", *_REASON, f"refs/heads/{branch}", commit, settings=_WHO)
            self.notes.append(f"The later commits are kept on the branch {branch}.")

    def _has_in_history(self, tip: str, commit: str) -> bool:
        return not self._git.text("rev-list", "-1", commit, f"^{tip}", "--")

    def _put_index_back(self, step: Step) -> None:
        staged = self._storage.bytes_of(step.target) if step.target.is_there else b""
        if staged is None:
            raise OSError("the list of what was staged is gone")
        self._fetch(step.target, git_state.staged_ids(staged))
        commit = self._git.commit_of(HEAD)
        committed = self._git.run("ls-tree", "-rz", "--full-tree", commit) if commit else b""
        wanted = _entries(committed, staged)
        now = _entries(b"", self._git.run("ls-files", "-sz"))
        # Removals come first, since a file may have become a folder.
        paths = sorted(now.keys() | wanted.keys(), key=lambda path: bool(wanted[path]))
        updates = b"".join(_updates(path, now[path], wanted[path]) for path in paths)
        # Git reads a file again if it changed just as the index was written, and would filter it.
        settings = without_filters(self._git.text(*LIST_FILTERS, accept=1))
        self._git.run("update-index", "-z", "--index-info", stdin=updates, settings=settings)
        if git_state.read(self._git).staged != staged:
            raise OSError("it is not as it was")

    def _fetch(self, version: Version, ids: set[str]) -> None:
        """Give the repository what it no longer has of these objects, from those that we keep."""
        wanted = "".join(f"{object_id}\n" for object_id in ids).encode()
        try:
            self._git.run("rev-list", "--objects", "--quiet", "--stdin", "--not", "--all", stdin=wanted)
        except GitError:
            kept = self._kept_objects(version)
            if not kept:
                raise OSError("git has pruned it, and it was not kept") from None
            tips = self._git.run("for-each-ref", "--format=^%(objectname)")
            pack = f"{self._git.common}/objects/pack/pack"
            self._git.run("pack-objects", "--quiet", "--revs", pack, stdin=wanted + tips, borrowing=kept)

    def _kept_objects(self, version: Version) -> str:
        name = version.in_git.partition(":")[0]
        return f"{self._storage.git_objects.repository(name).own}/objects" if name else ""


def _name(step: Step) -> str:
    return step.path.partition(GIT_STATE)[2]


def _entries(committed: bytes, staged: bytes) -> dict[bytes, set[bytes]]:
    """Each path's mode, object and stage. A path has several only in a conflict."""
    entries: dict[bytes, set[bytes]] = defaultdict(set)
    for line in committed.split(b"\0")[:-1]:
        fields, _, path = line.partition(b"\t")
        mode, _, object_id = fields.split(b" ")
        entries[path] = {b"%b %b 0" % (mode, object_id)}
    for line in staged.split(b"\0")[:-1]:
        fields, _, path = line.partition(b"\t")
        if fields.endswith(b" 0"):
            entries[path] = set()
        if not fields.startswith(b"000000"):
            entries[path].add(fields)
    return entries


def _updates(path: bytes, now: set[bytes], wanted: set[bytes]) -> bytes:
    """A path's input for `update-index`. Only what differs is sent, so that every other entry keeps its flags."""
    if now == wanted:
        return b""
    removal = [b"0 " + min(now).split(b" ")[1] + b" 0"] if now else []
    return b"".join(b"%b\t%b\0" % (fields, path) for fields in (*removal, *sorted(wanted)))
