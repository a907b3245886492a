"""The shape of `table.yaml`, and where its paths are on this machine."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.machine.disk import DISK, file_version
from wardkeep.this_process import user_id

_INNERMOST_DEFAULT = re.compile(r"\$\{(\w+):-([^{}]*)\}")
_CHOICE = re.compile(r"\{([^{}]*)\}")


class Need(Struct, frozen=True, forbid_unknown_fields=True):
    """What a program takes to work. The first four are given only to a line with no stranger in it."""

    command: str
    shows: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    """Files that it writes anew under another name, and then renames."""
    unconfined: bool = False
    installs: tuple[str, ...] = ()
    makes: tuple[str, ...] = ()
    """Like `installs`, but made if they are absent."""
    signals: bool = False
    if_git_config: str = ""
    """A regular expression that must be found in git's settings."""
    says: str = ""
    """A regular expression for how it, or its library, complains when it lacks these."""

    @property
    def takes_trust(self) -> bool:
        return bool(self.shows or self.writes or self.replaces or self.unconfined)


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    caches: dict[str, str]
    """Each with names of programs and of projects' files. An absent cache is made only if one of those is seen."""
    not_caches: tuple[str, ...]
    sockets: tuple[str, ...]
    """Whoever reaches one of these can have something done outside."""
    public: tuple[str, ...]
    """In a credential store, but no secret."""
    often_plain: tuple[str, ...]
    """Stores that are hidden only while they hold a credential, since they hold settings too."""
    not_stores: tuple[str, ...]
    in_workspace: tuple[str, ...]
    """Read-only, since they can turn the guard off."""
    start_up: tuple[str, ...]
    devices: tuple[str, ...]
    plain: str
    """Programs that run no code but their own. Any other that has no entry in `needs` is a stranger."""
    hijacks: str
    """An argument or a variable that matches this makes a stranger of any program."""
    needs: tuple[Need, ...]


@cache
def table() -> Table:
    return bundled(__file__, "table.yaml", Table)


class Locator:
    """Turns the table's paths into one caller's."""

    def __init__(self, home: str, variables: Mapping[str, str]) -> None:
        self.home = home
        self.variables = variables
        self._given = tuple((name, value) for name, value in variables.items() if name in _variables_used())

    def named(self, templates: Iterable[str], prefix: str = "") -> Iterator[str]:
        """The paths that the templates stand for, whether or not they exist."""
        for template in templates:
            yield from _spelled(template, self.home, self._given, prefix)

    def existing(self, templates: Iterable[str], prefix: str = "") -> list[str]:
        """The real paths of those that exist."""
        return [DISK.real_path(path) for name in self.named(templates, prefix) for path in matches(name)]


def devices() -> tuple[str, ...]:
    return _devices(file_version("/dev"))


@lru_cache(maxsize=1)
def _devices(_version: object) -> tuple[str, ...]:
    return tuple(Locator("", {}).existing(table().devices))


def matches(name: str) -> list[str]:
    """The existing paths that fit a name, in which only `*` is a wildcard."""
    if "*" in name and os.access(os.path.dirname(name.partition("*")[0]), os.F_OK):
        return glob.glob(glob.escape(name).replace("[*]", "*"), include_hidden=True)
    return [name] if os.access(name, os.F_OK) else []


@cache
def choices(text: str) -> tuple[str, ...]:
    """`a{b,c}` stands for `ab` and `ac`."""
    found = _CHOICE.search(text)
    if not found:
        return (text,)
    before, after = text[: found.start()], text[found.end() :]
    return tuple(one for choice in found[1].split(",") for one in choices(before + choice + after))


@lru_cache(maxsize=4096)
def _spelled(template: str, home: str, given: tuple[tuple[str, str], ...], prefix: str) -> tuple[str, ...]:
    variables = dict(given)
    # A path that starts with something unknown must not be taken for one that starts at the root.
    text = template.replace("$UID", str(user_id())).replace("$PREFIX", prefix or "?")
    while _INNERMOST_DEFAULT.search(text):
        text = _INNERMOST_DEFAULT.sub(lambda found: variables.get(found[1]) or found[2] or "?", text)
    paths = (home + path[1:] if path.startswith("~") else path for path in choices(text))
    return tuple(path for path in paths if path.startswith("/"))


@cache
def _variables_used() -> frozenset[str]:
    return frozenset(re.findall(r"\$\{(\w+):-", repr(table())))
