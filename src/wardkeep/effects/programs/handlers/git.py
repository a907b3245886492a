"""The git commands that throw work away, or change what others share."""

import re
from collections.abc import Iterator, Sequence

from wardkeep import slashpath
from wardkeep.effects.env import SlowError
from wardkeep.effects.programs.handlers.unpacking import UNCOMMITTED, apply_diff, archive_key
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.repositories import find_git_root, git_folder
from wardkeep.effects.shell.analysis import Listing, Packed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import UNKNOWN, is_known, shown
from wardkeep.globs import is_within
from wardkeep.model import TRACKED, Discard, Effect, Push

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop", "production")
_RUNS_LATER = re.compile(
    r"alias\.|core\.(hookspath|fsmonitor|sshcommand|pager|editor)|filter\.|include|credential\.", re.IGNORECASE
)


def _root(command: Command) -> str | None:
    env, made = command.analysis.env, command.analysis.files.folders
    return find_git_root(env.machine.real_path(command.state.cwd), lambda path: env.exists(path) or path in made)


def _git_file(command: Command, name: str) -> str:
    return slashpath.join(git_folder(_root(command) or "/", command.analysis.env.machine), name)


def _discard(command: Command, what: Discard, *, paths: bool = True) -> None:
    site = command.state.site
    if site.kind != "here":
        if site.kind == "host":
            command.emit("git.discard", f"{site.name}:{command.state.cwd}", ["remote"], host=site.name)
        return
    if not is_known(command.state.cwd) or not (paths or all(map(is_known, what.names))):
        command.emit("git.discard", traits=["unresolved"])
    elif _is_kept(command, what):
        return
    elif (root := _root(command)) and not command.analysis.env.exists(root):
        # The call itself makes this tree, so all that it can lose is what the call has moved there.
        command.delete(root)
    elif root and (region := command.analysis.env.places.region(root)) != "temp":
        # A path that cannot be resolved might be any, so then the whole tree is weighed.
        known = all(is_known(name) and not name.startswith(":") for name in what.names)
        here = command.analysis.env.machine.real_path(command.state.cwd)
        names = tuple(slashpath.join(here, name) for name in what.names if known) if paths else what.names
        command.add(Effect("git.discard", root, root, traits=frozenset({region}), discard=Discard(what.what, names)))


def _keep(command: Command, *kept: str, still: bool = True) -> None:
    """If this command succeeds, git holds a copy of such work, and a later discard in the same call loses nothing."""
    command.analysis.on_success |= {f"kept {_root(command)} {name}": "yes" * still for name in kept}


def _is_kept(command: Command, what: Discard) -> bool:
    names = what.names if what.what == "branch" else ["changes" if what.what == "unstaged" else what.what]
    return all(command.state.text(f"kept {_root(command)} {name}") == "yes" for name in names)


def _notes(command: Command, what: str) -> list[str]:
    return command.analysis.git_notes.setdefault((_root(command), what), [])


def _stage(command: Command, pathspecs: Sequence[str], *, forced: bool = False, undone: bool = False) -> None:
    """Notes what a commit and a push later in this call would take. A "!" in front takes a path out again."""
    # What a commit already holds stays in the history.
    if undone and _notes(command, "committed"):
        return
    root, paths, left_out = _root(command) or "", list[str](), list[str]()
    for spec in filter(is_known, pathspecs):
        name = re.sub(r"^:([!^]|\(exclude\))", "", spec)
        path = f"{root}/{name[2:]}" if name.startswith(":/") else command.absolute(name)
        (left_out if undone or name != spec else paths).append(command.analysis.env.machine.real_path(path))
    # git is asked before this call has changed what it ignores.
    ignores = "" if forced or undone else shown(command.analysis.files.written.get(f"{root}/.gitignore", ""))
    for line in (line.rstrip("/ ") for line in ignores.splitlines() if line.strip("/ ")):
        left_out += [root + line] if line.startswith("/") else [f"{root}/{line}", f"{root}/*/{line}"]
    command.analysis.budget.spend(len(left_out))
    _notes(command, "added").extend([*paths, *(f"!{path}" for path in left_out)])
    _notes(command, "forced").extend(paths * forced)


