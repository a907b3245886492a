"""Sorts files by what a policy says of their names, so that one file can stand for all that are alike."""

from collections.abc import Hashable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple

from wardkeep.globs import PathLabels
from wardkeep.policy.matching import Locate, text_pattern
from wardkeep.policy.schema import PolicyFile
from wardkeep.policy.settings.match import Match, kinds_named


class NamedFiles:
    def __init__(self, files: Iterable[PolicyFile], locate: Locate) -> None:
        matches = [match for match in _matches_in(tuple(files)) if "file.read" in kinds_named(match.effect)]
        paths = {located for match in matches for glob in match.path for located in locate(glob)}
        self._paths = PathLabels({glob: [glob, f"{glob.rstrip('/')}/**"] for glob in paths}) if paths else None
        self._targets = [text_pattern("target", match.target) for match in matches if match.target]

    def fitting(self, path: str) -> frozenset[Hashable]:
        """The policy's globs that a read of this file would meet."""
        by_path = self._paths.of(path) if self._paths else set()
        by_target = [pattern for pattern in self._targets if pattern.matches(path)]
        return frozenset([*by_path, *by_target])


def _matches_in(value: object) -> Iterator[Match]:
    """Wherever they stand: in rules, limits or settings."""
    if isinstance(value, Match):
        yield value
    elif isinstance(value, Struct):
        yield from _matches_in(astuple(value))
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _matches_in(item)
