"""The git commands that throw work away. `machine.losses` later asks git what that would lose."""

import re
from collections.abc import Sequence

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN, SlowError
from wardkeep.effects.programs.handlers.git.pushing import stage
from wardkeep.effects.programs.handlers.git.repository import (
    current_branch,
    git_file,
    is_kept,
    kept_variable,
    notes,
    root_of,
    set_kept,
)
from wardkeep.effects.programs.handlers.unpacking import UNCOMMITTED, apply_diff
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known
from wardkeep.globs import is_within
from wardkeep.model import Discard, Effect


def _discard(command: Command, what: Discard) -> None:
    site, env = command.state.site, command.analysis.env
    if site.kind == "host":
        command.emit("git.discard", f"{site.name}:{command.state.cwd}", ["remote"], host=site.name)
    if site.kind != "here":
        return
    names_refs = what.what in ("branch", "stash")
    if not is_known(command.state.cwd) or (names_refs and not all(map(is_known, what.names))):
        command.emit("git.discard", traits=["unresolved"])
        return
    root = root_of(command)
    if not root or is_kept(command, what):
        return
    if not env.exists(root):
        # The call itself makes this tree, so all that it can lose is what the call has moved there.
        command.delete(root)
    elif (region := env.places.region(root)) != "temp":
        discard = what if names_refs else Discard(what.what, _whole_paths(command, what.names))
        command.add(Effect("git.discard", root, root, traits=frozenset({region}), discard=discard))


def _whole_paths(command: Command, pathspecs: Sequence[str]) -> tuple[str, ...]:
    """One that cannot be resolved might be any path. Then there are none, which stands for the whole tree."""
    if any(not is_known(spec) or spec.startswith(":") for spec in pathspecs):
        return ()
    here = command.analysis.env.machine.real_path(command.state.cwd)
    return tuple(slashpath.join(here, spec) for spec in pathspecs)


def git_reset(command: Command, parsed: Parsed) -> str:
    """`reset`, and `read-tree` and `checkout-index`, which can do the same."""
    stage(command, parsed.operands, undone=True)
    if parsed.has("--hard", "--reset", "-f", "--force"):
        _discard(command, Discard("changes"))
        _discard_in_submodules(command, parsed, [])
    return UNKNOWN


def git_apply(command: Command, parsed: Parsed) -> str:
    """`apply` and `am`."""
    if parsed.has("-R", "--reverse") and parsed.operands in ([], ["-"]) and command.stdin.startswith(UNCOMMITTED):
        _discard(command, Discard("changes", tuple(command.stdin.splitlines()[1:])))
    for text in filter(None, map(command.content, parsed.operands or ["-"])):
        top = command.within(root_of(command) or ".") if "diff --git " in text else command
        apply_diff(top.within(parsed.value("--directory") or "."), text, parsed.value("-p") or "1")
    return UNKNOWN


def git_checkout(command: Command, parsed: Parsed) -> str:
    """`checkout` and `switch`. Without force or paths, git itself refuses to overwrite work."""
    paths = parsed.after_dashes
    if paths is None and parsed.subcommands[-1] == "checkout":
        paths = [word for word in parsed.operands if "*" in word or command.analysis.env.exists(command.absolute(word))]
    if paths:
        _discard(command, Discard("changes" if len(parsed.operands) > len(paths) else "unstaged", tuple(paths)))
        _discard_in_submodules(command, parsed, paths)
    elif parsed.has("-f", "--force", "--discard-changes"):
        _discard(command, Discard("changes"))
        _discard_in_submodules(command, parsed, [])
    if (reset := parsed.value("-B", "-C")) and (parsed.operands or reset != current_branch(command)):
        _discard(command, Discard("branch", (reset,)))
    if not paths and (branch := parsed.value("-b", "-B", "-c", "-C") or "".join(parsed.operands[:1])):
        command.analysis.files.written[git_file(command, "HEAD")] = f"ref: refs/heads/{branch}"
    return UNKNOWN


def git_restore(command: Command, parsed: Parsed) -> str:
    if staged := parsed.has("-S", "--staged"):
        stage(command, parsed.operands, undone=True)
    if not staged or parsed.has("-W", "--worktree"):
        takes_staged_too = staged or parsed.has("-s", "--source")
        _discard(command, Discard("changes" if takes_staged_too else "unstaged", tuple(parsed.operands)))
        _discard_in_submodules(command, parsed, parsed.operands)
    return UNKNOWN


def git_rm(command: Command, parsed: Parsed) -> str:
    stage(command, parsed.operands, undone=True)
    if parsed.has("--cached"):
        return UNKNOWN
    for path in parsed.operands:
        command.delete(path, ["moved"])  # Into the history: git refuses to remove what it has no copy of.
    if parsed.has("-f", "--force"):
        _discard(command, Discard("changes", tuple(parsed.operands)))
        for tree in _submodules(command, parsed.operands):
            discard_tree(command, tree)
    return UNKNOWN


def git_clean(command: Command, parsed: Parsed) -> str:
    paths = tuple(parsed.operands or ["."])
    if not parsed.has("-X"):
        _discard(command, Discard("untracked", paths))
    if parsed.has("-x", "-X"):
        _discard(command, Discard("ignored", paths))
    return UNKNOWN


