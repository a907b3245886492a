"""Finds the files that a wildcard or a listing stands for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from wardkeep import slashpath
from wardkeep.effects.shell.analysis import Analysis, Listing
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.globs import Pattern

STAR, ONE, OPEN = "\ufde0", "\ufde1", "\ufde2"
"""Unquoted `*`, `?` and `[`, told apart from the quoted ones."""
_ACTIVE = str.maketrans("*?[", STAR + ONE + OPEN)
_PLAIN = str.maketrans(STAR + ONE + OPEN, "*?[")
_MAX_PATTERN = 4096
_PIECE = re.compile(f"{OPEN}[!^]?(?:{OPEN}:\\w+:\\]|.)(?:{OPEN}:\\w+:\\]|[^\\]])*\\]|.", re.DOTALL)


def activated(text: str) -> str:
    return text.translate(_ACTIVE)


def literal(pattern: str) -> str:
    return pattern if pattern.isascii() else pattern.translate(_PLAIN)


def is_wild(pattern: str) -> bool:
    return STAR in pattern or ONE in pattern or 0 <= pattern.find(OPEN) < pattern.rfind("]") - 1


@lru_cache(maxsize=512)
def matcher(pattern: str, *, fold_case: bool = False) -> Pattern:
    """What cannot be read as a wildcard is taken to match everything."""
    if len(pattern) > _MAX_PATTERN:
        raise TooMuchError(f"a wildcard of more than {_MAX_PATTERN:,} characters")
    try:
        return Pattern("".join(map(_as_expression, _PIECE.findall(pattern))), fold_case=fold_case)
    except ValueError:
        return Pattern(".*")


def _as_expression(piece: str) -> str:
    """A piece is one character, or a set in brackets."""
    if len(piece) > 1:
        members = literal(piece[1:]).replace("\\", "\\\\")
        return "[" + re.sub("^!", "^", members)
    if piece == STAR:
        return ".*"
    if piece == ONE:
        return "."
    return piece if piece.isalnum() else f"\\x{{{ord(literal(piece)):x}}}"


def matches(analysis: Analysis, pattern: str, cwd: str) -> list[str]:
    """What the shell would put in the pattern's place, spelled as it would. They are noted as swept."""
    if slashpath.WINDOWS:
        pattern = slashpath.usual_spelling(pattern, cwd)
    parts = [part for part in pattern.split("/") if part]
    steps = list(_steps(parts))
    candidates = ["/" if pattern.startswith("/") else ""]
    for number, part in enumerate(steps, start=1):
        joint = "/" if number < len(steps) or pattern.endswith("/") else ""
        candidates = [path for prefix in candidates for path in _one_level(analysis, prefix, part, joint, cwd)]
    takes_all = parts[-1].strip(STAR) == ""
    found = []
    for path in dict.fromkeys(candidates):
        full = slashpath.normpath(slashpath.join(cwd, path))
        is_there = analysis.files.is_folder(full) if path.endswith("/") else analysis.files.exists(full)
        if is_there:
            found.append(path)
            analysis.swept[full] = slashpath.dirname(full) if takes_all else ""
    return found


def _steps(parts: list[str]) -> Iterator[str]:
    """Each step copies the path so far, so a run of plain names is taken as one."""
    for are_wild, run in groupby(parts, is_wild):
        if are_wild:
            yield from run
        else:
            yield literal("/".join(run))


def _one_level(analysis: Analysis, prefix: str, part: str, joint: str, cwd: str) -> Iterable[str]:
    """The ways in which `prefix` can go on with one part of a pattern."""
    if not is_wild(part):
        return [f"{prefix}{literal(part)}{joint}"]
    if part == STAR * 2 and joint:
        # As in zsh, and in bash with globstar: the wider reading.
        return _folders_below(analysis, prefix, cwd)
    names = analysis.files.names_in(slashpath.join(cwd, prefix))
    if not (part.startswith(".") or analysis.dot_globs):
        names = [name for name in names if not name.startswith(".")]
    accepted = filter(matcher(part, fold_case=slashpath.WINDOWS).matches, names)
    return [f"{prefix}{name}{joint}" for name in accepted]


def listed(analysis: Analysis, listing: Listing) -> list[str]:
    """The paths in a listing. A folder that matches stands for all that is in it."""
    found = []
    waiting = [(listing.root, 0)]
    while waiting:
        path, depth = waiting.pop()
        if listing.may_hold(path):
            found.append(path)
        elif _is_entered(analysis, listing, path, depth):
            names = analysis.files.names_in(path)
            waiting += [(slashpath.join(path, name), depth + 1) for name in reversed(names)]
            if not names and not analysis.env.machine.can_list(path):
                found.append(path)  # Anything may be in it, and the same call may open it up first.
    everything = [slashpath.join(listing.root, name) for name in analysis.files.names_in(listing.root)]
    if found == everything:
        analysis.swept.update(dict.fromkeys(found, listing.root))
    return found


def _is_entered(analysis: Analysis, listing: Listing, path: str, depth: int) -> bool:
    if depth >= listing.max_depth or (depth and analysis.env.machine.type_of(path) != "folder"):
        return False
    return listing.enters is None or listing.enters(path)


def _folders_below(analysis: Analysis, prefix: str, cwd: str) -> Iterator[str]:
    stack = [prefix]
    while stack:
        prefix = stack.pop()
        yield prefix
        folder = slashpath.join(cwd, prefix)
        names = (name for name in analysis.files.names_in(folder) if name[0] != ".")
        stack += [f"{prefix}{name}/" for name in names if analysis.env.machine.type_of(f"{folder}/{name}") == "folder"]
