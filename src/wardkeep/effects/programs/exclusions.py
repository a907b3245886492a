"""Which of a folder's secret files an archiver or an uploader takes along."""

import re
from collections import deque
from collections.abc import Iterator

from wardkeep import slashpath
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.secret_files import MADE_UP, Secrecy, secrecy_of
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import taint
from wardkeep.globs import Pattern
from wardkeep.privacy.secrets import holds_secret

# How the value of each option is written as one of rsync's filter rules. `.` and `:` take rules from a file.
_AS_RULE = {
    **dict.fromkeys(("--exclude", "-x"), "- {}"),
    **dict.fromkeys(("--exclude-from", "-X"), ".- {}"),
    **dict.fromkeys(("--filter", "-f"), "{}"),
    "--include": "+ {}",
    "--include-from": ".+ {}",
    "--filter-from": ". {}",
    "--exclude-ignore": ":- {}",
    "--exclude-vcs-ignores": ":- .gitignore",
}
_TAKES_REGEX = ("gsutil", "gcloud")
_PRUNES = re.compile(r"\w*tar|rsync|7z\w*")
"""To these, leaving out a folder leaves out all that is in it."""
MAX_ENTRIES = 2000
# What is named like a secret in these is someone else's, or made up.
_PASSED_OVER = re.compile(rf"\..*|node_modules|vendor|v?env|{MADE_UP.pattern}")
_DEFAULTS = re.compile(r"\.env\.(development|test|production)")
"""Frameworks have these committed, with the secrets in other files."""


def read_whole(command: Command, parsed: Parsed, path: str, inside: Command | None = None) -> str:
    """Read a file or a folder, with the secret files in it that the program does not leave out.

    `inside` is the command in the folder that `path` starts from, where that differs.
    """
    inside = inside or command
    folder = inside.absolute(path)
    secrets = list(_secret_files(command, folder)) if command.state.site.kind == "here" else []
    rules = list(_rules(command, parsed, folder)) if secrets else []
    if command.name in ("aws", "s3cmd"):
        rules.reverse()  # The last filter that matches decides, and not the first.
    if command.name in ("rclone", "zip") and parsed.has("--include", "--include-from"):
        rules.append(("-", "*"))  # For these, to include some files is to leave out the rest.
    command.analysis.budget.spend(len(rules) * len(secrets) // 10)

    def is_left_out(name: str) -> bool:
        return next((sign for sign, pattern in rules if _fits(command.name, pattern, path, name)), "+") == "-"

    taken = (name for name in secrets if not any(map(is_left_out, _with_folders(command.name, name))))
    return inside.read(path, recursive=True) + taint(*(inside.read(f"{path}/{name}") for name in taken))


def _secret_files(command: Command, folder: str) -> Iterator[str]:
    """Nearest first. Below the top, only a name that says so plainly counts."""
    env, waiting, seen = command.analysis.env, deque([""]), 0
    while waiting and seen < MAX_ENTRIES:
        prefix = waiting.popleft()
        names = env.machine.names_in(f"{folder}/{prefix}")[: MAX_ENTRIES if prefix else None]
        least = Secrecy.PROJECT_SECRET if prefix else Secrecy.IF_FOUND_INSIDE
        command.analysis.budget.spend((seen % 40 + min(len(names), MAX_ENTRIES)) // 40)
        seen += len(names)
        for name in names:
            path = f"{folder}/{prefix}{name}"
            if secrecy_of(env.places, path) >= least and env.machine.type_of(path) != "folder":
                may_be_defaults = prefix and _DEFAULTS.fullmatch(name)
                if not may_be_defaults or holds_secret(command.analysis.files.text_of(path) or ""):
                    yield prefix + name
            elif not _PASSED_OVER.fullmatch(name) and env.machine.type_of(path) == "folder":
                waiting.append(f"{prefix}{name}/")


def _with_folders(program: str, name: str) -> list[str]:
    """A file's name, after those of the folders above it, which end in a slash."""
    if not _PRUNES.fullmatch(program):
        return [name]
    return [*(name[: slash.end()] for slash in re.finditer("/", name)), name]


def _rules(command: Command, parsed: Parsed, folder: str) -> Iterator[tuple[str, str]]:
    """Patterns in order, each after + if it takes files in and - if it leaves them out."""
    for option, value in parsed.options:
        if option not in _AS_RULE or not (value or option.startswith("--")):
            continue
        kind, _, rest = _AS_RULE[option].format(value).partition(" ")
        if kind in ("+", "-"):
            yield kind, rest
        elif kind.startswith((".", ":")):
            lines = (command.content(f"{folder}/{rest}" if kind[0] == ":" else rest) or "").splitlines()
            signed = (f"{kind[1:]} {line}".lstrip().partition(" ") for line in lines)
            yield from ((sign, pattern) for sign, _, pattern in signed if sign in ("+", "-"))


def _fits(program: str, pattern: str, folder: str, name: str) -> bool:
    """Each program holds its patterns against a spelling of its own."""
    if program in _TAKES_REGEX:
        try:
            return Pattern(f"(?:{pattern}).*").matches(name)
        except ValueError:
            return False
    if name.endswith("/"):
        name = name[:-1]
        if program == "rsync":
            pattern = pattern.removesuffix("/")
    spelled, spellings = f"{folder.rstrip('/')}/{name}", [name]
    if program.endswith("tar"):
        spellings = _tails(spelled)
    elif program.startswith(("zip", "7z")):
        pattern, spellings = pattern.removeprefix("./"), [slashpath.normpath(spelled)]
    elif program in ("rsync", "rclone"):
        top = slashpath.basename(folder) if program == "rsync" else ""
        whole = slashpath.normpath(slashpath.join(top, name))
        spellings = [f"/{whole}"] if pattern.startswith("/") else _tails(whole)
        pattern = pattern.removeprefix("**/")
    return any(map(globbing.matcher(globbing.activated(pattern)).matches, spellings))


def _tails(path: str) -> list[str]:
    return [path, *(path[slash.end() :] for slash in re.finditer("/", path))]
