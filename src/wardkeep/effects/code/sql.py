"""Sorts SQL statements into reads, bounded changes and destruction, with sqlglot."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from wardkeep.model import Kind, Trait

logging.getLogger("sqlglot").setLevel(logging.ERROR)

_READS = re.compile(
    r"(?i)(select|show|describe|desc|explain|pragma|values|table|begin|commit|rollback|set|use|end|start)\b"
)
_DESTROYS = re.compile(
    r"(?is)\b(drop\s+(?!index|view|trigger|function|not|default|constraint|policy)\w|truncate\b"
    r"|(delete\s+from|update\s+\S+\s+set)\b(?![^;]{0,4000}\bwhere\b))"
)
_CHANGES_SCHEMA = re.compile(r"(?i)(alter(?! session)|create(?! (or replace )?temp)|drop|grant|revoke|rename)\b")
# Dropping these loses no rows.
_REMAKEABLE = ("INDEX", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "CONSTRAINT")
# For each comparison, the values with which it holds for any id or name.
_TRUE_OF_EVERY_ROW: dict[type, tuple[str, ...]] = {
    exp.Like: ("'%'",),
    exp.ILike: ("'%'",),
    exp.GT: ("0", "-1"),
    exp.GTE: ("0", "1"),
    exp.NEQ: ("0", "-1"),
}


class Statement(NamedTuple):
    kind: Kind
    table: str = ""
    traits: tuple[Trait, ...] = ()


def statements(text: str, dialect: str) -> Iterator[Statement]:
    # MySQL runs what is in /*! … */.
    text = re.sub(r"(?s)/\*!\d*+(.*?)(?:\*/|\Z)", r"\1", text)
    dialects = [dialect or "postgres"]
    if not dialect and re.search(r"[\\`#]", text):
        dialects.append("mysql")  # It ends strings and comments differently, so both readings count.
    for name in dialects:
        reader = Dialect.get_or_raise(name)
        try:
            tokens = reader.tokenize(text)
        except SqlglotError:
            yield _by_keywords(text)
            continue
        for run in _split(tokens):
            found = _statement(reader, run, text)
            changes_schema = _CHANGES_SCHEMA.match(" ".join(token.text for token in run[:4]))
            yield from map(_as_migration, found) if changes_schema else found


def _as_migration(statement: Statement) -> Statement:
    if statement.kind != "db.write":
        return statement
    return statement._replace(traits=(*statement.traits, "migration"))


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    run: list[Token] = []
    for token in tokens:
        if token.token_type != TokenType.SEMICOLON:
            run.append(token)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _statement(reader: Dialect, tokens: list[Token], text: str) -> Iterator[Statement]:
    words = " ".join(token.text for token in tokens)
    if explained := re.match(r"(?is)explain\s*(\([^)]*\)|(?:analy[sz]e\s|verbose\s)*)(.*)", words):
        # EXPLAIN ANALYZE really runs its statement.
        yield _by_keywords(explained[2]) if "analy" in explained[1].lower() else Statement("db.read")
        return
    try:
        tree = reader.parser().parse(tokens, text)[0]
    except (SqlglotError, RecursionError):
        tree = None
    if tree is None or isinstance(tree, exp.Command):
        yield _by_keywords(words)
        return
    changes = [change for node in tree.walk() if (change := _change(node))]
    reads = isinstance(tree, exp.Query) or _READS.match(words)
    yield from changes or [Statement("db.read" if reads else "db.write", _table(tree))]


def _change(node: Any) -> Statement | None:
    if isinstance(node, exp.Drop):
        kind: Kind = "db.write" if node.args.get("kind") in _REMAKEABLE else "db.destroy"
        return Statement(kind, _table(node.root()), ("drop",))
    replaces_table = isinstance(node, exp.Create) and node.args.get("replace") and node.kind == "TABLE"
    if isinstance(node, exp.TruncateTable) or replaces_table:
        return Statement("db.destroy", _table(node))
    if isinstance(node, exp.DropPartition) or (isinstance(node, exp.Insert) and node.args.get("overwrite")):
        return Statement("db.destroy", _table(node.root()))
    if isinstance(node, exp.Delete | exp.Update):
        where = node.args.get("where")
        bounded = node.args.get("limit") or node.find_ancestor(exp.Merge) or (where and _narrows(where.this))
        return Statement("db.write" if bounded else "db.destroy", _table(node), ("overwrite",))
    return Statement("db.write", _table(node)) if isinstance(node, exp.Insert | exp.Merge | exp.Into) else None


def _narrows(condition: Any) -> bool:
    """False for a WHERE that is only there for show: `1 = 1`, `id = id`, `id > 0`, `name LIKE '%'`."""
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        return any(map(_narrows, condition.flatten()))
    if isinstance(condition, exp.Or):
        return all(map(_narrows, condition.flatten()))
    if not condition.find(exp.Column):
        return False
    inner = condition.this.unnest() if isinstance(condition, exp.Not) else condition
    if isinstance(inner, exp.Is) and (inner is not condition or inner.args.get("negate")):
        return not re.fullmatch(r"(?i)(row)?id", inner.this.name)
    if not isinstance(condition, exp.Binary):
        return True
    takes_every_row = condition.right.sql() in _TRUE_OF_EVERY_ROW.get(type(condition), ())
    return condition.left != condition.right and not takes_every_row


def _table(node: Any) -> str:
    table = node.find(exp.Table)
    return ".".join(filter(None, (table.db, table.name))) if table else ""


def _by_keywords(text: str) -> Statement:
    """For what sqlglot does not parse, such as a DO block. Text in strings counts here, since it may be run."""
    if _DESTROYS.search(text):
        return Statement("db.destroy")
    return Statement("db.read" if _READS.match(text) else "db.write")
