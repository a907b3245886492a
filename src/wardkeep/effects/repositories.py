"""The one answer to "where is the git root". It needs no git, so it also finds one that a call is yet to make."""

from collections.abc import Callable

from wardkeep import slashpath
from wardkeep.effects.env import LONGEST_PATH, Machine


def find_git_root(path: str, exists: Callable[[str], bool]) -> str | None:
    path = path[:LONGEST_PATH]  # Nothing can be seen further down, and each step up copies the path.
    while not exists(f"{path}/.git"):
        parent = slashpath.dirname(path)
        if parent in (path, ""):
            return None
        path = parent
    return path


def git_folder(root: str, machine: Machine) -> str:
    """Where a worktree keeps its own HEAD and index. In a linked one, `.git` is a file that names that folder."""
    pointer = machine.text_of(f"{root}/.git") or ""
    return machine.real_path(slashpath.join(root, pointer.removeprefix("gitdir:").strip() or ".git"))
