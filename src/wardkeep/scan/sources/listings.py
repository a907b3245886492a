"""Saved `tools/list` results: bare, in their JSON-RPC reply, or several in a list."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from wardkeep.documents import jsontext
from wardkeep.documents.lenient import decode_json
from wardkeep.errors import InputError
from wardkeep.model import ToolDefinition
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Declared

CLUE = r'"input_?[Ss]chema"|"type":\s*"function"'
_NAME = re.compile(r'"name"\s*:\s*("(?:[^"\\]|\\.)*+")')
_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters")


def read(found: Collection, path: str, text: str, *, required: bool = False) -> None:
    try:
        data = decode_json(text.encode())
    except ValueError:
        data = jsontext.parse(text, path).value  # It forgives comments, and names the line of what it cannot.
    lists = list(_lists(data, found.stem(path)))
    if required and not lists:
        raise InputError('it holds no tools or servers; give a saved tools/list result, as in {"tools": [...]}')
    lines = _lines_by_name(text)
    for server, entries in lists:
        for number, entry in enumerate(entries, 1):
            if not (definition := definition_of(entry)):
                found.skip(path, f"tool {number} of {server} has no name")
                continue
            line = (lines.get(definition.name) or [1]).pop(0)
            found.declared.append(Declared(server, definition, found.place(path, line)))


def read_named(found: Collection, path: str, text: str) -> None:
    """For a file that the user has named, and that must then be a list of tools."""
    if not (path.lower().endswith((".json", ".jsonc", ".json5")) or text.lstrip().startswith(("{", "["))):
        raise InputError("not a kind of file that a scan reads; give its folder, or a saved tools/list result")
    read(found, path, text, required=True)


def definition_of(entry: Any) -> ToolDefinition | None:
    """In MCP's shape, Anthropic's or OpenAI's. A field of the wrong type must not hide the rest from the scan."""
    if isinstance(entry, dict) and isinstance(entry.get("function"), dict):
        entry = entry["function"]
    if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
        return None
    entry = decode_json(json.dumps(entry).encode())  # Half a surrogate pair could not be reported.
    description, annotations = entry.get("description") or "", entry.get("annotations")
    return ToolDefinition(
        entry["name"],
        description if isinstance(description, str) else msgspec.json.encode(description).decode(),
        next((entry[key] for key in _SCHEMA_KEYS if isinstance(entry.get(key), dict)), None),
        annotations if isinstance(annotations, dict) else None,
        entry.get("title"),
        entry.get("outputSchema"),
    )


def _lines_by_name(text: str) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for quoted in _NAME.findall(line):
            with contextlib.suppress(ValueError):
                lines.setdefault(decode_json(quoted.encode()), []).append(number)
    return lines


def _lists(data: Any, server: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(data, dict):
        if isinstance(data.get("tools"), list):
            names = (data[key] for key in ("server", "name") if isinstance(data.get(key), str))
            yield next(names, server), data["tools"]
        else:
            yield from _lists(data.get("result"), server)
    elif isinstance(data, list):
        nested = [listing for item in data if isinstance(item, dict) for listing in _lists(item, server)]
        # A contract's ABI is also a list of named functions.
        is_abi = any(isinstance(item, dict) and "inputs" in item for item in data)
        is_tools = any(map(definition_of, data)) and not is_abi
        if nested:
            yield from nested
        elif is_tools:
            yield server, data
