"""Fits the most relevant parts of files into a model's context, and says exactly which those are."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wardkeep.router.index import Hit
from wardkeep.router.relevance import Candidate
from wardkeep.router.texts import lines_of

BYTES_PER_TOKEN = 3
"""Low for prose and about right for code, so a prompt errs on the short side."""

_TAG_BYTES = 48
_NAMED_SHARE = 2 / 3
"""Of the room, for the files that the task names, while others wait."""
_LATER_HIT = 0.8
"""Each further fragment of a file counts for this much of the one before, so that other files get their turn."""


class Excerpt(NamedTuple):
    path: str
    first: int
    last: int
    """Lines count from 1."""
    text: str
    is_whole: bool

    @property
    def citation(self) -> str:
        return self.path if self.is_whole else f"{self.path}:{self.first}-{self.last}"

    def for_model(self) -> str:
        return f'<file path="{self.path}" lines="{self.first}-{self.last}">\n{self.text}\n</file>\n\n'

    def for_record(self) -> dict[str, object]:
        content = self.text.encode()
        place = {"path": self.path, "lines": [self.first, self.last]}
        return place | {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def tokens_in(text: str) -> int:
    return len(text.encode()) // BYTES_PER_TOKEN


def paths_of(excerpts: Sequence[Excerpt]) -> list[str]:
    return list(dict.fromkeys(excerpt.path for excerpt in excerpts))


def fit(candidates: Sequence[Candidate], tokens: int) -> list[Excerpt]:
    """Named files first, then the best fragments of all, then the rest of each file that there is still room for."""
    packing = _Packing(candidates, tokens * BYTES_PER_TOKEN)
    named = [candidate for candidate in candidates if candidate.is_named]
    for_others = int(packing.room * (1 - _NAMED_SHARE))
    for candidate in named:
        packing.add_whole(candidate.path, spare=for_others)
    for hit in _in_turn(named):
        packing.add(hit, spare=for_others)
    for hit in _in_turn(candidates):
        packing.add(hit)
    for candidate in candidates:
        packing.add_whole(candidate.path)
    return [excerpt for candidate in candidates for excerpt in packing.excerpts_of(candidate.path)]


def _in_turn(candidates: Sequence[Candidate]) -> list[Hit]:
    placed = [(place, hit) for candidate in candidates for place, hit in enumerate(candidate.hits)]
    placed.sort(key=lambda pair: (-pair[1].score * _LATER_HIT ** pair[0], pair[0]))
    return [hit for _, hit in placed]


class _Packing:
    """The lines that have been taken from each file, and the bytes that are left."""

    def __init__(self, candidates: Sequence[Candidate], room: int) -> None:
        self.room = room
        self._lines = {candidate.path: lines_of(candidate.text) for candidate in candidates}
        self._taken: dict[str, set[int]] = {path: set() for path in self._lines}

    def add(self, hit: Hit, spare: int = 0) -> None:
        self._take(hit.path, range(hit.start, min(hit.end, len(self._lines[hit.path]))), spare)

    def add_whole(self, path: str, spare: int = 0) -> None:
        self._take(path, range(len(self._lines[path])), spare)

    def excerpts_of(self, path: str) -> Iterator[Excerpt]:
        """One for each run of lines."""
        lines, taken = self._lines[path], self._taken[path]
        starts = sorted(number for number in taken if number - 1 not in taken)
        ends = sorted(number + 1 for number in taken if number + 1 not in taken)
        for start, end in zip(starts, ends, strict=True):
            yield Excerpt(path, start + 1, end, "".join(lines[start:end]), is_whole=len(taken) == len(lines))

    def _take(self, path: str, numbers: range, spare: int) -> None:
        """Only if they all fit, with `spare` bytes left over."""
        new = set(numbers) - self._taken[path]
        size = sum(len(self._lines[path][number].encode()) for number in new) + len(path.encode()) + _TAG_BYTES
        if new and size <= self.room - spare:
            self._taken[path] |= new
            self.room -= size
