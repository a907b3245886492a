"""Tools that are defined in Go with a literal name, as the two usual MCP libraries write them."""

import re

from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Declared
from wardkeep.scan.sources.listings import definition_of

CLUE = r"mcp\.(?:NewTool\(|Tool\{)"

_TEXT = r'(?:"((?:[^"\\\n]|\\.)*+)"|`([^`]*+)`)'
_NAME = re.compile(rf"\A\s*{_TEXT}|\bName:\s*{_TEXT}")
_DESCRIPTION = re.compile(rf"(?:WithDescription\(|\bDescription:)\s*(?:\w+\(\s*\"\w+\",\s*)?{_TEXT}")
_PARAMETER = re.compile(r'mcp\.With(String|Number|Boolean|Array|Object)\(\s*"(\w+)"')
_LONGEST_DEFINITION = 20_000


def read(found: Collection, path: str, text: str) -> None:
    before, *definitions = re.split(CLUE, text)
    line = before.count("\n") + 1
    for whole in definitions:
        code = whole[:_LONGEST_DEFINITION]
        entry = {
            "name": _literal(_NAME, code[:300]),
            "description": _literal(_DESCRIPTION, code),
            "inputSchema": {"properties": {name: {"type": kind.lower()} for kind, name in _PARAMETER.findall(code)}},
        }
        if definition := definition_of(entry):
            place = found.place(path, line)
            found.declared.append(Declared(found.stem(path), definition, place, made_in=place.file))
        else:
            found.skip(path, f"line {line}: a tool whose name is made at run time; try --connect")
        line += whole.count("\n")
    found.skip_code(path, "a server in Go, whose handlers the scan does not read")


def _literal(pattern: re.Pattern[str], code: str) -> str | None:
    found = pattern.search(code)
    return "".join(found.groups("")) if found else None
