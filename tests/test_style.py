"""Holds the source to one thing a line, where ruff has no rule for it."""

import ast

from tests.support.programs import ROOT


def fault_in(node):
    match node:
        case ast.IfExp() if sum(isinstance(part, ast.IfExp) for part in ast.walk(node)) > 1:
            return "a conditional expression inside another"
        case ast.For(iter=ast.IfExp()):
            return "a loop over a conditional expression"
        case ast.BinOp(ast.List() | ast.Tuple(), ast.Mult(), times) if not isinstance(times, ast.Constant):
            return "a list multiplied by a condition"
        case ast.Call(ast.Name("any" | "all"), [ast.List()]):
            return "calls that are made for their effects, inside `any` or `all`"
    return None


def test_an_if_is_written_as_an_if():
    paths = list((ROOT / "src/wardkeep").rglob("*.py"))
    nodes = ((path, node) for path in paths for node in ast.walk(ast.parse(path.read_text())))
    assert paths
    assert [f"{path}:{node.lineno}: {fault}" for path, node in nodes if (fault := fault_in(node))] == []
