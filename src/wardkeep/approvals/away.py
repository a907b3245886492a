"""`wardkeep away`: the times for which the person has said that nobody will answer.

Until one ends, what undo can wholly take back runs, and so does spending within its cap. Any other question is kept,
and its call is refused at once. `gate/consent.py` applies that; this file only keeps the state.
"""

import math
import re
import time
from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from wardkeep.clock import age
from wardkeep.errors import InputError
from wardkeep.globs import is_within
from wardkeep.home import Home, near_home
from wardkeep.quantities import seconds, spell_duration
from wardkeep.store import Store, read_only_store

LONGEST_SECONDS = 7 * 86400
_EVERY_PROJECT = "*"
_SIGNS = {"$": "usd", "€": "eur", "£": "gbp"}
_CAP = re.compile(r"(?P<sign>[$€£]?) ?(?P<amount>\d{1,12}(?:\.\d+)?) ?(?P<code>[a-z]{3,5}|[$€£]|)")


class Cap(Struct, frozen=True):
    amount: Annotated[float, Meta(ge=0)]
    currency: str

    @classmethod
    def read(cls, text: str) -> "Cap":
        found = _CAP.fullmatch(text.strip().lower())
        if not found or (found["sign"] and found["code"]):
            raise InputError(f'"{text}" is not an amount of money; write it like 50, 12.50 or 50eur')
        currency = found["sign"] or found["code"] or "usd"
        return cls(float(found["amount"]), _SIGNS.get(currency, currency))

    def __str__(self) -> str:
        return f"{self.amount:,.15g} {self.currency}"


class Spending(NamedTuple):
    """What one call would pay."""

    amount: float | None
    """None if the call does not say."""
    currencies: frozenset[str] = frozenset()
    """Those that it names, in lower case."""


class Leaving(Struct, frozen=True, kw_only=True):
    """A request to go away."""

    seconds: Annotated[float, Meta(gt=0, le=LONGEST_SECONDS)]
    project: str | None = None
    """None is every project."""
    cap: Cap | None = None


class Away(Leaving, frozen=True, kw_only=True):
    """An absence that has begun."""

    since: float
    since_steady: float
    spent: float = 0.0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.seconds - age(self.since, self.since_steady))

    @property
    def where(self) -> str:
        return near_home(self.project) if self.project else "every project"

    def covers(self, project: str) -> bool:
        return not self.project or (bool(project) and is_within(project, self.project))

    def objection_to(self, spending: Spending) -> str:
        """Why the cap does not leave room for it. Empty if it does, or if there is no cap."""
        if not self.cap:
            return ""
        if spending.amount is None:
            return f"Its cost is not known, and the user left a cap of {self.cap}."
        if not spending.currencies <= {self.cap.currency}:
            return f"It pays in another currency than the cap of {self.cap} that the user left."
        if round(math.fsum((self.spent, spending.amount)), 9) > self.cap.amount:
            return f"It would pass the cap of {self.cap} that the user left."
        return ""

    def __str__(self) -> str:
        words = f"{self.where}, {spell_duration(self.seconds_left)} left"
        return f"{words}, {self.spent:,.15g} of {self.cap} spent" if self.cap else words


class Absences:
    """The stored absences: at most one for each project, and one for all projects."""

    def __init__(self, store: Store) -> None:
        self._absences = store.mapping("away", Away)

    def current(self) -> list[Away]:
        if not self._absences:  # Every call comes by here.
            return []
        return [away for away in self._absences.values() if away.seconds_left]

    def start(self, leaving: Leaving) -> Away:
        """It takes the place of an earlier one for the same project."""
        self._absences.discard_where(lambda away: not away.seconds_left)
        away = Away(
            seconds=leaving.seconds,
            project=leaving.project,
            cap=leaving.cap,
            since=time.time(),
            since_steady=time.monotonic(),
        )
        self._absences[_key(away)] = away
        return away

    def end(self, project: str | None) -> list[Away]:
        """End those that cover a project, or with None, all. Returns them."""
        ended = self.current() if project is None else covering(self.current(), project)
        for away in ended:
            del self._absences[_key(away)]
        return ended

    def charge(self, project: str, spending: Spending) -> None:
        """For a call that has been released, whoever allowed it."""
        for away in covering(self.current(), project):
            if away.cap and spending.amount and spending.currencies <= {away.cap.currency}:
                self._absences[_key(away)] = replace(away, spent=away.spent + spending.amount)


def current_absences(home: Home) -> list[Away]:
    """Read from the store, so it needs no daemon."""
    with read_only_store(home) as store:
        return Absences(store).current()


def length_of_absence(duration: str) -> float:
    """In seconds. Raises InputError if it is no duration, or one that `away` does not take."""
    length = seconds(duration)
    if not 0 < length <= LONGEST_SECONDS:
        longest = spell_duration(LONGEST_SECONDS)
        raise InputError(f"away lasts from a moment up to {longest}; `wardkeep away off` ends it")
    return length


def covering(absences: Iterable[Away], project: str) -> list[Away]:
    return [away for away in absences if away.covers(project)]


def _key(away: Away) -> str:
    return away.project or _EVERY_PROJECT
