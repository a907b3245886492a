"""The states that a shell may be in after a command, and how their number is kept small."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from wardkeep.effects.shell.state import State
from wardkeep.effects.shell.values import derived

MAX_STATES = 8
"""Beyond this, states are merged, and whatever they disagree on becomes unknown."""


class Ending(NamedTuple):
    """By the command's exit status."""

    succeeded: list[State]
    failed: list[State]

    @classmethod
    def success(cls, state: State) -> "Ending":
        return cls([state], [])

    @classmethod
    def either(cls, *states: State) -> "Ending":
        return cls(list(states), list(states))

    @classmethod
    def never(cls) -> "Ending":
        """Nothing comes after it, as with `exit`."""
        return cls([], [])

    @classmethod
    def any_of(cls, endings: Iterable["Ending"]) -> "Ending":
        succeeded: list[State] = []
        failed: list[State] = []
        for ending in endings:
            succeeded += ending.succeeded
            failed += ending.failed
        return cls(merged(succeeded), merged(failed))

    @property
    def states(self) -> list[State]:
        return self.succeeded if self.succeeded == self.failed else self.succeeded + self.failed


def merged(states: list[State]) -> list[State]:
    """Each state once, or a single one that covers them all."""
    distinct: list[State] = []
    for state in states:
        if state not in distinct:
            distinct.append(state)
    if len(distinct) <= MAX_STATES:
        return distinct
    names = {name for state in distinct for name in state.variables}
    variables = {name: _agreed(name, [state.variables.get(name) for state in distinct]) for name in names}
    cwd = _agreed("PWD", [state.cwd for state in distinct])
    return [distinct[0]._replace(cwd=cwd, variables=variables)]


def _agreed(name: str, values: list[Any]) -> Any:
    if all(value == values[0] for value in values):
        return values[0]
    return derived(*map(str, values)) + f"${name}"
