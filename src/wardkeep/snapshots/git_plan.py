"""Decides what becomes of each branch and tag in a restore.

Worktrees share their refs, and someone may be at work on any of them. So a ref is

- *moved* only if it is checked out here, now or afterwards, and nobody else has committed to it;
- *made again* if it is gone;
- left to another worktree if it is checked out *elsewhere*;
- and otherwise *renamed*: it stays where it is, and what it was gets a new name.

One that was added loses nothing, and *stays*.
"""

from functools import cache

from msgspec.structs import replace

from wardkeep.machine.git import GitError
from wardkeep.machine.names import as_text
from wardkeep.snapshots.git_folder import GitFolder
from wardkeep.snapshots.git_state import HEAD, INDEX, SYMBOLIC
from wardkeep.snapshots.present import Present
from wardkeep.snapshots.steps import RefFate, Step
from wardkeep.snapshots.versions import GIT_STATE


def with_fates(present: Present, steps: list[Step]) -> list[Step]:
    heads = {step.path: step.target for step in steps if step.path.endswith(GIT_STATE + HEAD) and not step.contest}
    elsewhere = cache(_checked_out_elsewhere)

    def fate_of(step: Step) -> RefFate:
        root, _, name = step.path.partition(GIT_STATE)
        if name in ("", HEAD, INDEX):
            return ""
        now = present.at(root + GIT_STATE + HEAD)
        checked_out = [heads.get(root + GIT_STATE + HEAD, now).content]
        if step.target.is_there:
            checked_out.append(now.content)
        if SYMBOLIC + as_text(name) in checked_out and not step.contest:
            return "moved"
        if not step.target.is_there:
            return "stays"
        if not step.now.is_there:
            return "made-again"
        return "elsewhere" if name in elsewhere(root) else "renamed"

    return [replace(step, ref_fate=fate_of(step)) for step in steps]


def new_name(step: Step) -> str:
    return f"{step.path.partition(GIT_STATE)[2]}-restored-{step.target.content[:7]}"


def why_not_moved(step: Step) -> str:
    cause = "someone else has moved it since" if step.contest else "only the branch that was checked out is moved"
    return f"it stays at {step.now.content[:7]}, as {cause}; what it was is named {as_text(new_name(step))}"


def _checked_out_elsewhere(root: str) -> set[str]:
    try:
        listed = GitFolder.of(root).text("for-each-ref", "--format=%(HEAD)%(refname) %(worktreepath)", "refs/heads")
    except GitError:
        return set()
    branches = set()
    for line in listed.split("\n"):
        name, _, worktree = line[1:].partition(" ")
        if worktree and not line.startswith("*"):
            branches.add(name)
    return branches
