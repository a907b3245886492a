"""The functions, classes and constants that a source file defines, as tree-sitter reads them."""

import importlib
import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

_JAVASCRIPT = ("tree_sitter_javascript", "language")
_C = ("tree_sitter_c", "language")
# By a file's ending: the package of its grammar, and the function there that gives it.
_GRAMMARS = {
    ".c": _C,
    ".cjs": _JAVASCRIPT,
    ".go": ("tree_sitter_go", "language"),
    ".h": _C,
    ".java": ("tree_sitter_java", "language"),
    ".js": _JAVASCRIPT,
    ".jsx": _JAVASCRIPT,
    ".mjs": _JAVASCRIPT,
    ".py": ("tree_sitter_python", "language"),
    ".rs": ("tree_sitter_rust", "language"),
    ".ts": ("tree_sitter_typescript", "language_typescript"),
    ".tsx": ("tree_sitter_typescript", "language_tsx"),
}
# The grammars agree on these endings for the kinds of node that define something, and on the fields that name it.
_DEFINING = ("_definition", "_declaration", "_declarator", "_item", "_spec", "assignment", "assignment_expression")
_NAMING_FIELDS = ("name", "declarator", "left")
_MAX_DEPTH = 6
_MAX_NAME = 80


class Symbol(NamedTuple):
    name: str
    start: int
    end: int
    """Lines count from 0, and `end` is the one after the last."""


def symbols_in(path: str, text: str) -> list[Symbol]:
    """In order, each before those inside it. Empty for a language that has no grammar here."""
    grammar = _GRAMMARS.get(posixpath.splitext(path)[1].lower())
    parser = _parser(*grammar) if grammar else None
    if not parser:
        return []
    return list(_symbols_under(parser.parse(text.encode(errors="replace")).root_node, depth=0, in_function=False))


@cache
def _parser(package: str, function: str) -> Parser | None:
    try:
        module = importlib.import_module(package)
    except ImportError:
        return None  # The extra was installed before it had this grammar. Such files are still searched by their words.
    return Parser(Language(getattr(module, function)()))


def _symbols_under(parent: Node, depth: int, in_function: bool) -> Iterator[Symbol]:
    for node in parent.named_children:
        is_function = "function" in node.type or "method" in node.type
        # A function's own variables are nothing that a question would name.
        if node.type.endswith(_DEFINING) and (is_function or not in_function) and (name := _name_of(node)):
            yield Symbol(name, node.start_point[0], node.end_point[0] + 1)
        if depth < _MAX_DEPTH and not (in_function and node.start_point[0] == node.end_point[0]):
            yield from _symbols_under(node, depth + 1, in_function or is_function)


def _name_of(node: Node) -> str:
    named = next(filter(None, map(node.child_by_field_name, _NAMING_FIELDS)), None)
    if not (named and named.text):
        return ""
    # In C, the declarator goes on with the parameters.
    return named.text[:_MAX_NAME].decode(errors="replace").partition("(")[0]
