"""Runs rules over text, a window at a time, so that the cost is linear in its size."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from wardkeep.privacy.columns import cells_under, wordings
from wardkeep.privacy.folding import fold, fold_pattern
from wardkeep.privacy.json_tables import json_cells_under
from wardkeep.privacy.labels import ANY_LABEL, QUANTITY
from wardkeep.privacy.manifests import secret_values
from wardkeep.privacy.rule import Category, Rule, Span

_WINDOW = 32 * 1024
_REACH = 4 * 1024
"""How far a window looks into the next. A longer value is followed to its end once it has been recognised."""
_HEADING = fold_pattern(ANY_LABEL)
_QUANTITY = fold_pattern(QUANTITY)
_KNOWN_BY_PLACE: tuple[Category, ...] = ("card_expiry", "cvv")
"""Any number that follows a card's number may be taken for one of these."""
_LIKE_A_COMMAND = re.compile(rb"\s(?:--?[A-Za-z]|~|\.{0,2}/\S|&& )|\$\(")
"""An option, a path, or the start of another command."""
_LONGEST_PASSPHRASE = 10
"""In words."""
_CHECKED = 200
"""A check sees no more of a value than this, so it need not be linear itself."""

_Hit = tuple[int, int, int]
"""A start, an end, and the rule's place in the list."""


class Scanner:
    """Needs only the standard library. A subclass may bring a faster engine."""

    def __init__(self, rules: Sequence[Rule], *, checked: bool = True) -> None:
        """Unless `checked`, all that has the shape of a value counts, except in the cells of tables."""
        self._rules = rules
        self._checked = checked
        self._engine = cache(self.compile)
        self._patterns = [fold_pattern(_whole_pattern(rule)) for rule in rules]
        passwords = [rank for rank, rule in enumerate(rules) if rule.category == "password"]
        self._password_rank = passwords[-1] if passwords else None

    def compile(self, pattern: bytes) -> Any:
        return re.compile(pattern)

    def candidates(self, window: bytes) -> Sequence[int]:
        """The rules that may match somewhere in the window."""
        return range(len(self._rules))

    def find(self, text: str, label: str = "") -> list[Span]:
        """In order, and never overlapping. `label` is the name of the field that holds the text."""
        data = fold(text)
        may_have_structure = "\n" in text or "]" in text or "Secret" in text
        if len(data) < _WINDOW and not (label or may_have_structure or self.candidates(data)):
            return []  # By far the most common case, and on every call's way.
        if label:
            hits = list(self._labelled(fold(label[-40:]), data, 0))
        else:
            hits = list(self._scan(data, checked=self._checked))
        if "\n" in text:
            hits = self._outside_quantities(hits, data)
            hits += self._in_cells(data, cells_under(data, _HEADING, self._engine))
        if "]" in text:
            hits += self._in_cells(data, json_cells_under(data, _HEADING, self._engine))
        if self._password_rank is not None:
            hits += [(start, end, self._password_rank) for start, end in secret_values(data)]
        hits.sort(key=lambda hit: (hit[0], -hit[1], hit[2]))
        return merged(Span(self._rules[rank].category, start, end) for start, end, rank in hits)

    def _in_cells(self, data: bytes, cells: Iterable[tuple[bytes, int, int]]) -> Iterator[_Hit]:
        for heading, start, end in cells:
            cell = data[start:end]
            if not self._checked:
                if _is_command_or_prose(cell):
                    continue
                cell = cell.replace(b" ", b"_")  # Or a long passphrase would be taken for a sentence.
            for label in wordings(heading):
                yield from self._labelled(label, cell, start)

    def _outside_quantities(self, hits: list[_Hit], data: bytes) -> list[_Hit]:
        """Under a heading such as "Amount", a number is that, whatever column comes before it."""
        doubtful = {hit for hit in hits if self._rules[hit[2]].category in _KNOWN_BY_PLACE}
        if not doubtful:
            return hits
        quantities = {start for _, start, _ in cells_under(data, _QUANTITY, self._engine)}
        return [hit for hit in hits if not (hit in doubtful and hit[0] in quantities)]

    def _labelled(self, label: bytes, data: bytes, offset: int) -> Iterator[_Hit]:
        """The hits in a field or a cell, which is put to the rules as `label: "data"`."""
        lead = len(label) + len(': "')
        for start, end, rank in self._scan(b'%b: "%b"' % (label, data), checked=True):
            if start == lead and self._rules[rank].category == "password":
                yield offset, offset + len(data), rank  # It may hold quotes of its own.
            elif start >= lead:
                yield offset + start - lead, offset + min(end - lead, len(data)), rank

    def _scan(self, data: bytes, *, checked: bool) -> Iterator[_Hit]:
        resume: dict[int, int] = {}
        for start in range(0, len(data), _WINDOW):
            stop = min(start + _WINDOW + _REACH, len(data))
            for rank in self.candidates(data[start:stop]):
                rule, pattern = self._rules[rank], self._engine(self._patterns[rank])
                accepts = _acceptor(rule) if checked or rule.is_loose else None
                group = 1 if rule.lead else 0
                for match in pattern.finditer(data, min(max(start, resume.get(rank, 0)), stop), stop):
                    left, right = match.span(group)
                    if right == stop < len(data):
                        left, right = (pattern.match(data, match.start()) or match).span(group)
                    resume[rank] = right
                    if not accepts or accepts(data, left, right):
                        yield left, right, rank


def _is_command_or_prose(cell: bytes) -> bool:
    """Lines of a script or a page can look like a table, and masking them would keep them from whoever checks them."""
    words = len(cell.split())
    return words > _LONGEST_PASSPHRASE or (words > 1 and bool(_LIKE_A_COMMAND.search(cell)))


def _whole_pattern(rule: Rule) -> str:
    return f"(?:{rule.lead})({rule.value})(?:{rule.trail})" if rule.lead else rule.value


def merged(spans: Iterable[Span]) -> list[Span]:
    """Spans that come in order and overlap become one, under the first one's name."""
    kept: list[Span] = []
    for span in spans:
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
        elif span.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=span.end)
    return kept


@cache
def _acceptor(rule: Rule) -> Callable[[bytes, int, int], bool]:
    check, context = rule.check, rule.context
    after = re.compile(fold_pattern(rf"(?:{rule.not_after})\Z")).search if rule.not_after else None
    before = re.compile(fold_pattern(rule.not_before)).match if rule.not_before else None

    def accepts(data: bytes, left: int, right: int) -> bool:
        return not (
            (before and before(data, right))
            or (check and not check(data[left : min(right, left + _CHECKED)].decode("latin-1")))
            or (after and after(data, max(0, left - context), left))
        )

    return accepts