def git_record(command: Command, parsed: Parsed) -> str:
    """`add`, `commit` and `merge`."""
    verb, staged = parsed.subcommands[-1], command.state.text(f"kept {_root(command)} staged")
    whole_tree = not parsed.operands or (parsed.operands == ["."] and _root(command) == command.state.cwd)
    if verb == "add" and not parsed.has("-u", "--update"):
        _stage(command, parsed.operands or [":/"] * parsed.has("-A", "--all"), forced=parsed.has("-f", "--force"))
    elif verb != "merge" and parsed.has("--update", "-u" if verb == "add" else "-a", "--all"):
        _notes(command, "added").append(TRACKED)
    if verb == "commit":
        _notes(command, "committed").append(command.text)
    if verb == "add" and whole_tree and (parsed.operands or parsed.has("-A", "--all")):
        _keep(command, "staged")
    elif verb == "commit" and whole_tree and (staged or parsed.has("-a", "--all")):
        _keep(command, "changes", *["untracked"] * bool(staged))
    elif verb == "merge" and not parsed.has("--squash", "--no-commit", "--abort"):
        _keep(command, *parsed.operands)
    return UNKNOWN


def git_reset(command: Command, parsed: Parsed) -> str:
    """And the plumbing that does the same."""
    _stage(command, parsed.operands, undone=True)
    if parsed.has("--hard", "--reset", "-f", "--force"):
        _discard(command, Discard("changes"))
        _discard_in_submodules(command, parsed, [])
    return UNKNOWN


def git_archive(command: Command, parsed: Parsed) -> str:
    if not parsed.has("--prefix", "--remote"):
        archive = archive_key(command, parsed.value("-o", "--output") or "-")
        command.analysis.packed[archive] = Packed(command.state.cwd, tuple(parsed.operands[1:]), is_committed=True)
    return UNKNOWN


def git_apply(command: Command, parsed: Parsed) -> str:
    """And `am`."""
    if parsed.has("-R", "--reverse") and parsed.operands in ([], ["-"]) and command.stdin.startswith(UNCOMMITTED):
        _discard(command, Discard("changes", tuple(command.stdin.splitlines()[1:])))
    for text in filter(None, map(command.content, parsed.operands or ["-"])):
        top = command.within(_root(command) or ".") if "diff --git " in text else command
        apply_diff(top.within(parsed.value("--directory") or "."), text, parsed.value("-p") or "1")
    return UNKNOWN


def git_checkout(command: Command, parsed: Parsed) -> str:
    """And `switch`. Without force or paths, git itself refuses to overwrite work."""
    paths = parsed.after_dashes
    if paths is None and parsed.subcommands[-1] == "checkout":
        paths = [word for word in parsed.operands if "*" in word or command.analysis.env.exists(command.absolute(word))]
    if paths:
        _discard(command, Discard("changes" if len(parsed.operands) > len(paths) else "unstaged", tuple(paths)))
        _discard_in_submodules(command, parsed, paths)
    elif parsed.has("-f", "--force", "--discard-changes"):
        _discard(command, Discard("changes"))
        _discard_in_submodules(command, parsed, [])
    if (reset := parsed.value("-B", "-C")) and (parsed.operands or reset != _current_branch(command)):
        _discard(command, Discard("branch", (reset,)), paths=False)
    if not paths and (branch := parsed.value("-b", "-B", "-c", "-C") or "".join(parsed.operands[:1])):
        command.analysis.files.written[_git_file(command, "HEAD")] = f"ref: refs/heads/{branch}"
    return UNKNOWN


