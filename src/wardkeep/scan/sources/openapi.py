"""Tools that a server makes from an OpenAPI file, one for each operation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wardkeep.documents.lenient import decode_json
from wardkeep.documents.syntax import parse
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Declared, line_of
from wardkeep.scan.sources.listings import definition_of
from wardkeep.scan.sources.unseen import package_name, uses_mcp

CLUE = r"""(?m)^[\s{]*["']?(?:openapi|swagger)["']?\s*:"""

_METHODS = ("get", "put", "post", "delete", "patch")
_MANIFESTS = ("package.json", "pyproject.toml", "go.mod")
_FOLDERS_ABOVE = 3


def read(found: Collection, path: str, text: str) -> None:
    """Many projects describe an API, so the file counts only in a package that is built on an MCP library."""
    folders = Path(path).parents[:_FOLDERS_ABOVE]
    package = next((folder for folder in folders if any(uses_mcp(str(folder / name)) for name in _MANIFESTS)), None)
    if package is None:
        return
    api = decode_json(text.encode()) if path.endswith(".json") else parse(text, path).data
    for method, operation in _operations(api):
        entry = {
            "name": operation.get("operationId"),
            "description": "\n".join(str(operation[key]) for key in ("summary", "description") if key in operation),
            "inputSchema": {"properties": _parameters(operation)},
            "annotations": {"readOnlyHint": method == "get", "destructiveHint": method == "delete"},
        }
        if definition := definition_of(entry):
            place = found.place(path, line_of(text, definition.name))
            found.declared.append(Declared(package_name(found, package), definition, place, made_in=place.file))
    found.skip(path, "its operations are listed as tools, but the server may rename or omit some; try --connect")


def _operations(api: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for item in _table(api, "paths").values():
        for method in _METHODS:
            if operation := _table(item, method):
                yield method, operation


def _parameters(operation: dict[str, Any]) -> dict[str, Any]:
    found = dict(_table(operation, "requestBody", "content", "application/json", "schema", "properties"))
    listed = operation.get("parameters")
    if not isinstance(listed, list):
        return found
    for parameter in listed:
        if isinstance(parameter, dict) and "name" in parameter:
            found[str(parameter["name"])] = _table(parameter, "schema") | {"description": parameter.get("description")}
    return found


def _table(value: Any, *keys: str) -> dict[str, Any]:
    """Empty where the file has something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
