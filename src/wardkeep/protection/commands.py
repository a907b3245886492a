"""Commands and code that would switch the guard off."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

from wardkeep.client_table import Launch, clients
from wardkeep.protection.settings import disarms

_INTERNALS = re.compile(r"(?m)(^|;)\s*(from|import) +wardkeep(\.| +import +(cli|daemon|doors|ipc))")
_OUR_PACKAGE = re.compile(r"(?i)wardkeep\b(?!-)")
_REMOVING = {"uninstall", "remove", "disable"}


class CommandLine(Protocol):
    operands: list[str]

    def has(self, *names: str) -> bool: ...

    def values(self, *names: str) -> list[str]: ...


def moves_settings(is_changed: Callable[[str], bool]) -> bool:
    """Whether the variables that a command has changed would lead a client, or its hook, away from the guard."""
    # One client may start another, so every client's variables count.
    of_clients = [name for launch in _launches() for name in launch.variables]
    return any(map(is_changed, ("WARDKEEP_HOME", "WARDKEEP_POLICY", *of_clients)))


def runs_unguarded(program: str, line: CommandLine, text_of: Callable[[str], str | None]) -> bool:
    """Whether a client's command line turns Wardkeep's entries off, or removes them."""
    if "wardkeep" in " ".join(line.operands[1:]) and not _REMOVING.isdisjoint(line.operands[:2]):
        return True
    # `claude-1.2` and `Claude.exe` are still Claude Code. A user's own table may name a client that has no row.
    launches = [launch for launch in _launches() if program.lower().startswith(launch.program)] or _launches()
    return any(_turns_off(launch, line, text_of) for launch in launches)


def ends_daemon(words: Sequence[str], daemon_pid: str) -> bool:
    """`words` are those of a command that ends processes."""
    return "wardkeep" in " ".join(words).lower() or (bool(daemon_pid) and daemon_pid in words)


def names_our_package(packages: Sequence[str]) -> bool:
    return any(map(_OUR_PACKAGE.match, packages))


def undo_restores(words: Sequence[str]) -> bool:
    """`wardkeep undo` only lists, unless it is told what to restore."""
    return not set(words) <= {"undo", "--json"}


def imports_internals(python: str) -> bool:
    return "wardkeep" in python and _INTERNALS.search(python) is not None


def _launches() -> list[Launch]:
    return [client.launch for client in clients().values() if client.launch]


def _turns_off(launch: Launch, line: CommandLine, text_of: Callable[[str], str | None]) -> bool:
    if any(_is_given(words.split(), line) for words in launch.unguarded):
        return True
    for option, needed in launch.must_include.items():
        if any(needed not in value for value in line.values(option)):
            return True
    settings = [text_of(value) or value for value in line.values(*launch.settings_in)]
    if line.operands[:1] == ["config"] and len(line.operands) > 2 and not line.has("--rm"):
        settings.append("=".join(line.operands[-2:]))  # As in `copilot config KEY VALUE`.
    return any(disarms("", None, text) for text in settings)


def _is_given(words: list[str], line: CommandLine) -> bool:
    if not words[0].startswith("-"):
        return line.operands[: len(words)] == words
    option, *value = words
    return value[0] in line.values(option) if value else line.has(option)
