"""A search through a folder is no look at its secrets, unless its filter is aimed at them, as `.env*` is."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wardkeep import globs, slashpath
from wardkeep.effects.env import AnalysisEnv, SlowError
from wardkeep.effects.secret_files import secrecy_of
from wardkeep.policy.matching import as_list

MAX_ENTRIES = 20_000
_MAX_FILTER = 1000
_ARGUMENT = re.compile(r"(?i)i?globs?|include|(?:include|glob|file)_?(?:pattern|glob)s?|paths_include_glob")
_ONE_FILTER = re.compile(r"(?:\{[^{}]*\}|[^\s,])+")
_CHOICES = re.compile(r"\{([^{}]*)\}")
_SECRET_NAMES = (".env", ".env.local", ".env.production", ".npmrc", "id_rsa", "secrets.yaml", "credentials.json")
_ORDINARY_NAMES = ("a", "index.json", "config.yaml")
_PASSED_OVER = (".git", "node_modules", ".venv", "venv")


def filters_in(arguments: Mapping[str, Any]) -> list[str]:
    """A search tool's filters. There are none to heed if it is told to show no lines."""
    if arguments.get("output_mode") in ("files_with_matches", "count") or arguments.get("names_only") is True:
        return []
    found = []
    for name, value in arguments.items():
        if _ARGUMENT.fullmatch(name):
            for text in as_list(value):
                found += _ONE_FILTER.findall(str(text)[:_MAX_FILTER])
    return found


def secrets_picked(env: AnalysisEnv, folder: str, filters: Iterable[str]) -> Iterator[str]:
    """The paths under a folder that are named like secrets, and that one of the filters is aimed at."""
    aimed = [choice for glob in filters for choice in _choices(glob) if _is_aimed(env, choice)]
    if not aimed:
        return
    if env.allowance.is_quick:
        raise SlowError
    # A name that is spelled out counts even if the file is yet to be made.
    spelled = (glob.replace("**/", "").lstrip("*") for glob in aimed)
    yield from (env.absolute(name, folder) for name in spelled if globs.literal_start(name) == name)
    picks = _pattern(*(f"**/{glob.removeprefix('./').lstrip('/')}" for glob in aimed))
    waiting, seen = deque([folder]), 0
    while waiting and seen < MAX_ENTRIES:
        inner = waiting.popleft()
        for name in env.machine.names_in(inner):
            path, seen = slashpath.join(inner, name), seen + 1
            if env.machine.type_of(path) != "folder":
                if picks.matches(path) and secrecy_of(env.places, path):
                    yield path
            elif name not in _PASSED_OVER:
                waiting.append(path)
    if waiting:
        yield f"{waiting[0]}/.env"  # What was not looked at may hold one.


def _choices(glob: str) -> list[str]:
    """Each of the names in the last pair of braces, since `*.{py,pem}` is aimed by one of them alone."""
    pairs = list(_CHOICES.finditer(glob))
    if not pairs:
        return [glob]
    last = pairs[-1]
    return [glob[: last.start()] + choice + glob[last.end() :] for choice in last[1].split(",")]


def _is_aimed(env: AnalysisEnv, glob: str) -> bool:
    if glob.startswith("!"):
        return False
    name = glob.rpartition("/")[2]
    if secrecy_of(env.places, f"/{name.replace('*', '')}"):
        return True
    fits = _pattern(name).matches
    return any(map(fits, _SECRET_NAMES)) and not any(map(fits, _ORDINARY_NAMES))


def _pattern(*wildcards: str) -> globs.Pattern:
    try:
        return globs.pattern("|".join(globs.translate(glob, path=True) for glob in wildcards), fold_case=True)
    except ValueError:
        return globs.pattern(".*")
