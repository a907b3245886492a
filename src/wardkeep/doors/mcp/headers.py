"""The headers in which revision 2026-07-28 repeats parts of a request, for servers to route by."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from wardkeep.doors.mcp.messages import Message, modern_version, part

MISMATCH = -32020

_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_PLAIN = re.compile(r"(?!=\?base64\?.*\?=$)(?:[!-~](?:[ -~]*[!-~])?)?")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Mirror:
    """Which arguments go into headers is in each tool's schema, so this has to see the tool list."""

    def __init__(self) -> None:
        self._marked: dict[str, list[tuple[str, tuple[str, ...]]]] = {}

    def learn(self, tools: Any) -> None:
        if not isinstance(tools, list):
            return
        for tool in tools:
            self._marked[str(part(tool, "name"))] = list(_marked_in(part(tool, "inputSchema")))

    def headers(self, request: Message) -> dict[bytes, bytes]:
        if not (version := modern_version(request)):
            return {}
        method, params = request.get("method", ""), request["params"]
        values = {"MCP-Protocol-Version": version, "Mcp-Method": method}
        if method in _NAMED_BY or method.startswith("tasks/"):
            values["Mcp-Name"] = params.get(_NAMED_BY.get(method, "taskId"))
        if method == "tools/call":
            marked = self._marked.get(str(params.get("name")), [])
            values |= {f"Mcp-Param-{name}": part(params, "arguments", *path) for name, path in marked}
        return {name.encode(): _value(value) for name, value in values.items() if isinstance(value, str | int | float)}


def _marked_in(schema: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    if isinstance(name := part(schema, "x-mcp-header"), str) and _TOKEN.fullmatch(name):
        yield name, path
    if isinstance(properties := part(schema, "properties"), dict):
        for key, inner in properties.items():
            yield from _marked_in(inner, (*path, key))


def _value(value: str | float) -> bytes:
    text = value if isinstance(value, str) else json.dumps(value)
    if _PLAIN.fullmatch(text):
        return text.encode()
    return b"=?base64?%s?=" % base64.b64encode(text.encode(errors="replace"))
