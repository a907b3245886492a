"""Reads one shell word: quotes, escapes, parameters and substitutions."""

import re
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple, Self

from wardkeep.effects.shell.syntax import (
    MAX_NESTING,
    MAX_TOKENS,
    Node,
    Parameter,
    Part,
    Pattern,
    Redirect,
    Substitution,
    Text,
    TooMuchError,
    Unreadable,
    Word,
)
from wardkeep.effects.shell.values import unescaped

_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
_IN_QUOTES = re.compile(r'[^"\\$`]+')
_IN_BRACES = re.compile(r"""[^}'"\\$`]+""")
_IN_ARITHMETIC = re.compile(r"""[^()'"\\$`]+""")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_PARAMETER = re.compile(r"([A-Za-z_]\w*|\d+|[@*?$])(\[[@*]\]|\[\d+\])?(:?[-=+?]|%%?|##?|//?|(?=\}))", re.ASCII)
_IN_SINGLE_QUOTES = re.compile(r"[^']*")
_IN_ESCAPING_QUOTES = re.compile(r"(?:[^'\\]|\\.)*", re.DOTALL)
_IN_BACKTICKS = re.compile(r"(?:[^`\\]|\\.)*", re.DOTALL)
# What zsh allows after a wildcard to narrow it, as in `*.py(.N)`. Not those that widen it, change it or run code.
_QUALIFIERS = re.compile(r"\((?:#q)?[./@*^,NnrwxRWXUFOoLmachdkMw\d\[\]-]+(?:\+\d+)?\)")
_AFTER_A_WORD = re.compile(r"[\w/'\"*-](?<!if)(?<!while)[ \t]+!$")


class Heredoc(NamedTuple):
    redirect: Redirect
    delimiter: str
    expands: bool


