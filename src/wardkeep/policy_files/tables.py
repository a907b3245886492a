"""The user's own tables of programs and tools, in `tables/*.yaml` in the state folder."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from wardkeep.documents.shapes import conform, suggestion
from wardkeep.documents.syntax import parse
from wardkeep.effects.program_table import ROLES, Entry, Program, by_name
from wardkeep.effects.tools.actions import ToolGroup
from wardkeep.errors import InputError, Location
from wardkeep.home import Home
from wardkeep.machine.disk import DISK, FileVersions
from wardkeep.policy_files.loading import folder_of_own_policy


class _TableFile(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    programs: dict[str, Entry] = {}
    tools: list[ToolGroup] = []


class Tables(Struct):
    programs: dict[str, Program] = {}
    tools: list[ToolGroup] = []


class OwnTables:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._versions: dict[str, object] = {}
        self._tables = Tables()

    def current(self, versions: FileVersions | None = None) -> Tables:
        """Raises InputError while a file is bad: judging without it could let through what it was written to stop."""
        versions = versions or FileVersions()
        found: dict[str, object] = {}
        for folder in dict.fromkeys(home.file("tables") for home in (folder_of_own_policy(self._home), self._home)):
            versions.note(folder)
            if not DISK.can_list(folder):
                raise InputError("this folder cannot be listed; make it readable", Location(folder))
            paths = [f"{folder}/{name}" for name in DISK.names_in(folder) if name.endswith((".yaml", ".yml"))]
            found |= {path: versions.note(path) for path in paths}
        if found != self._versions:
            merged = Tables()
            for file in map(_read, found):
                merged.programs |= by_name(file.programs)
                merged.tools += file.tools
            self._versions, self._tables = found, merged
        return self._tables


def _read(path: str) -> _TableFile:
    text = DISK.text_of(path)
    if text is None:
        raise InputError("not a readable text file of at most 1 MiB; mend or remove it", Location(path))
    document = parse(text, path)
    file = conform(document, _TableFile)
    for name, entry in file.programs.items():
        for problem in _problems(entry):
            raise document.error(("programs", name), problem)
    return file


def _problems(entry: Entry) -> Iterator[str]:
    from wardkeep.effects.programs.handlers import HANDLERS  # Slow to import, and most users have no tables.

    if isinstance(entry, str):
        return
    for role in entry.operands.replace("*", "").split():
        if role not in ROLES:
            yield f'unknown role "{role}"; {suggestion(role, ROLES)}'
    if entry.handler and entry.handler not in HANDLERS:
        yield f'unknown handler "{entry.handler}"; {suggestion(entry.handler, HANDLERS)}'
    for nested in (*entry.with_options.values(), *entry.commands.values(), *entry.anywhere.values()):
        yield from _problems(nested)
