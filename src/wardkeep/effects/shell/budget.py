"""Bounds the analysis of one call by size, so that the same call always gets the same verdict."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from wardkeep.effects.env import Allowance, SlowError
from wardkeep.effects.shell.syntax import TooMuchError

MAX_LAYERS = 32
"""Scripts, functions and wrappers inside one another."""


class Budget:
    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._steps = 0
        self._entries = 0
        self._characters = 0
        self.layers: list[str] = []
        """The names of the scripts that are being followed, outermost first."""

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > self._allowance.steps:
            raise self._exhausted(f"more than {self._allowance.steps:,} steps")

    def see(self, entries: int) -> None:
        self._entries += entries
        if self._entries > self._allowance.entries:
            raise self._exhausted(f"more than {self._allowance.entries:,} names in folders")

    def copy(self, text: str, times: int = 1) -> str:
        """Count text before it is copied into a larger one."""
        self._characters += len(text) * times
        if self._characters > self._allowance.characters:
            raise self._exhausted(f"text that expands to more than {self._allowance.characters // 2**20} MiB")
        return text

    def join(self, texts: Iterable[str]) -> str:
        return "".join(map(self.copy, texts))

    def replace(self, text: str, old: str, new: str) -> str:
        self.copy(text)
        self.copy(new, times=text.count(old))
        return text.replace(old, new)

    @contextmanager
    def layer(self, name: str = "") -> Iterator[None]:
        if len(self.layers) >= MAX_LAYERS:
            raise TooMuchError(f"more than {MAX_LAYERS} layers of scripts and wrappers")
        self.layers.append(name)
        try:
            yield
        finally:
            self.layers.pop()

    def _exhausted(self, what: str) -> Exception:
        return SlowError() if self._allowance.is_quick else TooMuchError(what)
