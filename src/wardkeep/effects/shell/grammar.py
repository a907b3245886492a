"""Parses the scanner's skeleton with tree-sitter, and puts the lifted tokens back."""

import re
from collections.abc import Callable
from functools import cache

import tree_sitter
import tree_sitter_bash

from wardkeep.effects.shell import syntax
from wardkeep.effects.shell.syntax import Node, Redirect, Sequence, Text, Token, TooMuchError, Word

_ALL_ARGUMENTS: Word = (syntax.Parameter("@", quoted=True),)
_NUMBER = re.compile(rb"\d+")
_MAX_DEPTH = 100


class _MisreadError(Exception):
    pass


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_bash.language())


def parse(pieces: list[str], tokens: list[Token]) -> Node:
    if len(pieces) == len(tokens):
        return _simple(tokens)
    skeleton = " ".join(pieces)
    root = tree_sitter.Parser(_language()).parse(skeleton.encode()).root_node
    builder = _Builder(tokens)
    try:
        node = builder.node(root)
        # Whatever the grammar made of it, no token may go unseen.
        if not root.has_error and builder.used == len(tokens):
            return node
    except _MisreadError:
        pass
    # Each run of tokens is still read as a command, so that a refusal in it stands.
    runs = [re.findall(r"\d+", run) for run in re.findall(r"(?:%\d+ ?)+", skeleton)]
    commands = (_simple([tokens[int(index)] for index in run]) for run in runs)
    return syntax.Unreadable(Sequence(tuple(commands)))


def _simple(tokens: list[Token]) -> Node:
    command = syntax.Simple(tuple(token for token in tokens if not isinstance(token, Redirect)))
    redirects = tuple(token for token in tokens if isinstance(token, Redirect))
    return syntax.Redirected(command, redirects) if redirects else command


class _Builder:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._depth = 0
        self.used = 0

    def node(self, node: tree_sitter.Node) -> Node:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise TooMuchError(f"more than {_MAX_DEPTH} levels of compound commands")
        if node.type not in _BUILDERS:
            raise _MisreadError
        built = _BUILDERS[node.type](self, node)
        self._depth -= 1
        return built

    def _lifted(self, *nodes: tree_sitter.Node | None) -> list[Token]:
        """The tokens that these parts of the skeleton stand for."""
        text = b" ".join(node.text or b"" for node in nodes if node)
        if text.translate(None, b"%v0123456789 _"):
            raise _MisreadError
        found = [self._tokens[int(index)] for index in _NUMBER.findall(text)]
        self.used += len(found)
        return found

    def _words(self, *nodes: tree_sitter.Node | None) -> tuple[Word, ...]:
        return tuple(token if isinstance(token, tuple) else () for token in self._lifted(*nodes))

    def _word(self, node: tree_sitter.Node | None) -> Word:
        words = self._words(node)
        return words[0] if words else ()

    def _steps(self, nodes: list[tree_sitter.Node]) -> Node:
        steps: list[Node] = []
        for node in nodes:
            if node.is_named:
                steps.append(self.node(node))
            elif node.type == "&" and steps:
                steps[-1] = syntax.Subshell(steps[-1])
        return steps[0] if len(steps) == 1 else Sequence(tuple(steps))

    def _group(self, node: tree_sitter.Node) -> Node:
        return self._steps(node.children)

    def _command(self, node: tree_sitter.Node) -> Node:
        return _simple(self._lifted(node))

    def _subshell(self, node: tree_sitter.Node) -> Node:
        return syntax.Subshell(self._steps(node.children))

    def _negated_command(self, node: tree_sitter.Node) -> Node:
        return syntax.Negated(self._steps(node.children))

    def _pipeline(self, node: tree_sitter.Node) -> Node:
        stages: list[Node] = []
        waiting = node.named_children[::-1]
        while waiting:
            child = waiting.pop()
            if child.type == "pipeline":
                waiting += child.named_children[::-1]
            elif child.type == "command" and (child.text or b"").startswith(b"_") and stages:
                # The scanner made a stage of the redirections after a compound command.
                stages[-1] = syntax.Redirected(stages[-1], self._redirects(child))
            else:
                stages.append(self.node(child))
        return stages[0] if len(stages) == 1 else syntax.Pipeline(tuple(stages))

    def _redirects(self, node: tree_sitter.Node) -> tuple[Redirect, ...]:
        tokens = self._lifted(node)
        redirects = tuple(token for token in tokens if isinstance(token, Redirect))
        if len(redirects) != len(tokens):
            raise _MisreadError
        return redirects

    def _list(self, node: tree_sitter.Node) -> Node:
        links: list[tuple[str, Node]] = []
        waiting, operator = [node], ""
        while waiting:
            child = waiting.pop()
            if child.type == "list":
                waiting += child.children[::-1]
            elif child.is_named:
                links.append((operator, self.node(child)))
            else:
                operator = child.type
        return syntax.AndOr(tuple(links))

    def _if_statement(self, node: tree_sitter.Node) -> Node:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        otherwise: Node = Sequence()
        if clauses and clauses[-1].type == "else_clause":
            otherwise = self.node(clauses.pop())
        for clause in [*reversed(clauses), node]:
            children = [child for child in clause.children if not child.type.endswith("_clause")]
            split = _index_of("then", children)
            otherwise = syntax.If(self._steps(children[:split]), self._steps(children[split:]), otherwise)
        return otherwise

    def _while_statement(self, node: tree_sitter.Node) -> Node:
        return syntax.While(self._steps(node.children[:-1]), self.node(node.children[-1]))

    def _for_statement(self, node: tree_sitter.Node) -> Node:
        names = self._words(node.child_by_field_name("variable"))
        if not (names and isinstance(name := names[0][0], Text)):
            raise _MisreadError
        values = self._words(*node.children_by_field_name("value")) or (_ALL_ARGUMENTS,)
        return syntax.For(name.text, values, self.node(node.children[-1]))

    def _case_statement(self, node: tree_sitter.Node) -> Node:
        branches = []
        for item in (child for child in node.children if child.type == "case_item"):
            split = _index_of(")", item.children)
            patterns = self._words(*(child for child in item.children[:split] if child.is_named))
            branches.append((patterns, self._steps(item.children[split:])))
        return syntax.Case(self._word(node.child_by_field_name("value")), tuple(branches))

    def _function_definition(self, node: tree_sitter.Node) -> Node:
        return syntax.Function(self._word(node.child_by_field_name("name")), self.node(node.children[-1]))


def _index_of(kind: str, nodes: list[tree_sitter.Node]) -> int:
    return next((index for index, node in enumerate(nodes) if node.type == kind), 0)


# By the grammar's names for its nodes.
_BUILDERS: dict[str, Callable[[_Builder, tree_sitter.Node], Node]] = {
    **dict.fromkeys(("program", "compound_statement", "do_group", "else_clause"), _Builder._group),
    "command": _Builder._command,
    "subshell": _Builder._subshell,
    "negated_command": _Builder._negated_command,
    "pipeline": _Builder._pipeline,
    "list": _Builder._list,
    "if_statement": _Builder._if_statement,
    "while_statement": _Builder._while_statement,
    "for_statement": _Builder._for_statement,
    "case_statement": _Builder._case_statement,
    "function_definition": _Builder._function_definition,
}
