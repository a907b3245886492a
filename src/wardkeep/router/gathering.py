"""Reads a repository for one task: brings its index up to date, and finds the files that matter."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from wardkeep.home import Home
from wardkeep.router.index import Track, index_of
from wardkeep.router.parser import files_named
from wardkeep.router.relevance import Candidate, Search
from wardkeep.router.repository import Tree
from wardkeep.router.screening import Screen
from wardkeep.router.texts import FileText, text_of

if TYPE_CHECKING:
    from wardkeep.router.embedding import Embedder


class Gathered(NamedTuple):
    candidates: list[Candidate]
    left_out: dict[str, str]
    """The files that no model may see, each with the reason."""


class Gatherer(NamedTuple):
    home: Home
    tree: Tree
    screen: Screen
    embedder: "Embedder | None"
    track: Track = iter

    def gather(self, words: str, limit: int) -> Gathered:
        left_out = dict(self.tree.left_out)

        @cache
        def visible_text(path: str) -> FileText | None:
            """Read and checked afresh, so that what is sent never rests on the index."""
            file = text_of(self.tree, path)
            why_not = file.left_out
            if not why_not and self.screen.forbids_reading(path):
                why_not = "the policy"
            if why_not:
                left_out[path] = why_not
                return None
            return file

        paths = list(self.tree.stamps)
        named = [path for some in files_named(words, paths).values() for path in some]
        with index_of(self.home, self.tree, self.track) as index:
            left_out |= index.left_out()
            candidates = Search(index, visible_text, self.embedder).candidates(words, named, paths, limit)
        return Gathered(candidates, left_out)
