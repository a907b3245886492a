"""Scores how hard a task is, and how soon it is wanted."""

import re

from wardkeep.router.reading import PASTED, Reading
from wardkeep.router.scores import Finding
from wardkeep.router.vocabulary import first, pattern, vocabulary

_EASY = 3
_UNHURRIED = 4
_MAX_TOPICS = 4
_SAMPLE_CHARACTERS = 2000
_SPECIFIC_CHARACTERS = 75
_LONG_TASK_WORDS = 60
_LONG_PASTE_CHARACTERS = 6000
_LONG_WORD = re.compile(r"\b[a-z-]{10,}\b")
_JOINT = re.compile(r", | and |; | with ")


def complexity(reading: Reading) -> Finding:
    parts = _what_makes_it_hard(reading)
    if not parts:
        return Finding("complexity", _EASY, "nothing in it looks hard")
    score = _EASY + sum(parts.values())
    return Finding("complexity", max(1, min(10, score)), f"it involves {', '.join(parts)}")


def latency(task: str) -> Finding:
    # People say that they are in a hurry at the start or at the end.
    if sign := first(vocabulary().latency, f"{task[:300]} {task[-200:]}"):
        return Finding("latency", sign.score, sign.because)
    return Finding("latency", _UNHURRIED, "it names no deadline")


def _what_makes_it_hard(reading: Reading) -> dict[str, int]:
    """Each with what it adds to the score."""
    prose = reading.prose[:_SAMPLE_CHARACTERS]
    parts = {sign.because: sign.score for sign in vocabulary().complexity if sign.holds(prose)}
    topics = sorted({topic.lower() for topic in pattern(r"\b<hard_topic>(?!\w)").findall(prose)})[:_MAX_TOPICS]
    if len(topics) == 1:
        parts[f"hard topics ({topics[0]})"] = 1
    elif topics:
        parts[f"hard topics ({', '.join(topics)})"] = len(topics) + 1
    if len(_JOINT.findall(prose)) >= 2:
        parts["several parts"] = 1
    if pairs_of_terms := len(set(_LONG_WORD.findall(prose))) // 2:
        parts["technical language"] = min(2, pairs_of_terms)
    words = prose.replace(PASTED, "").split()
    if len(words) > _LONG_TASK_WORDS or sum(map(len, reading.pasted)) > _LONG_PASTE_CHARACTERS:
        parts["length"] = 1
    if sum(parts.values()) >= 3 and len(prose) >= _SPECIFIC_CHARACTERS:
        parts["many requirements"] = 1
    return parts