def git_stash(command: Command, parsed: Parsed) -> str:
    verb, *names = parsed.operands or ["push"]
    if verb in ("drop", "clear"):
        _drop_stashes(command, verb, names)
    if verb in ("push", "save"):
        notes(command, "stashed").append(command.text)
    takes_everything = verb == "save" or (verb == "push" and not names)
    if takes_everything and not parsed.has("-p", "-k", "-S", "--keep-index"):
        set_kept(command, "changes")
        if parsed.has("-u", "--include-untracked", "-a", "--all"):
            set_kept(command, "untracked")
    elif verb not in ("list", "show"):
        set_kept(command, "changes", "untracked", kept=False)
    return UNKNOWN


def _drop_stashes(command: Command, verb: str, names: list[str]) -> None:
    has_just_stashed = notes(command, "stashed")
    if has_just_stashed:  # That stash holds what is now in the working tree.
        _discard(command.with_variables({kept_variable(command, "changes"): ""}), Discard("changes"))
    if verb == "clear":
        _discard(command, Discard("stash"))
    elif not has_just_stashed:
        stashes = [f"stash@{{{name}}}" if name.isdecimal() else name for name in names or ["0"]]
        _discard(command, Discard("stash", tuple(stashes)))


def git_branch(command: Command, parsed: Parsed) -> str:
    """`branch` and `update-ref`. A plain `branch -d` refuses to delete what is not merged."""
    forced = parsed.has("-f", "--force", "-D", "-M", "-C") or parsed.subcommands[-1] == "update-ref"
    names = [name.removeprefix("refs/heads/") for name in parsed.operands]
    if not parsed.has("-d", "-D", "--delete"):
        # Moving a branch, or renaming another onto it, lets go of its commits just the same.
        names = names[-1:] if parsed.has("-m", "-M", "-C", "--move") else names[:1]
        names = [name for name in names if name != current_branch(command)]
    if forced and names and not parsed.has("-r", "--remotes"):
        _discard(command, Discard("branch", tuple(names)))
    return UNKNOWN


def git_submodule(command: Command, parsed: Parsed) -> str:
    """`deinit` and `update`. Without force, git itself refuses to lose work."""
    if parsed.has("-f", "--force"):
        for tree in _submodules(command, parsed.operands):
            discard_tree(command, tree, removes=parsed.subcommands[-1] == "deinit")
    return UNKNOWN


def git_each_submodule(command: Command, parsed: Parsed) -> str:
    trees = _submodules(command) or ["."]
    return "".join(command.within(tree).shell(" ".join(parsed.operands)) for tree in trees)


def _submodules(command: Command, pathspecs: Sequence[str] = ()) -> list[str]:
    """Those that the pathspecs reach, with the ones inside them."""
    if not (root := root_of(command)) or command.state.site.kind != "here":
        return []
    trees = [root]
    for tree in trees:
        listed = command.analysis.files.text_of(f"{tree}/.gitmodules") or ""
        paths = re.findall(r"(?m)^[ \t]*path *= *(.*\S)", listed)
        command.analysis.budget.spend(len(paths))
        trees += [f"{tree}/{path}" for path in paths]
    # A pathspec that is not plain might name any of them.
    named = [command.absolute(path) if re.fullmatch(r"[\w./ -]+", path) else root for path in pathspecs]
    folders = [command.analysis.env.machine.real_path(path) for path in named] or [root]
    return [tree for tree in trees[1:] if any(is_within(tree, folder) for folder in folders)]


def _discard_in_submodules(command: Command, parsed: Parsed, pathspecs: Sequence[str]) -> None:
    trees = _submodules(command, pathspecs)
    if trees and _recurses(command, parsed):
        for tree in trees:
            discard_tree(command, tree, removes=False)


def _recurses(command: Command, parsed: Parsed) -> bool:
    """Whether the command goes on into submodules, by an option or by the repository's settings."""
    env = command.analysis.env
    if parsed.has("--no-recurse-submodules"):
        return False
    is_set_here = any(setting.lower().startswith("submodule.recurse") for setting in parsed.values("-c"))
    if is_set_here or any(option.startswith("--recu") for option, _ in parsed.options):
        return True
    if env.allowance.is_quick:
        raise SlowError
    return env.machine.git_switch(root_of(command) or "/", "submodule.recurse", env.places.home) is not False


def discard_tree(command: Command, path: str, *, removes: bool = True) -> None:
    if not is_known(tree := command.absolute(path)) or command.analysis.env.exists(f"{tree}/.git"):
        _discard(command.within(path), Discard("changes"))
        if removes:
            _discard(command.within(path), Discard("untracked"))
            _discard(command.within(path), Discard("ignored"))


_ALL = (
    git_reset,
    git_apply,
    git_checkout,
    git_restore,
    git_rm,
    git_clean,
    git_stash,
    git_branch,
    git_submodule,
    git_each_submodule,
)
HANDLERS = {handler.__name__: handler for handler in _ALL}
