"""JavaScript, inline or in a script. TypeScript is read as far as the same grammar gets."""

import re

import tree_sitter_javascript
from tree_sitter import Node

from wardkeep.effects.code import sdks
from wardkeep.effects.code.calls import HANDLE, Value, flat, is_listing
from wardkeep.effects.code.syntax_tree import Evaluator, text_of
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived

_WORTH_READING = re.compile(
    r"\bfs\b|rimraf|child_process|execa|fetch|axios|https?\b|nodemailer|eval|sql|\bpg\b|Deno|Bun|process\.env"
)


def follow(command: Command, code: str) -> str:
    if not (_WORTH_READING.search(code) or sdks.is_named_in(code)):
        return derived(command.stdin)
    return JavaScriptEvaluator(command).run(tree_sitter_javascript.language(), code)


def _module(text: str) -> str:
    return text.strip("()'\"`").removeprefix("node:").replace("/", ".")


class JavaScriptEvaluator(Evaluator):
    language = "javascript"

    def dotted(self, node: Node | None) -> str:
        if node is None:
            return "?"
        if node.type == "member_expression":
            return f"{self.dotted(node.child_by_field_name('object'))}.{text_of(node.child_by_field_name('property'))}"
        if node.type in ("await_expression", "parenthesized_expression"):
            return self.dotted(node.named_child(0))
        if node.type == "call_expression" and text_of(node.child_by_field_name("function")) in ("require", "import"):
            return _module(text_of(node.child_by_field_name("arguments")))
        if node.type == "identifier":
            return self.names.get(text_of(node), text_of(node))
        return "?"

    def _import_statement(self, node: Node) -> None:
        self._note_names(text_of(node.named_child(0)), _module(text_of(node.child_by_field_name("source"))))

    def _note_names(self, clause: str, module: str) -> None:
        whole, _, members = clause.partition("{")
        self.names |= dict.fromkeys(re.findall(r"\w+", whole), module)
        for real, alias in re.findall(r"(\w+)(?:\s*(?:\bas\b|:)\s*(\w+))?", members):
            self.names[alias or real] = f"{module}.{real}"

    def _variable_declarator(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if re.match(r"(await +)?(require|import)\(", text_of(value)) and (module := self.dotted(value)) != "?":
            self._note_names(text_of(name), module)
        else:
            self.bind(name, self.value(value))

    def _assignment_expression(self, node: Node) -> None:
        self.bind(node.child_by_field_name("left"), self.field(node, "right"))

    def _call_expression(self, node: Node) -> Value:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        receiver = self.field(function, "object") if function and function.type == "member_expression" else None
        given = node.child_by_field_name("arguments")
        nodes = given.named_children if given else []
        name = self.dotted(function)
        first = nodes[0] if nodes else None
        if name.endswith(".then") and receiver and first and len(nodes) == 1:
            if first.type in ("identifier", "member_expression"):
                return self.library.call(self.dotted(first), None, [receiver], {})
            if first.type in ("arrow_function", "function_expression"):
                return self._applied(first, derived(flat(receiver)))
        if name.endswith((".forEach", ".map")) and first and is_listing(receiver or ""):
            return self._applied(first, receiver or "")
        arguments, named = [], {}
        for argument in nodes:
            if argument.type == "object":
                for pair in argument.named_children:
                    key = text_of(pair.child_by_field_name("key") or pair).strip("'\"")
                    named[key] = self.field(pair, "value") if pair.type == "pair" else self._identifier(pair)
            else:
                arguments.append(self.value(argument))
        return self.library.call(name, receiver, arguments, named)

    _new_expression = _call_expression

    def _member_expression(self, node: Node) -> Value:
        name = self.dotted(node)
        if name.startswith("process.env"):
            return self.library.variable(name.split(".")[2]) if name.count(".") == 2 else self.environment()
        owner = flat(self.field(node, "object"))
        return owner if owner.startswith(f"{HANDLE}sdk ") else derived(owner)

    def _binary_expression(self, node: Node) -> Value:
        operator = text_of(node.child_by_field_name("operator")).replace("/", "")
        return self.joined(self.field(node, "left"), operator, self.field(node, "right"))

    def _for_in_statement(self, node: Node) -> None:
        self.loop(node.child_by_field_name("left"), self.field(node, "right"), node.child_by_field_name("body"))

    def _applied(self, function: Node, given: Value) -> Value:
        parameters = (function.child_by_field_name(name) for name in ("parameters", "parameter"))
        return self.scoped(filter(None, parameters), function.child_by_field_name("body"), given)

    def _arrow_function(self, node: Node) -> None:
        self._applied(node, UNKNOWN)

    _function_declaration = _function_expression = _method_definition = _arrow_function
