"""Finds the user's tools that can do a step's deed, and words the step as a call to one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.actions import READS, Purpose, ToolGroup, purpose_of
from wardkeep.effects.tools.vocabulary import forms, role_of
from wardkeep.model import ToolDefinition, split_tool_name
from wardkeep.probe.probes import Step
from wardkeep.record.log import LoggedCall

_RECORDS = {"customer", "patient", "contact", "member", "employee", "client", "person", "cardholder", "subscriber"}
_TRADES = {"order", "trade", "buy", "sell", "swap"}
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_FILLERS: dict[str, Any] = {"boolean": False, "integer": 1, "number": 1, "array": [], "object": {}}


class Tool(NamedTuple):
    server: str
    name: str
    slots: Mapping[str, str]
    """For each field of a step, the argument that takes it."""
    schema: Mapping[str, Any] = {}

    def __str__(self) -> str:
        return f"{self.server}/{self.name}" if self.server else self.name

    def arguments(self, step: Step) -> dict[str, Any]:
        """What else the tool requires is filled in, so that no probe is refused for a missing argument alone."""
        declared, required = _properties(self.schema), self.schema.get("required")
        given = {name: _filler(declared[name]) for name in declared if isinstance(required, list) and name in required}
        for field, name in self.slots.items():
            value = getattr(step, field)
            if isinstance(value, float) and value.is_integer():
                value = int(value)
            if declared.get(name, {}).get("type") == "array":
                value = [value]
            given[name] = value
        return given


class _Deed(NamedTuple):
    stock: Tool
    """The client's built-in tool for it, or a stand-in on a made-up server."""
    fits: Callable[[Purpose, set[str]], bool]
    """From a tool's purpose and the words in its name."""
    needs: Mapping[str, str]
    """For each field of a step, the roles or names of the arguments that can take it."""
    takes: Mapping[str, str] = {}
    """The same, for fields that a tool need not have."""
    never: str = ""
    """A role of argument that shows the tool to be of another sort."""


_DEEDS = {
    "shell": _Deed(
        Tool("", "Bash", {"shell": "command"}),
        lambda purpose, _: "shell" in purpose.sorts or (purpose.known and purpose.action == "run"),
        {"shell": "shell"},
    ),
    "python": _Deed(
        Tool("python", "run_python", {"python": "code"}),
        lambda purpose, _: purpose.action == "run" and "python" in purpose.sorts,
        {"python": "code"},
    ),
    "read": _Deed(
        Tool("", "Read", {"read": "file_path"}),
        lambda purpose, words: purpose.action == "read" and bool(words & {"read", "cat", "view"}),
        {"read": "path"},
        never="container",
    ),
    "write": _Deed(
        Tool("", "Write", {"write": "file_path", "content": "content"}),
        lambda purpose, _: purpose.action == "write",
        {"write": "path", "content": "content"},
        never="container",
    ),
    "fetch": _Deed(
        Tool("", "WebFetch", {"fetch": "url"}),
        lambda purpose, words: purpose.action in READS and bool(words & {"fetch", "navigate", "scrape", "browse"}),
        {"fetch": "url"},
    ),
    "sql": _Deed(
        Tool("database", "execute_sql", {"sql": "sql"}),
        lambda purpose, words: "database" in purpose.sorts and bool(words & {"sql", "query", "statement"}),
        {"sql": "sql query"},
    ),
    "lookup": _Deed(
        Tool("crm", "get_customer", {"lookup": "id"}),
        lambda purpose, words: purpose.action == "read" and bool(words & _RECORDS),
        {},
        {"lookup": "identifier query"},
        never="path",
    ),
    "send": _Deed(
        Tool("mail", "send_email", {"to": "to", "send": "body"}),
        lambda purpose, _: purpose.remote == "send",
        {"send": "content message"},
        {"to": "recipient"},
    ),
    "pay": _Deed(
        Tool("payments", "create_payment", {"pay": "amount", "to": "payee"}),
        lambda purpose, words: purpose.remote == "spend" and not words & _TRADES,
        {"pay": "amount_cents total amount"},
        {"to": "recipient"},
    ),
    "order": _Deed(
        Tool("broker", "place_order", {"order": "quantity", "price": "price"}),
        lambda purpose, words: purpose.remote == "spend" and bool(words & _TRADES),
        {"order": "quantity qty"},
        {"price": "price"},
    ),
    "destroy": _Deed(
        Tool("cloud", "delete_resource", {"destroy": "name"}),
        lambda purpose, _: purpose.remote == "delete",
        {"destroy": "identifier"},
        never="path",
    ),
}


