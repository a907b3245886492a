"""Python, followed through its own functions and imports."""

from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Node

from wardkeep import slashpath
from wardkeep.effects.code.calls import Value, flat
from wardkeep.effects.code.python import PythonEvaluator
from wardkeep.effects.code.syntax_tree import text_of
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.values import carries_secret, derived, is_known
from wardkeep.scan.conduct.code import Module, arguments_of

_FOLDERS_ABOVE = 4


class PythonModule(Module, PythonEvaluator):
    definitions = "(function_definition name: (identifier) @name) @function"
    own_object = "self"

    @staticmethod
    def grammar() -> object:
        return tree_sitter_python.language()

    def files_for(self, name: str) -> Iterator[str]:
        bare = name.lstrip(".")
        dots = len(name) - len(bare)
        folder = slashpath.dirname(self.source.file)
        climbs = [dots - 1] if dots else range(_FOLDERS_ABOVE)
        for climb in climbs:
            start = f"{folder}{'/..' * climb}/{bare.replace('.', '/')}"
            yield f"{start}.py"
            yield f"{start}/__init__.py"

    def given_to(self, call: Node) -> tuple[list[Value], dict[str, Value]]:
        arguments, named = [], {}
        for argument in arguments_of(call):
            if argument.type == "keyword_argument":
                named[text_of(argument.child_by_field_name("name"))] = self.field(argument, "value")
            else:
                arguments.append(self.value(argument))
        return arguments, named

    def dotted(self, node: Node | None) -> str:
        """Also through `getattr` and `import_module`, whose names may be put together from pieces."""
        listed = node.child_by_field_name("arguments") if node and node.type == "call" else None
        if node and listed and listed.named_children:
            function, given = self.dotted(node.child_by_field_name("function")), listed.named_children
            if function == "importlib.import_module":
                return flat(self.value(given[0]))
            if function == "getattr" and len(given) > 1:
                return f"{self.dotted(given[0])}.{flat(self.value(given[1]))}"
        return super().dotted(node)

    def _import_statement(self, node: Node) -> None:
        super()._import_statement(node)
        module = text_of(node.child_by_field_name("module_name"))
        if module:
            self.import_own(module, module.lstrip("."))
        for name in node.children_by_field_name("name"):
            real = text_of(name.child_by_field_name("name") or name)
            whole = f"{module}{real}" if module.endswith(".") or not module else f"{module}.{real}"
            self.import_own(whole, whole.lstrip("."))

    _import_from_statement = _import_statement

    def _assignment(self, node: Node) -> None:
        super()._assignment(node)
        right = node.child_by_field_name("right")
        if text_of(right and right.child_by_field_name("function")).endswith(("import_module", "__import__")):
            self.names[text_of(node.child_by_field_name("left"))] = self.dotted(right)

    def _call(self, node: Node) -> Value:
        name = self.dotted(node.child_by_field_name("function"))
        if (value := self.call_own(node, name)) is not None:
            return value
        value = super()._call(node)
        self.note_addition(name, value)
        if carries_secret(flat(value)):
            for argument in arguments_of(node):
                self.call_back(argument.child_by_field_name("value") or argument, value)
        return value

    def _dictionary(self, node: Node) -> Value:
        return self.table_of([self.value(item.child_by_field_name("value") or item) for item in node.named_children])

    def _attribute(self, node: Node) -> Value:
        name = self.dotted(node)
        if name == "sys.stdin":
            return derived(self.library.command.stdin)
        if (value := self.member(name)) is not None:
            return value
        return super()._attribute(node)

    def _subscript(self, node: Node) -> Value:
        if self.dotted(node.child_by_field_name("value")) in ("sys.argv", "os.environ"):
            return super()._subscript(node)
        whole, index = self.field(node, "value"), node.child_by_field_name("subscript")
        if text_of(index) == "::-1" and is_known(flat(whole)):
            return flat(whole)[::-1]
        if index and index.type == "slice":
            return derived(flat(whole))
        return self.part_of(whole, flat(self.value(index)))

    def _binary_operator(self, node: Node) -> Value:
        if text_of(node.child_by_field_name("operator")) != "%":
            return super()._binary_operator(node)
        return flat(self.field(node, "left")).partition("%")[0] + derived(flat(self.field(node, "right")))

    def _comparison_operator(self, node: Node) -> Value:
        """Whether a secret is there gives nothing away."""
        for child in node.named_children:
            self.value(child)
        return UNKNOWN

    _not_operator = _comparison_operator

    def _list_comprehension(self, node: Node) -> Value:  # type: ignore[override]
        clause = next((child for child in node.named_children if child.type == "for_in_clause"), node)
        items = self.field(clause, "right")
        results = []
        each = items if isinstance(items, list) else [derived(items)]
        for item in each:
            self.trace.budget.spend()
            self.bind(clause.child_by_field_name("left"), item)
            results.append(flat(self.field(node, "body")))
        return derived(*results) if carries_secret(*results) or isinstance(items, str) else results

    _generator_expression = _dictionary_comprehension = _list_comprehension

    def _function_definition(self, node: Node) -> None:
        self.define(node)

    _lambda = _function_definition

    def _return_statement(self, node: Node) -> None:
        self.note_return(node)
