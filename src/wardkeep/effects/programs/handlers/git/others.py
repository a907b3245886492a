"""The git commands that make repositories and worktrees, change settings, print paths or stand for an alias."""

import re
from collections.abc import Iterator

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.handlers.git.discarding import discard_tree
from wardkeep.effects.programs.handlers.git.repository import (
    git_file,
    root_of,
)
from wardkeep.effects.programs.handlers.unpacking import UNCOMMITTED, archive_key
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.analysis import Listing, Packed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known

_RUNS_LATER = re.compile(
    r"alias\.|core\.(hookspath|fsmonitor|sshcommand|pager|editor)|filter\.|include|credential\.", re.IGNORECASE
)


def git_create(command: Command, parsed: Parsed) -> str:
    """`init` and `clone`."""
    operands = parsed.operands
    if parsed.subcommands[-1] == "clone" and operands:
        operands = operands[1:] or [slashpath.basename(operands[0].rstrip("/")).removesuffix(".git")]
    command.write(folder := "".join(operands[:1]) or ".")
    _new_repository(command, folder)
    return UNKNOWN


def git_worktree(command: Command, parsed: Parsed) -> str:
    verb, *paths = parsed.operands or [""]
    if verb == "add" and paths:
        _add_worktree(command, paths[0])
    if verb == "remove" and parsed.has("-f", "--force"):
        for path in paths:
            # git also takes the end of a worktree's path for its name.
            named = [tree for tree in command.analysis.env.places.workspace if tree.endswith(f"/{path.rstrip('/')}")]
            for tree in (path, *named):
                discard_tree(command, tree)
    return UNKNOWN


def _add_worktree(command: Command, path: str) -> None:
    """A new worktree of the workspace belongs to it from then on. git refuses a folder that is in use."""
    env, root = command.analysis.env, root_of(command)
    tree = command.real_path(path)
    is_free = is_known(tree) and not env.exists(tree) and not env.places.labels(tree)
    if root and is_free and (env.places.region(root), env.places.region(tree)) == ("workspace", "outside"):
        command.analysis.env = env._replace(places=env.places._replace(workspace=(*env.places.workspace, tree)))
    _new_repository(command, path)


def _new_repository(command: Command, path: str) -> None:
    folder = command.real_path(path)
    command.analysis.files.folders |= {folder, f"{folder}/.git"}


def git_config(command: Command, parsed: Parsed) -> str:
    words = [word for word in parsed.operands if word not in ("set", "get", "list")]
    reads = parsed.has("--get", "--get-all", "--get-regexp", "-l", "--list") or parsed.operands[:1] == ["get"]
    if reads or not (len(words) > 1 or parsed.has("--unset", "--unset-all")):
        return UNKNOWN
    if parsed.has("--global", "--system"):
        command.write(f"{command.state.text('HOME')}/.gitconfig")
    elif _RUNS_LATER.match("".join(words[:1])) and command.analysis.env.places.region(git_file(command, "")) != "temp":
        command.write(git_file(command, "config"))
    return UNKNOWN


def git_archive(command: Command, parsed: Parsed) -> str:
    if not parsed.has("--prefix", "--remote"):
        archive = archive_key(command, parsed.value("-o", "--output") or "-")
        command.analysis.packed[archive] = Packed(command.state.cwd, tuple(parsed.operands[1:]), is_committed=True)
    return UNKNOWN


def git_paths(command: Command, parsed: Parsed) -> str:
    """Commands whose output names the repository or files in it."""
    if parsed.has("--no-index"):
        return "".join(command.read(path, recursive=True) for path in parsed.operands)
    if not is_known(command.state.cwd) or not (root := root_of(command)):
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
    for path in (git_file(command, "config"), f"{command.analysis.env.places.home}/.gitconfig"):
        section = re.search(r"(?ms)^\[alias\](.*?)(?=^\[|\Z)", command.analysis.env.machine.text_of(path) or "")
        yield from re.findall(rf'(?m)^\s*{re.escape(name)}\s*=\s*"?(.*?)"?\s*$', section[1] if section else "")


_ALL = (git_create, git_worktree, git_config, git_archive, git_paths, git_other)
HANDLERS = {handler.__name__: handler for handler in _ALL}
