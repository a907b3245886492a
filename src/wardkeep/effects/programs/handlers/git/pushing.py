"""The git commands that stage, commit and push: what would leave this machine, and whether it rewrites history."""

import re
from collections.abc import Iterator, Sequence

from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.handlers.git.repository import (
    branch_behind,
    branch_named,
    current_branch,
    git_file,
    kept_variable,
    notes,
    root_of,
    set_kept,
)
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known, shown
from wardkeep.model import TRACKED, Push

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop", "production")


def stage(command: Command, pathspecs: Sequence[str], *, forced: bool = False, undone: bool = False) -> None:
    """Notes what a commit and a push later in this call would take. A "!" in front takes a path out again."""
    # What a commit already holds stays in the history.
    if undone and notes(command, "committed"):
        return
    root = root_of(command) or ""
    paths: list[str] = []
    left_out: list[str] = []
    for spec in filter(is_known, pathspecs):
        name = re.sub(r"^:([!^]|\(exclude\))", "", spec)
        path = f"{root}/{name[2:]}" if name.startswith(":/") else command.absolute(name)
        (left_out if undone or name != spec else paths).append(command.analysis.env.machine.real_path(path))
    if not (forced or undone):
        left_out += _newly_ignored(command, root)
    command.analysis.budget.spend(len(left_out))
    notes(command, "added").extend([*paths, *(f"!{path}" for path in left_out)])
    if forced:
        notes(command, "forced").extend(paths)


def _newly_ignored(command: Command, root: str) -> Iterator[str]:
    """The globs in a .gitignore that this call writes. git is asked before that, and so does not know them."""
    for line in shown(command.analysis.files.written.get(f"{root}/.gitignore", "")).splitlines():
        glob = line.rstrip("/ ")
        if glob.startswith("/"):
            yield root + glob
        elif glob:
            yield from (f"{root}/{glob}", f"{root}/*/{glob}")


def git_add(command: Command, parsed: Parsed) -> str:
    pathspecs = parsed.operands
    if not pathspecs and parsed.has("-A", "--all"):
        pathspecs = [":/"]
    if parsed.has("-u", "--update"):
        notes(command, "added").append(TRACKED)
    else:
        stage(command, pathspecs, forced=parsed.has("-f", "--force"))
    if pathspecs and _takes_whole_tree(command, parsed):
        set_kept(command, "staged")
    return UNKNOWN


def git_commit(command: Command, parsed: Parsed) -> str:
    takes_tracked = parsed.has("-a", "--all")
    if takes_tracked:
        notes(command, "added").append(TRACKED)
    notes(command, "committed").append(command.text)
    if not _takes_whole_tree(command, parsed):
        return UNKNOWN
    if command.state.text(kept_variable(command, "staged")):
        set_kept(command, "changes", "untracked")
    elif takes_tracked:
        set_kept(command, "changes")
    return UNKNOWN


def _takes_whole_tree(command: Command, parsed: Parsed) -> bool:
    return not parsed.operands or (parsed.operands == ["."] and root_of(command) == command.state.cwd)


def git_merge(command: Command, parsed: Parsed) -> str:
    if not parsed.has("--squash", "--no-commit", "--abort"):
        set_kept(command, *parsed.operands)
    return UNKNOWN


def git_push(command: Command, parsed: Parsed) -> str:
    remote, *refspecs = parsed.operands or ["origin"]
    branches = [current_branch(command) if spec == "HEAD" else branch_named(spec) for spec in refspecs or ["HEAD"]]
    forced = parsed.has("-f", "--force", "--mirror", "--prune", "-d", "--delete")
    forced = forced or any(spec[:1] in "+:" for spec in refspecs)
    if parsed.has("--force-with-lease") and not forced:
        forced = parsed.has("--all") or _others_share(command, remote, branches)
    target = shown(" ".join([remote, *branches]))
    push = _push(command, remote, refspecs, everything=parsed.has("--all", "--mirror"))
    if forced:
        repository = command.analysis.env.places.from_home(root_of(command) or "a repository")
        command.emit("git.rewrite", f"{target} in {repository}", push=push)
    else:
        command.emit("net.send", target.rstrip(), push=push)  # The branch may be unknown.
    return UNKNOWN


def _others_share(command: Command, remote: str, branches: list[str]) -> bool:
    """Whether one of the branches is, or may be, the remote's default branch."""
    if any(not is_known(name) or name in _USUAL_DEFAULTS for name in branches):
        return True
    if not re.fullmatch(r"\w[\w./-]*", remote):
        return False  # A URL or a path, whose default branch is recorded nowhere.
    default = branch_behind(command, f"refs/remotes/{remote}/HEAD")
    return not is_known(default) or default in branches


def _push(command: Command, remote: str, refspecs: list[str], *, everything: bool) -> Push | None:
    if command.state.site.kind != "here" or not is_known(command.state.cwd) or not (root := root_of(command)):
        return None
    sources = [spec.lstrip("+").partition(":")[0] for spec in refspecs]
    if not sources or not all(map(is_known, sources)) or git_file(command, "HEAD") in command.analysis.files.written:
        sources.append("HEAD")  # A branch that this call makes starts there.
    # Nothing of the agent's may reach git as an option.
    revisions = ["--branches"] if everything else [name for name in sources if re.fullmatch(r"\w[\w./-]*", name)]
    added = tuple(notes(command, "added")) if notes(command, "committed") else None
    return Push(root, shown(remote), tuple(revisions), added, tuple(notes(command, "forced")))


_ALL = (git_add, git_commit, git_merge, git_push)
HANDLERS = {handler.__name__: handler for handler in _ALL}
