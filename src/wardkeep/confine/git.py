"""What git needs from a plan, and which of a repository's files make git run code later."""

import os
import re
from collections.abc import Iterator, Sequence

from wardkeep.confine.table import matches
from wardkeep.effects.analyser import Run
from wardkeep.machine.disk import DISK
from wardkeep.machine.workspace import common_folder, git_root

_CHANGES_CONFIG = frozenset({
    "config", "remote", "push", "pull", "fetch", "branch", "checkout", "switch", "worktree", "submodule", "init",
    "sparse-checkout", "lfs", "maintenance", "rm", "mv",
})  # fmt: skip
_CHANGES_TREE = frozenset({
    "checkout", "switch", "pull", "merge", "rebase", "stash", "reset", "restore", "cherry-pick", "revert", "clean",
    "am", "bisect",
})  # fmt: skip
_LOCAL_URL = re.compile(r"(?m)^\s*(?:push)?url\s*=\s*(?:file://)?([/.~].*?)\s*$")


def settings_text(home: str, roots: Sequence[str]) -> str:
    own = [f"{common_folder(root)}/config" for root in roots[:1]]
    return "\n".join(DISK.text_of(path) or "" for path in (f"{home}/.gitconfig", f"{home}/.config/git/config", *own))


def changes_config(runs: Sequence[Run]) -> bool:
    """Whether the line may change git's config. Git does that by a rename, and often says nothing if it fails."""
    return any(run.name in ("gh", "glab") or _subcommand(run) in _CHANGES_CONFIG for run in runs)


def changes_tree(runs: Sequence[Run]) -> bool:
    return any(map(_changes_tree, runs))


def keys_named(runs: Sequence[Run]) -> set[str]:
    """The config keys that the line itself may set, each by its last part and in lower case."""
    words = (word for run in runs if _subcommand(run) == "config" for word in run.argv)
    keys = {word.rpartition(".")[2].lower() for word in words}
    if any(_subcommand(run) == "lfs" for run in runs):
        keys |= {"clean", "smudge", "process"}
    return keys


def git_folders(common: str) -> list[str]:
    """The git folders of a repository and of its submodules."""
    heads = (*matches(f"{common}/modules/*/HEAD"), *matches(f"{common}/modules/*/*/HEAD"))
    folders = (os.path.dirname(head) for head in heads)
    return [common, *(folder for folder in folders if os.path.isdir(f"{folder}/objects"))]


def worktrees_named(runs: Sequence[Run]) -> Iterator[str]:
    """The worktrees that the line adds, moves or removes."""
    for run in runs:
        if _subcommand(run) != "worktree":
            continue
        verb, *names = run.operands or ("",)
        count = {"add": 1, "remove": 1, "move": 2}.get(verb, 0)
        for path in (os.path.realpath(os.path.join(run.cwd, name)) for name in names[:count]):
            if _is_vacant(path) or os.path.isfile(f"{path}/.git"):
                yield path


def local_remotes(runs: Sequence[Run], home: str) -> Iterator[str]:
    """The git folders on this machine that a push may go to."""
    for run in runs:
        root = git_root(run.cwd) if _subcommand(run) == "push" else None
        if not root:
            continue
        added = (other.operands[-1] for other in runs if _subcommand(other) == "remote" and other.operands)
        configured = _LOCAL_URL.findall(DISK.text_of(f"{common_folder(root)}/config") or "")
        for url in (*run.operands[:1], *added, *configured):
            path = os.path.join(root, re.sub(r"^~(?=/)", lambda _: home, url.removeprefix("file://")))
            for folder in (f"{path}/.git", path):
                if os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects"):
                    yield os.path.realpath(folder)


def _changes_tree(run: Run) -> bool:
    if run.name in ("gh", "glab"):
        return "checkout" in run.argv[1:3]
    if _subcommand(run) == "bisect" and "run" in run.argv:
        return False  # It starts a program of anyone's.
    return _subcommand(run) in _CHANGES_TREE


def _subcommand(run: Run) -> str:
    return run.subcommands_first[0] if run.name == "git" and run.subcommands_first else ""


def _is_vacant(path: str) -> bool:
    return not os.path.lexists(path) or (os.path.isdir(path) and not DISK.names_in(path))
