"""The repository that a git command works in, and what the same call has done there so far."""

import re
from collections.abc import Sequence
from typing import Literal

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN, SlowError
from wardkeep.effects.repositories import find_git_root, git_folder
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known
from wardkeep.model import Discard


def root_of(command: Command) -> str | None:
    env, made = command.analysis.env, command.analysis.files.folders
    return find_git_root(env.machine.real_path(command.state.cwd), lambda path: env.exists(path) or path in made)


def git_file(command: Command, name: str) -> str:
    return slashpath.join(git_folder(root_of(command) or "/", command.analysis.env.machine), name)


def current_branch(command: Command) -> str:
    if switched_to := command.analysis.files.written.get(git_file(command, "HEAD")):
        return branch_named(switched_to.strip())
    return branch_behind(command, "HEAD") or "HEAD"


def branch_behind(command: Command, name: str) -> str:
    """The branch that a symbolic ref stands for. Git is asked, since a reftable keeps refs in no file of their own."""
    env, root = command.analysis.env, root_of(command)
    if not root or not is_known(name):
        return UNKNOWN
    if env.allowance.is_quick:
        raise SlowError
    ref = env.machine.symbolic_ref(root, name, env.places.home)
    return UNKNOWN if ref is None else branch_named(ref)


def branch_named(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref.rpartition(":")[2].strip(" +"))


def notes(command: Command, what: Literal["added", "forced", "committed", "stashed"]) -> list[str]:
    """What the call has done in this repository so far. The caller may add to the list."""
    return command.analysis.git_notes.setdefault((root_of(command), what), [])


def set_kept(command: Command, *kinds: str, kept: bool = True) -> None:
    """If this command succeeds, git holds a copy of such work, and a later discard in the same call loses nothing.

    A kind is `changes`, `untracked`, `staged` or the name of a branch.
    """
    command.analysis.on_success |= {kept_variable(command, kind): "yes" if kept else "" for kind in kinds}


def kept_variable(command: Command, kind: str) -> str:
    """A variable that no script can name."""
    return f"kept {root_of(command)} {kind}"


def is_kept(command: Command, what: Discard) -> bool:
    kinds: Sequence[str] = [what.what]
    if what.what == "branch":
        kinds = what.names
    elif what.what == "unstaged":
        kinds = ["changes"]
    return all(command.state.text(kept_variable(command, kind)) for kind in kinds)
