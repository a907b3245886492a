"""Finds the files that matter to a task, and the fragments of each that matter most.

FTS5's BM25 ranks fragments by their path, symbols and words. The sentence model, where it is installed, then has a say
among the best of them. Files that the task names come first.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from wardkeep.router.file_roles import weights_for
from wardkeep.router.index import Hit, Index, in_words
from wardkeep.router.texts import FileText, lines_of

if TYPE_CHECKING:
    from wardkeep.router.embedding import Embedder

_MAX_HITS = 1000
_MAX_HITS_IN_A_FILE = 12
_MAX_WORDS = 48
_FURTHER_HITS = (1, 0.2, 0.1)
"""What a file's best, second and third fragments add to its score."""
_COMPARED_BY_MEANING = 16
_MAX_TOKENS = 96
_MATTERS = 0.5
"""The share of the best file's score from which a file matters to the task."""
_ALWAYS_MATTER = 3
"""This many of the best do, whatever their scores. In a small repository, BM25 gives a common word next to none."""
_FEW_FILES = 5
_README = re.compile(r"readme(?:\.\w+)?", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_EMPTY_WORDS = re.compile(
    r"an?|the|and|or|but|of|to|in|on|at|by|for|from|with|as|is|are|was|were|be|been|do|does|did|has|have|it|its|s|t"
    r"|this|that|these|those|there|i|me|my|we|our|ours|you|your|how|what|when|where|which|who|why|can|could|should"
    r"|would|will|if|so|than|then|please|happens?|explain|tell|about"
)


class Candidate(NamedTuple):
    path: str
    text: str
    hits: list[Hit]
    """The best first."""
    is_named: bool = False
    matters: bool = False
    """Whether the answer is likely to be worse without it."""
    has_secret: bool = False
    """It is masked in `text`."""


class Search(NamedTuple):
    word_index: Index
    text_of: Callable[[str], FileText | None]
    """None for a file that no model may see. It is called more than once for a path."""
    embedder: "Embedder | None" = None

    def candidates(self, task: str, named: Sequence[str], paths: Sequence[str], limit: int) -> list[Candidate]:
        """Up to `limit`, the most relevant first. `paths` are all of the repository's, the shallowest first."""
        hits = self._hits_by_file(task)
        scores = {path: _score_of(some) for path, some in hits.items()}
        ranked = sorted(scores, key=lambda path: -scores[path])
        best = max(scores.values(), default=0)
        mattering = {*ranked[:_ALWAYS_MATTER], *(path for path in ranked if scores[path] >= _MATTERS * best)}
        # The README says what the project is. A task that matches little is given the top of the tree.
        background = [path for path in paths if _README.fullmatch(path)]
        if len(ranked) < _FEW_FILES:
            background += paths[:_FEW_FILES]
        found: list[Candidate] = []
        for path in dict.fromkeys([*named, *ranked, *background]):
            if len(found) == limit:
                break
            if (file := self.text_of(path)) is None:
                continue
            is_named = path in named
            matters = is_named or path in mattering
            best_parts = hits.get(path) or self._hits_in(path, task)
            found.append(Candidate(path, file.text, best_parts, is_named, matters, file.has_secret))
        return found

    def _hits_by_file(self, task: str) -> dict[str, list[Hit]]:
        hits = self.word_index.search(_query(task), weights_for(task), _MAX_HITS)
        if self.embedder and len(hits) > 1:
            hits = self._by_meaning(self.embedder, task, hits)
        by_file = defaultdict(list)
        for hit in hits:
            by_file[hit.path].append(hit)
        return {path: some[:_MAX_HITS_IN_A_FILE] for path, some in by_file.items()}

    def _hits_in(self, path: str, task: str) -> list[Hit]:
        matching = self.word_index.search(_query(task), weights_for(task), _MAX_HITS_IN_A_FILE, only=path)
        return matching or self.word_index.opening_of(path, _MAX_HITS_IN_A_FILE)

    def _by_meaning(self, embedder: "Embedder", task: str, hits: list[Hit]) -> list[Hit]:
        """Embedding a whole repository would take minutes, so only the best matches are compared with the task."""
        asked = embedder.embed(task, _MAX_TOKENS)
        compared = hits[:_COMPARED_BY_MEANING]
        likeness = [float(asked @ embedder.embed(self._gist_of(hit), _MAX_TOKENS)) for hit in compared]
        usual = sum(likeness) / len(likeness)
        revised = [
            hit._replace(score=hit.score * (1 + (like - usual))) for hit, like in zip(compared, likeness, strict=True)
        ]
        return sorted([*revised, *hits[_COMPARED_BY_MEANING:]], key=lambda hit: -hit.score)

    def _gist_of(self, hit: Hit) -> str:
        """Its words without the punctuation, which the model was not trained on."""
        file = self.text_of(hit.path) or FileText()
        lines = lines_of(file.text)[hit.start : hit.end]
        words = _WORD.findall(in_words(" ".join([hit.path, hit.symbols, *lines])))
        return " ".join(words[:_MAX_TOKENS])


def _query(task: str) -> str:
    """Any of its words. Two that stand together count again as a phrase, and as one word: `progressbar`."""
    words = [word.lower() for word in _WORD.findall(in_words(task))]
    keywords = list(dict.fromkeys(word for word in words if not _EMPTY_WORDS.fullmatch(word)))[:_MAX_WORDS]
    terms = list(keywords)
    for first, second in dict.fromkeys(pairwise(words)):
        if first in keywords and second in keywords and len(terms) < 3 * _MAX_WORDS:
            terms += [f"{first} {second}", first + second]
    return " OR ".join(f'"{term}"' for term in terms or [""])


def _score_of(hits: list[Hit]) -> float:
    return sum(share * hit.score for share, hit in zip(_FURTHER_HITS, hits, strict=False))