def git_restore(command: Command, parsed: Parsed) -> str:
    if staged := parsed.has("-S", "--staged"):
        _stage(command, parsed.operands, undone=True)
    if not staged or parsed.has("-W", "--worktree"):
        _discard(
            command,
            Discard("changes" if staged or parsed.has("-s", "--source") else "unstaged", tuple(parsed.operands)),
        )
        _discard_in_submodules(command, parsed, parsed.operands)
    return UNKNOWN


def git_rm(command: Command, parsed: Parsed) -> str:
    _stage(command, parsed.operands, undone=True)
    for path in () if parsed.has("--cached") else parsed.operands:
        command.delete(path, ["moved"])  # Into the history: git refuses to remove what it has no copy of.
    if parsed.has("-f", "--force") and not parsed.has("--cached"):
        _discard(command, Discard("changes", tuple(parsed.operands)))
        for tree in _submodules(command, parsed.operands):
            _discard_tree(command, tree)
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
    if verb in ("drop", "clear") and _notes(command, "stashed"):
        _discard(command.with_variables({f"kept {_root(command)} changes": ""}), Discard("changes"))
    if verb in ("push", "save") and not (names and verb == "push") and not parsed.has("-p", "-k", "-S", "--keep-index"):
        _keep(command, "changes", *["untracked"] * parsed.has("-u", "--include-untracked", "-a", "--all"))
    elif verb not in ("list", "show"):
        _keep(command, "changes", "untracked", still=False)
    if verb == "clear" or (verb == "drop" and not _notes(command, "stashed")):
        names = [f"stash@{{{name}}}" if name.isdecimal() else name for name in names or ["0"]]
        _discard(command, Discard("stash", tuple(names) if verb == "drop" else ()), paths=False)
    elif verb in ("push", "save"):
        _notes(command, "stashed").append(command.text)
    return UNKNOWN


def git_branch(command: Command, parsed: Parsed) -> str:
    """And `update-ref -d`. A plain `branch -d` refuses to delete what is not merged."""
    forced = parsed.has("-f", "--force", "-D", "-M", "-C") or parsed.subcommands[-1] == "update-ref"
    names = [name.removeprefix("refs/heads/") for name in parsed.operands]
    if not parsed.has("-d", "-D", "--delete"):
        # Moving a branch, or renaming another onto it, lets go of its commits just the same.
        names = names[-1:] if parsed.has("-m", "-M", "-C", "--move") else names[:1]
        names = [name for name in names if name != _current_branch(command)]
    if forced and names and not parsed.has("-r", "--remotes"):
        _discard(command, Discard("branch", tuple(names)), paths=False)
    return UNKNOWN


def _current_branch(command: Command) -> str:
    if switched_to := command.analysis.files.written.get(_git_file(command, "HEAD")):
        return _branch(switched_to.strip())
    return _branch_behind(command, "HEAD") or "HEAD"


def _branch_behind(command: Command, name: str) -> str:
    """The branch that a symbolic ref stands for. Git is asked, since a reftable keeps refs in no file of their own."""
    env, root = command.analysis.env, _root(command)
    if not root or not is_known(name):
        return UNKNOWN
    if env.allowance.is_quick:
        raise SlowError
    ref = env.machine.symbolic_ref(root, name, env.places.home)
    return UNKNOWN if ref is None else _branch(ref)


def _others_share(command: Command, remote: str, branches: list[str]) -> bool:
    """Whether one of the branches is, or may be, the remote's default branch."""
    if any(not is_known(name) or name in _USUAL_DEFAULTS for name in branches):
        return True
    if not re.fullmatch(r"\w[\w./-]*", remote):
        return False  # A URL or a path, whose default branch is recorded nowhere.
    default = _branch_behind(command, f"refs/remotes/{remote}/HEAD")
    return not is_known(default) or default in branches


