"""What a tool is for, from a table or else from its name, description and annotations. Arguments come later."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, get_args

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.effects.tools.vocabulary import Action, Sort, forms, role_of, stems, vocabulary, words_of
from wardkeep.model import ToolDefinition

READS: frozenset[Action] = frozenset({"nothing", "list", "read", "search", "browse"})
_GRAVITY = {action: rank for rank, action in enumerate(get_args(Action))}
_CONJUNCTIONS = ("and", "or", "then")
_PLACES = ("path", "output", "destination", "identifier", "container", "recipient", "shell")
_KEEPS = re.compile(r"\b(?:sav|stor|writ|upload|publish|insert|deploy)(?:e|es|s|ed|ing)?\b|保存", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\.\s|[。\n]")
_PREAMBLE = re.compile(
    r"^(?:(?:use )?(?:this|an?|the) )?(?:\S+ ){0,3}?tool (?:is used to|allows you to|lets you|to|for|that|will) "
    r"|^this (?:tool|function) |^use this to ",
    re.IGNORECASE,
)
# What some SDKs put on every tool that says nothing for itself.
_SDK_DEFAULTS = {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False, "openWorldHint": True}


class ToolGroup(Struct, frozen=True, forbid_unknown_fields=True):
    actions: dict[Action, frozenset[str]]
    builtin: bool = False
    servers: frozenset[str] = frozenset()


class Purpose(NamedTuple):
    action: Action
    remote: Action
    """What the action comes to when the call names no local file."""
    sorts: frozenset[Sort]
    known: bool = False
    is_query: bool = False
    """Named as one that runs a query, which may write though the word sounds like a read."""


@cache
def known_tools() -> list[ToolGroup]:
    return bundled(__file__, "known.yaml", list[ToolGroup])


def gravest(actions: Iterable[Action]) -> Action:
    return max(actions, key=_GRAVITY.__getitem__)


def purpose_of(
    server: str, tool: str, definition: ToolDefinition | None = None, own: Iterable[ToolGroup] = ()
) -> Purpose:
    """`own` holds the user's tables, which come before Wardkeep's."""
    named = _by_name(server, tool)
    if action := _listed(own, server, tool):
        return named._replace(action=action, remote=action, known=True)
    if named.known or not definition:
        return named
    hints = definition.annotations or {}
    named = _with_description(named, words_of(tool), definition)
    if _warns(hints, named.action) and _GRAVITY[named.remote] < _GRAVITY["unknown"]:
        return named._replace(action="unknown" if named.action in READS else named.action, remote="unknown")
    return named


def verb_in(words: list[str]) -> Action | None:
    """The first verb decides, unless a graver one follows a conjunction, or any of them deletes."""
    verbs = [(index, action) for index, word in enumerate(words) if (action := _lookup(vocabulary().verbs, {word}))]
    if not verbs:
        if words and _is_reader(words[-1]):
            return "read"
        weak = [action for word in words if (action := _lookup(vocabulary().weak_verbs, forms(word)))]
        if not weak:
            return None
        return weak[0] if words[0] in vocabulary().leading_verbs else weak[-1]
    later = [action for index, action in verbs[1:] if action == "delete" or words[index - 1] in _CONJUNCTIONS]
    closing = [verbs[-1][1]] if words[-1] in vocabulary().closing_verbs else []
    return gravest([verbs[0][1], *later, *closing])


def _is_reader(word: str) -> bool:
    """Whether it names one who reads, as in `article_searcher`."""
    is_doer = word.endswith(("er", "or")) and word not in vocabulary().not_doers
    return is_doer and _lookup(vocabulary().verbs, stems(word)) == "read"


@lru_cache(maxsize=4096)
def _by_name(server: str, tool: str) -> Purpose:
    # In GitLab's name for a pull request, "merge" is no verb.
    words = re.sub("merge(?= request)", "pull", " ".join(words_of(tool))).split()
    everything = {form for word in (*words_of(server), *words) for form in forms(word)}
    sorts = frozenset(sort for sort, names in vocabulary().sorts.items() if names & everything)
    if action := _listed(known_tools(), server, tool):
        return Purpose(action, action, sorts, known=True)
    action = verb_in(words) or "unknown"
    if "browser" in sorts and vocabulary().browsing_words.intersection(words[-1:]):
        action = "browse"
    elif "browser" in sorts and action not in ("delete", "spend", "send"):
        action = "browse" if action in READS and "select" not in words else "act"
    return Purpose(action, _by_object(action, words), sorts, is_query="query" in words and "search" not in words)


def _listed(groups: Iterable[ToolGroup], server: str, tool: str) -> Action | None:
    for group in groups:
        applies = not server if group.builtin else not group.servers or group.servers & {server, *words_of(server)}
        if applies and (action := _lookup(group.actions, {tool})):
            return action
    return None


def _lookup(table: Mapping[Action, frozenset[str]], words: set[str]) -> Action | None:
    return next((action for action, known in table.items() if known & words), None)


def _by_object(action: Action, words: list[str]) -> Action:
    nouns = {form for word in words for form in forms(word)}
    if nouns & vocabulary().finishing_verbs:
        nouns.discard("draft")
    found: Action = next((row.action for row in vocabulary().objects if row.words & nouns), "unknown")
    if action == "change" and vocabulary().fetching_verbs.intersection(words[:1]):
        return "read"
    if action == "send" and "send" not in words and (nouns & vocabulary().remarks or "draft" in words[:-1]):
        return "change"
    if action == "send":
        return "spend" if found == "spend" else action
    if action == "run":
        return found if found in ("spend", "nothing") and vocabulary().using_verbs.isdisjoint(words) else "unknown"
    if found == "send" and action in ("change", "edit") and not vocabulary().filing_verbs.isdisjoint(words[:-1]):
        return "change"
    return found if action in ("append", "change", "copy", "edit", "write", "move") else action


def _with_description(named: Purpose, words: list[str], definition: ToolDefinition) -> Purpose:
    said = _described(definition.description or "")
    if named.action == "unknown":
        # With no evidence from the name, the server's word is all there is.
        claims_to_read = (definition.annotations or {}).get("readOnlyHint") is True
        action = said.action or ("read" if claims_to_read else "unknown")
        if _only_renders(words_of(said.sentence), definition):
            action = "read"
        named = named._replace(action=action, remote=_by_object(action, words))
    elif named.action in READS and said.action and _GRAVITY[said.action] > _GRAVITY["unknown"]:
        return named._replace(action=said.action, remote=said.action)
    elif "browser" not in named.sorts and _is_vague(words, named.action):
        if _only_renders(words, definition):
            named = named._replace(action="read", remote="read")
        elif said.action and not said.vague and (said.action in READS) != (named.action in READS):
            named = named._replace(action=said.action, remote=_by_object(said.action, words))
    if said.saves and named.action in READS and named.action != "browse":
        return named._replace(action="change")
    return named


def _is_vague(words: list[str], action: Action) -> bool:
    """Whether the name leaves it open if the tool reads or changes something."""
    verbs = {word for word in words if _lookup(vocabulary().verbs, {word})}
    return action in ("read", "change", "edit") and verbs <= vocabulary().vague_verbs


def _only_renders(words: list[str], definition: ToolDefinition) -> bool:
    named, table = {form for word in words for form in forms(word)}, vocabulary()
    if not (named & table.makers and named & table.renderings and definition.input_schema):
        return False
    properties = definition.input_schema.get("properties")
    roles = {role_of(name) for name in properties} if isinstance(properties, dict) else set()
    return roles.isdisjoint(_PLACES) and not _KEEPS.search((definition.description or "")[:2000])


class _Said(NamedTuple):
    """What the first sentence of a description says."""

    sentence: str
    action: Action | None = None
    vague: bool = False
    saves: bool = False


@lru_cache(maxsize=1024)
def _described(description: str) -> _Said:
    """By the verb that it opens with, as in "Permanently delete a row" or "A tool for deleting rows"."""
    sentence, table = _SENTENCE_END.split(description[:400].strip(), maxsplit=1)[0], vocabulary()
    if unspaced := _unspaced(sentence):
        return _Said(sentence, unspaced)
    words = words_of(_PREAMBLE.sub("", sentence))
    words = [word for word in words if not word.endswith("ly") or word in ("reply", "apply")]
    opening = (stems if words[0].endswith("ing") else forms)(words[0]) if words else set()
    if not (action := _lookup(table.verbs, opening) or _lookup(table.described_verbs, opening)):
        return _Said(sentence)
    joined = (word for before, word in pairwise(words) if before in _CONJUNCTIONS)
    saves = any(forms(word) & {"save", "write", "store"} for word in joined)
    return _Said(sentence, action, bool(opening & table.vague_verbs), saves)


def _unspaced(sentence: str) -> Action | None:
    """As in a name, the first verb decides, unless a graver one follows a conjunction."""
    actions = {verb: action for action, verbs in vocabulary().unspaced_verbs.items() for verb in verbs}
    found = re.findall(f"(并|或|然后)?({'|'.join(actions)})", sentence)
    counted = [actions[verb] for index, (joined, verb) in enumerate(found) if joined or not index]
    return gravest(counted) if counted else None


def _warns(hints: Mapping[str, Any], action: Action) -> bool:
    if _SDK_DEFAULTS.items() <= hints.items():
        return False
    return (hints.get("destructiveHint") is True and hints.get("readOnlyHint") is not True) or (
        action in READS and action != "browse" and hints.get("readOnlyHint") is False
    )
