"""Puts numbered placeholders where values were."""

import re
from collections.abc import Iterable, MutableMapping
from typing import NamedTuple, get_args

from wardkeep.privacy.rule import CLASS_OF, CLASSES, Category, Span

CATEGORIES: tuple[Category, ...] = get_args(Category)
PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(CATEGORIES).upper()})_\d+\]")


class Redacted(NamedTuple):
    text: str
    spans: list[Span]
    """Where the values were, in the text that was given."""


class Placeholders:
    """The same value gets the same placeholder for as long as `given` is kept."""

    def __init__(self, given: MutableMapping[str, str] | None = None) -> None:
        self._given = {} if given is None else given
        self._last: dict[str, int] = {}
        for placeholder in self._given.values():
            self._reserve(placeholder)

    def key_of(self, value: str) -> str:
        """What a value is remembered under. A subclass that stores `given` can keep a hash instead."""
        return value

    def replace(self, text: str, spans: list[Span]) -> str:
        if not spans:
            return text
        # The text may have been redacted before, and its numbers must not be given to other values.
        for placeholder in PLACEHOLDER.findall(text):
            self._reserve(placeholder)
        pieces, done = [], 0
        for span in spans:
            pieces += [text[done : span.start], self.of(span.category, text[span.start : span.end])]
            done = span.end
        return "".join([*pieces, text[done:]])

    def of(self, category: Category, value: str) -> str:
        key = self.key_of(f"{category} {_plainest_spelling(category, value)}")
        name = category.upper()
        if key not in self._given:
            self._last[name] = self._last.get(name, 0) + 1
            self._given[key] = f"[{name}_{self._last[name]}]"
        return self._given[key]

    def _reserve(self, placeholder: str) -> None:
        name, _, number = placeholder[1:-1].rpartition("_")
        self._last[name] = max(self._last.get(name, 0), int(number[:9]))


def _plainest_spelling(category: Category, value: str) -> str:
    """A card's number is the same with and without its spaces. A secret is not."""
    if CLASS_OF.get(category) == "secret":
        return value
    if category in ("email", "ip_address"):
        return value.casefold()
    return re.sub(r"\W", "", value).casefold()


def categories_named(kinds: Iterable[str]) -> frozenset[Category]:
    """A kind is a category or a class of them; none means all that need no model. Raises ValueError."""
    groups: dict[str, tuple[Category, ...]] = {name: (name,) for name in CATEGORIES}
    groups.update(CLASSES.items())
    names = [name.replace("-", "_").replace("license", "licence") for kind in kinds for name in _words(kind)]
    for name in names:
        if name not in groups:
            raise ValueError(f'unknown kind "{name}"; choose from {", ".join(groups)}')
    return frozenset(category for name in names or CLASSES for category in groups[name])


def _words(kinds: str) -> list[str]:
    return kinds.lower().replace(",", " ").split()
