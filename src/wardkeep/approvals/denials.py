"""What the person has said no to. While a no stands, silence is not taken for a yes, however the call is respelled."""

import time

from msgspec import Struct

from wardkeep.approvals.questions import Answer, Question
from wardkeep.store import Store

STANDS_SECONDS = 7 * 86400
_MAX_DENIALS = 1000


class Denial(Struct, frozen=True):
    at_stake: frozenset[str]
    denied_at: float


class Denials:
    def __init__(self, store: Store) -> None:
        self._denials = store.mapping("denials", Denial, _MAX_DENIALS)

    def note(self, question: Question, answer: Answer) -> None:
        """A no is kept. A yes to the same loss takes it back."""
        at_stake = _at_stake(question)
        if not at_stake:
            return
        if answer.choice == "deny":
            self._denials[question.id] = Denial(at_stake, time.time())
            return
        for key, denial in list(self._denials.items()):
            left = denial.at_stake - at_stake
            if not left:
                del self._denials[key]
            elif left != denial.at_stake:
                self._denials[key] = Denial(left, denial.denied_at)

    def stands_against(self, question: Question) -> bool:
        at_stake = _at_stake(question)
        return any(denial.at_stake & at_stake for denial in self._denials.values())

    def forget_expired(self, now: float) -> None:
        self._denials.discard_where(lambda denial: now - denial.denied_at > STANDS_SECONDS)


def _at_stake(question: Question) -> frozenset[str]:
    """The files and refs that the call would lose. Where none is an only copy, the path that it names."""
    names: set[str] = set()
    for ask in question.asks:
        if ask.effect and ask.effect.loss:
            names |= ask.effect.loss.irreplaceable or {ask.effect.path}
    return frozenset(names)
