"""Tools defined in JavaScript, read from the syntax tree. TypeScript is read as far as the same grammar gets."""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from wardkeep.documents.jsontext import with_pairs_joined
from wardkeep.effects.code.syntax_tree import text_of
from wardkeep.machine.disk import DISK, slashed
from wardkeep.scan.collection import Collection
from wardkeep.scan.javascript_files import files_for, without_types
from wardkeep.scan.model import Declared
from wardkeep.scan.sources.listings import definition_of
from wardkeep.scan.sources.unseen import package_name

NAMES = r"(?!.*\.(?:d|test|spec)\.\w+$).*\.[cm]?[jt]s"
_SERVES = r"new (?:\w+\.)?(?:McpServer|FastMCP)\b|\(\s*(?:\w+\.)?ListToolsRequestSchema"
CLUE = rf"\.(?:tool|registerTool|registerToolTask|addTool)[(<]|input_?[sS]chema|{_SERVES}"

_SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "schema")
_SHOWN_TO_MODEL = ("name", "description", "title", "annotations")
_PLAIN_TOOLS = (re.compile(r"\.(?:tool|registerTool)[(<]"), re.compile(r"\binputSchema(?:: | = )(?:\{|z)"))
_WANTED = """
    (variable_declarator name: (identifier)) @constant
    [(object) (call_expression)] @candidate
    (import_statement (import_clause (named_imports (import_specifier) @imported)))
"""
_MAX_IMPORT_DEPTH = 4
_MAX_STEPS = 300_000
"""For one file: constants that refer to each other can spell a value of any size."""


def read(found: Collection, path: str, text: str) -> None:
    server, entries = _package_of(found, path), list(_Module(found, text, path).entries())
    # Source and build output hold the same tools.
    seen = {repr(one.definition) for one in found.declared if one.server == server} if entries else set()
    for line, entry, is_whole in entries:
        if not (definition := definition_of(entry)):
            found.skip(path, f"line {line}: a tool whose name is imported or made at run time")
            continue
        if repr(definition) not in seen:
            found.declared.append(Declared(server, definition, found.place(path, line), made_in=found.place(path).file))
        if not is_whole:
            found.skip(path, "parts of its tools' descriptions or parameters are imported or made at run time")
    if not entries and re.search(_SERVES, text):
        found.skip(path, "a server whose tools are defined elsewhere; scan its saved tools/list result to see them all")
    elif path.endswith("ts") and any(len(plain.findall(text)) > len(entries) for plain in _PLAIN_TOOLS):
        found.skip(path, "TypeScript in which some tools could not be parsed; scan the built JavaScript")


def _package_of(found: Collection, path: str) -> str:
    """A server is often a file for each tool, so its tools are grouped under the folder of its package."""
    folders = (folder for folder in Path(os.path.abspath(path)).parents if os.path.isfile(folder / "package.json"))
    folder = next(folders, None)
    if folder is None:
        return found.stem(path)
    return package_name(found, folder)


@cache
def _grammar() -> tuple[Language, Query]:
    language = Language(tree_sitter_javascript.language())
    return language, Query(language, _WANTED)


