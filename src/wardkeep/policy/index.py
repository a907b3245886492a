"""Finds the few rules that could match an effect, so that a thousand rules cost about as much as none.

A glob can match only text that holds each of its runs of plain characters. Such a run is a clue. A rule is filed under
one field: for each of that field's choices, under the rarest clue in it. One pass over an effect's text then finds
every clue in it, and with them every rule that might match.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from wardkeep import globs
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.policy.matching import TEXT_FIELDS, Locate, Scoped, Selector, Subject, names_of
from wardkeep.policy.schema import Rule

_MAX_CLUE = 24
"""Longer text tells no more rules apart, and a megabyte of it would not compile."""


class _Clue(NamedTuple):
    field: str
    text: str


_Choice = list[_Clue]
_Field = list[_Choice]


class RuleIndex:
    def __init__(self, rules: Iterable[Rule], locate: Locate) -> None:
        self.rules = [Scoped(rule, locate) for rule in rules]
        fields_of = {rule: _fields(rule.when) for rule in self.rules}
        choices = (choice for fields in fields_of.values() for field in fields for choice in field)
        self._counts = Counter(clue for choice in choices for clue in choice)
        self._filed: dict[str, dict[str, list[Scoped[Rule]]]] = {}
        for rule, fields in fields_of.items():
            for clue in self._rarest_clues(fields):
                self._filed.setdefault(clue.field, {}).setdefault(clue.text, []).append(rule)
        self._finders = {field: globs.Finder(filed) for field, filed in self._filed.items()}

    def candidates(self, subject: Subject) -> Iterable[Scoped[Rule]]:
        found: list[Scoped[Rule]] = []
        for field, finder in self._finders.items():
            text = _text_to_search(field, subject)
            groups = self._filed[field].values() if text is None else finder.within(text)
            for rules in groups:
                found += rules
        return dict.fromkeys(found)

    def _rarest_clues(self, fields: list[_Field]) -> list[_Clue]:
        """One for each choice, in the field whose commonest such clue is the rarest."""
        by_field = ([min(choice, key=self._commonness) for choice in field] for field in fields)
        return min(by_field, key=lambda clues: max(map(self._commonness, clues)), default=[])

    def _commonness(self, clue: _Clue) -> tuple[bool, int, int]:
        return not clue.text, self._counts[clue], -len(clue.text)


def _fields(selector: Selector) -> list[_Field]:
    match = selector.match
    choices: dict[str, Iterable[str]] = {field: getattr(match, field) for field in TEXT_FIELDS}
    choices["effect"] = selector.kinds
    choices["path"] = [glob.rstrip("/") for glob in selector.paths]
    # A network has no text in common with its addresses.
    choices["host"] = ["*" if "/" in glob else glob for glob in match.host]
    return [[_clues(field, glob) for glob in given] for field, given in choices.items() if given]


def _clues(field: str, glob: str) -> _Choice:
    return [_Clue(field, text[-_MAX_CLUE:]) for text in globs.literals(glob)]


def _text_to_search(field: str, subject: Subject) -> str | None:
    """None when any of the rules filed under this field might perhaps match."""
    effect = subject.effect
    if field == "effect":
        return effect.kind
    if field == "path":
        return None if "recursive" in effect.traits else "\0".join(names_of(effect))
    if field == "host":
        return None if effect.host == UNRESOLVED_HOST else effect.host
    return "\0".join(TEXT_FIELDS[field](subject))
