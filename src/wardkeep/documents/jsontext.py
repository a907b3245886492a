"""JSON as clients' settings hold it, with comments and the rest of JSON5. Each value knows where it stands."""

import re
from typing import Any

from wardkeep.documents.syntax import Place
from wardkeep.errors import InputError
from wardkeep.message_limits import MAX_DEPTH

_BLANK = re.compile(r"(?:[\s\ufeff\x1a]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\\n]+|\\.)*+"|'(?:[^'\\\n]+|\\.)*+'""", re.DOTALL)
_WORD = re.compile(r"[\w$.+-]+")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None}


class Node:
    """A value and where it stands. `lead` is where its key begins, and `comma` is just past the comma after it."""

    __slots__ = ("children", "comma", "end", "key", "lead", "start", "value")

    def __init__(self, start: int) -> None:
        self.lead = self.start = self.end = start
        self.comma = 0
        self.key: str | int = ""
        self.value: Any = None
        self.children: list[Node] = []

    def at(self, place: Place) -> "Node":
        """The node there, or the deepest one on the way. Of two equal keys the last counts, as in every client."""
        child = next((child for child in reversed(self.children) if place and child.key == place[0]), None)
        return child.at(place[1:]) if child else self


def parse(text: str, name: str = "") -> Node:
    """Raises InputError, naming the line."""
    reader = _Reader(text, name)
    root = reader.node(0)
    if reader.peek():
        raise reader.error("more text after the closing bracket; remove it")
    return root


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self._at = text, name, 0

    def error(self, problem: str) -> InputError:
        line = self._text.count("\n", 0, min(self._at, len(self._text.rstrip()))) + 1
        return InputError(f"{self._name}:{line}: {problem}")

    def peek(self) -> str:
        self._take(_BLANK)
        return self._text[self._at : self._at + 1]

    def node(self, depth: int) -> Node:
        opening = self.peek()
        node = Node(self._at)
        if depth > MAX_DEPTH:
            raise self.error(f"nested more than {MAX_DEPTH} deep; simplify the file")
        if opening in ("{", "["):
            self._members(node, "}" if opening == "{" else "]", depth)
        elif quoted := self._take(_STRING):
            node.value = _unquoted(quoted)
        else:
            node.value = self._word()
        node.end = self._at
        return node

    def _members(self, node: Node, closing: str, depth: int) -> None:
        self._at += 1
        while self.peek() != closing:
            if node.children and not node.children[-1].comma:
                raise self.error(f'expected a comma or "{closing}"; add the one that is missing')
            lead = self._at
            key = self._key() if closing == "}" else len(node.children)
            child = self.node(depth + 1)
            child.lead, child.key = lead, key
            node.children.append(child)
            if self.peek() == ",":
                self._at += 1
                child.comma = self._at
        self._at += 1
        if closing == "]":
            node.value = [child.value for child in node.children]
        else:
            node.value = {child.key: child.value for child in node.children}

    def _key(self) -> str:
        quoted = self._take(_STRING)
        key = _unquoted(quoted) if quoted else self._take(_WORD)
        if not (quoted or key) or self.peek() != ":":
            raise self.error('expected a "name" and a colon; check the quotes, commas and brackets')
        self._at += 1
        return key

    def _word(self) -> Any:
        word = self._take(_WORD)
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        try:
            return int(word, 0) if _is_whole(word) else float(word)
        except ValueError:
            raise self.error("expected a value; check the quotes, commas and brackets") from None

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self._at)
        if not found:
            return ""
        self._at = found.end()
        return found[0]


def _is_whole(word: str) -> bool:
    return word.lstrip("+-").isdecimal() or "x" in word.lower()


def _unquoted(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    return with_pairs_joined(_ESCAPE.sub(_unescaped, quoted[1:-1]))


def _unescaped(escape: re.Match[str]) -> str:
    letter, code = escape[1][0], escape[1][1:]
    return chr(int(code, 16)) if code else _ESCAPED.get(letter, letter)


def with_pairs_joined(text: str) -> str:
    """JSON and JavaScript write an emoji, or an invisible tag, as two escapes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
