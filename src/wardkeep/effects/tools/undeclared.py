"""Keeps an argument that a tool's schema does not declare from making its call look milder.

Most servers ignore such an argument, and some take it. So the call is read both with and without it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.tools.actions import ToolGroup
from wardkeep.effects.tools.effects import ToolCall
from wardkeep.model import Call, Effect, ToolDefinition

_Schema = Mapping[str, Any]
_BRANCHES = ("allOf", "anyOf", "oneOf")


def effects_either_way(
    call: Call, definition: ToolDefinition | None, own: Iterable[ToolGroup], env: AnalysisEnv
) -> list[Effect]:
    """The effects of the call as it was given, and those that it has if only the declared arguments count."""
    given = ToolCall(call, definition, own)
    found = given.effects(env)
    # A listed tool that reads has nothing to lose but its path, and `ToolCall` sees to that.
    if (given.purpose.known and given.purpose.action == "read") or not (definition and definition.input_schema):
        return found
    declared = _declared_part(call.arguments, [definition.input_schema], definition.input_schema)
    if declared == call.arguments:
        return found
    return _joined(found, ToolCall(replace(call, arguments=declared), definition, own).effects(env))


def _joined(found: list[Effect], others: list[Effect]) -> list[Effect]:
    """Only one of the readings comes true, so a payment that is in both counts once, with the larger amount."""
    match _payments(found), _payments(others):
        case [one], [other]:
            amount = None if one.amount is None or other.amount is None else max(one.amount, other.amount)
            found = [replace(one, amount=amount) if effect is one else effect for effect in found]
            others = [effect for effect in others if effect is not other]
    seen = set(map(repr, found))
    return [*found, *(effect for effect in others if repr(effect) not in seen)]


def _payments(effects: list[Effect]) -> list[Effect]:
    return [effect for effect in effects if effect.kind == "money.spend"]


def _declared_part(value: Any, schemas: list[Any], root: _Schema) -> Any:
    """Without the keys that none of the schemas names, at any depth. An object of no stated shape stays whole."""
    if not (schemas and isinstance(value, dict | list)):
        return value
    forms = _forms_of(schemas, root)
    if isinstance(value, list):
        items = [form["items"] for form in forms if "items" in form]
        return [_declared_part(item, items, root) for item in value]
    shapes = [form["properties"] for form in forms if isinstance(form.get("properties"), dict)]
    if not shapes:
        return value
    kept = {}
    for name, item in value.items():
        if named := [shape[name] for shape in shapes if name in shape]:
            kept[name] = _declared_part(item, named, root)
    return kept


def _forms_of(schemas: list[Any], root: _Schema) -> list[_Schema]:
    """The schemas, with their branches and all that they refer to."""
    forms: dict[int, _Schema] = {}
    waiting = list(schemas)
    while waiting:
        schema = waiting.pop()
        if not isinstance(schema, dict) or id(schema) in forms:
            continue
        forms[id(schema)] = schema
        for keyword in _BRANCHES:
            if isinstance(branches := schema.get(keyword), list):
                waiting += branches
        if "$ref" in schema:
            waiting.append(_referred_to(str(schema["$ref"]), root))
    return list(forms.values())


def _referred_to(reference: str, root: _Schema) -> Any:
    """What a reference such as `#/$defs/Options` names. None if that is not in this schema."""
    document, *steps = reference.split("/")
    found: Any = root if document == "#" else None
    for step in steps:
        found = found.get(step) if isinstance(found, dict) else None
    return found