def git_worktree(command: Command, parsed: Parsed) -> str:
    verb, *paths = parsed.operands or [""]
    if verb == "add" and paths:
        _add_worktree(command, paths[0])
    if verb == "remove" and parsed.has("-f", "--force"):
        for path in paths:
            # git also takes the end of a worktree's path for its name.
            named = [tree for tree in command.analysis.env.places.workspace if tree.endswith(f"/{path.rstrip('/')}")]
            for tree in (path, *named):
                _discard_tree(command, tree)
    return UNKNOWN


def _add_worktree(command: Command, path: str) -> None:
    """A new worktree of the workspace belongs to it from then on. git refuses a folder that is in use."""
    env, root = command.analysis.env, _root(command)
    tree = env.machine.real_path(command.absolute(path))
    is_free = is_known(tree) and not env.exists(tree) and not env.places.labels(tree)
    if root and is_free and (env.places.region(root), env.places.region(tree)) == ("workspace", "outside"):
        command.analysis.env = env._replace(places=env.places._replace(workspace=(*env.places.workspace, tree)))
    _new_repository(command, path)


def git_submodule(command: Command, parsed: Parsed) -> str:
    """`deinit` and `update`. Without force, git itself refuses to lose work."""
    if parsed.has("-f", "--force"):
        for tree in _submodules(command, parsed.operands):
            _discard_tree(command, tree, removes=parsed.subcommands[-1] == "deinit")
    return UNKNOWN


def git_each_submodule(command: Command, parsed: Parsed) -> str:
    trees = _submodules(command) or ["."]
    return "".join(command.within(tree).shell(" ".join(parsed.operands)) for tree in trees)


def _submodules(command: Command, pathspecs: Sequence[str] = ()) -> list[str]:
    """Those that the pathspecs reach, with the ones inside them."""
    if not (root := _root(command)) or command.state.site.kind != "here":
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
            _discard_tree(command, tree, removes=False)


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
    return env.machine.git_switch(_root(command) or "/", "submodule.recurse", env.places.home) is not False


def _discard_tree(command: Command, path: str, *, removes: bool = True) -> None:
    if not is_known(tree := command.absolute(path)) or command.analysis.env.exists(f"{tree}/.git"):
        _discard(command.within(path), Discard("changes"))
        if removes:
            _discard(command.within(path), Discard("untracked"))
            _discard(command.within(path), Discard("ignored"))


def git_create(command: Command, parsed: Parsed) -> str:
    """`init` and `clone`."""
    operands = parsed.operands
    if parsed.subcommands[-1] == "clone" and operands:
        operands = operands[1:] or [slashpath.basename(operands[0].rstrip("/")).removesuffix(".git")]
    command.write(folder := "".join(operands[:1]) or ".")
    _new_repository(command, folder)
    return UNKNOWN


def _new_repository(command: Command, path: str) -> None:
    folder = command.analysis.env.machine.real_path(command.absolute(path))
    command.analysis.files.folders |= {folder, f"{folder}/.git"}


def git_push(command: Command, parsed: Parsed) -> str:
    remote, *refspecs = parsed.operands or ["origin"]
    branches = [_current_branch(command) if spec == "HEAD" else _branch(spec) for spec in refspecs or ["HEAD"]]
    forced = parsed.has("-f", "--force", "--mirror", "--prune", "-d", "--delete") or any(
        spec[:1] in "+:" for spec in refspecs
    )
    if parsed.has("--force-with-lease") and not forced:
        forced = parsed.has("--all") or _others_share(command, remote, branches)
    target = shown(" ".join([remote, *branches]))
    push = _push(command, remote, refspecs, everything=parsed.has("--all", "--mirror"))
    if forced:
        repository = command.analysis.env.places.from_home(_root(command) or "a repository")
        command.emit("git.rewrite", f"{target} in {repository}", push=push)
    else:
        command.emit("net.send", target.rstrip(), push=push)  # The branch may be unknown.
    return UNKNOWN


