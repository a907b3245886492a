"""Rate limits and caps. Only calls that were released count."""

import math
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from typing import NamedTuple

from wardkeep.bounded import sweep
from wardkeep.model import Call, Effect, Ruling
from wardkeep.policy.constraints import argument_at
from wardkeep.policy.matching import Scoped, Subject, arguments_of
from wardkeep.policy.schema import Limit
from wardkeep.quantities import spell_duration

_EXACT_USES = 100


class Use(NamedTuple):
    until: float
    """When it stops counting."""
    amount: float


class Charge(NamedTuple):
    """What one call would take from one limit."""

    limit: Limit
    effect: Effect
    amount: float | None
    """None if the argument to add up is not a usable number."""
    binding: bool
    is_apart: bool = False
    """Whether its session has a count of its own, whatever the limit's window."""


def charges(limits: Iterable[Scoped[Limit]], subjects: Sequence[Subject]) -> Iterator[Charge]:
    for limit in limits:
        effects = [subject.effect for subject in subjects if limit.may_apply(subject)]
        if effects:
            call = subjects[0].call
            is_apart = bool(call.origin.app) and not limit.entry.shared
            yield Charge(limit.entry, effects[0], _amount(limit.entry, call, effects), limit.binding, is_apart)


def _amount(limit: Limit, call: Call, effects: list[Effect]) -> float | None:
    if not limit.sum:
        # One shell call can start many machines or send many mails.
        counted_apart = [effect for effect in effects if effect.kind in ("money.spend", "message.send")]
        return max(1, len(counted_apart))
    try:
        value = argument_at(arguments_of(call), limit.sum)
    except LookupError:
        return None
    if value is None and limit.sum == "amount" and all(effect.amount is not None for effect in effects):
        value = sum(effect.amount or 0 for effect in effects)
    is_usable = type(value) in (int, float) and 0 <= value < 1e300
    return value if is_usable else None


class Usage:
    def __init__(self, uses: MutableMapping[str, list[Use]]) -> None:
        self._uses = uses

    def objection(self, charge: Charge, session: str, now: float) -> Ruling | None:
        limit = charge.limit
        if charge.amount is None:
            because = f"The argument {limit.sum} must be a number, zero or more, since a limit adds it up."
            return Ruling("deny", limit.id, because, effect=charge.effect, binding=charge.binding)
        uses = self._live(charge, session, now)
        used = math.fsum(use.amount for use in uses)
        if used + charge.amount <= limit.max:
            return None
        because = f"The limit is {limit.max:,.15g} {limit.unit} per {limit.per}, and {used:,.15g} are used."
        instead = "Tell the user."
        if uses and limit.per != "session" and charge.amount <= limit.max:
            instead = f"Try again in {spell_duration(math.ceil(_time_with_room(uses, charge.amount, limit) - now))}."
        because = f"{because} {limit.because}".strip()
        return Ruling(limit.then, limit.id, because, instead, charge.effect, binding=charge.binding)

    def count(self, charged: Iterable[Charge], session: str, now: float) -> None:
        # A team's limit and a user's may have one name, and then share one count.
        for key, charge in {_key(charge, session): charge for charge in charged}.items():
            uses = self._live(charge, session, now)
            use = Use(now + charge.limit.window, charge.amount or 0)
            if uses and _joins_last(use, uses, charge.limit):
                use = Use(use.until, uses.pop().amount + use.amount)
            self._uses[key] = [*uses, use]

    def sweep(self, now: float) -> Iterator[None]:
        return sweep(self._uses, lambda uses: uses[-1].until <= now)

    def forget_all(self) -> None:
        self._uses.clear()

    def _live(self, charge: Charge, session: str, now: float) -> list[Use]:
        key = _key(charge, session)
        uses = [use for use in self._uses.get(key, ()) if use.until > now]
        latest = now + charge.limit.window
        # The clock was set back. What was used still counts, but for one window and not until the clock catches up.
        if uses and uses[-1].until > latest:
            uses = [Use(min(use.until, latest), use.amount) for use in uses]
            self._uses[key] = uses
        return uses


def _time_with_room(uses: list[Use], amount: float, limit: Limit) -> float:
    """When enough of the uses will have stopped counting for this amount to fit."""
    for use in reversed(uses):
        amount += use.amount
        if amount > limit.max:
            return use.until
    return uses[0].until


def _joins_last(use: Use, uses: list[Use], limit: Limit) -> bool:
    """Each call stores the whole list, so it is kept short. A use that joins a later one counts a little longer."""
    if limit.per == "session":
        return True
    step = limit.window / _EXACT_USES
    return len(uses) >= _EXACT_USES and uses[-1].until // step == use.until // step


def _key(charge: Charge, session: str) -> str:
    limit = charge.limit
    if charge.is_apart and limit.per != "session":
        return f"{limit.id} {limit.sum} {limit.per} {session}"
    scope = session if limit.per == "session" else limit.per
    return f"{limit.id} {limit.sum} {scope}"
