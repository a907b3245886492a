"""A Python file's syntax tree, with imports and constants resolved as far as reading allows."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef

# Constants that refer to each other can stand for more text than the machine holds.
_MAX_STEPS = 200_000
_MAX_TEXT = 200_000
_MAX_DEPTH = 40
_LEAVES = (ast.Name, ast.Constant, ast.expr_context)


class Module:
    """Raises SyntaxError."""

    def __init__(self, text: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        self.nodes = _nodes_in(tree)
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.functions = {node.name: node for node in self.nodes if isinstance(node, Function)}
        self.classes = {node.name: node for node in self.nodes if isinstance(node, ast.ClassDef)}
        self._constants = dict(self.assignments(tree.body))
        self._steps = 0
        self._imported = dict(_imports_in(self.nodes))

    @staticmethod
    def assignments(body: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
        for statement in body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    yield name, value

    def imports(self, package: str) -> bool:
        return any(name.partition(".")[0] == package for name in self._imported.values())

    def dotted(self, node: ast.expr | None) -> str:
        """The full name, whatever it was imported as."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def last(self, node: ast.expr | None) -> str:
        return self.dotted(node).rpartition(".")[2]

    def given(self, call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
        by_position = call.args[position] if position is not None and position < len(call.args) else None
        return next((word.value for word in call.keywords if word.arg == name), by_position)

    def argument(self, call: ast.Call, name: str, position: int | None = None) -> Any:
        return self.value(self.given(call, name, position))

    def value(self, node: ast.expr | None, depth: int = 0) -> Any:
        """The literal parts of an expression. None stands for what only running it would tell."""
        self._steps += 1
        if self._steps > _MAX_STEPS or depth > _MAX_DEPTH:
            raise RecursionError

        def of(part: ast.expr | None) -> Any:
            return self.value(part, depth + 1)

        match node:
            case ast.Constant(str() | int() | float() as constant):
                return constant
            case ast.List(items) | ast.Tuple(items):
                return list(map(of, items))
            case ast.Dict(keys, values):
                return {str(of(key)): of(item) for key, item in zip(keys, values, strict=True)}
            case ast.JoinedStr(parts):
                return "".join(str(of(part) or "") for part in parts)[:_MAX_TEXT]
            case ast.BinOp(left, ast.Add(), right):
                return f"{of(left) or ''}{of(right) or ''}"[:_MAX_TEXT]
        inner = self._stands_for(node)
        return of(inner) if inner else None

    def _stands_for(self, node: ast.expr | None) -> ast.expr | None:
        """The expression that has the same value, or the same text but for its layout."""
        match node:
            case ast.Name(name):
                return self._constants.get(name)
            case ast.Attribute(ast.Name(owner), member) if owner in self.classes:
                return dict(self.assignments(self.classes[owner].body)).get(member)
            case ast.Attribute(inner, "value") | ast.FormattedValue(inner):
                return inner
            case ast.Call(ast.Name("dedent" | "cleandoc") | ast.Attribute(attr="dedent" | "cleandoc"), [inner]):
                return inner
            case ast.Call(ast.Attribute(inner, "strip" | "lstrip" | "rstrip" | "format" | "replace")):
                return inner
        return None


def _imports_in(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the full name that it stands for."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield alias.asname or alias.name, prefix + alias.name


def _nodes_in(tree: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, but quicker, since it passes over most names and constants."""
    nodes = [tree]
    for node in nodes:
        for field in node._fields:
            child = getattr(node, field, None)
            if isinstance(child, list):
                nodes += [item for item in child if isinstance(item, ast.AST)]
            elif isinstance(child, ast.AST) and not isinstance(child, _LEAVES):
                nodes.append(child)
    return nodes
