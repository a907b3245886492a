"""The scanner on RE2. A few passes name the few rules that match in a window, and only those are run on it."""

from collections.abc import Iterable, Sequence
from typing import Any

import re2

from wardkeep.privacy.rule import CLASS_OF, Rule
from wardkeep.privacy.scanner import Scanner


class QuickScanner(Scanner):
    def __init__(self, rules: Sequence[Rule], *, checked: bool = True) -> None:
        super().__init__(rules, checked=checked)
        groups: dict[object, list[int]] = {}
        for rank, rule in enumerate(rules):
            groups.setdefault(_family(rule), []).append(rank)
        self._sets = [(_set_of(self._patterns[rank] for rank in ranks), ranks) for ranks in groups.values()]

    def compile(self, pattern: bytes) -> Any:
        return re2.compile(pattern, _options(megabytes=2))

    def candidates(self, window: bytes) -> Sequence[int]:
        return [ranks[index] for match, ranks in self._sets for index in match(window) or ()]


def _family(rule: Rule) -> object:
    """The states of rules that share an automaton multiply, so those that advance on the same text are kept apart."""
    if CLASS_OF[rule.category] == "secret":
        return "secret", rule.is_loose
    if rule.lead:
        return "labelled", CLASS_OF[rule.category] == "personal"
    return "unlabelled", rule.category == "postal_address"


def _set_of(patterns: Iterable[bytes]) -> Any:
    rules = re2.Set.SearchSet(_options(megabytes=8))
    for pattern in patterns:
        rules.Add(pattern)
    rules.Compile()
    return rules.Match


def _options(megabytes: int) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = megabytes * 2**20
    options.log_errors = False
    return options
