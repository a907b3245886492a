"""Spells a call as the command that its server will run, for the tools in commands.yaml."""

import shlex
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct

from wardkeep import slashpath
from wardkeep.documents import bundled
from wardkeep.effects.identifiers import snake_case
from wardkeep.model import Call


class _Program(Struct, frozen=True, forbid_unknown_fields=True):
    start: list[str]
    tools: dict[str, list[str]]
    needs_folder: bool = False


class Spelled(NamedTuple):
    line: str
    whole: bool
    """Whether the line says all that the call does. An argument with no place in it could mean anything."""


@cache
def _programs() -> dict[str, _Program]:
    return {tool: program for program in bundled(__file__, "commands.yaml", list[_Program]) for tool in program.tools}


def as_command(call: Call) -> Spelled | None:
    if not (program := _programs().get(call.tool)):
        return None
    given = {snake_case(name): value for name, value in call.arguments.items() if value}
    pieces, placed = [], set()
    for piece in (*program.start, *program.tools[call.tool]):
        before, _, name = piece.partition("$")
        if name in given:
            placed.add(name)
            pieces.append(before + _words(name, given[name]))
        elif not name:
            pieces.append(piece)
    folder = str(given.get("repo_path") or given.get("path") or "")
    is_located = not program.needs_folder or slashpath.isabs(folder)
    are_all_placed = len(placed) == len([value for value in call.arguments.values() if value])
    return Spelled(" ".join(pieces), is_located and are_all_placed)


def _words(name: str, value: Any) -> str:
    if value is True:
        return name.replace("_", "-")
    return shlex.join(map(str, value if isinstance(value, list) else [value]))
