"""Wildcards as RE2 patterns, so that no name an agent chooses can make matching slow."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Generic, TypeVar

import re2

Label = TypeVar("Label")

_TOKEN = re.compile(r"/\*\*$|\*\*/|\*\*|\*|\?|\[[!^]?[\w.-]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)
_IN_PATHS = {"/**": "(?:/.*)?", "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_IN_TEXT = {"/**": "/.*", "**/": ".*/", "**": ".*", "*": ".*", "?": "."}


def translate(glob: str, *, path: bool = False) -> str:
    """In a path, `*` stops at a slash and `**` does not."""
    wildcards = _IN_PATHS if path else _IN_TEXT

    def piece(token: str) -> str:
        if token in wildcards:
            return wildcards[token]
        if len(token) == 1:
            return str(re2.escape(token))
        if token[0] == "[":
            return token.replace("[!", "[^")
        return f"(?:{'|'.join(translate(choice, path=path) for choice in token[1:-1].split(','))})"

    return "".join(map(piece, _TOKEN.findall(glob)))


def literal_start(glob: str) -> str:
    return re.split(r"[*?[{]", glob, maxsplit=1)[0]


def literals(glob: str) -> list[str]:
    """The runs of plain text in a glob. Whatever matches it holds them all."""
    pieces = (token if len(token) == 1 and token not in "*?" else "\0" for token in _TOKEN.findall(glob))
    return "".join(pieces).split("\0")


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder[-1:] == "/")


def _options(*, fold_case: bool) -> "re2.Options":
    options = re2.Options()
    options.log_errors = False
    options.dot_nl = True
    options.case_sensitive = not fold_case
    return options


class Pattern:
    """One regular expression in RE2's syntax. Raises ValueError if it is not one."""

    def __init__(self, expression: str, *, fold_case: bool = False) -> None:
        try:
            self._compiled = re2.compile(expression.encode(), _options(fold_case=fold_case))
        except re2.error as error:
            raise ValueError(error.args[0].decode(errors="replace")) from error

    def matches(self, text: str) -> bool:
        return self._compiled.fullmatch(text.encode(errors="replace")) is not None

    def occurs_in(self, text: str) -> bool:
        return self._compiled.search(text.encode(errors="replace")) is not None


class Finder(Generic[Label]):
    """Tells in one pass which of many texts occur in another, whatever their case."""

    def __init__(self, texts: Mapping[str, Label]) -> None:
        self._labels = list(texts.values())
        options = _options(fold_case=False)
        options.max_mem = 64 << 20
        self._set = re2.Set.SearchSet(options)
        for text in texts:
            self._set.Add(re2.escape(text.casefold().encode(errors="replace")))
        self._set.Compile()

    def within(self, text: str) -> Iterable[Label]:
        return map(self._labels.__getitem__, self._set.Match(text.casefold().encode(errors="replace")) or ())


class PathLabels(Generic[Label]):
    """Tells in one pass which of many labelled globs match a path, whatever its case."""

    def __init__(self, globs: Mapping[Label, Iterable[str]]) -> None:
        self._labels = list(globs)
        self._set = re2.Set.FullMatchSet(_options(fold_case=True))
        for group in globs.values():
            self._set.Add("|".join(translate(glob, path=True) for glob in group))
        self._set.Compile()

    def of(self, path: str) -> set[Label]:
        return set(map(self._labels.__getitem__, self._set.Match(path.encode(errors="replace")) or ()))


pattern = lru_cache(maxsize=4096)(Pattern)


@lru_cache(maxsize=4096)
def any_of(choices: tuple[str, ...], *, fold_case: bool = False) -> Pattern:
    """Globs over plain text, in the one dialect that every field of a policy uses."""
    return Pattern("|".join(map(translate, choices)), fold_case=fold_case)
