"""Finds people's names and places with spaCy's small English model, which comes with the `ner` extra."""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from wardkeep.errors import UnavailableError, missing_extra
from wardkeep.privacy.rule import Category, Span

MODEL = "en_core_web_sm"
_CATEGORIES: dict[str, Category] = {"PERSON": "name", "GPE": "place", "LOC": "place", "FAC": "place"}
_PIECE = 20_000
"""The model's memory grows with the text, so it gets a piece at a time."""


def find_names(text: str) -> Iterator[Span]:
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        piece = text[start:end].encode(errors="replace").decode()
        for entity in load_model()(piece).ents:
            if entity.label_ in _CATEGORIES:
                yield Span(_CATEGORIES[entity.label_], start + entity.start_char, start + entity.end_char)
        start = end


def _end_of_piece(text: str, start: int) -> int:
    """After a line, or else a word, so that no name is cut in two."""
    end = start + _PIECE
    if end < len(text):
        for gap in "\n ":
            if (cut := text.rfind(gap, start + _PIECE // 2, end)) > 0:
                return cut + 1
    return end


@cache
def load_model() -> Any:
    try:
        import spacy
    except ImportError:
        raise missing_extra("ner") from None
    try:
        return spacy.load(MODEL, exclude=["tagger", "parser", "attribute_ruler", "lemmatizer"])
    except OSError:
        raise UnavailableError(
            f"names and places need a model; run: {sys.executable} -m spacy download {MODEL}"
        ) from None