class _Module:
    def __init__(self, found: Collection, text: str, path: str, depth: int = 0) -> None:
        language, query = _grammar()
        tree = Parser(language).parse(without_types(text).encode())
        captures = QueryCursor(query).captures(tree.root_node)
        self._found, self._path, self._depth = found, path, depth
        self._imports = {text_of(node.named_children[-1]): node for node in captures.get("imported", [])}
        self._imported: dict[str, _Module] = {}
        self._candidates = sorted(captures.get("candidate", []), key=lambda node: node.start_byte)
        self._constants: dict[str, list[Node]] = defaultdict(list)
        for node in captures.get("constant", []):
            self._constants[text_of(node.child_by_field_name("name"))].append(node)
        self._open: set[int] = set()
        self._steps, self._is_whole = 0, True

    def entries(self) -> Iterator[tuple[int, dict[str, Any], bool]]:
        """Each with its line, and whether all of it could be worked out."""
        for node in self._candidates:
            self._is_whole = True
            if entry := self._registered(node) or self._literal(node):
                schema: Any = next((entry[key] for key in _SCHEMA_KEYS if key in entry), {})
                if isinstance(schema, dict) and "properties" not in schema and schema.get("type") != "object":
                    schema = {"properties": schema}  # Zod's raw shape.
                is_whole = self._is_whole and None not in (schema, entry.get("description", ""))
                yield node.start_point[0] + 1, entry | {"inputSchema": schema}, is_whole

    def _registered(self, node: Node) -> dict[str, Any] | None:
        method, given = _method(node), _arguments(node)
        if method not in ("tool", "registerTool", "registerToolTask") or len(given) < 2:
            return None
        name, *rest = map(self._value, given[:-1])
        if method != "tool":
            options = rest[0] if rest and isinstance(rest[0], dict) else {"inputSchema": None}
            return options | {"name": name}
        # `tool(name, description?, shape?, annotations?, handler)`
        description = rest.pop(0) if rest and not isinstance(rest[0], dict) else ""
        has_hints = rest and isinstance(rest[-1], dict) and any("Hint" in key for key in rest[-1])
        hints = rest.pop() if has_hints else None
        return {"name": name, "description": description, "inputSchema": rest[0] if rest else {}, "annotations": hints}

    def _literal(self, node: Node) -> dict[str, Any] | None:
        if node.type != "object":
            return None
        keys = set(map(_key, node.named_children))
        is_tool = keys & set(_SCHEMA_KEYS[:2]) or ("description" in keys and keys & set(_SCHEMA_KEYS))
        if "name" not in keys or not is_tool:
            return None
        # Handlers are left out: they are often imported, and the model never sees them.
        parts = (part for part in node.named_children if _key(part) in (*_SCHEMA_KEYS, *_SHOWN_TO_MODEL))
        return {key: value for part in parts for key, value in self._members(part).items()}

    def _value(self, node: Node | None) -> Any:
        """None where it is not known before the code runs."""
        self._steps += 1
        if node is None:
            return None
        if self._steps > _MAX_STEPS:
            self._is_whole = False
            return None
        parts = [child for child in node.named_children if child.type != "comment"]
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return self._constant(node)
            case "parenthesized_expression" | "spread_element":
                return self._value(parts[0]) if parts else None
            case "array":
                return [self._value(part) for part in parts]
            case "object":
                return {key: value for part in parts for key, value in self._members(part).items()}
            case "member_expression":
                return self._member(node)
            case "call_expression":
                return self._called(node)
        return self._plain(node, parts)

    def _plain(self, node: Node, parts: list[Node]) -> str | bool | None:
        match node.type:
            case "string" | "template_string" | "binary_expression" | "template_substitution":
                texts = [text for text in map(self._value, parts) if isinstance(text, str)]
                return with_pairs_joined("".join(texts)[:100_000]) if texts or not parts else None
            case "string_fragment":
                self._steps += len(node.text or b"") // 100
                return text_of(node)
            case "escape_sequence":
                # Invisible text is hidden behind these.
                escape = re.sub(r"u\{(\w+)\}", lambda found: f"U{found[1]:0>8}", text_of(node))
                return codecs.decode(escape, "unicode_escape", "replace") if escape[1] in "uUxnrt" else escape[1:]
            case "true" | "false":
                return node.type == "true"
        return None

    def _member(self, node: Node) -> Any:
        owner = self._value(node.child_by_field_name("object"))
        name = text_of(node.child_by_field_name("property"))
        if not isinstance(owner, dict):
            return None
        return owner.get("properties" if name == "shape" else name)

    def _from_import(self, name: str) -> Any:
        """A constant that another file of the package exports."""
        specifier = statement = self._imports[name]
        while statement.parent and statement.type != "import_statement":
            statement = statement.parent
        source = text_of(statement.child_by_field_name("source")).strip("'\"")
        path = next(filter(self._found.may_read, files_for(source, slashed(self._path))), "")
        if not path or self._depth >= _MAX_IMPORT_DEPTH:
            return None
        if path not in self._imported:
            self._imported[path] = _Module(self._found, DISK.text_of(path) or "", path, self._depth + 1)
        module = self._imported[path]
        declared = module._constants.get(text_of(specifier.named_children[0]), [])
        return module._value(declared[0].child_by_field_name("value")) if declared else None

    def _constant(self, use: Node) -> Any:
        """By the innermost declaration in whose block the name stands."""
        declared = self._constants.get(text_of(use), [])
        self._steps += len(declared)
        inside = [
            (block, node)
            for node in declared
            if (block := _block_of(node)).start_byte <= use.start_byte < block.end_byte
        ]
        node = max(inside, key=lambda pair: pair[0].start_byte)[1] if inside else None
        if node is None and text_of(use) in self._imports and (value := self._from_import(text_of(use))) is not None:
            return value
        if node is None or node.id in self._open:
            self._is_whole = False
            return None
        self._open.add(node.id)
        value = self._value(node.child_by_field_name("value"))
        self._open.remove(node.id)
        return value

    def _members(self, node: Node) -> dict[str, Any]:
        if node.type == "pair":
            return {_key(node): self._value(node.child_by_field_name("value"))}
        if node.type == "shorthand_property_identifier":
            return {text_of(node): self._value(node)}
        return value if isinstance(value := self._value(node), dict) else {}

    def _called(self, node: Node) -> Any:
        """A Zod schema as JSON Schema, or text passed through a method such as `trim` or `join`."""
        function, method = node.child_by_field_name("function"), _method(node)
        first = self._value(next(iter(_arguments(node)), None))
        if not (function and method):
            return first if isinstance(first, dict | str) else None  # `zodToJsonSchema(…)`, `dedent(…)`
        if text_of(function).split(".")[0].strip() == "z" and "(" not in text_of(function):
            return _zod_schema(method, first)
        owner = self._value(function.child_by_field_name("object"))
        if isinstance(owner, list) and method == "join":
            return " ".join(item for item in owner if isinstance(item, str))[:100_000]
        if isinstance(owner, dict) and method == "extend" and isinstance(first, dict):
            known = owner.get("properties")
            return owner | {"properties": known | first if isinstance(known, dict) else first}
        if isinstance(owner, dict):
            return owner | {"describe": {"description": first}, "url": {"format": "uri"}}.get(method, {})
        return owner


def _zod_schema(method: str, argument: Any) -> dict[str, Any]:
    """`z.method(argument)` as JSON Schema."""
    schemas = {
        "object": {"type": "object", "properties": argument},
        "array": {"type": "array", "items": argument},
        "enum": {"type": "string", "enum": argument},
        "literal": {"type": "string", "const": argument},
    }
    return schemas.get(method, {"type": method})


def _method(node: Node) -> str:
    function = node.child_by_field_name("function") if node.type == "call_expression" else None
    return text_of(function.child_by_field_name("property")) if function else ""


def _arguments(node: Node) -> list[Node]:
    given = node.child_by_field_name("arguments")
    return [child for child in given.named_children if child.type not in ("comment", "ERROR")] if given else []


def _block_of(declarator: Node) -> Node:
    node = declarator
    while node.parent and node.type != "statement_block":
        node = node.parent
    return node


def _key(member: Node) -> str:
    key = member if member.type == "shorthand_property_identifier" else member.child_by_field_name("key")
    return text_of(key).strip("'\"")
