"""Holds the trusted core to one thing a line, where ruff has no rule for it."""

import ast

import pytest

from tests.support.programs import ROOT

TRUSTED_CORE = [
    "approvals", "client_table", "daemon", "doors", "effects", "gate", "ipc", "ledger", "machine", "policy",
    "policy_files", "protection", "record", "sessions", "snapshots",
]  # fmt: skip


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


@pytest.mark.parametrize("package", TRUSTED_CORE)
def test_an_if_is_written_as_an_if(package):
    paths = list((ROOT / "src/wardkeep" / package).rglob("*.py"))
    nodes = ((path, node) for path in paths for node in ast.walk(ast.parse(path.read_text())))
    assert paths
    assert [f"{path}:{node.lineno}: {fault}" for path, node in nodes if (fault := fault_in(node))] == []
