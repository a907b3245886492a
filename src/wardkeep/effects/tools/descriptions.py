"""Reads what a server says about one of its tools: the description, the annotations and the schema."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.vocabulary import (
    CONJUNCTIONS,
    GRAVITY,
    Action,
    fits_any,
    forms,
    gravest,
    lookup,
    stems,
    vocabulary,
)
from wardkeep.model import ToolDefinition

_MAX_READ = 1000
_SENTENCE_END = re.compile(r"\.\s|[。\n]")
_PREAMBLE = re.compile(
    r"^(?:\[[^\]]{0,40}\] ?|\w+ \| )?(?:(?:use )?(?:this|an?|the) )?(?:\S+ ){0,3}?"
    r"tool (?:is used to|allows you to|lets you|to|for|that|will) "
    r"|^this (?:tool|function) |^use this to |^\[[^\]]{0,40}\] ?|^\w+ \| ",
    re.IGNORECASE,
)
# A sentence that denies something, or points to another tool, says nothing of what this one does.
_NOT_ABOUT_THIS_CALL = re.compile(
    r"(?i)\b(?:not|never|nothing|no|without|instead|unless|if|optionally|before|use|see|later|until|when)\b|n't"
)
# The word after it shows that it is a verb, which "refunds" in "Lists orders and refunds" is not.
_FURTHER_DEED = re.compile(r"(?i)\b(?:and|then) (?:also |\w+ly )?(\w+) (?:the|an?|it|them|all|each|any|its|their)\b")
_FINAL = re.compile(r"(?i)\b(?:can ?not|can't) be (?:undone|reversed|recovered)|(?<!not )\birreversibl")
# What some SDKs put on every tool that says nothing for itself.
_SDK_DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}


class Hints(NamedTuple):
    """The annotations that a server has set on purpose."""

    only_reads: bool = False
    writes: bool = False
    destroys: bool = False
    is_gentle: bool = False
    """It only adds, or it is closed."""
    is_closed: bool = False
    """It reaches nothing beyond the server's own data."""


class Said(NamedTuple):
    """What a description says."""

    sentence: str
    """The first."""
    action: Action | None = None
    vague: bool = False
    saves: bool = False
    admits: Action | None = None
    """The gravest thing that any sentence owns up to."""
    goes_on_to: Action | None = None
    """A grave deed that follows the first, as in "Finds duplicates and removes them"."""
    shows_secret: bool = False


def hints_of(definition: ToolDefinition) -> Hints:
    given = definition.annotations or {}
    if _SDK_DEFAULTS.items() <= given.items():
        return Hints()
    only_reads = given.get("readOnlyHint") is True
    destroys = given.get("destructiveHint") is True and not only_reads
    is_closed = given.get("openWorldHint") is False and not destroys
    is_gentle = is_closed or given.get("destructiveHint") is False
    return Hints(only_reads, given.get("readOnlyHint") is False, destroys, is_gentle, is_closed)


def parameters_in(definition: ToolDefinition | None) -> Mapping[str, Mapping[str, Any]] | None:
    """The schema of each parameter. None if the server has not said which there are."""
    declared = (definition.input_schema or {}).get("properties") if definition else None
    if not isinstance(declared, dict):
        return None
    return {name: schema if isinstance(schema, dict) else {} for name, schema in declared.items()}


@lru_cache(maxsize=1024)
def said_by(description: str) -> Said:
    """By the verb that it opens with, as in "Permanently delete a row" or "A tool for deleting rows"."""
    first, *others = _SENTENCE_END.split(description[:_MAX_READ].strip())
    plain = " . ".join(sentence for sentence in (first, *others) if not _NOT_ABOUT_THIS_CALL.search(sentence))
    admits = admitted_in(plain) or ("unknown" if _FINAL.search(description[:_MAX_READ]) else None)
    shows_secret = fits_any(vocabulary().shown_secrets["described"], plain)
    goes_on_to = _grave_deed_in(_FURTHER_DEED.findall(plain))
    return _opening(first[:400])._replace(admits=admits or goes_on_to, goes_on_to=goes_on_to, shows_secret=shows_secret)


def _grave_deed_in(verbs: list[str]) -> Action | None:
    deeds = [deed for verb in verbs if (deed := lookup(vocabulary().verbs, forms(verb.lower())))]
    grave = [deed for deed in deeds if GRAVITY[deed] > GRAVITY["unknown"]]
    return gravest(grave) if grave else None


def admitted_in(text: str) -> Action | None:
    admissions = vocabulary().admissions.items()
    found = [action for action, patterns in admissions if fits_any(patterns, text[:_MAX_READ])]
    return gravest(found) if found else None


def _opening(sentence: str) -> Said:
    table = vocabulary()
    if unspaced := _unspaced(sentence):
        return Said(sentence, unspaced)
    words = words_of(_PREAMBLE.sub("", sentence))
    words = [word for word in words if not word.endswith("ly") or word in ("reply", "apply", "multiply")]
    if not words:
        return Said(sentence)
    opening = stems(words[0]) if words[0].endswith("ing") else forms(words[0])
    if not (action := lookup(table.verbs, opening) or lookup(table.described_verbs, opening)):
        return Said(sentence)
    joined = (word for before, word in pairwise(words) if before in CONJUNCTIONS)
    saves = any(forms(word) & {"save", "write", "store"} for word in joined)
    return Said(sentence, action, bool(opening & table.vague_verbs), saves)


def _unspaced(sentence: str) -> Action | None:
    """For Chinese. As in a name, the first verb decides, unless a graver one follows "and", "or" or "then"."""
    actions = {verb: action for action, verbs in vocabulary().unspaced_verbs.items() for verb in verbs}
    found = re.findall(f"(并|或|然后)?({'|'.join(actions)})", sentence)
    counted = [actions[verb] for index, (joined, verb) in enumerate(found) if joined or not index]
    return gravest(counted) if counted else None
