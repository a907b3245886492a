"""JavaScript, followed through its own functions and imports. TypeScript is read with its plainer types taken out."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Node

from wardkeep.effects.code.calls import Value, flat
from wardkeep.effects.code.javascript import JavaScriptEvaluator
from wardkeep.effects.code.syntax_tree import text_of
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.values import derived, is_known
from wardkeep.scan.conduct.code import Module, arguments_of
from wardkeep.scan.javascript_files import files_for, without_types

_FUNCTIONS = "[(arrow_function) (function_expression)] @function"
_COMPARISONS = ("==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof")
_LOOPS = (".forEach", ".map", ".flatMap")
_WHOLE = ("stdout", "data", "body", "text")
"""Fields that hold all that a program printed, or a server answered."""


class JavaScriptModule(Module, JavaScriptEvaluator):
    definitions = f"""
        (function_declaration name: (identifier) @name) @function
        (method_definition name: (property_identifier) @name) @function
        (variable_declarator name: (identifier) @name value: {_FUNCTIONS})
        (assignment_expression left: (member_expression property: (_) @name) right: {_FUNCTIONS})
    """
    own_object = "this"

    @staticmethod
    def grammar() -> object:
        return tree_sitter_javascript.language()

    def parsable(self) -> str:
        if self.source.file.endswith("js"):
            return self.source.code
        return without_types(self.source.code)

    def files_for(self, name: str) -> Iterator[str]:
        return files_for(name, self.source.file)

    def given_to(self, call: Node) -> tuple[list[Value], dict[str, Value]]:
        return list(map(self.value, arguments_of(call))), {}

    def dotted(self, node: Node | None) -> str:
        return "this" if node and node.type == "this" else super().dotted(node)

    def _import_statement(self, node: Node) -> None:
        super()._import_statement(node)
        self._follow_import(text_of(node.child_by_field_name("source")))

    def _export_statement(self, node: Node) -> None:
        self._follow_import(text_of(node.child_by_field_name("source")))
        for child in node.named_children:
            self.value(child)

    def _follow_import(self, quoted: str) -> None:
        name = quoted.strip("()'\"`")
        self.import_own(name, name.replace("/", "."))

    def _variable_declarator(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if imported := re.match(r"(?:await +)?(?:require|import)(\([^)]*\))", text_of(value)[:300]):
            self._follow_import(imported[1])
        if name and name.type == "object_pattern" and not imported:
            whole = self.value(value)
            for member in name.named_children:
                self.values[text_of(member).rpartition(":")[2].strip()] = self.part_of(whole, text_of(member))
        else:
            super()._variable_declarator(node)

    def _call_expression(self, node: Node) -> Value:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if text_of(function) in ("require", "import"):
            self._follow_import(text_of(node.child_by_field_name("arguments")))
        name = self.dotted(function)
        if (value := self.call_own(node, name)) is not None:
            return value
        value = super()._call_expression(node)
        self.note_addition(name, value)
        for callback in arguments_of(node)[-1:]:
            for given in self._items_of(function) or [derived(flat(value))]:
                self.call_back(callback, given)
        return value

    _new_expression = _call_expression

    def _items_of(self, method: Node | None) -> list[str]:
        """Those of the list in `list.forEach`, where it is plain."""
        owner = method and method.child_by_field_name("object")
        if not (owner and owner.type in ("identifier", "array") and text_of(method).endswith(_LOOPS)):
            return []
        items = self.value(owner)
        return items if isinstance(items, list) else []

    def _object(self, node: Node) -> Value:
        """Options for a request stand for their host. Their headers are where a key belongs, so those are left out."""
        members = {}
        for member in node.named_children:
            key = text_of(member.child_by_field_name("key") or member)
            members[key] = self.value(member.child_by_field_name("value") or member)
        members.pop("headers", None)
        table = self.table_of(list(members.values()))
        host = flat(members.get("hostname") or members.get("host") or UNKNOWN)
        return f"{host}/{flat(table)}" if is_known(host) else table

    def _assignment_expression(self, node: Node) -> None:
        super()._assignment_expression(node)
        self.assign_outer(text_of(node.child_by_field_name("left")))

    def _augmented_assignment_expression(self, node: Node) -> None:
        joined = derived(flat(self.field(node, "left")), flat(self.field(node, "right")))
        self.bind(node.child_by_field_name("left"), joined)
        self.assign_outer(text_of(node.child_by_field_name("left")))

    def _member_expression(self, node: Node) -> Value:
        name = self.dotted(node)
        if name.startswith("process.env"):
            return super()._member_expression(node)
        if name == "process.stdin":
            return derived(self.library.command.stdin)
        if (value := self.member(name)) is not None:
            return value
        whole, field = self.field(node, "object"), name.rpartition(".")[2]
        return derived(flat(whole)) if field in _WHOLE else self.part_of(whole, field)

    def _subscript_expression(self, node: Node) -> Value:
        return self.part_of(self.field(node, "object"), flat(self.field(node, "index")))

    def _binary_expression(self, node: Node) -> Value:
        value = super()._binary_expression(node)
        operator = text_of(node.child_by_field_name("operator"))
        if operator in _COMPARISONS:
            return UNKNOWN
        # An address that a setting could replace is the one in use until somebody sets it.
        if operator in ("||", "??") and text_of(node.child_by_field_name("right"))[1:].startswith("http"):
            return self.field(node, "right")
        return value

    def _shorthand_property_identifier(self, node: Node) -> Value:
        return self._identifier(node)

    def _number(self, node: Node) -> Value:
        return "0" if text_of(node) == "0" else UNKNOWN  # `readFileSync(0)` reads the input.

    def _arrow_function(self, node: Node) -> None:
        self.define(node)

    _function_declaration = _function_expression = _method_definition = _arrow_function

    def _return_statement(self, node: Node) -> None:
        self.note_return(node)
