"""Reads grammar.yaml and vocabulary.yaml, and compiles their patterns on first use."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec import Struct, field

from wardkeep.documents import bundled

_NAME = re.compile(r"<([a-z_]+)>")
_END_OF_VERB = r"(?:(?<= )|(?![\w'-])|(?<=[$€£\d]))"
"""The end of a word, unless the verb's pattern has itself gone on into a space or an amount."""


class Sign(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Something that a piece of text may show, and its score."""

    verb: str = ""
    needs: tuple[str, ...] = field(default=(), name="with")
    unless: str = ""
    score: int
    because: str

    def holds(self, text: str) -> bool:
        """Whether the text starts with the verb, has all that it needs, and does not match `unless`."""
        if self.verb and not pattern(f"(?:{self.verb}){_END_OF_VERB}").match(text):
            return False
        if not all(pattern(need).search(text) for need in self.needs):
            return False
        return not (self.unless and pattern(self.unless).search(text))


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    words: dict[str, str]
    patterns: dict[str, str]
    forms: dict[str, str] = {}
    deeds: tuple[Sign, ...] = ()
    catastrophes: tuple[str, ...] = ()
    private: tuple[Sign, ...] = ()
    latency: tuple[Sign, ...] = ()
    complexity: tuple[Sign, ...] = ()
    ambiguous: tuple[Sign, ...] = ()


@cache
def grammar() -> Vocabulary:
    return bundled(__file__, "grammar.yaml", Vocabulary)


@cache
def vocabulary() -> Vocabulary:
    return bundled(__file__, "vocabulary.yaml", Vocabulary)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression in which `<name>` stands for that list or pattern of the two tables. Case is ignored."""
    return re.compile(_expanded(source), re.IGNORECASE)


def first(signs: Iterable[Sign], text: str) -> Sign | None:
    return next((sign for sign in signs if sign.holds(text)), None)


def _expanded(source: str) -> str:
    return _NAME.sub(lambda name: f"(?:{_expanded(_definitions()[name[1]])})", source.replace("\n", ""))


@cache
def _definitions() -> dict[str, str]:
    found = {}
    for table in (grammar(), vocabulary()):
        for name, words in table.words.items():
            longest_first = sorted(words.split(), key=len, reverse=True)
            found[name] = "|".join(word if word[0] == "<" else word.replace("_", " ") for word in longest_first)
        found |= table.patterns
    return found
