"""Turns a word into arguments, in the shell's order: braces, tilde, parameters and substitutions, splitting, globs."""

import re
from collections.abc import Callable, Iterator

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Analysis
from wardkeep.effects.shell.state import MAX_VALUE, State, Value
from wardkeep.effects.shell.syntax import Parameter, Part, Pattern, Substitution, Text, TooMuchError, Word
from wardkeep.effects.shell.values import ANY_NAME, derived, is_known, taint

_EXPANDS = re.compile(r"[{~*?[]")
_NUMBERS = frozenset(
    {"$", "?", "!", "#", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID", "BASHPID", "EPOCHSECONDS"}
)
_BRACES = re.compile(r"\{([^{}]*,[^{}]*|-?\d{1,9}\.\.-?\d{1,9}|[A-Za-z]\.\.[A-Za-z])\}")
_MAX_RANGE = 100
_BREAK = "\ufde3"
"""Where a word is split into two."""
_SLOT_BASE = 0xF0000
"""From here up, a character stands for the nth part of a word while its braces are expanded."""
_SLOT = re.compile("([\U000f0000-\U000fffff])")
# bash also expands a tilde in what looks like an assignment, as in `dd of=~/disk`.
_TILDE = re.compile(r"(\w+=)?~([\w.+-]*)(?=[/:]|$)")
_MAX_EDITED = 4096


class Expander:
    def __init__(self, analysis: Analysis, state: State, substitute: Callable[[Substitution], str]) -> None:
        self._analysis = analysis
        self._state = state
        self._substitute = substitute

    def arguments(self, word: Word) -> list[str]:
        match word:
            case (Text(text, quoted),) if quoted or not _EXPANDS.search(text):
                return [text]
        return [argument for variant in self._braces(word) for argument in self._fields(variant)]

    def text(self, word: Word, *, as_pattern: bool = False) -> str:
        """With no splitting and no globs, as in an assignment."""
        pieces = []
        for part in self._with_home(word):
            piece = self._joined(self._value(part), " ")
            if as_pattern and not _is_quoted(part):
                piece = globbing.activated(piece)
            pieces.append(piece)
        text = "".join(pieces)
        if len(text) > MAX_VALUE:
            raise TooMuchError("a value of more than 2 MiB")
        return text

    def _joined(self, value: Value, separator: str) -> str:
        return self._analysis.budget.copy(separator.join(value) if isinstance(value, tuple) else value)

    def _fields(self, word: Word) -> Iterator[str]:
        pieces = []
        keeps_empty = False  # `""` is an argument, and an empty `$name` or `"$@"` is none.
        for part in self._with_home(word):
            value = self._value(part)
            text = self._joined(value, _BREAK)
            if _is_quoted(part):
                keeps_empty = keeps_empty or value != ()
                pieces.append(text)
            elif isinstance(part, Text):
                pieces.append(globbing.activated(text))
            else:
                pieces.append(self._split(text))
        for field in "".join(pieces).split(_BREAK):
            if field or keeps_empty:
                yield from self._globbed(field)

    def _split(self, text: str) -> str:
        if UNKNOWN in text:
            return text
        separators = self._state.text("IFS") or ""
        return globbing.activated(text.translate(dict.fromkeys(map(ord, separators), _BREAK)))

    def _globbed(self, field: str) -> list[str]:
        self._analysis.budget.spend()
        state = self._state
        if globbing.is_wild(field) and state.site.kind == "here" and is_known(field + state.cwd):
            return globbing.matches(self._analysis, field, state.cwd) or [globbing.literal(field)]
        # Where the disk cannot be asked, the wildcard stays one.
        return [globbing.literal(field.replace(globbing.STAR, ANY_NAME))]

    def _braces(self, word: Word) -> list[Word]:
        if not any("{" in _bare_text(part) for part in word):
            return [word]
        # Other parts stand in the text as one character each, so that braces can span them.
        flat = "".join(_bare_text(part) or chr(_SLOT_BASE + index) for index, part in enumerate(word))
        done = []
        waiting = [flat]
        while waiting:
            self._analysis.budget.spend(1 + len(flat) // 200)
            text = waiting.pop()
            if match := _BRACES.search(text):
                before, after = text[: match.start()], text[match.end() :]
                waiting += [before + choice + after for choice in reversed(_choices(match[1]))]
            else:
                done.append(text)
        return [_with_parts_back(text, word) for text in dict.fromkeys(done)]

    def _with_home(self, word: Word) -> Word:
        first = _bare_text(word[0]) if word else ""
        match = _TILDE.match(first)
        # In `~"name"`, the user's name goes on in the next part, and the shell leaves the tilde alone.
        if not match or (match.end() == len(first) and len(word) > 1):
            return word
        assignment, user = match[1] or "", match[2]
        return (Text(f"{assignment}{self._home_of(user)}"), Text(first[match.end() :], quoted=False), *word[1:])

    def _home_of(self, user: str) -> Value:
        home = self._analysis.env.places.home
        homes = {"": self._variable("HOME"), "+": self._state.cwd, "-": self._variable("OLDPWD"), "root": "/root"}
        homes[self._state.text("USER") or slashpath.basename(home)] = home
        return homes.get(user, f"{slashpath.dirname(home)}/{user}")

    def _value(self, part: Part) -> Value:
        if isinstance(part, Text):
            return part.text
        if isinstance(part, Parameter):
            return self._parameter(part)
        if isinstance(part, Pattern):
            self.text(part.parts)
            return ANY_NAME
        return self._substitute(part)

    def _variable(self, name: str) -> Value:
        value = self._lookup(name)
        return f"{UNKNOWN}${name}" if value is None else value

    def _lookup(self, name: str) -> Value | None:
        """`name` may be a number, `@` or `*`, and may have an index in brackets."""
        name, _, index = name.rstrip("]").partition("[")
        if name == "PWD":
            return self._state.cwd
        if name in _NUMBERS:
            return ANY_NAME
        if name.isdecimal() and int(name[:9]):
            name, index = "@", str(int(name[:9]) - 1)
        elif name in ("@", "*"):
            name, index = "@", index or "@"
        value = self._state.variables.get(name)
        if not isinstance(value, tuple) or index in ("@", "*"):
            return value
        position = int(index[:9] or 0)
        return value[position] if position < len(value) else ""

    def _parameter(self, part: Parameter) -> Value:
        operand = self.text(part.operand, as_pattern=True)
        if not part.name:
            return derived(operand) + "${…}"
        is_set = bool(self._lookup(part.name))
        operator = part.operator.lstrip(":")
        if operator in ("-", "=") and not is_set:
            # Variables do not outlive a call, so one that this call did not set is taken to be unset.
            return globbing.literal(operand)
        if operator == "+":
            return globbing.literal(operand) if is_set else ""
        value = self._variable(part.name)
        if not operator.startswith(("%", "#", "/")):
            return value
        edit = _replaced if operator.startswith("/") else _trimmed
        if isinstance(value, tuple):
            return tuple(edit(self._analysis, text, operator, operand) for text in value)
        return edit(self._analysis, value, operator, operand)


def _is_quoted(part: Part) -> bool:
    return isinstance(part, Pattern) or part.quoted


def _bare_text(part: Part) -> str:
    """Empty for any part but unquoted text."""
    return part.text if isinstance(part, Text) and not part.quoted else ""


def _with_parts_back(text: str, word: Word) -> Word:
    parts: list[Part] = []
    for piece in filter(None, _SLOT.split(text)):
        if _SLOT.fullmatch(piece):
            parts.append(word[ord(piece) - _SLOT_BASE])
        else:
            parts.append(Text(piece, quoted=False))
    return tuple(parts)


def _choices(inside: str) -> list[str]:
    """What `a,b`, `a..z` or `01..10` stands for between braces."""
    if "," in inside:
        return inside.split(",")
    first, last = inside.split("..")
    if first.isalpha():
        low, high = sorted((ord(first), ord(last)))
        return [chr(code) for code in range(low, high + 1)]
    low, high = sorted((int(first), int(last)))
    if high - low > _MAX_RANGE:
        return [ANY_NAME]
    width = len(first) if first.startswith("0") else 0
    return [str(number).zfill(width) for number in range(low, high + 1)]


def _replaced(analysis: Analysis, text: str, operator: str, operand: str) -> str:
    """`${name/old/new}` and `${name//old/new}`, where `old` is plain text."""
    old, _, new = operand.partition("/")
    if not is_known(text + operand) or globbing.is_wild(old) or old[:1] in ("", "#", "%"):
        return derived(text, operand)
    if operator == "//":
        return analysis.budget.replace(text, old, globbing.literal(new))
    return text.replace(old, globbing.literal(new), 1)


def _trimmed(analysis: Analysis, text: str, operator: str, operand: str) -> str:
    """`${name#prefix}` and `${name%suffix}` cut off the shortest match. Doubled, the signs cut off the longest."""
    if not is_known(text + operand) or len(text) > _MAX_EDITED:
        # Cutting an ending off a path leaves it in the same place.
        cuts_ending = operator == "%" and operand.startswith(".")
        return text if cuts_ending else UNKNOWN + taint(text)
    matches = globbing.matcher(operand).matches
    analysis.budget.spend(len(text) // 100)
    sizes = range(len(text), -1, -1) if len(operator) == 2 else range(len(text) + 1)
    for size in sizes:
        if operator.startswith("#") and matches(text[:size]):
            return text[size:]
        if operator.startswith("%") and matches(text[len(text) - size :]):
            return text[: len(text) - size]
    return text
