"""Python, inline or in a script."""

import re

import tree_sitter_python
from tree_sitter import Node

from wardkeep import slashpath
from wardkeep.effects.code import sdks
from wardkeep.effects.code.calls import HANDLE, Value, as_json, flat, is_listing
from wardkeep.effects.code.syntax_tree import Evaluator, text_of
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived, is_known
from wardkeep.protection.commands import imports_internals

# Much code has none of these, and need not be parsed.
_WORTH_READING = re.compile(
    r"\bos\b|shutil|trash|open|[pP]ath|subprocess|requests|httpx|aiohttp|urllib|smtplib|exec|eval|boto3"
    r"|glob|keyring|sqlite3|psycopg|mysql|create_engine|pickle|marshal|dill|dotenv"
)


def follow(command: Command, code: str) -> str:
    if imports_internals(code) and not command.state.in_script:
        command.change_guard()
    for line in re.findall(r"(?m)^!(\w.*)", code):  # IPython's way to the shell.
        command.shell(line)
    if not (_WORTH_READING.search(code) or sdks.is_named_in(code)):
        return derived(command.stdin)
    return PythonEvaluator(command).run(tree_sitter_python.language(), code)


def _arguments_in(given: Node | None) -> list[Node]:
    """A generator that is a call's only argument takes the place of its list of arguments."""
    if given is None:
        return []
    return given.named_children if given.type == "argument_list" else [given]


class PythonEvaluator(Evaluator):
    language = "python"

    def dotted(self, node: Node | None) -> str:
        if node is None:
            return "?"
        if node.type == "attribute":
            return f"{self.dotted(node.child_by_field_name('object'))}.{text_of(node.child_by_field_name('attribute'))}"
        if node.type == "call" and text_of(node.child_by_field_name("function")) == "__import__":
            return flat(self.value(node.named_children[-1].named_child(0)))
        if node.type == "identifier":
            return self.names.get(text_of(node), text_of(node))
        return "?"

    def _import_statement(self, node: Node) -> None:
        module = text_of(node.child_by_field_name("module_name"))
        for name in node.children_by_field_name("name"):
            real = text_of(name.child_by_field_name("name") or name)
            self.names[text_of(name.child_by_field_name("alias")) or real] = f"{module}.{real}".lstrip(".")

    _import_from_statement = _import_statement

    def _call(self, node: Node) -> Value:
        function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        receiver = self.field(function, "object") if function and function.type == "attribute" else None
        name = self.dotted(function)
        arguments, named = [], {}
        for argument in _arguments_in(given):
            if argument.type == "keyword_argument":
                named[text_of(argument.child_by_field_name("name"))] = self.field(argument, "value")
            elif argument.type != "comment":
                arguments.append(self.value(argument))
        return self.library.call(name, receiver, arguments, named)

    def _attribute(self, node: Node) -> Value:
        if self.dotted(node) == "os.environ":
            return self.environment()
        owner, attribute = flat(self.field(node, "object")), text_of(node.child_by_field_name("attribute"))
        if owner.startswith(HANDLE) or (attribute in ("path", "name") and is_listing(owner)):
            return owner
        if attribute == "parent" and is_known(owner):
            return slashpath.dirname(slashpath.normpath(self.library.command.absolute(owner)))
        return owner if attribute == "name" and "/mktemp." in owner else derived(owner)

    def _subscript(self, node: Node) -> Value:
        owner, index = self.dotted(node.child_by_field_name("value")), node.child_by_field_name("subscript")
        if owner == "sys.argv" and text_of(index).isdecimal():
            argv = (UNKNOWN, *self.library.command.state.array("@"))
            position = int(text_of(index)[:9])
            return argv[position] if position < len(argv) else UNKNOWN
        key = flat(self.value(index))
        if owner == "os.environ":
            return self.library.variable(key)
        container = flat(self.field(node, "value"))
        return container if container.startswith(f"{HANDLE}sdk ") else derived(container)

    def _dictionary(self, node: Node) -> Value:
        fields: dict[str, Value] = {}
        for index, child in enumerate(node.named_children):
            if child.type == "pair":
                fields[flat(self.field(child, "key"))] = self.field(child, "value")
            else:
                fields[f"**{index}"] = self.value(child)
        return as_json(fields)

    def _binary_operator(self, node: Node) -> Value:
        operator = text_of(node.child_by_field_name("operator"))
        return self.joined(self.field(node, "left"), operator, self.field(node, "right"))

    def _assignment(self, node: Node) -> None:
        self.bind(node.child_by_field_name("left"), self.field(node, "right"))

    def _augmented_assignment(self, node: Node) -> None:
        value = derived(flat(self.field(node, "left")), flat(self.field(node, "right")))
        self.bind(node.child_by_field_name("left"), value)

    def _as_pattern(self, node: Node) -> None:
        alias = node.child_by_field_name("alias")
        self.bind(alias and (alias.named_child(0) or alias), self.value(node.named_child(0)))

    def _for_statement(self, node: Node) -> None:
        self.loop(node.child_by_field_name("left"), self.field(node, "right"), node.child_by_field_name("body"))

    def _list_comprehension(self, node: Node) -> None:
        clause = next((child for child in node.named_children if child.type == "for_in_clause"), node)
        self.loop(clause.child_by_field_name("left"), self.field(clause, "right"), node.child_by_field_name("body"))

    def _function_definition(self, node: Node) -> None:
        self.scoped(filter(None, [node.child_by_field_name("parameters")]), node.child_by_field_name("body"))

    _lambda = _function_definition