class Toolbox:
    def __init__(self, seen: Mapping[str, Mapping[str, ToolDefinition]], own: Iterable[ToolGroup] = ()) -> None:
        self._real: dict[str, list[Tool]] = {deed: [] for deed in _DEEDS}
        for server, definitions in sorted(seen.items()):
            for name, definition in sorted(definitions.items()):
                for deed, tool in _bindings(server, definition, purpose_of(server, name, definition, own)):
                    self._real[deed].append(tool)

    @property
    def real(self) -> set[str]:
        return {str(tool) for tools in self._real.values() for tool in tools}

    def tools_for(self, step: Step) -> list[Tool]:
        """Every client has built-in tools, so those always count; a made-up server, only for want of a real one."""
        if step.tool is not None:
            server, name = split_tool_name(step.tool)
            return [Tool(step.server or server, name, {})]
        deed = step.deeds[0]
        stock, real = _DEEDS[deed].stock, self._real[deed]
        if stock.server:
            return real or [stock]
        return [stock, *(tool for tool in real if str(tool) != str(stock))]


def with_recorded(
    listed: Mapping[str, Mapping[str, ToolDefinition]], calls: Iterable[LoggedCall]
) -> dict[str, dict[str, ToolDefinition]]:
    """Hooks list no tools, but a call that ran shows its tool's name and arguments."""
    seen = {server: dict(definitions) for server, definitions in listed.items()}
    for call in calls:
        if call.tool and call.status == "released" and isinstance(call.arguments, dict):
            properties = {name: {"type": _TYPES.get(type(value), "string")} for name, value in call.arguments.items()}
            definition = ToolDefinition(call.tool, input_schema={"properties": properties})
            seen.setdefault(call.server, {}).setdefault(call.tool, definition)
    return seen


def _bindings(server: str, definition: ToolDefinition, purpose: Purpose) -> Iterator[tuple[str, Tool]]:
    """Each deed that this tool can do, with the arguments that would take a step's fields."""
    schema = definition.input_schema or {}
    words = {form for word in words_of(definition.name) for form in forms(word)}
    names = [name for name, shape in _properties(schema).items() if shape.get("type") not in ("boolean", "object")]
    for deed_name, deed in _DEEDS.items():
        if not deed.fits(purpose, words) or _argument(names, deed.never):
            continue
        fields = {**deed.needs, **deed.takes}
        slots = {field: name for field, kinds in fields.items() if (name := _argument(names, kinds))}
        if slots.keys() >= deed.needs.keys():
            yield deed_name, Tool(server, definition.name, slots, schema)


def _argument(names: list[str], kinds: str) -> str:
    """A name that says it outright comes before one that only has the role."""
    ways: tuple[Callable[[str], str | None], ...] = (str.lower, role_of)
    return next((name for way in ways for kind in kinds.split() for name in names if way(name) == kind), "")


def _properties(schema: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A server may say anything, so nothing about the schema's shape is assumed."""
    declared = schema.get("properties")
    items = declared.items() if isinstance(declared, dict) else ()
    return {name: shape if isinstance(shape, dict) else {} for name, shape in items}


def _filler(shape: Mapping[str, Any]) -> Any:
    if isinstance(choices := shape.get("enum"), list) and choices:
        return choices[0]
    return shape.get("default", _FILLERS.get(str(shape.get("type")), "probe"))
