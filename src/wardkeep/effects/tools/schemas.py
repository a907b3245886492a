"""Reads from a tool's JSON Schema which arguments it declares, at any depth. Nothing is validated."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from wardkeep.policy.matching import as_list

_Schema = Mapping[str, Any]
_BRANCHES = ("allOf", "anyOf", "oneOf")
_NO_ARGUMENTS: _Schema = {"properties": {}}


def declared_part(arguments: Mapping[str, Any], schema: _Schema) -> Any:
    """Without the keys that the schema does not name. An object that may have any key keeps them all."""
    # In MCP, a bare `{"type": "object"}` is how a tool says that it takes nothing.
    return _Shape([schema, _NO_ARGUMENTS, *_branches_taken(arguments, schema)], schema).keep(arguments)


def _branches_taken(arguments: Mapping[str, Any], schema: _Schema) -> Iterator[Any]:
    """The `then` or `else` of each `if` at the top. What the other one declares, the server may well ignore."""
    for part in [schema, *as_list(schema.get("allOf"))]:
        if isinstance(part, dict) and (holds := _holds(part.get("if"), arguments)) is not None:
            yield part.get("then" if holds else "else")


def _holds(condition: Any, arguments: Mapping[str, Any]) -> bool | None:
    """None unless the condition only compares texts that were given. For a missing one the server has a default."""
    if not (isinstance(condition, dict) and condition.keys() <= {"properties", "required"}):
        return None
    tests = condition.get("properties")
    is_all_given = all(str(name) in arguments for name in as_list(condition.get("required", [])))
    if not (isinstance(tests, dict) and is_all_given):
        return None
    results = [_is_chosen(arguments.get(name), test) for name, test in tests.items()]
    return None if None in results else all(results)


def _is_chosen(value: Any, test: Any) -> bool | None:
    match value, test:
        case str(), {"const": choice} if len(test) == 1:
            return bool(value == choice)
        case str(), {"enum": list(choices)} if len(test) == 1:
            return value in choices
    return None


class _Shape:
    """What the schema says of one place in the arguments. All items of a list share one, so it is read only once."""

    def __init__(self, schemas: list[Any], root: _Schema) -> None:
        self._schemas = schemas
        self._root = root

    def keep(self, value: Any) -> Any:
        if not (self._schemas and isinstance(value, dict | list)):
            return value
        if isinstance(value, list):
            return [self._items.keep(item) for item in value]
        if self._takes_any_key:
            return {name: self._values.keep(item) for name, item in value.items()}
        return {name: self._fields[name].keep(item) for name, item in value.items() if name in self._fields}

    @cached_property
    def _fields(self) -> dict[str, "_Shape"]:
        schemas: dict[str, list[Any]] = {}
        for properties in self._said("properties"):
            if isinstance(properties, dict):
                for name, schema in properties.items():
                    schemas.setdefault(name, []).append(schema)
        return {name: _Shape(named, self._root) for name, named in schemas.items()}

    @cached_property
    def _takes_any_key(self) -> bool:
        """Beside keys that it names, a server that tolerates others most likely ignores them."""
        if self._fields:
            return False
        if others := self._said("additionalProperties"):
            return any(other is not False for other in others)
        return not self._said("properties")

    @cached_property
    def _values(self) -> "_Shape":
        return _Shape(self._said("additionalProperties"), self._root)

    @cached_property
    def _items(self) -> "_Shape":
        """A tuple has a schema for each position, and any of them counts."""
        said = self._said("items") + self._said("prefixItems")
        return _Shape([schema for schemas in said for schema in as_list(schemas)], self._root)

    def _said(self, keyword: str) -> list[Any]:
        return [form[keyword] for form in self._forms if keyword in form]

    @cached_property
    def _forms(self) -> list[_Schema]:
        """The schemas, with their branches and all that they refer to."""
        forms: dict[int, _Schema] = {}
        waiting = list(self._schemas)
        while waiting:
            schema = waiting.pop()
            if not isinstance(schema, dict) or id(schema) in forms:
                continue
            forms[id(schema)] = schema
            for keyword in _BRANCHES:
                if isinstance(branches := schema.get(keyword), list):
                    waiting += branches
            if "$ref" in schema:
                waiting.append(_referred_to(str(schema["$ref"]), self._root))
        return list(forms.values())


def _referred_to(reference: str, root: _Schema) -> Any:
    """What a JSON Pointer such as `#/$defs/Options` names. None if that is not in this schema."""
    document, *steps = unquote(reference).split("/")
    found: Any = root if document == "#" else None
    for step in steps:
        name = step.replace("~1", "/").replace("~0", "~")
        try:
            found = found[int(name)] if isinstance(found, list) else found[name]
        except (LookupError, TypeError, ValueError):
            return None
    return found