class WordReader(ABC):
    """Words hold commands and commands hold words, so `Scanner` supplies the other half."""

    def __init__(self, text: str, nesting: int = 0) -> None:
        self._text = text
        self._nesting = nesting
        self._at = 0
        self._count = 0
        """Tokens read so far."""
        self._heredocs: list[Heredoc] = []
        """Those whose bodies start on the next line."""
        self._broken = False
        """Whether something was left open, or is otherwise not valid shell."""
        self.bare: dict[int, str] = {}
        """The stretches of words that stand outside any quotes, by where they start."""

    def script(self) -> Node:
        node = self._commands(inside=False)
        return Unreadable(node) if self._broken else node

    @abstractmethod
    def _commands(self, *, inside: bool) -> Node:
        """Up to the end of the text, or `inside` a substitution, up to its closing parenthesis."""

    def _word(self) -> Word:
        parts: list[Part] = []
        while self._at < len(self._text):
            if plain := self._take(_PLAIN):
                self.bare[self._at - len(plain)] = plain
                if plain == "=" and not parts and self._sees("("):  # zsh's way to hand output over as a file.
                    self._at -= 1
                    parts.append(self._substitution("<(", quoted=True))
                elif self._opens_extended_glob(plain, is_first=not parts):
                    parts += [Text(plain[:-1], quoted=False), self._extended_glob()]
                else:
                    parts.append(Text(plain, quoted=False))
                    if "*" in plain or self._sees("(N)"):
                        self._take(_QUALIFIERS)
            elif self._sees("<("):
                parts.append(self._substitution("<(", quoted=True))
            elif self._sees(">("):
                parts.append(self._substitution(">(", quoted=True))
            elif self._text[self._at] in "'\"\\$`":
                parts += self._special(quoted=False)
            else:
                break
        return tuple(parts)

    def _opens_extended_glob(self, plain: str, *, is_first: bool) -> bool:
        if plain[-1] not in "*?+@!" or not self._sees("("):
            return False
        if plain != "!" or not is_first:
            return True
        # Tell the pattern in `rm !(keep)` from the negated subshell in `!(false)`.
        return _AFTER_A_WORD.search(self._text[max(0, self._at - 40) : self._at]) is not None

    def _extended_glob(self) -> Pattern:
        self._at += 1
        return Pattern(self._until_closed())

    def _special(self, *, quoted: bool) -> list[Part]:
        """What starts with a quote, a backslash, a dollar or a backtick."""
        char = self._text[self._at]
        if char == "$":
            return self._dollar(quoted)
        self._at += 1
        if char == "\\":
            return self._escaped(quoted)
        if char == "`":
            return [self._backticked(quoted)]
        if char == '"':
            return self._double_quoted()
        return [Text(self._through("'", _IN_SINGLE_QUOTES))]

    def _escaped(self, quoted: bool) -> list[Part]:
        char = self._text[self._at : self._at + 1]
        self._at += 1
        if char == "\n":
            return []
        if quoted and char not in '$`"\\':
            return [Text(f"\\{char}")]
        return [Text(char)]

    def _backticked(self, quoted: bool) -> Substitution:
        escapes = r'\\([$`\\"])' if quoted else r"\\([$`\\])"
        source = re.sub(escapes, r"\1", self._through("`", _IN_BACKTICKS))
        return Substitution("$(", self._inner(source).script(), quoted, f"`{source}`")

    def _double_quoted(self, *, in_heredoc: bool = False) -> list[Part]:
        parts: list[Part] = []
        while self._at < len(self._text):
            if plain := self._take(_IN_QUOTES):
                parts.append(Text(plain))
            elif in_heredoc and (self._sees('"') or self._sees('\\"')):
                parts.append(Text(self._text[self._at]))
                self._at += 1
            elif self._sees('"'):
                self._at += 1
                return parts or [Text("")]
            else:
                parts += self._special(quoted=True)
        if not in_heredoc:
            self._broken = True
        return parts

    def _dollar(self, quoted: bool) -> list[Part]:
        if self._sees("$((") and (pattern := self._arithmetic(len("$(("))):
            return [pattern]
        if self._sees("$("):
            return [self._substitution("$(", quoted)]
        self._at += 1
        if self._sees("{"):
            return [self._braced(quoted)]
        if self._sees("'") and not quoted:
            self._at += 1
            text = unescaped(self._through("'", _IN_ESCAPING_QUOTES))
            return [Text(text.partition("\0")[0])]
        if name := self._take(_NAME):
            return [Parameter(name, quoted)]
        if self._sees('"') and not quoted:
            return []  # $"…" is a string to translate.
        return [Text("$")]

    def _braced(self, quoted: bool) -> Parameter:
        self._at += 1
        name = operator = ""
        if head := _PARAMETER.match(self._text, self._at):
            self._at = head.end()
            name = head[1] + (head[2] or "")
            operator = head[3]
        operand: list[Part] = []
        self._descend(1)
        while self._at < len(self._text) and not self._sees("}"):
            if quoted and self._sees("'"):
                self._at += 1
                operand.append(Text("'"))
            elif plain := self._take(_IN_BRACES):
                operand.append(Text(plain, quoted=False))
            else:
                operand += self._special(quoted=quoted)
        self._descend(-1)
        self._close("}")
        return Parameter(name, quoted, operator, tuple(operand))

    def _substitution(self, opener: Literal["$(", "<(", ">("], quoted: bool) -> Substitution:
        start = self._at
        self._at += len(opener)
        # A heredoc that was opened before the substitution is read after it.
        waiting, self._heredocs = self._heredocs, []
        self._descend(1)
        body = self._commands(inside=True)
        self._descend(-1)
        self._heredocs = waiting + self._heredocs
        return Substitution(opener, body, quoted, self._text[start : min(self._at, start + 60)])

    def _arithmetic(self, opener_length: int) -> Pattern | None:
        """None if the two parentheses turn out to open two subshells."""
        start, broken = self._at, self._broken
        self._at += opener_length
        self._count += 100  # Going back and reading again must not be free, or nesting would make it exponential.
        if self._count > MAX_TOKENS * 5:
            raise TooMuchError("too much arithmetic")
        parts = self._until_closed()
        if self._sees(")"):
            self._at += 1
            self._count -= 100
            return Pattern(parts)
        self._count += (self._at - start) // 10
        self._at, self._broken = start, broken
        return None

    def _until_closed(self) -> Word:
        parts: list[Part] = []
        depth = 1
        self._descend(1)
        while depth and self._at < len(self._text):
            if self._text[self._at] in "()":
                depth += 1 if self._sees("(") else -1
                self._at += 1
            elif not self._take(_IN_ARITHMETIC):
                parts += self._special(quoted=False)
        self._descend(-1)
        if depth:
            self._broken = True
        return tuple(parts)

    def _through(self, closer: str, content: re.Pattern[str]) -> str:
        text = self._take(content) or ""
        self._close(closer)
        return text

    def _close(self, closer: str) -> None:
        if not self._sees(closer):
            self._broken = True
        self._at += 1

    def _inner(self, text: str) -> Self:
        inner = type(self)(text, self._nesting)
        inner._descend(1)
        return inner

    def _descend(self, levels: int) -> None:
        self._nesting += levels
        if self._nesting > MAX_NESTING:
            raise TooMuchError(f"more than {MAX_NESTING} levels of nesting")

    def _sees(self, text: str) -> bool:
        return self._text.startswith(text, self._at)

    def _take(self, pattern: re.Pattern[str]) -> str | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match and match[0]