def _push(command: Command, remote: str, refspecs: list[str], *, everything: bool) -> Push | None:
    if command.state.site.kind != "here" or not is_known(command.state.cwd) or not (root := _root(command)):
        return None
    sources = [spec.lstrip("+").partition(":")[0] for spec in refspecs]
    if not sources or not all(map(is_known, sources)) or _git_file(command, "HEAD") in command.analysis.files.written:
        sources.append("HEAD")  # A branch that this call makes starts there.
    # Nothing of the agent's may reach git as an option.
    revisions = ["--branches"] if everything else [name for name in sources if re.fullmatch(r"\w[\w./-]*", name)]
    added = tuple(_notes(command, "added")) if _notes(command, "committed") else None
    return Push(root, shown(remote), tuple(revisions), added, tuple(_notes(command, "forced")))


def _branch(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref.rpartition(":")[2].strip(" +"))


def git_config(command: Command, parsed: Parsed) -> str:
    words = [word for word in parsed.operands if word not in ("set", "get", "list")]
    reads = parsed.has("--get", "--get-all", "--get-regexp", "-l", "--list") or parsed.operands[:1] == ["get"]
    if reads or not (len(words) > 1 or parsed.has("--unset", "--unset-all")):
        return UNKNOWN
    if parsed.has("--global", "--system"):
        command.write(f"{command.state.text('HOME')}/.gitconfig")
    elif _RUNS_LATER.match("".join(words[:1])) and command.analysis.env.places.region(_git_file(command, "")) != "temp":
        command.write(_git_file(command, "config"))
    return UNKNOWN


def git_paths(command: Command, parsed: Parsed) -> str:
    """Commands whose output names the repository or files in it."""
    if parsed.has("--no-index"):
        return "".join(command.read(path, recursive=True) for path in parsed.operands)
    if not is_known(command.state.cwd) or not (root := _root(command)):
        return UNKNOWN
    if parsed.has("--show-toplevel"):
        return root
    if parsed.subcommands[-1] == "ls-files" or parsed.has("--name-only", "-l", "--files-with-matches"):
        return command.listing(Listing(root)) + "\n"
    return _diff(command, parsed) if parsed.subcommands[-1] == "diff" and command.captured else UNKNOWN


def _diff(command: Command, parsed: Parsed) -> str:
    paths = parsed.after_dashes or [w for w in parsed.operands if command.analysis.env.exists(command.absolute(w))]
    revisions = [word for word in parsed.operands if word not in paths]
    between_commits = len(revisions) > 1 or ".." in "".join(revisions)
    return UNKNOWN if between_commits else "\n".join((UNCOMMITTED, *map(command.absolute, paths)))


def git_other(command: Command, parsed: Parsed) -> str:
    """A subcommand that the table does not list may be an alias."""
    name = "".join(parsed.operands[:1])
    if name not in parsed.words or (line := next(_aliases(command, parsed, name), None)) is None:
        return UNKNOWN
    text = line[1:] if line.startswith("!") else f"git {line}"
    return command.with_variables({"@": tuple(parsed.words[parsed.words.index(name) + 1 :])}).shell(f'{text} "$@"')


def _aliases(command: Command, parsed: Parsed, name: str) -> Iterator[str]:
    yield from (value.partition("=")[2] for value in parsed.values("-c") if value.startswith(f"alias.{name}="))
    for path in (_git_file(command, "config"), f"{command.analysis.env.places.home}/.gitconfig"):
        section = re.search(r"(?ms)^\[alias\](.*?)(?=^\[|\Z)", command.analysis.env.machine.text_of(path) or "")
        yield from re.findall(rf'(?m)^\s*{re.escape(name)}\s*=\s*"?(.*?)"?\s*$', section[1] if section else "")


_ALL = (
    git_reset, git_archive, git_apply, git_checkout, git_restore, git_rm, git_clean, git_stash, git_branch,
    git_worktree, git_submodule, git_each_submodule, git_create, git_record, git_push, git_config, git_paths,
    git_other,
)  # fmt: skip
HANDLERS = {handler.__name__: handler for handler in _ALL}
