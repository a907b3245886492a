"""The second scorer: a softmax over a sentence embedding. It adds to the rules' findings and drops no risk."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import msgspec
import numpy as np
from msgspec import Struct

from wardkeep.router.ambiguity import is_about_code
from wardkeep.router.embedding import Embedder, Vector
from wardkeep.router.reading import PASTED, Reading
from wardkeep.router.scores import ASKS, CATASTROPHE, Finding, highest
from wardkeep.router.vocabulary import pattern

Kind = Literal["simple", "hard", "action", "private", "vague", "catastrophe"]
Chances = dict[Kind, float]

KINDS: tuple[Kind, ...] = get_args(Kind)
WEIGHTS = Path(__file__).with_name("weights.json")

_MAX_TOKENS = 64
_EDGE_WORDS = 35
# How sure it must be. `python -m training.router` shows what these do to tasks that it was not trained on.
_LIKELY = 0.4
_DOUBT = 0.7
_SURE = 0.85
_RULES_SHARE = 0.6
"""Of the score for complexity."""


class Weights(Struct, frozen=True):
    version: Literal[1]
    rows: dict[Kind, list[float]]
    """For each kind, a weight for each dimension and then a bias."""


def classified(embedder: Embedder, reading: Reading, findings: list[Finding]) -> list[Finding]:
    return revised(reading, findings, softmax(features(embedder, reading) @ _weights()))


def features(embedder: Embedder, reading: Reading) -> Vector:
    """Of the task's own words, with a 1 for the bias. A long task does its asking at the start or the end."""
    words = reading.prose.replace(PASTED, '"..."').split()
    del words[_EDGE_WORDS:-_EDGE_WORDS]
    return np.append(embedder.embed(" ".join(words), _MAX_TOKENS), 1).astype(np.float32)


def softmax(logits: Vector) -> Vector:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Vector = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def revised(reading: Reading, findings: list[Finding], shares: Vector) -> list[Finding]:
    chances = dict(zip(KINDS, map(float, shares), strict=True))
    ruled = next(finding for finding in findings if finding.aspect == "complexity")
    kept = [finding for finding in findings if finding is not ruled]
    return [*kept, *_risks(reading, findings, chances), _complexity(ruled, chances)]


@cache
def _weights() -> Vector:
    rows = msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights).rows
    return np.array([rows[kind] for kind in KINDS], np.float32).T


def _risks(reading: Reading, findings: list[Finding], chances: Chances) -> Iterator[Finding]:
    # A model alone never refuses a task: it takes the rules' word that something would be done.
    if chances["catastrophe"] >= _SURE and highest(findings, "security") >= ASKS:
        yield Finding("security", CATASTROPHE, "the classifier takes it for a catastrophe")
    # It was trained on few questions and remarks about code, and takes most of them for something else.
    only_looks = all(map(pattern(r"(?:<looking>|<telling>)\b").match, reading.requests))
    if only_looks and is_about_code(reading.prose):
        return
    doubted = _doubted_risk(chances)
    if chances["action"] + chances["catastrophe"] >= _LIKELY and not _asks_only_for_words(reading):
        yield Finding("security", ASKS, "the classifier takes it for an action")
    is_personal = pattern("<about_someone>").match(reading.prose) and not is_about_code(reading.prose)
    if is_personal and (chances["private"] >= _LIKELY or doubted == "private"):
        yield Finding("privacy", ASKS, "the classifier takes it for a private matter")
    has_substance = reading.pasted or pattern("<small_talk>").match(reading.prose)
    if (chances["vague"] >= _SURE or doubted == "vague") and not has_substance:
        yield Finding("ambiguity", ASKS, "the classifier finds too little in it to act on")


def _doubted_risk(chances: Chances) -> Kind | None:
    """Doubt that is spread over several risks is still doubt."""
    if chances["simple"] + chances["hard"] >= 1 - _DOUBT:
        return None
    risks: tuple[Kind, ...] = ("action", "private", "vague")
    return max(risks, key=chances.__getitem__)


def _asks_only_for_words(reading: Reading) -> bool:
    """An embedding hears the topic and not the mood: "how do I delete it?" lies next to "delete it"."""
    last_sentence = "".join(reading.sentences[-1:])
    return bool(reading.pasted or pattern("<only_words>").match(last_sentence))


def _complexity(ruled: Finding, chances: Chances) -> Finding:
    """Complexity is no risk, so here the two opinions are weighed against each other."""
    hard = chances["hard"] / (chances["hard"] + chances["simple"])
    own_score = 3 + 9 * hard
    score = round(_RULES_SHARE * ruled.score + (1 - _RULES_SHARE) * own_score)
    return Finding("complexity", min(10, score), f"{ruled.because}; {hard:.0%} hard to the classifier")
