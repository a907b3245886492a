"""Walks a tree-sitter tree of Python or JavaScript in source order, working out the values that are plain."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar

import tree_sitter
from tree_sitter import Node

from wardkeep import slashpath
from wardkeep.effects.code.calls import AS_A_WHOLE, Library, Value, flat, is_listing
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import LOADED
from wardkeep.effects.shell.values import ENVIRONMENT, derived, is_known, taint, unescaped

MAX_CODE_BYTES = 256 * 1024
_MAX_DEPTH = 100
# A test that lets through only names with certain endings, as `name.endswith(".pyc")` and `path.suffix == ".o"` do.
_PICKS_ENDINGS = re.compile(r"(?i)\.endswith\(|==|\bin [(\[{]")
_LETS_OTHERS_THROUGH = re.compile(r"!|\bnot\b|\bor\b|\|\|")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


class Evaluator(ABC):
    """A method named after a node's type gives its value; any other node is unknown, with its parts' marks."""

    language: ClassVar[str]

    def __init__(self, command: Command) -> None:
        self._script = command.state.text("BASH_SOURCE") or ""
        self.library = Library(command, self.language, inline=not self._script)
        self.names: dict[str, str] = {}
        """What imported names stand for."""
        self.values: dict[str, Value] = {}
        self._depth = 0

    def run(self, grammar: object, code: str) -> str:
        if len(code) <= MAX_CODE_BYTES:
            self.library.command.analysis.budget.spend(len(code) // 50)
            self.value(tree_sitter.Parser(tree_sitter.Language(grammar)).parse(code.encode()).root_node)
        elif not self._script:
            self.library.command.add(self.library.command.unread("more than 256 KiB of code"))
        return self.library.output + taint(self.library.command.stdin)

    def value(self, node: Node | None) -> Value:
        if node is None or self._depth > _MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        method: Callable[[Node], Value | None] | None = getattr(self, f"_{node.type}", None)
        value = method(node) if method else derived(*(flat(self.value(child)) for child in node.named_children))
        self._depth -= 1
        return UNKNOWN if value is None or len(value) > MAX_CODE_BYTES else value

    def field(self, node: Node, name: str) -> Value:
        return self.value(node.child_by_field_name(name))

    @abstractmethod
    def dotted(self, node: Node | None) -> str:
        """The full name of a function or an attribute, through imports."""

    def script_path(self) -> str:
        return slashpath.normpath(self.library.command.absolute(self._script)) if self._script else UNKNOWN

    def environment(self) -> str:
        return derived(ENVIRONMENT, self.library.command.state.text(LOADED) or "") + AS_A_WHOLE

    def scoped(self, parameters: Iterable[Node], body: Node | None, given: Value = UNKNOWN) -> Value:
        """A function's body, where its parameters hide outer names."""
        outer = dict(self.values)
        self.values |= {text_of(name): given for parameter in parameters for name in _identifiers(parameter)}
        value = self.value(body)
        self.values = outer
        return value

    def loop(self, target: Node | None, items: Value, body: Node | None) -> None:
        if isinstance(items, str):
            items = [items if is_listing(items) else derived(items)]
        for item in items:
            self.library.command.analysis.budget.spend(10)
            self.bind(target, item)
            self.value(body)

    def bind(self, target: Node | None, value: Value) -> None:
        if target is None:
            return
        for name in _identifiers(target):
            self.values[text_of(name)] = value if name == target or is_listing(value) else derived(flat(value))

    def joined(self, left: Value, operator: str, right: Value) -> Value:
        if isinstance(left, list) or isinstance(right, list) or operator not in ("+", "/"):
            return derived(flat(left), flat(right))
        return left + right if operator == "+" else slashpath.join(left, right)

    def _if_statement(self, node: Node) -> None:
        condition, consequence = node.child_by_field_name("condition"), node.child_by_field_name("consequence")
        narrowed = self._narrowed_by(text_of(condition))
        for child in node.named_children:
            if child != consequence:
                self.value(child)
                continue
            before = {name: self.values[name] for name in narrowed}
            self.values |= narrowed
            self.value(child)
            self.values |= before

    def _narrowed_by(self, condition: str) -> dict[str, Value]:
        """What a loop's variables stand for where the condition holds."""
        endings = tuple(re.findall(r"""["']([\w.~-]+)["']""", condition))
        if not endings or not _PICKS_ENDINGS.search(condition) or _LETS_OTHERS_THROUGH.search(condition):
            return {}
        values = {name: flat(self.values.get(name, "")) for name in re.findall(r"\w+", condition)}
        return {name: self.library.narrowed(value, endings) for name, value in values.items() if is_listing(value)}

    def _identifier(self, node: Node) -> Value:
        name = text_of(node)
        if name in ("__file__", "__filename"):
            return self.script_path()
        if name == "__dirname":
            return slashpath.dirname(self.script_path()) or UNKNOWN
        value = self.environment() if self.names.get(name) == "os.environ" else self.values.get(name, UNKNOWN)
        self.library.command.analysis.budget.copy("".join(value) if isinstance(value, list) else value)
        return value

    def _parenthesized_expression(self, node: Node) -> Value:
        return [UNKNOWN, *map(self.value, node.named_children)][-1]

    _await = _await_expression = _parenthesized_expression

    def _list(self, node: Node) -> Value:
        return [flat(self.value(child)) for child in node.named_children]

    _array = _tuple = _list

    def _string_content(self, node: Node) -> str:
        text = text_of(node)
        return unescaped(text) if is_known(text) else text

    _string_fragment = _escape_sequence = _string_content

    def _string(self, node: Node) -> str:
        pieces = (child for child in node.named_children if child.type not in ("string_start", "string_end"))
        return "".join(flat(self.value(piece)) for piece in pieces)

    _template_string = _concatenated_string = _string

    def _interpolation(self, node: Node) -> Value:
        return self.value(node.named_child(0))

    _template_substitution = _interpolation


def _identifiers(node: Node) -> list[Node]:
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [node]
    if node.type in ("attribute", "subscript", "member_expression", "subscript_expression"):
        return []
    return [name for child in node.named_children for name in _identifiers(child)]
