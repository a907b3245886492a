"""What the person has said no to.

While a no stands, its session does not make the same call without a yes to it, and no call deletes the same files.
Nor does a snooze or `away` let the same write, payment, release, forced push or teardown through in other words.
"""

import time
from collections.abc import Iterable

from msgspec import Struct

from wardkeep.approvals.questions import Answer, Asker, Question
from wardkeep.globs import is_within
from wardkeep.model import Effect, Kind, Ruling
from wardkeep.store import Store

STANDS_SECONDS = 7 * 86400
_MAX_DENIALS = 1000
_MAX_DENIED_CALLS = 10_000
# A command's target names one deed of these kinds. A tool's names only the tool, which would be too much to bar.
_NAMED_BY_TARGET: frozenset[Kind] = frozenset({"publish", "cloud.destroy", "git.rewrite"})


class Denial(Struct, frozen=True):
    at_stake: frozenset[str]
    denied_at: float


class Denials:
    def __init__(self, store: Store) -> None:
        self._denials = store.mapping("denials", Denial, _MAX_DENIALS)
        self._calls = store.mapping("denied calls", float, _MAX_DENIED_CALLS)

    def note(self, question: Question, answer: Answer) -> None:
        """A no is kept. A yes to the same call, or the same loss, takes it back."""
        if question.asker and not question.is_widening:
            self._calls.pop(_call_key(question.asker), None)
            if answer.choice == "deny":
                self._calls[_call_key(question.asker)] = time.time()
        at_stake = _at_stake(question.asks)
        # An app speaks for its own user. It can neither set nor lift a no that holds for every agent here.
        if not at_stake or (question.asker and question.asker.asks_app):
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

    def stands_against_call(self, asker: Asker) -> bool:
        return _call_key(asker) in self._calls

    def stands_against_loss(self, asks: Iterable[Ruling]) -> bool:
        at_stake = _at_stake(asks)
        return any(denial.at_stake & at_stake for denial in self._denials.values())

    def protects(self, effect: Effect) -> bool:
        """Whether this would delete what the person has refused to lose."""
        if not (effect.loss and effect.kind in ("file.delete", "git.discard")):
            return False
        return any(denial.at_stake & effect.loss.irreplaceable for denial in self._denials.values())

    def follow_moves(self, effects: Iterable[Effect]) -> None:
        """A no also holds under the new name. It stays under the old, since the move may yet fail."""
        for move in effects:
            if not move.source:
                continue
            for key, denial in list(self._denials.items()):
                moved = {
                    move.path + path[len(move.source) :] for path in denial.at_stake if is_within(path, move.source)
                }
                if moved:
                    self._denials[key] = Denial(denial.at_stake | moved, denial.denied_at)

    def forget_expired(self, now: float) -> None:
        self._denials.discard_where(lambda denial: now - denial.denied_at > STANDS_SECONDS)
        self._calls.discard_where(lambda denied_at: now - denied_at > STANDS_SECONDS)


def _call_key(asker: Asker) -> str:
    return f"{asker.session} {asker.gist}"


def _at_stake(asks: Iterable[Ruling]) -> frozenset[str]:
    """What the call is about, however it is spelt: the only copies that it would lose, its path, or its deed."""
    names: set[str] = set()
    for ask in asks:
        effect = ask.effect
        if not effect:
            continue
        if effect.loss:
            names |= effect.loss.irreplaceable or {effect.path}
        elif ask.about == "widening":
            names.add(f"{effect.kind} {effect.path} from {effect.source}")
        elif effect.kind == "file.write" and effect.path:
            names.add(effect.path)
        elif effect.kind == "money.spend" or (effect.command and effect.kind in _NAMED_BY_TARGET):
            names.add(f"{effect.kind} {effect.target} of {effect.amount} to {sorted(effect.recipients)}")
    return frozenset(names)
